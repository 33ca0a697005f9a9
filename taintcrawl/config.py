"""Every setting with its default, read without importing Scrapy."""

import dataclasses
import ipaddress
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from taintcrawl.documents.urls import authority_of, host_of
from taintcrawl.errors import TaintcrawlError
from taintcrawl.project import project_settings

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

PREFIX = "TAINTCRAWL_"
Network = ipaddress.IPv4Network | ipaddress.IPv6Network
_MAY_BE_ZERO = {"delay", "max_redirects", "max_follows", "shortcut"}
# People who know Scrapy will reach for its names; ignoring those in silence could make a crawl impolite.
_SCRAPY_NAMES = {
    "DOWNLOAD_DELAY": "TAINTCRAWL_DELAY",
    "DOWNLOAD_TIMEOUT": "TAINTCRAWL_REQUEST_TIMEOUT",
    "DOWNLOAD_MAXSIZE": "TAINTCRAWL_MAX_RESPONSE_BYTES",
    "REDIRECT_MAX_TIMES": "TAINTCRAWL_MAX_REDIRECTS",
    "CONCURRENT_REQUESTS": "TAINTCRAWL_CONCURRENCY",
    "CONCURRENT_REQUESTS_PER_DOMAIN": "TAINTCRAWL_HOST_CONCURRENCY",
}
_LARGEST: dict[type, int] = {int: 10**18, float: 10**9}  # what the system's counters and timers can hold


@dataclass(frozen=True, slots=True)
class Config:
    """The field `max_items` is the setting `TAINTCRAWL_MAX_ITEMS`, and so on."""

    store: str = "taintcrawl.db"
    delay: float = 1.0
    allow_networks: str = ""
    allow_post: str = ""
    contact: str = ""
    hosts_file: str = ""
    chromium: str = ""
    notify: str = dataclasses.field(default="", repr=False)
    notify_config: str = ""
    notify_daily_at: str = "07:00"
    token: str = dataclasses.field(default="", repr=False)
    base_url: str = "http://127.0.0.1:8000"
    wiki_api: str = ""
    wiki_user: str = ""
    wiki_password: str = dataclasses.field(default="", repr=False)
    wiki_token: str = dataclasses.field(default="", repr=False)
    wiki_namespaces: str = "Main"
    wiki_figure_template: str = "Figure"
    concurrency: int = 256
    host_concurrency: int = 8
    max_wait: float = 60.0
    shortcut: int = 1
    settle_seconds: float = 5.0
    max_response_bytes: int = 50_000_000
    request_timeout: float = 60.0
    max_redirects: int = 10
    max_follows: int = 20
    max_pages: int = 50
    max_page_bytes: int = 5_000_000
    max_items: int = 10_000
    max_keys: int = 200_000
    selector_timeout: float = 5.0
    parse_timeout: float = 60.0
    query_timeout: float = 10.0
    max_worker_bytes: int = 4_000_000_000

    @classmethod
    def load(cls, overrides: Mapping[str, Any] | None = None) -> "Config":
        """Read `overrides`, then the Scrapy project's settings, then the environment. All use full names."""
        project, given = project_settings(), dict(os.environ)
        for name in _SCRAPY_NAMES.keys() & project:
            given |= _by_our_name(name, project[name])
        return cls._read({**given, **project, **(overrides or {})})

    @classmethod
    def from_settings(cls, settings: "BaseSettings") -> "Config":
        """Read a crawl's settings, then the environment. Of two names for one, the higher priority wins."""
        given = {name: settings[name] for name in cls().as_settings() if name in settings}
        for theirs, ours in _SCRAPY_NAMES.items():
            if (settings.getpriority(theirs) or 0) > (settings.getpriority(ours) or 0):
                given |= _by_our_name(theirs, settings[theirs])
        return cls._read({**os.environ, **given})

    @classmethod
    def _read(cls, given: Mapping[str, Any]) -> "Config":
        values = {}
        for field in fields(cls):
            value = given.get(PREFIX + field.name.upper())
            if value is not None and value != "":
                values[field.name] = _convert(field.name, value, type(field.default))
        config = cls(**values)
        config.networks()
        if not re.fullmatch(r"https?://[^\s/?#@]+(/[^\s?#]*)?", config.base_url):
            raise TaintcrawlError(f"{PREFIX}BASE_URL must look like https://review.example.org")
        if not re.fullmatch(r"([01]?[0-9]|2[0-3]):[0-5][0-9]", config.notify_daily_at):
            raise TaintcrawlError(f"{PREFIX}NOTIFY_DAILY_AT must be a time of day such as 07:00")
        return config

    @classmethod
    def defaults_and_environment(cls) -> dict[str, Any]:
        """Each setting as it was given, unchecked."""
        return {name: os.environ.get(name, default) for name, default in cls().as_settings().items()}

    def as_settings(self) -> dict[str, Any]:
        return {PREFIX + field.name.upper(): getattr(self, field.name) for field in fields(self)}

    def may_post(self, url: str) -> bool:
        """Whether a directive may send a POST there, or act on its pages."""
        entries = self.allow_post.lower().replace(",", " ").split()
        listed = {authority_of(entry if "//" in entry else f"//{entry}") for entry in entries}
        return not listed.isdisjoint(("*", host_of(url), authority_of(url)))

    def networks(self) -> tuple[Network, ...]:
        try:
            return tuple(
                ipaddress.ip_network(part, strict=False)
                for part in self.allow_networks.replace(",", " ").split()
            )
        except ValueError as error:
            raise TaintcrawlError(
                f"{PREFIX}ALLOW_NETWORKS takes CIDRs such as 127.0.0.0/8,10.1.0.0/16: {error}"
            ) from None


def _by_our_name(scrapy_name: str, value: Any) -> dict[str, Any]:
    """To Scrapy, 0 means no limit. We always have one, so there the default stays."""
    ours = _SCRAPY_NAMES[scrapy_name]
    return (
        {} if value in (0, "0") and ours.removeprefix(PREFIX).lower() not in _MAY_BE_ZERO else {ours: value}
    )


def _convert(name: str, value: Any, kind: type) -> Any:
    if kind is str:
        return ",".join(value) if isinstance(value, list | tuple) else str(value)
    try:
        number = kind(value)
    except (TypeError, ValueError, OverflowError):
        number = -1
    if not number >= 0 or (number == 0 and name not in _MAY_BE_ZERO):
        wanted = "a whole number" if kind is int else "a number"
        least = "of 0 or more" if name in _MAY_BE_ZERO else "above 0"
        raise TaintcrawlError(f"{PREFIX}{name.upper()} must be {wanted} {least}, not {value!r}")
    if number > _LARGEST[kind]:
        raise TaintcrawlError(f"{PREFIX}{name.upper()} may be at most {_LARGEST[kind]:,}, not {value!r}")
    return number
