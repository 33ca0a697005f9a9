"""One page in the browser: loading it, acting on it, waiting until it has settled, and reading it."""

import asyncio
import time
from contextlib import suppress
from importlib.resources import files
from typing import NamedTuple

from playwright.async_api import Error, Frame, Page

from taintcrawl.checking.validators import FailedRequest
from taintcrawl.config import Config
from taintcrawl.documents.looks import LOOKS_BY_RULE
from taintcrawl.documents.urls import host_of, resolve_url
from taintcrawl.downloader.browser.actions import MissingTargetError, attempt
from taintcrawl.downloader.browser.relay import Relay
from taintcrawl.downloader.compression import too_large
from taintcrawl.downloader.errors import FetchError
from taintcrawl.downloader.headers import header
from taintcrawl.downloader.options import FetchMode, FetchOptions
from taintcrawl.failures import Cause
from taintcrawl.steps.model import Step

_TIMERS, _FLATTEN = (files(__package__).joinpath(name).read_text() for name in ("timers.js", "flatten.js"))
_HAS_TIMER = 'milliseconds => window[Symbol.for("taintcrawl.hasTimerWithin")]?.(milliseconds)'
_QUIET_SECONDS = 0.5
_POLL_SECONDS = 0.1
_TIME_TO_READ = 2.0  # seconds that every wait leaves of the request's time limit
# As multiples of TAINTCRAWL_SETTLE_SECONDS.
_FIRST_LOOK, _PATIENT_LOOK = 2, 6


class Rendered(NamedTuple):
    url: str
    body: bytes
    content_type: str
    set_cookies: tuple[str, ...]
    failed_requests: tuple[FailedRequest, ...]


class Tab:
    def __init__(self, page: Page, relay: Relay, config: Config) -> None:
        self._page = page
        self._relay = relay
        self._config = config
        self._deadline = time.monotonic() + max(
            config.request_timeout - _TIME_TO_READ, config.request_timeout / 2
        )

    async def load(self, url: str, options: FetchOptions) -> Rendered:
        rendering, settle = options.rendering, self._config.settle_seconds
        assert rendering
        await self._page.add_init_script(_TIMERS)
        await self._page.goto(
            url + (rendering.fragment and f"#{rendering.fragment}"), wait_until="commit", timeout=0
        )
        for step in rendering.leg.actions:
            if step.name != "wait":  # a button may be there before the script that serves it
                await self._settle(settle)
            await self._act(step)
        if rendering.leg.ends_with_wait:
            content = await self._settle(settle)
        elif options.mode is FetchMode.NO_CACHE:
            content = await self._settle(_PATIENT_LOOK * settle, at_least=settle, for_timers=True)
        else:
            content = await self._settle(_FIRST_LOOK * settle, for_timers=True)
        return await self._result(content)

    async def _act(self, step: Step) -> None:
        deadline = min(time.monotonic() + _PATIENT_LOOK * self._config.settle_seconds, self._deadline)
        while True:
            self._raise_any_fault()
            try:
                return await attempt(self._page, step, self._config, explain=time.monotonic() >= deadline)
            except MissingTargetError as missing:
                if missing.detail:
                    # It may be missing only because its data could not be had just now.
                    transient = next((each for each in self._relay.failed if each.is_transient), None)
                    because = f"; {transient.url} failed: {transient.detail}" if transient else ""
                    cause = Cause.UNREACHABLE if transient else Cause.FOLLOW_FAILED
                    raise FetchError(cause, missing.detail + because) from None
            await asyncio.sleep(_POLL_SECONDS)

    async def _settle(self, longest: float, *, at_least: float = 0, for_timers: bool = False) -> str:
        """The page once it has stopped loading and changing. One with a clock never does, hence `longest`."""
        began, content = time.monotonic(), None
        deadline = min(began + longest, self._deadline)
        while True:
            requests, earlier = self._relay.requests, content
            await asyncio.sleep(_QUIET_SECONDS)
            self._raise_any_fault()
            if self._relay.is_busy:
                continue
            try:
                content = await _html_of(self._page.main_frame)
            except Error:  # it is between two documents
                if self._page.is_closed():
                    raise
                continue
            now = time.monotonic()
            is_quiet = content == earlier and requests == self._relay.requests and now >= began + at_least
            if now >= deadline or (is_quiet and not (for_timers and await self._has_timer(deadline - now))):
                return content

    async def _has_timer(self, seconds: float) -> bool:
        try:
            return any([await frame.evaluate(_HAS_TIMER, seconds * 1000) for frame in self._page.frames])
        except Error:
            return True

    def _raise_any_fault(self) -> None:
        if self._relay.fault:
            raise self._relay.fault

    async def _result(self, content: str) -> Rendered:
        if file := self._relay.file:
            url, body, content_type = resolve_url(file.url), file.body, header(file, b"Content-Type") or ""
        else:
            url, body, content_type = (
                resolve_url(self._page.url),
                content.encode(errors="replace"),
                "text/html; charset=utf-8",
            )
        if url is None:
            raise FetchError(Cause.UNREACHABLE, "the browser ended on no web page")
        if len(body) > self._config.max_response_bytes:
            raise too_large(self._config.max_response_bytes)
        cookies = tuple(
            f"{each['name']}={each['value']}; Path={each['path']}"
            + (f"; Domain={each['domain']}" if each["domain"].startswith(".") else "")
            + ("; Secure" if each["secure"] else "")
            for each in await self._page.context.cookies()
            if host_of(url) == each["domain"] or f".{host_of(url)}".endswith(each["domain"])
        )
        return Rendered(url, body, content_type, cookies, tuple(sorted(self._relay.failed, key=repr)))


async def _html_of(frame: Frame) -> str:
    inner = []
    for child in frame.child_frames:
        with suppress(Error):  # it has just been taken out
            if not child.url.startswith("chrome-error:"):
                inner.append([await child.frame_element(), await _html_of(child)])
    flattened: str | None = await frame.evaluate(
        _FLATTEN, [inner, frame.parent_frame is not None, LOOKS_BY_RULE]
    )
    return await frame.content() if flattened is None else flattened
