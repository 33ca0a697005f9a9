"""Numbers as authors quote them: rounded, scaled, and with their sign in a word."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from taintcrawl.quantities.dates import TIME, YEAR, without_dates
from taintcrawl.quantities.numbers import last_digit, read_number
from taintcrawl.quantities.units import (
    CURRENCY_CODES,
    CURRENCY_SIGNS,
    Unit,
    multipliers_in,
    power_of,
    unit_beside,
)
from taintcrawl.quantities.words import KNOWN, fold

_WORDS = KNOWN["quoting"]
_DIGITS = r"\d{1,3}(?:[ \xa0\u202f\u2009]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,'’]\d+)*"
_CURRENCY = rf"(?:[A-Z]{{0,3}}[{CURRENCY_SIGNS}]|\b(?:{'|'.join(sorted(CURRENCY_CODES)).upper()}))"
_QUOTE = re.compile(
    rf"(?P<currency>{_CURRENCY}\s?)?(?P<number>(?:(?<![\w)%])[-−+])?(?:{_DIGITS}))"
    r"(?P<percent>\s?(?:%|(?i:per\s?cent|prozent|prosent|procent)\b))?"
)
_NEXT_WORD = re.compile(r"[\s-]?([^\W\d]{1,14})")
_ABBREVIATED = {"k": 3, "m": 6, "b": 9, "tn": 12}  # straight after an amount of money
_POINTER = re.compile(rf"(?:^|\W)(?:{_WORDS['pointers']}) ?(?:\d+ ?(?:to|and|or|-|,) ?)?$")
_AGE = re.compile(
    r"(?:-? ?(?:to|and|or|-) ?\d+)?[ -]"
    r"(?:years?[ -](?:olds?|of age)\b|(?:years )?(?:and|or) (?:older|over|under))"
)
_NAME = re.compile(r"(?<=[^.!?:] )[A-Z][^\W\d]* $")
_BEFORE_CHANGE = re.compile(
    rf"\b(?:\w+ (?=by ))?(?:{_WORDS['before_change']})(?: (?:about|around|nearly|almost|over|an?))* $"
)
_AFTER_CHANGE = re.compile(rf"[ -](?:\w+ )??(?:{_WORDS['after_change']})\b")
_BOUNDS = {
    side: re.compile(rf"\b(?:{_WORDS[name]}) $") for side, name in ((1, "lower_bounds"), (-1, "upper_bounds"))
}
_DIRECTIONS = {way: re.compile(rf"\b(?:{_WORDS[name]})\b") for way, name in ((-1, "falling"), (1, "rising"))}
_LOSS = re.compile(rf"\b(?:{_WORDS['falling']}|{_WORDS['losses']})\b")
_WITHIN_BOUND = Decimal("0.12")  # 3.1 is not "nearly 4"
_POINTS, _IN_POINTS = frozenset({"points"}), re.compile(r"[ -]percentage[ -]point")
_REACH = 40  # characters


class Quote(NamedTuple):
    """A figure in a sentence."""

    start: int  # with its currency sign
    end: int  # with its percent sign or multiplier
    digits: tuple[int, int]  # the number alone
    readings: tuple[Decimal, ...]  # of its digits; two if its decimal mark is in doubt
    power: int  # of its multiplier
    unit: Unit  # without the multiplier
    bound: int = 0  # 1 after "more than", and -1 after "nearly"
    is_change: bool = False  # it stands beside a word such as "rose" or "points"
    direction: int = 0  # 1 beside "rose", and -1 beside "fell"
    may_be_negative: bool = False  # its sentence speaks of a fall, a loss or a difference

    @property
    def is_percent(self) -> bool:
        return "%" in self.unit

    @property
    def precision(self) -> int:
        """How many other numbers of its size could have been written in its place."""
        return max(int(abs(self.readings[0]) / _step(self.readings[0], self.is_percent)), 1)

    def is_rounded_from(self, number: Decimal) -> bool:
        return last_digit(number).scaleb(-self.power) < last_digit(self.readings[0])

    def fits(self, number: Decimal, *, is_signed: bool = False) -> bool:
        """Whether it is this number, rounded as an author may round it.

        "Fell 0.4%" is -0.4. It is 0.4 too, unless the source `is_signed`, and would have written a minus.
        """
        is_negative = self.readings[0] < 0 or (is_signed and self.direction < 0)
        is_positive = self.direction > 0 or not (is_negative or self.may_be_negative)
        if (number < 0 and is_positive) or (number > 0 and is_negative):
            return False
        size = abs(number).scaleb(-self.power)
        for own in map(abs, self.readings):
            step, gap = _step(own, self.is_percent), size - own
            if abs(gap) <= step / 2 or 0 < gap * self.bound < min(step, own * _WITHIN_BOUND):
                return bool(size) == bool(own) or last_digit(own) < 1
        return False


def _step(number: Decimal, is_percent: bool) -> Decimal:
    """What it may have been rounded to. The zeros of 5,550,000 are no digits, but that of 70 may be."""
    if last_digit(number) < 1 or is_percent or abs(number) < 200:
        return last_digit(number)
    return min(last_digit(number.normalize()), Decimal(10) ** (number.adjusted() - 1))


@lru_cache(maxsize=256)
def quotes_in(text: str, *, any_number: bool = False) -> tuple[Quote, ...]:
    """The figures of a text. Years, dates, times, ages, versions and the numbers of pages are none.

    A source may put a figure where an author would not, so `any_number` leaves out only years and dates.
    """
    plain = TIME.sub(lambda time: "_" * len(time[0]), without_dates(text, "_"))
    found = (_quote(match, plain, any_number) for match in _QUOTE.finditer(plain))
    return tuple(each for each in found if each)


def _quote(match: re.Match[str], text: str, any_number: bool) -> Quote | None:
    start, end = match.span()
    before, written = text[max(start - _REACH, 0) : start], match["number"]
    number = read_number(" ".join(written.split()))
    power, word = 0, _NEXT_WORD.match(text, end)
    if word and not match["percent"]:
        power = power_of(unit_beside(word[1])) or (
            _ABBREVIATED.get(word[1].lower(), 0) * bool(match["currency"])
        )
        end = word.end() if power else end
    after = text[end : end + _REACH]
    is_marked = bool(match["currency"] or match["percent"] or power)
    if (
        not number
        or _is_part_of_name(before, after, is_marked)
        or not (is_marked or _may_count(written, before, after, any_number))
    ):
        return None
    word = _NEXT_WORD.match(after)
    unit = unit_beside(" ".join((match["currency"] or "", match["percent"] or "", word[1] if word else "")))
    worded = _BEFORE_CHANGE.search(fold(before)), _AFTER_CHANGE.match(fold(after))
    change = " ".join(each[0] for each in worded if each)
    return Quote(
        start,
        end,
        match.span("number"),
        tuple(dict.fromkeys(number.values())),
        power,
        _POINTS if _IN_POINTS.match(after) else unit - multipliers_in(unit),
        next((side for side, pattern in _BOUNDS.items() if pattern.search(fold(before))), 0),
        bool(change),
        next((way for way, pattern in _DIRECTIONS.items() if pattern.search(change)), 0),
        bool(change) or _speaks_of_loss(text),
    )


@lru_cache(maxsize=16)
def _speaks_of_loss(text: str) -> bool:
    return bool(_LOSS.search(fold(text)))


def _is_part_of_name(before: str, after: str, is_marked: bool) -> bool:
    """As in COVID-19, A30, 21st and 2014/15. Chinese and Japanese put no space round a number."""
    is_joined = re.search(r"[A-Za-zÀ-ɏЀ-ӿ_][-‑]?$|\d[/:]$", before)
    return bool(is_joined or (not is_marked and re.match(r"(?:st|nd|rd|th|s|[A-Z])\b|[/:]\d|_", after)))


def _may_count(written: str, before: str, after: str, any_number: bool) -> bool:
    if re.fullmatch(rf"{YEAR}|1[0-7]\d\d|0\d+", written) or re.search(
        r"(?<![\d.,])[12]\d{3} ?[-–] ?$", before
    ):
        return False
    is_named = len(written) < 5 and _NAME.search(before) and not re.match(r" [a-z]+s\b", after)
    return any_number or not (is_named or _POINTER.search(fold(before)) or _AGE.match(fold(after)))
