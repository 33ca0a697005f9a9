"""The words of words.toml and calendar_names.json, in lower case without accents."""

import json
import re
import tomllib
import unicodedata
from functools import lru_cache
from importlib.resources import files
from typing import Any

_CLDR = json.loads(files(__package__).joinpath("calendar_names.json").read_bytes())
KNOWN: dict[str, Any] = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
_CALENDAR = KNOWN["calendar"]


def fold(text: str) -> str:
    """Lower case, with accents dropped and every kind of digit, space and dash made plain."""
    if text.isascii():
        return text.lower()
    return "".join(map(_plain, unicodedata.normalize("NFKD", text).casefold()))


@lru_cache(maxsize=4096)
def _plain(letter: str) -> str:
    """From Devanagari to Khmer, a mark is a vowel or a tone, and no accent."""
    if letter.isdecimal():
        return str(int(letter))
    accent = letter if "\u0900" <= letter <= "\u17ff" else ""
    return {"Mn": accent, "Cf": "", "Pd": "-"}.get(unicodedata.category(letter), letter)


def _numbered(rows: list[str]) -> dict[str, int]:
    return {name: number for number, row in enumerate(rows, 1) for name in fold(row).split()}


def listed(section: str, name: str) -> frozenset[str]:
    return frozenset(KNOWN[section][name].split())


def phrases(name: str, section: str = "wording") -> str:
    """One regex for all the lines of an entry."""
    alternatives = "|".join(KNOWN[section][name].splitlines())
    return re.sub(r"<([a-z_]+)>", lambda part: phrases(part[1], "parts"), alternatives)


MONTHS: dict[str, int] = _CLDR["months"] | _numbered(_CALENDAR["months"])
ORDINALS: dict[str, int] = _CLDR["ordinals"] | _numbered(_CALENDAR["ordinals"])
SEASONS = _numbered(_CALENDAR["seasons"])
QUARTER_WORDS = listed("calendar", "quarter").union(_CLDR["quarter_words"])
HALF_WORDS = listed("calendar", "half")
MONTH_WORDS = listed("calendar", "month")
WEEK_WORDS = listed("calendar", "week")
OTHER_PERIOD_WORDS = listed("calendar", "other")
WEEKDAYS = listed("calendar", "weekdays").union(_CLDR["weekdays"])
# English months and weekdays, as they are written. In other languages many are also everyday words.
CAPITALISED_NAMES: list[str] = _CLDR["english"]

ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}  # the year before the first
_NUMERALS = {name.removesuffix("月"): number for number, name in _CLDR["chinese_months"].items()} | {
    "元": "1"
}
_EAST_ASIAN_FORMS = (
    (r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]", r" \1-\2-\3 "),
    (r"(\d\d?) ?[月월]? ?[-~〜] ?(\d\d?) ?[月월]期?", r" m\1-m\2 "),
    (r"(\d\d?) ?[月월][份期分]?", r" m\1 "),
    (r"[第제]? ?([1-4])(?:/4)? ?(?:四半期|季度?|분기)", r" q\1 "),
    (r"[第제]? ?(\d\d?) ?[週周주]", r" w\1 "),
    (r"上半[期年]|상반기", " h1 "),
    (r"下半[期年]|하반기", " h2 "),
    (r"(\d{4}) ?[年년][度도]?", r" \1 "),
)


def fold_periods(text: str) -> str:
    """`fold`, with Chinese, Japanese and Korean periods in Latin letters: 2025年第三季度 becomes 2025 q3."""
    if text.isascii() or not re.search("[年月季期週周년월분반주]", text):
        return fold(text)
    text = unicodedata.normalize("NFKC", text)
    text = re.sub(
        r"(十[一二]?|[一二三四五六七八九元])(?=月|季|四半期|年)", lambda found: _NUMERALS[found[0]], text
    )
    text = re.sub(
        rf"({'|'.join(ERAS)}) ?(\d{{1,3}})(?= ?年)", lambda era: str(ERAS[era[1]] + int(era[2])), text
    )
    for pattern, plain in _EAST_ASIAN_FORMS:
        text = re.sub(pattern, plain, text)
    return " ".join(fold(text).split())
