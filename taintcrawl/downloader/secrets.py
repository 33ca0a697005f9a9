"""The operator's secrets, and whether an answer repeats one."""

import html
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from urllib.parse import quote, quote_plus

_ORDINARY_HEADER = re.compile(
    r"accept(?:-\w+)?|user-agent|from|referer|origin|host|content-type|cache-control|pragma|dnt|sec-[\w-]+"
    r"|upgrade-insecure-requests|x-requested-with",
    re.IGNORECASE,
)
# Pages must repeat such a cookie in their forms, and it opens nothing without the session's.
_FORGERY_TOKEN = re.compile(r"[cx]srf", re.IGNORECASE)
# Anything shorter may stand in a page by chance, and a word or a number more easily than a mixture.
_SHORTEST, _SHORTEST_WORD = 8, 12


def is_ordinary(header: str) -> bool:
    return bool(_ORDINARY_HEADER.fullmatch(header))


def header_secrets(headers: Mapping[str, str]) -> Iterator[str]:
    for name, value in headers.items():
        if name.lower() == "cookie":
            yield from cookie_values(value).values()
        elif not is_ordinary(name):
            yield from {value, value.split(" ", 1)[-1]}  # with and without a scheme such as Bearer


def cookie_values(header: str) -> dict[str, str]:
    pairs = (each.strip().partition("=") for each in header.split(";"))
    return {name: value.strip('"') for name, _, value in pairs if not _FORGERY_TOKEN.search(name)}


def repeats_any(secrets: Iterable[str], *texts: bytes) -> bool:
    return any(form in text for secret in secrets for form in _forms(secret) for text in texts)


@lru_cache(maxsize=256)
def _forms(secret: str) -> frozenset[bytes]:
    """As it is, and as a URL, a page or JSON would write it."""
    secret = secret.rstrip("=")  # the padding of Basic credentials
    if len(secret) < (_SHORTEST_WORD if secret.isalpha() or secret.isdecimal() else _SHORTEST):
        return frozenset()
    in_json = json.dumps(secret)[1:-1]
    forms = {
        secret,
        quote(secret, safe=""),
        quote(secret),
        quote_plus(secret),
        in_json,
        in_json.replace("/", r"\/"),
    }
    forms |= {html.escape(secret), html.escape(secret, quote=False), html.escape(secret).replace("x27", "39")}
    return frozenset(form.encode(charset, "replace") for form in forms for charset in ("utf-8", "utf-16-le"))
