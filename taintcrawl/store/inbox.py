"""The open taints as a reviewer meets them: newest first, and grouped where one change hit many pages."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, FromClause, Row, exists, func, select

from taintcrawl.checking.model import Cause
from taintcrawl.store.schema import taints
from taintcrawl.store.sql import rows_among, storable
from taintcrawl.store.taints import StoredTaint, taint_from_row

_SAMPLE = 4


@dataclass(frozen=True, slots=True)
class Filter:
    cause: Cause | None = None
    text: str = ""  # part of the page's title or of the URL

    def conditions(self, table: FromClause = taints) -> list[ColumnElement[bool]]:
        found: list[ColumnElement[bool]] = [table.c.cleared_at.is_(None)]
        if self.cause:
            found.append(table.c.cause == self.cause.value)
        if self.text:
            found.append(holds(table.c.page, self.text) | holds(table.c.url, self.text))
        return found


@dataclass(frozen=True, slots=True)
class Group:
    """Named by its newest taint. Ids only rise, so a taint that is opened later is never part of it."""

    newest: StoredTaint
    size: int
    pages: list[str]  # of the newest few


def holds(column: ColumnElement[Any], text: str) -> ColumnElement[bool]:
    # SQLite folds the case of ASCII only, and titles start with a capital.
    text = storable(text)
    return column.icontains(text, autoescape=True) | column.icontains(
        text[:1].upper() + text[1:], autoescape=True
    )


def count_by_cause(connection: Connection, chosen: Filter) -> dict[str, int]:
    query = select(taints.c.cause, func.count()).where(*chosen.conditions()).group_by(taints.c.cause)
    return dict(connection.execute(query.order_by(taints.c.cause)).all())


def newest_id(connection: Connection) -> int:
    return connection.scalar(select(func.max(taints.c.id))) or 0


def list_groups(connection: Connection, chosen: Filter, through: int, limit: int) -> list[Group]:
    """The groups whose newest taint has an id up to `through`."""
    newer = taints.alias("newer")
    has_newer = exists().where(
        *chosen.conditions(newer),
        newer.c.cause == taints.c.cause,
        newer.c.source == taints.c.source,
        newer.c.snapshot.is_not_distinct_from(taints.c.snapshot),
        newer.c.url.is_not_distinct_from(taints.c.url),
        newer.c.id > taints.c.id,
    )
    query = select(taints).where(*chosen.conditions(), taints.c.id <= through, ~has_newer)
    groups = []
    for row in connection.execute(query.order_by(taints.c.id.desc()).limit(limit)).all():
        members = [*chosen.conditions(), *_grouped_with(row)]
        sample = select(taints.c.page).where(*members).order_by(taints.c.id.desc()).limit(_SAMPLE)
        pages = list(connection.scalars(sample))
        size = len(pages)
        if size == _SAMPLE:
            size = connection.execute(select(func.count()).where(*members)).scalar_one()
        groups.append(Group(taint_from_row(row), size, list(dict.fromkeys(pages))))
    return groups


def list_open(
    connection: Connection, chosen: Filter, through: int, limit: int, group: StoredTaint | None = None
) -> list[StoredTaint]:
    members = _grouped_with(group) if group else []
    query = select(taints).where(*chosen.conditions(), taints.c.id <= through, *members)
    return [
        taint_from_row(row) for row in connection.execute(query.order_by(taints.c.id.desc()).limit(limit))
    ]


def ids_in_groups(connection: Connection, chosen: Filter, newest: Iterable[int]) -> list[int]:
    key = select(taints.c.id, taints.c.cause, taints.c.source, taints.c.snapshot, taints.c.url)
    return [
        taint_id
        for row in rows_among(connection, key, taints.c.id, newest)
        for taint_id in connection.scalars(
            select(taints.c.id).where(*chosen.conditions(), *_grouped_with(row))
        )
    ]


def ids_matching(connection: Connection, chosen: Filter, through: int) -> list[int]:
    return list(connection.scalars(select(taints.c.id).where(*chosen.conditions(), taints.c.id <= through)))


def _grouped_with(newest: Row[Any] | StoredTaint) -> list[ColumnElement[bool]]:
    if newest.source is None:
        return [taints.c.id == newest.id]
    return [
        taints.c.cause == str(newest.cause),
        taints.c.source == newest.source,
        taints.c.snapshot == newest.snapshot,
        taints.c.url == newest.url,
        taints.c.id <= newest.id,
    ]
