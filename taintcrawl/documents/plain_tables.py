"""The cells of a CSV file or a workbook, as the tree that paths read and the text that a watch reads."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import NamedTuple

from lxml import etree

from taintcrawl.documents.markup import add_element, empty_page, tree_text, xml_parser
from taintcrawl.documents.model import Element
from taintcrawl.documents.text import collapse
from taintcrawl.errors import LimitError

MAX_TITLE_ROWS = 12
MOST_CELLS_IN_A_TREE = 8_000_000  # at some 250 bytes each
_ROWS_AT_ONCE = 5000


class PlainTable(NamedTuple):
    """Without the titles, empty rows and empty margins, which would shift every cell's position."""

    name: str | None
    titles: list[str]
    rows: list[list[str]]


def plain_table(name: str | None, grid: list[list[str]]) -> PlainTable:
    """`grid` holds stripped text. Its rows are shared where they can be."""
    left, right = _margins(grid)
    start = _first_table_row(grid, left) if right - left > 1 else 0
    titles = [" ".join(filter(None, row)) for row in grid[:start] if any(row)]
    rows = list(filter(any, grid[start:]))
    left, right = _margins(rows)
    # Short rows are padded, unless one stray long row would multiply the size of the table.
    padding = [""] * right if (right - left) * len(rows) <= 4 * sum(map(len, rows)) else []
    return PlainTable(
        name, titles, [row if not left and len(row) == right else (row + padding)[left:right] for row in rows]
    )


def _margins(rows: list[list[str]]) -> tuple[int, int]:
    left, right = None, 0
    for row in rows:
        if (left != 0 or len(row) > right) and (filled := [at for at, cell in enumerate(row) if cell]):
            left, right = min(filled[0], filled[0] if left is None else left), max(right, filled[-1] + 1)
    return left or 0, right or 1


def _first_table_row(grid: list[list[str]], left: int) -> int:
    """Skip lone cells at the left, and a block of "name, value" notes that an empty row sets apart."""
    top = grid[: MAX_TITLE_ROWS + 1]
    start = next((index for index, row in enumerate(top) if any(row[left + 1 :])), 0)
    wide = next((index for index, row in enumerate(top) if any(row[left + 2 :])), 0)
    return wide if wide > start and not any(top[wide - 1]) else start


def cell_count(tables: Iterable[PlainTable]) -> int:
    return sum(sum(map(len, table.rows)) for table in tables)


def tree_of(tables: Sequence[PlainTable]) -> Element:
    if (count := cell_count(tables)) > MOST_CELLS_IN_A_TREE:
        raise LimitError(
            f"it has {count:,} cells, and this path can read {MOST_CELLS_IN_A_TREE:,}: use row= and column="
        )
    root, body = empty_page()
    for name, titles, rows in tables:
        table = etree.SubElement(body, "table", {} if name is None else {"id": tree_text(name)})
        if titles:
            caption = etree.SubElement(table, "caption")
            for title in titles:
                add_element(caption, "p", title)
        # A parser makes elements several times faster than Python does.
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            table.extend(etree.fromstring(_markup(rows[start : start + _ROWS_AT_ONCE]), xml_parser()))
    return root


def _markup(rows: list[list[str]]) -> bytes:
    lines = ("\0".join(_cleaned(row)) for row in rows)
    text = escape("\1".join(lines), quote=False).replace("\r", "&#13;")
    cells = text.replace("\0", "</td><td>").replace("\1", "</td></tr><tr><td>")
    return f"<rows><tr><td>{cells}</td></tr></rows>".encode()


def _cleaned(row: list[str]) -> list[str]:
    return row if "".join(row).isprintable() else list(map(tree_text, row))


def is_tidy(row: list[str]) -> bool:
    """Whether no cell has white space that a reader would see otherwise, or a control character."""
    return (text := "|".join(row)).isprintable() and "  " not in text


def content_lines(tables: Iterable[PlainTable]) -> Iterator[str]:
    """What `html_content` makes of their tree, without the tree."""
    for _, titles, rows in tables:
        yield from (collapse(tree_text(title)) for title in titles)
        for row in rows:
            line = "\t".join(row if is_tidy(row) else [collapse(tree_text(cell)) for cell in row])
            if not line.isspace():
                yield line
