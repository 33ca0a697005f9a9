"""Running a directive on the stored snapshots, to see how it would have fared."""

import heapq
from bisect import bisect_right
from dataclasses import dataclass

from msgspec.structs import replace

from taintcrawl.checking import stages
from taintcrawl.checking.datasets import settle_check
from taintcrawl.checking.model import Cause
from taintcrawl.checking.stages import Check
from taintcrawl.checking.state import Failure, Hop, Observation, State, StoredDirective
from taintcrawl.checking.verdict import as_judged, judge
from taintcrawl.config import Config
from taintcrawl.directives.model import Directive
from taintcrawl.errors import NotFoundError
from taintcrawl.figures.releases import Dataset
from taintcrawl.sandbox.pool import Sandbox
from taintcrawl.steps.model import Link
from taintcrawl.steps.route import Suffixes
from taintcrawl.store.database import Database
from taintcrawl.store.offline import with_sandbox
from taintcrawl.store.snapshots import Version, redirected_to, versions_of


@dataclass(frozen=True, slots=True)
class Replayed:
    at: float
    seen: Observation


def replay(database: Database, config: Config, directive: Directive) -> list[Replayed]:
    """One entry for each state of the chain that the store has seen, oldest first."""
    return with_sandbox(database, config, lambda sandbox: _Replay(database, directive, sandbox).run())


class _Replay:
    """The stages and the verdict of a real check, with the archive in place of the web."""

    def __init__(self, database: Database, directive: Directive, sandbox: Sandbox) -> None:
        self.database = database
        self.directive = directive
        self.sandbox = sandbox
        self.versions: dict[tuple[str, Suffixes], list[Version]] = {}
        self._first_link = directive.route.first_link(directive.src, directive.fragment)
        self.moments: list[float] = []  # a heap of the times when a URL on the chain changed

    async def run(self) -> list[Replayed]:
        if not self._versions(self._first_link, 0):
            raise NotFoundError(f"the store holds no snapshot of {self.directive.src}; check it first")
        found: list[Replayed] = []
        stored = StoredDirective(0, 0, "", "", self.directive, State())
        dataset = Dataset()
        now, last = float("-inf"), None
        while self.moments:
            if (moment := heapq.heappop(self.moments)) <= now:
                continue
            now, check = moment, await self._check(stored, moment)
            if (chain := [(hop.url, hop.snapshot) for hop in check.hops]) != last:
                if check.release and (settlement := settle_check(check, dataset)):
                    dataset = settlement.applied_to(dataset)
                verdict = judge(check.stored, check.observation(), now)
                stored = replace(stored, state=verdict.state)
                found.append(Replayed(now, as_judged(check.observation(), verdict)))
            last = chain
        return found

    async def _check(self, stored: StoredDirective, now: float) -> Check:
        check = Check(stored)
        link: Link | None = self._first_link
        while link:
            if hop := self._as_of(link, len(check.hops), now):
                earlier = stages.earlier_reading(check, hop, self.sandbox.config)
                link = await stages.follow(check, hop, earlier, self.sandbox)
            else:
                detail = f"the store holds no snapshot of {link.url}"
                check.failure, link = Failure(Cause.UNREACHABLE, detail, link.url, len(check.hops)), None
        await stages.read(check, self.sandbox)
        return check

    def _as_of(self, link: Link, hop: int, now: float) -> Hop | None:
        if not (versions := self._versions(link, hop)):
            return None
        # A page is fetched just after the one that links to it, so its first version stands for before too.
        version = versions[max(bisect_right(versions, now, key=lambda each: each.fetched_at) - 1, 0)]
        return Hop(version.url.partition("#")[0], version.snapshot, version.content_type, version.modified)

    def _versions(self, link: Link, hop: int) -> list[Version]:
        """Of the document as the directive reads it: joined or rendered, if it was."""
        suffixes = self.directive.route.suffixes(self.directive.src, hop, link.fragment)
        if (key := (link.url, suffixes)) not in self.versions:
            with self.database.read() as connection:
                most = self.sandbox.config.max_redirects
                final = redirected_to(connection, link.url + suffixes.fetched, most).partition("#")[0]
                wanted = [suffixes.rendered] if self.directive.browser else []
                wanted = [suffixes.joined] if suffixes.joined else [*wanted, suffixes.fetched]
                self.versions[key] = next(
                    filter(None, (versions_of(connection, final + each) for each in wanted)), []
                )
            for version in self.versions[key]:
                heapq.heappush(self.moments, version.fetched_at)
        return self.versions[key]
