"""A figure as a page asks for it."""

import re
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import TYPE_CHECKING

from msgspec.structs import replace

from taintcrawl.directives.spelling import EXACT, Amount, spell, viewed
from taintcrawl.directives.views import View
from taintcrawl.documents.urls import host_of, public_url
from taintcrawl.errors import TaintcrawlError
from taintcrawl.figures.model import Figure, Setting
from taintcrawl.figures.releases import Entry, Origin
from taintcrawl.figures.settling import publish
from taintcrawl.quantities.cells import status_flag
from taintcrawl.quantities.marks import bare
from taintcrawl.quantities.numbers import read_number, settled, sure_number
from taintcrawl.quantities.periods import Period, read_period
from taintcrawl.quantities.units import multipliers_in, power_of, read_unit, unit_beside, unit_in_value

if TYPE_CHECKING:
    from taintcrawl.checking.model import Extraction

_ABOUT = (("period",), ("unit",))  # the regex groups that are no part of the value
_SHARES = {"%": -2, "‰": -3}  # the power of ten that each stands for
_SKELETONS = {2: "yMMMM", 3: "yQQQ", 5: "y"}  # by Period.frequency


class NoNumberError(TaintcrawlError):
    """A page wants to calculate with a figure that is no number, or whose number is in doubt."""


def show(entry: Entry, origin: Origin, view: View, *, is_computed: bool = False) -> str:
    """Raises NoNumberError."""
    figure = entry.figure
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
        case "url":
            return public_url(origin.url)
        case "title":
            return citation(origin, "")[0]
        case "retrieved":
            return _day(datetime.fromtimestamp(origin.read_at, UTC).date(), view.locale)
    shown = entry.previous if view.show == "previous" else figure
    is_value = view.show in ("value", "previous")
    if shown and is_value and not (is_computed or (view.respells and shown.number)):
        # Beside the author's "million" or "fell", the source's own text would be a wrong figure.
        if not (view.scale or view.sign):
            return shown.text
        raise NoNumberError(f"{shown.text!r} is not clearly a number")
    if (amount := amount_shown(entry, view)) is None:
        if view.show == "raw":
            raise NoNumberError(f"{figure.text!r} is not clearly a number")
        return ""
    amount = amount._replace(is_computed=amount.is_computed or is_computed)
    if view.show == "raw":
        return f"{viewed(amount, view):f}"
    if view.show == "percent-change" and view.decimals is None and not view.digits:
        view = replace(view, decimals=1)
    has_plus = not (is_value or view.sign) and viewed(amount, view) > 0
    return "+" * has_plus + spell(amount, view)


def amount_shown(entry: Entry, view: View) -> Amount | None:
    """The number behind a view, before it is scaled or rounded."""
    now, before = (amount_of(each) if each else None for each in (entry.figure, entry.previous))
    if view.show in ("value", "raw", "previous"):
        return now if view.show != "previous" else before and before._replace(power=(now or before).power)
    if not (now and before and view.show in ("change", "percent-change")):
        return None
    change = EXACT.subtract(now.number, before.number)
    if view.show == "change":
        return now._replace(number=change)
    share = EXACT.divide(change, before.number.copy_abs()) if before.number else None
    return None if share is None else now._replace(number=share.scaleb(2, EXACT), power=-2, is_computed=True)


def amount_of(figure: Figure) -> Amount | None:
    """Its number, with the multiplier that its labels give and the marks that it was published with."""
    if not figure.number:
        return None
    number, own = Decimal(figure.number), unit_beside(figure.text.lstrip("-−+0123456789.,' ’"))
    unit = read_unit(figure.unit) | multipliers_in(figure.units if figure.setting is Setting.TEXT else ())
    share = next((power for sign, power in _SHARES.items() if sign in own or unit == {sign}), 0)
    # The multiplier of "5.6 million" is part of its number already.
    power = 0 if multipliers_in(own) else power_of(unit) or share
    mark = next((mark for mark, each in read_number(figure.text).items() if each == number), ".")
    group = re.search(rf"\d(?![{mark}])([\s.,'’])\d{{3}}", figure.text.partition(mark)[0])
    return Amount(number, power, mark, group[1] if group else "")


def citation(origin: Origin, locale: str) -> tuple[str, str, str]:
    """The title, the URL and the dates."""
    moments = (("released", origin.released_at), ("retrieved", origin.read_at))
    dates = (
        f"{word} {_day(datetime.fromtimestamp(at, UTC).date(), locale)}"
        for word, at in moments
        if at is not None
    )
    return origin.title or host_of(origin.url), public_url(origin.url), ", ".join(dates)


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
    figure = Figure(text, number, written, first, last, groups.get("unit", unit), status_flag(text))
    # A regex may have taken the number and left the word "million" after it.
    read = next((each for each in values.figures if each.text == text and each.setting is Setting.TEXT), None)
    return (
        replace(figure, setting=Setting.TEXT, units=tuple(unit_beside(" ".join(read.around[1].split()[:1]))))
        if read
        else figure
    )


def witnessed(figure: Figure) -> list[Figure]:
    """The earlier periods of its series that its document shows, oldest first. Each has only its last day."""
    mark = amount.mark if (amount := amount_of(figure)) else None
    return [
        Figure(text, settled(sure_number(text), mark), period_end=day, unit=figure.unit)
        for day, text in figure.witnesses
    ]


def single_entry(before: Entry, values: "Extraction", decimal_mark: str | None) -> Entry:
    """What a directive without `key` shows once it has read these values."""
    figure = single_figure(values, decimal_mark)
    series = [each for read in values.figures if read.text == figure.text for each in witnessed(read)]
    previous = series[-1] if values.is_cell and series and series[-1].number and figure.period_start else None
    if previous and figure.period_start != figure.period_end:
        gap = date.fromisoformat(figure.period_start) - date.fromisoformat(previous.period_end)
        previous = previous if gap.days == 1 else None
    return replace(publish(before, figure, "", previous), series=tuple(series))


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
