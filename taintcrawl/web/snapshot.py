"""Run in sandbox workers: a document as harmless HTML.

None of its own markup is copied. Tags come from a fixed list, and the only attribute values are numbers.
An element's number is its place in document order.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from html import escape
from itertools import islice

from lxml import etree

from taintcrawl.directives.model import Directive
from taintcrawl.documents.formats.zip import pick_member
from taintcrawl.documents.links import PageLink, element_link
from taintcrawl.documents.looks import is_hidden
from taintcrawl.documents.markup import local_name
from taintcrawl.documents.model import Document, Element
from taintcrawl.documents.tables.cell import Cell
from taintcrawl.documents.tables.model import document_tables
from taintcrawl.documents.text import BORDERS, UNSEEN_TAGS
from taintcrawl.figures.model import Figure
from taintcrawl.web.marking import items_read, with_marks
from taintcrawl.web.table_evidence import table_html

MOST_ELEMENTS = 50_000
MOST_CHARACTERS = 4_000_000
_KEPT = frozenset(
    """blockquote br caption code dd dl dt em h1 h2 h3 h4 h5 h6 hr li ol p pre small strong sub sup table
    tbody td tfoot th thead tr ul b i nav""".split()  # noqa: SIM905
)


def harmless_html(
    document: Document,
    values: Sequence[str] = (),
    cell: Figure | None = None,
    directive: Directive | None = None,
    file: str | None = None,
) -> str:
    """The body of a page. It highlights `cell`, or else the places from which `directive` read the values."""
    if cell or (directive and directive.extracting):
        document = pick_member(document, file if cell else directive.file if directive else None)
    numbers = {element: n for n, element in enumerate(islice(document.tree.iter("*"), MOST_ELEMENTS))}
    items = []
    if found := cell and _stored_cell(document, cell):
        shown = found.table.element(found.row, found.column)
        if shown is None or shown not in numbers:
            return table_html(found)
        highlighted = {shown}
    else:
        items = items_read(document, directive, values)
        highlighted = {item.element for item in items if item.element is not None and item.element in numbers}
    tags, texts = zip(*_pieces(document, numbers, highlighted), strict=True)
    marked = with_marks(texts, [item for item in items if item.element not in highlighted])
    return "".join(tag + text for tag, text in zip(tags, marked, strict=True))


def _pieces(
    document: Document, numbers: dict[Element, int], highlighted: set[Element]
) -> Iterator[tuple[str, str]]:
    """Each bit of markup, with the text that follows it."""
    closers: list[str] = []
    size = 0
    walk = etree.iterwalk(document.tree, events=("start", "end", "comment", "pi"))
    for event, element in walk:
        if event != "start":
            markup, text = closers.pop() if event == "end" else "", element.tail or ""
        elif element not in numbers or size > MOST_CHARACTERS:
            yield "".join([*reversed(closers), "<p><em>The rest is too long to show.</em></p>"]), ""
            return
        elif document.has_html_tree and (element.tag in UNSEEN_TAGS or is_hidden(element)):
            walk.skip_subtree()
            closers.append("")
            continue
        else:
            tag, attributes = _shape(document, element)
            attributes += " data-marked" if element in highlighted else ""
            text = element.text or (element.get("alt", "") if element.tag in ("img", "area") else "")
            markup = f'<{tag} data-n="{numbers[element]}"{attributes}>'
            if not document.has_html_tree:
                markup += (
                    f'<span class="name">{escape(element.get("key") or local_name(str(element.tag)))} </span>'
                )
            closers.append("" if tag in ("br", "hr") else f"</{tag}>")
        yield markup, text[:MOST_CHARACTERS]
        size += len(markup) + len(text)


def figure_html(document: Document, file: str | None, figure: Figure) -> str:
    return harmless_html(document, cell=figure, file=file)


def _stored_cell(document: Document, figure: Figure) -> Cell | None:
    """None if later rules have put another text at its place."""
    number, row, column = figure.place
    with suppress(IndexError):
        if (cell := Cell(document.view(document_tables)[number], row, column)).text == figure.text:
            return cell
    return None


def _shape(document: Document, element: Element) -> tuple[str, str]:
    link = " data-link" if link_of(document, element) else ""
    if not document.has_html_tree:
        return "div", f' class="field"{link}'
    tag = str(element.tag)
    if tag not in _KEPT:
        return ("div" if BORDERS.get(tag, " ") != " " else "span"), link
    spans = ((name, element.get(name, "")) for name in ("colspan", "rowspan"))
    return tag, "".join(f' {name}="{int(n)}"' for name, n in spans if n.isdecimal() and len(n) < 4)


def link_of(document: Document, element: Element) -> PageLink | None:
    if document.has_html_tree and element.tag not in ("a", "area", "frame"):
        return None
    return element_link(document, element)
