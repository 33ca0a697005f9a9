import { fill, inTurn } from "./fragment.js";

const follow = document.querySelector("#follow");
const typed = document.querySelector("#value");
const choices = document.querySelector("#choices");

const choose = inTurn(async (fields) => {
  await fill(choices, typed.action, fields);
  const best = choices.querySelector("input");
  if (best) best.checked = true;
  choices.scrollIntoView({ block: "nearest" });
});

addEventListener("message", ({ source, data }) => {
  if (source !== document.querySelector("iframe").contentWindow || !Number.isInteger(data?.element)) return;
  if (!data.isLink) return choose({ element: data.element, text: String(data.text) });
  follow.elements.element.value = data.element;
  follow.requestSubmit();
});

typed.addEventListener("submit", (event) => {
  event.preventDefault();
  choose({ text: typed.elements.text.value });
});
