"""What passes between the crawler and a worker."""

import pickle
import struct
from typing import Any, NamedTuple

from taintcrawl.checking.model import CheckFailedError

LARGE_BODY = 4_000_000  # bytes; parsed, it takes ten times as much or more
HEADER = struct.Struct("!Q")


class DocumentKey(NamedTuple):
    """All that decides how a body is parsed."""

    snapshot: str
    content_type: str
    url: str


class Reply(NamedTuple):
    result: Any
    error: CheckFailedError | None
    parses: int
    cpu_seconds: float  # of the process so far


def frame(message: object) -> bytes:
    payload = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return HEADER.pack(len(payload)) + payload
