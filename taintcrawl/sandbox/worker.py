"""The worker process: parses documents, keeps them, and calls functions on them."""

import gc
import os
import pickle
import resource
import socket
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from taintcrawl.checking.model import Cause, CheckFailedError
from taintcrawl.documents.model import Document, UnreadableDocumentError
from taintcrawl.documents.parse import parse_document
from taintcrawl.errors import LimitError, MissingExtraError
from taintcrawl.sandbox.frames import HEADER, LARGE_BODY, DocumentKey, Reply, frame
from taintcrawl.selectors.clock import restart_reading_clock, set_limits

# A large file is millions of lists that all stay, and each collection would walk them again.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


class _DocumentCache:
    """The bodies that the parent has sent and not yet told us to forget, each parsed on first use."""

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self.held: dict[DocumentKey, bytes | Document] = {}
        self.parses = 0

    def document(self, key: DocumentKey) -> Document:
        held = self.held[key]
        if isinstance(held, bytes):
            self.parses += 1
            held = self.held[key] = parse_document(held, key.content_type, key.url, max_bytes=self.max_bytes)
        return held


def serve(channel: socket.socket, selector_timeout: float, parse_timeout: float, max_bytes: int) -> None:
    set_limits(selector_timeout, parse_timeout)
    cache = _DocumentCache(max_bytes)
    incoming = channel.makefile("rb", buffering=256 * 1024)
    channel.sendall(frame(time.process_time()))  # ready
    while len(header := incoming.read(HEADER.size)) == HEADER.size:
        message = pickle.loads(incoming.read(HEADER.unpack(header)[0]))
        if message is None:
            cache.held.clear()
            continue
        function, keys, arguments, sent, forgotten = message
        for key in forgotten:
            if isinstance(document := cache.held.pop(key), Document):
                document.forget_views()
                if len(document.data) > LARGE_BODY:
                    del document
                    gc.collect()
        cache.held.update(sent)
        restart_reading_clock()
        result, error = _call(function, keys, arguments, cache)
        channel.sendall(frame(Reply(result, error, cache.parses, time.process_time())))
        cache.parses = 0


def _call(
    function: Callable[..., Any], keys: list[DocumentKey], arguments: tuple[Any, ...], cache: _DocumentCache
) -> tuple[Any, CheckFailedError | None]:
    try:
        return function(*map(cache.document, keys), *arguments), None
    except CheckFailedError as error:
        return None, error
    except UnreadableDocumentError as error:
        return None, CheckFailedError(Cause.EXTRACT_FAILED, str(error))
    except LimitError as error:
        return None, CheckFailedError(Cause.BLOCKED, str(error))
    except MemoryError:
        return None, CheckFailedError(
            Cause.BLOCKED, "reading it ran out of memory (TAINTCRAWL_MAX_WORKER_BYTES)"
        )
    except MissingExtraError as error:
        return None, CheckFailedError(Cause.UNREACHABLE, str(error))
    except Exception as error:  # a bug that one document brings out must not end the crawl, nor pass unseen
        traceback.print_exc()
        return None, CheckFailedError(Cause.UNREACHABLE, f"internal error while reading it: {error!r}")


def main() -> None:
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    descriptor, selector_timeout, parse_timeout, max_bytes, max_memory = sys.argv[1:]
    with suppress(ValueError, OSError):  # a lower limit is already in force, or macOS has none
        resource.setrlimit(resource.RLIMIT_AS, (int(max_memory), int(max_memory)))
    with suppress(ConnectionError, pickle.UnpicklingError, EOFError):  # the parent has gone
        serve(
            socket.socket(fileno=int(descriptor)),
            float(selector_timeout),
            float(parse_timeout),
            int(max_bytes),
        )
    os._exit(0)  # freeing the trees one by one would only take time


if __name__ == "__main__":
    main()
