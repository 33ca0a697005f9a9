"""What sort of thing a value is, and whether two values could be one figure at two times."""

import re
from decimal import Decimal
from enum import Enum, auto
from functools import lru_cache
from math import log10

from taintcrawl.quantities import words
from taintcrawl.quantities.numbers import NUMBER, read_number

_YEAR = r"(?:19|20)\d\d"
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_WORDED = (
    rf"(?<![\w.,]){_DAY}[ -](?:of |de )?(?P<after_day>[^\W\d]{{3,}})(?:\.?,?[ -](?:de )?{_YEAR}(?!\d))?"
    rf"|\b(?P<first>[^\W\d]{{3,}})\.? (?:{_DAY},? {_YEAR}|{_YEAR}|\d\d?(?:st|nd|rd|th)?)(?![\w]|[.,]\d)"
)
_NUMERIC = (
    rf"(?<![\d.])(?:\d\d?[./-]\d\d?[./-]{_YEAR}|{_YEAR}[./-]\d\d?[./-]\d\d?|\d\d?/\d\d?/\d\d)(?!\d)"
    rf"|{_YEAR} ?[年년] ?\d\d? ?[月월](?: ?\d\d? ?[日일])?"
)
TIME = re.compile(
    r"(?i)(?:gmt|utc) ?[+-][\d:]+|(?<![\d.,])\d\d?(?::\d\d){1,2}(?: ?[ap]\.?m\b\.?)?"
    r"|\b\d\d?(?:\.\d\d)? ?[ap]\.?m\b\.?"
)
_NUMBER = re.compile(rf"(?<![\w.,])(?<![^\W\d]-){NUMBER}|(?<=[\u2e80-\u9fff\uac00-\ud7af]){NUMBER}")
_FIGURE = re.compile(r"(?<!\w)[-−+]?\d(?:[ .,'’]?\d)*+")
_AMOUNT = re.compile(r"\W{0,3}([-−+]?\d(?:[\d .,'’]{0,30}\d)?) ?([^\d\s]{0,12}[23]?)")
_LONGEST_VALUE = 200
# What a stray space, or markup, may part from the rest of a number.
_SEPARATOR = r"(?: ?[.,'’] ?| (?=\d{3}(?!\d)))"
_DIGITS = re.compile(rf"\d+(?:{_SEPARATOR}\d+)*")
_RANGE = re.compile(r"\d+(?:[.,]\d+)*[-–]\d+(?:[.,]\d+)*")
_LONGEST_NUMBER = 40


class _Dates:
    """Finds dates like a compiled regex, which could not hold the month names of forty languages cheaply."""

    _pattern = re.compile(f"{_NUMERIC}|{_WORDED}")

    def spans(self, text: str) -> list[tuple[int, int]]:
        found, position = [], 0
        while match := self._pattern.search(text, position):
            month = match["after_day"] or match["first"]
            is_date = month is None or words.fold(month) in words.MONTHS
            found += [match.span()] if is_date else []
            position = match.end() if is_date else match.start() + 1
        return found

    def sub(self, filler: str, text: str) -> str:
        """Each character of a date is replaced, so a filler of one character keeps all offsets."""
        for start, end in reversed(self.spans(text)):
            text = text[:start] + filler * (end - start) + text[end:]
        return text


DATE = _Dates()


class Shape(Enum):
    NUMBER = auto()
    DATE = auto()
    TEXT = auto()


@lru_cache(maxsize=16_384)
def shape_of(value: str) -> Shape:
    if len(value) > _LONGEST_VALUE:
        return Shape.TEXT
    if value.isdecimal():
        return Shape.NUMBER
    if any(2 * (end - start) >= len(value) for start, end in DATE.spans(value)):
        return Shape.DATE
    # A time, a range or a version is a figure too.
    return Shape.NUMBER if amounts(value) or re.fullmatch(r"\W*\d[\W\d]*", value) else Shape.TEXT


def amounts(value: str) -> set[Decimal]:
    """The ways to read a number, also with a unit that `read_number` does not know."""
    found = _AMOUNT.fullmatch(value)
    return set((read_number(value) or (read_number(found[1]) if found else {})).values())


def spans_of(shape: Shape, line: str) -> list[tuple[int, int]]:
    """Where the dates, or the numbers, of a line stand."""
    if shape is Shape.DATE:
        return DATE.spans(line)
    plain = TIME.sub(lambda time: " " * len(time[0]), DATE.sub(" ", line))
    return [found.span() for found in _NUMBER.finditer(plain)]


def distance(old: str, new: str) -> float:
    """How far a number has moved, as a share of the smaller of the two."""
    pairs = [(was, now) for was in amounts(old) for now in amounts(new)]
    return min(
        (float(abs(now - was) / max(min(abs(was), abs(now)), _floor(was, now))) for was, now in pairs),
        default=0.0 if shape_of(old) is shape_of(new) else float("inf"),
    )


def _floor(old: Decimal, new: Decimal) -> Decimal:
    """Small counts and rates move by a large share of themselves."""
    return Decimal(4 if old % 1 == new % 1 == 0 else 1)


def with_adjoining_digits(value: str, before: str, after: str) -> str:
    """The longest run of digits and separators that holds a number. Dates are no part of one."""
    return _widened(_DIGITS, value, before, after)


def with_its_range(value: str, before: str, after: str) -> str:
    return _widened(_RANGE, value, before, after)


def _widened(pattern: re.Pattern[str], value: str, before: str, after: str) -> str:
    if len(value) > _LONGEST_NUMBER or shape_of(value) is not Shape.NUMBER:
        return value
    before, after = DATE.sub("_", before[-_LONGEST_NUMBER:]), DATE.sub("_", after[:_LONGEST_NUMBER])
    line, start, end = before + value + after, len(before), len(before) + len(value)
    runs = [run.span() for run in pattern.finditer(line) if run.start() < end and start < run.end()]
    return line[min(start, runs[0][0]) : max(end, runs[-1][1])] if runs else value


def digit_gap(one: str, other: str) -> float:
    """By how many powers of ten their digits differ, whichever separator is the decimal mark."""
    first, second = (log10(int("0" + re.sub(r"\D", "", each)) + 1) for each in (one, other))
    return abs(first - second)


def is_distinctive(value: str) -> bool:
    """Whether it is unlikely to stand in a page twice by chance."""
    return len(re.sub(r"\W", "", value).strip("0")) > 3 and not re.fullmatch(_YEAR, value)


def lost_shape(old: str, new: str) -> str | None:
    """What `new` lacks that `old` had, in words that follow "item 1"."""
    if read_number(old):
        if not read_number(new):
            return "was the number"
    elif shape_of(old) is Shape.NUMBER and not any(map(str.isdecimal, new)):
        return "was the number"
    elif shape_of(old) is Shape.DATE and re.search(_YEAR, old) and not re.search(rf"{_YEAR}|\d\W\d\d$", new):
        return "was the date"
    # The same words round fewer figures, as a stylesheet or concat() gives when one of its paths breaks.
    (old_words, old_count), (new_words, new_count) = _FIGURE.subn("", old), _FIGURE.subn("", new)
    return (
        "has lost a figure: it was"
        if new_count < old_count and old_words.split() == new_words.split()
        else None
    )
