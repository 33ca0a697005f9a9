"""The period of a figure, and how the periods of two relate."""

import re
from collections.abc import Mapping
from datetime import date
from functools import lru_cache

from taintcrawl.figures.model import Figure, Witness
from taintcrawl.quantities.dates import YEAR, date_spans
from taintcrawl.quantities.labels import all_stems, is_legend, is_stamp, without_status
from taintcrawl.quantities.marks import bare, label_key
from taintcrawl.quantities.periods import Period, PeriodLabel, read_period
from taintcrawl.quantities.succession import moved_on
from taintcrawl.quantities.words import KNOWN

_MOST_WITNESSES = 6
COMPARISON = re.compile(rf"\b(?:{KNOWN['labels']['comparisons']}) (?:\w+ ){{0,2}}\d{{4}}", re.IGNORECASE)


def as_witnesses(earlier: Mapping[Period, str]) -> tuple[Witness, ...]:
    """The nearest periods, and the oldest, which is the least likely to be revised."""
    ends = sorted((period.last.isoformat(), text) for period, text in earlier.items())
    return tuple(Witness(*each) for each in ends[: len(ends) > _MOST_WITNESSES] + ends[-_MOST_WITNESSES:])


@lru_cache(maxsize=1024)
def title_period(titles: tuple[str, ...]) -> str:
    """The one period that the nearest title names, as it is written there."""
    title = next((each for each in titles if not (is_stamp(each) or is_legend(each))), "")
    title = COMPARISON.sub("", re.sub(r"\([^()]*\)", "", title) if all_stems([title]) else title)
    found = read_period(without_status(title))
    if not found or len(years := re.findall(rf"(?<!\d){YEAR}(?!\d)", title)) != 1:
        return ""
    if spans := date_spans(title):
        return title[slice(*spans[-1])]
    words = title.replace(",", " ").split()
    parts = (" ".join(words[at : at + count]) for count in (1, 2, 3, 4) for at in range(len(words)))
    fitting = (each for each in parts if (own := read_period(each)) and own.period == found.period)
    return next(fitting, years[0]).strip(".:;")


@lru_cache(maxsize=4096)
def days_of(period: Period | None) -> tuple[str, str]:
    return (period.first.isoformat(), period.last.isoformat()) if period else ("", "")


def sure_period(label: PeriodLabel | None, way: int | None = None) -> Period | None:
    """None for 03/04/2025, unless `way` says which of its readings the document uses."""
    if label is None:
        return None
    first, second = label.readings
    if first and second and first != second:
        return None if way is None else label.readings[way]
    return label.period


@lru_cache(maxsize=4096)
def _readings(written: str, start: str, end: str, is_sure: bool) -> tuple[Period | None, Period | None]:
    if not is_sure and (label := read_period(without_status(written))):
        return label.readings
    return (Period(date.fromisoformat(start), date.fromisoformat(end)) if end else None,) * 2


def period_pairs(one: Figure, other: Figure) -> list[tuple[Period, Period]]:
    """Both read alike, in each way that both allow. Empty if one of them has no year."""
    is_sure = bool(one.period_end and other.period_end)  # else one may settle how the other is read
    own, its = (_readings(each.period, each.period_start, each.period_end, is_sure) for each in (one, other))
    return [(mine, theirs) for mine, theirs in zip(own, its, strict=True) if mine and theirs]


def is_same_time(one: Figure, other: Figure) -> bool:
    """A figure without a period may be of any time."""
    if one.period_end and other.period_end:
        return (one.period_start, one.period_end) == (other.period_start, other.period_end)
    if not (one.period and other.period) or label_key(bare(one.period)) == label_key(bare(other.period)):
        return True
    return any(own == its for own, its in period_pairs(one, other))


def is_later(new: Figure, old: Figure) -> bool:
    """On some reading, and for periods of one length."""
    if pairs := period_pairs(new, old):
        return any(now.last > was.last and now.frequency == was.frequency for now, was in pairs)
    return moved_on(bare(old.period), bare(new.period))


def is_earlier(new: Figure, old: Figure) -> bool:
    """On every reading: from 11/6/2025 to 12/5/2025 is backwards only if the day comes first."""
    pairs = period_pairs(new, old)
    return all(now.last < was.last for now, was in pairs) if pairs else is_later(old, new)
