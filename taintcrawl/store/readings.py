"""Values over time, each with its provenance. A directive's latest reading is what its page shows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection, Row, func, select

from taintcrawl.checking.model import Extraction
from taintcrawl.checking.state import State, StoredDirective
from taintcrawl.directives.model import Directive
from taintcrawl.figures.releases import Change
from taintcrawl.figures.settling import change_between
from taintcrawl.figures.showing import single_figure
from taintcrawl.store.outbox import DAY, Entry, newest_ids, post
from taintcrawl.store.schema import readings
from taintcrawl.store.sql import insert_many, rows_among, to_json
from taintcrawl.store.stored_directives import decode_directive

_FLAP_MEMORY = 50  # readings
_decode = msgspec.json.Decoder(Extraction).decode


@dataclass(frozen=True, slots=True)
class Reading:
    id: int
    directive: int
    page: str
    name: str | None
    extraction: Extraction
    url: str
    snapshot: str
    content_type: str
    read_at: float
    released_at: float | None
    accepted_by: str | None
    spec: Directive | None = None  # as it was then, where that is known


class Update(NamedTuple):
    stored: StoredDirective
    state: State
    note: str | None = None  # such as the threshold that was crossed
    is_minor: bool = False  # it fails the directive's conditions, so nobody is alerted


def add_readings(
    connection: Connection,
    updates: Sequence[Update],
    now: float,
    accepted_by: str | None = None,
) -> None:
    rows = [
        {
            "directive": stored.id,
            "page": stored.page,
            "name": stored.directive.name,
            "extraction": to_json(state.values),
            "url": state.baseline[-1].url,
            "snapshot": state.baseline[-1].snapshot,
            "content_type": state.baseline[-1].content_type,
            "read_at": now,
            "released_at": state.dated,
            "accepted_by": accepted_by,
            "spec": to_json(stored.directive),
        }
        for stored, state, _, _ in updates
    ]
    insert_many(connection, readings, rows)
    if updates:
        post(connection, _announcements(connection, updates, now))


def _announcements(connection: Connection, updates: Sequence[Update], now: float) -> Iterator[Entry]:
    ids = newest_ids(connection, readings, len(updates))
    for reading_id, (stored, state, note, is_minor) in zip(ids, updates, strict=True):
        if is_minor or (stored.state.values and _is_flapping(connection, stored.id, now)):
            continue
        change = " → ".join(
            ", ".join(side.items)[:150] for side in (stored.state.values, state.values) if side
        )
        note = note or _kind_of_change(stored.state.values, state.values)
        text = f"{note + ': ' if note else ''}{change} ({state.baseline[-1].url})"
        yield Entry("update", stored.page, text, f"/readings/{reading_id}", stored.directive.tags)


def _kind_of_change(old: Extraction | None, new: Extraction | None) -> str | None:
    if not (old and new):
        return None
    figure = single_figure(new, None)
    change = change_between(single_figure(old, None), figure)
    return None if change is Change.CHANGED else f"{figure.period}, {change}"


def _is_flapping(connection: Connection, directive: int, now: float) -> bool:
    """Whether the values have made their latest move before, within a day."""
    query = select(readings.c.extraction, readings.c.read_at).where(readings.c.directive == directive)
    rows = connection.execute(query.order_by(readings.c.id.desc()).limit(_FLAP_MEMORY)).all()
    moves = [
        (_decode(old.extraction).items, _decode(new.extraction).items)
        for new, old in pairwise(rows)
        if new.read_at > now - DAY
    ]
    return bool(moves) and moves[0] in moves[1:]


def current_readings(connection: Connection, directive_ids: Iterable[int]) -> dict[int, Reading]:
    latest = select(func.max(readings.c.id)).group_by(readings.c.directive)
    ids = [row[0] for row in rows_among(connection, latest, readings.c.directive, directive_ids)]
    return {
        row.directive: _reading(row) for row in rows_among(connection, select(readings), readings.c.id, ids)
    }


def latest_of(connection: Connection, directive: int, limit: int = 50) -> list[Reading]:
    """A directive's latest readings, oldest first."""
    query = select(readings).where(readings.c.directive == directive).order_by(readings.c.id.desc())
    return [_reading(row) for row in connection.execute(query.limit(limit))][::-1]


def get_reading(connection: Connection, reading_id: int) -> Reading | None:
    row = connection.execute(select(readings).where(readings.c.id == reading_id)).first()
    return _reading(row) if row else None


def history(connection: Connection, title: str | None = None) -> Iterator[Reading]:
    """The readings of one page or of all, oldest first."""
    query = select(readings).order_by(readings.c.id).execution_options(yield_per=1000)
    if title is not None:
        query = query.where(readings.c.page == title)
    return map(_reading, connection.execute(query))


def _reading(row: Row[Any]) -> Reading:
    spec = decode_directive(row.spec) if row.spec else None
    return Reading(**{**row._asdict(), "extraction": _decode(row.extraction), "spec": spec})
