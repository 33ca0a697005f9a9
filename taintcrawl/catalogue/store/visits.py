"""What a site's crawl reads from the store and writes to it."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, bindparam, select

from taintcrawl.catalogue.store.documents import Described, Purge, Why, purge, save_documents
from taintcrawl.catalogue.store.schema import documents, site_urls
from taintcrawl.catalogue.store.sites import (
    Outline,
    Place,
    Site,
    decode_outline,
    enqueue,
    is_current,
    note_incomplete,
)
from taintcrawl.catalogue.store.subscriptions import Hit, record_hits
from taintcrawl.store.sql import batches, storable, to_json, url_key

Step = Callable[[Connection], None]


@dataclass(slots=True)
class Visited:
    """How one URL answered. With neither `described` nor `purge`, its document stays as it is."""

    url: str
    outline: Outline | None
    is_copy: bool = False
    problem: str | None = None
    failing_since: float | None = None
    described: Described | None = None
    purge: Why | None = None
    hits: list[Hit] = field(default_factory=list)


def reached_urls(connection: Connection, site: str) -> dict[str, Any]:
    """Each URL's row, less its outline, with its document's snapshot, content type, rules and title."""
    columns = [column for column in site_urls.c if column.name not in ("site", "key", "outline")]
    query = (
        select(*columns, documents.c.snapshot, documents.c.content_type, documents.c.rules, documents.c.title)
        .outerjoin(documents, (documents.c.key == site_urls.c.key) & site_urls.c.listed)
        .where(site_urls.c.site == site)
        .order_by(site_urls.c.depth, site_urls.c.url)
    )
    return {row.url: row for row in connection.execute(query)}


_ONE_URL = (site_urls.c.site == bindparam("of_site")) & (site_urls.c.key == bindparam("of_key"))
_OUTLINE = select(site_urls.c.outline).where(_ONE_URL)


def outline_of(connection: Connection, site: str, url: str) -> Outline | None:
    stored = connection.scalar(_OUTLINE, {"of_site": site, "of_key": url_key(url)})
    return decode_outline(stored) if stored else None


def failing_urls(connection: Connection, site: str, limit: int) -> list[tuple[str, str]]:
    failing = (site_urls.c.site == site) & site_urls.c.problem.is_not(None)
    query = (
        select(site_urls.c.url, site_urls.c.problem)
        .where(failing)
        .order_by(site_urls.c.depth, site_urls.c.url)
    )
    return [(url, problem) for url, problem in connection.execute(query.limit(limit))]


class Findings:
    """One crawl's writes. A URL leaves the frontier in the transaction that holds all that came of it."""

    def __init__(self, site: Site, add_step: Callable[[Step], None]) -> None:
        self.site = site
        self.incomplete_reason = site.incomplete_reason
        self.is_superseded = False
        self.tally: Counter[str] = Counter()
        self.purged: list[Purge] = []
        self._add_step = add_step
        self._is_waiting = False
        self._places: list[Place] = []
        self._visits: list[Visited] = []
        self._forgotten: dict[str, Why] = {}

    def add_place(self, place: Place) -> None:
        self._places.append(place)
        self._write_soon()

    def add_visit(self, visited: Visited) -> None:
        self._visits.append(visited)
        self._write_soon()

    def forget(self, urls: Iterable[str], why: Why) -> None:
        self._forgotten.update(dict.fromkeys(urls, why))
        self._write_soon()

    def fall_short(self, why: str) -> None:
        """The crawl may miss something, so what it does not reach is not known to be unlinked."""
        if self.incomplete_reason is None:
            self.incomplete_reason = storable(why)
            self._write_soon()

    def _write_soon(self) -> None:
        if not self._is_waiting:
            self._is_waiting = True
            self._add_step(self._write)

    def _write(self, connection: Connection) -> None:
        places, visits, forgotten = self._places, self._visits, self._forgotten
        self._places, self._visits, self._forgotten, self._is_waiting = [], [], {}, False
        if not is_current(connection, self.site):
            self.is_superseded = True
            return
        name, now = self.site.name, time.time()
        if self.incomplete_reason:
            note_incomplete(connection, self.site, self.incomplete_reason)
        enqueue(connection, self.site, places)
        described = [each.described for each in visits if each.described]
        if visits:
            connection.execute(site_urls.update().where(_ONE_URL), [_row(name, each) for each in visits])
        for keys in batches(url_key(each.url) for each in described):
            theirs = (site_urls.c.site == name) & site_urls.c.key.in_(keys)
            connection.execute(site_urls.update().where(theirs).values(listed=True))
        save_documents(connection, described, now)
        reasons = {each.url: each.purge for each in visits if each.purge} | forgotten
        self.purged += purge(connection, name, reasons, now)
        for keys in batches(map(url_key, forgotten)):
            connection.execute(site_urls.delete().where(site_urls.c.site == name, site_urls.c.key.in_(keys)))
        self.tally["matches"] += record_hits(connection, [hit for each in visits for hit in each.hits], now)
        self.tally["read"] += len(described)
        self.tally["failed"] += sum(each.problem is not None for each in visits)


def _row(site: str, visited: Visited) -> dict[str, Any]:
    return {
        "of_site": site,
        "of_key": url_key(visited.url),
        "pending": False,
        "outline": visited.outline and to_json(visited.outline),
        "is_copy": visited.is_copy,
        "problem": visited.problem and storable(visited.problem),
        "failing_since": visited.failing_since,
    }
