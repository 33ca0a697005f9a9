"""The figures of an article, each with the words and the citations that belong to it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from taintcrawl.audit.articles import read_article
from taintcrawl.audit.articles.model import Article, Citation, Passage
from taintcrawl.destinations import PageText
from taintcrawl.directives.markup import Span
from taintcrawl.figures.from_text import SENTENCE_END
from taintcrawl.figures.mentions import periods_in, quoted_figure
from taintcrawl.figures.model import Figure, clipped_all
from taintcrawl.quantities.quotes import Quote, quotes_in
from taintcrawl.quantities.words import KNOWN, fold

_LONGEST_SENTENCE = 2000  # characters
_MOST_CITATIONS = 8  # of one figure
_PRESENT, _PAST = (re.compile(rf"\b(?:{KNOWN['quoting'][name]})\b") for name in ("present", "past"))
_MAY_BE_PAST = re.compile(r"\b(?:the|of)\b|\wed\b")  # English, with a verb that we do not know
_AS_OF = re.compile(r"\bas (?:of|at)\b")


@dataclass(frozen=True, slots=True)
class Claim:
    figure: Figure
    span: Span  # in the article's source
    digits: Span  # of its number alone
    passage: int
    within: Span  # in its passage's text
    citations: tuple[Citation, ...]
    is_present: bool  # it is offered as the present state
    periods: tuple[
        Span | None, ...
    ]  # the words that date it or its sentence; None where they cannot be marked


def read_claims(page: PageText) -> tuple[Article, list[Claim]]:
    """It runs in a worker."""
    article = read_article(page)
    claims: list[Claim] = []
    for number, passage in enumerate(article.passages):
        claims += () if passage.rank else _claims_in(article, passage, number)
    for passage in article.passages:  # the caller needs only their words
        passage.spans, passage.fallbacks, passage.dated_by = [], (), None
    return article, sorted(claims, key=lambda each: each.span)


def _claims_in(article: Article, passage: Passage, number: int) -> Iterator[Claim]:
    text, before = passage.text, ""
    ends = [each.end() for each in SENTENCE_END.finditer(text) if each[0] in ".!?。"]
    for first, last in pairwise([0, *ends, len(text)]):
        first += text.startswith(" ", first)
        sentence = text[first : min(last, first + _LONGEST_SENTENCE)]
        labels = clipped_all(
            filter(None, (*passage.labels, passage.dated_by.text if passage.dated_by else ""))
        )
        context = clipped_all((before[-300:], *passage.headings[:2], article.title))
        quotes = [
            each for each in quotes_in(sentence) if not _is_version(sentence, each, labels, article.title)
        ]
        citations = _citations(article, passage, first, last) if quotes else ()
        periods = _periods(passage, first, sentence) if quotes else ()
        for quote in quotes:
            start, end = first + quote.start, first + quote.end
            yield Claim(
                quoted_figure(sentence, quote, labels, context),
                passage.span_of(start, end),
                passage.span_of(first + quote.digits[0], first + quote.digits[1]),
                number,
                (start, end),
                citations,
                passage.is_infobox or _is_present(sentence, is_dated=bool(periods or periods_in(before))),
                periods,
            )
        before = sentence


def _is_version(sentence: str, quote: Quote, labels: tuple[str, ...], title: str) -> bool:
    """As in an article on Firefox that says "Firefox 57", or under the heading "Version"."""
    word = "".join(sentence[: quote.start].split()[-1:])
    is_plain = not (quote.unit or quote.power) and quote.end - quote.start < 5
    is_named = word[:1].isupper() and word.lower() in title.lower().split()
    return (is_plain and is_named) or any("version" in fold(label) for label in labels)


def _citations(article: Article, passage: Passage, first: int, last: int) -> tuple[Citation, ...]:
    """Those of its sentence, else of its paragraph, else of its row, its caption or the field beside it."""
    marks = passage.marks
    choices = (
        [each for each in marks if first < each[0] <= last + 1 or each[0] == first == 0],
        [each for each in marks if each[0] > last] + [each for each in reversed(marks) if each[0] <= last],
        *([mark for each in group for mark in each.marks] for group in passage.fallbacks),
    )
    return tuple(next(filter(None, map(article.cited, choices)), [])[:_MOST_CITATIONS])


def _periods(passage: Passage, first: int, sentence: str) -> tuple[Span | None, ...]:
    found: list[Span | None] = [
        passage.span_of(first + start, first + end) for _, start, end in periods_in(sentence)
    ]
    if dating := passage.dated_by:
        found += [dating.span_of(start, end) for _, start, end in periods_in(dating.text)]
    return (*found, *(None for label in passage.labels for _ in periods_in(label)))


def _is_present(sentence: str, *, is_dated: bool) -> bool:
    """A sentence in a language whose tenses we do not know is about the present if it names no period."""
    plain = fold(sentence)
    return bool(
        _AS_OF.search(plain)
        or (
            not _PAST.search(plain)
            and (_PRESENT.search(plain) or not (is_dated or _MAY_BE_PAST.search(plain)))
        )
    )
