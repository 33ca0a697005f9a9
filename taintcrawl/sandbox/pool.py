"""The crawler's side of the workers. None is started until a document has to be read."""

import asyncio
import os
import pickle
import signal
from collections import OrderedDict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from taintcrawl.checking.model import Cause, CheckFailedError
from taintcrawl.config import Config
from taintcrawl.sandbox.frames import HEADER, DocumentKey, Reply, frame
from taintcrawl.sandbox.process import obtain, release

T = TypeVar("T")

_MOST_WORKERS = 4
_MOST_STALLED = 8
_STALL_SECONDS = 0.5
_BYTES_READ_PER_SECOND = 2_000_000  # a slow guess, so that a large document is not taken for a stall
_SHELF_BYTES = 4_000_000  # of bodies; their trees take some ten times as much
_OPEN_CALLS = 32  # few enough that a document is still on the shelf for its directive's next step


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


class Sandbox:
    """Calls `function(*documents, *arguments)` in a worker. The same body always goes to the same one."""

    def __init__(self, config: Config, load_body: Callable[[str], bytes | None]) -> None:
        self.config = config
        self.load_body = load_body
        self.parses = 0
        self.admission = asyncio.Semaphore(_OPEN_CALLS)
        self._places: list[_Worker | None] = [None] * max(1, min(_MOST_WORKERS, (os.cpu_count() or 1) - 1))
        self._alive: set[_Worker] = set()

    async def run(self, function: Callable[..., T], documents: Sequence[Stored], *arguments: Any) -> T:
        """Raises CheckFailedError for whatever went wrong, limits included."""
        keys = [DocumentKey(each.snapshot, each.content_type, each.url) for each in documents]
        call = _Call(function, keys, arguments, asyncio.get_running_loop().create_future())
        self.submit(call)
        result: T = await call.answer
        return result

    def submit(self, call: _Call) -> None:
        place = int(call.keys[0].snapshot[:4], 16) % len(self._places) if call.keys else 0
        worker = self._places[place]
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
        self.shelf: OrderedDict[DocumentKey, int] = OrderedDict()
        self.shelf_bytes = 0
        self.unsent = [frame(None)]  # has the process forget what an earlier crawl sent it
        self.writer: asyncio.StreamWriter | None = None
        self.watchdog: asyncio.TimerHandle | None = None
        self.retired = False
        self.process = obtain(pool.config)
        self.task = asyncio.create_task(self._listen())

    def send(self, call: _Call) -> None:
        sent = {}
        for key in call.keys:
            if key in self.shelf:
                self.shelf.move_to_end(key)
            elif (body := self.pool.load_body(key.snapshot)) is not None:
                sent[key] = body
            else:
                call.answer.set_exception(CheckFailedError(Cause.UNREACHABLE, "its snapshot has been pruned"))
                return
        for key, body in sent.items():
            self.shelf[key] = len(body) + 2000  # even an empty tree has a cost
            self.shelf_bytes += self.shelf[key]
        forgotten = []
        while self.shelf_bytes > _SHELF_BYTES and len(self.shelf) > max(len(call.keys), 2):
            key, size = self.shelf.popitem(last=False)
            self.shelf_bytes -= size
            forgotten.append(key)
        call.size = sum(self.shelf[key] for key in call.keys)
        self.calls.append(call)
        message = frame((call.function, call.keys, call.arguments, sent, forgotten))
        if self.writer is None:
            self.unsent.append(message)
        else:
            self.writer.write(message)
            if len(self.calls) == 1:
                self._watch()

    def end(self) -> None:
        if self.watchdog:
            self.watchdog.cancel()
        if self.process.is_ready and not (self.calls or self.retired):
            release(self.process)
        else:
            self.process.end()
        self.pool.forget(self)

    async def _listen(self) -> None:
        reader, writer = await asyncio.open_unix_connection(sock=self.process.channel.dup())
        try:
            if not self.process.is_ready:
                await _read(reader)
                self.process.is_ready = True
            self.writer = writer
            writer.writelines(self.unsent)
            self.unsent.clear()
            while self.calls or not self.retired:
                self._watch()
                reply: Reply = await _read(reader)
                self.pool.parses += reply.parses
                _settle(self.calls.popleft(), reply.result, reply.error)
        except (asyncio.IncompleteReadError, ConnectionError):
            self._mourn()
        finally:
            writer.transport.abort()
        self.end()

    def _watch(self) -> None:
        if self.watchdog:
            self.watchdog.cancel()
        if self.calls and not self.retired:
            patience = _STALL_SECONDS + self.calls[0].size / _BYTES_READ_PER_SECOND
            self.watchdog = asyncio.get_running_loop().call_later(patience, self._stalled)

    def _stalled(self) -> None:
        if len(self.calls) > 1 and self.pool.has_room_for_another():
            self.retired = True
            first, *waiting = self.calls
            self.calls = deque([first])
            self.pool.replace(self, waiting)
        else:
            self._watch()

    def _mourn(self) -> None:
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
            _settle(self.calls.popleft(), None, error)
        self.pool.replace(self, list(self.calls))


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
