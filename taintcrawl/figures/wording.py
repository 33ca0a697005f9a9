"""The guards over the words that govern a figure. One that changes holds it, unless numbers vouch for it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from taintcrawl.figures.from_text import far_clauses, is_sentence, own_label
from taintcrawl.figures.model import LONGEST_TITLE, Figure, Hold, Reason, Rules, Setting, quoted
from taintcrawl.figures.moves import history_vouches, neighbours_vouch, step_of, times
from taintcrawl.figures.order import is_later, is_same_time
from taintcrawl.quantities.dates import YEAR
from taintcrawl.quantities.labels import (
    CONTRASTS,
    FILLER_STEMS,
    TOTALS,
    TRENDS,
    all_stems,
    is_legend,
    is_same_label,
    is_stamp,
    names_period,
    overlap,
    plain_numbers,
    stems_of,
    unmatched,
)
from taintcrawl.quantities.numbers import framed_number
from taintcrawl.quantities.shapes import Shape, shape_of
from taintcrawl.quantities.units import Unit, describe_unit, multipliers_in, read_unit, unit_beside

SMALL_STEP = 1.5  # times: a move that supports labels which have only lost words
_GOVERNING_TITLES = 4
_SHORT_LABEL = 3  # words
SAME_SENTENCE = 0.8  # of their words
_SHORT_CLAUSE = 4  # words
_SMALL_EDIT = 0.5  # of their words, which two versions of a line share


def unit_of(figure: Figure) -> Unit:
    """A value that carries its own multiplier, as "5 million" does, is right whatever that is."""
    own = unit_beside(re.sub(r"[\d.,]", " ", figure.text)) if not figure.text.isdecimal() else frozenset()
    return (own - multipliers_in(own)).union(figure.units)


def other_unit(old: Figure, new: Figure, rules: Rules) -> Hold | None:
    """No witness vouches for a unit: a source that relabels its history has changed what it says."""
    if shape_of(new.text) is not Shape.NUMBER or shape_of(old.text) is not Shape.NUMBER:
        return None
    was, now = unit_of(old), unit_of(new)
    if was != now:
        return _other_unit(
            *((old.unit, new.unit) if old.unit != new.unit else map(describe_unit, (was, now)))
        )
    if old.unit != new.unit and not read_unit(old.unit) and any(unmatched((old.unit,), (new.unit,))):
        return _other_unit(old.unit, new.unit)
    before, after = _own_unit(old.text), _own_unit(new.text)
    return _other_unit(before, after) if before and after and not is_same_label(before, after) else None


def _other_unit(old: str, new: str) -> Hold:
    return Hold(
        Reason.UNIT, f"has the unit {quoted(*filter(None, [new]))}, not {quoted(*filter(None, [old]))}"
    )


def _own_unit(value: str) -> str:
    """One that we do not know, as in "120 zł"."""
    before, _, after = (
        ("", "", "") if value[-1:].isdecimal() and value[0].isdecimal() else framed_number(value)
    )
    return "" if unit_beside(before + after) else "".join(re.findall(r"[^\W\d]", before + after))


def is_labelled(figure: Figure) -> bool:
    """The words round a headline change with it. Only a short label before a text says what that is."""
    if not figure.labels or figure.labels == ("item",):  # a bare entry of a JSON list
        return False
    if figure.setting is Setting.TABLE or shape_of(figure.text) is not Shape.TEXT:
        return True
    is_short = len(stems_of(figure.labels)) <= _SHORT_LABEL and not (
        figure.period or figure.around[1].strip()
    )
    return figure.setting is Setting.TEXT and is_short


def are_labelled(figures: Sequence[Figure]) -> bool:
    """Labels that have stayed show that a page is no error page. Without them, the old page must."""
    return bool(figures) and all(map(is_labelled, figures))


def other_label(old: Figure, new: Figure, rules: Rules) -> Hold | None:
    if (old.rows, old.columns) == (new.rows, new.columns) or not is_labelled(old) or _is_next_entry(old, new):
        return None
    axes = [("label", old.labels, new.labels)]
    if old.setting is new.setting is not Setting.TEXT:
        axes = [("row", old.rows, new.rows), ("column", old.columns, new.columns)]
    for axis, was, now in axes:
        if not _is_reworded(old, new, was, now):
            continue
        # The old label may have gone to the figure next to it.
        has_slipped = _is_among_neighbours(was, new) or _is_among_neighbours(now, old)
        is_vouched_for = history_vouches(old, new, exactly=True) or (
            axis == "column" and not old.witnesses and neighbours_vouch(old, new)
        )
        if has_slipped or not is_vouched_for:
            return Hold(Reason.LABEL, f"has the {axis} {quoted(*now)}, not {quoted(*was)}")
    return None


def _is_reworded(old: Figure, new: Figure, was: tuple[str, ...], now: tuple[str, ...]) -> bool:
    gone, come = unmatched(was, now)
    if not (gone or come):
        return bool(was) and not now and not _is_small_step(old, new)
    if not was:
        return False  # a table has gained headings, and nothing was known that they could contradict
    lost, added = all_stems(was) - all_stems(now), all_stems(now) - all_stems(was)
    if old.setting is not Setting.TEXT:
        if old.setting is new.setting and len(was) > 1 and lost | added == TRENDS:
            return False
        is_only_total = bool(lost or added) and lost | added <= TOTALS and all_stems(was) & all_stems(now)
        return not (is_only_total and _is_small_step(old, new))
    if names_period(old.text) and names_period(new.text) and all(map(str.isdecimal, lost | added)):
        return False  # in "Total 5, 2024" the year is the value, and the number changes with it
    if not (lost | added) - FILLER_STEMS:
        return not (lost or added)  # the same words in another order
    # A sentence may be shortened. A word that is added may be a "not" in any language.
    is_shortened = not added - TOTALS and len(all_stems(now)) >= _SHORT_LABEL and not lost & CONTRASTS
    return not (is_shortened and _is_small_step(old, new))


def _is_small_step(old: Figure, new: Figure) -> bool:
    step = step_of(old, new)
    return times(*step) <= SMALL_STEP if step else shape_of(old.text) is shape_of(new.text)


def _is_among_neighbours(labels: tuple[str, ...], figure: Figure) -> bool:
    return any(is_same_label(" ".join(labels), each.label) for each in figure.neighbours)


def _is_next_entry(old: Figure, new: Figure) -> bool:
    """In a feed, each new entry has a name of its own, and a later date than the one before it."""
    is_feed = old.setting is new.setting is Setting.RECORD and old.columns == new.columns and not new.later
    return is_feed and is_later(new, old) and _is_among_neighbours(old.rows, new)


def other_clause(old: Figure, new: Figure, rules: Rules) -> Hold | None:
    """A comment is written anew, but "Among women," becomes "Among men," by a small edit."""
    if not (old.setting is new.setting is Setting.TEXT and is_labelled(old)) or old.around == new.around:
        return None
    for before, after in zip(far_clauses(old), far_clauses(new), strict=True):
        was, now = all_stems([before]), all_stems([after])
        is_edited = 0 < len(was) <= _SHORT_CLAUSE and (was < now or overlap(was, now) >= _SMALL_EDIT)
        if is_edited and now - was - TRENDS - FILLER_STEMS and not history_vouches(old, new):
            return Hold(Reason.LABEL, f"has the label {quoted(after)}, not {quoted(before)}")
    return None


def other_own_label(old: Figure, new: Figure, rules: Rules) -> Hold | None:
    """For a value that includes its label. Without a colon, the lines beside it must show that it is one."""
    if old.setting is not Setting.TEXT or rules.expect or old.text == new.text:
        return None
    was, now = own_label(old.text), own_label(new.text)
    if was and now and not is_same_label(was, now):
        has_colons = all(
            each.text[len(label) :].lstrip()[:1] in (":", "：") for each, label in ((old, was), (new, now))
        )
        has_slipped = _is_among_neighbours((was,), new) or _is_among_neighbours((now,), old)
        if has_colons or (has_slipped and any(each.label for each in old.neighbours)):
            return Hold(Reason.LABEL, f"has the label {quoted(now)}, not {quoted(was)}")
    return None


def sentence_likeness(one: str, other: str) -> float:
    return overlap(all_stems([one]), all_stems([other]))


def other_sentence(old: Figure, new: Figure, rules: Rules) -> Hold | None:
    """For a value that is a sentence with figures. It may be rewritten, but not give way to the next one."""
    if rules.expect or not is_sentence(old.text) or 2 * sentence_likeness(old.text, new.text) >= 1:
        return None
    for own, other in ((old, new), (new, old)):
        if any(
            not label and sentence_likeness(own.text, line) >= SAME_SENTENCE
            for label, line in other.neighbours
        ):
            return Hold(
                Reason.LABEL, f"was {quoted(old.text)}, and is now another sentence: {quoted(new.text)}"
            )
    return None


def governing_titles(figure: Figure) -> tuple[str, ...]:
    """The nearest. A sentence says itself what it is about, and a release's headline is written anew."""
    if figure.setting is Setting.TABLE:
        return _nearest_titles(figure.titles, _GOVERNING_TITLES, figure.headline)
    is_told = len(stems_of(figure.labels)) >= _SHORT_LABEL or shape_of(figure.text) is Shape.TEXT
    return _nearest_titles(figure.titles, 1, "") if figure.setting is Setting.TEXT and not is_told else ()


@lru_cache(maxsize=1024)
def _nearest_titles(titles: tuple[str, ...], count: int, headline: str) -> tuple[str, ...]:
    nearest = [each for each in titles if not is_stamp(each) and all_stems([each])][:count]
    return tuple(
        each for at, each in enumerate(nearest) if not at or not (each == headline or _is_prose(each))
    )


def _is_prose(title: str) -> bool:
    return title.endswith(".") and len(title.split()) > LONGEST_TITLE


def other_title(old: Figure, new: Figure, rules: Rules) -> Hold | None:
    if old.titles == new.titles or not is_labelled(old):
        return None
    was, now = governing_titles(old), governing_titles(new)
    # A title that has only moved further away, or nearer, is as it was.
    gone, come = unmatched(was, new.titles)[0], unmatched(old.titles, now)[1]
    if len(gone) < len(was):
        come = tuple(each for each in come if not _is_comment(each, gone, is_far=each in now[2:]))
    is_shortened = bool(gone) and any(all_stems([each]) < all_stems(gone) for each in now)
    is_shortened = is_shortened or any(map(is_legend, gone))
    if not (gone or come):
        gone, come = _with_other_number(old, new)
    if not (come or is_shortened) or (old.setting is Setting.TEXT and not (gone and come)):
        return None
    is_headline = old.setting is Setting.TEXT and (old.headline, new.headline) == (*was, *now)
    if is_headline and max(len(old.headline.split()), len(new.headline.split())) >= _SHORT_LABEL:
        return None
    if history_vouches(old, new) or neighbours_vouch(old, new):
        return None
    return Hold(Reason.TITLE, f"stands under {quoted(*(come or now)[:1])}, not {quoted(*(gone or was)[:1])}")


def _is_comment(title: str, gone: tuple[str, ...], *, is_far: bool) -> bool:
    """A sentence or an outer heading that is written anew, beside a title that stays."""
    is_free = (is_far or title.endswith(".")) and len(title.split()) > _SHORT_LABEL and bool(gone)
    return is_free and all(sentence_likeness(title, each) < _SMALL_EDIT for each in gone)


def _with_other_number(old: Figure, new: Figure) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The titles in which a year has gone back, or a base has moved unlike the period: "at 2015 prices".

    Any other number may only count on, as that of a week or an edition does.
    """
    last, step = 0, 0
    if old.period_end and new.period_end:
        last, step = int(old.period_end[:4]), int(new.period_end[:4]) - int(old.period_end[:4])
    for titles in zip(governing_titles(old), governing_titles(new), strict=False):
        before, after = ([*map(int, re.findall(rf"\b{YEAR}\b", each))] for each in titles)
        years = zip(before, after, strict=True) if len(before) == len(after) else ()
        if any(now < was or (was < last - 1 and now - was not in (0, step)) for was, now in years):
            return titles[:1], titles[1:]
        numbers = zip(*map(plain_numbers, titles), strict=False) if old.setting is Setting.TABLE else ()
        if any(now not in (was, was + 1, 1) for was, now in numbers):
            return titles[:1], titles[1:]
    return (), ()


def context_of(figure: Figure) -> str:
    """What tells a figure from its twins: its table's title, or the words of its sentence."""
    if figure.setting is not Setting.TEXT:
        return " ".join(sorted(all_stems(_nearest_titles(figure.titles, 2, figure.headline))))
    before, after = (re.split(r"[.!?;] ", side)[at] for side, at in zip(figure.around, (-1, 0), strict=True))
    stems = all_stems([before, after, *figure.titles[:1]])
    return " ".join(sorted(each for each in stems if each.isalpha()))


def other_twin(old: Figure, new: Figure, rules: Rules) -> Hold | None:
    """Where several figures have the same labels, each of the two must be the other's best match."""
    if not (old.twins or new.twins) or not is_labelled(old):
        return None
    was, now = context_of(old), context_of(new)
    if was != now:
        if moved := [each.text for each in new.twins if each.label == was]:
            detail = f"is no longer at {quoted(old.describe())}, which now shows {quoted(moved[0])}"
            return Hold(Reason.TWIN, detail)
        if taken := [each.text for each in old.twins if each.label == now]:
            return Hold(
                Reason.TWIN, f"is now at {quoted(new.describe())}, which showed {quoted(taken[0])} before"
            )
    before, after = _untold_twins(old, was), _untold_twins(new, now)
    if not is_same_time(old, new) and new.setting is Setting.TEXT:
        return None  # a page of updates repeats its sentence
    differing = [text for text in after if text != new.text]
    has_changed_places = old.text != new.text and (old.text in after or new.text in before)
    if differing and (len(after) != len(before) or has_changed_places or _is_nearer(differing, old, new)):
        detail = (
            f"cannot be told from {quoted(differing[0])}, which has the same labels: {quoted(*new.labels)}"
        )
        return Hold(Reason.TWIN, detail)
    if (
        len(after) < len(before)
        and old.labels == new.labels  # one that is respelt no longer finds its twins
        and old.text != new.text
        and Counter(before) != Counter({old.text: len(before)})
    ):
        detail = f"was one of {len(before) + 1} figures at {quoted(*new.labels)}, and one of them has gone"
        return Hold(Reason.TWIN, detail)
    return None


def _untold_twins(figure: Figure, context: str) -> list[str]:
    """Those with its context. A table without a title of its own may have lost it to this one."""
    own, is_cell = all_stems(figure.titles), figure.setting is Setting.TABLE
    return [text for label, text in figure.twins if label == context or (is_cell and {*label.split()} < own)]


def _is_nearer(texts: list[str], old: Figure, new: Figure) -> bool:
    """Whether a twin is much more like the old figure than the new one is."""
    own, *others = (
        times(*step) - 1 if (step := step_of(Figure(old.text), Figure(text))) else 0
        for text in (new.text, *texts)
    )
    return 10 * own > 1 and any(0 <= 4 * each < own for each in others)
