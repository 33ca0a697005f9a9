"""What needs attention, and what has happened lately."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from taintcrawl.errors import StoreError
from taintcrawl.services.reads import reads
from taintcrawl.store import browsing, heartbeat, inbox, outbox, schema
from taintcrawl.store.database import Database
from taintcrawl.store.pages import all_titles
from taintcrawl.store.readings import Reading
from taintcrawl.store.sources import Source, is_failing, is_overdue, pages_where, sources_where
from taintcrawl.store.tags import has_tag
from taintcrawl.store.taints import StoredTaint, tainted_pages


@dataclass(frozen=True, slots=True)
class Summary:
    """Each kind's count, with the first few of it."""

    tainted: tuple[int, dict[str, list[str]]]  # causes by title
    failing: tuple[int, list[Source]]
    overdue: tuple[int, list[Source]]


@dataclass(frozen=True, slots=True)
class PageStates:
    titles: Iterator[str]  # of every page
    tainted: set[str]
    failing: set[str]
    overdue: set[str]


@dataclass(frozen=True, slots=True)
class Counts:
    open_taints: dict[str, int]  # by cause
    pages: int
    sources: int
    directives: int
    failing: int
    overdue: int
    last_check: float
    waiting_notifications: int


@reads
def summary(connection: Connection, limit: int | None, tags: Sequence[str] = ()) -> Summary:
    tagged = has_tag(schema.directives.c.id, tags)
    return Summary(
        tainted_pages(connection, limit, tags),
        sources_where(connection, is_failing() & tagged, limit),
        sources_where(connection, is_overdue(time.time()) & tagged, limit),
    )


@contextmanager
def page_states(database: Database, tags: Sequence[str] = ()) -> Iterator[PageStates]:
    """The titles are streamed, so read them within the block."""
    with database.read() as connection:
        tagged = has_tag(schema.directives.c.id, tags)
        tainted = set(tainted_pages(connection, None, tags)[1])
        failing = pages_where(connection, is_failing() & tagged)
        overdue = pages_where(connection, is_overdue(time.time()) & tagged)
        titles = iter(sorted(pages_where(connection, tagged))) if tags else all_titles(connection)
        yield PageStates(titles, tainted, failing, overdue)


@reads
def counts(connection: Connection) -> Counts:
    return Counts(
        open_taints=inbox.count_by_cause(connection, inbox.Filter()),
        pages=browsing.count_rows(connection, schema.pages),
        sources=browsing.count_rows(connection, schema.sources),
        directives=browsing.count_rows(connection, schema.directives),
        failing=sources_where(connection, is_failing(), 0)[0],
        overdue=sources_where(connection, is_overdue(time.time()), 0)[0],
        last_check=connection.scalar(select(func.max(schema.directives.c.checked_at))) or 0,
        waiting_notifications=outbox.waiting(connection),
    )


@reads
def lacks_checker(connection: Connection, now: float) -> bool:
    """Whether there are directives to check, and no process that keeps checking."""
    first_due = connection.scalar(select(func.min(schema.directives.c.due_at)))
    return first_due is not None and not heartbeat.is_checker_running(connection, now)


def require_working(database: Database) -> None:
    if database.outage:
        raise StoreError(f"checks wait: {database.outage}")
    with database.read() as connection:
        browsing.count_rows(connection, schema.store_format)


@reads
def latest_events(
    connection: Connection, limit: int, tags: Sequence[str] = ()
) -> tuple[list[StoredTaint], list[tuple[Reading | None, Reading]]]:
    """The newest taints, and the newest readings, each after the one that it replaced."""
    readings = browsing.latest_readings(connection, limit, tags=tags)
    updates = [(browsing.reading_before(connection, reading), reading) for reading in readings]
    return browsing.latest_taints(connection, limit, tags), updates
