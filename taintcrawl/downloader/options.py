"""What our spiders ask of the downloader middlewares, and what those tell them, in a request's `meta`."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any

from msgspec import Struct
from scrapy import Request
from scrapy.http import Response

from taintcrawl.documents.urls import origin_of
from taintcrawl.downloader.session import ChainSession
from taintcrawl.steps.model import Link
from taintcrawl.steps.route import Leg

OPTIONS = "taintcrawl_options"  # FetchOptions; a project's own requests have none
HOST = "taintcrawl_host"  # the operator's HostSettings
DOCUMENT = "taintcrawl_document"  # the CachedResponse that names a response's snapshot
STORED = "taintcrawl_stored"  # the CachedResponse that a conditional request compares with
EARLIER = "taintcrawl_earlier"  # the stored CachedResponse, whether or not it is compared with
LOGGED_IN = "taintcrawl_logged_in"  # for CachedResponse.logged_in
FRAGMENT = "taintcrawl_fragment"  # that a redirect has named
RECHECK = "taintcrawl_recheck"  # asks for one of a project's own requests past all caches

FORCE = "TAINTCRAWL_FORCED_CRAWL"  # a private setting, so that it reaches a source's own crawl too

UNCHANGED = "unchanged"  # the flag of a response whose body was not downloaded again


class FetchMode(IntEnum):
    """How hard to look. An answer serves any later request of the same round, up to its own mode."""

    CONDITIONAL = 0
    FULL = 1
    NO_CACHE = 2


class Rendering(Struct, frozen=True):
    """What the browser is to do with a page."""

    suffix: str  # is added to the URL that the result is stored under
    fragment: str = ""
    leg: Leg = Leg()


class FetchOptions(Struct, frozen=True):
    session: ChainSession | None = None  # holds the cookies
    mode: FetchMode = FetchMode.CONDITIONAL
    # When this round of checks was planned, on the monotonic clock. No earlier answer serves it.
    since: float = 0
    is_document: bool = True  # which is stored and shared, unlike robots.txt or a page's script
    fresh_robots: bool = False
    may_enter: Callable[[str], bool] | None = None  # says where a redirect may lead
    may_post: Callable[[str], bool] | None = None  # says where a POST may go
    variant: str = ""  # is added to the URL that its document is stored and shared under
    rendering: Rendering | None = None
    page_host: str | None = None  # set if a page in the browser asks for it
    is_paced: bool = True
    is_login: bool = False
    is_from_wiki: bool = False  # a stranger may have written its directive


def new_request(url: str, options: FetchOptions, meta: dict[str, Any] | None = None, **rest: Any) -> Request:
    """`url` comes from resolve_url, so it is in normal form. No filter or retry may hide how it fares."""
    ours = {OPTIONS: options, "verbatim_url": True, "dont_retry": True, "handle_httpstatus_all": True}
    return Request(url, meta=ours | meta if meta else ours, dont_filter=True, **rest)


def link_request(
    link: Link, options: FetchOptions, meta: dict[str, Any] | None = None, **rest: Any
) -> Request:
    if link.body is not None:
        headers = {"Content-Type": link.content_type}
        if link.referer:  # servers refuse a form that does not say which page it was on
            headers |= {"Origin": origin_of(link.referer), "Referer": link.referer}
        rest |= {"method": "POST", "body": link.body, "headers": headers}
    return new_request(link.url, options, meta, **rest)


def options_of(request: Request) -> FetchOptions | None:
    return request.meta.get(OPTIONS)


def mode_of(request: Request) -> FetchMode:
    if options := options_of(request):
        return options.mode
    return FetchMode.NO_CACHE if request.meta.get(RECHECK) else FetchMode.CONDITIONAL


def is_from_http_cache(response: Response) -> bool:
    return "cached" in response.flags
