"""robots.txt (RFC 9309), fetched once for each origin and kept in the store for a day."""

import asyncio
import logging
import time
from dataclasses import dataclass
from typing import Self

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK

from taintcrawl.checking.model import Cause
from taintcrawl.documents.urls import origin_of
from taintcrawl.downloader.errors import (
    DisallowedError,
    FetchError,
    StoppedError,
    TooManyRedirectsError,
    as_fetch_error,
    status_error,
)
from taintcrawl.downloader.options import FetchOptions, is_from_http_cache, new_request, options_of
from taintcrawl.downloader.robots import MOST_BYTES, parse_robots
from taintcrawl.extensions import extension
from taintcrawl.extensions.pace import PaceExtension
from taintcrawl.extensions.store import StoreExtension
from taintcrawl.middlewares.hosts import PRODUCT
from taintcrawl.store.robots import LIFETIME, load_robots

logger = logging.getLogger(__name__)

_STORED = float("-inf")


@dataclass(frozen=True, slots=True)
class _Robots:
    asked_at: float  # on the monotonic clock, or _STORED
    expires_at: float
    rules: Protego | None = None  # None allows everything
    error: FetchError | None = None

    def allows(self, url: str) -> bool:
        return self.error is None and (self.rules is None or self.rules.can_fetch(url, PRODUCT))


class RobotsMiddleware:
    """Unlike Scrapy's own, it allows nothing while robots.txt fails."""

    def __init__(self, crawler: Crawler, store: StoreExtension, pace: PaceExtension) -> None:
        self._crawler = crawler
        self._store = store
        self._pace = pace
        self._origins: dict[str, _Robots] = {}
        self._locks: dict[str, asyncio.Lock] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, extension(crawler, StoreExtension), extension(crawler, PaceExtension))

    async def process_request(self, request: Request) -> None:
        url, options = request.url, options_of(request)
        if request.meta.get("dont_obey_robotstxt") or not url.startswith("http"):
            return
        origin = origin_of(url)
        # An earlier copy may allow a request, but only a fresh one may refuse it: a ban may be over.
        if not (options and options.fresh_robots) and (kept := self._kept(origin)) and kept.allows(url):
            return
        if not (await self._fresh(origin, options or FetchOptions())).allows(url):
            self._crawler.stats.inc_value("robotstxt/forbidden")
            if options is None:
                logger.info("Forbidden by robots.txt: %s", request)
            raise DisallowedError

    async def sitemaps(self, origin: str) -> list[str]:
        rules = (await self._fresh(origin, FetchOptions())).rules
        return list(rules.sitemaps) if rules else []

    def _kept(self, origin: str) -> _Robots | None:
        robots, now = self._origins.get(origin), time.time()
        if robots is None and origin not in self._locks:
            with self._store.database.read() as connection:
                stored = load_robots(connection, origin, now)
            if stored:
                body, fetched_at = stored
                robots = self._origins[origin] = self._parse(origin, body, _STORED, fetched_at)
        return robots if robots and now < robots.expires_at else None

    async def _fresh(self, origin: str, asking: FetchOptions) -> _Robots:
        since = asking.since
        if not self._is_fresh(origin, since):
            async with self._locks.setdefault(origin, asyncio.Lock()):
                if not self._is_fresh(origin, since):
                    self._origins[origin] = await self._fetch(origin, asking)
            self._locks.pop(origin, None)
        robots = self._origins[origin]
        if robots.error:
            raise robots.error.at(None)
        return robots

    def _is_fresh(self, origin: str, since: float) -> bool:
        robots = self._origins.get(origin)
        return robots is not None and robots.asked_at >= since and time.time() < robots.expires_at

    async def _fetch(self, origin: str, asking: FetchOptions) -> _Robots:
        asked_at = time.monotonic()
        try:
            return self._parse(origin, await self._download(origin, asking), asked_at, time.time())
        except FetchError as error:
            return _Robots(asked_at, time.time() + LIFETIME, error=error.at(None))

    def _parse(self, origin: str, body: bytes, asked_at: float, fetched_at: float) -> _Robots:
        rules = parse_robots(body, PRODUCT) if body else None
        self._pace.set_crawl_delay(origin, (rules and rules.crawl_delay(PRODUCT)) or 0)
        return _Robots(asked_at, fetched_at + LIFETIME, rules)

    async def _download(self, origin: str, asking: FetchOptions) -> bytes:
        options = FetchOptions(is_document=False, is_from_wiki=asking.is_from_wiki)
        meta = {"dont_obey_robotstxt": True}
        request = new_request(origin + "/robots.txt", options, meta, callback=NO_CALLBACK)
        try:
            response = await self._crawler.engine.download_async(request)
        except TooManyRedirectsError:  # 2.3.1.2
            return b""
        except StoppedError:
            raise
        except Exception as fault:
            error = as_fetch_error(fault)
            detail = f"{error.detail}, asking for robots.txt"
            raise FetchError(error.cause, detail, retry_at=error.retry_at) from None
        # 2.3.1.4. A 407 comes from a proxy, and says nothing about the site.
        if response.status in (407, 408, 429) or response.status >= 500:
            error = status_error(response)
            raise FetchError(Cause.UNREACHABLE, f"robots.txt answers {error.detail}", retry_at=error.retry_at)
        body = response.body if 200 <= response.status < 300 else b""  # 2.3.1.3: no file allows everything
        if len(body) > MOST_BYTES:
            body = body[:MOST_BYTES].rpartition(b"\n")[0]
        if not is_from_http_cache(response):
            self._store.buffer.add_robots(origin, body)
        return body
