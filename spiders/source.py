"""The spider of one source, whether it comes from the store or is written as a class."""

import time
from collections.abc import AsyncIterable, AsyncIterator, Iterable
from inspect import isawaitable
from typing import Any, ClassVar

from itemadapter import is_item
from scrapy import Spider
from scrapy.http import Response

from taintcrawl.config import Config
from taintcrawl.errors import DirectiveError, TaintcrawlError
from taintcrawl.spiders.bounded import WORK
from taintcrawl.spiders.chain import ChainSpider, Plan
from taintcrawl.store import spider_sources
from taintcrawl.store.database import Database
from taintcrawl.store.directives import set_scheduled
from taintcrawl.store.editing import draft_page, put_page
from taintcrawl.store.schema import directives
from taintcrawl.store.stored_directives import directives_of_source, directives_where, load_directives


class StoredSourceSpider(ChainSpider):
    """The loader makes a subclass of this for each name that it finds in the store."""

    def plan(self) -> Plan:
        return self.stored_ids([self.name])

    async def parse(self, response: Response, **kwargs: Any) -> AsyncIterator[Any]:
        """For `scrapy parse`: runs the source's directives from this response, and stores nothing."""
        with Database.open(self.taintcrawl_config.store) as database, database.read() as connection:
            found = directives_of_source(connection, self.name)
        for stored in found:
            async for output in self.preview(response, stored):
                yield output


class SourceSpider(ChainSpider):
    """A source written in Python: either a `directive`, or `start_urls` and callbacks that yield Readings.

    The page `Spider:NAME` stands for it in the store.
    """

    directive: ClassVar[str]
    only_by_name: ClassVar[bool] = False  # leaves it out of `all` and `due`

    @classmethod
    def has_own_chain(cls) -> bool:
        return not hasattr(cls, "directive")

    @classmethod
    def makes_only_our_requests(cls) -> bool:
        return not cls.has_own_chain() and cls.parse is SourceSpider.parse

    @classmethod
    def needs_own_crawl(cls) -> bool:
        return bool(cls.custom_settings) or not cls.makes_only_our_requests()

    @classmethod
    def register(cls, database: Database, config: Config) -> list[int]:
        """Save the class in the store, and return the id of its directive, if it has one."""
        now = time.time()
        with database.write() as connection:
            if cls.has_own_chain():
                spider_sources.register(connection, spider_sources.describe(cls), now)
                return []
            draft = draft_page(f"Spider:{cls.name}", cls.directive, config)
            try:
                put_page(connection, draft, "taintcrawl", now)
            except DirectiveError as error:
                raise TaintcrawlError(f"the spider {cls.name}, {error}") from None
            set_scheduled(connection, draft.title, None if cls.only_by_name else now)
            return [stored.id for stored in directives_where(connection, directives.c.holder == draft.title)]

    def plan(self) -> Plan:
        return {self.name: self.register(self.taintcrawl_store.database, self.taintcrawl_config)}

    async def start(self) -> AsyncIterator[Any]:
        async for output in Spider.start(self) if self.has_own_chain() else super().start():
            yield output

    async def parse_hop(self, response: Response) -> AsyncIterator[Any]:
        """A class that has a `parse` beside its directive gets the landing page there too."""
        run = response.meta[WORK]
        is_landing = not (run.check.hops or run.check.is_recheck)
        async for output in super().parse_hop(response):
            yield output
        if is_landing and run.check.hops and not self.makes_only_our_requests():
            result = self.parse(response)
            outputs = await result if isawaitable(result) else result
            if isinstance(outputs, AsyncIterable):
                async for output in outputs:
                    yield output
            elif outputs is not None:
                is_one = is_item(outputs) or not isinstance(outputs, Iterable)
                for output in [outputs] if is_one else outputs:
                    yield output

    def parse(self, response: Response, **kwargs: Any) -> Any:
        """For `scrapy parse`: runs the directive from this response, and stores nothing."""
        if self.has_own_chain():
            raise TaintcrawlError(f"the spider {self.name} needs a directive, or a parse() of its own")
        return () if WORK in response.meta else self._preview_directive(response)

    async def _preview_directive(self, response: Response) -> AsyncIterator[Any]:
        ids = self.register(self.taintcrawl_store.database, self.taintcrawl_config)
        with self.taintcrawl_store.database.read() as connection:
            found = load_directives(connection, ids)
        for stored in found:
            async for output in self.preview(response, stored):
                yield output
