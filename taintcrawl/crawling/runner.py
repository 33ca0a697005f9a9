"""Running a spider from Python, as often as needed in one process."""

import asyncio
import gc
import resource
import signal
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import Settings

from taintcrawl.config import Config
from taintcrawl.crawling.context import context_of
from taintcrawl.store.database import Database

Listeners = Mapping[object, Callable[..., Any]]
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_OPEN_FILES = 16384


def run_spider(
    spider: type[Spider],
    database: Database,
    config: Config,
    listeners: Listeners | None = None,
    **arguments: Any,
) -> None:
    """Crawl to the end. On SIGINT or SIGTERM, keep the finished work and then let the signal take effect."""
    settings = Settings()
    settings.setmodule("taintcrawl.settings", priority="project")
    settings.update(config.as_settings(), priority="cmdline")
    crawler = Crawler(spider, settings)
    context = context_of(crawler, database)
    for name, listener in (listeners or {}).items():
        crawler.signals.connect(listener, name)

    is_main = threading.current_thread() is threading.main_thread()
    handlers = {number: signal.getsignal(number) for number in _STOP_SIGNALS if is_main}
    try:
        stopped_by = asyncio.run(_crawl(crawler, arguments, list(handlers)))
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if context.fault:
        raise context.fault
    if stopped_by:
        signal.raise_signal(stopped_by)


async def _crawl(
    crawler: Crawler, arguments: dict[str, Any], stop_signals: list[signal.Signals]
) -> int | None:
    stop: asyncio.Queue[int] = asyncio.Queue()
    for number in stop_signals:
        asyncio.get_running_loop().add_signal_handler(number, stop.put_nowait, number)
    crawling, stopping = (
        asyncio.create_task(crawler.crawl_async(**arguments)),
        asyncio.create_task(stop.get()),
    )
    await asyncio.wait([crawling, stopping], return_when=asyncio.FIRST_COMPLETED)
    if not stopping.done():
        stopping.cancel()
        await crawling
        return None
    while not (crawling.done() or crawler.engine.running):  # an engine that is starting cannot be stopped
        await asyncio.sleep(0.01)
    await crawler.stop_async()
    await crawling
    return stopping.result()


def tune_process() -> None:
    """For a process that exists to crawl: room for its connections, and fewer garbage collections."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)
