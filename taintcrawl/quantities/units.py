"""Units: what a text says that its figures are counted in."""

import re
from collections.abc import Iterable
from functools import lru_cache

from taintcrawl.quantities.words import KNOWN, fold, listed

# The names of all that a text gives: measures ("€"), a multiplier ("×10^6"), a base ("2015=100"), a rate.
Unit = frozenset[str]

POWERS = {f"×10^{power}": int(power) for power in KNOWN["multipliers"]}
_POWER_NAMES = {"×10^3": "thousand", "×10^6": "million", "×10^9": "billion", "×10^12": "trillion"}
CURRENCY_CODES = listed("units", "currencies")
CURRENCY_SIGNS = "$¢£¤¥֏؋৳฿៛\u20a0-\u20c0﷼"
_PATTERNS: dict[str, str] = {
    **dict(zip(POWERS, KNOWN["multipliers"].values(), strict=True)),
    **KNOWN["measures"],
    **{code: code for code in sorted(CURRENCY_CODES | listed("units", "codes"))},
}
_NAMES = list(_PATTERNS)
UNIT_WORD = re.compile(
    "(?<![a-zа-я])(?:" + "|".join(f"({each})" for each in _PATTERNS.values()) + ")(?![a-zа-я])"
)
BASE_YEAR = re.compile(r"(\d{4})(?:[-/]\d+)? ?= ?100")
_SIGN = re.compile(f"[{CURRENCY_SIGNS}]")
_POWER = re.compile(r"× ?10\^(-?\d+)")
_RAISED_POWER = re.compile(r"(?:[×x] ?|(?<![\w.,]))10(?=[³⁶⁹])")
_EXTENT = re.compile(r"\b[cd]?m[²³]")  # elsewhere a raised digit is a footnote
_RATE = re.compile(rf"\b(?:{KNOWN['units']['per']}) (10*(?:[ ,.]000)*\b|capita|head|million|thousand)")
_AMOUNT = re.compile(
    r"(?<![\d.,])\d{1,3} ?(?:-|to) ?1[ ,.]?000\b|"
    r"[$€£¥]?(?<![\d.,])(?<!\d )(?!1[ ,.]?000\b|000|100[ ,.]?000\b)\d[\d.,]* ?(?:%|per cent|[a-z]+)?"
)
_LINE = re.compile(rf"(?:{KNOWN['units']['line']}) ?: ?.{{1,60}}")
_NOTE = re.compile(r"(?:notes?: )?(?:all )?(?:figures|values|amounts|data) (?:are )?in .{1,40}")
_SYMBOL = re.compile(KNOWN["units"]["symbols"])
_ASIDE = re.compile(r"[(\[（]([^][()（）]{1,80})[)\]）]")
_LAST_PART = re.compile(r"(?:^|[,;:.] )(?=(.{1,30})$)")
_EVERYDAY = listed("units", "everyday")
_IN_VALUE = re.compile(
    rf"US\$|[%‰{CURRENCY_SIGNS}]|\b(?:{'|'.join(sorted(CURRENCY_CODES)).upper()}|kr|pp)\b|\bper ?cent"
)
_LONGEST_LABEL = 400
_LONGEST_UNIT = 30


@lru_cache(maxsize=16_384)
def read_unit(label: str) -> Unit:
    """The unit that a label gives to its figures, and not that of an amount that it quotes."""
    text = fold(_RAISED_POWER.sub("× 10^", label[:_LONGEST_LABEL]))
    bases = {f"{year}=100" for year in BASE_YEAR.findall(text)}
    rates = {"per " + re.sub(r"\W", "", each) for each in _RATE.findall(text)}
    powers = {f"×10^{power}" for power in _POWER.findall(text)}
    rest = _AMOUNT.sub(" ", _POWER.sub(" ", _RATE.sub(" ", text)))
    return unit_beside(rest) | bases | rates | powers | set(_EXTENT.findall(label))


@lru_cache(maxsize=4096)
def unit_beside(text: str) -> Unit:
    """The unit in the words that stand next to a number."""
    plain = fold(text)
    names = {_NAMES[(found.lastindex or 1) - 1] for found in UNIT_WORD.finditer(plain)}
    return frozenset(names.union(_SIGN.findall(plain)))


def multipliers_in(unit: Iterable[str]) -> Unit:
    return frozenset(name for name in unit if name.startswith("×10^"))


def power_of(unit: Iterable[str]) -> int:
    """3 for "thousands", and 0 without a multiplier. "Thousand million" is 9."""
    return sum(int(name.removeprefix("×10^")) for name in multipliers_in(unit))


def describe_unit(unit: Unit) -> str:
    return ", ".join(sorted(_POWER_NAMES.get(name, name) for name in unit))


def unit_in_value(text: str) -> str:
    """The € of `€5 million`."""
    found = None if text.isdecimal() else _IN_VALUE.search(text)
    return found[0] if found else ""


def is_unit_line(text: str) -> bool:
    """Such as "Unit: persons" or "All figures are in euros"."""
    plain = fold(text)
    return bool(_LINE.fullmatch(plain) or _NOTE.fullmatch(plain))


def written_unit(texts: Iterable[str]) -> str:
    """The unit as the first of the texts that names one spells it."""
    return next(filter(None, map(_written_unit, texts)), "")


@lru_cache(maxsize=4096)
def _written_unit(text: str) -> str:
    text = text[:_LONGEST_LABEL]
    if _LINE.fullmatch(fold(text)):
        return text.partition(":")[2].strip()
    for aside in _ASIDE.findall(text):
        if _SYMBOL.fullmatch(aside) or _spelt_units(aside) or fold(aside).split(" ")[-1] in _EVERYDAY:
            return str(aside)
    if whole := next(filter(_is_all_unit, (*_ASIDE.finditer(text), *_LAST_PART.finditer(text))), None):
        return whole[1]
    spelt = _spelt_units(text)
    return text if spelt and len(text) <= _LONGEST_UNIT else ", ".join(spelt)


def _is_all_unit(part: re.Match[str]) -> bool:
    """A word such as "mill", or a bare 1,000, is a multiplier in brackets or among other words of a unit."""
    rest, count = UNIT_WORD.subn("", fold(part[1]))
    words = re.findall(r"\w+|[-<>+]", rest)
    has_company = count > 1 or bool(words or _SIGN.search(rest)) or part.re is _ASIDE
    # One unknown word may follow: "1 000 tonn" and "mill. kr". "Mill Hill" is a name.
    is_closed = len(words) == 1 and bool(re.fullmatch(r"(?:1 000|[Mm]ill\.?) [a-zæøåäö]+", part[1]))
    is_whole = is_closed or words in ([], ["in"], ["i"])
    return has_company and is_whole and bool(multipliers_in(unit_beside(part[1])))


def _spelt_units(text: str) -> list[str]:
    plain = fold(text)
    shown = text if len(plain) == len(text) else plain
    found = (each for pattern in (UNIT_WORD, BASE_YEAR, _POWER) for each in pattern.finditer(plain))
    # A bare 1,000 is as often a size class or a rate.
    sure = (each for each in found if each[0] not in _EVERYDAY and not re.fullmatch(r"1\W?000", each[0]))
    return [shown[slice(*each.span())] for each in sorted(sure, key=lambda each: each.start())]
