"""Scrapy's settings. The TAINTCRAWL_ ones, with their defaults, are in config.py."""

from taintcrawl.config import Config as _Config

globals().update(_Config.defaults_and_environment())

BOT_NAME = "taintcrawl"
SPIDER_MODULES = ["taintcrawl.spiders"]
SPIDER_LOADER_CLASS = "taintcrawl.spiders.loader.StoreSpiderLoader"
COMMANDS_MODULE = "taintcrawl.crawling.commands"
LOG_LEVEL = "INFO"

# Without Twisted's reactor, which cannot be restarted, one process can crawl any number of times.
TWISTED_REACTOR_ENABLED = False
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
# The _BASE settings are replaced outright, as Scrapy imports a component even to switch it off.
EXTENSIONS_BASE = {
    "scrapy.extensions.corestats.CoreStats": 0,
    "scrapy.extensions.closespider.CloseSpider": 0,
    "scrapy.extensions.feedexport.FeedExporter": 0,
}

DOWNLOAD_HANDLERS_BASE: dict[str, str] = {}
DOWNLOAD_HANDLERS = {
    "http": "taintcrawl.crawling.handler.GuardedHandler",
    "https": "taintcrawl.crawling.handler.GuardedHandler",
}

# Scrapy's own are all off. They retry, drop, or forgive a cut-off body, and each of those hides a fault.
DOWNLOADER_MIDDLEWARES_BASE: dict[str, int] = {}
DOWNLOADER_MIDDLEWARES = {
    "taintcrawl.middlewares.hosts.HostsMiddleware": 50,
    "taintcrawl.middlewares.addresses.AddressMiddleware": 75,
    "taintcrawl.middlewares.robots.RobotsMiddleware": 100,
    "taintcrawl.middlewares.conditional.ConditionalMiddleware": 500,
    "taintcrawl.middlewares.codings.CodingsMiddleware": 590,
}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}

ITEM_PIPELINES = {
    "taintcrawl.pipelines.digest.DigestPipeline": 100,
    "taintcrawl.pipelines.extract.ExtractPipeline": 200,
    "taintcrawl.pipelines.filter.FilterPipeline": 300,
    "taintcrawl.pipelines.evidence.EvidencePipeline": 400,
    "taintcrawl.pipelines.store.StorePipeline": 500,
}
