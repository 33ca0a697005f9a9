"""What is kept of a response beside its body."""

import time
from itertools import takewhile

from msgspec.structs import replace
from scrapy import Request
from scrapy.http import Response

from taintcrawl.checking.state import Hop
from taintcrawl.checking.validators import CachedResponse, credible_date, validators_mark
from taintcrawl.documents.refresh import refresh_header_target, refresh_target
from taintcrawl.downloader.headers import content_length, header, header_time, header_values, variant
from taintcrawl.downloader.options import DOCUMENT, HOST, LOGGED_IN, is_from_http_cache, options_of
from taintcrawl.store.buffer import WriteBuffer
from taintcrawl.store.snapshots import snapshot_hash


def describe_response(request: Request, response: Response, stored: CachedResponse | None) -> CachedResponse:
    snapshot, content_type = snapshot_hash(response.body), header(response, b"Content-Type") or ""
    modified, etag = header_time(response, b"Last-Modified"), header(response, b"ETag")
    refresh = refresh_header_target(header(response, b"Refresh") or "", response.url)
    is_as_stored = stored and (stored.snapshot, stored.content_type) == (snapshot, content_type)
    if refresh is None and not (stored and is_as_stored and stored.refresh is None):
        refresh = refresh_target(response.body, content_type, response.url)
    has_validator = bool(modified or etag)
    length = content_length(response)
    return CachedResponse(
        snapshot=snapshot,
        content_type=content_type,
        fetched_at=time.time(),
        etag=etag if etag and etag.isascii() and etag.isprintable() else None,
        modified=modified,
        date=modified and header_time(response, b"Date"),
        refresh=refresh,
        robots_tag=robots_tag(response),
        logged_in=request.meta.get(LOGGED_IN, 0),
        sets_cookies=b"Set-Cookie" in response.headers,
        size=len(response.body) if modified else 0,
        encoded_size=length if modified and length != len(response.body) else 0,
        variant=variant(request, response, request.meta.get(HOST)) if has_validator else 0,
        has_no_length=not length,
    )


def robots_tag(response: Response) -> str:
    return "\n".join(header_values(response, b"X-Robots-Tag"))


def document_of(response: Response, buffer: WriteBuffer, *, may_differ: bool) -> CachedResponse:
    """The snapshot of a response as a callback gets it. With `may_differ`, a project's code has had it."""
    document: CachedResponse | None = response.request.meta.get(DOCUMENT) if response.request else None
    if document and not may_differ:
        return document
    snapshot, content_type = snapshot_hash(response.body), header(response, b"Content-Type") or ""
    is_as_sent = document is not None and document.snapshot == snapshot
    if not (is_as_sent and response.request and options_of(response.request)):  # else it is stored already
        (buffer.remember if is_from_http_cache(response) else buffer.add_body)(snapshot, response.body)
    if document is None or not is_as_sent:
        # It is evidence of what was read, but not what the URL sent, so it is no version of the URL.
        document = replace(document or CachedResponse(snapshot), snapshot=snapshot, content_type=content_type)
    return document


def hop_of(response: Response, buffer: WriteBuffer, *, may_differ: bool) -> Hop:
    document = document_of(response, buffer, may_differ=may_differ)
    return Hop(
        response.url,
        document.snapshot,
        document.content_type,
        credible_date(document),
        validators=validators_mark(document),
        failed_requests=document.failed_requests,
        has_no_length=document.has_no_length,
    )


def permanent_address(response: Response) -> str:
    """Where the redirects that led here went for as long as they were permanent, if the first one was."""
    reasons = response.meta.get("redirect_reasons", ())
    permanent = len(list(takewhile(lambda status: status in (301, 308), reasons)))
    urls: list[str] = [*response.meta.get("redirect_urls", ()), response.url]
    return urls[permanent] if urls[permanent] != urls[0] else ""
