"""How much two figures resemble each other, and how their periods relate."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from math import sqrt

from taintcrawl.identity.figure import Figure, Setting
from taintcrawl.identity.labels import (
    SCALES,
    Fit,
    axis_fit,
    likeness,
    overlap,
    stems_of,
    units_beside,
)
from taintcrawl.identity.shapes import Shape, shape_of
from taintcrawl.quantities.marks import bare, label_key
from taintcrawl.quantities.periods import Period
from taintcrawl.quantities.succession import moved_on

TIE = 0.002
SMALL_STEP = 0.5  # of a value, which supports labels that nearly fit


def score(old: Figure, new: Figure) -> float:
    """How alike two figures are in all but their period and value. The labels count for most."""
    if old.setting is new.setting and old.setting is not Setting.TEXT:
        labels = sqrt(likeness(old.rows, new.rows) * likeness(old.columns, new.columns))
    else:
        labels = likeness(old.labels, new.labels)
    titles = 2 * likeness(old.titles[:1], new.titles[:1]) + likeness(old.titles, new.titles)
    sides = zip(_wider_words(*old.wider), _wider_words(*new.wider), strict=True)
    wider = sum(overlap(was, now) for was, now in sides) / 4
    is_same_unit = all_units(old) == all_units(new)
    return 0.8 * labels + 0.04 * titles + 0.04 * wider + 0.03 * is_same_unit + 0.01 * (old.name == new.name)


@lru_cache(maxsize=1024)
def _wider_words(before: str, after: str) -> tuple[frozenset[str], ...]:
    """The words on each side, and what stands right next to the figure."""
    left, right = (
        re.findall(r"[^\W\d]+|[%#]", re.sub(r"\d[\d.,]*", "#", side.lower())) for side in (before, after)
    )
    return frozenset(left[-12:]), frozenset(right[:12]), frozenset(left[-1:]), frozenset(right[:1])


def all_units(figure: Figure) -> frozenset[str]:
    """A value that carries its own scale, as "5 million" does, is right whatever that is."""
    is_number = shape_of(figure.text) is Shape.NUMBER
    return (
        figure.units | (units_beside(re.sub(r"[\d.,]", " ", figure.text)) - SCALES)
        if is_number
        else frozenset()
    )


def _periods(one: Figure, other: Figure) -> list[tuple[Period, Period]]:
    """Both read alike, in each way that both allow: beside 9/30/2025, 11/6/2025 has its month first."""
    if not (one.dated and other.dated):
        return []
    pairs = zip(one.dated.readings, other.dated.readings, strict=True)
    return [(own, its) for own, its in pairs if own and its] or [(one.dated.period, other.dated.period)]


def same_time(one: Figure, other: Figure) -> bool:
    if pairs := _periods(one, other):
        return pairs[0][0] == pairs[0][1]
    return not (one.when and other.when) or label_key(bare(one.when)) == label_key(bare(other.when))


def is_later(new: Figure, old: Figure) -> bool:
    if pairs := _periods(new, old):
        now, was = pairs[0]
        return now.last > was.last and now.frequency == was.frequency
    return moved_on(bare(old.when), bare(new.when))


def is_earlier(new: Figure, old: Figure) -> bool:
    """On every reading: from 11/6/2025 to 12/5/2025 is backwards only if the day comes first."""
    pairs = _periods(new, old)
    return all(now.last < was.last for now, was in pairs) if pairs else is_later(old, new)


def may_be_later(new: Figure, old: Figure) -> bool:
    pairs = _periods(new, old)[1:]
    return is_later(new, old) or any(
        now.last > was.last and now.frequency == was.frequency for now, was in pairs
    )


def age(figure: Figure, others: Sequence[Figure]) -> int:
    """How many later periods of the same series its document has."""
    own = stems_of(figure.labels)
    series = (
        each for each in others if each.when and stems_of(each.labels) == own and share_a_table(each, figure)
    )
    return len(
        {
            each.dated.period if each.dated else each.when
            for each in series
            if is_later(each, figure) and is_earlier(figure, each)
        }
    )


def share_a_table(one: Figure, other: Figure) -> bool:
    """Or stand in tables that differ only in their period."""
    return stems_of(one.titles[:1]) == stems_of(other.titles[:1])


def twins_of(figure: Figure, others: Sequence[Figure]) -> list[Figure]:
    """The others with the same labels and period, wherever they stand."""
    return [
        each
        for each in others
        if stems_of(each.labels) == stems_of(figure.labels)
        and same_time(each, figure)
        and not is_same_spot(each, figure)
        and all(axis_fit(was, now) is Fit.SAME for was, now in axes_of(figure, each))
        and likeness(each.labels, figure.labels) > 0.99
    ]


def axes_of(old: Figure, new: Figure) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    if old.setting is new.setting is not Setting.TEXT:
        return [(old.rows, new.rows), (old.columns, new.columns)]
    return [(old.labels, new.labels)]


def contenders(
    own: Figure, others: list[Figure], scoring: Callable[[Figure], float], least: float
) -> list[tuple[float, Figure]]:
    """The other figures of the same period that score as well."""
    scored = (
        (scoring(each), each) for each in others if same_time(each, own) and not is_same_spot(each, own)
    )
    return [(mark, each) for mark, each in scored if mark >= least - TIE]


def is_same_spot(one: Figure, other: Figure) -> bool:
    if one.place == other.place:
        return True
    is_in_text = min(one.offset, other.offset) >= 0
    return (
        is_in_text
        and one.offset <= other.offset + len(other.text)
        and other.offset <= one.offset + len(one.text)
    )
