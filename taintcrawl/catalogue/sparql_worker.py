"""The process that answers one SPARQL query."""

import io
import os
import pickle
import re
import resource
import signal
import sys
from contextlib import suppress
from typing import Any

from pyoxigraph import QueryResultsFormat, QueryTriples, RdfFormat, Store

from taintcrawl.catalogue.iris import PREFIXES
from taintcrawl.catalogue.sparql import Answer, Job
from taintcrawl.catalogue.sparql_index import current_index
from taintcrawl.errors import LimitError, TaintcrawlError

_ESCAPED_LETTER = re.compile(r"\\(?:u00|U000000)(4[1-9A-Fa-f]|5[0-9Aa]|6[1-9A-Fa-f]|7[0-9Aa])")
_UPDATE = re.compile(r"(?im)(?:^|>)\s*(?:insert|delete|load|clear|drop|create|copy|move|add|with)\b")


class _Bounded(io.BytesIO):
    def __init__(self, most: int) -> None:
        super().__init__()
        self._most = most

    def write(self, data: Any, /) -> int:
        if self.tell() + len(data) > self._most:
            raise LimitError(
                f"the results are over {self._most:,} bytes (TAINTCRAWL_MAX_RESPONSE_BYTES); add a LIMIT"
            )
        return super().write(data)


def _syntax_error(query: str, *keywords: str) -> SyntaxError | None:
    """Parse the query with those keywords misspelt wherever they stand, and run it on nothing.

    In a string, an IRI or a name that changes nothing for the parser. So the engine's own parser tells
    whether a keyword is used, and no quoting can slip one past us.
    """
    query = _ESCAPED_LETTER.sub(lambda escape: chr(int(escape[1], 16)), query)
    for keyword in keywords:
        query = re.sub(keyword, lambda word: f"{word[0][:2]}q{word[0][3:]}", query, flags=re.IGNORECASE)
    try:
        Store().query(query, prefixes=PREFIXES)
    except SyntaxError as error:
        return error
    return None


def answer(job: Job) -> Answer:
    signal.setitimer(signal.ITIMER_REAL, job.config.query_timeout)
    if error := _syntax_error(job.query, "service"):
        if _UPDATE.search(job.query):
            raise TaintcrawlError("SPARQL is read-only here: use SELECT, ASK, CONSTRUCT or DESCRIBE")
        if re.search(r"(?i)(?<![?$:/#\"'])\bservice\b", job.query):
            raise TaintcrawlError("SERVICE is not allowed: a query reads only the catalogue")
        raise TaintcrawlError(f"the query does not parse: {' '.join(str(error).split())[:300]}")
    names_graphs = _syntax_error(job.query, "service", "from") is not None
    signal.setitimer(signal.ITIMER_REAL, 0)  # catching up with the store is not the query's doing
    with current_index(job.store, job.index) as index:
        signal.setitimer(signal.ITIMER_REAL, job.config.query_timeout)
        with suppress(ValueError, OSError):  # a lower limit is already in force, or macOS has none
            resource.setrlimit(resource.RLIMIT_AS, (job.config.max_worker_bytes,) * 2)
        results = index.query(job.query, prefixes=PREFIXES, use_default_graph_as_union=not names_graphs)
        output = _Bounded(job.config.max_response_bytes)
        if isinstance(results, QueryTriples):
            results.serialize(output, RdfFormat.N_TRIPLES)
        else:
            results.serialize(output, QueryResultsFormat.JSON)
        return Answer(output.getvalue().decode(), isinstance(results, QueryTriples))


def main() -> None:
    outcome: Answer | str
    try:
        outcome = answer(pickle.load(sys.stdin.buffer))
    except TaintcrawlError as error:
        outcome = str(error)
    except (OSError, RuntimeError, SyntaxError, UnicodeError) as error:
        outcome = f"the query failed: {error}"
    signal.setitimer(signal.ITIMER_REAL, 0)
    sys.stdout.buffer.write(pickle.dumps(outcome))
    sys.stdout.flush()
    os._exit(0)


if __name__ == "__main__":
    main()
