"""The shortcut of `all` and `due`: a healthy directive whose hops are all unchanged needs no callback.

It asks through the same downloader middlewares, which remember the answers. So where something has changed,
the callbacks run without a further request.
"""

import time

from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK

from taintcrawl.checking.changes.digest import DIGEST_RULES
from taintcrawl.checking.verdict import judge
from taintcrawl.config import Config
from taintcrawl.project import has_own_components
from taintcrawl.spiders.run import ChainRun
from taintcrawl.store.results import Checked

# With any of these, somebody counts on an item or a callback for every check.
_NEED_EVERY_ITEM = (
    *("FEEDS", "HTTPCACHE_ENABLED", "CLOSESPIDER_ITEMCOUNT", "CLOSESPIDER_PAGECOUNT"),
    *("CLOSESPIDER_TIMEOUT", "CLOSESPIDER_PAGECOUNT_NO_ITEM", "CLOSESPIDER_TIMEOUT_NO_ITEM"),
)


def may_take_shortcuts(crawler: Crawler) -> bool:
    settings = crawler.settings
    return bool(Config.from_settings(settings).shortcut) and not (
        has_own_components(crawler) or any(settings[name] for name in _NEED_EVERY_ITEM)
    )


def is_healthy(run: ChainRun) -> bool:
    stored = run.check.stored
    state = stored.state
    is_plain = not (
        run.turn.round.force or run.check.is_recheck or stored.directive.browser or stored.directive.steps
    )
    return (
        is_plain
        and bool(state.baseline)
        and state.rules == DIGEST_RULES
        and not (state.findings or state.failures)
    )


async def record_if_unchanged(run: ChainRun, crawler: Crawler) -> bool:
    """False if the run has to be started again, through the callbacks."""
    while run.next_link:
        try:
            response = await crawler.engine.download_async(run.request(callback=NO_CALLBACK))
        except Exception:  # the errback will meet the same fault, and knows what it means
            return False
        if not await run.take_if_unchanged(response):
            return False
    stored, seen = run.check.stored, run.check.observation()
    verdict = judge(stored, seen, time.time())
    if not verdict.findings:
        run.record(Checked(stored, seen, verdict))
    return not verdict.findings
