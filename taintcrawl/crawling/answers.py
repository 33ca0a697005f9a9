"""What an HTTP status means for a check."""

import time
from http.client import responses
from urllib.parse import quote_from_bytes

from scrapy.http import Response

from taintcrawl.checking.model import Cause, CheckFailedError
from taintcrawl.crawling.headers import retry_after
from taintcrawl.crawling.sender import RetryLaterError
from taintcrawl.documents.urls import resolve_url

DISALLOWED = "robots.txt disallows it"
_REDIRECTS = (301, 302, 303, 307, 308)
_ASCII = bytes(range(128))
_CAUSES = {401: Cause.BLOCKED, 403: Cause.BLOCKED, 451: Cause.BLOCKED, 404: Cause.GONE, 410: Cause.GONE}


def redirect_target(response: Response) -> str | None:
    written = response.headers.get(b"Location") if response.status in _REDIRECTS else None
    if not written:
        return None
    # As in a browser, the server gets its own bytes back, whatever their charset.
    location = quote_from_bytes(written, safe=_ASCII)
    target = resolve_url(location, response.url)
    if target is None:
        raise CheckFailedError(
            Cause.BLOCKED, f"it redirects to {location[:200]!r}; only http and https are fetched"
        )
    return target


def require_document(response: Response) -> None:
    if response.status in (200, 203):
        if not response.body or response.body.isspace():
            raise CheckFailedError(Cause.UNREACHABLE, "the body is empty")
        return
    detail = describe_status(response.status)
    if cause := _CAUSES.get(response.status):
        raise CheckFailedError(cause, detail)
    raise RetryLaterError(detail, retry_after(response, time.time()))


def describe_status(status: int) -> str:
    return f"HTTP {status} {responses.get(status, '')}".rstrip()


def too_many_redirects(limit: int) -> CheckFailedError:
    return CheckFailedError(Cause.BLOCKED, f"more than {limit} redirects (TAINTCRAWL_MAX_REDIRECTS)")
