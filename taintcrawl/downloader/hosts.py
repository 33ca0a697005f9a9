"""The operator's per-host settings: headers, credentials, proxy and CA bundle."""

import re
import ssl
import tomllib
from base64 import b64encode
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote, urlsplit

import msgspec
from scrapy.http import Headers

from taintcrawl.documents.urls import resolve_url
from taintcrawl.downloader.secrets import header_secrets, is_ordinary
from taintcrawl.errors import TaintcrawlError
from taintcrawl.steps.login import Login, is_within

EVERY_HOST = "*"
_HOST = re.compile(r"(?P<scheme>https?://)?(?P<host>[^\s/@*]+?)(?P<port>:\d+)?/?")
_DEFAULT_PORTS = {"http://": ":80", "https://": ":443"}


class _LoginEntry(msgspec.Struct, forbid_unknown_fields=True):
    url: str
    fields: dict[str, str]
    expect: str
    paths: tuple[str, ...] = ()


class _Entry(msgspec.Struct, forbid_unknown_fields=True):
    headers: dict[str, str] = {}
    username: str | None = None
    password: str = ""
    proxy: str | None = None
    ca_bundle: str | None = None
    login: _LoginEntry | None = None
    paths: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class HostSettings:
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    proxy: str | None = field(default=None, repr=False)
    tls: ssl.SSLContext | None = None
    login: Login | None = None
    cookies: str | None = field(default=None, repr=False)  # of the login's session, for one request
    paths: tuple[str, ...] = ()  # to which its secrets are confined
    secrets: tuple[str, ...] = field(default=(), repr=False)  # that no answer may repeat
    withheld: str = ""  # why a request goes without the secrets

    def headers_for(self, own: Headers) -> list[tuple[str, str]]:
        """What is sent for a request that has these headers of its own."""
        sent = [
            (name.decode(), value.decode(errors="replace"))
            for name, values in own.items()
            for value in values
        ]
        if not (self.headers or self.cookies):
            return sent
        replaced = {name.lower() for name in self.headers}
        sent = [each for each in sent if each[0].lower() not in replaced] + list(self.headers.items())
        if not self.cookies:
            return sent
        cookies = [self.cookies, *(value for name, value in sent if name.lower() == "cookie")]
        return [*(each for each in sent if each[0].lower() != "cookie"), ("Cookie", "; ".join(cookies))]

    def for_request(self, url: str, *, is_from_wiki: bool) -> "HostSettings":
        """With only the secrets that this request may spend."""
        if self.paths:
            is_covered = is_within(url, self.paths)
            return self if is_covered else self.without_secrets("its path is not among the host's `paths`")
        if not is_from_wiki:
            return self
        bare = self.without_secrets("a directive from a wiki gets them only where `paths` is given")
        has_own_paths = self.login and self.login.paths and self.login.covers(url)
        return replace(bare, login=self.login) if has_own_paths else bare

    def without_secrets(self, reason: str) -> "HostSettings":
        ordinary = {name: value for name, value in self.headers.items() if is_ordinary(name)}
        has_any = self.login or len(ordinary) < len(self.headers)
        return replace(self, headers=ordinary, login=None, withheld=reason) if has_any else self


def read_hosts_file(location: str) -> dict[str, HostSettings]:
    """Settings by `host`, `host:port`, `scheme://host[:port]` or `*`."""
    if not location:
        return {}
    path = Path(location).expanduser()
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        entries = {_normal_key(key): _entry(key, table) for key, table in tables.items()}
        fallback = entries.get(EVERY_HOST, _Entry())
        if fallback.headers or fallback.username or fallback.login:
            raise ValueError(
                '["*"] takes only proxy and ca_bundle: any page could name a host to send secrets to'
            )
        return {key: _settings(entry, fallback, path) for key, entry in entries.items()}
    except (OSError, ValueError) as error:
        raise TaintcrawlError(f"TAINTCRAWL_HOSTS_FILE, {path}: {error}") from None


def settings_for(hosts: dict[str, HostSettings], origin: str) -> HostSettings | None:
    return hosts.get(origin) or hosts.get(origin.partition("://")[2]) or hosts.get(EVERY_HOST)


def _normal_key(key: str) -> str:
    if key == EVERY_HOST:
        return key
    parts = _HOST.fullmatch(key.lower())
    if not parts:
        raise ValueError(f'{key!r} is not a host; write ["https://example.org"]')
    scheme, port = parts["scheme"] or "", parts["port"] or ""
    if not scheme and port in _DEFAULT_PORTS.values():
        scheme = "https://" if port == ":443" else "http://"
    host = parts["host"].encode("idna").decode()
    return scheme + host + ("" if port == _DEFAULT_PORTS.get(scheme) else port)


def _entry(key: str, table: object) -> _Entry:
    try:
        entry = msgspec.convert(table, _Entry)
    except msgspec.ValidationError as error:
        raise ValueError(f'[{key}]: {error}. A host name goes in quotes: ["example.org"]') from None
    if any(re.search(r"[\0\r\n]", name + value) for name, value in entry.headers.items()):
        raise ValueError(f"[{key}]: a header holds a line break")
    if entry.proxy and not entry.proxy.startswith(("http://", "https://")):
        raise ValueError(f"[{key}]: the proxy must be an http:// or https:// URL")
    login = entry.login
    if login and not (resolve_url(login.url) and login.fields and login.expect.strip()):
        raise ValueError(
            f"[{key}]: a login needs a whole http or https url, its fields, and a text to expect"
        )
    if not all(path.startswith("/") for path in (*entry.paths, *(login.paths if login else ()))):
        raise ValueError(f"[{key}]: each of its paths starts with /")
    return entry


def _settings(entry: _Entry, fallback: _Entry, path: Path) -> HostSettings:
    headers = dict(entry.headers)
    pair = f"{entry.username}:{entry.password}"  # long enough to look for, even if the password is not
    if entry.username is not None:
        headers["Authorization"] = "Basic " + b64encode(pair.encode()).decode()
    bundle = entry.ca_bundle or fallback.ca_bundle
    try:
        tls = ssl.create_default_context(cafile=path.parent / Path(bundle).expanduser()) if bundle else None
    except OSError as error:
        raise ValueError(f"cannot read the CA bundle {bundle}: {error}") from None
    login = None
    if given := entry.login:
        login = Login(
            resolve_url(given.url) or "", given.expect, given.fields, given.paths, path.stat().st_mtime
        )
    proxy = fallback.proxy if entry.proxy is None else entry.proxy or None
    passwords = filter(
        None, (entry.password, entry.password and pair, unquote(urlsplit(proxy or "").password or ""))
    )
    secrets = (*passwords, *header_secrets(headers))
    return HostSettings(headers, proxy, tls, login, paths=entry.paths, secrets=secrets)
