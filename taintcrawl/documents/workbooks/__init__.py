"""How a workbook's cells look: number formats, raised marks, indents, and what is hidden.

Calamine reads the values of every kind of workbook, and knows none of these.
"""

import datetime
import io
import re
import zipfile
from collections.abc import Callable, Container
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from taintcrawl.documents.tables.grid import Grid, Span
from taintcrawl.documents.workbooks.number_format import Shown, scale_of, show_value

WHITE = "it is written in white on no background"
_DIGIT = re.compile(r"\d")


class Style(NamedTuple):
    code: str = "General"  # its number format
    indent: int = 0
    doubt: str = ""  # why a figure in this style must be held


class Hidden(NamedTuple):
    """Rows and columns, counted in the whole sheet."""

    rows: Container[int] = ()
    columns: Container[int] = ()
    # Those that a filter or a closed outline hides are one click away.
    folded_rows: Container[int] = ()
    folded_columns: Container[int] = ()


@dataclass(slots=True)
class Sheet:
    """The filled part of a sheet, which starts at row `top` and column `left`."""

    name: str
    values: list[list[Any]]
    rows: list[list[str]]  # the values as text
    top: int
    left: int
    spans: list[Span]
    is_hidden: bool
    uncalculated: set[tuple[int, int]] = field(default_factory=set)

    def put(self, row: int, column: int, text: str) -> None:
        """Replace what is stored at a place in the whole sheet, if the filled part reaches it."""
        row, column = row - self.top, column - self.left
        if 0 <= row < len(self.rows) and 0 <= column < len(self.rows[row]):
            self.rows[row][column] = self.values[row][column] = text

    def mark_uncalculated(self, row: int, column: int) -> None:
        """A program that writes a formula leaves a zero or nothing for its result."""
        self.put(row, column, "")
        self.uncalculated.add((row - self.top, column - self.left))


class Styling:
    """What one kind of workbook adds to its values."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    def with_raised_marks(self) -> bytes:
        """The workbook, with superscript characters for raised text if they can be put in beforehand."""
        return self.data

    def correct(self, sheet: Sheet) -> None:
        """Mend the stored values that no reader sees as they are, so that paths do not read them either."""

    def grid(self, sheet: Sheet) -> Grid:
        raise NotImplementedError


class StyledSheet:
    """A sheet as a reader sees it. `style_at` takes a place in the whole sheet."""

    def __init__(
        self, sheet: Sheet, style_at: Callable[[int, int], Style], hidden: Hidden, *, from_1904: bool = False
    ) -> None:
        self.sheet = sheet
        self._style_at = style_at
        self._hidden = hidden
        self._from_1904 = from_1904

    def grid(self, *, may_mask: bool = True) -> Grid:
        """`may_mask` is false if no format of the workbook has a condition or an empty section."""
        sheet = self.sheet
        return Grid(
            sheet.rows,
            name=sheet.name,
            spans=sheet.spans,
            is_hidden=sheet.is_hidden,
            shown=lambda row, column: self.shown(row, column).text,
            number=self._number,
            scale=self._scale,
            indent=self._indent,
            is_unseen=self._is_unseen if may_mask or self._hidden.columns else None,
            doubt=self._doubt,
        )

    def _style(self, row: int, column: int) -> Style:
        return self._style_at(row + self.sheet.top, column + self.sheet.left)

    def shown(self, row: int, column: int) -> Shown:
        value, stored = self.sheet.values[row][column], Shown(self.sheet.rows[row][column])
        if isinstance(value, str | bool):
            return stored
        return show_value(value, self._style(row, column).code, from_1904=self._from_1904) or stored

    def _number(self, row: int, column: int) -> Decimal | None:
        return self.shown(row, column).number

    def _scale(self, row: int, column: int) -> int:
        return scale_of(self._style(row, column).code) if self._number(row, column) is not None else 0

    def _indent(self, row: int, column: int) -> int:
        value = self.sheet.values[row][column]
        spaces = len(value) - len(value.lstrip()) if isinstance(value, str) else 0
        return 3 * self._style(row, column).indent + spaces

    def _is_unseen(self, row: int, column: int) -> bool:
        if column + self.sheet.left in self._hidden.columns:
            return True
        return type(self.sheet.values[row][column]) in (int, float) and not _DIGIT.search(
            self.shown(row, column).text
        )

    def _doubt(self, row: int, column: int) -> str:
        sheet, hidden = self.sheet, self._hidden
        if (row, column) in sheet.uncalculated:
            return "it is a formula that was never calculated"
        if not (text := "".join(sheet.rows[row][column : column + 1])):
            return ""
        if row + sheet.top in hidden.rows or column + sheet.left in hidden.columns:
            return "it stands in a hidden row or column, where it may only be a placeholder"
        if text == "0" and (
            row + sheet.top in hidden.folded_rows or column + sheet.left in hidden.folded_columns
        ):
            return "a zero in a hidden row or column may only be a placeholder"
        return self._style(row, column).doubt if self.shown(row, column).text else "its format hides it"


def stored_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        # Spreadsheets show 15 digits, which hides the binary error in 0.1 + 0.2.
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)


def with_members(data: bytes, changed: dict[str, bytes]) -> bytes:
    """A ZIP file with some of its members replaced."""
    if not changed:
        return data
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in dict.fromkeys(old.namelist()):
            new.writestr(name, changed.get(name) or old.read(name))
    return buffer.getvalue()
