"""What checks have found out about a source: that it has moved, or that a URL's validators have lied."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from sqlalchemy import Connection, Select, select

from taintcrawl.documents.urls import host_of
from taintcrawl.store.schema import directives, source_notes, sources
from taintcrawl.store.sql import url_key

_MOVED, _LIED = "moved", "lied"
_TEXTS = {
    _MOVED: "It has moved for good to {url}",
    _LIED: "{url} has changed under the same Last-Modified or ETag, so it is always fetched in full",
}


def notes_by_source(
    connection: Connection, names: Iterable[str] | Select[Any] | None
) -> dict[str, tuple[str, ...]]:
    notes: dict[str, tuple[str, ...]] = defaultdict(tuple)
    query = select(source_notes).order_by(source_notes.c.noted_at)
    for row in connection.execute(query if names is None else query.where(source_notes.c.source.in_(names))):
        notes[row.source] += (_TEXTS[row.kind].format(url=row.url),)
    return dict(notes)


def note_move(connection: Connection, source: str, url: str, now: float) -> None:
    """An empty `url` says that it has not moved."""
    connection.execute(
        source_notes.delete().where(source_notes.c.source == source, source_notes.c.kind == _MOVED)
    )
    if url:
        _add(connection, source, _MOVED, url, now)


def forget_moves(connection: Connection) -> None:
    """Of the sources that are no longer in use. A lie is remembered, as its URL may come back."""
    is_unused = source_notes.c.source.not_in(select(sources.c.name))
    connection.execute(source_notes.delete().where(source_notes.c.kind == _MOVED, is_unused))


def note_lie(connection: Connection, source: str, url: str, now: float) -> None:
    """The host's other sources are then due at once, as they may be hiding a change too."""
    known = select(source_notes.c.source).where(
        source_notes.c.kind == _LIED, source_notes.c.key == url_key(url)
    )
    if source not in connection.scalars(known).all():
        _add(connection, source, _LIED, url, now)
        others = (directives.c.host == host_of(url), directives.c.source != source, directives.c.due_at > now)
        connection.execute(directives.update().where(*others).values(due_at=now))


def _add(connection: Connection, source: str, kind: str, url: str, now: float) -> None:
    row = {"source": source, "kind": kind, "key": url_key(url), "url": url, "noted_at": now}
    connection.execute(source_notes.insert().values(row))


def load_lies(connection: Connection) -> dict[str, dict[str, float]]:
    """By host, the URLs that have lied, and when each was caught."""
    lies: dict[str, dict[str, float]] = defaultdict(dict)
    query = select(source_notes.c.url, source_notes.c.noted_at).where(source_notes.c.kind == _LIED)
    for url, noted_at in connection.execute(query):
        lies[host_of(url)][url] = noted_at
    return dict(lies)
