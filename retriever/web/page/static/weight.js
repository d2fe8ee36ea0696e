// The slider. Until it is moved, searches send no weight, and so get the index's own.
import { $ } from "./dom.js";

let chosen = "", usual;

function show() {
  $("weight").value = chosen || usual || 0;
  $("shown").value = chosen ? (+chosen).toFixed(2) : `${usual?.toFixed(2) ?? ""} (the index's own)`.trim();
  $("usual").hidden = !chosen;
}

export const weight = () => chosen;

export function setWeight(value) {
  chosen = value;
  show();
}

export function describeWeight(health) {
  usual = health.weight;
  $("weight").disabled = !health.encoders.length;
  show();
  if (!health.encoders.length) $("shown").value = "This index has no vectors.";
}

$("weight").addEventListener("input", () => setWeight($("weight").value));
