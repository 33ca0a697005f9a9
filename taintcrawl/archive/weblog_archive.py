"""Reading the configured sites' stored pages and feeds, each distinct body once."""

import math
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import msgspec
from sqlalchemy import Connection, select

from taintcrawl.archive.addresses import Addresses
from taintcrawl.archive.extra import require_libraries
from taintcrawl.archive.posts import Posts
from taintcrawl.archive.reading import read_bodies
from taintcrawl.archive.store.captures import still_stored
from taintcrawl.archive.store.schema import weblog_pages
from taintcrawl.archive.survey import Progress
from taintcrawl.archive.weblog import WeblogPage, read_weblog_page, unreadable_page
from taintcrawl.catalogue.store.sites import SiteSpec, all_sites
from taintcrawl.config import Config
from taintcrawl.sandbox.pool import Sandbox
from taintcrawl.steps.route import BROWSER
from taintcrawl.store.database import Database
from taintcrawl.store.offline import with_sandbox
from taintcrawl.store.schema import redirects, versions
from taintcrawl.store.sql import batches, rows_among, to_json, upsert

_BATCH = 300
_READING_RULES = 2
_decode = msgspec.json.Decoder(WeblogPage).decode


@dataclass(slots=True)
class _Stored:
    url: str
    site: str
    first_seen: float
    snapshot: str
    content_type: str
    is_latest: bool = True


def configured_sites(connection: Connection) -> dict[str, SiteSpec]:
    return {name: site.spec for name, site in all_sites(connection).items() if not site.is_linked}


class WeblogArchive:
    def __init__(self, database: Database, config: Config) -> None:
        self.database = database
        self.config = config
        with database.read() as connection:
            self.sites = configured_sites(connection)
            targets = dict(connection.execute(select(redirects.c.url, redirects.c.target)).all())
            self._addresses = Addresses(self.sites, targets, config.max_redirects)
            self._stored = list(self._list_stored(connection)) if self.sites else []

    def read_new(self, seconds: float = math.inf, progress: Progress | None = None) -> int:
        """Read the bodies that have not been read, for about so long. Returns how many are left."""
        waiting = {each.snapshot: each.content_type for each in self._stored}
        with self.database.read() as connection:
            known = select(weblog_pages.c.snapshot).where(weblog_pages.c.rules == _READING_RULES)
            for row in rows_among(connection, known, weblog_pages.c.snapshot, list(waiting)):
                del waiting[row.snapshot]
        if not waiting:
            return 0
        require_libraries()
        deadline = time.monotonic() + seconds

        async def work(sandbox: Sandbox) -> int:
            for count, batch in enumerate(batches(waiting.items(), _BATCH)):
                left = len(waiting) - count * _BATCH
                if time.monotonic() > deadline:
                    return left
                if progress:
                    progress(left)
                self._save(
                    await read_bodies(sandbox, self.database, dict(batch), read_weblog_page, unreadable_page)
                )
            return 0

        return with_sandbox(self.database, self.config, work)

    def posts(self) -> Posts:
        posts = Posts(self._addresses)
        with self.database.read() as connection:
            for batch in batches(self._stored):
                rows = rows_among(
                    connection,
                    select(weblog_pages),
                    weblog_pages.c.snapshot,
                    {each.snapshot for each in batch},
                )
                pages = {row.snapshot: row.page for row in rows}
                for each in batch:
                    page = _decode(pages.get(each.snapshot, "{}"))
                    # A feed or a front page forgets its older posts, so their earlier versions count too.
                    if each.is_latest or page.is_feed or self._addresses.is_listing(each.url):
                        posts.add_page(each.url, each.site, each.first_seen, page)
        posts.settle()
        return posts

    def _save(self, pages: Mapping[str, WeblogPage]) -> None:
        with self.database.write() as connection:
            rows = [
                {"snapshot": name, "page": to_json(pages[name]), "rules": _READING_RULES}
                for name in still_stored(connection, pages)
            ]
            upsert(connection, weblog_pages, rows)

    def _list_stored(self, connection: Connection) -> Iterator[_Stored]:
        query = select(versions.c.url, versions.c.fetched_at, versions.c.snapshot, versions.c.content_type)
        query = query.order_by(versions.c.fetched_at, versions.c.id).execution_options(yield_per=1000)
        latest: dict[str, _Stored] = {}
        for address, fetched_at, snapshot, content_type in connection.execute(query):
            url = address.removesuffix(BROWSER)
            before = latest.get(url)
            site = before.site if before else self._addresses.site_of(url)
            if site is None or content_type.startswith(("image/", "audio/", "video/", "font/")):
                continue
            if before:
                if before.snapshot == snapshot:
                    continue
                before.is_latest = False
            latest[url] = _Stored(
                url, site, before.first_seen if before else fetched_at, snapshot, content_type
            )
            yield latest[url]
