"""SDMX-CSV 1 and 2 (https://github.com/sdmx-twg/sdmx-csv). Every row and cell keeps its place in the file."""

import re
from collections.abc import Sequence
from functools import cache
from operator import itemgetter

from taintcrawl.documents.tables.columns import Role
from taintcrawl.documents.tables.grid import Grid, plain_numbers
from taintcrawl.documents.tables.sdmx import TIME, VALUE, is_placeholder, role_of

_ABOUT_THE_MESSAGE = ("DATAFLOW", "STRUCTURE", "STRUCTURE_ID", "STRUCTURE_NAME", "ACTION", "OBS_KEY")
_ID = re.compile(r"[^\s:\[]*")


def grid(rows: list[list[str]]) -> Grid | None:
    """None unless the headings are those of SDMX."""
    header = rows[0] if rows else []
    ids = [_id(heading).upper() for heading in header]
    if VALUE not in ids or TIME not in ids:
        return None
    value, width = ids.index(VALUE), len(header)
    table = [header, *(row if len(row) >= width else row + [""] * (width - len(row)) for row in rows[1:])]
    roles = _roles(ids)
    if "ACTION" in ids:
        _apply_actions(table, ids.index("ACTION"), value, roles)
    if "OBS_STATUS" in ids:
        status = ids.index("OBS_STATUS")
        for number, row in enumerate(table):
            if row[value][:1] == "0" and is_placeholder(row[value], _id(row[status])):
                _blank(table, number, value)
    if ": " in header[ids.index(TIME)]:
        table = _with_codes_and_names(table, roles, ids.index(TIME))
    return Grid(
        table,
        header_rows=1,
        value_column=value,
        roles=roles,
        is_records=True,
        is_delimited=True,
        number=plain_numbers(table, decimal_comma=True),
    )


def _id(text: str) -> str:
    """The code of `NO: Norway`, or of `ATTR[]`."""
    return text if " " in text.partition(":")[0] else (_ID.match(text) or [""])[0]


def _roles(ids: Sequence[str]) -> dict[int, Role]:
    """Dimensions come before the first measure. With `labels=name`, each has a column of names beside it."""
    first_measure = next(at for at, each in enumerate(ids) if each.startswith(VALUE))
    has_names = "STRUCTURE_NAME" in ids
    first_component = 1 + max((at for at, each in enumerate(ids) if each in _ABOUT_THE_MESSAGE), default=-1)
    roles: dict[int, Role] = {}
    for at, each in enumerate(ids):
        if has_names and at > first_component and (at - first_component) % 2:
            roles[at] = Role.NOTE if roles[at - 1] is Role.PERIOD else roles[at - 1]
        elif each in _ABOUT_THE_MESSAGE:
            roles[at] = Role.NOTE
        else:
            roles[at] = role_of(each, is_dimension=at < first_measure, has_time=True) or Role.LABEL
    return roles


def _apply_actions(table: list[list[str]], action: int, value: int, roles: dict[int, Role]) -> None:
    """A row deletes, or stands in for, the rows before it that have its key."""
    if len({row[action] for row in table[1:]} | {"I"}) == 1:
        return
    dimensions = [at for at, role in roles.items() if at < value and role is not Role.NOTE]
    others = [at for at in roles if at > value]
    key_of = itemgetter(*dimensions, dimensions[0])
    live: dict[tuple[str, ...], int] = {}
    for number, row in enumerate(table[1:], 1):
        key = key_of(row)
        if row[action][:1] != "D":
            if key in live and (row[value] or row[action][:1] == "R"):
                _forget(table, live[key])
            live[key] = number
            continue
        if row[value] or not any(row[at] for at in others):
            # An empty dimension stands for all its codes.
            fitting = (
                [key]
                if all(key)
                else [
                    each
                    for each in live
                    if all(part in ("", own) for part, own in zip(key, each, strict=True))
                ]
            )
            for each in fitting:
                if each in live:
                    _forget(table, live.pop(each))
        _forget(table, number)


def _forget(table: list[list[str]], number: int) -> None:
    table[number] = [""] * len(table[number])


def _blank(table: list[list[str]], number: int, column: int) -> None:
    """In a copy of the row, which the document's tree shares."""
    table[number] = [*table[number][:column], "", *table[number][column + 1 :]]


def _with_codes_and_names(table: list[list[str]], roles: dict[int, Role], time: int) -> list[list[str]]:
    """Under `labels=both`, `NO` and `Norway` each name the row `NO: Norway` exactly."""
    width = len(table[0])
    labelled = [at for at, role in roles.items() if role is Role.LABEL]
    roles.update(dict.fromkeys(range(width, width + 2 * len(labelled)), Role.NOTE))
    parts = cache(lambda text: text.partition(": ")[::2])
    rows = [[*table[0], *[""] * (2 * len(labelled))]]
    for row in table[1:]:
        rows.append([*row[:width], *(part for at in labelled for part in parts(row[at])), *row[width:]])
        rows[-1][time] = parts(row[time])[0]
    return rows
