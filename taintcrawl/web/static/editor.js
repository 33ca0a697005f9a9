import { fill, inTurn, keepForGoingBack } from "./fragment.js";

const PAUSE_MS = 1000;
const form = document.querySelector("#editor");
const text = form.elements.text;
const trial = document.querySelector("#trial");
let source = "";
let timer;

const run = inTurn(async (isLive) => {
  const tried = () => trial.querySelector("[data-source]")?.dataset;
  const cursor = [...text.value.slice(0, text.selectionStart)].length; // in code points, as the server counts
  const live = isLive ? { live: 1, source, shown: tried()?.shown ?? "" } : {};
  await fill(trial, "/try", { title: form.dataset.title, text: text.value, cursor, ...live });
  source = tried()?.source ?? source;
});

// With the revision that it was based on, so that saving it still meets any change since.
keepForGoingBack(form, ["text", "based_on"]);

function tryNow() {
  clearTimeout(timer);
  run(false);
}

document.querySelector("#try").addEventListener("click", tryNow);
text.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(run, PAUSE_MS, true);
});
form.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || !["Enter", "s"].includes(event.key)) return;
  event.preventDefault();
  if (event.key === "s") form.requestSubmit();
  else tryNow();
});
addEventListener("beforeunload", (event) => {
  const isUnsaved = text.value !== text.defaultValue || "unsaved" in form.dataset;
  if (isUnsaved && !document.body.ariaBusy) event.preventDefault();
});
