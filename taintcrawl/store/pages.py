"""Pages and their revisions."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain

from sqlalchemy import Connection, select

from taintcrawl.errors import NotFoundError
from taintcrawl.store.schema import pages, revisions
from taintcrawl.store.schema_review import applied_pages, removed_pages
from taintcrawl.store.sql import insert_many, rows_among, storable, upsert

NEW_TARGET_TEXT = "{{{*}}}"

_CURRENT = select(revisions).join(
    pages, (pages.c.title == revisions.c.title) & (pages.c.revision == revisions.c.number)
)


@dataclass(frozen=True, slots=True)
class Revision:
    title: str
    number: int
    text: str
    author: str
    saved_at: float


def current_revisions(connection: Connection, titles: Iterable[str]) -> dict[str, Revision]:
    return {row.title: Revision(*row) for row in rows_among(connection, _CURRENT, pages.c.title, titles)}


def current_revision(connection: Connection, title: str) -> Revision:
    found = current_revisions(connection, [title])
    if not found:
        raise NotFoundError(f"there is no page {title!r}")
    return found[title]


def all_current_revisions(connection: Connection) -> Iterator[Revision]:
    query = _CURRENT.order_by(pages.c.title).execution_options(yield_per=200)
    return (Revision(*row) for row in connection.execute(query))


def all_titles(connection: Connection) -> Iterator[str]:
    query = select(pages.c.title).order_by(pages.c.title).execution_options(yield_per=5000)
    return chain.from_iterable(connection.scalars(query).partitions())


def add_revisions(connection: Connection, texts: Mapping[str, str], author: str, now: float) -> list[str]:
    """Store the texts that differ from their page's, and return those titles."""
    current = current_revisions(connection, texts)
    last = dict(rows_among(connection, select(removed_pages), removed_pages.c.title, texts.keys() - current))
    rows = [
        {
            "title": title,
            "number": (current[title].number if title in current else last.get(title, 0)) + 1,
            "text": text,
            "author": storable(author),
            "saved_at": now,
        }
        for title, text in texts.items()
        if title not in current or current[title].text != text
    ]
    insert_many(connection, revisions, rows)
    upsert(connection, pages, [{"title": row["title"], "revision": row["number"]} for row in rows])
    return [str(row["title"]) for row in rows]


def back_at_earlier(connection: Connection, texts: Mapping[str, str]) -> set[str]:
    """The titles whose page has had that very text before."""
    return {
        title
        for title, text in texts.items()
        if connection.scalar(
            select(revisions.c.number).where(revisions.c.title == title, revisions.c.text == text).limit(1)
        )
    }


def create_targets(connection: Connection, titles: set[str], now: float) -> None:
    """Make the pages that directives aim at, where they are missing."""
    present = {row.title for row in rows_among(connection, select(pages.c.title), pages.c.title, titles)}
    add_revisions(connection, dict.fromkeys(sorted(titles - present), NEW_TARGET_TEXT), "taintcrawl", now)


def drop_page(connection: Connection, title: str) -> None:
    upsert(
        connection, removed_pages, [{"title": title, "revision": current_revision(connection, title).number}]
    )
    connection.execute(revisions.delete().where(revisions.c.title == title))
    connection.execute(applied_pages.delete().where(applied_pages.c.title == title))
    connection.execute(pages.delete().where(pages.c.title == title))
