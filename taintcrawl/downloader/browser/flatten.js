// A document as HTML, with what its open shadow roots, frames, fields and styles show. Null if they add nothing.
// `frames` holds each frame's element and HTML. A frame's own links are made absolute.
([frames, isFrame, looksAttribute]) => {
  const shown = new Map(frames.filter(([element]) => element.offsetWidth > 1 && element.offsetHeight > 1));
  const hasDigit = node => /\d/.test(node?.textContent ?? "");
  // Only digits that touch other digits are looked at: a sort key, an old price or a footnote mark.
  const lookOf = node => {
    if (!node.matches?.("span, a, small, font, em, i, b") || node.textContent.length > 40 || !hasDigit(node)) return "";
    if (!hasDigit(node.previousSibling) && !hasDigit(node.nextSibling)) return "";
    const style = getComputedStyle(node);
    if (style.display === "none") return "gone";
    if (style.visibility === "hidden") return getComputedStyle(node.parentElement ?? node).visibility === "hidden" ? "" : "blank";
    const box = node.getBoundingClientRect();
    if (style.opacity === "0" || style.color.endsWith(", 0)") || style.fontSize === "0px") return "faint";
    const isOffScreen = box.right + scrollX < 0 || box.bottom + scrollY < 0;
    if (style.position === "absolute" && (isOffScreen || box.width <= 1 || style.clip !== "auto")) return "spoken";
    if (style.textDecorationLine.includes("line-through")) return "struck";
    if (style.verticalAlign === "super") return "raised";
    return style.display === "block" && getComputedStyle(node.parentElement ?? node).display.match(/flex|grid/) === null ? "block" : "";
  };
  const isFilledIn = node => node.localName === "input" && (node.readOnly || node.disabled)
    && ["text", "number"].includes(node.type) && node.value !== node.defaultValue;
  const addsSomething = each => each.shadowRoot || isFilledIn(each) || lookOf(each);
  if (!isFrame && !shown.size && ![...document.querySelectorAll("*")].some(addsSomething)) return null;

  const inert = document.implementation.createHTMLDocument("");
  const copyInto = (parent, node) => {
    if (node.localName === "slot" && node.getRootNode() instanceof ShadowRoot) {
      for (const each of node.assignedNodes({ flatten: true })) copyInto(parent, each);
      return;
    }
    // Out of its own root, a style would apply to the whole page.
    if (node.localName === "style" && (isFrame || node.getRootNode() !== document)) return;
    // A frameset or body cannot stand inside another body.
    const isFrameset = node.localName === "frameset" || node.localName === "frame";
    const copy = parent.appendChild(isFrameset ? inert.createElement("div") : inert.importNode(node, false));
    const look = lookOf(node);
    if (look) copy.setAttribute(looksAttribute, look);
    if (isFilledIn(node)) copy.setAttribute("value", node.value);
    if (isFrame && node.localName === "a" && node.hasAttribute("href")) copy.setAttribute("href", node.href);
    for (const child of (node.shadowRoot ?? node).childNodes) copyInto(copy, child);
    if (shown.has(node)) {
      const frame = parent.appendChild(inert.createElement("taintcrawl-frame"));
      frame.appendChild(inert.createElement("div")).innerHTML = shown.get(node);
    }
  };
  const holder = inert.createElement("div");
  copyInto(holder, (isFrame && document.body) || document.documentElement);
  return isFrame ? holder.firstChild.innerHTML : "<!DOCTYPE html>" + holder.innerHTML;
}
