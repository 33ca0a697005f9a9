"""One run of one directive's chain: what to ask for next, given what has come back."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec.structs import replace
from scrapy import Request
from scrapy.http import Response

from taintcrawl.checking import stages
from taintcrawl.checking.model import Cause, CheckFailedError
from taintcrawl.checking.stages import Check
from taintcrawl.checking.state import Failure, Hop, StoredDirective
from taintcrawl.checking.verdict import REFUSED_STATUSES
from taintcrawl.downloader.documents import hop_of, permanent_address
from taintcrawl.downloader.errors import FetchError, document_error
from taintcrawl.downloader.options import (
    DOCUMENT,
    HOST,
    FetchMode,
    FetchOptions,
    Rendering,
    is_from_http_cache,
    link_request,
)
from taintcrawl.downloader.session import ChainSession
from taintcrawl.extensions.readings import failure_of
from taintcrawl.extensions.store import StoreExtension
from taintcrawl.spiders.bounded import Work
from taintcrawl.spiders.paging import Paging
from taintcrawl.steps.model import Link
from taintcrawl.steps.route import Leg
from taintcrawl.store.results import Checked, failed_check


class Round(NamedTuple):
    """Checks that were planned together, and so may share answers."""

    began: float  # in seconds since 1970
    since: float  # the same on the monotonic clock
    force: bool = False

    @classmethod
    def now(cls, *, force: bool = False) -> "Round":
        return cls(time.time(), time.monotonic(), force)


class Turn(NamedTuple):
    """A directive in its host's queue."""

    id: int
    round: Round
    doubted: frozenset[int] | None = None  # for a recheck, the hops to fetch past all caches
    first_look: tuple[Hop, ...] = ()
    is_from_wiki: bool = False


class ChainRun(Work):
    """`on_end` is given the turn for a recheck, if one is needed."""

    def __init__(
        self,
        stored: StoredDirective,
        turn: Turn,
        store: StoreExtension,
        on_end: Callable[[Turn | None], None],
    ) -> None:
        self.turn = turn
        self._store = store
        self._on_end = on_end
        self._is_admitted = False
        self._lacks_cookies = False
        self.restart(
            stored,
            FetchMode.FULL
            if turn.round.force or stored.directive.browser or stored.directive.route.submits
            else FetchMode.CONDITIONAL,
        )

    def restart(self, stored: StoredDirective, mode: FetchMode) -> None:
        self.check = Check(stored, is_recheck=self.turn.doubted is not None, first_look=self.turn.first_look)
        self.route = stored.directive.route
        self.next_link: Link | None = self.route.first_link(stored.directive.src, stored.directive.fragment)
        self._suffixes = self.route.suffixes(stored.directive.src, 0, stored.directive.fragment)
        self._paging: Paging | None = None
        self._mode = mode
        self._session = ChainSession(stored.directive.src)

    def request(self, meta: dict[str, Any] | None = None, **rest: Any) -> Request:
        """The request for `next_link`."""
        turn, link, index = self.turn, self.next_link, len(self.check.hops)
        assert link
        directive, leg = self.check.stored.directive, self.route.legs[index]
        self._lacks_cookies = self._session.skipped_cookies
        suffixes = self.route.suffixes(directive.src, index, link.fragment)
        rendering = Rendering(suffixes.rendered, link.fragment, leg)
        if self._paging:  # the actions were for its first page
            rendering = replace(rendering, leg=Leg())
        else:
            self._suffixes = suffixes
        options = FetchOptions(
            self._session,
            FetchMode.NO_CACHE if turn.doubted and index in turn.doubted else self._mode,
            turn.round.since,
            fresh_robots=turn.round.force,
            may_post=self._store.sandbox.config.may_post,
            variant=suffixes.fetched,
            is_from_wiki=turn.is_from_wiki,
            rendering=rendering if directive.browser else None,
        )
        return link_request(link, options, meta, **rest)

    async def take_response(self, response: Response, *, may_differ: bool) -> None:
        """`may_differ` says that a project's middleware may have changed the body."""
        check, sandbox = self.check, self._store.sandbox
        check.is_from_cache |= is_from_http_cache(response)
        if not response.meta.get(DOCUMENT) and (error := document_error(response, response.meta.get(HOST))):
            self.take_error(error, response.url)
            return
        hop: Hop | None = self._hop_of(response, may_differ=may_differ)
        if hop and (step := self.route.legs[len(check.hops)].paging):
            hop = await self._take_page(hop, step.argument)
        if hop is None:
            return
        earlier = None if self.turn.round.force else stages.earlier_reading(check, hop, sandbox.config)
        if earlier is None and self._lacks_cookies:
            self.restart(check.stored, FetchMode.FULL)
            return
        self.next_link = await stages.follow(check, hop, earlier, sandbox)
        if self.next_link is None and check.needs_reading:
            await sandbox.admission.acquire()
            self._is_admitted = True

    def _hop_of(self, response: Response, *, may_differ: bool) -> Hop:
        hop = hop_of(response, self._store.buffer, may_differ=may_differ)
        is_redirected_landing = "redirect_urls" in response.meta and not (self.check.hops or self._paging)
        return replace(hop, moved_to=permanent_address(response)) if is_redirected_landing else hop

    async def _take_page(self, page: Hop, selector: str) -> Hop | None:
        """All the pages as one hop, once this is the last of them."""
        paging = self._paging = self._paging or Paging(
            self.check, selector, self._store, reuse=not self.turn.round.force
        )
        if self._lacks_cookies and not paging.earlier_page(page):
            self.restart(self.check.stored, FetchMode.FULL)
            return None
        try:
            self.next_link = await paging.add(page)
            if self.next_link is None:
                self._paging = None
                return await paging.joined(self._suffixes.joined)
        except CheckFailedError as error:
            self.next_link = None
            self.check.hops.append(page)
            await stages.fail(self.check, error, self._store.sandbox)
        return None

    async def take_if_unchanged(self, response: Response) -> bool:
        """Like take_response, but only if these are the baseline's bytes, so that nothing need be read."""
        check, sandbox = self.check, self._store.sandbox
        if not response.meta.get(DOCUMENT):
            return False
        hop = self._hop_of(response, may_differ=False)
        if earlier := stages.earlier_reading(check, hop, sandbox.config):
            self.next_link = await stages.follow(check, hop, earlier, sandbox)
        return earlier is not None

    def take_error(self, error: FetchError, url: str) -> None:
        session = self._session
        # A GET that was skipped may have cost a cookie that was needed.
        if session.skipped_cookies or (session.skipped_get and error.status in REFUSED_STATUSES):
            self.restart(self.check.stored, FetchMode.FULL)
            return
        self.check.failure, self.next_link = failure_of(error, url, len(self.check.hops)), None

    def record(self, checked: Checked) -> None:
        checked.began = self.turn.round.began
        self._store.buffer.add_check(checked)
        self._end(None)

    def recheck(self, hops: frozenset[int]) -> None:
        self._end(self.turn._replace(doubted=hops, first_look=tuple(self.check.hops)))

    def fail(self, detail: str) -> None:
        stored = self.check.stored
        self.record(
            failed_check(
                stored,
                Failure(
                    Cause.UNREACHABLE,
                    detail,
                    self.next_link.url if self.next_link else stored.directive.src,
                    0,
                ),
            )
        )

    def _end(self, recheck: Turn | None) -> None:
        self.is_ended = True
        if self._is_admitted:
            self._store.sandbox.admission.release()
        self._on_end(recheck)
