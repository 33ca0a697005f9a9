"""A table whose rows have labels and whose columns have headings, whatever format it came in."""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from taintcrawl.documents.model import Document, Element
from taintcrawl.documents.tables.columns import (
    Column,
    Role,
    find_columns,
    names_release,
    names_time,
    shown_label,
    side_by_side,
)
from taintcrawl.documents.tables.grid import Grid
from taintcrawl.documents.tables.groups import Groups
from taintcrawl.documents.tables.labels import LabelIndex
from taintcrawl.documents.tables.layout import Layout, find_layouts
from taintcrawl.documents.text import collapse, joins_numbers
from taintcrawl.quantities.cells import has_split_thousands, is_code_like, is_figure, is_missing, is_period
from taintcrawl.quantities.dating import Dating, carried_years, dating_of
from taintcrawl.quantities.marks import bare
from taintcrawl.quantities.numbers import read_number
from taintcrawl.quantities.periods import read_part, read_period
from taintcrawl.quantities.series import spelt_out
from taintcrawl.quantities.words import KNOWN

_MULTIPLIER = re.compile(KNOWN["headings"]["multiplier"], re.IGNORECASE)


class Row(NamedTuple):
    number: int  # in the grid
    labels: tuple[str, ...]  # one for each of the table's label columns
    groups: tuple[str, ...]  # the labels given once for several rows, from the outermost


class Table:
    """Rows and columns are counted from 0, among `rows` and `columns`. Each is worked out on first use."""

    def __init__(self, grid: Grid, layout: Layout, columns: list[Column] | None = None) -> None:
        self.grid = grid
        self._layout = layout
        self._own_columns = columns
        self._datings: dict[tuple[object, ...], Dating | None] = {}
        self._row_datings: dict[int, Dating | None] = {}
        self._column_datings: dict[int, Dating | None] = {}
        self._steady: dict[int, tuple[str, ...]] = {}
        self.name = grid.name
        self.titles = (*map(self._line, layout.titles), *grid.titles)
        self.notes = (*map(self._line, layout.notes), *grid.notes)

    def _line(self, number: int) -> str:
        return collapse(" ".join(self.grid.rows[number]))

    @property
    def title(self) -> str:
        return self.name or next(iter(self.titles), "")

    @cached_property
    def columns(self) -> list[Column]:
        return self._own_columns or find_columns(self.grid, self._layout)

    @cached_property
    def label_columns(self) -> list[Column]:
        return [column for column in self.columns if column.role is not Role.VALUE]

    @cached_property
    def rows(self) -> list[Row]:
        return list(self._read_rows())

    @cached_property
    def row_index(self) -> LabelIndex:
        return LabelIndex([row.labels for row in self.rows], [row.groups for row in self.rows], self.notes)

    @cached_property
    def column_index(self) -> LabelIndex:
        return LabelIndex([column.headings for column in self.columns], notes=self.notes)

    @cached_property
    def _merged(self) -> dict[tuple[int, int], tuple[int, int]]:
        """For each place that a merged cell covers, where its text stands."""
        height, width = len(self.grid.rows), self.columns[-1].number + 1
        first, last = self._layout.body[0], min(self._layout.body[-1], height)
        return {
            (row, column): (span.row, span.column)
            for span in self.grid.spans
            if first <= span.row <= last and 0 <= span.column < len(self.grid.rows[span.row])
            for row in range(span.row, min(span.row + span.height, last + 1))
            for column in range(span.column, min(span.column + span.width, width))
        }

    def _read_rows(self) -> Iterator[Row]:
        grid, merged = self.grid, self._merged
        numbers = [column.number for column in self.label_columns]
        first_value = next((each.number for each in self.columns if each.role is Role.VALUE), 0)
        stub = 0 if grid.is_records else sum(number < first_value for number in numbers)
        above = [""] * len(numbers)
        groups = Groups()
        for number in self._layout.body:
            cells = grid.rows[number]
            if merged or grid.shown:
                labels = [shown_label(grid, *merged.get((number, each), (number, each))) for each in numbers]
            else:
                labels = [cells[each] if each < len(cells) else "" for each in numbers]
            if not stub:
                yield Row(number, tuple(labels), ())
                continue
            is_lone = len(cells) - cells.count("") == 1 and not any(
                merged.get((number, each), (number,))[0] < number for each in numbers
            )
            text = next(filter(None, cells)) if is_lone else ""
            if is_lone and (text in labels or not (is_missing(text) or text[0].isdecimal())):
                above = [""] * len(numbers)
                yield Row(number, tuple(labels), groups.open(text, self._indent(number, cells.index(text))))
                continue
            # A label is written once for the rows that the labels to its right tell apart.
            if not labels[0] and (written := next((at for at in range(stub) if labels[at]), 0)):
                labels[:written] = above[:written]
            above = labels
            yield Row(number, tuple(labels), groups.around(labels[0], self._indent(number, numbers[0])))

    def _indent(self, row: int, column: int) -> float:
        return self.grid.indent(row, column) if self.grid.indent and len(self._layout.body) < 20_000 else 0

    def _place(self, row: int, column: int) -> tuple[int, int]:
        place = self.rows[row].number, self.columns[column].number
        if (origin := self._merged.get(place)) is None:
            return place
        # A label that runs across the table is no value.
        is_label = origin[1] != place[1] and any(each.number == origin[1] for each in self.label_columns)
        return place if is_label else origin

    def raw_text(self, row: int, column: int) -> str:
        """A cell without its number format, which is quick to get."""
        number, at = self._place(row, column)
        cells = self.grid.rows[number]
        return cells[at] if at < len(cells) else ""

    def text(self, row: int, column: int) -> str:
        raw = self.raw_text(row, column)
        return collapse(self.grid.shown(*self._place(row, column)) if raw and self.grid.shown else raw)

    def value_text(self, row: int, column: int) -> str:
        """Like raw_text, but a number that stands for a missing value is the mark that a reader sees."""
        raw = self.raw_text(row, column)
        if raw and self.grid.is_unseen and self.grid.is_unseen(*self._place(row, column)):
            return ""
        if raw != "0":
            return raw
        labels = zip(self.label_columns, self.rows[row].labels, strict=True)
        is_flagged = any(
            each.role is Role.STATUS and text in ("..", "...", ":", ".") for each, text in labels
        )
        return "" if is_flagged else self.text(row, column)

    def number(self, row: int, column: int) -> Decimal | None:
        """The number that the file stores, rounded and scaled as it is shown. None if it stores only text."""
        if not (self.grid.number and self.raw_text(row, column)):
            return None
        stored = self.grid.number(*self._place(row, column))
        if stored and self.grid.shown:
            # A format that writes "million" has not made the number smaller.
            worded = set(read_number(self.text(row, column)).values())
            return next((each for power in (6, 9) if (each := stored.scaleb(power)) in worded), stored)
        return stored

    def multiplier(self, row: int) -> str:
        """SDMX gives "thousands" apart from the unit, as a power of ten."""
        column = self._multiplier_column
        return "" if column is None else self.raw_text(row, column).partition(": ")[0]

    def scale(self, row: int, column: int) -> int:
        """The power of ten that a number format divides the cell by."""
        return (
            self.grid.scale(*self._place(row, column))
            if self.grid.scale and self.raw_text(row, column)
            else 0
        )

    @cached_property
    def _multiplier_column(self) -> int | None:
        named = (at for at, each in enumerate(self.columns) if any(map(_MULTIPLIER.match, each.headings)))
        return next(named, None)

    def doubt(self, row: int, column: int) -> str:
        """Why the cell's text may not be the figure under its heading, if there is a reason."""
        cells = self.grid.rows[self.rows[row].number]
        width = self._headed_width
        if 0 < width < len(cells) and self._is_shifted(cells):
            return f"its row has {len(cells)} cells under {width} headings: a separator may lack its quotes"
        raw = self.raw_text(row, column)
        if doubt := self._own_doubt(row, column):
            return doubt
        if (" " in raw or "\n" in raw) and read_number(self.text(row, column)):
            element = self.element(row, column)
            if joins_numbers(element) if element is not None else re.search(r"\d\s*\n\s*\d", raw):
                return "it holds several figures, one above the other"
        return ""

    def _own_doubt(self, row: int, column: int) -> str:
        return self.grid.doubt(*self._place(row, column)) if self.grid.doubt else ""

    def _is_shifted(self, cells: list[str]) -> bool:
        """Whether a row that runs past the headings may have a stray separator, and not only a remark."""
        if not (extra := list(filter(None, cells[self._headed_width :]))):
            return len(cells) > self._usual_width
        values = (
            "".join(cells[each.number : each.number + 1]) for each in self.columns if each.role is Role.VALUE
        )
        has_words = not all(is_figure(text) or is_missing(text) for text in islice(values, 1))
        return has_words or is_figure(extra[-1]) or has_split_thousands(cells)

    @cached_property
    def _usual_width(self) -> int:
        widths = Counter(len(self.grid.rows[number]) for number in self._layout.body[:1000])
        return min(widths, key=lambda width: (-widths[width], width))

    @cached_property
    def _headed_width(self) -> int:
        header = self._layout.header if self.grid.is_delimited else ()
        return max((len(self.grid.rows[number]) for number in header), default=0)

    @cached_property
    def empty_columns(self) -> frozenset[int]:
        rows = range(len(self.rows))
        return frozenset(
            at
            for at in range(len(self.columns))
            if not any(self.raw_text(row, at) or self._own_doubt(row, at) for row in rows)
        )

    def steady_headings(self, column: int) -> tuple[str, ...]:
        """Without values such as "1-5 cases", which pass for headings above the first figure."""
        headings = self.columns[column].headings
        if len(headings) < 2 or self.grid.header_rows or not self.grid.element:
            return headings
        if column not in self._steady:
            values = {self.raw_text(row, column) for row in range(len(self.rows))}
            self._steady[column] = (headings[0], *(text for text in headings[1:] if text not in values))
        return self._steady[column]

    def element(self, row: int, column: int) -> Element | None:
        return self.grid.element(*self._place(row, column)) if self.grid.element else None

    @cached_property
    def _period_places(self) -> list[int]:
        """The label columns that date a row: one that varies before one that does not, then by heading."""
        columns = self.label_columns
        places = [at for at, column in enumerate(columns) if column.role is Role.PERIOD]
        places = [at for at in places if not names_release(columns[at])] or places
        varying = {at for at in places if any(row.labels[at] != self.rows[0].labels[at] for row in self.rows)}
        return sorted(places, key=lambda at: (at not in varying, not names_time(columns[at])))

    @cached_property
    def _row_periods(self) -> list[list[str]]:
        """For each column that dates the rows, their labels spelt out."""
        return [
            spelt_out([row.labels[at] for row in self.rows], self.label_columns[at].headings, self.titles)
            for at in self._period_places
        ]

    @cached_property
    def _row_years(self) -> list[str]:
        labels = self._row_periods[0] if len(self._row_periods) == 1 else []
        return carried_years(labels) if any(read_part(bare(label)) for label in set(labels)) else []

    @cached_property
    def _column_periods(self) -> list[dict[str, str]]:
        """For each column, its headings from the lowest, by their spelt-out forms."""
        found: list[dict[str, str]] = [{} for _ in self.columns]
        about = self.columns[0].headings
        for level in range(max(len(column.headings) for column in self.columns)):
            written = ["".join(column.headings[::-1][level : level + 1]) for column in self.columns]
            for texts, spelt, text in zip(
                found, spelt_out(written, about, self.titles), written, strict=True
            ):
                if text:
                    texts[spelt] = text
        return found

    @cached_property
    def _column_years(self) -> list[str]:
        return carried_years(next(iter(texts), "") for texts in self._column_periods)

    def row_dating(self, row: int) -> Dating | None:
        if row not in self._row_datings:
            self._row_datings[row] = self._shared_dating(row)
        return self._row_datings[row]

    def _shared_dating(self, row: int) -> Dating | None:
        _, labels, groups = self.rows[row]
        key = (
            groups,
            self._row_years[row] if self._row_years else "",
            *(labels[at] for at in self._period_places or range(len(labels))[:1]),
            *(spelt[row] for spelt in self._row_periods),
        )
        if key not in self._datings:
            self._datings[key] = self._date_row(row)
        return self._datings[key]

    def _date_row(self, row: int) -> Dating | None:
        labels, columns = self.rows[row].labels, self.label_columns
        places = zip(self._period_places, self._row_periods, strict=True)
        texts = {columns[at].counts + spelt[row]: labels[at] for at, spelt in places if labels[at]}
        if not self._period_places and not self.grid.roles:
            texts = {text: text for text in labels[:1] if is_period(text) and not is_code_like(text)}
        texts |= {text: text for text in reversed(self.rows[row].groups)}
        dating = dating_of(list(texts))
        if dating and not dating.label and self._row_years:
            dating = dating_of(list(texts), self._row_years[row])
        day = next((labels[at] for at in self._period_places if columns[at].counts == "d"), "")
        if dating and dating.label and day:
            dating = Dating((*dating.written, day), read_period(f"{dating.label.period.first:%Y-%m}-{day}"))
        return dating and dating._replace(written=tuple(texts.get(text, text) for text in dating.written))

    def column_dating(self, column: int) -> Dating | None:
        if column not in self._column_datings:
            self._column_datings[column] = self._date_column(column)
        return self._column_datings[column]

    def _date_column(self, column: int) -> Dating | None:
        texts = self._column_periods[column]
        if len(texts) > 1 and (lowest := next(iter(texts))).isdecimal() and len(lowest) < 3:
            texts = {self._counted_by_columns + lowest: lowest} | texts
        dating = dating_of(list(texts), self._column_years[column])
        return dating and dating._replace(written=tuple(texts.get(text, text) for text in dating.written))

    @cached_property
    def _counted_by_columns(self) -> str:
        """Numbers under years are quarters if they run to 4, and months if they run to 12."""
        lowest = [column.headings[-1] for column in self.columns if column.headings]
        most = max((int(text) for text in lowest if text.isdecimal() and len(text) < 3), default=0)
        return {4: "q", 12: "m"}.get(most, "")

    def dating(self, row: int, column: int) -> Dating | None:
        """A cell's period, which may have its year on one axis and its month on the other."""
        by_row, by_column = self.row_dating(row), self.column_dating(column)
        if not (by_row and by_column):
            return by_row or by_column
        if by_row.label and by_column.label:
            return by_column if by_row.label.rest and not by_column.label.rest else by_row
        return dating_of([*by_row.written, *by_column.written])


def document_tables(document: Document) -> list[Table]:
    """Every table of a document, in order. Use it through `document.view`."""
    return [
        Table(grid, layout, columns)
        for grid in document.format.grids(document)
        for layout in find_layouts(grid)
        for columns in side_by_side(grid, layout) or [[]]
    ]
