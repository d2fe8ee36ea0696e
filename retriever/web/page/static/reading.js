// The line under the box, which shows how its text is read.
import { $, sentence } from "./dom.js";
import { fitFormulas, prose } from "./drawing.js";
import { channel } from "./server.js";

const NAMES = { latex: "LaTeX", mathml: "MathML", typed: "typed mathematics", words: "words" };
const ask = channel(), guessed = $("syntax").options[0], unguessed = guessed.text;

export async function showReading() {
  const q = $("q").value, syntax = $("syntax").value;
  ask.cancel();
  const answer = q.trim() ? await ask("page/reading", { q, syntax }) : {};
  if (!answer) return;
  guessed.text = answer.syntax && syntax === "auto" ? `${NAMES[answer.syntax]} (guessed)` : unguessed;
  $("preview").replaceChildren(...prose(answer.reading ?? []));
  // A server that is down is the search's to report, so that no stale message is left here.
  $("warnings").textContent = answer.refused ? answer.fault : (answer.warnings ?? []).map(sentence).join(" ");
  fitFormulas();
}
