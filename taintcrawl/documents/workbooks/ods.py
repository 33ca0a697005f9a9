"""The look of an ODS workbook, which stores each cell's text as it is shown."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property
from itertools import product

from lxml import etree

from taintcrawl.documents.model import Element
from taintcrawl.documents.tables.grid import STRUCK, Grid, Span
from taintcrawl.documents.text import raised
from taintcrawl.documents.workbooks import Hidden, Sheet, Style, StyledSheet, Styling, with_members
from taintcrawl.documents.workbooks.number_format import Shown

_ERROR = re.compile(r"Err:\d+|#[A-Z/0]+[!?]?")
_TABLE, _TEXT, _STYLE, _OFFICE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "text", "style", "office")
)


class OdsStyling(Styling):
    def _content(self) -> bytes:
        with zipfile.ZipFile(io.BytesIO(self.data)) as archive:
            return archive.read("content.xml") if "content.xml" in archive.namelist() else b"<none/>"

    @cached_property
    def _root(self) -> Element:
        return etree.fromstring(self._content(), etree.XMLParser(resolve_entities=False))

    def with_raised_marks(self) -> bytes:
        if b"text-position" not in self._content():
            return self.data
        names = {
            style.get(f"{_STYLE}name")
            for style in self._root.iter(f"{_STYLE}style")
            for properties in style.iter(f"{_STYLE}text-properties")
            if properties.get(f"{_STYLE}text-position", "0").startswith(("super", *"123456789"))
        }
        for span in self._root.iter(f"{_TEXT}span"):
            if span.get(f"{_TEXT}style-name") in names:
                span.text = raised(span.text or "")
        return with_members(self.data, {"content.xml": etree.tostring(self._root, encoding="utf-8")})

    def _table(self, sheet: Sheet) -> Element:
        tables = self._root.iter(f"{_TABLE}table")
        return next(each for each in tables if each.get(f"{_TABLE}name", "") == sheet.name)

    def _cells(self, sheet: Sheet) -> Iterator[tuple[int, int, Element]]:
        """Those in the filled part that have a text or a formula, with their places in the whole sheet."""
        last_row, last_column = sheet.top + len(sheet.rows), sheet.left + len(sheet.rows[0])
        for rows, row in _runs(self._table(sheet).iter(f"{_TABLE}table-row"), "rows"):
            cells = row.iterchildren(f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell")
            for columns, cell in _runs(cells, "columns"):
                if len(cell) or cell.get(f"{_TABLE}formula"):
                    for number in range(max(rows.start, sheet.top), min(rows.stop, last_row)):
                        for column in range(max(columns.start, sheet.left), min(columns.stop, last_column)):
                            yield number, column, cell

    def correct(self, sheet: Sheet) -> None:
        for row, column, cell in self._cells(sheet) if sheet.rows and b":formula" in self._content() else ():
            if cell.get(f"{_TABLE}formula") is None:
                continue
            if _ERROR.fullmatch(_cell_text(cell)):  # it is stored as a zero
                sheet.put(row, column, "")
            elif (
                not len(cell)
                and cell.get(f"{_OFFICE}value", "0") == "0"
                and cell.get(f"{_OFFICE}string-value") is None
            ):
                sheet.mark_uncalculated(row, column)

    def grid(self, sheet: Sheet) -> Grid:
        cells = {(row, column): cell for row, column, cell in self._cells(sheet)}
        sheet.spans = [
            Span(row - sheet.top, column - sheet.left, *size)
            for (row, column), cell in cells.items()
            if (size := (_count(cell, "rows-spanned"), _count(cell, "columns-spanned"))) != (1, 1)
        ]
        struck = {
            style.get(f"{_STYLE}name")
            for style in self._root.iter(f"{_STYLE}style")
            for properties in style.iter(f"{_STYLE}text-properties")
            if properties.get(f"{_STYLE}text-line-through-style", "none") != "none"
        }

        def style_at(row: int, column: int) -> Style:
            cell = cells.get((row, column))
            return Style(
                doubt=STRUCK if cell is not None and cell.get(f"{_TABLE}style-name") in struck else ""
            )

        return _OdsSheet(sheet, style_at, _hidden(self._table(sheet), sheet), cells).grid()


class _OdsSheet(StyledSheet):
    def __init__(
        self,
        sheet: Sheet,
        style_at: Callable[[int, int], Style],
        hidden: Hidden,
        cells: dict[tuple[int, int], Element],
    ) -> None:
        super().__init__(sheet, style_at, hidden)
        self._cells = cells

    def shown(self, row: int, column: int) -> Shown:
        """The stored text. It is `###` where the column was too narrow."""
        plain, value = super().shown(row, column), self.sheet.values[row][column]
        cell = self._cells.get((row + self.sheet.top, column + self.sheet.left))
        if cell is None or isinstance(value, str) or (text := _cell_text(cell)).startswith("##"):
            return plain
        if plain.number is None or not (digits := re.sub(r"\D", "", text)):
            return Shown(text)
        # Where only its colour tells that a number is negative, the text must keep the sign.
        is_unsigned = plain.number < 0 and digits.strip("0") and not re.search(r"^\D*[-−–(△▲▼]|[-−–]$", text)
        return Shown(
            f"-{text}" if is_unsigned else text, _as_shown(plain.number, digits, is_percent="%" in text)
        )


def _as_shown(stored: Decimal, digits: str, *, is_percent: bool) -> Decimal:
    """The stored number, rounded and scaled so that it has these digits, whatever marks stand among them."""
    stored = stored.scaleb(2 * is_percent)
    for scale, decimals in product((0, -3, -6, -9), range(min(len(digits), 15) + 1)):
        rounded = stored.scaleb(scale + decimals).to_integral_value(ROUND_HALF_UP)
        if abs(rounded) == Decimal(digits):
            return Decimal(int(rounded)).scaleb(-decimals)
    return stored


def _cell_text(cell: Element) -> str:
    """A run of spaces, a tab and a line break are elements of their own."""
    parts = []
    for line in cell.iterchildren(f"{_TEXT}p"):
        for event, element in etree.iterwalk(line, events=("start", "end")):
            is_space = element.tag in (f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break", f"{_TEXT}p")
            parts.append(" " * is_space + ((element.text if event == "start" else element.tail) or ""))
    return " ".join("".join(parts).split())


def _hidden(table: Element, sheet: Sheet) -> Hidden:
    hidden, folded = [set[int](), set[int]()], [set[int](), set[int]()]
    ends = sheet.top + len(sheet.rows), sheet.left + len(sheet.rows[0])
    for axis, name in enumerate(("row", "column")):
        for run, line in _runs(table.iter(f"{_TABLE}table-{name}"), f"{name}s"):
            if (visibility := line.get(f"{_TABLE}visibility", "visible")) != "visible":
                in_group = next(line.iterancestors(f"{_TABLE}table-{name}-group"), None) is not None
                into = folded if in_group or visibility == "filter" else hidden
                into[axis].update(range(run.start, min(run.stop, ends[axis])))
    return Hidden(*hidden, *folded)


def _runs(elements: Iterable[Element], axis: str) -> Iterator[tuple[range, Element]]:
    """Each row, column or cell with the positions over which it is repeated."""
    start = 0
    for element in elements:
        run = range(start, start + _count(element, f"{axis}-repeated"))
        yield run, element
        start = run.stop


def _count(element: Element, what: str) -> int:
    return abs(int(element.get(f"{_TABLE}number-{what}", "1")))
