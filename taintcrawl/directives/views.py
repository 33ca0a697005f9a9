"""How a figure is to be shown: the options that FIGURE, CALC, TABLE and an EXTRACT of one value share."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from urllib.parse import quote_plus, unquote_plus

from msgspec import Struct

from taintcrawl.directives.wikitext import quote
from taintcrawl.errors import TaintcrawlError

NUMBER_SHOWS = ("value", "raw", "previous", "change", "percent-change", "rank")
SHOWS = (*NUMBER_SHOWS, "period", "unit", "status", "cite", "url", "title", "retrieved", "notice")
OPTIONS = ("show", "format", "decimals", "digits", "scale", "sign", "period")
# The power of ten that each word stands for.
SCALES = {
    "percent": -2,
    "one": 0,
    "thousand": 3,
    "lakh": 5,
    "million": 6,
    "crore": 7,
    "billion": 9,
    "trillion": 12,
}
MOST_DIGITS = 20
_LONGEST_PERIOD = 40


class View(Struct, frozen=True, omit_defaults=True):
    """The options keep their spelling, as a wiki looks a view up by it. Stored under these field names."""

    show: str = "value"
    format: str = ""
    decimals: int | None = None
    digits: int | None = None  # significant ones
    scale: str = ""
    sign: str = ""  # or "none"
    period: str = ""

    @property
    def locale(self) -> str:
        return self.format.replace("-", "_")

    @property
    def shows_number(self) -> bool:
        return self.show in NUMBER_SHOWS

    @property
    def looks_back(self) -> bool:
        return self.show in ("previous", "change", "percent-change")

    @property
    def respells(self) -> bool:
        """Whether it asks for a number, and not for the text as published."""
        return bool(self.format or self.digits or self.scale or self.sign) or self.decimals is not None

    def arguments(self) -> Iterator[tuple[str, str]]:
        """The options as they are written, without those that have their default."""
        for name in OPTIONS:
            if (value := getattr(self, name)) != getattr(PLAIN, name):
                yield name, str(value)

    def __str__(self) -> str:
        decimals, digits = ("" if each is None else each for each in (self.decimals, self.digits))
        later = f"/{digits}/{self.scale}/{self.sign}/{quote_plus(self.period)}"
        return f"{self.show}/{self.format}/{decimals}" + (later if later.strip("/") else "")

    @classmethod
    def parse(cls, written: str) -> "View":
        """The reverse of str()."""
        return read_view(dict(zip(OPTIONS, map(unquote_plus, written.split("/")), strict=False)))


PLAIN = View()


def read_view(options: Mapping[str, str]) -> View:
    """Raises TaintcrawlError. A blank option is one that is not given."""
    return _read_view(**{name: value for name, value in options.items() if value})


@lru_cache(maxsize=256)
def _read_view(**options: str) -> View:
    def one_of(name: str, choices: tuple[str, ...], wanted: str = "") -> str:
        if name in options and options[name] not in choices:
            wanted = wanted or f"one of {', '.join(choices)}"
            raise TaintcrawlError(f"{name}: expected {wanted}, not {quote(options[name])}")
        return options.get(name, "")

    def count(name: str, least: int) -> int | None:
        given = one_of(name, tuple(map(str, range(least, MOST_DIGITS + 1))), f"{least} to {MOST_DIGITS}")
        return int(given) if given else None

    view = View(
        one_of("show", SHOWS) or "value",
        options.get("format", ""),
        count("decimals", 0),
        count("digits", 1),
        one_of("scale", tuple(SCALES)),
        one_of("sign", ("none",), "none"),
        options.get("period", ""),
    )
    if view.format and not _is_locale(view.locale):
        raise TaintcrawlError(f"format: expected a locale such as en or de-CH, not {quote(view.format)}")
    if view.decimals is not None and view.digits:
        raise TaintcrawlError("give decimals or digits, not both")
    if view.period and not is_period(view.period):
        raise TaintcrawlError(f"period: expected a period such as 2015 or 2024-Q3, not {quote(view.period)}")
    return view


def is_period(text: str) -> bool:
    from taintcrawl.quantities.periods import read_period

    found = read_period(text) if len(text) <= _LONGEST_PERIOD else None
    return found is not None and not found.rest


def _is_locale(code: str) -> bool:
    from babel import Locale, UnknownLocaleError

    try:
        return bool(re.fullmatch(r"[A-Za-z0-9_]{2,20}", code) and Locale.parse(code))
    except (ValueError, UnknownLocaleError):
        return False
