"""Says who is asking, and finds the operator's settings for the host."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from taintcrawl import __version__
from taintcrawl.config import Config
from taintcrawl.documents.urls import host_of, origin_of
from taintcrawl.downloader.hosts import HostSettings, read_hosts_file, settings_for
from taintcrawl.downloader.options import HOST, options_of

PRODUCT = "taintcrawl"


class HostsMiddleware:
    """The handler adds a host's secret headers, so no redirect, cache or log can take them from a request."""

    def __init__(self, user_agent: str, hosts: dict[str, HostSettings]) -> None:
        self._user_agent = user_agent.encode()
        self._hosts = hosts

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        config = Config.from_settings(crawler.settings)
        contact = " ".join(config.contact.split())
        user_agent = f"{PRODUCT}/{__version__}" + (f" (+{contact})" if contact else "")
        if crawler.settings.getpriority("USER_AGENT") and crawler.settings["USER_AGENT"]:
            user_agent = crawler.settings["USER_AGENT"]
        return cls(user_agent, read_hosts_file(config.hosts_file))

    def process_request(self, request: Request) -> None:
        request.headers.setdefault(b"User-Agent", self._user_agent)
        if self._hosts:
            settings, options = settings_for(self._hosts, origin_of(request.url)), options_of(request)
            if settings and options and options.page_host not in (None, host_of(request.url)):
                settings = settings.without_secrets("a script on another site asks for it")
            elif settings and not (options and options.is_login):
                settings = settings.for_request(
                    request.url, is_from_wiki=bool(options and options.is_from_wiki)
                )
            request.meta[HOST] = settings
