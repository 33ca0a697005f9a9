"""The options under which a marker shows a figure or a period just as its author wrote it."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from taintcrawl.checking.extraction import extract
from taintcrawl.checking.guards import guard_values
from taintcrawl.checking.model import CheckFailedError, Extraction
from taintcrawl.directives.model import Directive
from taintcrawl.directives.spelling import LOCALES, view_for
from taintcrawl.directives.views import PLAIN, SCALES, View
from taintcrawl.documents.model import Document
from taintcrawl.figures.mentions import quote_of
from taintcrawl.figures.model import Figure
from taintcrawl.figures.releases import Entry, Origin
from taintcrawl.figures.showing import NoNumberError, amount_of, show, single_figure

_SCALE_WORDS = {power: word for word, power in SCALES.items()}


class Rewrite(NamedTuple):
    """What a marker holds, and the directive that shows it so."""

    directive: Directive
    text: str
    values: Extraction  # that it reads now


def rewrite_for(
    document: Document,
    directive: Directive | None,
    quoted: Figure,
    digits: str,
    then: Directive | None = None,
) -> Rewrite | None:
    """`directive` reads what `digits` were rounded from. The marker gets `then`, if that is given."""
    quote = quote_of(quoted)
    if directive is None:
        return None
    scales = (
        (_SCALE_WORDS.get(quote.power),) if quote.power else ("percent", "") if quote.is_percent else ("",)
    )
    for mark in (None, ".", ","):
        figure = _read(document, replace(directive, decimal_mark=mark))
        if not (figure and (amount := amount_of(figure))):
            continue
        if quote.bound and (quote.power or amount.number not in quote.readings):
            continue  # "over 5 million" would be rounded up to "over 6 million"
        views = [view_for(digits, amount, figure.text, scale) for scale in scales if scale is not None]
        for view in filter(None, (*views, View("raw"), View("raw", decimals=len(digits.partition(".")[2])))):
            view = structs.replace(view, sign="none") if quote.direction and quote.readings[0] > 0 else view
            if _shown(figure, view) == digits and (view.show != "raw" or not quote.power):
                return _rewrite(document, replace(then or directive, decimal_mark=mark), view)
    return None


def dating_for(document: Document, directive: Directive, written: str, then: Directive) -> Rewrite | None:
    figure = _read(document, directive) if written else None
    views = (View("period", locale) for locale in ("", *LOCALES, "en-GB"))
    view = next((each for each in views if figure and _shown(figure, each) == written), None)
    return _rewrite(document, then, view) if view else None


def _rewrite(document: Document, directive: Directive, view: View) -> Rewrite | None:
    values = _values(document, directive)
    if not (values and (text := _shown(single_figure(values, directive.decimal_mark), view))):
        return None
    return Rewrite(replace(directive, view=None if view == PLAIN else view), text, values)


def _values(document: Document, directive: Directive) -> Extraction | None:
    """None if a first check would fail, or hold it."""
    with suppress(CheckFailedError):
        values = extract(document, replace(directive, file=None), 1)
        return None if guard_values(directive, None, values) else replace(values, file=directive.file)
    return None


def _read(document: Document, directive: Directive) -> Figure | None:
    values = _values(document, directive)
    return single_figure(values, directive.decimal_mark) if values else None


def _shown(figure: Figure, view: View) -> str | None:
    with suppress(NoNumberError):
        return " ".join(show(Entry(figure=figure), Origin(), view).split())
    return None
