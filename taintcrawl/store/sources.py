"""Sources: the landing URLs, their spider names, and their health."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, exists, func, select

from taintcrawl.documents.urls import resolve_url
from taintcrawl.errors import NotFoundError
from taintcrawl.features import hooks
from taintcrawl.store.schema import directives, sources
from taintcrawl.store.source_notes import forget_moves, notes_by_source
from taintcrawl.store.sql import batches, insert_many, rows_among, url_key
from taintcrawl.store.stored_directives import is_misdated

_LONGEST_NAME = 60
_FIRST_CHECK_GRACE = 24 * 3600


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    url: str
    directives: int
    checked_at: float | None
    due_at: float | None
    problem: str | None
    notes: tuple[str, ...] = ()


def ensure_sources(connection: Connection, landing_urls: Iterable[str]) -> dict[str, str]:
    """The source name of each URL. A name is made once and then kept, as schedules refer to it."""
    wanted = dict.fromkeys(landing_urls)
    query = select(sources.c.url, sources.c.name)
    names = dict(rows_among(connection, query, sources.c.url_key, map(url_key, wanted)))
    slugs = {url: _slug(url) for url in wanted if url not in names}
    taken = {row.name for row in rows_among(connection, query, sources.c.name, slugs.values())}
    for table in hooks("spider_names"):
        taken |= {
            row.name for row in rows_among(connection, select(table.c.name), table.c.name, slugs.values())
        }
    for url, slug in slugs.items():
        # The dot of a host name keeps sources apart from `all`, `due` and spider classes.
        names[url] = slug if slug not in taken and "." in slug else f"{slug}.{url_key(url)[:10]}"
        taken.add(names[url])
    insert_many(connection, sources, [{"name": names[u], "url_key": url_key(u), "url": u} for u in slugs])
    return names


def drop_unused(connection: Connection, names: Iterable[str]) -> None:
    unused = ~exists().where(directives.c.source == sources.c.name)
    for batch in batches(names):
        connection.execute(sources.delete().where(sources.c.name.in_(batch), unused))
        forget_moves(connection)


def source_names(connection: Connection) -> list[str]:
    return list(connection.scalars(select(sources.c.name).order_by(sources.c.name)))


def find_source(connection: Connection, name_or_url: str) -> str:
    """The name of a source that was given by name or by landing URL."""
    url = resolve_url(name_or_url)
    match = sources.c.url_key == url_key(url) if url else sources.c.name == name_or_url
    name: str | None = connection.scalar(select(sources.c.name).where(match))
    if name is None:
        raise NotFoundError(f"there is no source {name_or_url!r}; `taintcrawl sources` lists them")
    return name


def list_sources(
    connection: Connection, names: Iterable[str] | Select[Any] | None = None
) -> Iterator[Source]:
    query = (
        select(
            sources.c.name,
            sources.c.url,
            func.count(),
            func.max(directives.c.checked_at),
            func.min(directives.c.due_at),
            func.max(directives.c.problem),
        )
        .join(directives, directives.c.source == sources.c.name)
        .group_by(sources.c.name)
        .order_by(sources.c.name)
    )
    if names is not None:
        names = names if isinstance(names, Select) else list(names)
        query = query.where(sources.c.name.in_(names))
    notes = notes_by_source(connection, names)
    return (Source(*row, notes.get(row.name, ())) for row in connection.execute(query))


def is_overdue(now: float) -> ColumnElement[bool]:
    """A directive is overdue once it has missed a whole interval, or if a wrong clock has scheduled it."""
    interval = func.coalesce(directives.c.due_at - directives.c.checked_at, _FIRST_CHECK_GRACE)
    return ((directives.c.due_at < now) & (directives.c.due_at + interval < now)) | is_misdated(now)


def is_failing() -> ColumnElement[bool]:
    return directives.c.problem.is_not(None)


def sources_where(
    connection: Connection, condition: ColumnElement[bool], limit: int | None
) -> tuple[int, list[Source]]:
    """How many directives meet the condition, and the sources of the first few."""
    count = connection.execute(select(func.count()).select_from(directives).where(condition)).scalar_one()
    return count, list(list_sources(connection, select(directives.c.source).where(condition).limit(limit)))


def pages_where(connection: Connection, condition: ColumnElement[bool]) -> set[str]:
    return set(connection.scalars(select(directives.c.page).where(condition)))


def _slug(url: str) -> str:
    bare = url.partition("://")[2].removeprefix("www.").lower()
    return re.sub(r"[^a-z0-9.]+", "-", bare)[:_LONGEST_NAME].strip("-.") or "source"
