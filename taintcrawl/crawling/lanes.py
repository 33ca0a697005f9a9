"""Running many jobs at once, with the hosts taking turns so that none can starve the rest."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Callable, Coroutine, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

T = TypeVar("T")
# Waiting this long for more places to come free lets one query load many jobs.
_GATHER_SECONDS = 0.005


@dataclass(slots=True)
class _Lane:
    ids: Iterator[int]
    running: int = 0


async def run_in_lanes(
    ids_by_host: Mapping[str, Sequence[int]],
    load: Callable[[list[int]], Mapping[int, T]],
    work: Callable[[T], Coroutine[Any, Any, None]],
    *,
    total: int,
    per_host: int,
    deadline: float = math.inf,
) -> None:
    """Load and work on every id, starting none after `deadline` on the monotonic clock.

    One that `load` no longer finds is skipped. A failure cancels the rest.
    """
    ready = deque(_Lane(iter(ids)) for ids in ids_by_host.values())
    running: set[asyncio.Task[None]] = set()
    faults: list[BaseException] = []
    freed = asyncio.Event()

    def release(lane: _Lane, task: asyncio.Task[None] | None = None) -> None:
        if task:
            running.discard(task)
            if not task.cancelled() and (fault := task.exception()):
                faults.append(fault)
        if lane.running == per_host:
            ready.append(lane)
        lane.running -= 1
        freed.set()

    try:
        while (ready or running) and not faults:
            freed.clear()
            if time.monotonic() > deadline:
                ready.clear()
            taken = _take(ready, total - len(running), per_host)
            jobs = load(list(taken)) if taken else {}
            for job_id, lane in taken.items():
                if job_id in jobs:
                    task = asyncio.create_task(work(jobs[job_id]))
                    running.add(task)
                    task.add_done_callback(partial(release, lane))
                else:
                    release(lane)
            if running:
                await freed.wait()
            if running:
                await asyncio.sleep(_GATHER_SECONDS)
    finally:
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)
    if faults:
        raise faults[0]


def _take(ready: deque[_Lane], places: int, per_host: int) -> dict[int, _Lane]:
    taken: dict[int, _Lane] = {}
    while ready and len(taken) < places:
        lane = ready.popleft()
        job_id = next(lane.ids, None)
        if job_id is not None:
            taken[job_id] = lane
            lane.running += 1
            if lane.running < per_host:
                ready.append(lane)
    return taken
