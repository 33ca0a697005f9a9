"""The open taints as a reviewer meets them: newest first, and grouped where one change hit many pages."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, FromClause, Row, exists, func, select, tuple_

from taintcrawl.checking.model import Cause
from taintcrawl.store.schema import sources, taints
from taintcrawl.store.schema_review import change_sizes, reopenings
from taintcrawl.store.sql import rows_among
from taintcrawl.store.tags import has_tag
from taintcrawl.store.taints import StoredTaint, taint_from_row
from taintcrawl.store.text_search import in_title, in_url

_SAMPLE = 4


@dataclass(frozen=True, slots=True)
class Filter:
    cause: Cause | None = None
    text: str = ""  # part of the page's title, of the URL at fault, or of the landing URL
    tags: tuple[str, ...] = ()  # any of them
    superseded_after: int | None = None  # in place of the open taints, those that a later id has superseded

    def within_group(self, table: FromClause = taints) -> list[ColumnElement[bool]]:
        """A group has one cause. Naming it would make the planner walk all the taints of that cause."""
        return replace(self, cause=None).conditions(table)

    def conditions(self, table: FromClause = taints) -> list[ColumnElement[bool]]:
        found: list[ColumnElement[bool]] = [table.c.cleared_at.is_(None)]
        if self.superseded_after is not None:
            found = [table.c.superseded_by > self.superseded_after, table.c.cleared_by.is_(None)]
        if self.cause:
            found.append(table.c.cause == self.cause.value)
        if self.text:
            landings = select(sources.c.name).where(in_url(sources.c.url, self.text))
            found.append(
                in_title(table.c.page, self.text)
                | in_url(table.c.url, self.text)
                | table.c.source.in_(landings)
            )
        if self.tags:
            found.append(has_tag(table.c.directive, self.tags))
        return found


@dataclass(frozen=True, slots=True)
class Group:
    """Named by its newest taint. Ids only rise, so a taint that is opened later is never part of it."""

    newest: StoredTaint
    size: int
    pages: list[str]  # of the newest few
    words: int | None = None  # how many changed, if the inbox is sorted by that


class Moment(NamedTuple):
    """When a screen was made. Ids only rise, so they tell what has been opened or reopened since."""

    taint: int
    reopening: int


def moment_now(connection: Connection) -> Moment:
    return Moment(newest_id(connection), connection.scalar(select(func.max(reopenings.c.id))) or 0)


def reopened_since(connection: Connection, seen: Moment) -> set[int]:
    return set(connection.scalars(select(reopenings.c.taint).where(reopenings.c.id > seen.reopening)))


def count_by_cause(connection: Connection, chosen: Filter) -> dict[str, int]:
    query = select(taints.c.cause, func.count()).where(*chosen.conditions()).group_by(taints.c.cause)
    return dict(connection.execute(query.order_by(taints.c.cause)).all())


def newest_id(connection: Connection) -> int:
    return connection.scalar(select(func.max(taints.c.id))) or 0


def list_groups(connection: Connection, chosen: Filter, through: int, limit: int) -> list[Group]:
    """The groups whose newest taint has an id up to `through`."""
    query = select(taints).where(*chosen.conditions(), taints.c.id <= through, _leads_its_group(chosen))
    rows = connection.execute(query.order_by(taints.c.id.desc()).limit(limit)).all()
    return [_group(connection, chosen, row) for row in rows]


def list_groups_by_size(connection: Connection, chosen: Filter, through: int, limit: int) -> list[Group]:
    """The largest change first, from the group of the taint `through`."""
    found = _largest(connection, [*chosen.conditions(), _leads_its_group(chosen)], through, limit)
    return [_group(connection, chosen, row, words) for row, words in found]


def list_open_by_size(connection: Connection, chosen: Filter, through: int, limit: int) -> list[StoredTaint]:
    return [taint_from_row(row) for row, _ in _largest(connection, chosen.conditions(), through, limit)]


def _largest(
    connection: Connection, conditions: list[ColumnElement[bool]], through: int, limit: int
) -> list[tuple[Row[Any], int]]:
    # A subquery and not a join, so that the planner walks the index of sizes and stops at the limit.
    wanted = select(taints.c.id).where(taints.c.id == change_sizes.c.taint, *conditions).scalar_subquery()
    query = select(change_sizes.c.taint, change_sizes.c.words).where(wanted.is_not(None))
    start = connection.scalar(select(change_sizes.c.words).where(change_sizes.c.taint == through))
    if start is not None:
        query = query.where(tuple_(change_sizes.c.words, change_sizes.c.taint) <= (start, through))
    query = query.order_by(change_sizes.c.words.desc(), change_sizes.c.taint.desc()).limit(limit)
    sizes = dict(connection.execute(query).all())
    rows = {row.id: row for row in rows_among(connection, select(taints), taints.c.id, sizes)}
    return [(rows[taint], words) for taint, words in sizes.items()]


def _leads_its_group(chosen: Filter) -> ColumnElement[bool]:
    newer = taints.alias("newer")
    return ~exists().where(
        *chosen.within_group(newer),
        newer.c.change == taints.c.change,
        newer.c.id > taints.c.id,
    )


def _group(connection: Connection, chosen: Filter, newest: Row[Any], words: int | None = None) -> Group:
    members = [*chosen.within_group(), *_grouped_with(newest)]
    sample = select(taints.c.page).where(*members).order_by(taints.c.id.desc()).limit(_SAMPLE)
    pages = list(connection.scalars(sample))
    size = len(pages)
    if size == _SAMPLE:
        size = connection.execute(select(func.count()).where(*members)).scalar_one()
    return Group(taint_from_row(newest), size, list(dict.fromkeys(pages)), words)


def list_open(
    connection: Connection, chosen: Filter, through: int, limit: int, group: StoredTaint | None = None
) -> list[StoredTaint]:
    wanted = [*chosen.within_group(), *_grouped_with(group)] if group else chosen.conditions()
    query = select(taints).where(*wanted, taints.c.id <= through)
    return [
        taint_from_row(row) for row in connection.execute(query.order_by(taints.c.id.desc()).limit(limit))
    ]


def ids_in_groups(connection: Connection, chosen: Filter, newest: Iterable[int]) -> list[int]:
    key = select(taints.c.id, taints.c.change)
    return [
        taint_id
        for row in rows_among(connection, key, taints.c.id, newest)
        for taint_id in connection.scalars(
            select(taints.c.id).where(*chosen.within_group(), *_grouped_with(row))
        )
    ]


def ids_alike(connection: Connection, chosen: Filter, taint: StoredTaint) -> list[int]:
    """All of its group, newer ones too."""
    members = taints.c.id == taint.id if taint.change is None else taints.c.change == taint.change
    return sorted(connection.scalars(select(taints.c.id).where(*chosen.within_group(), members)))


def ids_matching(connection: Connection, chosen: Filter, through: int) -> list[int]:
    return list(connection.scalars(select(taints.c.id).where(*chosen.conditions(), taints.c.id <= through)))


def _grouped_with(newest: Row[Any] | StoredTaint) -> list[ColumnElement[bool]]:
    if newest.change is None:
        return [taints.c.id == newest.id]
    return [taints.c.change == newest.change, taints.c.id <= newest.id]
