"""Labels: their stable words, with spelling, periods and live numbers masked, and whether two agree."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from taintcrawl.quantities import words
from taintcrawl.quantities.dates import TIME, date_spans, without_dates
from taintcrawl.quantities.inflection import COMMON_WORD, without_ending
from taintcrawl.quantities.marks import bare, unmarked
from taintcrawl.quantities.periods import read_part, read_period
from taintcrawl.quantities.units import BASE_YEAR, UNIT_WORD

PERIOD = "@"  # the only word of a label that is a period and nothing else
_KNOWN = words.KNOWN["labels"]
_LONGEST_LABEL = 400
_LONGEST_NAME = 4  # words. In a longer label, a number is likelier a live figure than part of a name.
_ASIDE = re.compile(r"[(\[（]([^][()（）]*)[)\]）]")
_REMARK = re.compile(rf"[-+−±▲▼] ?\d[\d.,]* ?%?$|\W*(?:{_KNOWN['remarks']})")
_STATUS = re.compile(rf"(?<=\d),? ?(?:{_KNOWN['status']})\.?$|(?<=\b(?:19|20)\d\d)\d\b")
_EAST_ASIAN = "\u2e80-\u9fff\uac00-\ud7af"
# The vowels of Indian and South-East Asian scripts are marks, which \w does not match.
_LETTER = rf"(?:[^\W\d_{_EAST_ASIAN}]|[\u0900-\u109f\u1780-\u17ff])"
WORD = re.compile(rf"\d+(?:[.,]\d+)*|[{_EAST_ASIAN}]|{_LETTER}+|[<>≤≥+]")
# Numbers that are part of a name wherever they stand: Zone2, 15-19, 65+, 10-year, under 18.
_NAMING_NUMBER = re.compile(
    r"^\W*(?:[^\W\d]+\W+){0,2}\d\d?\W*$|(?<=[^\W\d])-?\d+|\d+ ?[-–] ?\d+|\d+(?:\+|-?[^\W\d])"
    r"|(?:[<>≤≥]|\b(?:under|over|aged?|top|last|past)) ?\d+(?: ?[-–] ?\d+)?"
    r"|\b\d\d? (?:year|month|week|day|hour)"
)
_AFTER_NAME = re.compile(
    r"\b(?:[A-Z][A-Z&]+ |[Tt]he [A-Z][^\W\d]+ |[A-Z][^\W\d]+ (?=\d\d?\b))(\d+)\b(?![.,:/]\d| ?%)"
)
# "Rose to" and "fell to" lead to the same figure. "Rose by" and "fell by" do not.
_MOVEMENT = re.compile(
    rf"\b(?:(?:edged|went|moved|ticked) )?(?:{_KNOWN['moves']})\w* "
    r"(?:slightly |sharply )?(?:to|at|auf|till?) *$"
)
_SYNONYMS: dict[str, str] = {
    **dict.fromkeys(words.listed("labels", "rises"), "up"),
    **dict.fromkeys(words.listed("labels", "falls"), "down"),
    **_KNOWN["plurals"],
}
_FILLERS = words.listed("labels", "fillers")
_NUMBER_OF = re.compile(r"\bno\b(?=\.|\W*$| of\b| ?\d)")
TOTALS = words.listed("labels", "totals")
TRENDS = frozenset({"up", "down"})
CONTRASTS = words.listed("labels", "negations") | TRENDS | {"from"}
_CALENDAR = frozenset(map(str.lower, words.CAPITALISED_NAMES)).union(words.SEASONS, ("tues", "thur", "thurs"))
# What is written in several ways within a name: "E-mail", "U.S.", "COVID 19".
_JOINT = re.compile(r"(?<=[^\W\d])(?:[- ](?=\w)|\.)")
_PAIR = re.compile(r"\b([^\W\d]{2,})(?: ?[/→] ?| to )([^\W\d]{2,})")
_STAMP = re.compile(
    rf"\W*(?:{_KNOWN['stamps']})\b(?:.*\bago\b|\W*(?:\w+,? ){{0,3}}\d|\W*(?:just now|today|yesterday))"
)
_LEGEND = re.compile(
    r"[(\[（][^()\d]{1,60}[)\]）]|[^\s\d:：]+(?: [^\s\d:：]+){0,2} ?[:：] ?(?:[^\s\d:/]+(?:[ /]|$)){1,3}"
)
_NUMBERING = re.compile(rf"^(?:{_KNOWN['exhibits']}) ?\d[\d.]*[a-z]?\W+(?=[^\W\d]{{3}})")


class Label(NamedTuple):
    """A label without its spelling, its footnote marks, its unit and its period."""

    core: frozenset[str]
    aside: frozenset[str]  # what brackets add, unless that is only a remark


@lru_cache(maxsize=16_384)
def read_label(written: str) -> Label:
    written = unmarked(written[:_LONGEST_LABEL])
    text = _STATUS.sub("", _NUMBERING.sub("", words.fold_periods(written)).replace("(s)", ""))
    asides = [each for each in _ASIDE.findall(text) if not (_REMARK.match(each) or _is_dateline(each))]
    outside = _ASIDE.sub(" ", text)
    if not re.search(r"\w", outside):
        outside, asides = text, []
    outside = _MOVEMENT.sub("", outside)
    is_name = len(outside.split()) <= _LONGEST_NAME and ":" not in outside
    naming = re.findall(r"(?<![\d.,])\d+(?![.,]?\d)", outside) if is_name else _AFTER_NAME.findall(written)
    core = _stems(outside, frozenset(map(words.fold, COMMON_WORD.findall(written))), naming)
    if not core and (names_period(text) or names_period(outside.strip())):
        core = frozenset(PERIOD)
    return Label(core, frozenset().union(*map(_stems, asides)))


def _is_dateline(aside: str) -> bool:
    rest = without_dates(aside)
    return rest != aside and bool(re.fullmatch(r"(?:reported|published|released)(?: on)? *", rest))


def without_status(label: str) -> str:
    return _STATUS.sub("", bare(label))


@lru_cache(maxsize=4096)
def names_period(label: str) -> bool:
    plain = without_status(label)
    return bool(
        read_period(plain) or read_part(plain) or words.fold(plain) in words.WEEKDAYS or date_spans(plain)
    )


def _stems(text: str, inflected: frozenset[str] = frozenset(), naming: Sequence[str] = ()) -> frozenset[str]:
    text = _NUMBER_OF.sub("number", BASE_YEAR.sub(" ", TIME.sub(" ", text))).strip()
    if dated := read_period(text):
        text = without_dates(text) if date_spans(text) and len(text.split()) > _LONGEST_NAME else dated.rest
    elif read_part(text) or text in words.WEEKDAYS:
        return frozenset()
    if re.search(r"[^\W\d]", rest := UNIT_WORD.sub(" ", text)):
        text = without_dates(rest)
    numbers = {token for found in _NAMING_NUMBER.findall(text) for token in WORD.findall(found)}.union(naming)
    tokens = [
        token
        for token in WORD.findall(text.replace("%", " percent"))
        if (token in numbers or not token[0].isdecimal()) and token not in _CALENDAR
    ]
    # In "Group A" the letter is the name.
    kept = [token for token in tokens if token not in _FILLERS or (len(token) == 1 and token is tokens[-1])]
    return frozenset(
        without_ending(word) if word in inflected else stem(word)
        for word in kept or (() if dated else tokens)
    )


def stem(word: str) -> str:
    if word in _SYNONYMS:
        return _SYNONYMS[word]
    return re.sub(r"(?:ies|es|s|e|y)$", "", word) if len(word) > 3 and word.isalpha() else word


FILLER_STEMS = _FILLERS.union(map(stem, _FILLERS))


def has_content(label: str) -> bool:
    """Whether it is more than small words such as "as on"."""
    return bool(read_label(label).core - FILLER_STEMS)


def stems_of(labels: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*(read_label(label).core for label in labels))


def all_stems(labels: Iterable[str]) -> frozenset[str]:
    """With those in brackets, and without the mark for a period."""
    return frozenset().union(*(part for label in labels for part in read_label(label))) - {PERIOD}


@lru_cache(maxsize=16_384)
def is_same_label(old: str, new: str) -> bool:
    if old == new:
        return True
    if is_turned_round(old, new) or _has_other_accents(old, new):
        return False
    if _run_together(old) == _run_together(new):
        return True
    # A flattened footnote leaves "Oslo1". It may come or go, but "Zone1" is not "Zone2".
    was, now = read_label(old), read_label(new)
    return (
        was == now
        or (read_label(bare(old)) == now or was == read_label(bare(new)))
        or (bare(old) == bare(new) and old.endswith(")") != new.endswith(")"))
    )


def _has_other_accents(old: str, new: str) -> bool:
    """Accents may come or go, but where one replaces another, as in "dưa" and "dừa", the word is another."""
    was, now = (
        {word for word in WORD.findall(normalize("NFKC", unmarked(each)).casefold()) if not word.isascii()}
        for each in (old, new)
    )
    gone, come = (
        {words.fold(word) for word in side if words.fold(word) != word} for side in (was - now, now - was)
    )
    return bool(gone & come)


@lru_cache(maxsize=4096)
def unmatched(old: tuple[str, ...], new: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Aligns two versions of one axis, and gives the labels that have gone and those that have come."""
    gone, come = (
        tuple(
            label
            for label in own
            if all_stems([label]) and not any(is_same_label(label, other) for other in others)
        )
        for own, others in ((old, new), (new, old))
    )
    is_regrouped = len(gone) != len(come) and all_stems(old) == all_stems(new)  # two lines have become one
    return ((), ()) if is_regrouped else (gone, come)


def plain_numbers(title: str) -> list[int]:
    """Those that may be part of its name, unlike a date, a table's number, an aside or a large count."""
    text = _ASIDE.sub(" ", _NUMBERING.sub("", words.fold(unmarked(title[:_LONGEST_LABEL]))))
    text = "" if text.endswith(".") or ":" in text else without_dates(text)
    return [*map(int, re.findall(r"(?<!\S)(?<!\d )\d{1,3}(?=,? (?!\d)|$)", text))]


def is_legend(line: str) -> bool:
    """Whether it is written as a unit is, in any language: "(tani)" or "Kipimo: tani"."""
    return bool(_LEGEND.fullmatch(line)) and not (_REMARK.match(words.fold(line)) or is_stamp(line))


def is_stamp(title: str) -> bool:
    """Whether it only says how fresh the page is."""
    return bool(_STAMP.match(words.fold(title)))


@lru_cache(maxsize=16_384)
def _run_together(label: str) -> str:
    return _JOINT.sub("", words.fold(label))


def is_turned_round(old: str, new: str) -> bool:
    """EUR/USD is not USD/EUR, nor "Oslo to Bergen" the way back."""
    was, now = (_PAIR.search(words.fold(each[:_LONGEST_LABEL])) for each in (old, new))
    return bool(was and now and was.groups() == now.groups()[::-1] != now.groups())


def overlap(old: frozenset[str], new: frozenset[str]) -> float:
    return 2 * len(old & new) / (len(old) + len(new)) if old or new else 1.0


@lru_cache(maxsize=16_384)
def likeness(old: tuple[str, ...], new: tuple[str, ...]) -> float:
    """From 0 to 1, by the words outside brackets."""
    if [*map(_run_together, old)] == [*map(_run_together, new)]:
        return 1.0
    was, now = stems_of(old), stems_of(new)
    shared = overlap(was, now)
    return max(shared, 0.7) if shared and {"total"} in (was, now) else shared  # of whatever the table counts
