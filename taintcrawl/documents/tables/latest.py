"""Choosing the newest period that has a value. Where that cannot be told, nothing is chosen."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from taintcrawl.documents.tables.cell import Cell
from taintcrawl.documents.tables.messages import NoSuchCellError, ambiguous, listed
from taintcrawl.documents.tables.model import Table
from taintcrawl.quantities.cells import is_figure, is_missing
from taintcrawl.quantities.dating import Dating
from taintcrawl.quantities.marks import bare, label_key
from taintcrawl.quantities.periods import Period, PeriodLabel
from taintcrawl.quantities.words import KNOWN

_DIGIT = re.compile(r"\d")
_NO_OBSERVATION = re.compile(rf"\b(?:{KNOWN['labels']['derived']})s?\b")


class _Dated(NamedTuple):
    cell: Cell
    written: tuple[str, ...]
    label: PeriodLabel
    has_value: bool


class Newest(NamedTuple):
    cells: list[Cell]
    written: tuple[str, ...]
    period: Period


def newest(cells: Sequence[Cell], *, by_row: bool, by_column: bool) -> Newest:
    """The cells with a value in the newest period that has one."""
    dated = _dated(cells, by_row=by_row, by_column=by_column)
    # One label such as 25/03/2025 settles how all are read.
    ways = [way for way in (0, 1) if all(each.label.readings[way] for each in dated)]
    if all(each.label.readings[0] == each.label.readings[1] for each in dated):
        ways = [0]
    choices = [_newest(dated, way) for way in ways]
    if not choices or choices[0].cells != choices[-1].cells:
        written = dict.fromkeys(" ".join(each.written) for each in dated)
        raise NoSuchCellError(
            f"the latest period cannot be told, as {listed(written)} can be read in two ways"
        )
    return choices[0]


def _dated(cells: Sequence[Cell], *, by_row: bool, by_column: bool) -> list[_Dated]:
    of_row, of_column = cache(Table.row_dating), cache(Table.column_dating)
    texts = [cell.table.value_text(cell.row, cell.column) for cell in cells]
    # Among figures, words such as "not yet known" are one more mark for a missing value.
    needs_digit = any(map(is_figure, texts))
    dated = []
    for cell, text in zip(cells, texts, strict=True):
        table = cell.table
        dating: Dating | None = of_row(table, cell.row) if by_row else of_column(table, cell.column)
        if dating and ((by_row and by_column) or not dating.label):
            # An annual total beside the months is not the latest month.
            dating = (
                table.dating(cell.row, cell.column)
                if not (by_row and by_column) or of_column(table, cell.column)
                else None
            )
        has_value = bool(_DIGIT.search(text)) if needs_digit else not is_missing(text)
        # A formula that was never calculated is blank, but its period is no period to pass over.
        has_value = has_value or (not table.raw_text(cell.row, cell.column) and bool(cell.doubt))
        if dating and dating.label:
            dated.append(_Dated(cell, dating.written, dating.label, has_value))
        elif dating and has_value:
            raise NoSuchCellError(
                f"the latest period cannot be told, as the year of {listed(dating.written)} is not known"
            )
        elif has_value and "latest" in map(label_key, cell.row_labels if by_row else cell.headings):
            what = "row" if by_row else "column"
            raise NoSuchCellError(
                f'a {what} is itself called "Latest": to read it, write {what}=Latest. with the full stop'
            )
    if not dated:
        what, other = ("row", "column") if by_row else ("column", "row")
        seen = dict.fromkeys(
            text for cell in cells[:50] for text in (cell.row_labels if by_row else cell.headings)
        )
        hint = f"; try {other}=latest" if any(cell.dating for cell in cells[:50]) else ""
        raise NoSuchCellError(
            f"no {what} that fits names a period: they have {listed(seen) or 'no labels'}{hint}"
        )
    if not any(each.has_value for each in dated):
        raise NoSuchCellError("no period has a value")
    return dated


def _newest(dated: list[_Dated], way: int) -> Newest:
    def period(each: _Dated) -> Period:
        return each.label.readings[way] or each.label.period

    valued = [each for each in dated if each.has_value]
    # Beside plain 2023 and 2024, "Population 2025" is a later period, but "Target 2030" is not.
    if plain := [each for each in dated if not each.label.rest]:
        end = max(period(each).last for each in plain)
        dated = [
            each
            for each in dated
            if not each.label.rest
            or (period(each).last > end and not _NO_OBSERVATION.search(each.label.rest))
        ]
        valued = [each for each in dated if each.has_value] or valued
    # Years beside months are their totals, so the shortest kind of period is followed.
    finest = min(period(each).frequency for each in valued)
    winner = max(
        (each for each in valued if period(each).frequency == finest), key=lambda each: period(each)[::-1]
    )
    last = period(winner)
    if later := [
        each
        for each in valued
        if period(each).first > last.last
        or (period(each).last > last.last and each.label.rest != winner.label.rest)
    ]:
        names = [" ".join(each.written) for each in (winner, later[0])]
        raise NoSuchCellError(
            f"the latest period cannot be told, as {listed(names)} are periods of different kinds"
        )
    best = [each.cell for each in valued if period(each) == last]
    if len(best) == 1:
        _refuse_rivals(winner, dated)
    return Newest(best, winner.written, last)


def _refuse_rivals(winner: _Dated, dated: list[_Dated]) -> None:
    """Two series that both fit must not be told apart by which of them was updated first."""
    if len({each.label.period for each in dated}) == len(dated) and all(
        each.cell.table is winner.cell.table for each in dated
    ):
        return
    own = _series(winner)
    series = [(each, _series(each)) for each in dated]
    periods = {each.label.period for each, key in series if key == own}
    for each, key in series:
        if key != own and each.has_value and (each.label.period in periods or key[0] != own[0]):
            same = next(
                (mine for mine, key in series if key == own and mine.label.period == each.label.period),
                winner,
            )
            raise ambiguous([same.cell, each.cell])


def _series(dated: _Dated) -> tuple[object, ...]:
    """All of a cell's labels but its period."""
    table, row = dated.cell.table, dated.cell.table.rows[dated.cell.row]
    labels = (
        text for column, text in zip(table.label_columns, row.labels, strict=True) if column.role.names_row
    )
    texts = [text for text in (*row.groups, *labels, *dated.cell.headings) if text not in dated.written]
    return (table.name, table.titles), dated.label.rest, *map(_series_key, texts)


@lru_cache(maxsize=4096)
def _series_key(label: str) -> str:
    return label_key(bare(label))
