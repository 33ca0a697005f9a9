"""What the text of one cell is: a figure, a mark for a missing value, or a label."""

import re
from collections.abc import Sequence
from decimal import Decimal

from taintcrawl.quantities.marks import STATUS, bare, unmarked
from taintcrawl.quantities.numbers import read_number
from taintcrawl.quantities.periods import read_part, read_period

_PLAIN_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?")
_OTHER_FIGURE = re.compile(
    r"[<>≤≥~≈±△▲▼(\[*]? ?(?:[rpe] |[A-Z]{0,2}[$€£¥] ?)?[-−–+]?\d[\d.,'’ ]*%?[)\]]?"
    r"(?: ?[\[(][^][()]{1,20}[\])]| [a-z]{1,3}| [A-Z])?"
    r"|(?:-?\d+ days?, )?\d{1,4}:\d\d(?::\d\d)?"
)
_MISSING = re.compile(
    r"[-–—−‒―.…:·•*/_#?x×X†‡ ]+|: ?[a-z@]{1,3}|[\[(](?:[A-Za-z]{1,2}|[-–.]+|low|n/a)[\])]|#[A-Z/0]+[!?]?|NA|F"
    r"|(?i:n[./] ?[ade]\.?|nan|null|n\.?p\.|np|\[?not (?:available|applicable)\]?|suppressed|no data)"
)
_FOR_PROGRAMS = re.compile(r"[-+]?(?:\d{1,40}(?:\.\d{0,40})?|\.\d{1,40})(?:[eE][-+]?\d\d?)?")
_WITH_COMMA = re.compile(r"[-−+]?\d[\d. ]*(?:,\d+|(?:,\d{3})+(?:\.\d+)?) ?%?")
_SPLIT_THOUSANDS = re.compile(r",-?\d{1,3},\d{3}(?:\.\d+)?,")
_LONE_SIGN = re.compile(r"[-+(]?([^\0-\x7f°±])\s?-?\d[ -~]*|[ -~]*\d\s?([^\0-\x7f°\u2e80-\ud7af])\)?")
_CODE_LIKE = re.compile(r"[IV]{1,3}\.?|[HKMSTW]-?\d")
_BRACKETED_WORDS = re.compile(r"(?<=\d) ?\((?:[^\d()]{1,30}|\d{4} ?= ?100)\)$")
_FLAG = re.compile(rf"(?:(?<=[\d%])|(?<=\d\s))[\[(]?([A-Za-z]{{1,3}}|{STATUS})[\])]?$")


def is_figure(text: str) -> bool:
    if not text or _PLAIN_NUMBER.fullmatch(text):
        return bool(text)
    if len(text) > 60 or (text[:4].isalpha() and text[:4].isascii()):
        return False
    return bool(_OTHER_FIGURE.fullmatch(text) or read_number(text))


def is_missing(text: str) -> bool:
    """A blank, or a mark such as `..` or `:` that stands for no value."""
    return not text or (len(text) < 20 and bool(_MISSING.fullmatch(unmarked(text) or "*")))


def is_period(text: str) -> bool:
    """Whether it is a period and nothing else, with or without a year. It may have a unit in brackets."""
    plain = _BRACKETED_WORDS.sub("", bare(text))
    found = read_period(plain)
    return not found.rest if found else read_part(plain) is not None


def is_code_like(part: str) -> bool:
    """Such as `II` or `S1`, which is a part of a year only where something else says so."""
    return bool(_CODE_LIKE.fullmatch(bare(part)))


def stored_number(text: str) -> Decimal | None:
    """A number that is written for programs, and so is never grouped in thousands."""
    return Decimal(text) if _FOR_PROGRAMS.fullmatch(text) else None


def is_number_with_comma(text: str) -> bool:
    return bool(_WITH_COMMA.fullmatch(text))


def has_split_thousands(cells: Sequence[str]) -> bool:
    """Whether two neighbours may be one number, such as 717,710, that a comma has parted."""
    return bool(_SPLIT_THOUSANDS.search(",".join(cells)))


def continues_thousands(number: str, following: str) -> bool:
    """Whether `following` is the next group of `1 234`."""
    return bool(re.match(r"\d{3}(?!\d)", following) and re.fullmatch(r"\W?\d{1,3}(?: \d{3})*", number))


def unknown_sign(text: str) -> str:
    """A lone character beside a figure that is no known currency, unit or mark, such as the Ł of Ł100."""
    found = _LONE_SIGN.fullmatch(text) if not text.isascii() else None
    return (found[1] or found[2]) if found and not is_figure(text) and not is_period(text) else ""


def status_flag(value: str) -> str:
    """The `e` of `74794 e`."""
    found = _FLAG.search(unmarked(value)[-20:])
    return found[1] if found and is_figure(value) and found[1] not in ("bn", "mn", "pp") else ""


def scaled_unit(unit: str, multiplier: str) -> str:
    """The multiplier is a power of ten, or a word such as "Millions"."""
    if multiplier.lower() in ("", "0", "units"):
        return unit
    return f"{unit} × {'10^' * multiplier.lstrip('-').isdecimal()}{multiplier}".lstrip()
