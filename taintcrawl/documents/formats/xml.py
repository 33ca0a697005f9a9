"""XML, which includes feeds. Its tables are SDMX data, or the sheets of a SpreadsheetML 2003 workbook."""

from collections.abc import Iterable

from taintcrawl.documents.links import record_links
from taintcrawl.documents.markup import parse_xml
from taintcrawl.documents.model import Document, Format, Kind, TreeType
from taintcrawl.documents.sniff import Body
from taintcrawl.documents.tables.grid import Grid
from taintcrawl.documents.text import collapse, record_texts


def _read(body: Body) -> Document | None:
    if Kind.XML not in body.text_kinds:
        return None
    tree = parse_xml(body.source)
    return body.document(XML, lambda: tree)


def _text(document: Document) -> str:
    return "\n".join(filter(None, map(collapse, record_texts(document.tree))))


def _grids(document: Document) -> Iterable[Grid]:
    from taintcrawl.documents.tables.sdmx import xml as sdmx
    from taintcrawl.documents.workbooks import spreadsheetml

    read = spreadsheetml.grids if spreadsheetml.is_workbook(document.tree) else sdmx.grids
    return read(document.tree)


XML = Format(
    kind=Kind.XML,
    read=_read,
    grids=_grids,
    text=_text,
    links=record_links,
    tree_type=TreeType.XML,
)
