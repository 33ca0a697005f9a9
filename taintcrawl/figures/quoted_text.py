"""Which number in a source's sentences, or which field of its records, an author means."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from itertools import islice, pairwise
from math import log
from typing import NamedTuple

from taintcrawl.documents.model import Document, Element, TreeType
from taintcrawl.figures.from_text import SENTENCE_END
from taintcrawl.figures.mentions import Mentions, Zone, keyed_words, names_in, periods_in, word_key
from taintcrawl.figures.places import LONGEST_LINE, Located, Places
from taintcrawl.quantities.labels import WORD
from taintcrawl.quantities.quotes import Quote, quotes_in

ENOUGH = 6.0  # of evidence, in the logarithm of odds, for a passage to support a figure
SAME_STATEMENT = 0.75  # of the words of both sentences, for another number to contradict it
_WORDS_BESIDE = 3
_MOST_FIELDS = 100_000


class Passage(NamedTuple):
    """A number of the source, in its sentence."""

    quote: Quote
    sentence: str
    line: str
    offset: int  # of the sentence in the page's text
    element: Element | None = None  # of a record

    @property
    def number(self) -> Decimal:
        return self.quote.readings[0].scaleb(self.quote.power)


class QuotedText:
    """A document's running text, made ready for sentences to be matched against it. Use `document.view`."""

    def __init__(self, document: Document) -> None:
        self._places = document.view(Places)
        # All the figures of a CSV file or a workbook stand in its tables.
        has_text = document.has_html_tree and not (
            document.tree_type is TreeType.CELLS and self._places.tables
        )
        self.passages = list(
            self._in_text() if has_text else () if document.has_html_tree else self._in_records()
        )
        self._text = self._places.text.lines if has_text else [each.line for each in self.passages]
        self._lines = len(self._text) + 20  # so that a word of a short page is not taken for a common one
        self._having = Counter(word for line in self._text for word in _words(line))

    def _in_text(self) -> Iterator[Passage]:
        page = self._places.text
        for at, (start, line) in enumerate(zip(page.line_starts, page.lines, strict=False)):
            if not any(map(str.isdecimal, line := line[:LONGEST_LINE])):
                continue
            edges = [0, *(each.end() for each in SENTENCE_END.finditer(line)), len(line)]
            # A figure on a line of its own is named by the lines round it.
            around = " ".join(page.lines[max(at - 1, 0) : at + 2]) if len(line) < 40 else line
            for first, last in pairwise(edges):
                for quote in quotes_in(line[first:last], any_number=True):
                    yield Passage(quote, line[first:last], around[:LONGEST_LINE], start + first)

    def _in_records(self) -> Iterator[Passage]:
        for element in islice(self._places.document.tree.iter("*"), _MOST_FIELDS):
            text = "" if len(element) else (element.text or "").strip()[:LONGEST_LINE]
            if quotes := quotes_in(text) or _counted(text):
                figure = self._places.of_element(element, text).figure
                line = " ".join((text, *figure.columns, *figure.rows, *figure.titles)).replace("_", " ")
                yield from (Passage(each, line, line, -1, element) for each in quotes)

    def located(self, passage: Passage) -> Located:
        first, last = passage.quote.digits
        text = passage.sentence[first:last]
        if passage.element is not None:
            return self._places.of_element(passage.element, text)
        places = self._places
        in_cell = (
            None if places.is_html else places.cell_in_line(text, passage.sentence[:first], passage.sentence)
        )
        return in_cell or places.at(passage.offset + first, text)

    def evidence(self, passage: Passage, mentions: Mentions, sentence: str) -> float:
        """The rare words that both have near the number, and the number's own length."""
        quote, said = mentions.quote, mentions.words
        near, far = _words(passage.sentence), _words(passage.line) | _words(self._places.headline)
        total = 0.0
        for word in far & said.keys():
            share = (1 if word in near else 0.4) * (0.3 if said[word].zone is Zone.CONTEXT else 1)
            total += share * min(log(self._lines / (self._having[word] or 1)), 3) / 2 if word.isalpha() else 0
        beside = _beside(sentence, quote) & _beside(passage.sentence, passage.quote)
        if not (total and (beside or total > 1)) or self._is_about_another(passage, mentions):
            return 0
        periods = {period for period, _, _ in periods_in(passage.sentence)}
        own = {period for period, each in mentions.periods.items() if each.zone <= Zone.SHARED}
        is_other_time = bool(own and periods) and not any(
            a.first <= b.last and b.first <= a.last for a in own for b in periods
        )
        is_other_unit = quote.is_percent != passage.quote.is_percent or (
            quote.unit and passage.quote.unit and not quote.unit & passage.quote.unit
        )
        bonus = 2 * bool(beside) + bool(quote.unit & passage.quote.unit) + bool(quote.power)
        return (
            min(total, 5)
            + min(log(quote.precision), 6) / 1.5
            + bonus
            - 3 * is_other_time
            - 10 * bool(is_other_unit)
        )

    def _is_about_another(self, passage: Passage, mentions: Mentions) -> bool:
        """It opens with a name that the author does not use, and the author's names stand elsewhere."""
        its = set[str]().union(*names_in(passage.sentence[: passage.quote.start]))
        own = {word for name in mentions.names for word in name if word in self._having}
        its &= self._names
        return (
            bool(its and own & self._names)
            and its.isdisjoint(mentions.words)
            and own.isdisjoint(_words(passage.sentence))
        )

    @cached_property
    def _names(self) -> set[str]:
        """The words that the page never writes in lower case."""
        words = [each for line in self._text for each in WORD.findall(line)]
        return {word_key(each) for each in words if each[0].isupper()} - {
            word_key(each) for each in words if each[0].islower()
        }

    def best(self, mentions: Mentions, sentence: str) -> Passage | None:
        """The passage that supports the figure, or else the same statement with another number."""
        quote = mentions.quote
        fitting = [
            (self.evidence(each, mentions, sentence), at)
            for at, each in enumerate(self.passages)
            if any(quote.fits(reading.scaleb(each.quote.power)) for reading in each.quote.readings)
        ]
        same = self._same_statement(quote, sentence)
        for evidence, at in sorted(fitting, key=lambda each: (-each[0], each[1])):
            passage = self.passages[at]
            is_contradicted = same is not None and not quote.fits(same.number) and same.line == passage.line
            if evidence >= ENOUGH and not is_contradicted and not self.located(passage).cell:
                return passage
        return same

    def _same_statement(self, quote: Quote, sentence: str) -> Passage | None:
        words, own = _letters(sentence), quotes_in(sentence, any_number=True)
        beside, periods = _beside(sentence, quote), {each for each, _, _ in periods_in(sentence)}
        found = [
            each
            for each in self.passages
            if len(words) > 2
            and len(quotes_in(each.sentence, any_number=True)) == len(own)
            and quotes_in(each.sentence, any_number=True).index(each.quote) == own.index(quote)
            and each.quote.unit == quote.unit
            and len(words & (its := _letters(each.sentence))) >= SAME_STATEMENT * len(words | its)
            and beside == _beside(each.sentence, each.quote)
            and not (its - words) & self._names
            and periods == {period for period, _, _ in periods_in(each.sentence)}
        ]
        return (
            found[0]
            if len({each.number for each in found}) == 1 and not self.located(found[0]).cell
            else None
        )


def _counted(text: str) -> tuple[Quote, ...]:
    """A field that holds only a number such as 1822 need not be a year. Its name will tell."""
    span = 0, len(text)
    return (
        (Quote(*span, span, (Decimal(text),), 0, frozenset()),) if len(text) == 4 and text.isdecimal() else ()
    )


def _words(text: str) -> set[str]:
    return {key for key, _ in keyed_words(text)}


def _letters(text: str) -> set[str]:
    return set(filter(str.isalpha, _words(text)))


def _beside(sentence: str, quote: Quote) -> set[str]:
    """The words that say what is counted."""
    before = [
        key for key, _ in keyed_words(sentence[max(quote.start - 60, 0) : quote.start]) if key.isalpha()
    ]
    after = [key for key, _ in keyed_words(sentence[quote.end : quote.end + 60]) if key.isalpha()]
    return {*before[-_WORDS_BESIDE + 1 :], *after[:_WORDS_BESIDE]}
