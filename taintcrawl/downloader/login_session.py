"""One host's login, for all of a crawl's chains."""

import asyncio
import hashlib
import time
from collections.abc import Awaitable, Callable
from typing import Any

from scrapy import Request
from scrapy.http import Response, TextResponse
from scrapy.http.request import NO_CALLBACK

from taintcrawl.checking.schedule import LONGEST
from taintcrawl.documents.urls import origin_of
from taintcrawl.downloader.errors import FetchError, StoppedError, as_fetch_error, document_error
from taintcrawl.downloader.options import FetchOptions, link_request
from taintcrawl.downloader.pace_file import HostTimes, PaceFile
from taintcrawl.downloader.session import ChainSession
from taintcrawl.failures import Cause, CheckFailedError
from taintcrawl.records import iso_time
from taintcrawl.steps.login import Login, login_request, password_names
from taintcrawl.steps.model import Link
from taintcrawl.steps.submit import Fields

# Runs a function in a worker, on a response's document and the further arguments.
Read = Callable[..., Awaitable[Any]]

_FIRST_PAUSE = 24 * 3600.0


class LoginSession:
    """Its cookies stay in this process. Only the time of a refusal is shared, through the pace file."""

    def __init__(
        self, login: Login, download: Callable[[Request], Awaitable[Response]], read: Read, pace: PaceFile
    ) -> None:
        self.login = login
        self.cookies = ChainSession(login.url)
        self.passwords: tuple[str, ...] = ()
        self.began: float | None = None  # on the monotonic clock; None while there is no session
        self._download = download
        self._read = read
        self._pace = pace
        self._turn = asyncio.Lock()
        self._refusal = HostTimes()
        self._failure: tuple[float, FetchError] | None = None

    async def ensure(self, since: float) -> None:
        """Log in if need be. A failure stands for the rest of the round that began at `since`."""
        async with self._turn:
            if self.began is not None:
                return
            if self._failure is None or self._failure[0] < since:
                try:
                    await self._log_in(since)
                    return
                except CheckFailedError as error:
                    self._failure = time.monotonic(), as_fetch_error(error).at(None)
            raise self._failure[1].at(None)

    def end(self, began: float | None) -> None:
        """The session that began then is over, unless another has taken its place already."""
        if self.began == began:
            self.began = None

    async def _log_in(self, since: float) -> None:
        login, cookies = self.login, ChainSession(self.login.url)
        fields = login.fields()
        name = await asyncio.to_thread(_record_name, login, fields)
        self._pace.read(name, self._refusal)
        if 0 < self._refusal.paused_until - time.time() <= LONGEST:
            raise self._refused()
        options = FetchOptions(
            cookies,
            since=since,
            is_document=False,
            may_post=lambda url: origin_of(url) == origin_of(login.url),
            is_login=True,
        )
        page = await self._fetch(Link(login.url), options)
        if error := document_error(page):
            raise _while_logging_in(login, error)
        names = await self._read(password_names, page)
        self.passwords = tuple(value for name, value in fields if name in names)
        answer = await self._fetch(await self._read(login_request, page, login, fields), options)
        is_in = answer.status < 300 and isinstance(answer, TextResponse) and login.is_shown_in(answer.text)
        if not is_in and (answer.status == 429 or answer.status >= 500) and (error := document_error(answer)):
            raise _while_logging_in(login, error)
        with self._pace.shared(name, refusal := self._refusal):
            earlier, now = refusal.paused_until - refusal.last_active, time.time()
            refusal.last_active = now
            refusal.paused_until = now if is_in else now + min(max(2 * earlier, _FIRST_PAUSE), LONGEST)
        if not is_in:
            raise self._refused()
        self.cookies, self.began, self._failure = cookies, time.monotonic(), None

    async def _fetch(self, link: Link, options: FetchOptions) -> Response:
        try:
            return await self._download(
                link_request(link, options, {"dont_cache": True}, callback=NO_CALLBACK)
            )
        except StoppedError:
            raise
        except Exception as error:
            raise _while_logging_in(self.login, as_fetch_error(error)) from None

    def _refused(self) -> CheckFailedError:
        return self.login.failure(
            f'its answer does not show "{self.login.expect}". So that the account is not locked, '
            f"it is not tried again before {iso_time(self._refusal.paused_until)}, "
            "unless the hosts file or a secret changes"
        )


def _while_logging_in(login: Login, error: FetchError) -> FetchError:
    cause = Cause.UNREACHABLE if error.cause is Cause.UNREACHABLE else Cause.BLOCKED
    return FetchError(cause, login.failure(error.detail).detail, retry_at=error.retry_at)


def _record_name(login: Login, fields: Fields) -> str:
    """It changes with the secrets, by a slow checksum that is too short to give them away."""
    checksum = hashlib.scrypt(ascii(fields).encode(), salt=login.url.encode(), n=2**13, r=8, p=1, dklen=2)
    return f"login {login.url} {login.written_at} {checksum.hex()}"
