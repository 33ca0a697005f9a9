"""The configured Apprise URLs. A URL is a secret: it is named by its place and scheme, and never logged."""

import hashlib
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, quote, unquote

from taintcrawl.alerts.message import Digest
from taintcrawl.config import Config
from taintcrawl.errors import MissingExtraError, TaintcrawlError
from taintcrawl.text_files import decode

_SCHEME = r"[A-Za-z][A-Za-z0-9+]{0,30}(?=://)"
_LOGGERS_THAT_SHOW_URLS = ("apprise", "urllib3", "requests_oauthlib", "oauthlib")
_PLACEHOLDER = re.compile(r"\$\{\w+\}")
_DAILY = "daily"
_EVERYTHING = {"all", "always"}  # Apprise's own words for that
_NTFY_BYTES = 4000  # its server turns a message of over 4,096 bytes into an attachment, or refuses it


class DeliveryError(TaintcrawlError):
    """An endpoint did not take a message."""


@dataclass(frozen=True, slots=True)
class Endpoint:
    """One recipient."""

    label: str
    key: str
    url: str = field(repr=False)
    tags: tuple[str, ...] = ()  # it gets what has any of them; with none, everything
    is_daily: bool = False

    def send(self, write: Callable[[int, bool], Digest]) -> None:
        """`write` is told how many bytes the service takes, and whether it takes HTML."""
        import apprise

        client = apprise.Apprise(asset=apprise.AppriseAsset(app_id="taintcrawl", async_mode=False))
        if not client.add(self.url):
            raise DeliveryError("Apprise does not understand this URL")
        service: Any = client[0]
        formats = service.notify_format
        asked = parse_qs(service.url().partition("?")[2]).get("format")
        is_html = (asked or ([formats] if isinstance(formats, str) else formats))[
            0
        ] == apprise.NotifyFormat.HTML
        # Escaping for the service's markup lengthens the text, and some put the subject in the body.
        room = service.body_maxlen * 3 // 4
        digest = write(min(room, _NTFY_BYTES) if self.url.lower().startswith("ntfy") else room, is_html)
        body_format = apprise.NotifyFormat.HTML if is_html else apprise.NotifyFormat.TEXT
        if not client.notify(digest.body, digest.subject, body_format=body_format):
            raise DeliveryError("it could not be reached, or refused the message")


def read_endpoints(config: Config) -> tuple[Endpoint, ...]:
    urls = config.notify.strip(", \t\r\n")
    if not (urls or config.notify_config):
        return ()
    if find_spec("apprise") is None:
        raise MissingExtraError("TAINTCRAWL_NOTIFY" if urls else "TAINTCRAWL_NOTIFY_CONFIG", "notify")
    path = Path(config.notify_config)
    try:
        if config.notify_config:
            decode(path.read_bytes())  # Apprise would only log why it cannot read it
    except OSError as error:
        raise TaintcrawlError(f"TAINTCRAWL_NOTIFY_CONFIG: cannot read {path}: {error.strerror}") from None
    with urls_kept_from_logs():
        return _endpoints(urls, _configured(path) if config.notify_config else [])


def _endpoints(urls: str, configured: list[tuple[str, set[str]]]) -> tuple[Endpoint, ...]:
    # URLs are parted by space or commas; either may also stand inside one.
    listed = [(url, set[str]()) for url in re.split(rf"[\s,]+(?={_SCHEME})", urls) if url]
    # A recipient that is listed twice gets one message.
    routes: dict[tuple[str, bool], set[str]] = {}
    for url, tags in listed + configured:
        if unfilled := _PLACEHOLDER.search(unquote(url)):
            raise TaintcrawlError(
                f"a notification URL would be sent with {unfilled[0]} as it stands. Apprise fills in only "
                "the names that a YAML file declares under template:"
            )
        for target in _one_per_target(url):
            routes.setdefault((target, _DAILY in tags), set()).update(tags - {_DAILY} or _EVERYTHING)
    found = []
    for place, ((url, is_daily), tags) in enumerate(routes.items(), 1):
        if not (scheme := re.match(_SCHEME, url)):
            raise TaintcrawlError(
                "TAINTCRAWL_NOTIFY takes Apprise URLs, such as mailto://user:word@example.org"
            )
        key = _key(f"{_DAILY} {url}" if is_daily else url)
        wanted = () if tags & _EVERYTHING else tuple(sorted(tags))
        label = ", ".join((f"{scheme[0]}://", *wanted, *[_DAILY] * is_daily))
        found.append(Endpoint(f"endpoint {place} ({label})", key, url, wanted, is_daily))
    return tuple(found)


@cache
def _key(secret: str) -> str:
    """A slow hash, as a copy of the store must not give away a short password."""
    return hashlib.scrypt(
        secret.encode(errors="replace"), salt=b"taintcrawl", n=2**12, r=8, p=1, dklen=16
    ).hex()


def _configured(path: Path) -> list[tuple[str, set[str]]]:
    """Read as Apprise's own command reads it: with one level of `include`, and with its templates filled."""
    import apprise

    client = apprise.Apprise()
    client.add(apprise.AppriseConfig(f"file://{quote(str(path.absolute()))}", recursion=1))
    services: list[Any] = list(client.find())
    if len(services) < len(list(client.find(resolve=False))):
        raise TaintcrawlError(
            "TAINTCRAWL_NOTIFY_CONFIG has a template that cannot be filled: set APPRISE_TEMPLATE_NAME"
        )
    if not services:
        raise TaintcrawlError("TAINTCRAWL_NOTIFY_CONFIG holds no URL that Apprise understands")
    priorities: dict[str, int] = {}
    for tag in (tag for service in services for tag in service.tags):
        priority = getattr(tag, "priority", 0)
        if priorities.setdefault(str(tag).lower(), priority) != priority:
            raise TaintcrawlError(
                f"TAINTCRAWL_NOTIFY_CONFIG gives the tag {tag} a fallback by priority, but "
                "a message waits for its own recipient. Take the priorities out"
            )
    return [(service.url(), {str(tag).lower() for tag in service.tags}) for service in services]


@cache
def _one_per_target(url: str) -> list[str]:
    """Apprise reports one result for all of a URL's targets, so a dead one would make the others get repeats.

    It spells a URL with the targets as the last parts of the path.
    """
    import apprise

    service: Any = apprise.Apprise.instantiate(url)
    if service is None or len(service) < 2:
        return [url]
    address, mark, options = service.url().partition("?")
    start, *targets = address.rstrip("/").rsplit("/", len(service))
    single = [f"{start}/{target}{mark}{options}" for target in sorted(targets)]
    services = map(apprise.Apprise.instantiate, single)
    return single if all(each is not None and len(each) == 1 for each in services) else [url]


@contextmanager
def urls_kept_from_logs() -> Iterator[None]:
    silence = logging.NullHandler()
    loggers = {logger: logger.propagate for logger in map(logging.getLogger, _LOGGERS_THAT_SHOW_URLS)}
    for logger in loggers:
        logger.addHandler(silence)
        logger.propagate = False
    try:
        yield
    finally:
        for logger, propagate in loggers.items():
            logger.removeHandler(silence)
            logger.propagate = propagate
