"""The <table> elements of a page as grids."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile

from taintcrawl.documents.looks import Look, is_hidden, is_struck, looks
from taintcrawl.documents.model import Element
from taintcrawl.documents.tables.grid import STRUCK, Grid, Span
from taintcrawl.documents.text import LINE, UNSEEN_TAGS, NameReader, collapse, raised, visible_text
from taintcrawl.errors import LimitError
from taintcrawl.quantities.cells import is_figure

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_LINES = ("p", "div", "span", "small", "b", "strong", "i", "em", "br", "figcaption")
_INDENT = re.compile(r"(?:padding-left|margin-left|text-indent)\s*:\s*(\d{1,4})|(?:indent|level|sub)-?(\d)")
_MAX_SPAN = 1000
_MOST_COLUMNS = 5000
_MOST_CELLS = 5_000_000
_LONGEST_TITLE = 200


class _LabelReader(NameReader):
    """Raises every footnote mark, so that `Oslo<sup>1</sup>` is still Oslo."""

    def footnote_mark(self, sup: Element, parts: list[str]) -> str | None:
        mark = collapse("".join(sup.itertext()))
        return (
            None
            if mark in ("st", "nd", "rd", "th", "er", "e") or "[" in mark or len(mark) > 6
            else raised(mark)
        )

    def enter(self, element: Element, tag: str, parts: list[str]) -> bool:
        return tag != "table" and super().enter(element, tag, parts)


def grids(root: Element) -> Iterator[Grid]:
    headings: list[Element] = []  # those that the next table stands under, from the highest rank
    for element in root.iter("table", *_HEADINGS):
        if element.tag != "table":
            holder = next(element.iterancestors("table"), None)
            if holder is not None and holder.find(".//table") is None:
                continue  # it heads a column, and is no title of the next table
            headings = [*(each for each in headings if str(each.tag) < str(element.tag)), element]
        elif next(element.iterancestors(*UNSEEN_TAGS), None) is None:
            yield grid_of(element, headings)


def _label(cell: Element) -> str:
    return collapse(_LabelReader().read(cell).replace(LINE, " ") if len(cell) else cell.text or "")


def _cell_text(cell: Element) -> str:
    """A figure with words for screen readers is still a figure."""
    if cell.keys() and is_hidden(cell):
        return ""
    text = _label(cell)
    is_mixed = len(cell) and cell.tag == "td" and not is_figure(text) and any(map(str.isdigit, text))
    return shown if is_mixed and is_figure(shown := visible_text(cell)) else text


def _table_lines(table: Element) -> list[Element]:
    # Cells that stand in a <thead> without a <tr> are a row too.
    rows_and_heads = (
        each for each in table.iter("tr", "thead") if each.tag == "tr" or each.find("th") is not None
    )
    return seen_lines(row for row in rows_and_heads if next(row.iterancestors("table")) is table)


def seen_lines(rows: Iterable[Element]) -> list[Element]:
    """Those that a reader sees, from the top."""
    lines = [row for row in rows if not (row.keys() and is_hidden(row)) or is_struck(row)]
    # A browser shows the head first and the foot last, wherever they are written.
    lines.sort(key=lambda row: {"thead": 0, "tfoot": 2}.get(str(_section(row).tag), 1))
    return lines


def grid_of(table: Element, headings: list[Element], lines: list[Element] | None = None) -> Grid:
    """Of the whole table, or of only these rows."""
    lines = _table_lines(table) if lines is None else lines
    rows: list[list[str]] = []
    cells: dict[tuple[int, int], Element] = {}
    spans = []
    area = 0
    folded = _collapsed_columns(table)
    covered: dict[int, int] = {}  # by column, the last row that a cell from above reaches
    group_ends = {row.getparent(): number for number, row in enumerate(lines)}
    for number, line in enumerate(lines):
        texts: list[str] = []
        for cell in line.iterchildren("td", "th"):
            if not (names := cell.keys()) and not covered and not folded and len(texts) < _MOST_COLUMNS:
                cells[number, len(texts)] = cell  # as most are
                texts.append(_cell_text(cell))
                continue
            if names and Look.GONE in looks(cell) and is_hidden(cell):
                continue
            while covered.get(len(texts), -1) >= number:
                texts.append("")
            if (column := len(texts)) >= _MOST_COLUMNS:
                break
            left = group_ends[line.getparent()] - number + 1
            height, width = min(_span(cell, "rowspan") or left, left), _span(cell, "colspan") or 1
            cells[number, column] = cell
            texts += ["" if column in folded else _cell_text(cell), *[""] * (width - 1)]
            if height > 1 or width > 1:
                spans.append(Span(number, column, height, width))
                covered |= dict.fromkeys(range(column, column + width), number + height - 1)
        rows.append(texts)
        if (area := area + len(texts)) > _MOST_CELLS:
            raise LimitError(f"a table spans more than {_MOST_CELLS:,} cells")

    def shown(row: int, column: int) -> str:
        cell = cells.get((row, column))
        return "" if cell is None or not rows[row][column] else visible_text(cell)

    def doubt(row: int, column: int) -> str:
        cell = cells.get((row, column))
        if cell is None:
            return ""
        parts = (cell.getparent(),) if rows[row][column] else cell.iter("*")
        return STRUCK if any(each is not None and is_struck(each) for each in parts) else ""

    return Grid(
        rows,
        name=table.get("id", ""),
        titles=[title for title in _titles(table, headings) if title],
        notes=[*lines_beside(table, preceding=True), *lines_beside(table, preceding=False)],
        spans=spans,
        header_rows=_marked_header_rows(lines),
        shown=shown,
        indent=lambda row, column: _indent(cells.get((row, column))),
        element=lambda row, column: cells.get((row, column)),
        doubt=doubt,
        source=table,
    )


def _collapsed_columns(table: Element) -> set[int]:
    hidden, start = set[int](), 0
    for column in table.xpath("col | colgroup/col | colgroup[not(col)]"):
        end = start + (_span(column, "span") or 1)
        if Look.BLANK in looks(column):
            hidden.update(range(start, end))
        start = end
    return hidden


def _section(line: Element) -> Element:
    return line if line.tag == "thead" else next(line.iterancestors())


def _span(cell: Element, name: str) -> int:
    written = (given := cell.get(name)) and re.match(r"\s*(\d{1,6})", given)
    return min(int(written[1]), _MAX_SPAN) if written else 1


def _marked_header_rows(lines: list[Element]) -> int | None:
    count = 0
    has_headings = False
    for line in lines:
        cells = list(line.iterchildren("td", "th"))
        in_head = _section(line).tag == "thead"
        # A lone <th> under the headings names a group of rows.
        if not in_head and (
            any(cell.tag == "td" for cell in cells[len(cells) > 1 :]) or (has_headings and len(cells) < 2)
        ):
            break
        has_headings = has_headings or len(cells) > 1
        count += 1
    return count if has_headings and count < len(lines) else None


def _titles(table: Element, headings: list[Element]) -> Iterator[str]:
    yield from map(_label, table.iterchildren("caption"))
    for figure in table.iterancestors("figure"):
        yield from map(_label, figure.iterchildren("figcaption"))
    before = next((each for each in table.itersiblings("*", preceding=True) if each.tag != "br"), None)
    if (
        before is not None
        and before.tag in ("p", "b", "strong")
        and len(text := _label(before)) < _LONGEST_TITLE
    ):
        yield text
    yield from map(_label, reversed(headings))
    yield from (collapse(table.get(name, "")) for name in ("aria-label", "summary"))


def lines_beside(table: Element, *, preceding: bool) -> Iterator[str]:
    """The short lines next to a table or to its wrappers, as far as a heading or a larger block."""
    holders = (table, *islice(takewhile(lambda each: len(each) < 3, table.iterancestors("div", "figure")), 3))
    for each in islice(chain(*(each.itersiblings("*", preceding=preceding) for each in holders)), 3):
        if each.tag not in _LINES or len(each) > 3 or each.find(".//table") is not None:
            return
        is_control = any(True for _ in each.iter("a", "button", "select", "input"))
        lines = [] if is_control or is_hidden(each) else _LabelReader().read(each).split(LINE)
        yield from (text for text in map(collapse, lines) if 0 < len(text) < _LONGEST_TITLE)


def _indent(cell: Element | None) -> int:
    if cell is None:
        return 0
    written = _INDENT.search(f"{cell.get('style', '')} {cell.get('class', '')}")
    text = cell.text or ""
    return int(written[1] or written[2]) if written else text[: len(text) - len(text.lstrip())].count("\xa0")
