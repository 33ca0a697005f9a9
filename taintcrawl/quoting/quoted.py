"""What the sources give for a FIGURE, a CALC or a TABLE."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal, DecimalException, localcontext
from typing import NamedTuple

from taintcrawl.checking.model import Cause
from taintcrawl.checking.state import StoredDirective
from taintcrawl.directives.figure_calls import MOST_ROWS, FigureCall
from taintcrawl.directives.formulas import Formula, Input, evaluate
from taintcrawl.directives.spelling import EXACT
from taintcrawl.directives.values import Feed
from taintcrawl.figures.model import Figure
from taintcrawl.figures.releases import Entry, Origin
from taintcrawl.quoting.named import Fault, Named, full_size, series_of


class HeldKey(NamedTuple):
    taint: int
    name: str
    key: str


class TableRow(NamedTuple):
    label: str  # empty in a series, whose rows go by their periods
    entry: Entry
    rank: int | None = None  # among all keys, if the table shows that


@dataclass(frozen=True, slots=True)
class Quoted:
    """All that a page can show of one subject. Without an `entry`, `rows` or a `feed` it has nothing yet."""

    entry: Entry | None = None
    origin: Origin = Origin()  # noqa: RUF009 - frozen
    rank: int | None = None
    is_computed: bool = False
    rows: tuple[TableRow, ...] = ()
    feed: Feed | None = None  # of a directive that shows its own values
    fault: Fault | None = None
    hold: str = ""  # why the page may not move on, though the sources have
    is_disputed: bool = False  # a person's text stands, whatever the sources give
    waiting: frozenset[HeldKey] = frozenset()
    passed_over: str = ""  # why an input keeps its old figure, which a person has seen
    readers: tuple[StoredDirective, ...] = ()
    path: str = ""  # of its evidence in the web interface


class _UnusableError(Exception):
    """There is no figure yet or, with a Fault as its argument, there can be none."""


def quote_call(calls: Sequence[FigureCall], by_name: Mapping[str, Named]) -> Quoted:
    """For the calls of one subject."""
    call = next((each for each in calls if each.view.show == "rank"), calls[0])
    inputs = [(each, by_name[each.name]) for each in call.inputs]
    about = Quoted(
        waiting=frozenset(held for each, named in inputs for held in _held_keys(each, named)),
        passed_over=next((reason for each, named in inputs if (reason := named.passed_over(each.key))), ""),
        readers=tuple(stored for each, named in inputs for stored in named.readers(each.key)),
        path=inputs[0][1].path(inputs[0][0].key),
    )
    if fault := next(filter(None, (named.fault(each.key) for each, named in inputs)), None):
        return replace(about, fault=fault)
    try:
        if call.formula:
            return _calculated(call.formula, call.view.period, by_name, about)
        source, named = inputs[0]
        if call.table:
            rows = _rows(call, named)
            return replace(about, rows=rows, origin=named.origin(rows[0].entry)) if rows else about
        entry = _entry(source, named, source.key or "")
        rank = _rank(call, named, entry) if source.key else None
    except _UnusableError as error:
        return replace(about, fault=error.args[0], hold=error.args[0].detail) if error.args else about
    return replace(about, entry=entry, origin=named.origin(entry), rank=rank)


def _held_keys(source: Input, named: Named) -> list[HeldKey]:
    keys = named.waiting if source.key is None else [named.stored_key(source.key)]
    return [HeldKey(named.waiting[key], named.name, key) for key in keys if key in named.waiting]


def _entry(source: Input, named: Named, key: str) -> Entry:
    if entry := named.entry_at(key, source.period):
        return entry
    if not (named.entry_at(key, "") and named.has_series(key)):
        raise _UnusableError
    raise _UnusableError(
        Fault(Cause.MISSING_PARAMETER, f"{Input(source.name, key)} has no figure for {source.period}")
    )


def _rank(call: FigureCall, named: Named, entry: Entry) -> int | None:
    if call.view.show != "rank" or not entry.figure:
        return None
    if call.view.period and not named.has_all_series:
        raise _UnusableError
    return named.rank(entry.figure, call.view.period)


def _calculated(formula: Formula, period: str, by_name: Mapping[str, Named], about: Quoted) -> Quoted:
    if about.waiting:
        _, name, key = min(about.waiting)
        return replace(about, hold=f"{Input(name, key)} is held")
    entries: dict[Input, list[Entry]] = {}
    unnamed: dict[tuple[str, str], tuple[Input, Figure]] = {}  # an input for each period that is not named
    for step in dict.fromkeys(step for step in formula if isinstance(step, Input)):
        source, named = step._replace(period=step.period or period), by_name[step.name]
        keys = named.present_keys if source.key is None else [source.key]
        entries[step] = [_entry(source, named, key) for key in keys]
        if not keys:
            return about
        for key, entry in zip(keys, entries[step], strict=True):
            figure = entry.figure
            assert figure
            if not figure.number:
                return replace(about, hold=f"{Input(step.name, key)} is {figure.text!r}, and no clear number")
            if figure.period_end and not step.period:
                unnamed.setdefault((figure.period_start, figure.period_end), (Input(step.name, key), figure))
    if len(unnamed) > 1:
        periods = ", but ".join(
            f"{source} is for {figure.period}" for source, figure in [*unnamed.values()][:2]
        )
        return replace(about, hold=f"{periods}; to mix periods, name them, as in pop[NO, 2024]")
    first, (entry, *_) = next(iter(entries.items()))
    dated = next((figure for _, figure in unnamed.values()), entry.figure)
    result, before = (_result(formula, entries, field) for field in ("figure", "previous"))
    if not (result and dated):
        return replace(about, hold="it divides by zero, or its result is too large")
    figure = Figure(result, result, dated.period, dated.period_start, dated.period_end)
    computed = Entry(figure=figure, previous=Figure(before, before) if before else None)
    return replace(about, entry=computed, origin=by_name[first.name].origin(entry), is_computed=True)


def _result(formula: Formula, entries: Mapping[Input, list[Entry]], field: str) -> str:
    """For the inputs' figures, or for those of the period before. Empty if there is none."""
    values = {}
    with localcontext(EXACT):
        for step, found in entries.items():
            sizes = [full_size(figure) if (figure := getattr(each, field)) else None for each in found]
            if None in sizes:
                return ""
            values[step] = sum(filter(None, sizes), Decimal(0))
        try:
            result = evaluate(formula, values)
        except DecimalException:
            return ""
    return f"{result:f}" if abs(result.adjusted()) < 60 else ""


def _rows(call: FigureCall, named: Named) -> tuple[TableRow, ...]:
    assert call.table
    keys, top, period = call.table.keys, call.table.top, call.view.period
    if len(keys) == 1 and not period:
        series = series_of(_entry(call.inputs[0], named, keys[0])) if named.has_series(keys[0]) else []
        entries = (Entry("", each, previous=series[at - 1] if at else None) for at, each in enumerate(series))
        return tuple(TableRow("", entry) for entry in entries)[-(top or MOST_ROWS) :]
    if keys:
        found = {key: _entry(source, named, key) for key, source in zip(keys, call.inputs, strict=True)}
    elif not period or named.has_all_series:
        found = {key: entry for key in named.present_keys if (entry := named.entry_at(key, period))}
    else:
        return ()
    rows = [TableRow(entry.label or key, entry, _rank(call, named, entry)) for key, entry in found.items()]
    if top:
        sizes = ((row.entry.figure and full_size(row.entry.figure), row) for row in rows)
        ranked = [(size, row) for size, row in sizes if isinstance(size, Decimal)]
        return tuple(row for _, row in sorted(ranked, key=lambda pair: pair[0], reverse=True)[:top])
    if len(rows) > MOST_ROWS:
        raise _UnusableError(Fault(Cause.BAD_DIRECTIVE, f"it would have over {MOST_ROWS:,} rows: give top="))
    return tuple(rows)
