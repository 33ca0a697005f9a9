"""One cell of a table, and what makes it that figure."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

from taintcrawl.documents.tables.columns import (
    Role,
)
from taintcrawl.documents.tables.model import Table
from taintcrawl.documents.text import collapse
from taintcrawl.quantities.cells import scaled_unit, status_flag
from taintcrawl.quantities.dating import Dating
from taintcrawl.quantities.numbers import read_number
from taintcrawl.quantities.units import is_unit_line, multipliers_in, read_unit, unit_beside, written_unit


def unit_lines(table: Table) -> tuple[str, ...]:
    """The lines above and below a table that may name the unit of all its figures."""
    notes = (each for each in table.notes if is_unit_line(each) and each not in table.titles)
    return (*table.titles, *notes)


@dataclass(frozen=True, slots=True)
class Cell:
    """One cell, with all that makes it that figure."""

    table: Table
    row: int
    column: int

    @property
    def text(self) -> str:
        return self.table.text(self.row, self.column)

    @property
    def number(self) -> Decimal | None:
        """Where the file stores a number, that is the figure, whatever its text could be read as."""
        return self.table.number(self.row, self.column)

    @property
    def doubt(self) -> str:
        """Why it must be held, if it must."""
        return self.table.doubt(self.row, self.column)

    @property
    def row_labels(self) -> tuple[str, ...]:
        row, own = self.table.rows[self.row], self.table.columns[self.column]
        labels = zip(self.table.label_columns, row.labels, strict=True)
        kept = (text for column, text in labels if column is not own and column.role.names_row)
        return tuple(dict.fromkeys(collapse(text) for text in (*row.groups, *kept) if text))

    @property
    def headings(self) -> tuple[str, ...]:
        return self.table.columns[self.column].headings

    @property
    def dating(self) -> Dating | None:
        return self.table.dating(self.row, self.column)

    @property
    def unit(self) -> str:
        """From a column of units, or else the nearest heading, label or title that names one."""
        table, units = self.table, self._labels_of(Role.UNIT)
        unit = (
            units[-1]
            if units
            else written_unit((*self.headings[::-1], *self.row_labels[::-1], *unit_lines(table)))
        )
        # A heading or the format itself usually says "millions" where the format divides by a million.
        scale = table.scale(self.row, self.column)
        is_unsaid = scale and not multipliers_in(read_unit(unit) | unit_beside(self.text))
        return scaled_unit(unit, table.multiplier(self.row) or (str(scale) if is_unsaid else ""))

    @property
    def status(self) -> str:
        return next(iter(self._labels_of(Role.STATUS)), "") or status_flag(self.text)

    def _labels_of(self, role: Role) -> list[str]:
        labels = zip(self.table.label_columns, self.table.rows[self.row].labels, strict=True)
        return [text for column, text in labels if column.role is role and text]


def cells_showing(table: Table, value: str) -> Iterator[Cell]:
    numbers = [float(number) for number in read_number(value).values()]
    has_formats = table.grid.shown is not None and table.grid.element is None
    first_word = value.partition(" ")[0]
    for row, line in enumerate(table.rows):
        texts = table.grid.rows[line.number]
        if not has_formats and first_word not in "".join(texts) and "".join(texts).isascii():
            continue
        for at, column in enumerate(table.columns[1:], 1):
            raw = texts[column.number] if column.number < len(texts) else ""
            if (collapse(raw) == value or (has_formats and _may_show(raw, numbers))) and table.text(
                row, at
            ) == value:
                yield Cell(table, row, at)


def _may_show(raw: str, numbers: list[float]) -> bool:
    """Whether rounding or a percent sign may make it one of these. Applying every format would be slow."""
    with suppress(ValueError):
        stored = float(raw)
        return any(abs(stored * scale - number) <= 0.5 for number in numbers for scale in (1, 100, 0.001))
    return not numbers and raw[:1].isdecimal()
