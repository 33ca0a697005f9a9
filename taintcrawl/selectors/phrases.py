"""Regexes that find a value by the words round it."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import product

from taintcrawl.quantities.inflection import COMMON_WORD, without_ending
from taintcrawl.quantities.numbers import NUMBER
from taintcrawl.quantities.words import CAPITALISED_NAMES, MONTHS, WEEKDAYS, fold

_NEXT_GROUP = re.compile(r"(?<=\d) \d{3}\b")
_NUMERIC_DATE = re.compile(r"\d+([/-])\d+\1\d+")
CALENDAR_WORD = re.compile(rf"\b(?:{'|'.join(CAPITALISED_NAMES)})\b")
_VARIABLE = re.compile(
    rf"((?<![\w]){NUMBER}|\d+)(?:(?:st|nd|rd|th)\b)?|({CALENDAR_WORD.pattern})"
    rf"|\b([^\W\d]{{3,}})(?=\.? \d{{4}})"
)
_CALENDAR = WEEKDAYS.union(MONTHS)
_WORD = re.compile(r"[^\W\d]{2}")


def escape(text: str) -> str:
    """Like re.escape, but it leaves spaces and hyphens readable."""
    return re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", text)


def generalise(text: str, *, number: str = NUMBER) -> str:
    """A regex for `text` with any figures, months and weekdays in place of its own."""
    parts, end = [], 0
    for found in _VARIABLE.finditer(text):
        if found[3] and fold(found[3]) not in MONTHS:
            continue
        ending = "(?:st|nd|rd|th)" if found[1] and found[0] != found[1] else ""
        parts += [escape(text[end : found.start()]), number + ending if found[1] else r"\w+"]
        end = found.end()
    return "".join(parts) + escape(text[end:])


def occurrences(text: str, value: str, ends_at: Callable[[int], bool] = lambda _: False) -> Iterator[int]:
    """Where the value stands as a whole: `5` is not in `15`, `5.2` or `5 000`.

    `ends_at` says whether the one at an offset ends a line or a cell, where a space groups no digits.
    """
    before = r"(?<!\w)" if value[0].isalpha() else r"(?<!\d)(?<!\d[.,])" if value[0].isdigit() else ""
    after = r"(?!\w)" if value[-1].isalpha() else r"(?![.,]?\d)" if value[-1].isdigit() else ""
    return (
        found.start()
        for found in re.finditer(before + re.escape(value) + after, text)
        if not _NEXT_GROUP.match(text, found.end()) or ends_at(found.start())
    )


def phrase_regexes(text: str, start: int, value: str, labels: Sequence[str] = ()) -> Iterator[str]:
    """Candidates for the value at `start` in the visible text, anchored on its line or its label."""
    end = start + len(value)
    head = text[max(0, start - 200) : start]
    before, after = head.rpartition("\n")[2], text[end : end + 200].partition("\n")[0]
    is_figure = bool(re.search(r"\d", value))
    number = r"\d+" if _NUMERIC_DATE.fullmatch(value) else NUMBER
    group = f"({generalise(value, number=number)})" if is_figure else "(.+?)" if after.strip() else "(.+)"
    if (
        not before.strip()
        and _WORD.search(label := head[: -len(before) - 1].rpartition("\n")[2])
        and len(label) < 60
        and (not labels or label in labels)
    ):
        yield rf"{generalise(label)}\s+{group}{generalise(_words_after(after, 1))}"
    below = text[end + len(after) + 1 : end + 400].partition("\n")[0]
    if is_figure and below in labels:
        yield rf"{group}{generalise(after)}\s+{generalise(below)}"
    spans = [
        (
            "".join(re.findall(r"\S+\s*", before)[-count_before:]) if count_before else "",
            _words_after(after, count_after),
        )
        for count_before, count_after in (*product(range(5), range(4)), (6, 4), (12, 8))
    ]
    for left, right in sorted(dict.fromkeys(spans), key=lambda span: _fragility(*span)):
        right = right.rstrip(".,;)") if is_figure else right
        if not _WORD.search(left + right) or (not is_figure and (not left or (after.strip() and not right))):
            continue
        yield f"{_with_any_endings(left)}{group}{_with_any_endings(right)}"


def _with_any_endings(text: str) -> str:
    return COMMON_WORD.sub(lambda word: rf"{without_ending(word[0])}\w*", generalise(text))


def _fragility(left: str, right: str) -> float:
    """The best anchor is two or three words that say what the figure is, within its own clause."""
    text = f"{left} {right.rstrip('.,;)')}"
    named = [word for word in re.findall(r"[^\W\d]{4,}", text) if fold(word) not in _CALENDAR]
    borders = len(re.findall(r"[,;.(]\s|\d+|\b(?:and|und|et|og)\b", text))
    dates = sum(fold(word) in _CALENDAR for word in re.findall(r"[^\W\d]{3,}", text))
    # In a sentence the words that follow name what is counted, but not after a colon.
    side = bool(right) if left.rstrip().endswith(":") else -0.5 * bool(re.search(r"[^\W\d]{4}", right))
    return (
        2 * (borders + dates)
        + 1.5 * max(2 - len(named), 0)
        + 0.3 * len(text.split())
        + side
        + (len(text.strip()) < 5)
    )


def _words_after(text: str, count: int) -> str:
    return "".join(re.findall(r"\s*\S+", text)[:count])
