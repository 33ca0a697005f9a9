"""The base of the spiders that check directives. Each hop is a request, and a callback finds the next."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, Self

from itemadapter import ItemAdapter
from msgspec.structs import replace
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from taintcrawl.checking import stages
from taintcrawl.checking.state import State, StoredDirective
from taintcrawl.checking.verdict import judge
from taintcrawl.downloader.errors import StoppedError, as_fetch_error
from taintcrawl.downloader.options import FORCE
from taintcrawl.extensions.stop import abort
from taintcrawl.extensions.store import checks_planned
from taintcrawl.items import CheckItem, outcome_fields
from taintcrawl.spiders.bounded import WORK, BoundedSpider, is_true
from taintcrawl.spiders.lanes import Lanes
from taintcrawl.spiders.run import ChainRun, Round, Turn
from taintcrawl.store.results import Checked, expected_result
from taintcrawl.store.stored_directives import ids_by_host, ids_from_wiki, load_directives

Plan = Mapping[str, Sequence[int]]  # the ids of directives, by host

# Waiting this long for more places to come free lets one query load many directives.
_GATHER_SECONDS = 0.005


class ChainSpider(BoundedSpider):
    """Takes `-a force=1`, which makes every request a full GET."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._ready: deque[ChainRun] = deque()
        # Runs that submit a form go one by one on each host: under a login they share the server's session.
        self._form_queues: dict[str, deque[ChainRun]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        if is_true(kwargs.pop("force", "")):
            crawler.settings.set(FORCE, True, "spider")
        return super().from_crawler(crawler, *args, **kwargs)

    def plan(self) -> Plan:
        """What to check."""
        raise NotImplementedError

    def stored_ids(self, sources: Sequence[str] = (), *, due: bool = False) -> Plan:
        with self.taintcrawl_store.database.read() as connection:
            return ids_by_host(connection, sources=sources, due_by=time.time() if due else None)

    async def planned_requests(self) -> AsyncIterator[Request]:
        self.enqueue(self.plan())
        while True:
            await self.taintcrawl_store.buffer.wait_for_room()
            self._begin_runs()
            while self._ready:
                yield self._next_output(self._ready.popleft())
            if self.is_finished():
                return
            await self.wait_until_woken()
            if not self._lanes.is_empty:
                await asyncio.sleep(_GATHER_SECONDS)

    def enqueue(self, plan: Plan) -> None:
        """Begin a round."""
        self.crawler.signals.send_catch_log(checks_planned, count=sum(map(len, plan.values())))
        self.add_to_lanes(plan)

    def add_to_lanes(self, plan: Plan) -> None:
        this_round = Round.now(force=self.settings.getbool(FORCE))
        for host, ids in plan.items():
            self._lanes.add(host, map(partial(Turn, round=this_round), ids))

    def is_finished(self) -> bool:
        return self._lanes.is_empty

    def adapted(self, turn: Turn) -> Turn:
        return turn

    def begin(self, run: ChainRun) -> None:
        """Have `start()` yield a run's first request."""
        self._ready.append(run)
        self.wake()

    async def parse_hop(self, response: Response) -> AsyncIterator[Any]:
        """The callback of every hop. It yields the request for the next, or the item for the pipelines."""
        run: ChainRun = response.meta[WORK]
        if run.is_ended:
            return
        try:
            with self.taintcrawl_stop:
                await run.take_response(response, may_differ=self.is_observed)
        except StoppedError:
            return
        except Exception as fault:
            abort(self.crawler, fault)
            return
        yield self.on_its_way(self._next_output(run), response)

    def hop_failed(self, failure: Failure) -> Iterator[Any]:
        request: Request = failure.request  # type: ignore[attr-defined]
        run: ChainRun = request.meta[WORK]
        if failure.value and not (run.is_ended or isinstance(failure.value, StoppedError)):
            run.take_error(as_fetch_error(failure.value), request.url)
            yield self._next_output(run)

    async def preview(self, response: Response, stored: StoredDirective) -> AsyncIterator[Any]:
        """For `scrapy parse`, which runs no pipelines: take `response` for the directive's first hop."""
        stored = replace(stored, state=State())
        run = ChainRun(stored, Turn(0, Round.now(force=True)), self.taintcrawl_store, lambda _: None)
        async for output in self._preview_hop(response, run):
            yield output

    async def _preview_hop(self, response: Response, run: ChainRun) -> AsyncIterator[Any]:
        await run.take_response(response, may_differ=True)
        if run.next_link:
            yield run.request(callback=self._preview_hop, cb_kwargs={"run": run})
            return
        await stages.read(run.check, self.taintcrawl_store.sandbox)
        seen, item = run.check.observation(), self._next_output(run)
        checked = Checked(run.check.stored, seen, judge(run.check.stored, seen, time.time()))
        run.recheck(frozenset())
        result = expected_result(self.taintcrawl_store.database, checked)
        ItemAdapter(item).update(outcome_fields(item, checked, result))
        item.checker = None
        yield item

    @cached_property
    def _lanes(self) -> Lanes[Turn]:
        return Lanes(self.taintcrawl_config.concurrency, self.taintcrawl_config.host_concurrency)

    def _next_output(self, run: ChainRun) -> Any:
        if run.next_link:
            return run.request({WORK: run}, callback=self.parse_hop, errback=self.hop_failed)
        stored = run.check.stored
        item = CheckItem(stored.page, stored.directive.name, stored.source, stored.directive.src)
        item.checker = run
        return item

    def _begin_runs(self) -> None:
        store = self.taintcrawl_store
        while taken := self._lanes.take():
            with store.database.read() as connection:
                loaded = {
                    each.id: each for each in load_directives(connection, [turn.id for _, turn in taken])
                }
                store.buffer.preload(
                    connection, (url for each in loaded.values() for url in _expected_urls(each))
                )
                has_secrets = bool(self.taintcrawl_config.hosts_file)
                from_wiki = ids_from_wiki(connection, loaded) if has_secrets else ()
            for host, turn in taken:
                stored = loaded.get(turn.id)
                if stored and not _is_overtaken(stored, turn.round):
                    own = turn._replace(is_from_wiki=True) if stored.id in from_wiki else turn
                    self._begin_run(host, stored, self.adapted(own))
                    continue
                if stored:
                    store.buffer.add_overtaken(stored)
                self._run_ended(host, None)

    def _begin_run(self, host: str, stored: StoredDirective, turn: Turn) -> None:
        submits = bool(stored.directive.steps) and stored.directive.route.submits
        on_end = partial(self._form_run_ended if submits else self._run_ended, host)
        run = ChainRun(stored, turn, self.taintcrawl_store, on_end)
        if submits:
            self._form_queues.setdefault(host, deque()).append(run)
        if not submits or len(self._form_queues[host]) == 1:
            self.begin(run)

    def _form_run_ended(self, host: str, recheck: Turn | None) -> None:
        queue = self._form_queues[host]
        queue.popleft()
        if queue:
            self.begin(queue[0])
        self._run_ended(host, recheck)

    def _run_ended(self, host: str, recheck: Turn | None) -> None:
        if recheck:
            self._lanes.add(host, [recheck])
        self._lanes.release(host)
        self.wake()


def _expected_urls(stored: StoredDirective) -> tuple[str, ...]:
    return stored.directive.src, *(hop.url for hop in stored.state.baseline)


def _is_overtaken(stored: StoredDirective, this_round: Round) -> bool:
    """Another crawl has checked it since this round began, so an answer that we hold may be the older."""
    return this_round.began < stored.checked_at <= time.time() and not this_round.force
