"""Dry runs: the real crawl, on a store in memory that is thrown away."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from msgspec import structs
from scrapy.signals import item_scraped

from taintcrawl.authoring.noise import Noise
from taintcrawl.authoring.suggestions import Suggestion, ranked_by_history, suggest_directives
from taintcrawl.checking.hops import noise_in
from taintcrawl.checking.model import CheckFailedError
from taintcrawl.checking.state import Hop, Observation
from taintcrawl.checking.verdict import as_judged, judge
from taintcrawl.config import Config
from taintcrawl.directives.model import Directive
from taintcrawl.errors import TaintcrawlError
from taintcrawl.items import CheckItem
from taintcrawl.sandbox.pool import Sandbox
from taintcrawl.services.runner import Listeners, crawl_settings, run_spider
from taintcrawl.spiders.chain import ChainSpider, Plan
from taintcrawl.spiders.run import Turn
from taintcrawl.steps.route import BROWSER
from taintcrawl.steps.suggest import lasting_follow
from taintcrawl.store.database import Database
from taintcrawl.store.directives import replace_directives
from taintcrawl.store.offline import with_sandbox
from taintcrawl.store.snapshots import versions_of

# A dry run goes through the project's middlewares, like a check, but gives it nothing to store.
_NO_OUTPUT: dict[str, Any] = {"ITEM_PIPELINES": {}, "FEEDS": {}}
T = TypeVar("T")

_VERSIONS_TRIED = 6
NOISE_FETCHES = 3
_NOISE_PAUSE = 1.1  # so that a clock with seconds has moved


@dataclass(frozen=True, slots=True)
class NoisyHop:
    url: str
    noise: list[Noise]


class _TrialSpider(ChainSpider):
    name = "trial"
    once = is_from_wiki = False

    def plan(self) -> Plan:
        return self.stored_ids()

    def adapted(self, turn: Turn) -> Turn:
        doubted = frozenset[int]() if self.once else turn.doubted
        return turn._replace(doubted=doubted, is_from_wiki=self.is_from_wiki)


def check_scratch(
    scratch: Database,
    config: Config,
    listeners: Listeners | None = None,
    *,
    once: bool = False,
    is_from_wiki: bool = False,
) -> None:
    """Check every directive of a store from Database.scratch(). Nobody is notified, and nothing exported.

    With `once`, no finding is rechecked.
    """
    settings = crawl_settings(config)
    settings.setdict(_NO_OUTPUT, priority="cmdline")
    run_spider(_TrialSpider, scratch, settings, listeners, force=True, once=once, is_from_wiki=is_from_wiki)


def run_trial(scratch: Database, config: Config, directive: Directive) -> Observation:
    """Run a directive from nothing. Its hops' bodies are left in `scratch`, from Database.scratch()."""
    with scratch.write() as connection:
        replace_directives(connection, {"Trial": []}, time.time())
        replace_directives(connection, {"Trial": [replace(directive, dst=None)]}, time.time())
    items: list[CheckItem] = []
    check_scratch(scratch, config, {item_scraped: lambda item: items.append(item)})
    if not (items and items[0].checker):
        raise TaintcrawlError("a component of the Scrapy project ended the run before it had a result")
    check = items[0].checker.check
    seen = check.observation()
    # The scratch store has no templates.
    stored = structs.replace(check.stored, lacks_template=False)
    return as_judged(seen, judge(stored, seen, time.time()))


def trial_record(seen: Observation) -> dict[str, Any]:
    """A run as `try --json` prints it. A hop that could not be fetched is listed too."""
    hops = [{"url": hop.url, "link": hop.followed and hop.followed.link.label} for hop in seen.hops]
    failure, items = seen.failure, list(seen.values.items) if seen.values else []
    if failure and failure.hop == len(hops):
        hops.append({"url": failure.url, "link": None})
    return {
        "hops": hops,
        "values": [] if failure else items,
        "held": items if failure and items else None,
        "cause": failure and failure.cause.value,
        "detail": failure and failure.detail,
    }


def fetch_page(scratch: Database, config: Config, directive: Directive) -> Hop:
    """The page that a directive's chain ends on."""
    return _whole_chain(scratch, config, directive)[-1]


def suggest(
    database: Database, config: Config, chain: Directive, value: str, near: str = ""
) -> list[Suggestion]:
    """Directives that read `value` at the end of the chain, best first, and tried on its stored versions."""
    with Database.scratch() as scratch:
        *before, page = _whole_chain(scratch, config, chain)
        with database.read() as connection:
            stored = versions_of(connection, page.url + BROWSER * chain.browser)[-_VERSIONS_TRIED:]
        earlier = [
            Hop(page.url, each.snapshot, each.content_type)
            for each in stored
            if each.snapshot != page.snapshot
        ]

        async def work(sandbox: Sandbox) -> list[Suggestion]:
            lasting = chain
            for index, (hop, leg) in enumerate(zip(before, chain.route.legs, strict=False)):
                if leg.exit and leg.exit.name == "follow":
                    follow = await sandbox.run(lasting_follow, [hop], leg.exit.argument)
                    lasting = lasting.with_follow(index, follow)
            found = await sandbox.run(suggest_directives, [page], lasting, value, near)
            with suppress(CheckFailedError):  # an old version that cannot be read leaves the order as it is
                found = await sandbox.run(ranked_by_history, [*earlier, page], found) if earlier else found
            return found

        try:
            return with_sandbox(scratch, config, work, also=database)
        except CheckFailedError as error:
            raise TaintcrawlError(f"{page.url}: {error.detail}") from None


def read_page(config: Config, chain: Directive, function: Callable[..., T], *arguments: Any) -> T:
    """`function(document, *arguments)` in a worker, for the page that the chain ends on."""
    with Database.scratch() as scratch:
        page = fetch_page(scratch, config, chain)
        try:
            return with_sandbox(scratch, config, lambda sandbox: sandbox.run(function, [page], *arguments))
        except CheckFailedError as error:
            raise TaintcrawlError(f"{page.url}: {error.detail}") from None


def measure_noise(config: Config, directive: Directive) -> list[NoisyHop]:
    """Fetch a chain several times, and find on each hop what differs every time."""
    with Database.scratch() as scratch:
        runs = [_whole_chain(scratch, config, directive)]
        while len(runs) < NOISE_FETCHES:
            time.sleep(max(_NOISE_PAUSE, config.delay))
            runs.append(_whole_chain(scratch, config, directive))

        async def search(sandbox: Sandbox) -> list[NoisyHop]:
            return [
                NoisyHop(
                    hops[0].url, await sandbox.run(noise_in, hops, directive, index == directive.last_hop)
                )
                for index, hops in enumerate(zip(*runs, strict=True))
            ]

        try:
            return with_sandbox(scratch, config, search)
        except CheckFailedError as error:
            raise TaintcrawlError(f"{directive.src}: {error.detail}") from None


def _whole_chain(scratch: Database, config: Config, directive: Directive) -> tuple[Hop, ...]:
    seen = run_trial(scratch, config, directive.without_reading())
    if seen.failure:
        raise TaintcrawlError(f"{seen.failure.url}: {seen.failure.detail}")
    return seen.hops
