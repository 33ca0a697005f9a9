"""Text as a reader sees it."""

import re
from collections.abc import Iterator

from taintcrawl.documents.model import Document, Element, Kind

# No tree can hold these characters, so they can mark the layout until white space is collapsed.
LINE = "\0"
CELL = "\ud800"

UNSEEN_TAGS = frozenset(
    {"script", "style", "template", "noscript", "title", "iframe", "noembed", "noframes", "datalist", "rp"}
)
_UNREAD = UNSEEN_TAGS | {"del", "s", "strike"}  # <del>100</del>120 must not read as 100120
_BLOCKS = (
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption "
    "figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre section summary "
    "table tbody tfoot thead tr ul"
)
_SPACED = "br td th option button select textarea text"
BORDERS = dict.fromkeys(_BLOCKS.split(), LINE) | dict.fromkeys(_SPACED.split(), " ")
_HIDING_STYLE = re.compile(r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def collapse(text: str) -> str:
    """Single spaces, and no soft hyphens or zero-width spaces."""
    if not text.isascii():
        text = text.replace("\xad", "").replace("\u200b", "").replace("\u2060", "").replace("\ufeff", "")
    return " ".join(text.split())


def visible_text(element: Element) -> str:
    """An HTML element on one line. The element itself counts even if it is hidden, or a script."""
    if not len(element):
        return collapse(element.text or "")
    return collapse(TextReader().read(element).replace(LINE, " "))


def element_text(document: Document, element: Element) -> str:
    """An element of any kind of document on one line."""
    if document.has_html_tree or not len(element):
        return visible_text(element)
    # In a record, each child is a field. In a sentence, a child is inline markup.
    is_sentence = any((text or "").strip() for text in (element.text, *(child.tail for child in element)))
    return collapse(("" if is_sentence else " ").join(element.itertext()))


def document_text(document: Document) -> str:
    """All the visible text, a line to each block. Use it through `document.view`."""
    if document.kind in (Kind.TEXT, Kind.JSON):
        return document.source
    if document.kind is Kind.XML:
        return "\n".join(filter(None, map(collapse, document.tree.itertext())))
    return join_lines(TextReader().read(document.tree))


def join_lines(marked: str) -> str:
    return "\n".join(filter(None, map(str.strip, collapse(marked).split(LINE))))


def is_hidden(element: Element) -> bool:
    """Hidden for good. A closed tab or a folded table is one click away, so it counts as shown."""
    hidden = element.get("hidden")
    if (hidden is None or hidden == "until-found") and not _HIDING_STYLE.search(element.get("style", "")):
        return False
    if element.tag in ("html", "body") or element.get("role") in ("tabpanel", "region"):
        return False
    return next(element.iter("table", "main", "h1"), None) is None


class TextReader:
    """One pass over an HTML tree. The digest reads with its own borders and leaves more out."""

    borders = BORDERS

    def read(self, root: Element) -> str:
        """The text under `root`, with LINE at the borders of blocks and white space as it stands."""
        parts: list[str] = []
        add, borders, enter = parts.append, self.borders, self.enter
        preformatted = root.tag == "pre"
        add((root.text or "").replace("\n", LINE) if preformatted else root.text or "")
        # Pages nest deeper than Python may recurse.
        stack: list[tuple[Iterator[Element], str, bool]] = []
        children = iter(root)
        while True:
            for element in children:
                tag = element.tag
                tail = element.tail or ""
                if preformatted:
                    tail = tail.replace("\n", LINE)
                if not isinstance(tag, str) or tag in _UNREAD or not enter(element, tag, parts):
                    add(tail)
                    continue
                border = borders.get(tag, "")
                text = element.text or ""
                if preformatted or tag == "pre":
                    text = text.replace("\n", LINE)
                elif tag == "sup":
                    text = _footnote_mark(element, parts) or text
                add(border + text)
                after = tail if border == CELL else border + tail
                if len(element) and not (tag == "sup" and text != (element.text or "")):
                    stack.append((children, after, preformatted))
                    children, preformatted = iter(element), preformatted or tag == "pre"
                    break
                add(after)
            else:
                if not stack:
                    return "".join(parts)
                children, after, preformatted = stack.pop()
                add(after)

    def enter(self, element: Element, tag: str, parts: list[str]) -> bool:
        """Whether to read this element. It may add to `parts` first."""
        names = element.keys()
        return not (("style" in names or "hidden" in names) and is_hidden(element))


def _footnote_mark(sup: Element, parts: list[str]) -> str | None:
    """120<sup>1</sup> must not read as 1201."""
    before = next((part for part in reversed(parts[-8:]) if part), "")
    if not before[-1:].isdigit():
        return None
    mark = "".join(sup.itertext())
    return mark.translate(_RAISED) if mark[:1].isdigit() else None
