"""The period of a row or a column, which may be spread over several labels."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from taintcrawl.quantities.marks import bare
from taintcrawl.quantities.periods import Part, PeriodLabel, read_part, read_period

_BARE_NUMBER = re.compile(r"^\d\d[ ./]+|[ ./]+\d\d$")


class Dating(NamedTuple):
    written: tuple[str, ...]  # the labels that say it
    label: PeriodLabel | None  # None for a month or a quarter whose year is not known


def dating_of(texts: Sequence[str], year: str = "") -> Dating | None:
    """The first text with a year counts, narrowed by another within that year. `year` is a carried one."""
    dated = [(text, found) for text in texts if (found := read_period(bare(text)))]
    part = next((text for text in texts if read_part(bare(text))), None)
    if not dated and year and part and (carried := read_period(year)):
        dated = [(year, carried)]
    if not dated:
        # "Jan 26" has a year or a day. It is a period all the same, which `latest` must not pass over.
        part = part or next((text for text in texts if read_part(_BARE_NUMBER.sub("", bare(text), 1))), None)
        return Dating((part,), None) if part else None
    text, found = dated[0]
    written = [text]
    for other, finer in dated[1:]:
        if found.period.first <= finer.period.first and finer.period.last <= found.period.last:
            written, found = [*written, other], finer
    if part and found.period.frequency >= 5:
        # In a financial year, which calendar year a month falls in is not known.
        is_calendar_year = found.period.first.year == found.period.last.year
        within = read_period(f"{found.period.first.year} {bare(part)}") if is_calendar_year else None
        return Dating((*written, part), within and within._replace(rest=found.rest))
    return Dating(tuple(written), found)


def carried_years(labels: Iterable[str]) -> list[str]:
    """For `2025 Nov`, `Dec`: the year of each label that lacks one, while the parts keep their direction."""
    years = []
    year, direction = "", 0
    previous: Part | None = None
    for text in map(bare, labels):
        part = None
        if found := read_period(text):
            last = found.period.last
            year = (
                str(last.year) if found.period.frequency < 5 or found.period.first.year == last.year else ""
            )
            per_year = {2: 12, 3: 4, 4: 2}.get(found.period.frequency)
            previous = Part(last.month * per_year // 12, per_year) if per_year else None
            direction = 0
        elif part := read_part(text):
            if previous and previous.per_year == part.per_year:
                step = part.number - previous.number
                wraps = part.per_year > 2 and abs(step) == part.per_year - 1
                year = "" if wraps or step * direction < 0 else year
                direction = step or direction
            previous = part
        years.append(year if part else "")
    return years
