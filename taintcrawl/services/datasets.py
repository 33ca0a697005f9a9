"""Datasets: listing, exporting, and accepting held keys."""

import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, func, select

from taintcrawl.errors import EditConflictError, NotFoundError, TaintcrawlError
from taintcrawl.figures.model import Figure
from taintcrawl.figures.releases import Entry, Origin
from taintcrawl.quoting.named import Named
from taintcrawl.records import iso_time, optional_time
from taintcrawl.services.reads import reads
from taintcrawl.store import figures, schema, schema_figures
from taintcrawl.store.database import Database
from taintcrawl.store.figure_uses import pages_using
from taintcrawl.store.figure_views import load_named
from taintcrawl.store.figures import Past
from taintcrawl.store.quotes import follow_figures
from taintcrawl.store.schema_figures import releases
from taintcrawl.store.stored_directives import directives_that
from taintcrawl.store.taints import Resolution, clear_taints

Record = dict[str, Any]
_NO_FIGURE, _NO_ORIGIN = Figure(""), Origin()


@dataclass(frozen=True, slots=True)
class Overview:
    name: str
    page: str | None  # None once its directive has been removed
    keys: int
    held: int  # that nobody has looked at
    releases: int
    summary: str | None  # of the last release


@dataclass(frozen=True, slots=True)
class AcceptedKeys:
    published: int
    kept: int  # their old figures, as the source has none for them
    settled: int  # before, by somebody else or by the source

    def __str__(self) -> str:
        said = [f"Published {self.published:,} figure{'s' * (self.published != 1)}."]
        said += [f"Kept the old figure, as the source has none: {self.kept:,}."] * bool(self.kept)
        return " ".join(said + [f"No longer held: {self.settled:,}."] * bool(self.settled))


@dataclass(frozen=True, slots=True)
class KeyDetails:
    dataset: Named
    entry: Entry
    history: list[tuple[Past, Origin]]  # oldest first
    pages: list[str]


@reads
def list_datasets(connection: Connection) -> list[Overview]:
    found = directives_that(connection, lambda each: each.key_column, schema.directives.c.name.is_not(None))
    pages = {str(each.directive.name): each.page for each in found}
    names = {*pages, *connection.scalars(select(releases.c.dataset).distinct())}
    return [_overview(connection, name, pages.get(name)) for name in sorted(names)]


def _overview(connection: Connection, name: str, page: str | None) -> Overview:
    query = select(releases.c.number, releases.c.summary).where(releases.c.dataset == name)
    number, summary = connection.execute(query.order_by(releases.c.number.desc()).limit(1)).first() or (
        0,
        None,
    )
    keys = connection.scalar(select(func.count()).where(schema_figures.figures.c.dataset == name)) or 0
    return Overview(name, page, keys, len(figures.waiting_keys(connection, name)), number, summary)


def _load(connection: Connection, name: str, keys: Collection[str] | None) -> Named:
    named = load_named(connection, name, keys)
    if not (named.dataset or named.has_releases):
        raise NotFoundError(f"there is no dataset {name!r}")
    named.entries.pop("", None)
    return named


@reads
def open_dataset(connection: Connection, name: str) -> tuple[Overview, Named]:
    named = _load(connection, name, None)
    return _overview(connection, name, named.dataset.page if named.dataset else None), named


@reads
def key_details(connection: Connection, name: str, key: str) -> KeyDetails:
    named = _load(connection, name, [key])
    if key not in named.entries:
        raise NotFoundError(f"the dataset {name} has no key {key!r}")
    history = figures.history_of(connection, name, [key]).get(key, [])
    origins = figures.load_origins(connection, name, (past.figure.release for past in history))
    pages = pages_using(connection, name, [key]).get(key, [])
    return KeyDetails(
        named, named.entries[key], [(past, origins[past.figure.release]) for past in history], pages
    )


history_of = reads(figures.history_of)


def accept_keys(
    database: Database, name: str, keys: Collection[str] | None, by: str, *, seen: int | None = None
) -> AcceptedKeys:
    """Accept these held keys, or all that wait.

    `seen` is the number of the last release that the reviewer knew of. A taint that is left with no key is
    cleared.
    """
    now = time.time()
    with database.write() as connection:
        _load(connection, name, [])
        if seen is not None and _overview(connection, name, None).releases != seen:
            raise EditConflictError(f"{name} has had another release since you looked")
        waiting = figures.waiting_keys(connection, name)
        entries = figures.load_entries(connection, name, waiting if keys is None else keys).values()
        count = figures.accept_keys(connection, name, waiting if keys is None else keys, by, now)
        held = sum(bool(entry.hold) for entry in entries)
        done = set(waiting.values()) - set(figures.waiting_keys(connection, name).values())
        clear_taints(connection, done, by, now, Resolution.ACCEPTED if count else Resolution.CLEARED)
        follow_figures(connection, [name], now)
        return AcceptedKeys(count, held - count, len(entries) - held)


def forget_dataset(database: Database, name: str, by: str) -> None:
    """Drop the figures and history that a removed directive has left, so that its name starts afresh."""
    with database.write() as connection:
        if stored := _load(connection, name, []).dataset:
            raise TaintcrawlError(f"{stored.page} still has the dataset {name}; remove its directive first")
        clear_taints(connection, set(figures.waiting_keys(connection, name).values()), by, time.time())
        figures.drop_dataset(connection, name)


def figure_records(named: Named) -> Iterator[Record]:
    """A row of the export for each key, in their order."""
    for key, entry in sorted(named.entries.items()):
        hold, replaced, previous = entry.hold, entry.replaced, entry.previous
        held = hold.figure if hold else None
        yield {
            "key": key,
            "label": entry.label,
            **_figure_fields(entry.figure or _NO_FIGURE, named.origin(entry) if entry.figure else _NO_ORIGIN),
            "change": entry.change.value if entry.figure else None,
            "old_value": replaced and replaced.text,
            "previous_value": previous and previous.text,
            "previous_period": previous and previous.period,
            "hold": hold and hold.doubt.value,
            "hold_reason": hold and hold.reason,
            "held_value": held and held.text,
            "held_period": held and held.period,
            "taint": named.waiting.get(key),
        }


def history_records(details: KeyDetails) -> Iterator[Record]:
    for past, origin in details.history:
        yield {
            "time": iso_time(past.published_at),
            "change": past.change.value,
            **_figure_fields(past.figure, origin),
            "accepted_by": past.accepted_by,
        }


def _figure_fields(figure: Figure, origin: Origin) -> Record:
    fields = {
        "value": figure.text,
        "number": figure.number,
        "period": figure.period,
        "period_start": figure.period_start,
        "period_end": figure.period_end,
        "unit": figure.unit,
        "status": figure.status,
        "url": origin.url,
        "released": optional_time(origin.released_at),
        "read": optional_time(origin.read_at or None),
        "snapshot": origin.snapshot,
    }
    return {name: value or None for name, value in fields.items()}
