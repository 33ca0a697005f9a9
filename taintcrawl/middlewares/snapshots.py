"""Keeps each document as a snapshot, and fetches it once however many chains want it."""

import hashlib
from collections import OrderedDict
from typing import Self

from msgspec.structs import replace
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from taintcrawl.checking.model import Cause
from taintcrawl.checking.validators import CachedResponse, with_head_record, with_trust
from taintcrawl.downloader.documents import describe_response, robots_tag
from taintcrawl.downloader.errors import FetchError, document_error
from taintcrawl.downloader.headers import header_values, redirect_target
from taintcrawl.downloader.options import (
    DOCUMENT,
    EARLIER,
    FORCE,
    HOST,
    STORED,
    UNCHANGED,
    FetchMode,
    is_from_http_cache,
    mode_of,
    options_of,
)
from taintcrawl.downloader.responses import stored_response, typed_response
from taintcrawl.downloader.shared import Answer, SharedAnswers
from taintcrawl.extensions import extension
from taintcrawl.extensions.readings import became_source
from taintcrawl.extensions.store import StoreExtension
from taintcrawl.middlewares.conditional import HEAD_MISSED, restore_request
from taintcrawl.project import has_own_components
from taintcrawl.store.buffer import WriteBuffer
from taintcrawl.store.sql import url_key

_ASKED = "taintcrawl_asked"
_SHARED = "shared"  # the flag of a response that another request fetched
_HELD_BYTES = 32_000_000
_USUAL_HEADERS = (b"User-Agent", b"Referer", b"Cookie", b"Accept-Encoding")
_OWN_CONDITIONS = (b"If-None-Match", b"If-Modified-Since", b"Range")


class SnapshotMiddleware:
    """Sets `meta[DOCUMENT]` for each response that is a document.

    A project's own spider may crawl anything, so its responses are stored only once it is known for a
    source. Until then the latest are held in memory.
    """

    def __init__(
        self, buffer: WriteBuffer, spider_name: str, *, loads_bodies: bool, revalidates: bool
    ) -> None:
        self._buffer = buffer
        self._spider_name = spider_name
        self._loads_bodies = loads_bodies
        self._revalidates = revalidates
        self._answers = SharedAnswers()
        self._held: OrderedDict[str, tuple[str, CachedResponse, bytes]] | None = OrderedDict()
        self._held_bytes = 0

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        settings = crawler.settings
        middleware = cls(
            extension(crawler, StoreExtension).buffer,
            getattr(crawler.spider, "name", ""),
            loads_bodies=has_own_components(crawler),
            # The HTTP cache needs whole answers to keep.
            revalidates=not (settings.getbool("HTTPCACHE_ENABLED") or settings.getbool(FORCE)),
        )
        crawler.signals.connect(middleware._keep_own_responses, became_source)
        return middleware

    def _keep_own_responses(self) -> None:
        """The spider is a source: store its responses, those so far too."""
        held, self._held = self._held or OrderedDict(), None
        for address, (url, document, body) in held.items():
            self._buffer.add_response(address, url, document, self._buffer.cached_response(address), body)

    async def process_request(self, request: Request) -> Response | None:
        meta, options, mode = request.meta, options_of(request), mode_of(request)
        restore_request(request)
        meta[DOCUMENT] = meta[STORED] = meta[EARLIER] = None
        if options and not options.is_document:
            return None
        key = _share_key(request) + (options.variant if options else "") + _standing(request)
        if options and (answer := await self._answers.join(key, options)):
            meta[_ASKED] = answer
            meta["dont_cache"] = True
            return self._shared_response(request, answer)
        if mode is FetchMode.NO_CACHE:
            request.headers.update({b"Cache-Control": b"no-cache", b"Pragma": b"no-cache"})
        if options or mode is FetchMode.NO_CACHE:
            meta["dont_cache"] = mode is FetchMode.NO_CACHE
        address = self._address(request)
        stored = self._buffer.cached_response(address) if options or self._held is None else None
        meta[_ASKED], meta[EARLIER] = (key, address, stored), stored
        if stored and mode is FetchMode.CONDITIONAL and self._may_revalidate(request, stored):
            meta[STORED] = stored
        return None

    def process_response(self, request: Request, response: Response) -> Response:
        meta, options = request.meta, options_of(request)
        asked = meta.pop(_ASKED, None)
        if options and not options.is_document:
            return response
        if not isinstance(asked, Answer):
            # Without `asked`, a middleware before this one has answered.
            key, address, stored = asked or ("", self._address(request), None)
            if stored and UNCHANGED in response.flags:
                asked = self._unchanged(response, address, stored)
                if options is None or self._loads_bodies:
                    if (body := self._buffer.body(stored.snapshot)) is None:
                        raise FetchError(Cause.UNREACHABLE, "its snapshot has been pruned")
                    response = _with_body(response, stored, body)
            else:
                asked = self._downloaded(request, response, address, stored)
            self._answers.keep(key, asked)
        meta[DOCUMENT] = asked.document
        if asked.document and UNCHANGED in asked.flags and options and options.session:
            options.session.skipped_get = True
            options.session.skipped_cookies |= asked.document.sets_cookies
        return response

    def _may_revalidate(self, request: Request, stored: CachedResponse) -> bool:
        if not self._revalidates or request.method != "GET":
            return False
        # A directive's chain can be run again if it turns out to have needed a cookie. A callback cannot.
        return options_of(request) is not None or not (
            stored.sets_cookies or any(name in request.headers for name in _OWN_CONDITIONS)
        )

    def _unchanged(self, response: Response, address: str, stored: CachedResponse) -> Answer:
        if (tag := robots_tag(response)) and tag != stored.robots_tag:  # no validator covers a header
            stored = replace(stored, robots_tag=tag)
            self._buffer.add_cached_response(address, stored)
        cookies = header_values(response, b"Set-Cookie")
        return Answer(FetchMode.CONDITIONAL, stored, set_cookies=cookies, flags=(UNCHANGED,))

    def _downloaded(
        self, request: Request, response: Response, address: str, stored: CachedResponse | None
    ) -> Answer:
        is_cached = is_from_http_cache(response)
        answer = Answer(
            max(mode_of(request), FetchMode.FULL),
            status=response.status,
            set_cookies=header_values(response, b"Set-Cookie"),
            flags=("cached",) if is_cached else (),
        )
        is_kept = not is_cached and (options_of(request) is not None or self._held is None)
        if location := redirect_target(response):
            answer.location = location
        elif error := document_error(response, request.meta.get(HOST)):
            answer.error = error
        else:
            caught_at = max(self._buffer.lies_of(request.url).values(), default=0)
            latest = with_trust(describe_response(request, response, stored), stored, caught_at)
            answer.document = with_head_record(latest, stored, head_missed=HEAD_MISSED in response.flags)
            location, url = latest.refresh, address.partition("#cookies-")[0]
            if is_kept:
                self._buffer.add_response(address, url, answer.document, stored, response.body)
            elif is_cached:
                self._buffer.remember(latest.snapshot, response.body)
            else:
                self._hold(address, url, answer.document, response.body)
        if location and location != request.url and is_kept:
            variant = options.variant if (options := options_of(request)) else ""
            self._buffer.add_redirect(address.partition("#cookies-")[0], location + variant)
        return answer

    def _hold(self, address: str, url: str, document: CachedResponse, body: bytes) -> None:
        assert self._held is not None
        if address not in self._held:
            self._held[address] = url, document, body
            self._held_bytes += len(body) + 1000
        while self._held_bytes > _HELD_BYTES:
            self._held_bytes -= len(self._held.popitem(last=False)[1][2]) + 1000

    def _shared_response(self, request: Request, answer: Answer) -> Response:
        flags = (*answer.flags, _SHARED)
        if answer.document:
            body = self._buffer.body(answer.document.snapshot) if self._loads_bodies else None
            response = stored_response(request.url, answer.document, body or b"", flags)
        else:
            response = Response(request.url, answer.status, {b"Location": answer.location}, flags=list(flags))
        if answer.set_cookies:
            response.headers.setlist(b"Set-Cookie", answer.set_cookies)
        return response

    def _address(self, request: Request) -> str:
        """What a response is stored under: its URL, and a suffix for whatever else has shaped it."""
        options, address = options_of(request), request.url.partition("#")[0]
        if options:
            address += options.variant
        elif request.method != "GET":
            address += f"#{request.method.lower()}-{hashlib.sha256(request.body).hexdigest()[:32]}"
        if b"Cookie" in request.headers or options is None:
            # A session's cookies differ every time, so the chain that got them stands for them.
            chain = options.session.start if options and options.session else self._own_identity(request)
            address += f"#cookies-{url_key(chain)}"
        return address + _standing(request)

    def _own_identity(self, request: Request) -> str:
        """All that a project's spider has put into a request, as a server need not name it in Vary."""
        headers = sorted(each for each in request.headers.items() if each[0] not in _USUAL_HEADERS)
        return ascii((self._spider_name, request.meta.get("cookiejar"), request.cookies, headers))


def _standing(request: Request) -> str:
    """What was fetched with the host's secrets must not answer a wiki's request that goes without them."""
    host, options = request.meta.get(HOST), options_of(request)
    return "#cookies-withheld" if host and host.withheld and options and options.is_from_wiki else ""


def _share_key(request: Request) -> str:
    cookies = request.headers.get(b"Cookie")
    if request.method == "GET" and not cookies:
        return request.url
    return f"{request.method} {request.url} {cookies!r} {hashlib.sha256(request.body).hexdigest()}"


def _with_body(response: Response, stored: CachedResponse, body: bytes) -> Response:
    headers = response.headers.copy()
    headers.pop(b"Content-Encoding", None)
    headers.update({b"Content-Type": stored.content_type, b"Content-Length": str(len(body))})
    return typed_response(response.url, 200, headers, body, response.flags)
