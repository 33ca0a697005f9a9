"""The value of each argument: checked, and in the form that a Directive holds."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from taintcrawl.directives.titles import namespace_of, normalize_title
from taintcrawl.directives.wikitext import quote
from taintcrawl.documents.urls import resolve_url
from taintcrawl.errors import TaintcrawlError
from taintcrawl.quantities.numbers import read_number
from taintcrawl.selectors.syntax import compile_regex, parse_selector
from taintcrawl.steps import KINDS

SECONDS_IN = {"w": 604800, "d": 86400, "h": 3600, "m": 60, "s": 1}
REGEX_PREFIX = re.compile(r"^regex:", re.IGNORECASE)
_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_CREDENTIALS = re.compile(r"https?://[^/?#]*@")
_UNIT = "w(?:eeks?)?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?"
_SPAN = rf"(\d{{1,9}}(?:\.\d{{1,9}})?) ?({_UNIT}) ?"
_LONGEST_LABEL = 1000
_PLAIN_SPANS = {"hourly": "1h", "daily": "1d", "weekly": "1w"}


def read_source(text: str) -> str:
    url = resolve_url(text) if _WEB_ADDRESS.match(text) else None
    if url is None:
        raise TaintcrawlError(f"{quote(text)} is not a valid http or https URL")
    if _CREDENTIALS.match(url):
        raise TaintcrawlError(
            "a URL may not hold a user name or password: credentials come from the operator"
        )
    if re.search(r"[\n\r\t]", text):
        raise TaintcrawlError(f"the URL {quote(text)} runs over a line break or tab: is a | missing?")
    return url


def _page(text: str) -> str:
    if _WEB_ADDRESS.match(text):
        raise TaintcrawlError(
            f"{quote(text)} is no page title. If the second URL is a regex, start it with regex:"
        )
    return normalize_title(text)


def _title_in(namespace: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        return normalize_title(text if namespace_of(text) == namespace else f"{namespace}:{text}")

    return read


def _selector(text: str) -> str:
    parse_selector(text)
    return text


def _label(text: str) -> str:
    if len(text) > _LONGEST_LABEL:
        raise TaintcrawlError(f"it may be {_LONGEST_LABEL:,} characters long; this has {len(text):,}")
    if not (label := " ".join(text.split())):
        raise TaintcrawlError("it is blank")
    return label


def _regex(text: str) -> str:
    pattern = REGEX_PREFIX.sub("", text)
    compile_regex(pattern)
    return pattern


def _stylesheet(text: str) -> str:
    from taintcrawl.selectors.stylesheet import check_stylesheet

    check_stylesheet(text)
    return text


def _expectation(text: str) -> str:
    if text.lower() in ("number", "date"):
        return text.lower()
    _regex(text)
    return text


def _matching(pattern: str, text: str, wanted: str) -> re.Match[str]:
    if match := re.fullmatch(pattern, text, re.IGNORECASE):
        return match
    raise TaintcrawlError(f"expected {wanted}, not {quote(text)}")


def read_interval(text: str) -> int | None:
    if text.lower() == "auto":
        return None
    spans = _PLAIN_SPANS.get(text.lower(), text.lower())
    _matching(f"(?a:{_SPAN}){{1,5}}", spans, "auto or a time such as 30m, 6h, 2d or 1w")
    seconds = round(sum(Decimal(amount) * SECONDS_IN[unit[0]] for amount, unit in re.findall(_SPAN, spans)))
    if not 1 <= seconds <= 3660 * SECONDS_IN["d"]:
        raise TaintcrawlError(f"{quote(text)} is not between one second and ten years")
    return seconds


def _fraction(text: str) -> float:
    percent = _matching(r"([0-9]{1,9}(?:\.[0-9]{1,12}|,[0-9]{1,2})?)\s?%", text, "a percentage such as 10%")
    return float(Decimal(percent[1].replace(",", ".")) / 100)


def read_tag(text: str) -> str:
    return _matching(r"\w[\w-]{0,59}", text, "one word of letters, digits, - and _ (give each tag apart)")[
        0
    ].lower()


def _threshold(text: str) -> str:
    readings = sorted({f"{number.normalize():f}" for number in read_number(text).values()}, key=Decimal)
    if not readings:
        raise TaintcrawlError(f"expected a number such as 1250.5, not {quote(text)}")
    if re.fullmatch(r"-?[0-9]+\.[0-9]+", text):
        return f"{Decimal(text).normalize():f}"
    if len(readings) > 1:
        raise TaintcrawlError(f"{quote(text)} can be read in two ways: write {' or '.join(readings)}")
    return readings[0]


# Each argument's field in Directive, and what reads it. A reader raises TaintcrawlError.
READERS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "src": ("src", read_source),
    "dst": ("dst", _page),
    **{name: ("steps", kind.read) for name, kind in KINDS.items()},
    "extract": ("extracts", _selector),
    "row": ("rows", _label),
    "column": ("columns", _label),
    "table": ("table", _label),
    "file": ("file", _label),
    "key": ("key_column", _label),
    "decimal": ("decimal_mark", lambda text: _matching("[.,]", text, "the decimal mark, . or ,")[0]),
    "stylesheet": ("stylesheet", _stylesheet),
    "include": ("includes", _regex),
    "exclude": ("excludes", _regex),
    "template": ("template", _title_in("Template")),
    "message": ("template", _title_in("MediaWiki")),
    "name": ("name", lambda text: _matching(r"\w(?:[\w -]{0,98}\w)?", text, "letters, digits, - and _")[0]),
    "scope": ("scope", _selector),
    "ignore": ("ignores", _selector),
    "digest": (
        "digest",
        lambda text: _matching("bytes|page|content", text, "bytes, page or content")[0].lower(),
    ),
    "tag": ("tags", read_tag),
    "only": ("only", lambda text: _matching("added|removed", text, "added or removed")[0].lower()),
    "keyword": ("keywords", _regex),
    "keep": ("keeps", _regex),
    "above": ("above", _threshold),
    "below": ("below", _threshold),
    "date": ("date", _selector),
    "every": ("every", read_interval),
    "expect": ("expect", _expectation),
    "count": ("count", lambda text: int(_matching("[1-9][0-9]{0,8}", text, "a whole number from 1")[0])),
    "max-change": ("max_change", _fraction),
    "render": ("browser", lambda text: bool(_matching("browser", text, "browser"))),
    "item": ("wikidata_item", lambda text: _matching("Q[1-9][0-9]*", text, "an id such as Q585")[0].upper()),
    "property": (
        "wikidata_property",
        lambda text: _matching("P[1-9][0-9]*", text, "an id such as P1082")[0].upper(),
    ),
}
