"""Subscriptions and their matches."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from sqlalchemy import Connection, func, select

from taintcrawl.catalogue.store.schema import matches, subscriptions
from taintcrawl.checking.model import Cause
from taintcrawl.errors import NotFoundError
from taintcrawl.records import iso_time
from taintcrawl.store.outbox import Entry, post
from taintcrawl.store.pages import current_revisions
from taintcrawl.store.sql import insert_many, rows_among, storable
from taintcrawl.store.taints import StoredTaint, open_taints


@dataclass(frozen=True, slots=True)
class Subscription:
    name: str
    xpath: str
    stylesheet: str | None = None
    taint_page: str | None = None
    notify: bool = False
    problem: str | None = None  # why it last could not be run
    created_at: float = 0
    id: int = 0  # until it is stored


@dataclass(frozen=True, slots=True)
class Summary:
    name: str
    xpath: str
    taint: str | None
    notify: bool
    matches: int
    problem: str | None


@dataclass(frozen=True, slots=True)
class Hit:
    """A match that may have been reported before. `key` says which are the same."""

    subscription: int
    key: str
    url: str
    link: str
    title: str
    text: str
    parts: tuple[tuple[str, frozenset[int]], ...] = ()  # outside a feed's items: each node's text and lines
    has_link: bool = False


@dataclass(frozen=True, slots=True)
class Match:
    """`url` is the document's. `link` is that of the item in a feed, and otherwise the same."""

    id: str
    url: str
    link: str
    title: str
    text: str
    matched: str


def save_subscription(connection: Connection, new: Subscription) -> None:
    """One that has the name already keeps its matches, so that none is reported again."""
    row = {name: getattr(new, name) for name in ("xpath", "stylesheet", "taint_page", "notify", "problem")}
    if not connection.execute(
        subscriptions.update().where(subscriptions.c.name == new.name).values(row)
    ).rowcount:
        connection.execute(subscriptions.insert().values(name=new.name, created_at=new.created_at, **row))


def remove_subscription(connection: Connection, name: str) -> None:
    number = find_subscription(connection, name).id
    connection.execute(matches.delete().where(matches.c.subscription == number))
    connection.execute(subscriptions.delete().where(subscriptions.c.id == number))


def all_subscriptions(connection: Connection) -> list[Subscription]:
    rows = connection.execute(select(subscriptions).order_by(subscriptions.c.name)).mappings()
    return [Subscription(**row) for row in rows]


def find_subscription(connection: Connection, name: str) -> Subscription:
    row = connection.execute(select(subscriptions).where(subscriptions.c.name == name)).mappings().first()
    if row is None:
        raise NotFoundError(f"there is no subscription {name!r}; `taintcrawl subscriptions` lists them")
    return Subscription(**row)


def set_problem(connection: Connection, subscription: int, problem: str) -> None:
    connection.execute(
        subscriptions.update().where(subscriptions.c.id == subscription).values(problem=storable(problem))
    )


def summaries(connection: Connection) -> list[Summary]:
    query = select(matches.c.subscription, func.count()).group_by(matches.c.subscription)
    counts = dict(connection.execute(query).all())
    return [
        Summary(each.name, each.xpath, each.taint_page, each.notify, counts.get(each.id, 0), each.problem)
        for each in all_subscriptions(connection)
    ]


def list_matches(
    connection: Connection, subscription: Subscription, limit: int | None = None, offset: int = 0
) -> Iterator[Match]:
    """Newest first."""
    query = select(matches).where(matches.c.subscription == subscription.id).order_by(matches.c.id.desc())
    for row in connection.execute(query.limit(limit).offset(offset)):
        yield Match(row.key, row.url, row.link, row.title, row.text, iso_time(row.matched_at))


def record_hits(connection: Connection, hits: Sequence[Hit], now: float) -> int:
    """Store those that are new, with their taints and notifications. Returns how many."""
    by_subscription: defaultdict[int, dict[str, Hit]] = defaultdict(dict)
    for hit in hits:
        by_subscription[hit.subscription].setdefault(hit.key, hit)
    count = 0
    for row in list(rows_among(connection, select(subscriptions), subscriptions.c.id, by_subscription)):
        found = by_subscription[row.id]
        stored = select(matches.c.key).where(matches.c.subscription == row.id)
        reported = {key for (key,) in rows_among(connection, stored, matches.c.key, found)}
        new = [hit for key, hit in found.items() if key not in reported]
        insert_many(connection, matches, [_row(hit, now) for hit in new])
        _announce(connection, Subscription(**row._mapping), new, now)
        count += len(new)
    return count


def _row(hit: Hit, now: float) -> dict[str, Any]:
    texts = {name: storable(getattr(hit, name)) for name in ("key", "url", "link", "title", "text")}
    return texts | {"subscription": hit.subscription, "matched_at": now}


def _announce(connection: Connection, subscription: Subscription, new: Sequence[Hit], now: float) -> None:
    name, page = subscription.name, subscription.taint_page
    if subscription.notify:
        path = f"/subscriptions/{quote(name)}"
        post(connection, (Entry("alert", name, f"{hit.title} ({hit.link})", path) for hit in new))
    if page and new:
        if not current_revisions(connection, [page]):
            set_problem(connection, subscription.id, f"the page {page!r} that it taints has been deleted")
            return
        details = ((hit, f"the subscription {name} matched: {hit.title or hit.text[:200]}") for hit in new)
        open_taints(
            connection, [StoredTaint(page, Cause.CHANGED, why, now, hit.link) for hit, why in details]
        )
