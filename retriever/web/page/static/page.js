// Joins the form, the URL and the results.
import { $, counted } from "./dom.js";
import { currentFilters, refreshChoices, setFilters } from "./filters.js";
import { showReading } from "./reading.js";
import { search } from "./results.js";
import { channel } from "./server.js";
import { PAGE, fromUrl, remember, rememberPlace, toUrl } from "./state.js";
import { describeWeight, setWeight, weight } from "./weight.js";

const form = $("form"), askHealth = channel();

// The index changes under the page, so this is asked again with each search, and when the reader comes back.
async function describeIndex() {
  refreshChoices();
  const health = await askHealth("health");
  if (!health || health.fault) return;
  $("size").textContent = counted(health.formulas, "formula");
  $("sample").hidden = !health.sample;
  describeWeight(health);
}

function fitForm() {
  form.dataset.list = form.elements.list.value;
  $("q").style.height = "auto";
  $("q").style.height = `${$("q").scrollHeight + 2}px`;
}

function openFurther(isOpen) {
  $("further").hidden = !isOpen;
  $("open-further").ariaExpanded = isOpen;
}

// A URL may hold a choice that the list lacks, and it must not act unseen.
function choose(list, value) {
  list.querySelector(".added")?.remove();
  if (![...list.options].some((option) => option.value === value)) {
    list.add(Object.assign(new Option(value.replaceAll(",", ", "), value), { className: "added" }));
  }
  list.value = value;
}

function fillForm(state) {
  $("q").value = state.q;
  form.elements.list.value = state.list;
  choose($("syntax"), state.syntax);
  choose($("match"), state.match);
  setWeight(state.weight);
  setFilters(state.where);
  if (state.weight) openFurther(true);
  fitForm();
}

function readForm() {
  const { q, syntax, list, match } = form.elements;
  const chosen = { q: q.value, syntax: syntax.value, list: list.value, match: match.value };
  return { ...chosen, weight: weight(), where: currentFilters(), shown: PAGE };
}

async function show(state) {
  const { scrolled } = history.state ?? {};
  showReading();
  const searched = search(state, () => ($("status").focus(), show(state)));
  describeIndex();
  if ((await searched) && scrolled) scrollTo(0, scrolled);
}

function go(state) {
  remember(state);
  show(state);
}

function restore() {
  const state = fromUrl();
  fillForm(state);
  show(state);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if ($("q").value.trim()) return go(readForm());
  $("warnings").textContent = "Type a formula or some words to search for.";
  $("q").focus();
});
form.addEventListener("change", (event) => {
  fitForm();
  if (event.target !== $("q") && $("q").value.trim()) go(readForm());
});
$("q").addEventListener("input", () => (fitForm(), showReading()));
$("q").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) event.preventDefault(), form.requestSubmit();
});
$("open-further").addEventListener("click", () => openFurther($("further").hidden));
$("usual").addEventListener("click", () => {
  setWeight("");
  $("weight").focus();
  form.dispatchEvent(new Event("change"));
});

// A link to another search is followed without loading the page again, unless it is to open elsewhere.
addEventListener("click", (event) => {
  const link = event.target.closest("a[data-search]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const state = fromUrl(link.search);
  fillForm(state);
  go(state);
  scrollTo(0, 0);
  $(state.q ? "status" : "q").focus({ preventScroll: true });
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  $("q").focus();
  $("q").select();
});
addEventListener("popstate", restore);
addEventListener("beforeunload", rememberPlace);
addEventListener("focus", describeIndex);

for (const example of $("examples").querySelectorAll("a")) {
  example.href = toUrl({ q: example.textContent });
  example.dataset.search = "";
}
// What was typed while the script loaded is kept.
const typed = $("q").value;
restore();
if (typed && !location.search) $("q").value = typed, $("q").dispatchEvent(new Event("input"));
