"""Finding a cell for every key: the rows that `key=` tells apart, narrowed by `row=` and `column=`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from taintcrawl.documents.model import Document
from taintcrawl.documents.tables.cell import Cell, unit_lines
from taintcrawl.documents.tables.columns import Role
from taintcrawl.documents.tables.latest import newest
from taintcrawl.documents.tables.lookup import Query, Region, find_regions
from taintcrawl.documents.tables.messages import NoSuchCellError, ambiguous, listed, nearest, quoted
from taintcrawl.documents.tables.model import Table
from taintcrawl.quantities.cells import is_figure, is_missing, scaled_unit
from taintcrawl.quantities.marks import unmarked
from taintcrawl.quantities.periods import Period
from taintcrawl.quantities.units import written_unit

_LONGEST_KEY = 200
Dated = tuple[str, Period | None]  # a period as published, and as days
_UNDATED: Dated = ("", None)


class KeyedTable:
    """The rows of one table that have a key, and the columns that may hold their figures."""

    def __init__(self, region: Region, key_column: int, *, inherits_keys: bool) -> None:
        self.table = table = region.table
        self.columns = [at for at in region.columns if at != key_column]
        self._named = frozenset[str]().union(*(match.labels for match in region.matches))
        self._key_column = key_column
        self._units: dict[tuple[object, ...], str] = {}
        own, labels = table.columns[key_column], table.label_columns
        places = {
            role: [at for at, column in enumerate(labels) if column.role is role and column is not own]
            for role in Role
        }
        self._unit_places, self._status_places = places[Role.UNIT][-1:], places[Role.STATUS]
        self._key_place = next((at for at, column in enumerate(labels) if column is own), None)
        self.keys = dict(self._read_keys(region.rows, inherits_keys))  # by row
        sample = [table.rows[row].labels for row in list(self.keys)[:: len(self.keys) // 50 + 1]]
        names = {at: {each[at] for each in sample if not is_figure(each[at])} for at in places[Role.LABEL]}
        telling = [at for at, texts in names.items() if len(texts - self._named) > 1]
        self._name_place = max(telling, key=lambda at: len(names[at]), default=None)

    def _read_keys(self, rows: Sequence[int], inherits_keys: bool) -> Iterator[tuple[int, str]]:
        table, place = self.table, self._key_place
        for row in rows:
            cells = table.grid.rows[table.rows[row].number]
            if len(cells) - cells.count("") < 2 and not table.grid.is_records:
                continue  # a heading or a note
            # A blank may repeat the key above it. But where every row is read, it marks a subtotal.
            if place is not None and (inherits_keys or table.raw_text(row, self._key_column)):
                text = table.rows[row].labels[place]
            else:
                text = table.text(row, self._key_column)
            if (key := text if text.isalnum() and text.isascii() else unmarked(text)) and (
                len(key) <= _LONGEST_KEY
            ):
                yield row, key

    def name(self, row: int) -> str:
        """What a person would call the row, such as the name beside a code."""
        return "" if self._name_place is None else self.table.rows[row].labels[self._name_place]

    def status(self, row: int) -> str:
        labels = self.table.rows[row].labels
        return next((labels[at] for at in self._status_places if labels[at]), "")

    def unit(self, row: int, column: int) -> str:
        return scaled_unit(self._named_unit(row, column), self.table.multiplier(row))

    def _named_unit(self, row: int, column: int) -> str:
        """A row's own name is not searched, or Thousand Oaks would be counted in thousands."""
        _, labels, groups = self.table.rows[row]
        if self._unit_places and (unit := labels[self._unit_places[0]]):
            return unit
        named = tuple(text for text in labels if text in self._named)
        if (known := (column, groups, named)) not in self._units:
            headings = self.table.columns[column].headings
            self._units[known] = written_unit(
                (*headings[::-1], *named, *groups[::-1], *unit_lines(self.table))
            )
        return self._units[known]

    def period(self, row: int, column: int) -> Dated:
        of_row = self.table.row_dating(row)
        # A code such as 2020 is no year.
        is_dated = of_row and self.keys[row] not in of_row.written
        dating = self.table.dating(row, column) if is_dated else self.table.column_dating(column)
        return (" ".join(dating.written), dating.label.period) if dating and dating.label else _UNDATED


Place = tuple[KeyedTable, int, int]
_Block = tuple[KeyedTable, list[int], int]  # rows of one column


class KeyedCells(NamedTuple):
    tables: list[KeyedTable]
    places: dict[str, list[Place]]  # by key: none if it is blank in the latest period, several if doubled
    latest: Dated | None
    earlier: Dated | None  # the period before the latest
    earlier_places: dict[str, list[Place]]


def find_keyed_cells(document: Document, query: Query, key: str) -> KeyedCells:
    """Raises NoSuchCellError unless the labels leave about one cell for each key."""
    regions = find_regions(document, query)
    tables = [
        KeyedTable(region, column, inherits_keys=bool(query.rows))
        for region in regions
        if (column := _key_column(region.table, key)) is not None
    ]
    if not tables:
        headings = (text for region in regions for text in region.table.column_index.labels)
        raise NoSuchCellError(f"key: no column is headed {quoted(key)}{nearest(key, headings, 'headings')}")
    tables = [each for each in tables if each.keys and each.columns]
    if not tables:
        raise NoSuchCellError(f"no row that fits has both a key under {quoted(key)} and a figure beside it")
    blocks = [(each, list(each.keys), column) for each in tables for column in each.columns]
    latest = earlier = None
    earlier_blocks: list[_Block] = []
    if query.latest_row or query.latest_column:
        by_period = _by_period(tables, query)
        blocks, latest = _take_newest(by_period, query)
        with suppress(NoSuchCellError):
            rest, dated = _take_newest(by_period, query)
            if _is_before(dated[1], latest[1]):
                earlier_blocks, earlier = rest, dated
    places = _places(tables, blocks)
    doubled = [found for found in places.values() if len(found) > 1]
    if 2 * len(doubled) > sum(map(bool, places.values())):
        error = ambiguous([Cell(each.table, row, column) for each, row, column in doubled[0]])
        raise NoSuchCellError(f"for most keys, {error}")
    return KeyedCells(tables, places, latest, earlier, _places(tables, earlier_blocks))


def _places(tables: list[KeyedTable], blocks: list[_Block]) -> dict[str, list[Place]]:
    places: dict[str, list[Place]] = {key: [] for each in tables for key in each.keys.values()}
    for each, rows, column in blocks:
        for row in rows:
            places[each.keys[row]].append((each, row, column))
    return places


def _is_before(one: Period | None, other: Period | None) -> bool:
    return bool(one and other and one.last < other.first and one.frequency == other.frequency)


def _key_column(table: Table, wanted: str) -> int | None:
    if not (match := table.column_index.find(wanted)):
        return None
    found = sorted(match.positions)
    if table.grid.value_column is not None:
        # A cube's dimension has a column of codes and then one of names, under one id.
        ids = {table.columns[at].headings[0] for at in found}
        if len(ids) == 1:
            return next(at for at, column in enumerate(table.columns) if column.headings[0] in ids)
    found = [at for at in found if table.columns[at].role is not Role.VALUE] or found
    if len(found) > 1:
        headings = listed(" ".join(table.columns[at].headings) for at in found)
        raise NoSuchCellError(f"key: {len(found)} columns are headed {quoted(wanted)}: {headings}")
    return found[0]


def _by_period(tables: list[KeyedTable], query: Query) -> dict[Cell, _Block]:
    """One cell stands for all that share its period, so the period is chosen once for every key."""
    blocks: dict[Cell, _Block] = {}
    for each in tables:
        by_period: dict[object, list[int]] = {}
        for row in each.keys:
            by_period.setdefault(query.latest_row and each.table.row_dating(row), []).append(row)
        for rows in by_period.values():
            for column in each.columns:
                cell = Cell(each.table, _fullest_row(each.table, rows, column), column)
                blocks[cell] = each, rows, column
    return blocks


def _take_newest(blocks: dict[Cell, _Block], query: Query) -> tuple[list[_Block], Dated]:
    cells, written, period = newest(list(blocks), by_row=query.latest_row, by_column=query.latest_column)
    return [blocks.pop(cell) for cell in cells], (" ".join(written), period)


def _fullest_row(table: Table, rows: list[int], column: int) -> int:
    worded = None
    for row in rows:
        text = table.value_text(row, column)
        if any(map(str.isdecimal, text)):
            return row
        if worded is None and not is_missing(text):
            worded = row
    return rows[0] if worded is None else worded
