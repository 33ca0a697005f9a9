"""render=browser: an HTML response is replaced by the page as it stands once its scripts have run."""

import time
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from taintcrawl.checking.model import Cause
from taintcrawl.checking.validators import CachedResponse
from taintcrawl.config import Config
from taintcrawl.downloader.errors import FetchError
from taintcrawl.downloader.options import DOCUMENT, FRAGMENT, FetchOptions, is_from_http_cache, options_of
from taintcrawl.downloader.responses import stored_response
from taintcrawl.downloader.shared import Answer, SharedAnswers
from taintcrawl.errors import MissingExtraError
from taintcrawl.extensions import extension
from taintcrawl.extensions.stop import StopExtension
from taintcrawl.extensions.store import StoreExtension
from taintcrawl.store.snapshots import snapshot_hash

if TYPE_CHECKING:
    from taintcrawl.downloader.browser.chromium import Chromium


class BrowserMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._buffer = extension(crawler, StoreExtension).buffer
        self._stop = extension(crawler, StopExtension)
        self._answers = SharedAnswers()
        self._browser: Chromium | None = None
        crawler.signals.connect(self._close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Response:
        options, shell = options_of(request), request.meta.get(DOCUMENT)
        if not (options and options.rendering and shell and "html" in shell.content_type.lower()):
            return response
        if fragment := request.meta.get(FRAGMENT):
            options = replace(options, rendering=replace(options.rendering, fragment=fragment))
        key = f"{response.url} {options.rendering} {options.is_from_wiki} {request.headers.get(b'Cookie')!r}"
        if (answer := await self._answers.join(key, options)) is None:
            with self._stop:
                answer = await self._render(response, shell, options)
            self._answers.keep(key, answer)
        assert answer.location and answer.document
        if options.session:
            options.session.keep_cookies(answer.location, answer.set_cookies)
        request.meta[DOCUMENT] = answer.document
        body = self._buffer.body(answer.document.snapshot) or b""
        return stored_response(answer.location, answer.document, body, response.flags)

    async def _render(self, response: Response, shell: CachedResponse, options: FetchOptions) -> Answer:
        assert options.rendering
        source = stored_response(response.url, shell, self._buffer.body(shell.snapshot) or b"", ())
        page = await self._started_browser().render(source, options)
        address = page.url + options.rendering.suffix
        document = CachedResponse(snapshot_hash(page.body), page.content_type, time.time())
        if is_from_http_cache(response):
            self._buffer.remember(document.snapshot, page.body)
        else:
            self._buffer.add_response(
                address, address, document, self._buffer.cached_response(address), page.body
            )
        document = replace(document, failed_requests=page.failed_requests)
        return Answer(options.mode, document, page.url, set_cookies=page.set_cookies)

    def _started_browser(self) -> "Chromium":
        if self._browser is None:
            try:
                from taintcrawl.downloader.browser.chromium import Chromium
            except ImportError:
                missing = MissingExtraError("render=browser", "browser")
                raise FetchError(Cause.UNREACHABLE, str(missing)) from None
            self._browser = Chromium(
                self._crawler.engine.download_async, Config.from_settings(self._crawler.settings)
            )
        return self._browser

    async def _close(self) -> None:
        if self._browser:
            await self._browser.close()
