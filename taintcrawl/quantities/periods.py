"""The period that a label names, such as `2026K1`, `Jan-Mar 2025` or `Population 2024`."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from taintcrawl.quantities import words

_LONGEST_LABEL = 200
_Y = r"(?:1[7-9]|2[01])\d\d"
_YEAR = re.compile(rf"(?<![\d=])(?<!\d[.,])(?<!= )({_Y})(?!\d|[.,]\d| ?= ?1)")
# "Jan 26" may be a day, so a month needs a hyphen or an apostrophe before its year.
_SHORT_YEAR = re.compile(r"([^\W\d]{3,}\.?(?=-| ?['’])|[qh][1-4](?!\d)|[1-4][qh]|(?=['’]))[-/ ]?['’]?(\d\d)")
_FISCAL_YEAR = re.compile(r"\bfy ?(\d\d)\b")
_WORD = r"[^\W\d_]+"
_ENDING = r"(?:st|nd|rd|th|er|re|eme|e|o|a|:a|:e|\.o|-и)?"
_TOKEN = re.compile(rf"(\d+){_ENDING}(?![^\W\d])|(\d+)|{_WORD}")
_DAYS = [
    re.compile(pattern)
    for pattern in (
        rf"(?<!\d)(?P<y>{_Y})(?:[-/m]|\. ?)(?P<m>\d\d?)"
        r"(?:-(?!\d\d?\.$)|[/d]|\. ?)(?P<d>\d\d?)(?!\d)(?:[t ]\d\d:[\d:.+z-]+)?",
        rf"^(?P<y>{_Y})(?P<m>[01]\d)(?P<d>[0-3]\d)$",
        rf"(?<![\d.])(?P<d>\d\d?)\. ?(?P<m>\d\d?)\. ?(?P<y>{_Y}|\d\d$)",
        rf"(?<![\d/-])(?P<either>\d\d?)[/-](?P<other>\d\d?)[/-](?P<y>{_Y}|\d\d$)",
        rf"(?<![\w])(?P<d>\d\d?){_ENDING}[ ./-]{{0,2}}(?:de |of )?(?P<m>{_WORD})"
        rf"[ .,/-]{{0,2}}(?:de )?(?P<y>{_Y}|(?<=-)\d\d$)",
        rf"(?<![^\W\d])(?P<m>{_WORD})\.? (?P<d>\d\d?){_ENDING},? (?P<y>{_Y})",
        rf"^(?P<y>{_Y})\.? (?P<m>{_WORD})\.? (?P<d>\d\d?)\.?$",
    )
]
_ROMAN_QUARTER = re.compile(rf"^({_Y})([tq])(i{{1,3}}|iv)$")
_DAY_OF_YEAR = re.compile(rf"({_Y})-(?:d([0-3]\d\d)|a1)")
_DURATION = re.compile(rf"({_Y}-\d\d-\d\d)(?:t[\d:.+z-]+)?/p(?:(\d+)y)?(?:(\d+)m)?(?:(\d+)d)?(?:t\w+)?")
_MONTH_RANGE = re.compile(rf"({_Y})/ ?(\d\d?)- ?(\d\d?)(?!\d)")
_NUMERIC_MONTH = re.compile(
    rf"(?<![\d.])({_Y})(?:[-/:_]| ?[-/] ?|\. ?)(\d\d?)(?![\d]|[.,]\d)|^({_Y}) ?([01]\d)$"
)
_MONTH_FIRST = re.compile(rf"(?<![\w.])(\d\d?)[./-]({_Y})(?!\d)")
_PER_YEAR = {
    **dict.fromkeys(words.HALF_WORDS, 2),
    **dict.fromkeys(words.QUARTER_WORDS, 4),
    **dict.fromkeys(words.MONTH_WORDS, 12),
    **dict.fromkeys(words.WEEK_WORDS, 53),
}
_ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4}
_FILLERS = frozenset({"to", "of", "de", "del", "fy", "cy", "yr", "year", "p", "r", "e"}) | words.WEEKDAYS


class Period(NamedTuple):
    """From its first day to its last, both included."""

    first: date
    last: date

    @property
    def frequency(self) -> int:
        """0 for a day, then a week, a month, a quarter, a half-year, a year, and 6 for anything longer."""
        return bisect_left((0, 7, 31, 93, 190, 366), (self.last - self.first).days)


class Part(NamedTuple):
    """A part of an unnamed year: month 6 of 12."""

    number: int
    per_year: int


class PeriodLabel(NamedTuple):
    """A label can be read in two ways: 03/04/2025 day or month first, and 2011-12 as a month or two years."""

    readings: tuple[Period | None, Period | None]
    rest: str  # its other words

    @property
    def period(self) -> Period:
        found = self.readings[0] or self.readings[1]
        assert found
        return found


@lru_cache(maxsize=65_536)
def read_period(label: str) -> PeriodLabel | None:
    """None unless the label has a year. Footnote marks must have been taken off."""
    if len(label) > _LONGEST_LABEL or not re.search(r"\d|元", label):
        return None
    text = _FISCAL_YEAR.sub(r"20\1", words.fold_periods(label))
    if (short := _SHORT_YEAR.fullmatch(text)) and (not short[1] or read_part(short[1])):
        text = f"{short[1]} {full_year(short[2])}"
    text = _ROMAN_QUARTER.sub(r"\1 \2 \3", text)
    with suppress(ValueError, OverflowError):
        if period := _in_sdmx_form(text):
            return PeriodLabel((period, period), "")
        for match, first, second in _numeric_readings(text):
            rest = named_parts(f"{text[: match.start()]} {text[match.end() :]}")[1]
            return PeriodLabel((first, second), rest) if first or second else None
        return _worded(text)
    return None


@lru_cache(maxsize=4096)
def read_part(label: str) -> Part | None:
    """The last part of a year in a label that holds nothing else: `June`, `Q2`, `M06`, `Apr-Jun`."""
    if len(label) > 40:
        return None
    text = words.fold_periods(label).strip(" .")
    parts, rest = ([Part(_ROMAN[text], 4)], "") if text in _ROMAN else named_parts(text)
    return parts[-1] if parts and not rest else None


def full_year(written: str) -> int:
    year = int(written)
    return year if year > 99 else year + (2000 if year < 50 else 1900)


def _day(year: int, month: int, day: int) -> Period | None:
    with suppress(ValueError):
        return Period(date(year, month, day), date(year, month, day))
    return None


def _part_of(year: int, part: Part) -> Period:
    if part.per_year == 53:
        monday = date.fromisocalendar(year, 1, 1) + timedelta(weeks=part.number - 1)
        return Period(monday, monday + timedelta(days=6))
    if part.number > part.per_year:  # M13 is the year's average
        part = Part(1, 1)
    months = 12 // part.per_year
    end = part.number * months
    return Period(
        date(year, end - months + 1, 1), date(year + end // 12, end % 12 + 1, 1) - timedelta(days=1)
    )


def _in_sdmx_form(text: str) -> Period | None:
    """`2025-A1`, the day `2025-D032`, or a first day with a duration: `2025-04-01/P1Y`."""
    if found := _DAY_OF_YEAR.fullmatch(text):
        whole = _part_of(int(found[1]), Part(1, 1))
        day = whole.first + timedelta(days=int(found[2] or 1) - 1)
        return Period(day, day) if found[2] else whole
    if not (found := _DURATION.fullmatch(text)):
        return None
    first = date.fromisoformat(found[1])
    years, months, days = (int(each or 0) for each in found.group(2, 3, 4))
    year, month = divmod(12 * (first.year + years) + first.month - 1 + months, 12)
    return Period(first, max(first, date(year, month + 1, 1) + timedelta(days=first.day + days - 2)))


def _numeric_readings(text: str) -> Iterator[tuple[re.Match[str], Period | None, Period | None]]:
    if (match := _MONTH_RANGE.search(text)) and int(match[2]) < int(match[3]) <= 12:
        first, last = (_part_of(int(match[1]), Part(int(month), 12)) for month in match.group(2, 3))
        yield match, Period(first.first, last.last), Period(first.first, last.last)
    for pattern in _DAYS:
        # Of a range of days, the last one dates it.
        for match in reversed(list(pattern.finditer(text))):
            year = full_year(match["y"])
            if "either" in pattern.groupindex:
                either, other = int(match["either"]), int(match["other"])
                yield match, _day(year, other, either), _day(year, either, other)
            elif month := int(match["m"]) if match["m"].isdecimal() else words.MONTHS.get(match["m"]):
                day = _day(year, month, int(match["d"]))
                yield match, day, day
    if match := _NUMERIC_MONTH.search(text):
        year, number = int(match[1] or match[3]), int(match[2] or match[4])
        as_month = _part_of(year, Part(number, 12)) if 1 <= number <= 12 else None
        is_next_year = len(match[2] or "") == 2 and number == (year + 1) % 100
        # Which months a financial year covers is not said, so it is taken from July to June.
        as_year = Period(date(year, 7, 1), date(year + 1, 6, 30)) if is_next_year else None
        if not named_parts(text[match.end(1) :] if match[1] else "")[0] and (as_month or as_year):
            yield match, as_month, as_year or as_month
    if (match := _MONTH_FIRST.search(text)) and 1 <= int(match[1]) <= 12 and not named_parts(text)[0]:
        whole = _part_of(int(match[2]), Part(int(match[1]), 12))
        yield match, whole, whole


def _worded(text: str) -> PeriodLabel | None:
    years = [int(year) for year in _YEAR.findall(text)]
    if not years:
        return None
    parts, rest = named_parts(without_years := _YEAR.sub(" ", text))
    if not parts and (roman := _ROMAN.get(without_years.strip(" .:/-"))):
        parts, rest = [Part(roman, 4)], ""
    if not parts and len(years) == 2 and years[1] == years[0] + 1 and re.search(rf"{_Y}/{_Y}", text):
        period = Period(date(years[0], 7, 1), date(years[1], 6, 30))
        return PeriodLabel((period, period), rest)
    parts = parts or [Part(1, 1)]
    first, last = _part_of(years[0], parts[0]), _part_of(years[-1], parts[-1])
    if first > last:  # Nov-Jan 2025 starts in the year before, and "2025 on 2024" is about 2025
        first, last = (_part_of(years[0] - 1, parts[0]), last) if len(years) == 1 else (last, first)
    period = Period(first.first, last.last)
    return PeriodLabel((period, period), rest)


def named_parts(text: str) -> tuple[list[Part], str]:
    """The parts of a year that a text names, and its other words."""
    tokens = [match[1] or match[2] or match[0] for match in _TOKEN.finditer(text)]
    parts, rest = [], []
    index = 0
    while index < len(tokens):
        token, following = tokens[index], "".join(tokens[index + 1 : index + 2])
        if part := _counted(token, following) or _counted(following, token):
            parts.append(part)
            index += 1
        elif token in words.MONTHS:
            parts.append(Part(words.MONTHS[token], 12))
        elif token not in _FILLERS:
            rest.append(token)
        index += 1
    return parts, " ".join(rest)


def _counted(word: str, count: str) -> Part | None:
    if word not in _PER_YEAR:
        return None
    number = int(count) if count.isdecimal() else words.ORDINALS.get(count, 0)
    return Part(number, _PER_YEAR[word]) if 1 <= number <= _PER_YEAR[word] + (len(count) == 2) else None
