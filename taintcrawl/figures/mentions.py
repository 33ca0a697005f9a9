"""What an author's sentence says about one of its figures: which words and periods belong to it."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from taintcrawl.figures.model import Figure, Setting
from taintcrawl.figures.order import sure_period
from taintcrawl.quantities.dates import YEAR, date_spans
from taintcrawl.quantities.labels import FILLER_STEMS, WORD, stem
from taintcrawl.quantities.periods import Period, read_period
from taintcrawl.quantities.quotes import Quote, quotes_in
from taintcrawl.quantities.words import KNOWN, fold, listed

_STEM_LETTERS = 5  # so that "employed" meets "employment", and a noun its other cases
_SYNONYMS = {word: row.split()[0] for row in KNOWN["quoting"]["synonyms"] for word in row.split()}
_JOINERS = listed("quoting", "joiners")
_BORDER = re.compile(rf"[;,:.] |\b(?:{'|'.join(listed('quoting', 'borders'))})\b")
_INITIALS = re.compile(r"\b([A-Z]{2,6})s?\b")
_NEGATED = re.compile(r"(?i)\b(non)[-‑ ](?=\w)")
_PERIOD = re.compile(
    rf"(?i)(?:\bq[1-4] |\b\w+ quarter(?: of)? )?(?<![\d.,]){YEAR}"
    rf"(?: ?[/–-] ?(?:{YEAR}|\d\d)|[ -]?[qkm]\d\d?)?(?![.,]?\d)"
)


class Zone(IntEnum):
    """Where a word stands, from the place that says most about a figure."""

    OWN = 0  # in its clause
    SHARED = 1  # before the sentence's first figure
    OTHER = 2  # in another figure's clause
    CONTEXT = 3  # in the sentence before, or in a heading


class Mention(NamedTuple):
    zone: Zone
    position: int  # in the sentence


class Mentions(NamedTuple):
    quote: Quote
    words: dict[str, Mention]
    periods: dict[Period, Mention]
    listed_with: tuple[Quote, ...]  # as in "45% and 50%, respectively"
    initials: dict[str, Mention]  # such as GDP, in lower case
    subject: frozenset[str]  # the words of the article's title, which a sentence need not repeat
    names: tuple[frozenset[str], ...]


def quoted_figure(
    sentence: str, quote: Quote, labels: tuple[str, ...] = (), context: tuple[str, ...] = ()
) -> Figure:
    """`labels` name it from outside its sentence, as an infobox's field does.

    `context` is the sentence before, then the headings, and last the article's title.
    """
    return Figure(
        sentence[quote.start : quote.end],
        f"{quote.readings[0].scaleb(quote.power):f}",
        setting=Setting.QUOTE,
        rows=labels,
        titles=context,
        units=tuple(sorted(quote.unit)),
        around=(sentence[: quote.start], sentence[quote.end :]),
    )


def sentence_of(figure: Figure) -> str:
    return figure.text.join(figure.around)


def quote_of(figure: Figure) -> Quote:
    return next(each for each in quotes_in(sentence_of(figure)) if each.start == len(figure.around[0]))


def siblings_of(figure: Figure) -> list[Figure]:
    """The other figures of its sentence."""
    sentence, own = sentence_of(figure), quote_of(figure)
    return [
        quoted_figure(sentence, each, figure.rows, figure.titles)
        for each in quotes_in(sentence)
        if each != own
    ]


@lru_cache(maxsize=65_536)
def word_key(word: str) -> str:
    """Equal for the forms of one word. Empty for a word that says nothing."""
    plain = fold(word)
    key = _SYNONYMS.get(plain) or stem(re.sub(r"(?<=\w{4})(?:ed|ing)$", "", plain))
    if key in FILLER_STEMS or (len(key) == 1 and key.isascii() and not key.isdecimal()):
        return ""
    return key[: _STEM_LETTERS + 3 * key.startswith("non")] if key.isalpha() else key


def keyed_words(text: str) -> Iterator[tuple[str, int]]:
    """Each with its position."""
    for found in WORD.finditer(_NEGATED.sub(r" \1", text)):
        if key := word_key(found[0]):
            yield key, found.start()


def names_in(text: str) -> tuple[frozenset[str], ...]:
    """The words of each run of capitalised words, such as "World Bank"."""
    runs, end = [set[str]()], 0
    for found in WORD.finditer(text):
        if found[0][0].isupper():
            runs += [set()] * (text[end : found.start()] != " ")
            runs[-1].add(word_key(found[0]))
            end = found.end()
    return tuple(name for each in runs if (name := frozenset(each - {""})))


@lru_cache(maxsize=256)
def periods_in(text: str) -> tuple[tuple[Period, int, int], ...]:
    """Each with its start and end. The ends of a range of years count by themselves too."""
    days = date_spans(text)
    others = (
        each.span() for each in _PERIOD.finditer(text) if not any(a <= each.start() < b for a, b in days)
    )
    found = []
    for start, end in sorted((*days, *others)):
        label = read_period(text[start:end])
        if period := sure_period(label) or (label and label.readings[1]):
            found.append((period, start, end))
    return tuple(found)


@lru_cache(maxsize=256)
def mentions_of(figure: Figure) -> Mentions:
    sentence, own = sentence_of(figure), quote_of(figure)
    quotes = quotes_in(sentence)
    group = _listed_with(own, quotes, sentence)
    first, last = _clause(group, quotes, sentence)

    def mention(position: int) -> Mention:
        is_shared = position < quotes[0].start
        return Mention(
            Zone.OWN if first <= position < last else Zone.SHARED if is_shared else Zone.OTHER, position
        )

    words: dict[str, Mention] = {}
    periods: dict[Period, Mention] = {}
    for zone, texts in ((Zone.CONTEXT, figure.titles), (Zone.OWN, figure.rows)):
        words |= {key: Mention(zone, -1) for text in texts for key, _ in keyed_words(text)}
        periods |= {period: Mention(zone, -1) for text in texts for period, _, _ in periods_in(text)}
    for key, position in keyed_words(sentence):
        if not any(each.start <= position < each.end for each in quotes if each.is_percent or each == own):
            words[key] = min(mention(position), words.get(key, Mention(Zone.CONTEXT, 0)))
    for period, start, _ in periods_in(sentence):
        periods[period] = min(mention(start), periods.get(period, Mention(Zone.CONTEXT, 0)))
    subject = frozenset(key for title in figure.titles[-1:] for key, _ in keyed_words(title))
    initials = {each[1].lower(): mention(each.start()) for each in _INITIALS.finditer(sentence)}
    others = tuple(each for each in group if each != own)
    return Mentions(own, words, periods, others, initials, subject, names_in(sentence))


def _listed_with(own: Quote, quotes: tuple[Quote, ...], sentence: str) -> list[Quote]:
    """It, and the figures that only commas and words such as "and" part from it."""
    groups = [[quotes[0]]]
    for before, after in pairwise(quotes):
        between = sentence[before.end : after.start]
        if ")" in between or not _JOINERS.issuperset(
            each for each in fold(between).split() if each[1:2].isalpha()
        ):
            groups.append([])
        groups[-1].append(after)
    return next(group for group in groups if own in group)


def _clause(group: list[Quote], quotes: tuple[Quote, ...], sentence: str) -> tuple[int, int]:
    before, after = quotes[: quotes.index(group[0])], quotes[quotes.index(group[-1]) + 1 :]
    first = _border(sentence, before[-1].end, group[0].start) if before else 0
    return first, _border(sentence, group[-1].end, after[0].start) if after else len(sentence)


def _border(sentence: str, start: int, end: int) -> int:
    """Where the words between two figures stop being about the first."""
    between = sentence[start:end]
    if -1 < between.find(")") < between.find("(") % (len(between) + 1):
        return start + between.find(")")
    borders = [each.start() for each in _BORDER.finditer(between)]
    # A figure in brackets follows its words, and any other mostly leads them.
    is_bracketed = between.rstrip().endswith("(")
    strong = [each for each in borders if between[each] in ";."]
    return start + (strong or borders or [len(between) // 2])[0 if is_bracketed or strong else -1]
