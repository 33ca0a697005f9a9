"""The add-on that joins taintcrawl's components to a Scrapy project's own."""

import logging
from itertools import dropwhile
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from scrapy.utils.misc import load_object

from taintcrawl.config import Config
from taintcrawl.errors import TaintcrawlError
from taintcrawl.project import makes_only_our_requests

logger = logging.getLogger(__name__)

_COMPONENTS = {
    "EXTENSIONS": {
        "taintcrawl.extensions.stop.StopExtension": 1,
        "taintcrawl.extensions.pace.PaceExtension": 2,
        "taintcrawl.extensions.store.StoreExtension": 3,
        "taintcrawl.extensions.readings.ReadingsExtension": 4,
    },
    "DOWNLOADER_MIDDLEWARES": {
        "taintcrawl.middlewares.readings.FailedRequestsMiddleware": 10,
        "taintcrawl.middlewares.hosts.HostsMiddleware": 60,
        "taintcrawl.middlewares.addresses.AddressMiddleware": 75,
        "taintcrawl.middlewares.robots.RobotsMiddleware": 100,
        "taintcrawl.middlewares.browser.BrowserMiddleware": 575,
        "taintcrawl.middlewares.redirects.RedirectMiddleware": 600,
        "taintcrawl.middlewares.cookies.CookiesMiddleware": 700,
        "taintcrawl.middlewares.snapshots.SnapshotMiddleware": 800,
        "taintcrawl.middlewares.conditional.ConditionalMiddleware": 810,
        "taintcrawl.middlewares.login.LoginMiddleware": 815,
        "taintcrawl.middlewares.secrets.SecretsMiddleware": 817,
        "taintcrawl.middlewares.compression.CompressionMiddleware": 820,
    },
    "SPIDER_MIDDLEWARES": {
        "taintcrawl.middlewares.dropped.DroppedWorkMiddleware": 1,
        "taintcrawl.middlewares.readings.ReadingsMiddleware": 2,
    },
    # Before a project's own, which so get finished items and cannot lose a result.
    "ITEM_PIPELINES": {
        "taintcrawl.pipelines.readings.ReadingPipeline": 1,
        "taintcrawl.pipelines.digest.DigestPipeline": 2,
        "taintcrawl.pipelines.extract.ExtractPipeline": 3,
        "taintcrawl.pipelines.filter.FilterPipeline": 4,
        "taintcrawl.pipelines.evidence.EvidencePipeline": 5,
        "taintcrawl.pipelines.store.StorePipeline": 6,
    },
}
_MAY_BE_SWITCHED_OFF = ("RobotsMiddleware", "ConditionalMiddleware")
_HANDLER = "taintcrawl.downloader.handler.GuardedHandler"

_STOCK = "scrapy.downloadermiddlewares."
# Ours take their place. These allow all after a robots.txt error, pass on a cut-off body, or leak headers.
_REPLACED = (
    _STOCK + "robotstxt.RobotsTxtMiddleware",
    _STOCK + "redirect.RedirectMiddleware",
    _STOCK + "redirect.MetaRefreshMiddleware",
    _STOCK + "httpcompression.HttpCompressionMiddleware",
    _STOCK + "cookies.CookiesMiddleware",
)
# A spider that only runs directives needs none of these, unless the project has given the setting.
_ON_REQUEST = {
    "DOWNLOADER_MIDDLEWARES": {
        _STOCK + "offsite.OffsiteMiddleware": None,
        _STOCK + "httpauth.HttpAuthMiddleware": "HTTPAUTH_USER",
        _STOCK + "downloadtimeout.DownloadTimeoutMiddleware": None,
        _STOCK + "defaultheaders.DefaultHeadersMiddleware": "DEFAULT_REQUEST_HEADERS",
        _STOCK + "useragent.UserAgentMiddleware": None,
        _STOCK + "retry.RetryMiddleware": None,
        _STOCK + "httpproxy.HttpProxyMiddleware": "HTTPPROXY_ENABLED",
    },
    "SPIDER_MIDDLEWARES": {
        "scrapy.spidermiddlewares.referer.RefererMiddleware": "REFERER_ENABLED",
        "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware": "URLLENGTH_LIMIT",
        "scrapy.spidermiddlewares.depth.DepthMiddleware": "DEPTH_LIMIT",
        "scrapy.spidermiddlewares.start.StartSpiderMiddleware": None,
        "scrapy.spidermiddlewares.metacopy.MetaCopyDetectionMiddleware": None,
    },
}
_ALWAYS_ON = {
    "ROBOTSTXT_OBEY": "robots.txt is always obeyed",
    "DOWNLOAD_VERIFY_CERTIFICATES": "TLS is always verified; the hosts file can name a ca_bundle",
    "DOWNLOAD_FAIL_ON_DATALOSS": "a body that is cut off is always an error",
    "REDIRECT_ENABLED": "redirects are followed up to TAINTCRAWL_MAX_REDIRECTS",
    "METAREFRESH_ENABLED": "a prompt refresh counts as a redirect",
    "COMPRESSION_ENABLED": "compressed bodies are always accepted",
}
_NOT_FOR_DIRECTIVES = {
    "RETRY_ENABLED": "a failed check is an error, and the next check tries again",
    "RETRY_TIMES": "a failed check is an error, and the next check tries again",
    "JOBDIR": "the store itself says what is still due",
}


class Addon:
    """`ADDONS = {"taintcrawl.Addon": 0}`. It runs after all other add-ons, and joins what they have set."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        settings.set("SPIDER_LOADER_CLASS", "taintcrawl.spiders.loader.StoreSpiderLoader", "addon")
        settings.setdict(Config.defaults_and_environment(), "addon")
        move_last(settings)

    def update_settings(self, settings: BaseSettings) -> None:
        if settings.getbool("TWISTED_REACTOR_ENABLED") and "asyncio" not in str(settings["TWISTED_REACTOR"]):
            raise TaintcrawlError("taintcrawl needs asyncio: leave TWISTED_REACTOR at Scrapy's default")
        if later := _later_addons(settings):
            logger.warning(
                "Put taintcrawl.Addon last in ADDONS: %s may undo its guards, or be overruled", later
            )
        _apply_limits(settings)
        _warn_of_ignored(settings, _ALWAYS_ON, when=False)
        for name, ours in _COMPONENTS.items():
            _join(settings, name, ours)
        _switch_off(settings, "DOWNLOADER_MIDDLEWARES", _REPLACED)
        _install_handler(settings)
        if makes_only_our_requests(self._crawler.spidercls):
            _trim(settings)


def move_last(settings: BaseSettings) -> None:
    """An add-on that came later could replace a whole dictionary of components, and our guards with it."""
    if _later_addons(settings):
        orders = settings.getdict("ADDONS")
        last = max(order for order in orders.values() if order is not None) + 1
        ours = {key: last for key, order in orders.items() if order is not None and _is_this_addon(key)}
        _amend(settings, "ADDONS", orders | ours)


def _later_addons(settings: BaseSettings) -> list[object]:
    orders = {key: order for key, order in settings.getdict("ADDONS").items() if order is not None}
    return list(dropwhile(lambda key: not _is_this_addon(key), sorted(orders, key=orders.__getitem__)))[1:]


def _is_this_addon(key: Any) -> bool:
    addon = load_object(key)
    return isinstance(addon, type) and issubclass(addon, Addon)


def _amend(settings: BaseSettings, name: str, value: Any) -> None:
    """With no higher priority than it takes. Scrapy itself gives entries of a base that of a project."""
    given = (settings.getpriority(each) or 0 for each in (name, f"{name}_BASE"))
    settings.set(name, value, max(*given, SETTINGS_PRIORITIES["project"]))


def _apply_limits(settings: BaseSettings) -> None:
    config = Config.from_settings(settings)
    priority = settings.maxpriority()
    # A tie goes to our own names, so the components read the same limits as this.
    settings.setdict(config.as_settings(), priority)
    ours = {
        "CONCURRENT_REQUESTS": config.concurrency,
        "CONCURRENT_REQUESTS_PER_DOMAIN": config.host_concurrency,
    }
    settings.setdict({**ours, "DOWNLOAD_DELAY": 0}, priority)


def _join(settings: BaseSettings, name: str, ours: dict[str, int]) -> None:
    """Add our components in their order. A project's subclass of one takes its place."""
    joined = settings.getdict(name)
    theirs = {key: load_object(key) for key in joined}
    for path, priority in ours.items():
        component = load_object(path)
        named = [
            key for key, each in theirs.items() if isinstance(each, type) and issubclass(each, component)
        ]
        given = {key: joined.pop(key) for key in named}
        chosen = next((key for key, value in given.items() if value is not None), None)
        if given and chosen is None:
            if component.__name__ in _MAY_BE_SWITCHED_OFF:
                logger.warning("%s switches off %s", name, path)
                continue
            logger.warning("%s cannot switch off %s: checks depend on it", name, path)
        joined[chosen or path] = priority
    _amend(settings, name, joined)


def _switch_off(settings: BaseSettings, name: str, paths: tuple[str, ...]) -> None:
    _amend(settings, name, settings.getdict(name) | dict.fromkeys(paths))


def _install_handler(settings: BaseSettings) -> None:
    handlers = settings.getdict("DOWNLOAD_HANDLERS")
    for scheme in ("http", "https"):
        given = handlers.get(scheme) and load_object(handlers[scheme])
        if given and issubclass(given, load_object(_HANDLER)):
            continue
        if given:
            logger.warning("DOWNLOAD_HANDLERS cannot replace our %s handler: it guards addresses", scheme)
        handlers[scheme] = _HANDLER
    _amend(settings, "DOWNLOAD_HANDLERS", handlers)


def _trim(settings: BaseSettings) -> None:
    """Leave out what would only cost time, as our spiders bound their own work."""
    _warn_of_ignored(settings, _NOT_FOR_DIRECTIVES, when=True)
    _amend(settings, "JOBDIR", None)
    for name, components in _ON_REQUEST.items():
        unwanted = [
            path
            for path, setting in components.items()
            if path not in settings.getdict(name) and not (setting and _is_given(settings, setting, True))
        ]
        _switch_off(settings, name, tuple(unwanted))
    # By default Scrapy starts 100 tasks for every response, and looks at every host for every request.
    settings.set("CONCURRENT_ITEMS", 1, "addon")
    settings.set("SCHEDULER_PRIORITY_QUEUE", "scrapy.pqueues.ScrapyPriorityQueue", "addon")
    settings.set("WARN_ON_GENERATOR_RETURN_VALUE", False, "addon")


def _is_given(settings: BaseSettings, name: str, truth: bool) -> bool:
    return (
        bool(settings.getpriority(name))
        and (settings[name] not in (False, "0", "False", "false", None)) is truth
    )


def _warn_of_ignored(settings: BaseSettings, reasons: dict[str, str], *, when: bool) -> None:
    for name, reason in reasons.items():
        if _is_given(settings, name, when):
            logger.warning("%s=%s has no effect: %s", name, settings[name], reason)
