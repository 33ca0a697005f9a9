"""Conditional HEAD and GET, for a request whose URL has a stored response."""

import time
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from taintcrawl.checking.model import Cause
from taintcrawl.checking.validators import (
    CachedResponse,
    Plan,
    names_other_version,
    plan_request,
    same_length,
    same_validators,
)
from taintcrawl.downloader.errors import FetchError
from taintcrawl.downloader.headers import content_length, header, header_time, variant
from taintcrawl.downloader.options import HOST, STORED, UNCHANGED
from taintcrawl.extensions import extension
from taintcrawl.extensions.pace import PaceExtension
from taintcrawl.extensions.store import StoreExtension
from taintcrawl.store.buffer import WriteBuffer

HEAD_MISSED = "head_missed"  # the flag of the answer to a GET that a HEAD failed to save
_PLAN = "taintcrawl_plan"


class ConditionalMiddleware:
    """An answer that proves the URL unchanged is flagged so. After any other, the request starts again."""

    def __init__(self, pace: PaceExtension, buffer: WriteBuffer) -> None:
        self._buffer = buffer
        self._pace = pace
        self._missed: set[str] = set()  # by URL, as another request for it may come back first

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(extension(crawler, PaceExtension), extension(crawler, StoreExtension).buffer)

    def process_request(self, request: Request) -> None:
        stored: CachedResponse | None = request.meta.get(STORED)
        if stored is None:
            return
        plan = Plan.GET
        lies = self._buffer.lies_of(request.url)
        if request.url not in self._missed and request.url not in lies:
            may_head = not self._pace.allows_only_one_request(request.url)
            plan = plan_request(
                stored, time.time(), may_head=may_head, caught_at=max(lies.values(), default=0)
            )
        request.meta[_PLAN] = plan
        if plan is Plan.HEAD:
            request.method = "HEAD"
        elif plan is Plan.CONDITIONAL_GET:
            request.headers[b"If-None-Match"] = stored.etag

    def process_response(self, request: Request, response: Response) -> Request | Response:
        plan = restore_request(request)
        if plan is Plan.HEAD or (plan is Plan.CONDITIONAL_GET and response.status == 304):
            if not _proves_unchanged(request, response, request.meta[STORED], plan):
                return self._again(request)
            response.flags.append(UNCHANGED)
        elif plan and request.url in self._missed:
            self._missed.remove(request.url)
            response.flags.append(HEAD_MISSED)
        return response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        is_transient = isinstance(exception, FetchError) and exception.cause is Cause.UNREACHABLE
        if restore_request(request) is Plan.HEAD and is_transient:
            return self._again(request)
        self._missed.discard(request.url)
        return None

    def _again(self, request: Request) -> Request:
        self._missed.add(request.url)
        return request.replace(dont_filter=True)


def restore_request(request: Request) -> Plan | None:
    """Make it the GET that it was, so that no redirect or retry copies our changes. Returns their plan."""
    plan: Plan | None = request.meta.pop(_PLAN, None)
    if plan is Plan.HEAD:
        request.method = "GET"
    elif plan is Plan.CONDITIONAL_GET:
        request.headers.pop(b"If-None-Match", None)
    return plan


def _proves_unchanged(request: Request, response: Response, stored: CachedResponse, plan: Plan) -> bool:
    if b"Vary" in response.headers and variant(request, response, request.meta.get(HOST)) != stored.variant:
        return False
    etag, modified = header(response, b"ETag"), header_time(response, b"Last-Modified")
    if plan is Plan.CONDITIONAL_GET:
        return not names_other_version(stored, etag)
    return (
        response.status == 200
        and same_validators(stored, etag, modified)
        and header(response, b"Content-Type") in (None, stored.content_type)
        and same_length(stored, content_length(response), is_encoded=b"Content-Encoding" in response.headers)
    )
