"""A figure from a table's cell: its labels, its unit and period, and the cells round it that bear witness."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, islice, product
from typing import NamedTuple

from msgspec.structs import replace

from taintcrawl.documents.tables.cell import Cell, unit_lines
from taintcrawl.documents.tables.columns import Role
from taintcrawl.documents.tables.html import lines_beside
from taintcrawl.documents.tables.model import Table
from taintcrawl.documents.text import collapse
from taintcrawl.figures.model import LONGEST_TITLE, Figure, Setting, Witness, clipped, clipped_all, name_of
from taintcrawl.figures.order import as_witnesses, days_of, sure_period, title_period
from taintcrawl.quantities.cells import is_figure, is_missing, is_period
from taintcrawl.quantities.dates import YEAR
from taintcrawl.quantities.dating import Dating
from taintcrawl.quantities.labels import all_stems, is_legend, is_same_label, names_period, without_status
from taintcrawl.quantities.numbers import is_ambiguous, settled, shared_mark, sure_number
from taintcrawl.quantities.periods import Period, PeriodLabel, read_period
from taintcrawl.quantities.succession import moved_on
from taintcrawl.quantities.units import UNIT_WORD, is_unit_line, read_unit, unit_beside, unit_in_value
from taintcrawl.quantities.words import fold

_NEAR_ROWS = 8  # of a series, on each side
_NEAR_COLUMNS = 24
_MONTHS = 12  # on each side, where the year stands on one axis and its parts on the other
_NEIGHBOURS = 3  # on each side
_NEIGHBOUR_REACH = 60  # rows
_MOST_BEYOND = 4
_SAMPLE = 200  # rows


class _Series(NamedTuple):
    witnesses: tuple[Witness, ...] = ()
    later: int = 0
    beyond: tuple[Witness, ...] = ()
    newest: str = ""


class TableFigures:
    """The figures of one table. What its cells share is worked out once."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._series_rows: dict[tuple[int, ...], dict[object, list[int]]] = {}
        self._series_columns: dict[int, list[int]] = {}
        self._across: dict[int, list[tuple[Period, int, int]]] = {}
        self._marks: dict[int, str] = {}

    @cached_property
    def _stub(self) -> int:
        """How many label columns stand before the figures. Text further right is another value."""
        table = self.table
        if table.grid.value_column is not None:
            return len(table.label_columns)
        values = (at for at, each in enumerate(table.columns) if each.role is Role.VALUE)
        dates = (at + 1 for at, each in enumerate(table.label_columns) if each.role is Role.PERIOD)
        return next(values, len(table.columns)) or next(dates, 1)

    @cached_property
    def _naming_places(self) -> list[int]:
        columns = enumerate(self.table.label_columns)
        return [
            at for at, each in columns if each.role.names_row and (at < self._stub or each.role is Role.UNIT)
        ]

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
        return self._labels_at(row, self._places_before(column))

    def _places_before(self, column: int) -> list[int]:
        """A cell that is itself among the labels is named by those before it."""
        is_value = self.table.columns[column].role is Role.VALUE
        return self._naming_places if is_value else [at for at in self._naming_places if at < column]

    def _labels_at(self, row: int, places: Iterable[int]) -> tuple[str, ...]:
        labels = self.table.rows[row].labels
        texts = [labels[at] for at in places if not is_missing(labels[at])]
        # A rank or a serial number changes when a row is inserted above.
        named = [text for text in texts if not is_figure(text) or names_period(text)]
        return clipped_all(named or (texts if len(self.table.rows) > 1 else ()))

    def headings(self, row: int, column: int) -> tuple[str, ...]:
        """Of all the columns that a merged cell covers."""
        table = self.table
        if table.grid.value_column is not None:
            return ()
        own = table.element(row, column)
        if own is None or own.get("colspan", "1") == "1":
            return clipped_all(table.steady_headings(column))
        covered = [at for at in range(len(table.columns)) if table.element(row, at) is own]
        found = dict.fromkeys(text for at in covered for text in table.steady_headings(at))
        return clipped_all(found if len(covered) < 2 else ["merged " + " + ".join(found)])

    def figure(
        self, row: int, column: int, text: str | None = None, *, mark: str = "", unit: str | None = None
    ) -> Figure:
        """The cell by itself. `text` is the part of it that was read, and `mark` the decimal mark."""
        table, cell = self.table, Cell(self.table, row, column)
        whole = cell.text
        text = whole if text is None else text
        rows, columns = self.row_labels(row, column), self.headings(row, column)
        if not is_figure(whole) and len(table.columns) < 3 and not table.grid.header_rows:
            columns = ()  # the first of several facts, taken for a heading
        titles = clipped_all(
            filter(None, (self._attributes(row), *table.rows[row].groups[::-1], *self._titles))
        )
        period, label = self._period(row, column, (*rows, *columns), titles)
        before, found, after = whole.partition(text) if text else ("", "", "")
        around = (clipped(before), clipped(after)) if found else ("", "")
        sources = (*columns, *table.rows[row].groups, *(rows if unit is None else ()))
        unit = clipped(cell.unit if unit is None else unit)
        units = self._units.union(
            *map(read_unit, (unit, *sources)), unit_beside(" ".join(around)), self._row_units(row)
        )
        labelled = Figure(
            text,
            "",
            clipped(period),
            *days_of(self._sure(label)),
            setting=Setting.TABLE,
            rows=rows,
            columns=columns,
            titles=titles,
            units=tuple(sorted(units)),
            around=around,
            name=name_of(table.element(row, column)),
        )
        return self.with_value(labelled, row, column, text, mark, unit)

    def with_value(self, labelled: Figure, row: int, column: int, text: str, mark: str, unit: str) -> Figure:
        """A figure with these labels, and this cell's value."""
        is_bare = unit or text.isdecimal()
        return replace(
            labelled,
            text=text,
            number=self._number(row, column, text, mark),
            unit=clipped(unit) if is_bare or not sure_number(text) else unit_in_value(text),
            status=clipped(Cell(self.table, row, column).status),
        )

    @cached_property
    def _titles(self) -> tuple[str, ...]:
        """Those that a reader sees, with any note that may give the unit."""
        table, source = self.table, self.table.grid.source
        unseen = "" if source is None else collapse(source.get("summary", ""))
        notes = (each for each in table.notes if is_unit_line(each) or is_legend(each))
        above = () if source is None else filter(_is_subtitle, lines_beside(source, preceding=True))
        titles = (
            *table.titles[:1],
            *islice(chain(self._constants(), notes), 2),
            *above,
            *table.titles[1:],
            table.name * (source is None),
        )
        return tuple(each for each in dict.fromkeys(titles) if each and each != unseen)

    def _constants(self) -> Iterator[str]:
        """In a long table, a column after the figures that says the same in every row may be their unit."""
        table = self.table
        for at in range(self._stub, len(table.label_columns)) if table.row_dating(0) else ():
            column, texts = table.label_columns[at], {row.labels[at] for row in table.rows[:_SAMPLE]}
            # A column of buttons repeats its heading.
            if (
                column.role is Role.LABEL
                and len(texts) == 1 < len(table.rows)
                and texts != {*column.headings}
            ):
                yield from filter(is_legend, [f"{' '.join(column.headings)}: {texts.pop()}"])

    @cached_property
    def _attribute_places(self) -> list[int]:
        return [at for at, each in enumerate(self.table.label_columns) if each.role is Role.NOTE]

    def _attributes(self, row: int) -> str:
        labels = self.table.rows[row].labels
        return "; ".join(labels[at] for at in self._attribute_places if labels[at])

    @cached_property
    def _units(self) -> frozenset[str]:
        table = self.table
        lines = (*table.titles[:2], *unit_lines(table)[len(table.titles) :])
        return frozenset[str]().union(*map(read_unit, lines))

    @cached_property
    def _base_places(self) -> list[int]:
        columns = enumerate(self.table.label_columns)
        return [at for at, each in columns if re.search(r"\bbas[ei]", fold(" ".join(each.headings)))]

    def _row_units(self, row: int) -> Iterator[str]:
        """A currency or a base year may have a column of its own, on either side of the figure."""
        labels = self.table.rows[row].labels
        yield from (f"{labels[at]}=100" for at in self._base_places if labels[at].isdecimal())
        for text in labels[self._stub :]:
            yield from read_unit(text) if len(text) < 12 and UNIT_WORD.fullmatch(fold(text)) else ()

    def _period(
        self, row: int, column: int, labels: tuple[str, ...], titles: tuple[str, ...]
    ) -> tuple[str, PeriodLabel | None]:
        if self.table.columns[column].role is not Role.VALUE and not self.row_labels(row, column):
            return "", None
        if dating := self.table.dating(row, column):
            return " ".join(dating.written), dating.label
        written = _periods_among(labels) or title_period(titles)
        return written, read_period(without_status(written))

    def _sure(self, label: PeriodLabel | None) -> Period | None:
        return sure_period(label) or (sure_period(label, self._way) if label else None)

    @cached_property
    def _way(self) -> int | None:
        """One label such as 25/03/2025 settles how all are read."""
        table = self.table
        datings = (
            *map(table.row_dating, range(min(len(table.rows), _SAMPLE))),
            *map(table.column_dating, range(min(len(table.columns), _SAMPLE))),
        )
        labels = [each.label for each in datings if each and each.label]
        ways = [way for way in (0, 1) if all(each.readings[way] for each in labels)]
        return ways[0] if len(ways) == 1 else None

    def _number(self, row: int, column: int, text: str, mark: str) -> str:
        table = self.table
        if (stored := table.number(row, column)) is not None and text == table.text(row, column):
            return f"{stored:f}"
        number = sure_number(text)
        if is_ambiguous(number) and not mark:
            if column not in self._marks:
                texts = (table.text(at, column) for at in range(min(len(table.rows), _SAMPLE)))
                self._marks[column] = shared_mark(map(sure_number, texts))
            mark = self._marks[column]
        return settled(number, mark)

    def steady_labels(self, row: int, column: int) -> tuple[str, ...]:
        """A row's labels without those that change from period to period, such as a remark."""
        dating = self.table.row_dating(row)
        labels = self.table.rows[row].labels
        key = self._key_places(row, dating) if dating else self._naming_places
        written = dating.written if dating else ()
        steady = (at for at in self._places_before(column) if at in key or labels[at] in written)
        return self._labels_at(row, steady)

    def _key_places(self, row: int, dating: Dating) -> tuple[int, ...]:
        labels = self.table.rows[row].labels
        dated = [at for at, text in enumerate(labels) if text in dating.written]
        places = (at for at in self._naming_places if at not in dated)
        return tuple(at for at in places if not (dated and dated[0] < at and at in self._live_places))

    @cached_property
    def _live_places(self) -> frozenset[int]:
        """Where each period has one row, a label that varies names no series."""
        rows = self.table.rows[:_SAMPLE]
        datings = [each.written for row in range(len(rows)) if (each := self.table.row_dating(row))]
        if len(set(datings)) < len(datings) or len(rows) < len(self.table.rows) > 10 * _SAMPLE:
            return frozenset()
        return frozenset(at for at in self._naming_places if len({row.labels[at] for row in rows}) > 1)

    def _rows_of_series(self, row: int, dating: Dating) -> list[int]:
        rows, places = self.table.rows, self._key_places(row, dating)

        def key(at: int) -> object:
            _, labels, groups = rows[at]
            return *[each for each in groups if not _is_only_period(each)], *[labels[each] for each in places]

        if places not in self._series_rows:
            index = self._series_rows[places] = defaultdict[object, list[int]](list)
            for at in range(len(rows)):
                index[key(at)].append(at)
        return self._series_rows[places][key(row)]

    def _columns_of_series(self, column: int) -> list[int]:
        if column not in self._series_columns:
            columns, own = self.table.columns, all_stems(self.table.columns[column].headings)
            near = _near(range(len(columns)), column, _NEAR_COLUMNS)
            self._series_columns[column] = [
                at for at in near if self.table.column_dating(at) and all_stems(columns[at].headings) == own
            ]
        return self._series_columns[column]

    def series(self, row: int, column: int, *, is_latest: bool = False) -> _Series:
        """The other periods under the same labels."""
        table = self.table
        own = table.dating(row, column)
        if not (own and own.label and (period := self._sure(own.label) or own.label.period)):
            return _Series(later=0 if is_latest else self._later_without_year(row, column))
        if by_row := table.row_dating(row):
            all_rows = self._rows_of_series(row, by_row)
            places = self._places_of_series(row, column, all_rows, own, period)
        else:
            if column not in self._across:  # it is the same for every row
                self._across[column] = self._places_of_series(row, column, [row], own, period)
            all_rows, places = [row], [(when, row, at) for when, _, at in self._across[column]]
        values = {when: (text, (down, at)) for when, down, at in places if (text := self._value(down, at))}
        dated = {when: place for when, (_, place) in values.items()}
        earlier = {when: place for when, place in dated.items() if when.last < period.last}
        witnesses = as_witnesses({when: values[when][0] for when in earlier})
        if not is_latest:
            later = [when.last.isoformat() for when in dated if when.last > period.last]
            return _Series(witnesses, len(later), newest=max(later, default=""))
        last = earlier[max(earlier)] if earlier else (row, column)
        cells = self._beyond(row, column, all_rows, set(dated.values()), is_backwards=last > (row, column))
        return _Series(witnesses, 0, tuple(islice(cells, _MOST_BEYOND)))

    def _places_of_series(
        self, row: int, column: int, all_rows: list[int], own: Dating, period: Period
    ) -> list[tuple[Period, int, int]]:
        """The nearest cells that are dated as this one is, each with its period."""
        columns = self._columns_of_series(column) or [column]
        rows = _near(all_rows, row, _NEAR_ROWS if len(columns) == 1 else _MONTHS)
        columns = _near(columns, column, _MONTHS) if len(rows) > 1 and column in columns else columns
        words, rest = all_stems(own.written), own.label and own.label.rest
        found = []
        for place in product(rows, columns):
            other = self.table.dating(*place)
            if other and other.label and (other.label.rest == rest or all_stems(other.written) == words):
                when = self._sure(other.label) or other.label.period
                found += [(when, *place)] if when.frequency == period.frequency else []
        return found

    def later_cells(self, cell: Cell) -> list[tuple[Period, Cell]]:
        """The later periods of its series that have a figure, in order."""
        table, own = self.table, cell.dating
        if not (own and own.label and (period := self._sure(own.label))) or period.frequency > 5:
            return []  # one span of years does not succeed another
        by_row, words = table.row_dating(cell.row), all_stems(table.columns[cell.column].headings)
        columns = [
            at
            for at, each in enumerate(table.columns)
            if at == cell.column or (table.column_dating(at) and all_stems(each.headings) == words)
        ]
        found = {}
        for place in product(self._rows_of_series(cell.row, by_row) if by_row else [cell.row], columns):
            other = table.dating(*place)
            when = other and other.label and other.label.rest == own.label.rest and self._sure(other.label)
            if (
                when
                and when.last > period.last
                and when.frequency == period.frequency
                and self._value(*place)
            ):
                found[when] = Cell(table, *place)
        return sorted(found.items(), key=lambda each: each[0])

    def _later_without_year(self, row: int, column: int) -> int:
        table = self.table
        rows = _near(range(len(table.rows)), row, _NEAR_ROWS)
        columns = _near(range(len(table.columns)), column, _NEAR_ROWS)
        return _count_later(
            self.row_labels(row, column), (self.row_labels(at, column) for at in rows)
        ) + _count_later(table.columns[column].headings, (table.columns[at].headings for at in columns))

    def _beyond(
        self, row: int, column: int, rows: list[int], series: set[tuple[int, int]], *, is_backwards: bool
    ) -> Iterator[Witness]:
        """The cells that stand where the next period would, with no period or a mistyped one."""
        table, step = self.table, -1 if is_backwards else 1
        if table.row_dating(row):
            for at in rows[rows.index(row) :: step][1 : _NEAR_ROWS + 1]:
                is_odd = not table.row_dating(at) or (at, column) in series
                if is_odd and (text := self._value(at, column)):
                    own = self.row_labels(row, column)
                    yield Witness(
                        " ".join(each for each in self.row_labels(at, column) if each not in own), text
                    )
        if table.column_dating(column):
            for at in range(len(table.columns))[column::step][1 : _NEAR_COLUMNS + 1]:
                is_undated = table.columns[at].role is Role.VALUE and not table.column_dating(at)
                if (is_undated or (row, at) in series) and (text := self._value(row, at)):
                    yield Witness(" ".join(self.headings(row, at)), text)

    def _value(self, row: int, column: int) -> str:
        """Empty unless it has a figure."""
        raw = self.table.value_text(row, column)
        if raw.isdecimal() and not self.table.grid.shown:
            return clipped(raw)
        return clipped(self.table.text(row, column)) if any(map(str.isdecimal, raw)) else ""

    def neighbours(self, row: int, column: int) -> tuple[Witness, ...]:
        """The nearest rows of the same period, or the nearest columns where each period has one row."""
        table, own = self.table, self.table.row_dating(row)
        sides = (range(row - 1, -1, -1), range(row + 1, len(table.rows)))
        found = []
        for side in sides:
            rows = (at for at in side[:_NEIGHBOUR_REACH] if not own or table.row_dating(at) == own)
            for at in islice((at for at in rows if self._value(at, column)), _NEIGHBOURS):
                labels = (each for each in self.row_labels(at, column) if not (own and each in own.written))
                found.append(Witness(" ".join(labels), self._value(at, column)))
        for at in _near(range(len(table.columns)), column, 2) if own and not found else ():
            is_other = at != column and table.columns[at].role is Role.VALUE and not table.column_dating(at)
            if is_other and (text := self._value(row, at)):
                found.append(Witness(" ".join(self.headings(row, at)), text))
        return tuple(found)

    def column_headed(self, headings: tuple[str, ...], row: int) -> int | None:
        for at in range(len(self.table.columns)):
            own = self.headings(row, at)
            if len(own) == len(headings) and all(map(_is_same_heading, own, headings)):
                return at if self._value(row, at) else None
        return None


def _is_subtitle(line: str) -> bool:
    """A day or a count in such a line shows that it is a byline or a counter."""
    is_live = re.search(r"\d", re.sub(YEAR, "", line))
    return (
        len(line.split()) <= LONGEST_TITLE
        and not line.endswith((".", "!", "?"))
        and (not is_live or bool(read_unit(line)))
    )


def _is_same_heading(one: str, other: str) -> bool:
    return one == other or (is_same_label(one, other) and not names_period(one))


def _count_later(own: tuple[str, ...], others: Iterable[tuple[str, ...]]) -> int:
    period = _periods_among(own)
    return sum(moved_on(period, each) for each in set(map(_periods_among, others))) if period else 0


def _periods_among(labels: Iterable[str]) -> str:
    """Of "2024 (revised)" what stands before the brackets, and of "People (2024)" what stands in them."""
    parts = (re.split(r"(?<=.) ?\((.*)\)$", each) for each in labels if _is_only_period(each))
    return " ".join(next(filter(names_period, each), each[0]) for each in parts)


@lru_cache(maxsize=4096)
def _is_only_period(label: str) -> bool:
    return names_period(label) and len(all_stems([label])) < 2


def _near(positions: Sequence[int], own: int, reach: int) -> list[int]:
    """Those on each side of `own`, and both ends, where the oldest and the newest period stand."""
    at = positions.index(own)
    return sorted({*positions[max(at - reach, 0) : at + reach + 1], positions[0], positions[-1]})
