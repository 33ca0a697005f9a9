"""Logs in to the hosts that the operator has a login for, and again when a session ends."""

import zlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import HtmlResponse, Response

from taintcrawl.checking.state import Hop
from taintcrawl.config import Config
from taintcrawl.downloader.errors import FetchError
from taintcrawl.downloader.headers import header, header_values, redirect_target
from taintcrawl.downloader.hosts import HostSettings
from taintcrawl.downloader.login_session import LoginSession
from taintcrawl.downloader.options import EARLIER, HOST, LOGGED_IN, options_of
from taintcrawl.extensions import extension
from taintcrawl.extensions.pace import PaceExtension
from taintcrawl.extensions.stop import StopExtension
from taintcrawl.extensions.store import StoreExtension
from taintcrawl.failures import Cause
from taintcrawl.steps.login import Login, asks_to_log_in
from taintcrawl.store.snapshots import snapshot_hash

_SENT = "taintcrawl_login"
_REPEATED = "taintcrawl_login_repeated"


class _Sent(NamedTuple):
    session: LoginSession
    began: float | None  # of the session whose cookies the request had


class LoginMiddleware:
    """It stands before the snapshots, so that a login page never becomes one.

    A session's cookies go to the handler with the host's other secrets, and are taken out of responses.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._store = extension(crawler, StoreExtension)
        self._sessions: dict[Login, LoginSession] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not Config.from_settings(crawler.settings).hosts_file:
            raise NotConfigured
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        host: HostSettings | None = request.meta.get(HOST)
        options = options_of(request)
        if not (host and host.login and host.login.covers(request.url)):
            return
        if (options and options.is_login) or request.meta.get("dont_obey_robotstxt"):
            return
        session = self._session(host.login)
        await session.ensure(options.since if options else 0)
        cookies, secrets = session.cookies.cookie_header(request.url), (*host.secrets, *session.passwords)
        request.meta[HOST] = replace(host, cookies=cookies, secrets=secrets)
        request.meta.update({_SENT: _Sent(session, session.began), "dont_cache": True})

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        sent: _Sent | None = request.meta.pop(_SENT, None)
        request.meta[LOGGED_IN] = 0
        if sent is None:
            return response
        session, login = sent.session, sent.session.login
        is_in = isinstance(response, HtmlResponse) and login.is_shown_in(response.text)
        is_out = not is_in and await self._is_logged_out(request, response, login)
        is_doubted = is_out or (not is_in and _may_be_logged_out(request, response, sent))
        if is_doubted and request.meta.get(_REPEATED) != request.url and request.method != "HEAD":
            session.end(sent.began)
            return request.replace(dont_filter=True, meta={**request.meta, _REPEATED: request.url})
        if is_out and request.method != "HEAD":
            raise FetchError(Cause.BLOCKED, f"it looks logged out, although the login at {login.url} works")
        request.meta[LOGGED_IN] = _checksum(login) if is_in else 0
        if b"Set-Cookie" in response.headers:
            others = session.cookies.renew(request.url, header_values(response, b"Set-Cookie"))
            response.headers.setlist(b"Set-Cookie", others) if others else response.headers.pop(b"Set-Cookie")
        return response

    async def _is_logged_out(self, request: Request, response: Response, login: Login) -> bool:
        if target := redirect_target(response):
            return login.is_at(target) and not login.is_at(request.url)
        if response.status != 200 or not isinstance(response, HtmlResponse) or not response.body:
            return False
        earlier = request.meta.get(EARLIER)
        if earlier and earlier.logged_in == _checksum(login):
            return True
        is_out: bool = b"<form" in response.body.lower() and await self._read(asks_to_log_in, response, login)
        return is_out

    def _session(self, login: Login) -> LoginSession:
        if login not in self._sessions:
            pace, download = extension(self._crawler, PaceExtension).file, self._crawler.engine.download_async
            self._sessions[login] = LoginSession(login, download, self._read, pace)
        return self._sessions[login]

    async def _read(self, function: Callable[..., Any], response: Response, *arguments: Any) -> Any:
        page = Hop(response.url, snapshot_hash(response.body), header(response, b"Content-Type") or "")
        self._store.buffer.remember(page.snapshot, response.body)
        with extension(self._crawler, StopExtension):
            return await self._store.sandbox.run(function, [page], *arguments)


def _may_be_logged_out(request: Request, response: Response, sent: _Sent) -> bool:
    """Signs that a new session may mend, and that are taken as they are if it does not."""
    options = options_of(request)
    if response.status in (401, 403):
        return True
    is_old = options is not None and options.is_document and (sent.began or 0) < options.since
    # Of a page that has not been seen before, there is no telling how it looks to a stranger.
    return is_old and request.meta.get(EARLIER) is None and response.status == 200


def _checksum(login: Login) -> int:
    return zlib.crc32(login.expect.encode()) + 1
