// Filters by folder and by field. Each is a string such as `year>=2020`, as `forte search --where` takes it.
import { $, button, element } from "./dom.js";
import { channel } from "./server.js";

const SIGNS = { "=": "is", "!=": "is not", ">=": "is at least", "<=": "is at most" };
const askChoices = channel(), askValues = channel();
let filters = [], folders = [], fields = {};

const isFolder = (filter) => folders.some(([, source]) => filter === `source=${source}`);
const changed = () => $("filters").dispatchEvent(new Event("change", { bubbles: true }));

// Gives a list these options, and keeps its choice if that is among them.
function offer(list, options) {
  const chosen = list.value, same = ([text, value], at) => list.options[at].text === text && list.options[at].value === value;
  if (options.length === list.length && options.every(same)) return; // It may be open.
  list.replaceChildren(...options.map(([text, value]) => new Option(text, value, false, value === chosen)));
}

function chip(filter) {
  const remove = button("×", () => {
    setFilters(filters.filter((one) => one !== filter));
    $("open-further").focus();
    changed();
  });
  remove.ariaLabel = `Remove the filter ${filter}`;
  return element("li", "", filter, remove);
}

export const currentFilters = () => filters;

export function setFilters(chosen) {
  filters = [...new Set(chosen)];
  const folder = filters.find(isFolder) ?? "";
  $("folder").value = folder;
  $("filters").replaceChildren(...filters.filter((filter) => filter !== folder).map(chip));
}

async function showField() {
  const field = $("field").value, ordered = ["number", "date"].includes(fields[field]);
  offer($("sign"), Object.entries(SIGNS).slice(0, ordered ? 4 : 2).map(([sign, words]) => [words, sign]));
  $("value").placeholder = fields[field] === "date" ? "2024-12-31, or 2024" : "";
  const answer = await askValues("page/values", { field });
  if (answer) $("values").replaceChildren(...(answer.fault ? [] : answer).map((value) => new Option("", value)));
}

export async function refreshChoices() {
  const answer = await askChoices("page/choices");
  if (!answer || answer.fault) return;
  ({ folders, fields } = answer);
  offer($("folder"), [["all", ""], ...folders.map(([path, source]) => [path, `source=${source}`])]);
  offer($("field"), Object.keys(fields).map((name) => [name, name]));
  $("folders").hidden = !folders.length;
  $("fields").hidden = !$("field").length;
  setFilters(filters);
  if ($("field").length) showField();
}

function add() {
  if (!$("value").value.trim()) return $("value").focus();
  const field = $("field").value.replace(/^source$/, "fields.source"); // Plain `source` is the file's path.
  setFilters([...filters, field + $("sign").value + $("value").value.trim()]);
  $("value").value = "";
  changed();
}

$("folder").addEventListener("change", () => {
  const before = filters.find(isFolder);
  setFilters([$("folder").value, ...filters].filter((filter) => filter && filter !== before));
});
$("fields").addEventListener("change", (event) => event.stopPropagation()); // A filter counts once it is added.
$("field").addEventListener("change", showField);
$("add").addEventListener("click", add);
$("value").addEventListener("keydown", (event) => {
  if (event.key === "Enter") event.preventDefault(), add();
});
