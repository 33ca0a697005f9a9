"""Answers a page's requests through the crawler, by the DevTools protocol's Fetch domain.

Playwright's own routes do not see the request that follows a redirect. Here Chromium gets each redirect,
cookie and CORS header as the server sent it, and so treats them as it would alone.
"""

import asyncio
from base64 import b64decode, b64encode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from http.client import responses
from typing import Any

from playwright.async_api import CDPSession, Error, Page
from scrapy import Request
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from taintcrawl.checking.validators import FailedRequest
from taintcrawl.config import Config
from taintcrawl.documents.urls import host_of, origin_of, resolve_url
from taintcrawl.downloader.errors import FetchError, as_fetch_error, document_error, status_error
from taintcrawl.downloader.headers import header
from taintcrawl.downloader.options import FetchOptions, new_request
from taintcrawl.failures import Cause

Download = Callable[[Request], Awaitable[Response]]

_MOST_REQUESTS = 300
_BRINGS_DATA = ("Document", "Script", "XHR", "Fetch")
_FETCHED = (*_BRINGS_DATA, "Stylesheet", "Preflight", "Other")
# A page may wait for these to load, but no figure is read from them.
_PIXEL = b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")
_STAND_INS = {"Image": ("image/gif", _PIXEL), "Stylesheet": ("text/css", b"")}
_NOT_PASSED_ON = ("user-agent", "accept-encoding", "host", "content-length", "connection")
_NOT_PASSED_BACK = (b"Content-Encoding", b"Content-Length", b"Transfer-Encoding", b"Content-Disposition")


class Relay:
    def __init__(self, download: Download, config: Config, options: FetchOptions, shell: Response) -> None:
        self.requests = 0
        self.fault: FetchError | None = None  # with which the page cannot be read at all
        self.failed: dict[FailedRequest, None] = {}
        self.file: Response | None = None  # that the page has led to, in place of another page
        self._download = download
        self._config = config
        self._since = options.since
        self._is_from_wiki = options.is_from_wiki
        self._shell: Response | None = shell
        self._site = host_of(shell.url)
        self._answering: set[asyncio.Task[None]] = set()
        self._main_frame = ""
        self._is_closed = False

    @property
    def is_busy(self) -> bool:
        return bool(self._answering)

    async def attach(self, page: Page) -> None:
        session = await page.context.new_cdp_session(page)
        self._main_frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        session.on("Fetch.requestPaused", lambda event: self._begin_answer(session, event))
        await session.send("Fetch.enable", {"patterns": [{"urlPattern": "*"}]})

    def close(self) -> None:
        self._is_closed = True

    def _begin_answer(self, session: CDPSession, event: dict[str, Any]) -> None:
        if not self._is_closed:
            task = asyncio.create_task(self._answer(session, event))
            self._answering.add(task)
            task.add_done_callback(self._answering.discard)

    async def _answer(self, session: CDPSession, event: dict[str, Any]) -> None:
        kind, url = event["resourceType"], resolve_url(event["request"]["url"])
        response = await self._response(event, url) if url and kind in _FETCHED else None
        if url and response is None and kind in _STAND_INS:
            content_type, body = _STAND_INS[kind]
            response = Response(
                url, headers={"Content-Type": content_type, "Access-Control-Allow-Origin": "*"}, body=body
            )
        paused = {"requestId": event["requestId"]}
        with suppress(Error):  # the page has gone
            if response is None:
                await session.send("Fetch.failRequest", {**paused, "errorReason": "Aborted"})
            else:
                await session.send("Fetch.fulfillRequest", paused | _as_fulfilment(response))

    async def _response(self, event: dict[str, Any], url: str) -> Response | None:
        kind = event["resourceType"]
        is_main = kind == "Document" and event.get("frameId") == self._main_frame
        if is_main and self._shell:
            shell, self._shell = self._shell, None
            return shell
        self.requests += 1
        try:
            response = await self._fetch(event["request"], url, is_main=is_main)
        except Exception as fault:
            if kind in _BRINGS_DATA:
                self._note(url, as_fetch_error(fault), is_main=is_main)
            return None
        if 300 <= response.status < 400:
            return response
        if is_main and response.status != 204 and (error := document_error(response)):
            self._note(url, error, is_main=True)
        elif is_main and response.body and "html" not in (header(response, b"Content-Type") or "html"):
            self.file = response
            return None
        elif response.status >= 400 and kind in _BRINGS_DATA:
            self._note(url, status_error(response), is_main=False)
        return response

    async def _fetch(self, asked: dict[str, Any], url: str, *, is_main: bool) -> Response:
        if self.requests > _MOST_REQUESTS:
            raise FetchError(Cause.BLOCKED, f"the page makes over {_MOST_REQUESTS} requests")
        if asked["method"] not in ("GET", "HEAD", "OPTIONS", "POST"):
            raise FetchError(Cause.BLOCKED, f"a page may not send {asked['method']}")
        options = FetchOptions(
            since=self._since,
            is_document=False,
            may_post=lambda url: host_of(url) == self._site or self._config.may_post(url),
            page_host=self._site,
            is_from_wiki=self._is_from_wiki,
            is_paced=is_main,  # a page's scripts are loaded together, as any browser does
        )
        headers = {
            name: value for name, value in asked["headers"].items() if name.lower() not in _NOT_PASSED_ON
        }
        body = b"".join(b64decode(part.get("bytes", "")) for part in asked.get("postDataEntries", ()))
        sent = {"method": asked["method"], "headers": headers, "body": body, "callback": NO_CALLBACK}
        return await self._download(new_request(url, options, {"dont_redirect": True}, **sent))

    def _note(self, url: str, error: FetchError, *, is_main: bool) -> None:
        """Without its scripts and data, a page may show a placeholder as if it were the figure."""
        is_own, is_transient = host_of(url) == self._site, error.cause is Cause.UNREACHABLE
        is_refused_here = error.status is None and not is_transient
        if is_main or self.requests > _MOST_REQUESTS or (is_own and (is_transient or is_refused_here)):
            self.fault = self.fault or FetchError(
                error.cause, f"{error.detail}, for {url}", status=error.status
            )
        else:
            # Trackers make up a new path for every request.
            where = url.partition("?")[0] if is_own else origin_of(url)
            self.failed[FailedRequest(where, error.detail, is_transient, is_refused_here)] = None


def _as_fulfilment(response: Response) -> dict[str, Any]:
    headers = [
        {"name": name.decode(errors="replace"), "value": value.decode(errors="replace")}
        for name, values in response.headers.items()
        for value in values
        if name not in _NOT_PASSED_BACK
    ]
    return {
        "responseCode": response.status,
        "responsePhrase": responses.get(response.status, "Unknown"),
        "responseHeaders": headers,
        "body": b64encode(response.body).decode(),
    }
