"""The long-running form: check what is due, for ever."""

import gc
import time
from collections.abc import Callable
from typing import NoReturn

from taintcrawl.config import Config
from taintcrawl.records import CheckResult
from taintcrawl.spiders.many import check_sources
from taintcrawl.store.database import Database
from taintcrawl.store.jobs import next_due

POLL_SECONDS = 1.0
# A round ends after this long, so that a host with a long queue does not keep new pages waiting.
ROUND_SECONDS = 300


def keep_checking(
    database: Database, config: Config, on_results: Callable[[list[CheckResult]], None]
) -> NoReturn:
    while True:
        check_sources(database, config, due=True, on_results=on_results, round_seconds=ROUND_SECONDS)
        gc.collect()  # a finished crawl is one large cycle
        time.sleep(
            max(POLL_SECONDS, config.delay)
        )  # the next round does not know when each host was last asked
        while not _anything_due(database):
            time.sleep(POLL_SECONDS)


def _anything_due(database: Database) -> bool:
    with database.read() as connection:
        due_at = next_due(connection)
    return due_at is not None and due_at <= time.time()
