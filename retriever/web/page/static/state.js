// A search is described by the page's URL alone, so that it can be reloaded, shared and gone back to.
export const PAGE = 20, DEEPEST = 1000;

const DEFAULTS = { q: "", syntax: "auto", list: "formulas", match: "", weight: "" };

export function fromUrl(search = location.search) {
  const given = new URLSearchParams(search);
  const state = Object.fromEntries(Object.entries(DEFAULTS).map(([name, usual]) => [name, given.get(name) || usual]));
  // The first release's page had a box of its own for words, and its links still work.
  if (given.get("text")) state.q = `${given.get("text")} ${state.q && `$${state.q}$`}`.trim();
  if (state.list !== "documents") state.list = "formulas";
  const shown = Math.min(Math.max(parseInt(given.get("shown")) || PAGE, PAGE), DEEPEST);
  return { ...state, match: given.getAll("match").join(","), where: given.getAll("where"), shown };
}

// What differs from the defaults, as pairs of a name and a value.
export function parameters({ where = [], ...state }) {
  const chosen = Object.keys(DEFAULTS).filter((name) => state[name] && state[name] !== DEFAULTS[name]);
  return [...chosen.map((name) => [name, state[name]]), ...where.map((filter) => ["where", filter])];
}

export function toUrl(state) {
  const query = new URLSearchParams([...parameters(state), ...(state.shown > PAGE ? [["shown", state.shown]] : [])]);
  return query.size ? `?${query}` : location.pathname;
}

export const rememberPlace = () => history.replaceState({ scrolled: scrollY }, "");

// A search gets an entry of its own in the history, unless only its weight or its length has changed.
export function remember(state) {
  const identity = (one) => toUrl({ ...one, weight: "", shown: PAGE });
  rememberPlace();
  history[identity(state) === identity(fromUrl()) ? "replaceState" : "pushState"](null, "", toUrl(state));
}
