"""A figure as a page asks for it."""

import re
from datetime import UTC, date, datetime
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import TYPE_CHECKING

from msgspec.structs import replace

from taintcrawl.directives.views import View
from taintcrawl.documents.urls import host_of
from taintcrawl.errors import TaintcrawlError
from taintcrawl.figures.model import Figure
from taintcrawl.figures.releases import Entry, Origin
from taintcrawl.quantities.cells import status_flag
from taintcrawl.quantities.marks import bare
from taintcrawl.quantities.numbers import settled, sure_number
from taintcrawl.quantities.periods import Period, read_period
from taintcrawl.quantities.units import unit_in_value

if TYPE_CHECKING:
    from taintcrawl.checking.model import Extraction

_PRECISION = 120
_ABOUT = (("period",), ("unit",))  # the regex groups that are no part of the value
_SKELETONS = {2: "yMMMM", 3: "yQQQ", 5: "y"}  # by Period.frequency


class NoNumberError(TaintcrawlError):
    """A page wants to calculate with a figure that is no number, or whose number is in doubt."""


def show(entry: Entry, origin: Origin, view: View) -> str:
    figure, previous = entry.figure, entry.previous
    assert figure
    match view.show:
        case "period":
            return _period(figure, view.locale)
        case "unit":
            return figure.unit
        case "status":
            return figure.status
        case "cite":
            return " ({}, {}, {})".format(*citation(origin, view.locale))
        case "previous":
            return _value(previous, view) if previous else ""
        case "change":
            if not (previous and previous.number and figure.number):
                return ""
            with localcontext(prec=_PRECISION):
                change = Decimal(figure.number) - Decimal(previous.number)
            written = _written(change, figure, view)
            return f"+{written}" if _rounded(change, view.decimals) > 0 else written
        case "raw":
            if not figure.number:
                raise NoNumberError(f"{figure.text!r} is not clearly a number")
            return f"{_rounded(Decimal(figure.number), view.decimals):f}"
    return _value(figure, view)


def citation(origin: Origin, locale: str) -> tuple[str, str, str]:
    """The title, the URL and the dates."""
    moments = (("released", origin.released_at), ("retrieved", origin.read_at))
    dates = (
        f"{word} {_day(datetime.fromtimestamp(at, UTC).date(), locale)}"
        for word, at in moments
        if at is not None
    )
    return origin.title or host_of(origin.url), origin.url, ", ".join(dates)


def single_figure(values: "Extraction", decimal_mark: str | None) -> Figure:
    """What a directive without `key` has read. Regex groups may name its `value`, `period` and `unit`."""
    groups = dict(zip(values.names[::-1], values.items[::-1], strict=False))
    others = [
        item for index, item in enumerate(values.items) if values.names[index : index + 1] not in _ABOUT
    ]
    text = groups.get("value", ", ".join(others))
    number = settled(sure_number(text), decimal_mark)
    unit = unit_in_value(text) if number else ""
    if cell := values.cell:
        return replace(cell.shown(), number=cell.number or number, unit=cell.unit or unit)
    written = groups.get("period", "")
    label = read_period(bare(written))
    first, last = (day.isoformat() for day in label.period) if label else ("", "")
    return Figure(text, number, written, first, last, groups.get("unit", unit), status_flag(text))


def _value(figure: Figure, view: View) -> str:
    if not figure.number or not (view.locale or view.decimals is not None):
        return figure.text
    return _written(Decimal(figure.number), figure, view)


def _rounded(number: Decimal, decimals: int | None) -> Decimal:
    with localcontext(prec=_PRECISION):
        if decimals is not None:
            number = number.quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP)
    return number if number else abs(number)


def _written(number: Decimal, model: Figure, view: View) -> str:
    """By the locale, or else with the marks that `model` was published with."""
    number = _rounded(number, view.decimals)
    if view.locale:
        from babel import Locale
        from babel.numbers import format_decimal, get_minus_sign_symbol

        decimals = len(f"{number:f}".partition(".")[2])
        whole = Locale.parse(view.locale).decimal_formats[None].pattern.partition(".")[0]
        with localcontext(prec=_PRECISION):
            digits = format_decimal(abs(number), whole + ("." + "0" * decimals) * bool(decimals), view.locale)
        return get_minus_sign_symbol(view.locale) + digits if number < 0 else digits
    mark = next((mark for mark, each in sure_number(model.text).items() if f"{each:f}" == model.number), ".")
    group = re.search(rf"\d(?![{mark}])([\s.,'’])\d{{3}}", model.text.partition(mark)[0])
    return f"{number:,f}".translate({ord(","): group[1] if group else None, ord("."): mark})


def _period(figure: Figure, locale: str) -> str:
    if not (locale and figure.period_end):
        return figure.period
    from babel.dates import format_skeleton

    period = Period(date.fromisoformat(figure.period_start), date.fromisoformat(figure.period_end))
    if period.frequency == 0:
        return _day(period.first, locale)
    # CLDR has no words for a financial year, or for three months that are no calendar quarter.
    months = {2: 1, 3: 3, 5: 12}.get(period.frequency)
    if not months or period.first.day > 1 or (period.first.month - 1) % months:
        return figure.period
    moment = datetime(period.first.year, period.first.month, 1, tzinfo=UTC)
    return format_skeleton(_SKELETONS[period.frequency], moment, locale=locale)


def _day(day: date, locale: str) -> str:
    if not locale:
        return day.isoformat()
    from babel.dates import format_date

    return format_date(day, "long", locale)
