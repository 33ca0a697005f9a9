"""Values as commands for Wikidata's QuickStatements (version 1)."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, date, datetime
from decimal import Decimal
from urllib.parse import quote

from sqlalchemy import Connection

from taintcrawl.checking.state import StoredDirective
from taintcrawl.errors import NotFoundError, TaintcrawlError
from taintcrawl.figures.model import Figure
from taintcrawl.figures.showing import single_figure
from taintcrawl.quantities.dates import parse_date
from taintcrawl.quantities.numbers import read_number, sure_number
from taintcrawl.quantities.periods import Period
from taintcrawl.quantities.units import unit_in_value
from taintcrawl.quoting.named import series_of
from taintcrawl.store.figure_views import load_named
from taintcrawl.store.figures import history_of
from taintcrawl.store.readings import Reading, current_readings, latest_of
from taintcrawl.store.stored_directives import directives_that
from taintcrawl.store.taints import open_causes
from taintcrawl.wiki.units import wikidata_unit

_REFERENCE_URL, _RETRIEVED = "S854", "S813"
_POINT_IN_TIME, _START, _END = "P585", "P580", "P582"
_YEAR, _MONTH, _DAY = 9, 10, 11
Remark = Callable[[str], None]


def statements(connection: Connection, remark: Remark, units: Mapping[str, str]) -> Iterator[str]:
    """For the directives that have item= and property=."""
    all_stored = directives_that(connection, lambda each: each.wikidata_item)
    readings = current_readings(connection, [stored.id for stored in all_stored])
    tainted = {directive for directive, _ in open_causes(connection, readings)}
    for stored in all_stored:
        directive = stored.directive
        claim = [str(directive.wikidata_item), str(directive.wikidata_property)]
        try:
            if stored.id not in readings:
                raise ValueError("it has no value yet")
            if stored.id in tainted or stored.state.last_failed_run:
                raise ValueError("it is tainted or failing")
            reading = readings[stored.id]
            past = [
                single_figure(each.extraction, directive.decimal_mark)
                for each in latest_of(connection, stored.id)
            ]
            fields = _claim(_figure_of(stored, reading), past, directive.expect, units)
            yield "\t".join([*claim, *fields, *_reference(reading.url, reading.read_at)])
        except ValueError as reason:
            remark(f"{stored.page}, {' '.join(claim)}: left out: {reason}")


def dataset_statements(
    connection: Connection, remark: Remark, units: Mapping[str, str], name: str, items: Mapping[str, str]
) -> Iterator[str]:
    """For the keys that `items` maps to an item."""
    named = load_named(connection, name, items)
    if named.dataset is None:
        raise NotFoundError(f"there is no dataset {name!r}")
    directive = named.dataset.directive
    if directive.wikidata_property is None:
        raise TaintcrawlError(f"give the directive of {name} a property=, such as property=P1082")
    if named.dataset.state.last_failed_run:
        raise TaintcrawlError(f"the check of {name} is failing, so its figures may be out of date")
    history = history_of(connection, name, items)
    for key, item in items.items():
        try:
            if not (entry := named.entries.get(key)):
                raise ValueError("the dataset has no such key; has it lost a leading zero?")
            if entry.hold or not entry.figure:
                raise ValueError("it is held")
            past = [*series_of(entry), *(each.figure for each in history.get(key, ()))]
            origin, fields = named.origin(entry), _claim(entry.figure, past, directive.expect, units)
            yield "\t".join(
                [item, directive.wikidata_property, *fields, *_reference(origin.url, origin.read_at)]
            )
        except ValueError as reason:
            remark(f"{key}, {item}: left out: {reason}")


def _figure_of(stored: StoredDirective, reading: Reading) -> Figure:
    values = reading.extraction
    count = len(values.items) - sum(name in ("period", "unit") for name in values.names)
    if count != 1:
        raise ValueError(f"a statement takes one value, not {count}")
    return single_figure(values, stored.directive.decimal_mark)


def _claim(figure: Figure, past: Iterable[Figure], expect: str | None, units: Mapping[str, str]) -> list[str]:
    """The value and its qualifiers. QuickStatements finds a statement by its value alone."""
    for old in past:
        is_equal = (
            Decimal(old.number) == Decimal(figure.number)
            if old.number and figure.number
            else old.text == figure.text
        )
        if is_equal and old.period_end and figure.period_end and old.period_end != figure.period_end:
            raise ValueError(
                f"the statement for {old.period} has that value, and would get a second date; add it by hand"
            )
    return [_value(figure, expect, units), *_qualifiers(figure)]


def _value(figure: Figure, expect: str | None, units: Mapping[str, str]) -> str:
    text = figure.text
    if expect == "date":
        day = parse_date(text)
        days_given = day.day > 1 or len(re.findall(r"\d+", text)) > 1 + (not re.search(r"[^\W\d]{3}", text))
        return _time(day, _DAY if days_given else _YEAR if text.isdecimal() else _MONTH)
    # A pattern or a leading zero marks an identifier, which only looks like a number.
    is_identifier = expect not in (None, "number") or (expect is None and re.match(r"0\d", text))
    if not is_identifier and figure.number:
        item, power = wikidata_unit(figure.unit, units)
        if (own := unit_in_value(text)) and (own_item := wikidata_unit(own, units)[0]) != item:
            if item:
                raise ValueError(f"{text!r} does not fit its unit, {figure.unit!r}")
            item = own_item
        if power and re.search(r"[^\W\d]{2}", text.replace(own, "")):
            raise ValueError(f"{text!r} may already be scaled by its unit, {figure.unit!r}")
        return f"{Decimal(figure.number).scaleb(power).normalize():f}{item.replace('Q', 'U')}"
    if not is_identifier and read_number(text):
        options = [f"{each:f}" for each in sorted(sure_number(text).values())]
        raise ValueError(f"{text!r} could be {' or '.join(options) or 'a loss, a year or a note'}")
    if re.search(r'["|\t]|/\*', text):
        raise ValueError("QuickStatements cannot quote this text")
    return f'"{text}"'


def _qualifiers(figure: Figure) -> list[str]:
    if not figure.period_end:
        return []
    period = Period(date.fromisoformat(figure.period_start), date.fromisoformat(figure.period_end))
    first, last = period
    if period.frequency == 0:
        return [_POINT_IN_TIME, _time(first, _DAY)]
    if period.frequency == 2 and first.day == 1:
        return [_POINT_IN_TIME, _time(first, _MONTH)]
    year = [_POINT_IN_TIME, _time(date(first.year, 1, 1), _YEAR)] if first.year == last.year else []
    # Wikidata's times have no precision for a week, a quarter or a financial year.
    return (
        year
        if year and period.frequency == 5
        else [*year, _START, _time(first, _DAY), _END, _time(last, _DAY)]
    )


def _reference(url: str, read_at: float) -> list[str]:
    quoted = quote(url, safe=":/?&=%#+,;@[]!$'()*")
    return [_REFERENCE_URL, f'"{quoted}"', _RETRIEVED, _time(datetime.fromtimestamp(read_at, UTC), _DAY)]


def _time(day: date, precision: int) -> str:
    return f"+{day:%Y-%m-%d}T00:00:00Z/{precision}"
