"""A crawl's writes, gathered into transactions that each hold whole results."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace
from sqlalchemy import Connection

from taintcrawl.checking.addresses import lying_urls
from taintcrawl.checking.state import StoredDirective
from taintcrawl.checking.validators import CachedResponse, credible_date
from taintcrawl.documents.urls import host_of
from taintcrawl.errors import StoreBusyError
from taintcrawl.records import CheckResult
from taintcrawl.store import database as databases
from taintcrawl.store import snapshots
from taintcrawl.store.database import Database
from taintcrawl.store.results import FROM_CACHE, OVERTAKEN, Checked, record_checks, unrecorded
from taintcrawl.store.robots import save_robots
from taintcrawl.store.source_notes import load_lies

FLUSH_SECONDS = 0.5
_MOST_BYTES = 8_000_000
_MOST_CHECKS = 10_000
_RECENT_BYTES = 32_000_000  # all open requests can be answered before the first is read
# The event loop stands still while it waits for another writer, and requests would time out meanwhile.
_BRIEF_WAIT = 0.1
_LIES_KEPT_SECONDS = 60  # as another process may catch one


class WriteBuffer:
    """`announce` is told of results once they are committed, and `abort` of a write that has failed."""

    def __init__(
        self,
        database: Database,
        announce: Callable[[list[CheckResult], Sequence[int]], None],
        abort: Callable[[BaseException], None],
    ) -> None:
        self._database = database
        self._announce = announce
        self._abort = abort
        self._timer: asyncio.TimerHandle | None = None
        self._is_broken = False
        self._busy_since: float | None = None
        self._preloaded: dict[str, CachedResponse | None] = {}
        # Not waiting to be written, but about to be read.
        self._recent: OrderedDict[str, bytes] = OrderedDict()
        self._recent_bytes = 0
        self._lies: dict[str, dict[str, float]] = {}
        self._lies_loaded_at = float("-inf")
        self._reset()

    def _reset(self) -> None:
        self._bodies: dict[str, bytes] = {}
        self._body_bytes = 0
        self._responses: dict[str, CachedResponse] = {}
        self._versions: list[snapshots.Version] = []
        self._redirects: dict[str, str] = {}
        self._robots: dict[str, bytes] = {}
        self._checks: list[Checked] = []
        self._unrecorded: dict[int, CheckResult] = {}
        self._steps: list[Callable[[Connection], None]] = []

    def body(self, snapshot: str) -> bytes | None:
        if body := self._bodies.get(snapshot) or self._recent.get(snapshot):
            return body
        with self._database.read() as connection:
            return snapshots.load_body(connection, snapshot)

    def preload(self, connection: Connection, addresses: Iterable[str]) -> None:
        """Look up in one query the addresses that are about to be asked for."""
        if len(self._preloaded) > _MOST_CHECKS:  # those that a shared answer made needless
            self._preloaded.clear()
        wanted: dict[str, CachedResponse | None] = dict.fromkeys(addresses)
        self._preloaded |= wanted | snapshots.load_cached(connection, wanted)

    def cached_response(self, address: str) -> CachedResponse | None:
        if address in self._responses:
            return self._responses[address]
        if address in self._preloaded:
            return self._preloaded.pop(address)
        with self._database.read() as connection:
            return snapshots.load_cached(connection, [address]).get(address)

    def lies_of(self, url: str) -> dict[str, float]:
        """The URLs on its host that have changed under the same validators, and when each was caught."""
        if time.monotonic() - self._lies_loaded_at > _LIES_KEPT_SECONDS:
            with self._database.read() as connection:
                self._lies, self._lies_loaded_at = load_lies(connection), time.monotonic()
        return self._lies.get(host_of(url), {}) if self._lies else {}

    def add_response(
        self, address: str, url: str, latest: CachedResponse, earlier: CachedResponse | None, body: bytes
    ) -> None:
        """Store a full answer under `address`. With another body or type it is a new version of `url`."""
        if earlier is None or (earlier.snapshot, earlier.content_type) != (
            latest.snapshot,
            latest.content_type,
        ):
            version = snapshots.Version(
                url, latest.snapshot, latest.content_type, latest.fetched_at, credible_date(latest)
            )
            self._versions.append(version)
            self.add_body(latest.snapshot, body)
        elif (
            not (latest.etag or latest.modified) and replace(latest, fetched_at=earlier.fetched_at) == earlier
        ):
            return  # with no validators, the time of the last GET decides nothing
        self.add_cached_response(address, latest)

    def add_cached_response(self, address: str, response: CachedResponse) -> None:
        self._responses[address] = response
        self._flush_soon()

    def add_body(self, snapshot: str, body: bytes) -> None:
        self._bodies[snapshot] = body
        self._body_bytes += len(body)
        self._flush_soon()

    def remember(self, snapshot: str, body: bytes) -> None:
        """Keep a body at hand for a while, without storing it."""
        if snapshot not in self._recent:
            self._recent[snapshot] = body
            self._recent_bytes += len(body)
        while self._recent_bytes > _RECENT_BYTES and len(self._recent) > 1:
            self._recent_bytes -= len(self._recent.popitem(last=False)[1])

    def add_redirect(self, url: str, target: str) -> None:
        self._redirects[url] = target
        self._flush_soon()

    def add_robots(self, origin: str, body: bytes) -> None:
        self._robots[origin] = body
        self._flush_soon()

    def add_check(self, check: Checked) -> None:
        if check.is_from_cache:
            self._unrecorded[check.stored.id] = unrecorded(check.stored, FROM_CACHE)
        else:
            self._checks.append(check)
        self._flush_soon()

    def add_overtaken(self, stored: StoredDirective) -> None:
        self._unrecorded[stored.id] = unrecorded(stored, OVERTAKEN)
        self._flush_soon()

    def add_step(self, step: Callable[[Connection], None]) -> None:
        """Run any other write in the next transaction, after the snapshots fetched so far."""
        self._steps.append(step)
        self._flush_soon()

    async def wait_for_room(self) -> None:
        """While another writer holds the store, only so much work may pile up."""
        while not self._is_broken and (self._body_bytes > _MOST_BYTES or len(self._checks) > _MOST_CHECKS):
            await asyncio.sleep(FLUSH_SECONDS)

    async def commit(self, patience: float | None = None) -> None:
        """Write all that waits. `patience` is how many seconds another writer may hold the store."""
        while not self._flush(patience):
            await asyncio.sleep(_BRIEF_WAIT)

    async def close(self, patience: float | None) -> None:
        try:
            await self.commit(patience)
        finally:
            self._is_broken = True

    def _flush(self, patience: float | None = None) -> bool:
        """False if another writer holds the store, so that it must be tried again."""
        if self._timer is None or self._is_broken:
            return True
        self._is_broken = True  # until the commit: later results may depend on these snapshots
        try:
            with self._database.write(wait=_BRIEF_WAIT) as connection:
                results = self._write(connection)
        except StoreBusyError:
            self._busy_since = self._busy_since or time.monotonic()
            if time.monotonic() - self._busy_since > (patience or databases.LOCK_WAIT_SECONDS):
                raise
            self._is_broken = False
            return False
        self._timer.cancel()
        self._timer, self._busy_since, self._is_broken = None, None, False
        ids = [*(check.stored.id for check in self._checks), *self._unrecorded]
        if any(lying_urls(check.stored.state, check.seen) for check in self._checks):
            self._lies_loaded_at = float("-inf")
        for address in self._responses:
            self._preloaded.pop(address, None)
        for snapshot, body in self._bodies.items():
            self.remember(snapshot, body)
        self._reset()
        if results:
            self._announce(results, ids)
        return True

    def _write(self, connection: Connection) -> list[CheckResult]:
        now = time.time()
        snapshots.save_bodies(connection, self._bodies)
        snapshots.add_versions(connection, self._versions)
        snapshots.save_cached(connection, self._responses_with_bodies(connection))
        snapshots.save_redirects(connection, self._redirects)
        save_robots(connection, self._robots, now)
        results = record_checks(connection, self._checks, now) + list(self._unrecorded.values())
        for step in self._steps:
            step(connection)
        return results

    def _responses_with_bodies(self, connection: Connection) -> dict[str, CachedResponse]:
        """Another crawl and a prune may have dropped a body, which is stored again only if it looks new."""
        earlier = {each.snapshot for each in self._responses.values()} - self._bodies.keys()
        dropped = earlier - snapshots.snapshot_sizes(connection, earlier).keys()
        return {address: each for address, each in self._responses.items() if each.snapshot not in dropped}

    def _flush_soon(self) -> None:
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(FLUSH_SECONDS, self._flush_or_abort)
        if self._body_bytes > _MOST_BYTES and self._busy_since is None:
            self._flush_or_abort()

    def _flush_or_abort(self) -> None:
        try:
            if not self._flush() and self._timer:
                self._timer.cancel()
                self._timer = asyncio.get_running_loop().call_later(FLUSH_SECONDS, self._flush_or_abort)
        except Exception as fault:
            self._abort(fault)
