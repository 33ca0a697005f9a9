"""The date in a short text. Nothing is guessed, and nothing is filled in from today's date."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache

from taintcrawl.quantities import words

_LONGEST_TEXT = 2000
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?")
_MAIL_DATE = re.compile(r"\d\d? [A-Z][a-z]{2} \d{4} \d\d:\d\d(?::\d\d)? (?:[A-Z]{2,3}|[+-]\d{4})")
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3})?")
_YEAR = r"(?:1[89]|2[01])\d\d"
_UNREAD_DATE = (
    rf"(?<![\w.,])\d\d?(?:st|nd|rd|th)?[ ./-]+(?:de |of )?[^\W\d]+[ .,/-]+(?:del? )?{_YEAR}"
    rf"|[^\W\d]\.? \d\d?(?:st|nd|rd|th)?, {_YEAR}|{_YEAR}\.? [^\W\d]+\.? \d\d?\.?$"
    rf"|(?<!\d)\d\d?[ ./-]\d\d?[ ./-]{_YEAR}"
)


class AmbiguousDateError(ValueError):
    """The text holds a date, but it can be read in more than one way."""


def parse_date(text: str) -> datetime:
    """The most precise date in `text`, in UTC. A month, quarter or year counts as its first day."""
    text = " ".join(text.split())
    shown = repr(text if len(text) <= 80 else text[:80] + "…")
    if len(text) > _LONGEST_TEXT:
        raise ValueError(f"{shown} is too long to be a date: select only the date")
    for found in _dates_by_precision(text):
        if len(found) > 1:
            first, second = (f"{date.day} {date:%B %Y}" for date in sorted(found)[:2])
            raise AmbiguousDateError(f"the date in {shown} is ambiguous: it may be {first} or {second}")
        if found:
            return found.pop()
    raise ValueError(f"there is no date in {shown}")


def _dates_by_precision(text: str) -> Iterator[set[datetime]]:
    yield set(_instants(text))
    folded = words.fold_periods(text)
    for patterns in _patterns():
        if patterns is _patterns()[-1] and re.search(_UNREAD_DATE, folded):
            return  # a month that is not understood must not pass as January
        matches = [match for pattern in patterns for match in pattern.finditer(folded)]
        dates = {date for match in matches for date in _readings(match.groupdict())}
        if matches and not dates:
            return  # 31 February 2025 must not pass as February 2025
        yield dates


def _instants(text: str) -> Iterator[datetime]:
    if unix_time := _UNIX_TIME.fullmatch(text):
        yield datetime.fromtimestamp(int(unix_time[1]), UTC)
    for pattern, parse in ((_TIMESTAMP, datetime.fromisoformat), (_MAIL_DATE, parsedate_to_datetime)):
        for written in pattern.findall(text):
            with suppress(ValueError, OverflowError):
                instant = parse(written)
                yield instant.astimezone(UTC) if instant.tzinfo else instant.replace(tzinfo=UTC)


@cache
def _patterns() -> list[list[re.Pattern[str]]]:
    year = r"(?<!\d)(?P<year>(?:1[89]|2[01])\d\d)(?!\d)"
    any_year = r"(?P<year>(?:1[89]|2[01])\d\d|\d\d)(?![\d:])"
    ending = r"(?:st|nd|rd|th|er|e|o)?"
    day = rf"(?<![\d:])(?P<day>\d\d?){ending}(?![\d:])"
    month = r"(?<!\d)(?P<month>0?[1-9]|1[0-2])(?!\d)"
    name = rf"(?<![^\W\d])(?P<month>{'|'.join(words.MONTHS)})(?![^\W\d])"
    gap = r"[ .,/-]{0,3}(?:(?:of|de|del) )?"
    quarter_word = rf"(?<![^\W\d])(?:{'|'.join(sorted(words.QUARTER_WORDS))})"
    quarter = rf"(?P<quarter>(?<!\d)[1-4](?!\d)|\b(?:{'|'.join(words.ORDINALS)})\b){ending}"
    days = [
        rf"{year}(?:[./-]|\. |年){month}(?:[./-]|\. |月)(?P<day>\d\d?)(?!\d)",
        r"(?<!\d)(?P<year>(?:19|20)\d\d)(?P<month>0[1-9]|1[0-2])(?P<day>[0-3]\d)(?!\d)",
        rf"(?<![\d.])(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{any_year}",
        rf"(?<![\d/-])(?P<either>\d\d?)(?P<mark>[/-])(?P<other>\d\d?)(?P=mark){any_year}",
        rf"{day}{gap}{name}{gap}{year}",
        rf"{day}-{name}-{any_year}",
        rf"{name}{gap}{day}{gap}{year}",
        rf"^{year}{gap}{name}{gap}{day}",
    ]
    months = [
        rf"{name}{gap}{year}",
        rf"{year}{gap}{name}",
        rf"{year}(?: ?m|[/-]){month}",
        rf"{month}[./-]{year}",
    ]
    quarters = [
        rf"{quarter_word}{gap}{quarter}{gap}{year}",
        rf"{quarter}{gap}{quarter_word}{gap}{year}",
        rf"{year}{gap}{quarter_word}{gap}{quarter}",
        rf"{year}{gap}{quarter}{gap}{quarter_word}\b",
    ]
    years = [rf"(?<!\d[.,]){year}(?![.,]\d)"]
    return [[re.compile(pattern) for pattern in level] for level in (days, months, quarters, years)]


def _readings(parts: dict[str, str]) -> Iterator[datetime]:
    year = int(parts["year"])
    if year < 100:
        year += 2000 if year < 69 else 1900  # as POSIX strptime has it
    if "either" in parts:
        either, other = int(parts["either"]), int(parts["other"])
        choices = [(either, other), (other, either)]
    elif quarter := parts.get("quarter"):
        choices = [(3 * (words.ORDINALS.get(quarter) or int(quarter)) - 2, 1)]
    else:
        written = parts.get("month", "1")
        choices = [(words.MONTHS.get(written) or int(written), int(parts.get("day", "1")))]
    for month, day in choices:
        with suppress(ValueError):
            yield datetime(year, month, day, tzinfo=UTC)
