"""Loading the figures that go by a name: a dataset's, or the one value of another directive."""

import unicodedata
from collections.abc import Collection, Iterable, Sequence

from sqlalchemy import Connection, select

from taintcrawl.checking.model import Cause
from taintcrawl.checking.state import StoredDirective
from taintcrawl.directives.figure_calls import FigureCall
from taintcrawl.directives.model import Directive
from taintcrawl.figures.releases import Entry, Origin
from taintcrawl.figures.showing import single_entry
from taintcrawl.quoting.named import Named
from taintcrawl.store import figures
from taintcrawl.store.readings import Reading, latest_of
from taintcrawl.store.schema import directives, taints
from taintcrawl.store.schema_figures import releases
from taintcrawl.store.stored_directives import directives_where
from taintcrawl.store.taints import IS_OPEN


def directives_named(connection: Connection, name: str) -> list[StoredDirective]:
    found = directives_where(connection, directives.c.name == name)
    return [each for each in found if each.directive.extracting]


def load_named(connection: Connection, name: str, keys: Collection[str] | None) -> Named:
    """With the figures for these keys, or for all."""
    found = directives_named(connection, name)
    named = Named(
        name,
        next((each for each in found if each.directive.key_column), None),
        [each for each in found if not each.directive.key_column],
        bool(connection.scalar(select(releases.c.number).where(releases.c.dataset == name).limit(1))),
    )
    if named.has_releases:
        if keys is not None:
            keys = {*keys, *(unicodedata.normalize("NFD", key) for key in keys)}
        named.entries = figures.load_entries(connection, name, keys)
        named.waiting = figures.waiting_keys(connection, name, keys)
        shown = (each.figure for each in named.entries.values())
        held = (each.hold and each.hold.figure for each in named.entries.values())
        numbers = (figure.release for figure in (*shown, *held) if figure)
        named.origins = figures.load_origins(connection, name, numbers)
    if len(named.singles) == 1 and (keys is None or "" in keys):
        _add_single(connection, named, named.singles[0])
    return named


def _add_single(connection: Connection, named: Named, stored: StoredDirective) -> None:
    if readings := latest_of(connection, stored.id):
        named.entries[""], named.origins[0] = entry_after(readings, stored.directive)
        named.reading = readings[-1].id
    holding = IS_OPEN, taints.c.directive == stored.id, taints.c.cause == Cause.GUARD.value
    if taint := connection.scalar(select(taints.c.id).where(*holding).limit(1)):
        named.waiting[""] = taint


def entry_after(readings: Sequence[Reading], directive: Directive) -> tuple[Entry, Origin]:
    """What a directive without key= shows after these readings."""
    entry, last = Entry(), readings[-1]
    for reading in readings:
        entry = single_entry(entry, reading.extraction, directive.decimal_mark)
    return entry, Origin(last.extraction.title, last.url, released_at=last.released_at, read_at=last.read_at)


def by_subject(calls: Iterable[FigureCall]) -> dict[str, list[FigureCall]]:
    """Those that can show something."""
    found: dict[str, list[FigureCall]] = {}
    for call in calls:
        if not (call.fault or call.is_open):
            found.setdefault(call.subject, []).append(call)
    return found


def load_for_calls(connection: Connection, calls: Iterable[FigureCall]) -> dict[str, Named]:
    keys: dict[str, set[str | None]] = {}
    for call in calls:
        for name, key, _ in () if call.fault or call.is_open else call.needs:
            keys.setdefault(name, set()).add(key)
    return {
        name: load_named(connection, name, None if None in wanted else list(map(str, wanted)))
        for name, wanted in keys.items()
    }
