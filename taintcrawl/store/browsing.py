"""Listings that are read a screenful at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, Table, func, select

from taintcrawl.errors import NotFoundError
from taintcrawl.store.pages import Revision
from taintcrawl.store.readings import Reading, get_reading
from taintcrawl.store.schema import directives, pages, readings, revisions, sources, taints
from taintcrawl.store.sources import Source, is_failing, is_overdue, list_sources
from taintcrawl.store.sql import rows_among, storable
from taintcrawl.store.tags import has_tag
from taintcrawl.store.taints import IS_OPEN, StoredTaint, taint_from_row
from taintcrawl.store.text_search import in_title, in_url


@dataclass(frozen=True, slots=True)
class ListedPage:
    title: str
    revision: int
    tainted: bool


def list_pages(connection: Connection, text: str, after: str, limit: int) -> list[ListedPage]:
    tainted = select(taints.c.id).where(IS_OPEN, taints.c.page == pages.c.title).exists()
    query = select(pages.c.title, pages.c.revision, tainted).where(pages.c.title > storable(after))
    if text:
        query = query.where(in_title(pages.c.title, text))
    return [ListedPage(*row) for row in connection.execute(query.order_by(pages.c.title).limit(limit))]


def list_some_sources(
    connection: Connection, text: str, health: str, after: str, limit: int, now: float
) -> list[tuple[Source, str]]:
    """Each with its health. Asking for `failing` or `overdue` lists only those."""
    query = select(sources.c.name).where(sources.c.name > storable(after))
    if text:
        query = query.where(in_url(sources.c.url, text) | in_url(sources.c.name, text))
    if health:
        condition = is_failing() if health == "failing" else is_overdue(now)
        query = query.where(sources.c.name.in_(select(directives.c.source).where(condition)))
    names = list(connection.scalars(query.order_by(sources.c.name).limit(limit)))
    late = select(directives.c.source).where(is_overdue(now))
    overdue = {row.source for row in rows_among(connection, late, directives.c.source, names)}
    return [(source, _health(source, overdue)) for source in list_sources(connection, names)]


def pages_of_sources(
    connection: Connection, names: Sequence[str], most: int
) -> dict[str, tuple[list[str], int]]:
    """For each source, the first few of the pages that it feeds, and the number of its open taints."""
    found = {}
    for name in names:
        own = directives.c.source == name
        titles = connection.scalars(select(directives.c.page).where(own).distinct().limit(most))
        tainted = select(func.count()).where(
            IS_OPEN, taints.c.directive.in_(select(directives.c.id).where(own))
        )
        found[name] = sorted(titles), connection.execute(tainted).scalar_one()
    return found


def _health(source: Source, overdue: set[str]) -> str:
    if source.problem:
        return "failing"
    if source.name in overdue:
        return "overdue"
    return "unchecked" if source.checked_at is None else "healthy"


def list_revisions(connection: Connection, title: str, through: int, limit: int) -> list[Revision]:
    """Newest first."""
    query = select(revisions).where(revisions.c.title == title, revisions.c.number <= min(through, 2**31 - 1))
    return [
        Revision(*row) for row in connection.execute(query.order_by(revisions.c.number.desc()).limit(limit))
    ]


def latest_readings(
    connection: Connection, limit: int, title: str | None = None, tags: Sequence[str] = ()
) -> list[Reading]:
    """Newest first."""
    query = (
        select(readings.c.id)
        .where(has_tag(readings.c.directive, tags))
        .order_by(readings.c.id.desc())
        .limit(limit)
    )
    ids = connection.scalars(query if title is None else query.where(readings.c.page == title)).all()
    return [find_reading(connection, each) for each in ids]


def find_reading(connection: Connection, reading_id: int) -> Reading:
    if reading := get_reading(connection, reading_id):
        return reading
    raise NotFoundError(f"there is no reading {reading_id}")


def reading_before(connection: Connection, reading: Reading) -> Reading | None:
    earlier = (readings.c.directive == reading.directive) & (readings.c.id < reading.id)
    return get_reading(connection, connection.scalar(select(func.max(readings.c.id)).where(earlier)) or 0)


def latest_taints(connection: Connection, limit: int, tags: Sequence[str] = ()) -> list[StoredTaint]:
    """Open and cleared ones, newest first, without those that were superseded."""
    wanted = taints.c.superseded_by.is_(None) & has_tag(taints.c.directive, tags)
    query = select(taints).where(wanted).order_by(taints.c.id.desc()).limit(limit)
    return [taint_from_row(row) for row in connection.execute(query)]


def holder_of(connection: Connection, directive_id: int | None) -> str | None:
    holder: str | None = connection.scalar(select(directives.c.holder).where(directives.c.id == directive_id))
    return holder


def due_sources(connection: Connection, title: str, now: float) -> list[str]:
    query = select(directives.c.source).where(directives.c.holder == title, directives.c.due_at <= now)
    return sorted(connection.scalars(query.distinct()))


def count_rows(connection: Connection, table: Table) -> int:
    return connection.execute(select(func.count()).select_from(table)).scalar_one()
