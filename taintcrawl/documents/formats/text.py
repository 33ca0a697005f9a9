"""Plain text. Paths read it as one <pre>."""

import re
from collections.abc import Iterator
from functools import partial

from taintcrawl.documents.markup import add_element, empty_page
from taintcrawl.documents.model import Document, Element, Format, Kind, TreeType
from taintcrawl.documents.sniff import Body
from taintcrawl.documents.tables.grid import Grid
from taintcrawl.documents.text import CELL

_WIDE_GAP = re.compile(r"\t[ \t]*| [ \t]+")


def _read(body: Body) -> Document | None:
    if Kind.TEXT not in body.text_kinds:
        return None
    return body.document(TEXT, partial(text_tree, body.source))


def text_tree(source: str) -> Element:
    root, body = empty_page()
    add_element(body, "pre", source)
    return root


def _text(document: Document) -> str:
    return re.sub(r"(?<=\d) (?=[ \t]+\d)", CELL, document.source)


def _grids(document: Document) -> Iterator[Grid]:
    """A delimited table among too many notes to pass for a CSV file, or one laid out with spaces."""
    from taintcrawl.documents.formats.csv import find_separator, read_rows
    from taintcrawl.documents.tables.positioned import grids_in_text

    lines = [line for line in document.source.split("\n", 200)[:200] if line.strip()]
    is_spaced = 2 * sum(bool(_WIDE_GAP.search(line.strip())) for line in lines) > len(lines)
    separator = find_separator(document.source, min_share=0)
    if separator and (separator == "\t" or not is_spaced):
        yield Grid(read_rows(document.source, separator), is_delimited=True)
    else:
        yield from grids_in_text(document.source)


TEXT = Format(kind=Kind.TEXT, read=_read, grids=_grids, text=_text, tree_type=TreeType.PRE)
