"""The labels of a figure in a table, and the cells of a table that have labels like another's."""

from collections.abc import Iterator
from functools import cached_property

from taintcrawl.documents.tables.cell import Cell
from taintcrawl.documents.tables.cell_text import is_figure, is_missing, is_period
from taintcrawl.documents.tables.columns import Role
from taintcrawl.documents.tables.model import Table
from taintcrawl.identity.figure import Figure, Setting, name_of
from taintcrawl.identity.labels import (
    likeness,
    names_period,
    stems_of,
    units_beside,
    units_in,
    without_status,
)
from taintcrawl.quantities.periods import read_period
from taintcrawl.quantities.words import fold

_MOST_ALIKE = 3  # different wordings, on each axis
_MOST_CELLS = 3000
_MOST_LABELS = 400


class LabelledTable:
    def __init__(self, table: Table) -> None:
        self.table = table
        self._figures: dict[tuple[int, int], Figure] = {}
        self._rows: dict[tuple[int, int], tuple[str, ...]] = {}

    @cached_property
    def _stub(self) -> int:
        """How many label columns stand before the figures. Text further right is another value."""
        table = self.table
        if table.grid.value_column is not None:
            return len(table.label_columns)
        first = next(
            (at for at, each in enumerate(table.columns) if each.role is Role.VALUE), len(table.columns)
        )
        dates = (at + 1 for at, each in enumerate(table.label_columns) if each.role is Role.PERIOD)
        return first or next(dates, 1)

    @cached_property
    def has_figures_first(self) -> bool:
        """Whether each row is a figure and then the words for it, with no headings above."""
        grid = self.table.grid
        if grid.header_rows or {len(row) for row in grid.rows} != {2}:
            return False
        first = grid.rows[0][0]
        is_heading = not any(map(str.isdecimal, first)) or is_period(first)
        return not is_heading and not any(is_figure(row[1]) for row in grid.rows)

    def row_labels(self, row: int, column: int) -> tuple[str, ...]:
        table = self.table
        # A cell among the labels is named by the first of those before it.
        count = self._stub if table.columns[column].role is Role.VALUE else min(column, self._stub)
        if (row, count) not in self._rows:
            pairs = list(zip(table.label_columns, table.rows[row].labels, strict=True))[:count]
            texts = [text for each, text in pairs if each.role is not Role.STATUS and not is_missing(text)]
            # A rank or a serial number changes when a row is inserted above.
            named = [text for text in texts if not is_figure(text) or names_period(text)]
            if not named and len(table.rows) > 1:
                named = texts
            self._rows[row, count] = tuple(named if count == self._stub else named[:1])
        return self._rows[row, count]

    def headings(self, row: int, column: int) -> tuple[str, ...]:
        """Of all the columns that a merged cell covers."""
        table = self.table
        if table.grid.value_column is not None:
            return ()
        own = table.element(row, column)
        covered = [column]
        if own is not None and own.get("colspan", "1") != "1":
            covered = [at for at in range(len(table.columns)) if table.element(row, at) is own]
        found = dict.fromkeys(text for at in covered for text in table.steady_headings(at))
        return tuple(found) if len(covered) == 1 else ("merged " + " + ".join(found),)

    def figure(self, row: int, column: int, text: str | None = None) -> Figure:
        table, cell = self.table, Cell(self.table, row, column)
        whole = cell.text
        text = whole if text is None else text
        rows, columns = self.row_labels(row, column), self.headings(row, column)
        if not is_figure(whole) and len(table.columns) < 3 and not table.grid.header_rows:
            columns = ()  # the first of several facts, taken for a heading
        titles = tuple(filter(None, (*table.rows[row].groups[::-1], *table.titles, table.name)))
        when, dated = "", None
        if rows or table.columns[column].role is Role.VALUE:
            dating = cell.dating
            when = " ".join(dating.written) if dating else " ".join(filter(names_period, (*rows, *columns)))
            if not when:
                when = next((title for title in table.titles[:2] if read_period(title)), "")
            dated = dating.label if dating else read_period(without_status(when))
        stated = (
            text
            for each, text in zip(table.label_columns, table.rows[row].labels, strict=True)
            if each.role is Role.UNIT
        )
        units = units_beside(whole.replace(text, " ", 1)).union(
            *map(units_in, (*rows, *columns, *table.titles[:2], *table.rows[row].groups)), stated
        )
        element = table.element(row, column)
        return Figure(
            text,
            Setting.TABLE,
            (id(table), row, column) if element is None else element,
            rows,
            columns,
            titles,
            dated=dated,
            when=when,
            units=units,
            name=name_of(element),
            element=element,
            cell=cell,
        )

    def figures_like(self, wanted: Figure) -> Iterator[Figure]:
        table = self.table
        last = len(table.columns) - 1
        by_row = [self.row_labels(row, last) for row in range(len(table.rows))]
        by_column = [() if table.grid.value_column is not None else each.headings for each in table.columns]
        if wanted.setting is Setting.TABLE:
            rows, columns = _most_alike(wanted.rows, by_row), _most_alike(wanted.columns, by_column)
        else:
            rows, columns = _most_alike(wanted.labels, by_row), _most_alike(wanted.labels, by_column)
            if rows or columns:
                rows, columns = rows or list(range(len(by_row)))[:3], columns or list(range(last + 1))[:4]
        # The ends hold the newest periods.
        most = max(_MOST_CELLS // max(len(columns), 1) // 2, 1)
        if len(rows) > 2 * most:
            same = [row for row in rows[most:-most] if by_row[row] == wanted.rows]
            rows = [*rows[:most], *same[:most], *rows[-most:]]
        for row in rows:
            for column in columns:
                if not is_missing(table.raw_text(row, column)):
                    if (row, column) not in self._figures:
                        self._figures[row, column] = self.figure(row, column)
                    yield self._figures[row, column]


def _most_alike(wanted: tuple[str, ...], labels: list[tuple[str, ...]]) -> list[int]:
    stems = stems_of(wanted)
    if not stems:
        return [at for at, own in enumerate(labels) if not stems_of(own)]
    scores = {own: round(likeness(wanted, own), 1) for own in _likeliest(wanted, list(dict.fromkeys(labels)))}
    best = sorted({score for score in scores.values() if score}, reverse=True)[:_MOST_ALIKE]
    least = max(best[-1], best[0] - 0.3) if best else 2
    return [at for at, own in enumerate(labels) if scores.get(own, 0) >= least]


def _likeliest(wanted: tuple[str, ...], labels: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Taking every label of a long table apart would be slow, so its rarest word narrows them down."""
    if len(labels) <= _MOST_LABELS:
        return labels
    texts = [fold(" ".join(own)) for own in labels]
    holding = (
        [own for own, text in zip(labels, texts, strict=True) if stem in text] for stem in stems_of(wanted)
    )
    found = min(filter(None, holding), key=len, default=labels)
    half = _MOST_LABELS // 2
    return [*found[:half], *found[-half:], *(own for own in found if own == wanted)]
