"""The labels of a series, spelt out so that each can be read alone, such as `23` after `2022`."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from itertools import accumulate, pairwise

from taintcrawl.quantities import words
from taintcrawl.quantities.periods import full_year, read_period

_ERA = re.compile("|".join(words.ERAS))
_ERA_LETTERS = {"S": "昭和", "H": "平成", "R": "令和"}
_YEAR_OF_ERA = re.compile(
    rf"({_ERA.pattern}|[SHR](?=.*年))? ?(元|\d{{1,3}}) ?(年.*|[./]\d\d?(?:[./]\d\d?)?|)"
)
_BUDDHIST_SIGN = re.compile(r"[\u0e01-\u0e5b]|\bB\.? ?E\b|(?i:buddhist)")
_BUDDHIST_YEAR = re.compile(r"(?<![\d.,])2[456]\d\d(?!\d)")
_BUDDHIST_OFFSET = 543
_NUMBERED = re.compile(r"(\d{4}) ?[-/.:_ ]? ?(\d\d?)|(\d\d?) ?[-/.] ?(\d{4})")
_ENDS_NUMBERED = re.compile(rf"^(?:[^\W\d]{{2,}} )?(?:{_NUMBERED.pattern})$")
_TWO_YEARS = re.compile(r"(\d{4})[-–/](\d\d)")
_SHORT_YEAR = re.compile(r"(.*?[^\d\s] ?)['’]?(\d\d)")
_SERIAL_DAY = re.compile(r"[2-6]\d{4}")
_SERIAL_EPOCH = date(1899, 12, 30)
_LONGEST_STEP = 10  # years
_LONGEST_SERIES = 5000  # labels
_YEARS_APART = (1, 5, 10)
_THIRDS = {"T1": "Jan-Apr", "T2": "May-Aug", "T3": "Sep-Dec"}


def spelt_out(labels: Sequence[str], headings: Sequence[str] = (), titles: Sequence[str] = ()) -> list[str]:
    """One text for each label, in order. `headings` are their column's, and `titles` their table's."""
    texts = _in_eras(labels, " ".join(headings))
    # Each label is spelt out once, unless the series is so long that one stands for two years.
    distinct = texts if _runs_past_a_century(texts) else list(dict.fromkeys(texts))
    spelt = distinct
    if any(map(_BUDDHIST_SIGN.search, (*headings, *titles, *distinct[:20]))):
        spelt = [
            _BUDDHIST_YEAR.sub(lambda year: str(int(year[0]) - _BUDDHIST_OFFSET), each) for each in spelt
        ]
    if letter := counted_by(headings):
        spelt = [_numbered(each, letter) for each in spelt]
    elif "TIME_PERIOD" not in headings:
        spelt = _in_financial_years(_in_quarters(spelt))
    if "TIME_PERIOD" in headings:  # in SDMX a T is a third of a year, and elsewhere a quarter
        spelt = [f"{_THIRDS[each[5:]]} {each[:4]}" if each[5:] in _THIRDS else each for each in spelt]
    steps: tuple[Callable[[list[str]], list[str]], ...] = (_with_centuries, _with_whole_years, _with_days)
    for step in steps:
        spelt = step(spelt)
    if spelt == distinct or distinct is texts:
        return texts if spelt == distinct else spelt
    return list(map(dict(zip(distinct, spelt, strict=True)).__getitem__, texts))


def _runs_past_a_century(labels: list[str]) -> bool:
    years = [
        int(each[-2:]) for each in labels[:_LONGEST_SERIES] if each[-2:].isascii() and each[-2:].isdecimal()
    ]
    return len(labels) < _LONGEST_SERIES and any(
        sum(steps := _steps(years, direction)) >= 100 and max(steps) <= _LONGEST_STEP for direction in (1, -1)
    )


def _steps(years: list[int], direction: int) -> list[int]:
    return [direction * (after - before) % 100 for before, after in pairwise(years)]


def counted_by(headings: Sequence[str]) -> str:
    """The letter of the part of a year that one of the headings names: "q" for Quarter."""
    names = {name for heading in headings if len(name := words.fold(heading).strip()) > 2}
    kinds = {"m": words.MONTH_WORDS, "q": words.QUARTER_WORDS, "w": words.WEEK_WORDS, "h": words.HALF_WORDS}
    return next((letter for letter, known in kinds.items() if names & known), "")


def _numbered(label: str, letter: str) -> str:
    found = _NUMBERED.fullmatch(label)
    spelt = f"{found[1] or found[4]} {letter}{int(found[2] or found[3])}" if found else label
    return spelt if found and (period := read_period(spelt)) and not period.rest else label


def _in_quarters(labels: list[str]) -> list[str]:
    """`4/2023` is a quarter where it stands next to `1/2024`, and no number is higher."""
    found = [_ENDS_NUMBERED.fullmatch(label) for label in labels[:_LONGEST_SERIES]]
    numbered = [(int(each[1] or each[4]), int(each[2] or each[3])) for each in found if each]
    steps = (sorted(pair) for pair in pairwise(numbered))
    if any(not 0 < number < 5 for _, number in numbered) or not any(
        (early[1], late) == (4, (early[0] + 1, 1)) for early, late in steps
    ):
        return labels
    return [
        _ENDS_NUMBERED.sub(lambda each: f"{each[1] or each[4]} q{int(each[2] or each[3])}", label)
        for label in labels
    ]


def _in_financial_years(labels: list[str]) -> list[str]:
    """`2011-12` after `2010-11` is no December."""
    found = [each for label in labels if (each := _TWO_YEARS.fullmatch(label))]
    if len(found) < 2 or any(int(each[2]) != (int(each[1]) + 1) % 100 for each in found):
        return labels
    spelt = {each[0]: f"{each[1]}/{int(each[1]) + 1}" for each in found}
    return [spelt.get(label, label) for label in labels]


def _in_eras(labels: Sequence[str], heading: str) -> list[str]:
    """An era is named once, in the heading or beside its first year. Three digits are a Minguo year."""
    named = set(_ERA.findall(heading))
    era = named.pop() if len(named) == 1 else ""
    if not era and all(map(str.isascii, labels)):
        return list(labels)
    texts = []
    last = 0
    for label in labels:
        found = _YEAR_OF_ERA.fullmatch(unicodedata.normalize("NFKC", label))
        if not found:
            texts.append(label)
            continue
        number = 1 if found[2] == "元" else int(found[2])
        if found[1]:
            era = _ERA_LETTERS.get(found[1], found[1])
        elif not era and 100 <= number < 200 and found[3].startswith("年"):
            era = "民國"
        elif last and abs(number - last) > (_LONGEST_STEP if found[3] else 1):
            texts.append(label)  # of another era, or a month
            continue
        last = number
        is_worded = found[3].startswith("年")
        whole = f"{era}{number}{found[3]}" if is_worded else f"{words.ERAS.get(era, 0) + number}{found[3]}"
        texts.append(whole if era else label)
    return texts


def _with_centuries(labels: list[str]) -> list[str]:
    """`Dec-49` is 1949 among rows that run on to `Dec-25`."""
    short = {
        at: found
        for at, label in enumerate(labels)
        if (found := _SHORT_YEAR.fullmatch(label)) and not re.search(r"\d{4}", label) and read_period(label)
    }
    years = [full_year(found[2]) for found in short.values()]
    if years in (sorted(years), sorted(years, reverse=True)):
        return labels
    # Each step forward, or each step back, must be short, or all must stay within a century.
    ways = [
        (sum(steps), direction, steps)
        for direction in (1, -1)
        if sum(steps := _steps(years, direction)) < 100 or max(steps) <= _LONGEST_STEP
    ]
    if len(ways) != 1:
        return labels
    span, direction, steps = ways[0]
    newest = years[-1] if direction > 0 else years[0]
    start = newest - span if direction > 0 else newest
    whole = dict(zip(short, accumulate((direction * step for step in steps), initial=start), strict=True))
    return [f"{short[at][1]}{whole[at]}" if at in short else label for at, label in enumerate(labels)]


def _with_whole_years(labels: list[str]) -> list[str]:
    """Two digits that go on from the year before them."""
    if "01" in labels and not {"2000", "00"}.intersection(labels):
        return labels  # they are months
    texts = []
    last = 0
    for label in labels:
        if len(label) == 4 and label.isdecimal() and read_period(label):
            last = int(label)
        elif last and len(label) == 2 and label.isascii() and label.isdecimal():
            step = (int(label) - last + 50) % 100 - 50
            last = last + step if abs(step) in _YEARS_APART else 0
            label = str(last or label)
        texts.append(label)
    return texts


def _with_days(labels: list[str]) -> list[str]:
    """In a spreadsheet's column of dates, one that lacks its format shows as the number of its day."""
    serials = {
        label: _SERIAL_EPOCH + timedelta(int(label)) for label in labels if _SERIAL_DAY.fullmatch(label)
    }
    periods = [found.period for label in labels if (found := read_period(label))] if serials else []
    if len(periods) <= len(serials):
        return labels
    first, last = min(periods).first.year - 1, max(periods).last.year + 1
    form = "%Y m%m" if all(period.frequency == 2 for period in periods) else "%Y-%m-%d"
    near = {label: day.strftime(form) for label, day in serials.items() if first <= day.year <= last}
    return [near.get(label, label) for label in labels]
