"""What sort of thing a value is, and where such things stand in a line."""

import re
from enum import Enum, auto
from functools import lru_cache

from taintcrawl.quantities.dates import TIME, YEAR, date_spans, without_dates
from taintcrawl.quantities.numbers import NUMBER, framed_number, read_number

_NUMBER = re.compile(rf"(?<![\w.,])(?<![^\W\d]-){NUMBER}|(?<=[\u2e80-\u9fff\uac00-\ud7af]){NUMBER}")
_FIGURE = re.compile(r"(?<!\w)[-−+]?\d(?:[ .,'’]?\d)*+")
_LONGEST_VALUE = 200
# What a stray space, or markup, may part from the rest of a number.
DIGITS = re.compile(r"\d+(?:(?: ?[.,'’] ?| (?=\d{3}(?!\d)))\d+)*")
RANGE = re.compile(r"\d+(?:[.,]\d+)*(?:[-–:]\d+(?:[.,]\d+)*)+")
_LONGEST_NUMBER = 40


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
    if any(2 * (end - start) >= len(value) for start, end in date_spans(value)):
        return Shape.DATE
    before, number, after = framed_number(value)
    # A number may have a unit that we do not know. A time, a range or a version is a figure too.
    is_amount = number and re.fullmatch(r"\W{0,3}", before) and re.fullmatch(r" ?\S{0,13}", after)
    return Shape.NUMBER if is_amount or re.fullmatch(r"\W*\d[\W\d]*", value) else Shape.TEXT


def spans_of(shape: Shape, line: str) -> list[tuple[int, int]]:
    """Where the dates, or the numbers, of a line stand."""
    if shape is Shape.DATE:
        return date_spans(line)
    plain = TIME.sub(lambda time: " " * len(time[0]), without_dates(line))
    return [found.span() for found in _NUMBER.finditer(plain)]


def widened(pattern: re.Pattern[str], value: str, before: str, after: str) -> str:
    """The run of DIGITS, or the RANGE, that holds a number between these texts. Dates are no part of one."""
    if len(value) > _LONGEST_NUMBER or shape_of(value) is not Shape.NUMBER:
        return value
    before, after = (
        without_dates(side, "_") for side in (before[-_LONGEST_NUMBER:], after[:_LONGEST_NUMBER])
    )
    line, start, end = before + value + after, len(before), len(before) + len(value)
    runs = [run.span() for run in pattern.finditer(line) if run.start() < end and start < run.end()]
    return line[min(start, runs[0][0]) : max(end, runs[-1][1])] if runs else value


def is_distinctive(value: str) -> bool:
    """Whether it is unlikely to stand in a page twice by chance."""
    return len(re.sub(r"\W", "", value).strip("0")) > 3 and not re.fullmatch(YEAR, value)


def lost_shape(old: str, new: str) -> str | None:
    """What `new` lacks that `old` had, as the start of a sentence that goes on with `old`."""
    if read_number(old):
        return None if read_number(new) else "was the number"
    if shape_of(old) is Shape.NUMBER and not any(map(str.isdecimal, new)):
        return "was the number"
    if shape_of(old) is Shape.DATE and re.search(YEAR, old) and not re.search(rf"{YEAR}|\d\W\d\d$", new):
        return "was the date"
    # The same words round fewer figures, as a stylesheet or concat() gives when one of its paths breaks.
    (old_words, old_count), (new_words, new_count) = _FIGURE.subn("", old), _FIGURE.subn("", new)
    is_lost = new_count < old_count and old_words.split() == new_words.split()
    return "has lost a figure: it was" if is_lost else None
