"""Dates in running text. This finds where they stand, and `read_period` says what they are."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime
from email.utils import parsedate_to_datetime

from taintcrawl.quantities import words
from taintcrawl.quantities.periods import read_period

_LONGEST_TEXT = 2000
_REACH = 80  # characters round a year that may say which part of it is meant
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?")
_MAIL_DATE = re.compile(r"\d\d? [A-Z][a-z]{2} \d{4} \d\d:\d\d(?::\d\d)? (?:[A-Z]{2,3}|[+-]\d{4})")
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3})?")
YEAR = r"(?:1[89]|2[01])\d\d"
_DAY = r"\d\d?(?:st|nd|rd|th|er|e|o|\.)?"
_NAME = r"[^\W\d]{3,}"
_WORDED = (
    rf"(?<![\w.,:]){_DAY}[ /-]?(?:of |de )?(?P<after_day>{_NAME})"
    rf"(?:\.?,?[ /-]?(?:del? )?{YEAR}(?!\d)|-\d\d(?![\d:]))?"
    rf"|\b(?P<first>{_NAME})\.? (?:{_DAY},? {YEAR}|(?:de )?{YEAR}|\d\d?(?:st|nd|rd|th)?)(?!\w|[.,]\d)"
    rf"|^{YEAR}\.? (?P<after_year>{_NAME})\.? \d\d?(?![\d:])"
)
_NUMERIC = (
    rf"(?<![\d.])(?:\d\d?(?:[/-]|\. ?)\d\d?(?:[/-]|\. ?){YEAR}|{YEAR}(?:[/-]|\. ?)\d\d?(?:[/-]|\. ?)\d\d?"
    r"|\d\d?/\d\d?/\d\d|\d\d[.-]\d\d[.-]\d\d(?![.-]\d)|(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d)(?!\d)"
    rf"|{YEAR} ?[年년] ?\d\d? ?[月월](?: ?\d\d? ?[日일])?"
)
_CANDIDATE = re.compile(f"{_NUMERIC}|{_WORDED}")
TIME = re.compile(
    r"(?i)(?:gmt|utc) ?[+-][\d:]+|(?<![\d.,])\d\d?(?::\d\d){1,2}(?: ?[ap]\.?m\b\.?)?"
    r"|\b\d\d?(?:\.\d\d)? ?[ap]\.?m\b\.?"
)
_UNREAD_DATE = re.compile(
    rf"(?<![\w.,])\d\d?(?:st|nd|rd|th)?[ ./-]+(?:de |of )?[^\W\d]+[ .,/-]+(?:del? )?{YEAR}"
    rf"|[^\W\d]\.? \d\d?(?:st|nd|rd|th)?, {YEAR}|{YEAR}\.? [^\W\d]+\.? \d\d?\.?$"
    rf"|(?<!\d)\d\d?[ ./-]\d\d?[ ./-]{YEAR}"
)
_LONE_YEAR = re.compile(rf"(?<!\d)(?<!\d[.,]){YEAR}(?![.,]?\d)")


class AmbiguousDateError(ValueError):
    """The text holds a date, but it can be read in more than one way."""


def date_spans(text: str, *, packed: bool = False) -> list[tuple[int, int]]:
    """Where days and months stand, with or without a year. With `packed`, 20251231 is one and no number."""
    found, position = [], 0
    while match := _CANDIDATE.search(text, position):
        month = match["after_day"] or match["first"] or match["after_year"]
        is_date = words.fold(month) in words.MONTHS if month else packed or not match[0].isdecimal()
        found += [match.span()] if is_date else []
        position = match.end() if is_date else match.start() + 1
    return found


def without_dates(text: str, filler: str = " ") -> str:
    """Each character of a date is replaced, so a filler of one character keeps all offsets."""
    for start, end in reversed(date_spans(text)):
        text = text[:start] + filler * (end - start) + text[end:]
    return text


def parse_date(text: str) -> datetime:
    """The most precise date in `text`, in UTC. A month, quarter or year counts as its first day.

    Nothing is guessed, and nothing is filled in from today's date.
    """
    text = " ".join(text.split())
    shown = repr(text if len(text) <= 80 else text[:80] + "…")
    if len(text) > _LONGEST_TEXT:
        raise ValueError(f"{shown} is too long to be a date: select only the date")
    found = set(_instants(text)) or {datetime(d.year, d.month, d.day, tzinfo=UTC) for d in _days(text)}
    if len(found) > 1:
        first, second = (f"{each.day} {each:%B %Y}" for each in sorted(found)[:2])
        raise AmbiguousDateError(f"the date in {shown} is ambiguous: it may be {first} or {second}")
    if not found:
        raise ValueError(f"there is no date in {shown}")
    return found.pop()


def is_date(text: str) -> bool:
    """On any reading."""
    try:
        parse_date(text)
    except ValueError as error:
        return isinstance(error, AmbiguousDateError)
    return True


def _instants(text: str) -> Iterator[datetime]:
    if unix_time := _UNIX_TIME.fullmatch(text):
        yield datetime.fromtimestamp(int(unix_time[1]), UTC)
    for pattern, parse in ((_TIMESTAMP, datetime.fromisoformat), (_MAIL_DATE, parsedate_to_datetime)):
        for written in pattern.findall(text):
            with suppress(ValueError, OverflowError):
                instant = parse(written)
                yield instant.astimezone(UTC) if instant.tzinfo else instant.replace(tzinfo=UTC)


def _days(text: str) -> set[date]:
    """The first day of each of the shortest periods, in each way that they can be read."""
    written = [text[start:end] for start, end in date_spans(text, packed=True)]
    labels = list(filter(None, map(read_period, written)))
    if not labels and any(map(_LONE_YEAR.search, written)):
        return set()  # 31 February 2025 must not pass as February 2025
    if not labels:
        plain = TIME.sub(" ", text).strip()
        years = [each.span() for each in _LONE_YEAR.finditer(plain)]
        edges = [0, *(end for _, end in years[:-1]), len(plain)]
        pieces = (
            plain[max(edges[at], start - _REACH) : min(edges[at + 1], end + _REACH)]
            for at, (start, end) in enumerate(years if re.search(YEAR, plain) else [(0, _REACH)])
        )
        labels = list(filter(None, map(read_period, pieces)))
    periods = [
        each
        for label in labels
        for each in (label.readings if not label.period.frequency else [label.period])
        if each
    ]
    finest = min((each.frequency for each in periods), default=0)
    if finest >= 5 and _UNREAD_DATE.search(words.fold(text)):
        return set()  # a month that is not understood must not pass as January
    # Of a financial year, the first day of the year in which it starts.
    return {
        each.first.replace(month=1) if finest >= 5 else each.first
        for each in periods
        if each.frequency == finest
    }
