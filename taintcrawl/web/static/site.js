// Keys and selection. Reviewing works without any of this.
const all = (selector) => [...document.querySelectorAll(selector)];
const boxes = () => all("[data-row] input[type=checkbox]");

function showSelection() {
  const chosen = boxes().filter((box) => box.checked).length;
  for (const button of all("[data-needs-selection]")) button.disabled = !chosen;
  for (const box of all("[data-all]")) {
    box.checked = chosen > 0 && chosen === boxes().length;
    box.indeterminate = chosen > 0 && !box.checked;
  }
}

function moveBy(step) {
  const rows = all("[data-row]");
  const at = rows.indexOf(document.activeElement.closest("[data-row]"));
  rows[Math.max(0, Math.min(rows.length - 1, at + step))]?.querySelector("a").focus();
}

addEventListener("change", ({ target }) => {
  if (target.matches("[data-all]")) for (const box of boxes()) box.checked = target.checked;
  showSelection();
});

addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (document.body.ariaBusy || (question && !confirm(question))) event.preventDefault();
  if (!event.defaultPrevented && event.target.method === "post") document.body.ariaBusy = "true";
});

function settle() {
  document.body.ariaBusy = null;
  showSelection();
}
addEventListener("pageshow", settle);
settle();

// Coming back from a taint, go on from the row that has taken its place.
addEventListener("focusin", ({ target }) => {
  const at = all("[data-row]").indexOf(target.closest("[data-row]"));
  if (at >= 0 && location.pathname === "/") sessionStorage.row = at;
});
if (location.pathname === "/" && /[?&](cleared|accepted|repaired|ignored|done)=/.test(location.search) && sessionStorage.row) {
  moveBy(Number(sessionStorage.row) + 1);
}

let previous = "";
addEventListener("keydown", (event) => {
  if (event.key === "Escape") settle(); // it also stops the page loading
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const kind = previous === "g" ? "go" : "key";
  const key = (previous = event.key);
  const control = all(`[data-${kind}]`).find((each) => each.dataset[kind] === key);
  if (control?.matches("input")) control.focus();
  else if (control) control.click();
  else if (key === "j" || key === "k") moveBy(key === "j" ? 1 : -1);
  else if (key === "Enter" && boxes().includes(event.target)) event.target.closest("[data-row]").querySelector("a").click();
  else if (key === "x") event.target.closest("[data-row]")?.querySelector("input[type=checkbox]")?.click();
  else return;
  event.preventDefault();
});

if (new URLSearchParams(location.search).has("done")) sessionStorage.removeItem("typed");
