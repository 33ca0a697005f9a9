"""Running a spider from Python, as often as needed in one process."""

import asyncio
import gc
import logging
import resource
import signal
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import Settings

from taintcrawl.addon import move_last
from taintcrawl.config import Config
from taintcrawl.extensions.stop import fault_of, stop_crawl
from taintcrawl.project import names_own_components, project_settings
from taintcrawl.store.database import Database

Listeners = Mapping[object, Callable[..., Any]]

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_OPEN_FILES = 16384
# Twisted's reactor cannot be restarted, and a program that calls us expects no listening port.
_IN_PROCESS = {
    "TWISTED_REACTOR_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
}
# Its log handler would keep Python from printing warnings in a program that has set up no logging.
_LOG_COUNT = "scrapy.extensions.logcount.LogCount"
_STATS_EXTENSIONS = ["scrapy.extensions.corestats.CoreStats", "scrapy.extensions.logstats.LogStats"]


def crawl_settings(config: Config) -> Settings:
    """Those of the Scrapy project round the working folder, with `config` over them."""
    settings = Settings(project_settings(), priority="project")
    settings.setdict(config.as_settings(), priority="project")  # so that a source's custom_settings win
    settings.setdict({**_IN_PROCESS, "TAINTCRAWL_STORE": config.store}, priority="cmdline")
    move_last(settings)
    unwanted = [_LOG_COUNT]
    if not (names_own_components(settings) or logging.getLogger("scrapy").isEnabledFor(logging.INFO)):
        unwanted += _STATS_EXTENSIONS  # nobody could read what they count
        settings.set("DOWNLOADER_STATS", False, priority="default")
    settings.set("EXTENSIONS", settings.getdict("EXTENSIONS") | dict.fromkeys(unwanted), priority="project")
    return settings


def run_spider(
    spider: type[Spider],
    database: Database,
    settings: Settings,
    listeners: Listeners | None = None,
    **arguments: Any,
) -> None:
    """Crawl to the end. On SIGINT or SIGTERM, keep the finished work and then let the signal take effect."""
    if _is_in_event_loop():  # as in a notebook
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(run_spider, spider, database, settings, listeners, **arguments).result()
    crawler = Crawler(spider, settings)
    for name, listener in (listeners or {}).items():
        crawler.signals.connect(listener, name)
    # The loop's own signal handlers would lose a signal that comes while the crawl or the loop is closing.
    stop = _Stop()
    is_main = threading.current_thread() is threading.main_thread()
    handlers = {number: signal.signal(number, stop.ask) for number in _STOP_SIGNALS if is_main}
    try:
        asyncio.run(_crawl(crawler, {**arguments, "taintcrawl_database": database}, stop))
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if stop.number:
            signal.raise_signal(stop.number)
    if fault := fault_of(crawler):
        raise fault
    return None


def _is_in_event_loop() -> bool:
    try:
        return asyncio.get_running_loop().is_running()
    except RuntimeError:
        return False


class _Stop:
    """A signal to stop, kept until the crawl has ended."""

    def __init__(self) -> None:
        self.number: int | None = None
        self._asked = asyncio.Event()

    def ask(self, number: int, _frame: object) -> None:
        self.number = self.number or number
        with suppress(RuntimeError):  # the loop has not started, or has ended
            asyncio.get_running_loop().call_soon_threadsafe(self._asked.set)

    async def wait(self) -> None:
        if self.number is None:
            await self._asked.wait()


async def _crawl(crawler: Crawler, arguments: dict[str, Any], stop: _Stop) -> None:
    crawling = asyncio.create_task(crawler.crawl_async(**arguments))
    stopping = asyncio.create_task(stop.wait())
    await asyncio.wait([crawling, stopping], return_when=asyncio.FIRST_COMPLETED)
    stopping.cancel()
    if not crawling.done():
        await stop_crawl(crawler)
    await crawling


def tune_process() -> None:
    """For a process that exists to crawl: room for its connections, and fewer garbage collections."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)
