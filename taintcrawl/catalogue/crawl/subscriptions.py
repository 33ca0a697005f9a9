"""Matches each new or changed document against every subscription."""

import logging
import secrets
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from msgspec.structs import replace as replace_fields

from taintcrawl.catalogue.crawl.items import SiteItem
from taintcrawl.catalogue.crawl.pipelines import SitePipeline
from taintcrawl.catalogue.matching import is_of_a_list, match_each, match_shared, new_hits, restyle
from taintcrawl.catalogue.paths import parse_path
from taintcrawl.catalogue.store.documents import Described
from taintcrawl.catalogue.store.subscriptions import Hit, all_subscriptions, set_problem
from taintcrawl.checking.model import CheckFailedError
from taintcrawl.checking.state import Hop
from taintcrawl.extensions.stop import StopExtension
from taintcrawl.extensions.store import StoreExtension

logger = logging.getLogger(__name__)
_MOST_FAILURES = 3  # in one crawl, as each may cost the whole time limit


class SubscriptionsPipeline(SitePipeline):
    def __init__(self, store: StoreExtension, stop: StopExtension) -> None:
        super().__init__(store, stop)
        with store.database.read() as connection:
            self._all = {each.id: each for each in all_subscriptions(connection)}
        self._shared = {number: each.xpath for number, each in self._all.items() if parse_path(each.xpath)}
        self._others = {
            number: each.xpath for number, each in self._all.items() if number not in self._shared
        }
        self._crawl = secrets.token_hex(8)
        self._failures: Counter[int] = Counter()

    async def read(self, item: SiteItem) -> None:
        described = item.visited.described
        if self._all and item.is_changed and described and described.kind != "pdf":
            try:
                hits = await self._match(item)
                if hits:
                    hits = list(new_hits(hits, await self._earlier_hits(item, described)))
            except CheckFailedError as error:
                # It stays out of the catalogue, so that the next crawl takes it for new and tries again.
                item.visited.described, item.visited.problem = None, error.detail
            else:
                item.visited.hits = await self._styled(item, hits)

    async def _earlier_hits(self, item: SiteItem, described: Described) -> list[Hit]:
        """Those of its last version, at whatever address, and of pages that its items may have slid from."""
        assert item.predecessors
        title, hits = described.description.title, list[Hit]()
        if own := item.earlier or item.predecessors.at_old_address(item.url, item.snapshot, title):
            with suppress(CheckFailedError):  # then all of it counts as new
                hits += await self._match(own)
        for page in item.predecessors.pages_before(item.url):
            with suppress(CheckFailedError):
                # A feed's item may be known by an id that counts only at one address.
                found = await self._match(
                    replace_fields(page, url=item.url) if described.kind == "feed" else page
                )
                hits += filter(is_of_a_list, found)
        return hits

    async def _match(self, item: SiteItem | Hop) -> list[Hit]:
        return await self._match_shared(item) + await self._match_others(item)

    async def _match_shared(self, item: SiteItem | Hop) -> list[Hit]:
        if not self._shared:
            return []
        hits = await self.store.sandbox.run(match_shared, [item], self._crawl, None)
        if hits is None:  # this worker has not built the automaton yet
            hits = await self.store.sandbox.run(match_shared, [item], self._crawl, self._shared)
        return hits or []

    async def _match_others(self, item: SiteItem | Hop) -> list[Hit]:
        """All in one call. If that fails, one by one, so that a bad XPath holds up no other."""
        sound = {number: xpath for number, xpath in self._others.items() if not self._failures[number]}
        doubted = [number for number in self._others if number not in sound]
        hits = []
        try:
            hits = await self.store.sandbox.run(match_each, [item], sound) if sound else []
        except CheckFailedError:
            doubted = list(self._others)
        for number in doubted:
            if self._failures[number] < _MOST_FAILURES:
                try:
                    hits += await self.store.sandbox.run(match_each, [item], {number: self._others[number]})
                except CheckFailedError as error:
                    self._fail(number, item, error)
        return hits

    async def _styled(self, item: SiteItem, hits: Sequence[Hit]) -> list[Hit]:
        """A match whose stylesheet fails is still reported, with its own text."""
        texts: dict[int, dict[str, str]] = {}
        for number in dict.fromkeys(hit.subscription for hit in hits):
            stylesheet = self._all[number].stylesheet
            if stylesheet and self._failures[number] < _MOST_FAILURES:
                keys = {hit.key for hit in hits if hit.subscription == number}
                try:
                    texts[number] = await self.store.sandbox.run(restyle, [item], stylesheet, keys)
                except CheckFailedError as error:
                    self._fail(number, item, error)
        return [replace(hit, text=texts.get(hit.subscription, {}).get(hit.key) or hit.text) for hit in hits]

    def _fail(self, number: int, item: SiteItem | Hop, error: CheckFailedError) -> None:
        self._failures[number] += 1
        problem = f"{item.url}: {error.detail}"
        if self._failures[number] >= _MOST_FAILURES:
            problem += "; it was left out of the rest of that crawl"
        logger.warning("The subscription %s failed on %s", self._all[number].name, problem)
        self.store.buffer.add_step(lambda connection: set_problem(connection, number, problem))
