import { fill, inTurn, keepForGoingBack } from "./fragment.js";

const follow = document.querySelector("#follow");
const save = document.querySelector("#save");
const typed = save.elements.text;
const find = document.querySelector("#find");
const choices = document.querySelector("#choices");

const choose = inTurn(async (fields) => {
  await fill(choices, find.dataset.url, fields);
  // Where no value was found, or several, the choice has to be made on purpose.
  for (const each of save.querySelectorAll("[name=directive]")) each.checked = false;
  choices.querySelector("[name=directive][checked]")?.click();
  choices.scrollIntoView({ block: "nearest" });
});

addEventListener("message", ({ source, data }) => {
  if (source !== document.querySelector("iframe").contentWindow || !Number.isInteger(data?.element)) return;
  const isLink = Number.isInteger(data.link);
  follow.elements.element.value = data.link;
  if (isLink && !data.isFigure && !document.querySelector("#read-links").checked) return follow.requestSubmit();
  follow.hidden = !isLink;
  typed.value = "";
  choose({ element: data.element, text: String(data.text), ink: Number(data.ink) || 0 });
});

const findTyped = () => typed.value.trim() && choose({ text: typed.value });
find.addEventListener("click", findTyped);
typed.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  findTyped();
});

keepForGoingBack(save, ["text", "title"]);
