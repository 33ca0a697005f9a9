"""Whether two labels name the same thing, and the units that a label gives."""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from taintcrawl.identity.shapes import DATE, TIME
from taintcrawl.quantities import words
from taintcrawl.quantities.inflection import COMMON_WORD, without_ending
from taintcrawl.quantities.marks import bare, unmarked
from taintcrawl.quantities.periods import read_part, read_period

_LONGEST_LABEL = 400
LONGEST_TITLE = 6  # words
_ASIDE = re.compile(r"[(\[（]([^][()（）]*)[)\]）]")
_REMARK = re.compile(
    r"[-+−±▲▼] ?\d[\d.,]* ?%?$"
    r"|\W*(?:incl|inkl|dont\b|as (?:of|on|at)\b|source|see\b|note|updated|stand\b|click|provisional"
    r"|preliminary|revised|estimate|final|vorlaufig|revidiert|provisoire|provisorio|provvisorio|voorlopig|forel)"
)
_STATUS = re.compile(
    r"(?<=\d),? ?(?:provisional|preliminary|revised|final|[pre])\.?$|(?<=\b(?:19|20)\d\d)\d\b"
)
_EAST_ASIAN = "\u2e80-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(rf"\d+(?:[.,]\d+)*|[{_EAST_ASIAN}]|[^\W\d_{_EAST_ASIAN}]+|[<>≤≥+]")
# Numbers that are part of a name: Region 1, Zone2, 15-19, 65+, 10-year, under 18.
_NAMING_NUMBER = re.compile(
    r"^\W*(?:[^\W\d]+\W+){0,2}\d\d?\W*$|(?<=[^\W\d])-?\d+|\d+ ?[-–] ?\d+|\d+(?:\+|-?[^\W\d])"
    r"|(?:[<>≤≥]|\b(?:under|over|aged?|top|last|past)) ?\d+(?: ?[-–] ?\d+)?"
    r"|\b\d\d? (?:year|month|week|day|hour)"
)
# "Rose to" and "fell to" lead to the same figure. "Rose by" and "fell by" do not.
_MOVEMENT = re.compile(
    r"\b(?:(?:edged|went|moved|ticked) )?\w+ (?:slightly |sharply )?(?=(?:to|at|auf|til|till) *$)"
)
_MOVES = re.compile(
    r"\b(?:ros|ris|f[ae]ll|increas|decreas|declin|drop|climb|gr[eo]w|jump|eas|slow|remain|st[ao]|held|unchanged"
    r"|up|down|stieg|sank|fiel|steg|falt|sjonk|okte)"
)
_DIRECTIONS = {
    **dict.fromkeys(
        ("rose", "rise", "rises", "risen", "grew", "increased", "climbed", "gained", "jumped"), "up"
    ),
    **dict.fromkeys(
        ("fell", "fall", "falls", "fallen", "decreased", "declined", "dropped", "shrank"), "down"
    ),
}
_FILLER_WORDS = (
    "a an the of in on at to for by with and or as is are was were be been being "
    "has have had there it its this "
    "that which who so far now currently about approximately some number am pm "
    "der die das den dem des und im von ist sind le la les de du et en el los del y il di van het i og av er"
)
_FILLERS = frozenset(_FILLER_WORDS.split())
_NUMBER_OF = re.compile(r"\bno\b(?=\.|\W*$| of\b| ?\d)")
_NEUTRAL = frozenset({"total", "all", "overall"})
_NEGATION_STEMS = (
    "no not non never without excl excluding except nicht ohn kein san hor sin senza sem niet zonder ikk uten"
)
NEGATIONS = frozenset(_NEGATION_STEMS.split())
_CONTRASTS = NEGATIONS | {"from", "up", "down"}
_IRREGULAR = {"people": "person", "children": "child"}
# What is written in several ways within a name: "E-mail", "U.S.", "COVID 19".
_JOINT = re.compile(r"(?<=[^\W\d])(?:[- ](?=\w)|\.)")
_PAIR = re.compile(r"\b([^\W\d]{2,})(?: ?[/→] ?| to )([^\W\d]{2,})")
_STAMP = re.compile(
    r"\W*(?:(?:page |data )?(?:last )?(?:updated|modified|refreshed)|as of|stand)\b"
    r"(?:.*\bago\b|\W*(?:\w+ )?\d|\W*(?:just now|today|yesterday))"
)
_SCALES = {
    "thousand": r"thousands?|'?000s|'000|(?<![\d.,])1[ ,.]?000(?![\d.,])|tausend|tsd|tusen|milliers|千|천"
    r"|\bт[ыи]с(?:яч\w*)?\b",
    "ten thousand": "万",
    "lakh": "lakhs?",
    "crore": "crores?",
    "hundred million": "[亿億억]",
    "million": r"million(?:s|en|er)?|mill|mio|mn|millones|milioni|млн|миллион",
    "billion": r"billions?|bn|mrd|milliard(?:s|en|er)?|млрд|миллиард",
    "trillion": "trillions?|трлн|триллион",
}
_MEASURES = {
    "%": r"%|per ?cent(?:age)?|pct|prozent|prosent|procent",
    "‰": "‰",
    "points": "points?|pp",
    "$": r"\$|usd|dollars?",
    "€": "€|eur|euros?",
    "£": "£|gbp",
    "¥": "¥|jpy|yen",
    "tonnes": "tonnes?|tons?",
    "km": "km|kilomet(?:re|er)s?",
    "miles": "mi|miles?",
    "lb": "lbs?",
    **{code: code for code in ("nok", "sek", "dkk", "chf", "cny", "inr", "aud", "cad", "kg", "mg", "ha")},
    **{code: code for code in ("kwh", "mwh", "gwh", "twh", "°c", "°f")},
}
SCALES, MEASURES = frozenset(_SCALES), frozenset(_MEASURES)
_UNIT_NAMES = [*_SCALES, *_MEASURES]
_UNIT = re.compile(
    "(?<![a-z])(?:" + "|".join(f"({each})" for each in (_SCALES | _MEASURES).values()) + ")(?![a-z])"
)
_BASE_YEAR = re.compile(r"(\d{4})(?:[-/]\d+)? ?= ?100")
_RATE = re.compile(r"\b(?:per|je|pour) (10*(?:[ ,.]000)*\b|capita|head|million|thousand)")
_AMOUNT = re.compile(
    r"[$€£¥]?(?<![\d.,])(?<!\d )(?!1[ ,.]?000\b|000|100[ ,.]?000\b)\d[\d.,]* ?(?:%|per cent|[a-z]+)?"
)


class Fit(IntEnum):
    OTHER = 0
    NEAR = 1  # the same if something else says so too
    SAME = 2


class Form(NamedTuple):
    """A label without its spelling, its footnote marks and its period."""

    core: frozenset[str]
    aside: frozenset[str]  # what brackets add, unless that is only a remark
    figures: tuple[str, ...]  # which may be live, so they only tell equal labels apart
    is_sentence: bool


@lru_cache(maxsize=16_384)
def form_of(label: str) -> Form:
    text = _STATUS.sub("", words.fold_periods(unmarked(label[:_LONGEST_LABEL])).replace("(s)", ""))
    asides = [each for each in _ASIDE.findall(text) if not (_REMARK.match(each) or _is_dateline(each))]
    outside = _ASIDE.sub(" ", text)
    if not re.search(r"\w", outside):
        outside, asides = text, []
    if (move := _MOVEMENT.search(outside)) and _MOVES.search(move[0]):
        outside = outside[: move.start()]
    common = frozenset(map(words.fold, COMMON_WORD.findall(label[:_LONGEST_LABEL])))
    core = _stems(outside, common)
    if not core and (names_period(text) or names_period(outside.strip())):
        core = frozenset("@")
    figures = tuple(re.findall(r"\d+", DATE.sub("", text)))
    return Form(core, frozenset().union(*map(_stems, asides)), figures, len(outside.split()) > 4)


def _is_dateline(aside: str) -> bool:
    rest = DATE.sub(" ", aside)
    return rest != aside and bool(re.fullmatch(r"(?:reported|published|released)(?: on)? *", rest))


def without_status(label: str) -> str:
    return _STATUS.sub("", bare(label))


@lru_cache(maxsize=4096)
def names_period(label: str) -> bool:
    plain = without_status(label)
    return bool(
        read_period(plain) or read_part(plain) or words.fold(plain) in words.WEEKDAYS or DATE.spans(plain)
    )


def _stems(text: str, inflected: frozenset[str] = frozenset()) -> frozenset[str]:
    text = _NUMBER_OF.sub("number", _BASE_YEAR.sub(" ", TIME.sub(" ", text))).strip()
    if dated := read_period(text):
        text = dated.rest
    elif read_part(text) or text in words.WEEKDAYS:
        return frozenset()
    text = _UNIT.sub(" ", DATE.sub(" ", text)) if re.search(r"[^\W\d]", _UNIT.sub("", text)) else text
    naming = {token for found in _NAMING_NUMBER.findall(text) for token in _TOKEN.findall(found)}
    tokens = [
        token
        for token in _TOKEN.findall(text.replace("%", " percent"))
        if (token in naming or not token[0].isdecimal()) and token not in _CALENDAR
    ]
    # In "Group A" the letter is the name.
    kept = [token for token in tokens if token not in _FILLERS or (len(token) == 1 and token is tokens[-1])]
    return frozenset(
        without_ending(word) if word in inflected else _stem(word)
        for word in kept or (() if dated else tokens)
    )


_CALENDAR = frozenset(name.lower() for name in words.CAPITALISED_NAMES).union(
    words.SEASONS, ("tues", "thur", "thurs")
)


def _stem(word: str) -> str:
    if word in _DIRECTIONS:
        return _DIRECTIONS[word]
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    return re.sub(r"(?:ies|es|s|e|y)$", "", word) if len(word) > 3 and word.isalpha() else word


_FILLER_STEMS = _FILLERS.union(map(_stem, _FILLERS))


def has_content(label: str) -> bool:
    """Whether it is more than small words such as "as on"."""
    return bool(form_of(label).core - _FILLER_STEMS)


def stems_of(labels: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*(form_of(label).core for label in labels))


@lru_cache(maxsize=16_384)
def fit(old_label: str, new_label: str) -> Fit:
    old, new = form_of(old_label), form_of(new_label)
    if old.core == new.core and _is_turned_round(old_label, new_label):
        return Fit.OTHER
    if _run_together(old_label) == _run_together(new_label):
        return Fit.SAME
    # A flattened footnote leaves "Oslo1". It may come or go, but "Zone1" is not "Zone2".
    if old.core != new.core and (
        form_of(bare(old_label)).core == new.core
        or old.core == form_of(bare(new_label)).core
        or (bare(old_label) == bare(new_label) and old_label.endswith(")") != new_label.endswith(")"))
    ):
        return Fit.SAME
    if old.core == new.core:
        if old.aside == new.aside or bare(old_label) == new_label or old_label == bare(new_label):
            return Fit.SAME
        # A long aside that comes or goes is a note. A short one, such as "(women)", narrows the figure.
        return Fit.NEAR if not (old.aside and new.aside) and len(old.aside | new.aside) > 3 else Fit.OTHER
    is_nested = bool(old.core & new.core) and (old.core < new.core or new.core < old.core)
    is_wordy = old.is_sentence and new.is_sentence and not (old.core ^ new.core) & NEGATIONS
    return Fit.NEAR if is_nested and (is_wordy or old.core ^ new.core <= _NEUTRAL) else Fit.OTHER


@lru_cache(maxsize=4096)
def axis_fit(old_labels: tuple[str, ...], new_labels: tuple[str, ...]) -> Fit:
    """For all the labels of a row, or of a column. One may come or go, but none may be replaced."""
    old, new = ([label for label in side if form_of(label).core] for side in (old_labels, new_labels))
    kept = [max((fit(was, now) for now in new), default=Fit.OTHER) for was in old]
    found = [max((fit(was, now) for was in old), default=Fit.OTHER) for now in new]
    worst_kept, worst_found = min(kept, default=Fit.SAME), min(found, default=Fit.SAME)
    if worst_kept and worst_found:
        return min(worst_kept, worst_found)
    is_regrouped = old and len(old) != len(new) and stems_of(old) == stems_of(new)
    if is_regrouped and not any(form_of(each).aside for each in (*old, *new)):
        return Fit.SAME  # two lines of a heading have become one
    return Fit.NEAR if not old or (any(kept) and (worst_kept or worst_found)) else Fit.OTHER


def is_other_title(old: str, new: str) -> bool:
    """Whether a word of a short title has been replaced. A long one is reworded from release to release."""
    was, now = form_of(old).core, form_of(new).core
    return len(was) <= LONGEST_TITLE and not old.endswith(".") and bool(was - now and now - was)


def is_stamp(title: str) -> bool:
    """Whether it only says how fresh the page is."""
    return bool(_STAMP.match(words.fold(title)))


def changes_meaning(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    """Whether a word makes it another figure: "Not displayed", or "Active cases" for "Cases"."""
    was, now = (stems_of(side).union(*(form_of(each).aside for each in side)) for side in (old, new))
    is_narrowed = (
        len(stems_of(old) - {"@"}) == 1
        and len(old) == len(new)
        and stems_of(old) < stems_of(new) - _NEUTRAL - {"@"}
    )
    is_turned = any(_is_turned_round(one, other) for one in old for other in new)
    is_renumbered = all(any(not each.isalpha() for each in side - {"@"}) for side in (was - now, now - was))
    return bool((was ^ now) & _CONTRASTS) or is_narrowed or is_turned or is_renumbered


@lru_cache(maxsize=16_384)
def _run_together(label: str) -> str:
    return _JOINT.sub("", words.fold(label))


def _is_turned_round(old: str, new: str) -> bool:
    """EUR/USD is not USD/EUR, nor "Oslo to Bergen" the way back."""
    was, now = (_PAIR.search(words.fold(each[:_LONGEST_LABEL])) for each in (old, new))
    return bool(was and now and was.groups() == now.groups()[::-1] != now.groups())


def overlap(old: frozenset[str], new: frozenset[str]) -> float:
    return 2 * len(old & new) / (len(old) + len(new)) if old or new else 1.0


@lru_cache(maxsize=16_384)
def likeness(old: tuple[str, ...], new: tuple[str, ...]) -> float:
    """From 0 to 1. Brackets and figures count only for enough to part labels that are otherwise equal."""
    was, now = ([form_of(label) for label in side] for side in (old, new))
    asides = (frozenset().union(*(form.aside for form in side)) for side in (was, now))
    figures = [
        [each for form in side if "@" not in form.core for each in form.figures] for side in (was, now)
    ]
    is_respelt = [*map(_run_together, old)] == [*map(_run_together, new)]
    shared = 1.0 if is_respelt else overlap(stems_of(old), stems_of(new))
    if {"total"} in (stems_of(old), stems_of(new)) and shared:
        shared = max(shared, 0.7)  # of whatever the table counts
    return shared and 0.9 * shared + 0.08 * overlap(*asides) + 0.02 * (figures[0] == figures[1])


@lru_cache(maxsize=16_384)
def units_in(label: str) -> frozenset[str]:
    """The units that a label gives to its figures, and not those of an amount that it quotes."""
    text = words.fold(label[:_LONGEST_LABEL])
    bases = {f"{year}=100" for year in _BASE_YEAR.findall(text)}
    rates = {"per " + re.sub(r"\W", "", each) for each in _RATE.findall(text)}
    return units_beside(_AMOUNT.sub(" ", _RATE.sub(" ", text))) | bases | rates


@lru_cache(maxsize=4096)
def units_beside(text: str) -> frozenset[str]:
    return frozenset(_UNIT_NAMES[(found.lastindex or 1) - 1] for found in _UNIT.finditer(words.fold(text)))
