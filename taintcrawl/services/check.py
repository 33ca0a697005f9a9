"""Checking sources: once, or for as long as the process runs."""

import gc
import logging
import signal
import time
from collections.abc import Callable, Sequence

from scrapy.spiderloader import SpiderLoader

from taintcrawl.config import Config
from taintcrawl.errors import StoreBusyError, StoreError
from taintcrawl.extensions.store import checks_planned, checks_recorded
from taintcrawl.records import CheckResult
from taintcrawl.services.chores import doing_chores
from taintcrawl.services.runner import crawl_settings, run_spider
from taintcrawl.spiders.endless import POLL_SECONDS, EndlessSpider
from taintcrawl.spiders.many import AllSpider, DueSpider, project_spiders
from taintcrawl.spiders.source import SourceSpider
from taintcrawl.store.database import Database
from taintcrawl.store.heartbeat import beat

logger = logging.getLogger(__name__)

_LONGEST_PAUSE = 30.0  # seconds, between tries of a store that is failing
OnResults = Callable[[list[CheckResult]], object]


def check_sources(
    database: Database,
    config: Config,
    names: Sequence[str] = (),
    *,
    due: bool = False,
    force: bool = False,
    on_planned: Callable[[int], object] = lambda _: None,
    on_results: OnResults = lambda _: None,
) -> None:
    """Run `all` or `due` in this process. Results are passed on once they are committed."""
    listeners = {
        checks_planned: lambda count: on_planned(count),
        checks_recorded: lambda results: on_results(results),
    }
    run_spider(
        DueSpider if due else AllSpider,
        database,
        crawl_settings(config),
        listeners,
        source=names,
        force=force,
    )


def has_class_sources(config: Config) -> bool:
    """Whether the project has sources written in Python, which so need a store before any page does."""
    spiders = project_spiders(SpiderLoader.from_settings(crawl_settings(config))).values()
    return any(issubclass(spider, SourceSpider) and not spider.only_by_name for spider in spiders)


def keep_checking(database: Database, config: Config, on_results: OnResults) -> None:
    """Returns on SIGINT or SIGTERM. It outlasts a store that is restarted, or a disk that is full."""
    # Noted, not raised: Python drops an exception that lands in a finaliser, and the signal with it.
    stops: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: stops.append(number))
    listeners = {checks_recorded: lambda results: on_results(results)}
    with doing_chores(database, config):
        pause = POLL_SECONDS
        while not stops:  # a close-spider limit or the store may end a crawl; what it left is still due
            began = time.monotonic()
            try:
                with database.write(
                    wait=POLL_SECONDS
                ) as connection:  # nothing is fetched while it could not be stored
                    beat(connection, time.time())
                database.outage = None
                run_spider(EndlessSpider, database, crawl_settings(config), listeners)
                pause = POLL_SECONDS
            except StoreError as error:
                if database.is_read_only:
                    raise
                logger.warning("Checks wait: %s", error)
                database.outage = None if isinstance(error, StoreBusyError) else str(error)
                is_again = time.monotonic() - began < _LONGEST_PAUSE
                pause = min(2 * pause, _LONGEST_PAUSE) if is_again else POLL_SECONDS
            gc.collect()  # a finished crawl is one large cycle
            deadline = time.monotonic() + pause
            while not stops and time.monotonic() < deadline:
                time.sleep(0.1)
