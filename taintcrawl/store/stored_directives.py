"""Directives as work: which are due, and all that checking them needs."""

import time
import zlib
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, func, select, union_all

from taintcrawl.checking.schedule import CLOCK_TOLERANCE, without_future
from taintcrawl.checking.state import State, StoredDirective
from taintcrawl.directives.model import Directive
from taintcrawl.features import hooks
from taintcrawl.store.schema import directives
from taintcrawl.store.sql import batches, rows_among

SPIDER_HOST = "spider:"  # and a spider's name stand in the `host` column for its Readings

decode_directive = msgspec.json.Decoder(Directive).decode
decode_state = msgspec.json.Decoder(State).decode
decode_names = msgspec.json.Decoder(tuple[str, ...]).decode

_STORED = select(
    directives.c.id,
    directives.c.version,
    directives.c.page,
    directives.c.source,
    directives.c.spec,
    directives.c.state,
    directives.c.needs,
    directives.c.lacks_template,
    directives.c.due_at,
    directives.c.checked_at,
)


def is_misdated(now: float) -> ColumnElement[bool]:
    """Scheduled by a clock that ran ahead, and so due at once: checked in the future, or first due then."""
    limit, checked_at, due_at = now + CLOCK_TOLERANCE, directives.c.checked_at, directives.c.due_at
    # As a list of ids, or the planner would rather walk all that is not yet due.
    ids = union_all(
        select(directives.c.id).where(checked_at > limit, due_at.is_not(None)).correlate(None),
        select(directives.c.id).where(checked_at.is_(None), due_at > limit).correlate(None),
    )
    return directives.c.id.in_(ids)


def ids_by_host(
    connection: Connection, *, sources: Sequence[str] = (), due_by: float | None = None
) -> dict[str, "array[int]"]:
    """The directives to check, at eight bytes each; the rest of each is loaded when its turn comes."""
    query = select(directives.c.host, directives.c.id)
    if due_by is not None:
        # Two queries, so that each walks an index.
        misdated = query.where(is_misdated(time.time()), directives.c.due_at > due_by)
        queries = [misdated, query.where(directives.c.due_at <= due_by).order_by(directives.c.due_at)]
    else:
        queries = [query if sources else query.where(directives.c.due_at.is_not(None))]
    parts = [
        each.where(directives.c.source.in_(batch))
        for batch in batches(dict.fromkeys(sources))
        for each in queries
    ]
    found: dict[str, array[int]] = defaultdict(lambda: array("q"))
    for part in parts or queries:
        for host, directive_id in connection.execute(part.execution_options(yield_per=5000)):
            found[host].append(directive_id)
    return found


def ids_from_wiki(connection: Connection, ids: Collection[int]) -> set[int]:
    """Those that stand in a page that strangers may edit."""
    queries = (
        select(directives.c.id).join(table, table.c.title == directives.c.holder)
        for table in hooks("strangers_pages")
    )
    return {row.id for query in queries for row in rows_among(connection, query, directives.c.id, ids)}


def shard_of(host: str, shards: int) -> int:
    """Counted from 1. All of a host's directives fall in one shard, so one crawl paces them."""
    return zlib.crc32(host.encode()) % shards + 1


def load_directives(connection: Connection, ids: Iterable[int]) -> list[StoredDirective]:
    now = time.time()
    return [_stored(row, now) for row in rows_among(connection, _STORED, directives.c.id, ids)]


def _stored(row: Sequence[Any], now: float) -> StoredDirective:
    directive_id, version, page, source, spec, state, needs, lacks_template, due_at, checked_at = row
    return StoredDirective(
        id=directive_id,
        version=version,
        page=page,
        source=source,
        directive=decode_directive(spec),
        state=without_future(decode_state(state), now),
        required_parameters=decode_names(needs),
        lacks_template=lacks_template,
        scheduled=due_at is not None,
        checked_at=checked_at if checked_at and checked_at <= now + CLOCK_TOLERANCE else 0,
    )


def directives_where(connection: Connection, condition: ColumnElement[bool]) -> list[StoredDirective]:
    ids = connection.scalars(select(directives.c.id).where(condition)).all()
    return sorted(load_directives(connection, ids), key=lambda stored: stored.id)


def directives_that(
    connection: Connection, is_wanted: Callable[[Directive], object], *conditions: ColumnElement[bool]
) -> list[StoredDirective]:
    """For what no column tells. It decodes each directive that meets the conditions."""
    query = select(directives.c.id, directives.c.spec).where(*conditions).execution_options(yield_per=5000)
    ids = [row.id for row in connection.execute(query) if is_wanted(decode_directive(row.spec))]
    return sorted(load_directives(connection, ids), key=lambda stored: stored.id)


def directives_of_page(connection: Connection, title: str) -> list[StoredDirective]:
    """The directives that feed or taint a page."""
    return directives_where(connection, directives.c.page == title)


def directives_of_source(connection: Connection, name: str) -> list[StoredDirective]:
    return directives_where(connection, directives.c.source == name)


def next_due(connection: Connection) -> float | None:
    now = time.time()
    if connection.scalar(select(directives.c.id).where(is_misdated(now)).limit(1)):
        return now - CLOCK_TOLERANCE
    due_at: float | None = connection.scalar(select(func.min(directives.c.due_at)))
    return due_at
