// Runs inside the snapshot, which has no origin. It only tells the picker what was clicked.

for (const element of document.querySelectorAll("[data-n]")) {
  const hasText = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  if (element.hasAttribute("data-link") || (hasText && !element.closest("[data-link]"))) element.tabIndex = 0;
}

// How many of an element's characters, without white space, stand before a place in it.
function inkBefore(element, node, offset) {
  if (!element || !node || !element.contains(node)) return 0;
  const range = new Range();
  range.setStart(element, 0);
  range.setEnd(node, offset);
  return [...range.toString().replace(/\s/g, "")].length;
}

function pick(element, text, link, node, offset) {
  if (!element) return;
  document.querySelector("[data-marked]")?.removeAttribute("data-marked");
  element.setAttribute("data-marked", "");
  // A link that is only a number, and no year, is more likely to be the figure than the way to it.
  const isFigure = /^(?!(19|20)\d\d$)\P{L}*\d\P{L}*$/u.test(element.textContent.trim());
  const message = { element: Number(element.dataset.n), text, ink: inkBefore(element, node, offset), link: link && Number(link.dataset.n), isFigure };
  parent.postMessage(message, location.origin);
}

function pickAt(target, caret) {
  pick(target.closest("[data-n]"), "", target.closest("[data-link]"), caret?.offsetNode, caret?.offset);
}

addEventListener("click", (event) => {
  const selection = getSelection();
  if (!selection.toString().trim()) return pickAt(event.target, document.caretPositionFromPoint?.(event.clientX, event.clientY));
  const { commonAncestorContainer: holder, startContainer, startOffset } = selection.getRangeAt(0);
  const element = (holder.closest ? holder : holder.parentElement).closest("[data-n]");
  pick(element, selection.toString(), null, startContainer, startOffset);
});

addEventListener("keydown", (event) => {
  if (event.key === "Enter") pickAt(event.target);
});
