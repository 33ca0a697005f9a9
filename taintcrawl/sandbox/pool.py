"""The crawler's side of the workers. None is started until a document has to be read."""

import asyncio
import os
import pickle
import signal
from collections import OrderedDict, deque
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from taintcrawl.checking.model import Cause, CheckFailedError
from taintcrawl.config import Config
from taintcrawl.sandbox.frames import HEADER, LARGE_BODY, DocumentKey, Reply, frame
from taintcrawl.sandbox.process import obtain, release

T = TypeVar("T")

_MOST_WORKERS = 4
_MOST_STALLED = 8
_STALL_SECONDS = 0.5  # of the worker's processor time: on a busy machine, more workers would not help
_BYTES_READ_PER_SECOND = 2_000_000  # a slow guess, so that a large document is not taken for a stall
_MOST_BYTES_IN_TWO = 40_000_000
_OPEN_CALLS = 32  # few enough that a document is still cached for its directive's next step


class Stored(Protocol):
    """A hop, or anything else that names a snapshot."""

    @property
    def snapshot(self) -> str: ...
    @property
    def content_type(self) -> str: ...
    @property
    def url(self) -> str: ...


@dataclass(slots=True)
class _Call:
    function: Callable[..., Any]
    keys: list[DocumentKey]
    arguments: tuple[Any, ...]
    answer: asyncio.Future[Any]
    size: int = 0
    is_cold: bool = False  # the first on its document in that worker, so it pays for the parse
    is_moved: bool = False  # to another worker


class Sandbox:
    """Calls `function(*documents, *arguments)` in a worker. The same body always goes to the same one."""

    def __init__(self, config: Config, load_body: Callable[[str], bytes | None]) -> None:
        self.config = config
        self.load_body = load_body
        self.parses = 0
        self.admission = asyncio.Semaphore(_OPEN_CALLS)
        self._places: list[_Worker | None] = [None] * max(1, min(_MOST_WORKERS, (os.cpu_count() or 1) - 1))
        self._alive: set[_Worker] = set()
        self.suspects: set[DocumentKey] = set()  # documents on which a worker has died

    async def run(self, function: Callable[..., T], documents: Sequence[Stored], *arguments: Any) -> T:
        """Raises CheckFailedError for whatever went wrong, limits included."""
        keys = [DocumentKey(each.snapshot, each.content_type, each.url) for each in documents]
        call = _Call(function, keys, arguments, asyncio.get_running_loop().create_future())
        self.submit(call)
        result: T = await call.answer
        return result

    def submit(self, call: _Call) -> None:
        place = int(call.keys[0].snapshot[:4], 16) % len(self._places) if call.keys else 0
        worker = next((each for each in self._alive if each.is_parsing_for(call)), self._places[place])
        if worker is None:
            worker = self._places[place] = _Worker(self)
            self._alive.add(worker)
        worker.send(call)

    def has_room_for_another(self) -> bool:
        return len(self._alive) < len(self._places) + _MOST_STALLED

    def replace(self, worker: "_Worker", waiting: Sequence[_Call]) -> None:
        """Give a stalled or dead worker's place, and the calls behind its current one, to a new worker."""
        self._places = [None if each is worker else each for each in self._places]
        for call in waiting:
            if not call.answer.done():
                self.submit(call)

    def forget(self, worker: "_Worker") -> None:
        self._alive.discard(worker)

    async def close(self) -> None:
        workers = list(self._alive)
        for worker in workers:
            worker.task.cancel()
        await asyncio.gather(*(worker.task for worker in workers), return_exceptions=True)
        for worker in self._alive.intersection(workers):
            worker.end()


class _Worker:
    def __init__(self, pool: Sandbox) -> None:
        self.pool = pool
        self.calls: deque[_Call] = deque()
        self.cache: OrderedDict[DocumentKey, int] = OrderedDict()
        self.cache_bytes = 0
        self.unsent = [frame(None)]  # has the process forget what an earlier crawl sent it
        self.writer: asyncio.StreamWriter | None = None
        self.watchdog: asyncio.TimerHandle | None = None
        self.retired = False
        self.process = obtain(pool.config)
        self.task = asyncio.create_task(self._listen())

    def send(self, call: _Call) -> None:
        sent = {}
        for key in call.keys:
            if key in self.cache:
                self.cache.move_to_end(key)
            elif (body := self.pool.load_body(key.snapshot)) is not None:
                sent[key] = body
            else:
                call.answer.set_exception(CheckFailedError(Cause.UNREACHABLE, "its snapshot has been pruned"))
                return
        for key, body in sent.items():
            self.cache[key] = len(body) + 2000  # even an empty tree has a cost
            self.cache_bytes += self.cache[key]
        forgotten = []
        # A check may come back to the version before, which is kept unless it is too large.
        fewest = max(len(call.keys), 1 if self.cache_bytes > _MOST_BYTES_IN_TWO else 2)
        while self.cache_bytes > LARGE_BODY and len(self.cache) > fewest:
            key, size = self.cache.popitem(last=False)
            self.cache_bytes -= size
            forgotten.append(key)
        call.is_cold = bool(sent)
        call.size = sum(self.cache[key] for key in call.keys)
        self.calls.append(call)
        message = frame((call.function, call.keys, call.arguments, sent, forgotten))
        if self.writer is None:
            self.unsent.append(message)
        else:
            self.writer.write(message)
            if len(self.calls) == 1:
                self._watch()

    def is_parsing_for(self, call: _Call) -> bool:
        """Whether it is just now parsing the call's document, which another worker could do no sooner."""
        if not (self.calls and self.calls[0].is_cold and call.keys and call.keys[-1] in self.calls[0].keys):
            return False
        return call.keys[-1] not in self.pool.suspects and self.process.child.returncode is None

    def end(self) -> None:
        if self.watchdog:
            self.watchdog.cancel()
        if self.process.is_ready and not self.calls and self.process.child.poll() is None:
            release(self.process)
        else:
            self.process.end()
        self.pool.forget(self)

    async def _listen(self) -> None:
        reader, writer = await asyncio.open_unix_connection(sock=self.process.channel.dup())
        try:
            if not self.process.is_ready:
                self.process.cpu_seconds = await _read(reader)
                self.process.is_ready = True
            self.writer = writer
            writer.writelines(self.unsent)
            self.unsent.clear()
            while not self.retired or not all(call.is_moved for call in self.calls):
                self._watch()
                reply: Reply = await _read(reader)
                self.pool.parses += reply.parses
                self.process.cpu_seconds = reply.cpu_seconds
                _settle(self.calls.popleft(), reply.result, reply.error)
        except (asyncio.IncompleteReadError, ConnectionError):
            self._on_worker_exit()
        finally:
            writer.transport.abort()
        self.end()

    def _watch(self) -> None:
        if self.watchdog:
            self.watchdog.cancel()
        if self.calls:
            self.watchdog = asyncio.get_running_loop().call_later(_STALL_SECONDS, self._look_for_stall)

    def _look_for_stall(self) -> None:
        """A slow call keeps this worker, and those that it holds up get another."""
        first, *waiting = self.calls
        held_up = [call for call in waiting if not (call.is_moved or self.is_parsing_for(call))]
        patience = _STALL_SECONDS + first.size / _BYTES_READ_PER_SECOND
        if held_up and self.pool.has_room_for_another() and self.process.cpu_seconds_since_reply() > patience:
            self.retired = True
            self._give_up(held_up)
        self._watch()

    def _give_up(self, calls: Sequence[_Call]) -> None:
        """They have been sent here too, so this worker ends once only such calls are left."""
        copies = [copy(call) for call in calls if not call.is_moved]
        for call in calls:
            call.is_moved = True
        self.pool.replace(self, copies)

    def _on_worker_exit(self) -> None:
        self.retired = True
        status, config = self.process.child.wait(), self.pool.config
        if status == -signal.SIGPROF:
            detail = f"a selector ran for over {config.selector_timeout:g} s (TAINTCRAWL_SELECTOR_TIMEOUT)"
            error = CheckFailedError(Cause.BLOCKED, detail)
        elif status == -signal.SIGVTALRM:
            detail = f"reading it took over {config.parse_timeout:g} s (TAINTCRAWL_PARSE_TIMEOUT)"
            error = CheckFailedError(Cause.BLOCKED, detail)
        else:
            error = CheckFailedError(Cause.UNREACHABLE, f"the process reading it ended with status {status}")
        if self.calls:
            self.pool.suspects.update(self.calls[0].keys)
            _settle(self.calls.popleft(), None, error)
        self._give_up(list(self.calls))


async def _read(reader: asyncio.StreamReader) -> Any:
    (size,) = HEADER.unpack(await reader.readexactly(HEADER.size))
    return pickle.loads(await reader.readexactly(size))


def _settle(call: _Call, result: Any, error: Exception | None) -> None:
    if call.answer.done():
        return
    if error:
        call.answer.set_exception(error)
    else:
        call.answer.set_result(result)
