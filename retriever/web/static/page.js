// The page's state is its URL. Text from the index is only ever added as text nodes.
const PAGE = 20, MOST = 1000, REACH = 120;
const KINDS = { contains: "contains the query", part: "part of the query" };
const $ = (id) => document.getElementById(id);
const latest = {};
let usualWeight = 0;

// Only the newest request of each route is answered; an older one resolves to nothing.
async function ask(route, parameters) {
  latest[route]?.abort();
  const { signal } = (latest[route] = new AbortController());
  try {
    const response = await fetch(`api/${route}?${new URLSearchParams(parameters)}`, { signal });
    const answer = await response.json();
    return response.ok ? answer : { fault: answer.detail };
  } catch {
    return signal.aborted ? null : { fault: "The server did not answer." };
  }
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

// The server writes this markup itself, from a fixed set of MathML elements.
const drawn = (mathml) => new DOMParser().parseFromString(mathml, "text/html").querySelector("math");

function written({ formula, latex = formula, spans }) {
  const characters = [...latex], edges = [0, ...spans.flat(), characters.length];
  const pieces = edges.slice(1).map((end, at) =>
    element("span", at % 2 ? "matched" : "", characters.slice(edges[at], end).join("")));
  return element("code", "", ...pieces);
}

// The words on either side of a formula, which stands in bold between them.
function passage({ context = "", context_span: [start, end] = [0, 0] }) {
  const characters = [...context], text = (from, to) => characters.slice(from, to).join("");
  if (end - start === characters.length) return "";
  const before = start > REACH ? `…${text(start - REACH, start).replace(/^\S{0,20} /, "")}` : text(0, start);
  const after = characters.length > end + REACH ? `${text(end, end + REACH).replace(/ \S{0,20}$/, "")}…` : text(end);
  return element("div", "passage", before, element("b", "", text(start, end)), after);
}

function place({ id, title = "", url, source, line, heading = "", ...rest }) {
  const linked = /^https?:\/\//i.test(url ?? "");
  const file = source && source.split(/[\\/]/).slice(-2).join("/") + (line ? `:${line}` : "");
  const name = element(linked ? "a" : "span", linked ? "" : "title", title || (linked ? url : file || id));
  if (linked) name.href = url;
  const details = [!title.endsWith(heading) && heading, !linked && title && file].filter(Boolean);
  return element("li", "", name, ...details.map((detail) => ` · ${detail}`), passage(rest));
}

function result(hit) {
  const formula = element("div", "formula", hit.mathml ? drawn(hit.mathml) : written(hit));
  const renaming = Object.entries(hit.renaming).map(([from, to]) => `${from} → ${to}`).join(", ");
  const facts = element("div", "facts", element("span", "", hit.score.toFixed(3)), element("code", "", renaming));
  if (hit.reason) facts.append(element("span", "", hit.reason));
  if ($("q").value.trim()) facts.prepend(element("span", `kind ${hit.match}`, KINDS[hit.match] ?? hit.match));
  const [first, ...others] = hit.occurrences.map(place);
  const item = element("li", "", formula, facts, element("ul", "places", first));
  if (others.length) {
    const unlisted = hit.occurrence_count - hit.occurrences.length;
    if (unlisted) others.push(element("li", "", `and ${unlisted.toLocaleString()} more`));
    const summary = element("summary", "", `${hit.occurrence_count.toLocaleString()} places in all`);
    item.append(element("details", "", summary, element("ul", "places", ...others)));
  }
  return item;
}

async function preview() {
  const q = $("q").value;
  if (!q.trim()) latest.parse?.abort();
  const answer = q.trim() ? await ask("parse", { q, syntax: "auto" }) : {};
  if (!answer) return;
  $("preview").replaceChildren(answer.mathml ? drawn(answer.mathml) : "");
  $("warnings").textContent = answer.fault ?? answer.warnings?.join("; ") ?? "";
}

async function search(k = PAGE) {
  const state = Object.fromEntries(new URLSearchParams(location.search));
  const asked = state.q?.trim() || state.text?.trim();
  document.title = asked ? `${asked} – forte` : "forte";
  latest.search?.abort();
  $("status").textContent = asked ? "Searching…" : "";
  const answer = asked ? await ask("search", { syntax: "auto", ...state, k }) : { hits: [] };
  if (!answer) return;
  const hits = answer.hits ?? [];
  const count = hits.length ? `${hits.length} result${hits.length > 1 ? "s" : ""}` : "Nothing in the index matches.";
  $("status").textContent = answer.fault ?? (asked ? count : "");
  $("reading").textContent = state.q?.trim() ? answer.reading?.sentence ?? "" : "";
  $("status").className = answer.fault ? "fault" : "";
  $("hits").replaceChildren(...hits.map(result));
  $("more").hidden = hits.length < k || k >= MOST;
}

function submit(event) {
  event.preventDefault();
  const fields = [...new FormData($("form"))];
  const state = fields.filter(([name, value]) => value && (name !== "weight" || +value !== usualWeight));
  const query = `?${new URLSearchParams(state)}`;
  if (query !== location.search) history[event.target === $("weight") ? "replaceState" : "pushState"](null, "", query);
  search();
}

const showWeight = () => ($("shown").value = (+$("weight").value).toFixed(2));

function restore() {
  const state = new URLSearchParams(location.search);
  for (const name of ["q", "text", "match"]) $(name).value = state.get(name) ?? "";
  $("weight").value = state.get("weight") ?? usualWeight;
  showWeight();
  preview();
  search();
}

$("form").addEventListener("submit", submit);
$("match").addEventListener("change", submit);
$("weight").addEventListener("change", submit);
$("weight").addEventListener("input", showWeight);
$("q").addEventListener("input", preview);
$("more").addEventListener("click", () => search(Math.min(2 * $("hits").children.length, MOST)));
addEventListener("popstate", restore);

const health = await ask("health", {});
usualWeight = health.weight ?? 0;
$("size").textContent = health.fault ?? `${health.formulas.toLocaleString()} formulas`;
$("weight").disabled = !health.encoders?.length;
// Whatever was typed while that loaded is kept.
if (location.search) restore();
else { $("weight").value = usualWeight; showWeight(); }
