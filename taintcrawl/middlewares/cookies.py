"""Cookies: a jar for each run of a chain. Scrapy's own middleware never frees a jar."""

from collections import defaultdict
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from taintcrawl.downloader.headers import header_values
from taintcrawl.downloader.options import options_of
from taintcrawl.downloader.session import ChainSession


class CookiesMiddleware:
    """A project's own requests keep Scrapy's `cookies`, `cookiejar` and `dont_merge_cookies`."""

    def __init__(self) -> None:
        self._jars: defaultdict[Any, ChainSession] = defaultdict(lambda: ChainSession(""))

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        return cls()

    def process_request(self, request: Request) -> None:
        if session := self._session(request):
            if request.cookies:
                session.keep_cookies(request.url, _as_set_cookies(request))
            if cookies := session.cookie_header(request.url):
                request.headers[b"Cookie"] = cookies
            else:
                request.headers.pop(b"Cookie", None)

    def process_response(self, request: Request, response: Response) -> Response:
        if b"Set-Cookie" in response.headers and (session := self._session(request)):
            session.keep_cookies(request.url, header_values(response, b"Set-Cookie"))
        return response

    def _session(self, request: Request) -> ChainSession | None:
        if options := options_of(request):
            return options.session
        return None if request.meta.get("dont_merge_cookies") else self._jars[request.meta.get("cookiejar")]


def _as_set_cookies(request: Request) -> tuple[str, ...]:
    def text(value: object) -> str:
        return value.decode() if isinstance(value, bytes) else str(value)

    given: Any = request.cookies
    if isinstance(given, dict):
        given = [{"name": name, "value": value} for name, value in given.items()]
    return tuple(
        f"{text(cookie['name'])}={text(cookie['value'])}"
        + "".join(f"; {key}={text(cookie[key])}" for key in ("domain", "path") if cookie.get(key))
        + ("; secure" if cookie.get("secure") else "")
        for cookie in given
    )
