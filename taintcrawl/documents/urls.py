"""Addresses as a browser reads them, and without the parts that change on every visit."""

import re
from urllib.parse import unquote_plus

import ada_url

# Parameters that never select content, whatever their value.
_VOLATILE = re.compile(
    r"""utm_\w+ | (?:mtm|pk|piwik|matomo)_(?:campaign|kwd|keyword|source|medium|content|cid|vid)
    | fbclid | gclid | gclsrc | dclid | gbraid | wbraid | msclkid | yclid | twclid | ttclid | igshid | srsltid
    | gad_source | mc_[ce]id | mkt_tok | _ga | _gl | _gid | _hsenc | _hsmi | __hs(?:tc|sc|fp) | __cf_chl\w+
    | phpsessid | jsessionid | aspsessionid\w* | cfid | cftoken | oscsid | zenid
    | _{0,2}(?:csrf|xsrf)[\w-]* | authenticity_token | __requestverificationtoken | form_(?:token|build_id)
    | (?:_wp|_ajax_|_)?nonce | sesskey | p_auth | itok
    | _ | _dc | cache[_-]?bust(?:er|ing)? | no[_-]?cache | bust | x-(?:amz|goog)-[\w-]+""",
    re.VERBOSE,
)
# These can name a series, a parliamentary session or a document, so the value has to look random too.
_SESSION_NAMES = re.compile(r"sid|sess|session|(?:sess|session)[_-]?(?:id|key|token)")
_TOKEN_NAMES = re.compile(
    r"(?:access|auth|security|download|request)?[_-]?token|_token|tok|auth|hmac|sig(?:nature)?"
)
_BUSTER_NAMES = frozenset({"cb", "rnd", "rand", "random"})
_CLOCK_NAMES = frozenset({"t", "ts", "_t", "_ts", "timestamp", "v", "ver", "cache"})
_SIGNING_NAMES = frozenset(
    {"expires", "exp", "policy", "key-pair-id", "awsaccesskeyid", "googleaccessid"}
    | {"se", "st", "sp", "sv", "sr", "spr", "skoid", "sktid", "skt", "ske", "sks", "skv"}
)
_VERSION_NAMES = frozenset({"v", "ver", "version", "rev"})
_ASSET = re.compile(r"\.(?:css|js|png|jpe?g|gif|svg|webp|ico|woff2?)$", re.IGNORECASE)
_FILE = re.compile(r"\.(?:pdf|xlsx?|ods|csv|docx?|pptx?|zip|gz|txt)$", re.IGNORECASE)
_UNIX_TIME = re.compile(r"1[3-9]\d{8}(?:\d{3}|\.\d+)?")
_PATH_SESSION = re.compile(
    r";(?:jsessionid|phpsessid|sessionid)=[^/;?]*|/\((?:[A-Z]\([\w-]{16,}\))+\)(?=/)", re.IGNORECASE
)
_ORIGIN = re.compile(
    r"(?:[^/?#]*//)?(?:[^/?#]*@)?(?P<authority>(?:\[(?P<ipv6>[^]/]*)]|(?P<name>[^:/?#]*))[^/?#]*)"
)


def origin_of(url: str) -> str:
    """All that stands before the path: `https://example.org:8443`. A user name stays in it."""
    return _origin(url)[0]


def host_of(url: str) -> str:
    """The host alone, in lower case, with no port and no brackets round an IPv6 address."""
    origin = _origin(url)
    return (origin["ipv6"] or origin["name"] or "").lower()


def authority_of(url: str) -> str:
    """The host with its port, as written."""
    return _origin(url)["authority"]


def _origin(url: str) -> re.Match[str]:
    origin = _ORIGIN.match(url)
    assert origin  # the pattern can match nothing
    return origin


def resolve_url(reference: str, base: str | None = None) -> str | None:
    """The absolute http(s) URL that `reference` names, without its fragment."""
    try:
        url = ada_url.normalize_url(reference) if base is None else ada_url.join_url(base, reference)
    except ValueError:
        return None
    return url.partition("#")[0] if url.startswith(("http://", "https://")) else None


def stable_url(url: str) -> str:
    """`url` without session ids and tracking, cache-busting or signing parameters. Not for fetching."""
    path, _, query = url.partition("#")[0].partition("?")
    if ";" in path or "(" in path:
        path = _PATH_SESSION.sub("", path)
    if not query:
        return path
    parameters = [(text, *_name_and_value(text)) for text in query.split("&") if text]
    signed = any(
        name in ("sig", "signature", "hmac") and _looks_random(value) for _, name, value in parameters
    )
    kept = [
        (text, name, value)
        for text, name, value in parameters
        if not _is_volatile(name, value, path) and not (signed and name in _SIGNING_NAMES)
    ]
    stable = [
        text for text, name, value in kept if not (_TOKEN_NAMES.fullmatch(name) and _looks_random(value))
    ]
    if not stable and _is_dispenser(path):
        stable = [text for text, _, _ in kept]
    stable.sort(key=lambda text: text.partition("=")[0])
    return f"{path}?{'&'.join(stable)}" if stable else path


def public_url(url: str) -> str:
    """`url` as it may be published: as it is, unless it has a session id, a signature or the like."""
    stable = stable_url(url)
    return url if len(stable) == len(url.partition("#")[0]) else stable


def _name_and_value(parameter: str) -> tuple[str, str]:
    name, _, value = parameter.partition("=")
    return unquote_plus(name).lower(), unquote_plus(value)


def _is_volatile(name: str, value: str, path: str) -> bool:
    if _VOLATILE.fullmatch(name):
        return True
    if _SESSION_NAMES.fullmatch(name):
        return _looks_random(value) or (name.endswith("id") and name != "sid" and not value[:4].isdigit())
    if name in _BUSTER_NAMES:
        return _looks_random(value) or (len(value) >= 5 and value.replace(".", "", 1).isdigit())
    if name in _VERSION_NAMES and _ASSET.search(path):
        return True
    if name in _CLOCK_NAMES:
        return bool(_UNIX_TIME.fullmatch(value))
    return not value and bool(_UNIX_TIME.fullmatch(name) and (_FILE.search(path) or _ASSET.search(path)))


def _looks_random(value: str) -> bool:
    """Long, and switching between letters and digits (or cases) more often than a name or a code does."""
    if len(value) < 8:
        return False
    if re.fullmatch(r"[0-9a-f]{16,}|[0-9A-F]{16,}", value):
        return True
    runs = len(re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", value))
    separators = len(re.findall(r"[-_. ]", value))
    return runs - separators >= (3 if len(value) >= 16 or re.fullmatch(r"[0-9a-f]+", value) else 4)


def _is_dispenser(path: str) -> bool:
    """In `/download?token=…` the token is all that says which file is meant."""
    last = path.rstrip("/").rpartition("/")[2].partition(".")[0].lower()
    return not _FILE.search(path) and bool(
        re.fullmatch(
            r"(?:get|view|show|download)?[_-]?(?:file|doc|document|attachment)?|dl|share|fetch", last
        )
    )
