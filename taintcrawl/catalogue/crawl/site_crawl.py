"""One crawl of one site: breadth-first, then the purges that only a finished crawl can justify."""

import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial

from taintcrawl.catalogue.crawl.answers import AnswerReader, Visit
from taintcrawl.catalogue.crawl.batches import Answer, Errand
from taintcrawl.catalogue.crawl.frontier import Frontier
from taintcrawl.catalogue.crawl.items import SiteItem
from taintcrawl.catalogue.crawl.predecessors import Predecessors
from taintcrawl.catalogue.outline import DOCUMENT_KINDS
from taintcrawl.catalogue.scope import Scope
from taintcrawl.catalogue.store.documents import Reason
from taintcrawl.catalogue.store.sites import Outline, Place, begin_crawl, document_counts, end_crawl
from taintcrawl.catalogue.store.visits import Findings, Visited, outline_of, reached_urls
from taintcrawl.checking.model import Cause, CheckFailedError
from taintcrawl.checking.state import Hop
from taintcrawl.documents.urls import origin_of, resolve_url
from taintcrawl.downloader.options import FetchOptions
from taintcrawl.extensions.store import StoreExtension
from taintcrawl.store.snapshots import redirected_to

RunBatch = Callable[[Callable[[], Errand | None]], Awaitable[None]]  # runs errands until none is left
SitemapsOf = Callable[[str], Awaitable[Sequence[str]]]
FAULTS_IN_AN_OUTAGE = 100


@dataclass(frozen=True, slots=True)
class CrawlReport:
    site: str
    documents: int
    read: int  # new or changed
    purged: int
    failed: int
    matches: int
    shortfall: str | None


class SiteCrawl:
    def __init__(self, store: StoreExtension, name: str, rules: str, run_batch: RunBatch) -> None:
        self._store = store
        self._run_batch = run_batch
        self._rules = rules
        with store.database.write() as connection:
            self._site = site = begin_crawl(connection, name)
        with store.database.read() as connection:
            self._rows = reached_urls(connection, name)
        catalogued = {url: row.snapshot for url, row in self._rows.items() if row.listed}
        self._owners = {snapshot: url for url, snapshot in catalogued.items()}
        self._scope = Scope(site.spec)
        self._reader = AnswerReader(store.sandbox, self._scope)
        self._findings = findings = Findings(site, store.buffer.add_step)
        self._frontier = Frontier(site.spec, self._scope, catalogued, findings.add_place, findings.fall_short)
        self._predecessors = Predecessors(self._rows, self._frontier.depths)
        self._menu: set[str] = set()  # what the start pages link to
        self._faults_in_a_row = 0
        for url, row in self._rows.items():
            if row.crawl == site.crawl:
                self._frontier.restore(Place(url, row.depth, row.is_sitemap), pending=row.pending)

    async def run(self, sitemaps_of: SitemapsOf) -> CrawlReport:
        for url in self._scope.starts:
            self._frontier.add(Place(url, 0))
        # The start pages go first: whether they answer decides how other answers are read.
        await self._drain(self._frontier.next_level() or deque())
        await self._find_sitemaps(sitemaps_of)
        await self._drain_all()
        if self._findings.incomplete_reason:
            # What was not reached may only be out of reach. Its own answer tells whether it is gone.
            for url, row in self._rows.items():
                if row.listed and self._scope.has(url):
                    self._frontier.add_unreached(Place(url, row.depth))
            await self._drain_all()
        if self._faults_in_a_row >= FAULTS_IN_AN_OUTAGE:
            self._findings.fall_short(f"{FAULTS_IN_AN_OUTAGE} requests in a row failed")
        await self._purge_unreached()
        await self._settle_copies()
        return await self._finish()

    def _must_stop(self) -> bool:
        return self._findings.is_superseded or self._faults_in_a_row >= FAULTS_IN_AN_OUTAGE

    async def _drain_all(self) -> None:
        while not self._must_stop() and (level := self._frontier.next_level()):
            await self._drain(level)

    async def _drain(self, level: deque[Place]) -> None:
        await self._run_batch(
            lambda: self._errand(level.popleft()) if level and not self._must_stop() else None
        )

    async def _find_sitemaps(self, sitemaps_of: SitemapsOf) -> None:
        if self._site.spec.max_depth == 0:
            return
        for origin in dict.fromkeys(map(origin_of, self._scope.starts)):
            try:
                named = await sitemaps_of(origin) or ["/sitemap.xml"]
            except CheckFailedError as error:
                self._findings.fall_short(f"{origin}: {error.detail}")
            else:
                self._frontier.add_sitemaps(filter(None, (resolve_url(url, origin) for url in named)))

    def _errand(self, place: Place) -> Errand:
        row = self._rows.get(place.url)
        visit = Visit(place, self._stored_outline(place.url) if row else None, row)
        return Errand(
            place.url,
            self._reader.options(visit),
            partial(self._take_answer, visit),
            partial(self._pass_over, visit),
            is_catalogued=bool(row and row.listed),
            is_leaf=partial(self._is_leaf, visit),
        )

    async def _take_answer(self, visit: Visit, answer: Answer) -> SiteItem:
        try:
            item = self._judge(await self._reader.read(visit, answer))
            self._faults_in_a_row = 0
        except CheckFailedError as error:
            item = SiteItem(self._failed(visit, error), self._findings)
        self._follow_links(visit.place, item.visited)
        return item

    def _pass_over(self, visit: Visit, reason: str) -> None:
        """The document stays as it is, and the crawl goes on through its stored links."""
        visited = Visited(visit.place.url, visit.outline, visit.row is not None and visit.row.is_copy)
        self._findings.fall_short(reason)
        self._follow_links(visit.place, visited)
        self._findings.add_visit(visited)

    def _follow_links(self, place: Place, visited: Visited) -> None:
        if outline := visited.outline:
            for target in outline.links if outline.kind == "redirect" else ():
                self._predecessors.note_redirect(place.url, self._scope.address(target))
            if place.url in self._scope.starts:
                self._menu.update(map(self._scope.address, outline.links))
            if not self._repeats_a_parent(visited):
                self._frontier.follow(place, outline)

    def _judge(self, visited: Visited) -> SiteItem:
        url, outline = visited.url, visited.outline
        if outline is None or visited.purge:
            return SiteItem(visited, self._findings)
        if self._frontier.traps.is_another_session(url, outline):
            why = (Reason.DUPLICATE, "it differs from another document only by a session id")
            return SiteItem(Visited(url, None, purge=why), self._findings)
        if outline.wall and not ((row := self._rows.get(url)) and row.listed):
            self._findings.fall_short(f"{url}: it shows {outline.wall}")
        canonical = outline.canonical and self._scope.address(outline.canonical)
        names_another = canonical and canonical != url and self._scope.has(canonical)
        visited.is_copy = bool(names_another) or self._owners.setdefault(outline.snapshot, url) != url
        return SiteItem(visited, self._findings) if visited.is_copy else self._to_catalogue(visited, outline)

    def _to_catalogue(self, visited: Visited, outline: Outline) -> SiteItem:
        row = self._rows.get(visited.url)
        if row is None or row.snapshot != outline.snapshot:
            earlier = Hop(visited.url, row.snapshot, row.content_type) if row and row.snapshot else None
            return SiteItem(
                visited,
                self._findings,
                needs_describing=True,
                is_changed=True,
                earlier=earlier,
                predecessors=self._predecessors,
            )
        is_outdated = (row.rules, row.content_type) != (self._rules, outline.content_type)
        return SiteItem(visited, self._findings, needs_describing=is_outdated)

    def _repeats_a_parent(self, visited: Visited) -> bool:
        """A page that is served under every path below it has relative links that multiply."""
        owner = visited.is_copy and visited.outline and self._owners.get(visited.outline.snapshot)
        folder = owner.rpartition("/")[0] + "/" if owner else None
        return bool(folder and visited.url.startswith(folder) and visited.url.count("/") > folder.count("/"))

    def _failed(self, visit: Visit, error: CheckFailedError) -> Visited:
        """The document stays, and the crawl goes on through its stored links."""
        place, before, row = visit.place, visit.outline, visit.row
        failed_before = bool(row and row.problem)
        is_refusal = error.cause is Cause.BLOCKED
        self._faults_in_a_row += not (failed_before or is_refusal)
        holds_no_links = before.kind in ("pdf", "other") if before else place.is_sitemap and is_refusal
        is_lasting = visit.has_long_failed or (is_refusal and failed_before and before is None)
        if place.url in self._scope.starts or not (holds_no_links or is_lasting):
            self._findings.fall_short(f"{place.url}: {error.detail}")
        since = (failed_before and row.failing_since) or time.time()
        return Visited(place.url, before, problem=error.detail, failing_since=since)

    def _is_leaf(self, visit: Visit) -> bool:
        """It links only back towards the start and to the menu, so new things appear elsewhere."""
        place, outline = visit.place, visit.outline
        if outline is None or outline.kind not in DOCUMENT_KINDS or outline.kind == "feed" or not place.depth:
            return False
        links = {self._scope.address(link) for link in outline.links if self._scope.has(link)}
        depths = self._frontier.depths
        return all(depths.get(link, place.depth) < place.depth for link in links - self._menu - {place.url})

    def _stored_outline(self, url: str) -> Outline | None:
        with self._store.database.read() as connection:
            return outline_of(connection, self._site.name, url)

    async def _purge_unreached(self) -> None:
        await self._store.buffer.commit()
        unreached = self._rows.keys() - self._frontier.depths.keys()
        outside = {url for url in unreached if not (self._rows[url].is_sitemap or self._scope.has(url))}
        self._findings.forget(outside, (Reason.OUT_OF_SCOPE, "the site's settings no longer cover it"))
        if self._findings.incomplete_reason is None:
            self._findings.forget(unreached - outside, (Reason.UNLINKED, "nothing in the site links to it"))

    async def _settle_copies(self) -> None:
        """Only now is it known which originals are in the catalogue. A copy of none is a document itself."""
        await self._store.buffer.commit()
        with self._store.database.read() as connection:
            self._rows = rows = reached_urls(connection, self._site.name)
        listed = {url: row.snapshot for url, row in rows.items() if row.listed}
        holders = {snapshot: url for url, snapshot in listed.items() if not rows[url].is_copy}
        originals: list[Errand] = []
        for url, row in rows.items():
            outline = self._stored_outline(url) if row.is_copy and row.crawl == self._site.crawl else None
            if outline is None:
                continue
            visited, named = Visited(url, outline, is_copy=True), self._canonical(outline)
            original = (
                named if named != url and named in listed else holders.setdefault(outline.snapshot, url)
            )
            if original == url:
                listed[url] = outline.snapshot
                originals.append(_without_request(self._to_catalogue(visited, outline)))
            elif listed.pop(url, None):
                visited.purge = (Reason.DUPLICATE, f"it is a copy of {original}")
                self._findings.add_visit(visited)
        await self._run_batch(partial(next, iter(originals), None))

    def _canonical(self, outline: Outline) -> str | None:
        if outline.canonical is None:
            return None
        with self._store.database.read() as connection:
            named = self._scope.address(outline.canonical)
            return self._scope.address(
                redirected_to(connection, named, self._store.sandbox.config.max_redirects)
            )

    async def _finish(self) -> CrawlReport:
        await self._store.buffer.commit()
        findings, name = self._findings, self._site.name
        with self._store.database.write() as connection:
            end_crawl(connection, self._site, time.time())
            count = document_counts(connection).get(name, 0)
        shortfall = (
            "the site was changed or crawled meanwhile"
            if findings.is_superseded
            else findings.incomplete_reason
        )
        tally = findings.tally
        return CrawlReport(
            name, count, tally["read"], len(findings.purged), tally["failed"], tally["matches"], shortfall
        )


def _without_request(item: SiteItem) -> Errand:
    """An item comes from a callback, as a stop would wait for ever for one that came from `start()`."""

    async def give(_: Answer) -> SiteItem:
        return item

    return Errand("data:,", FetchOptions(is_document=False), give)
