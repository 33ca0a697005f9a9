"""A dataset's figures, holds, releases and history."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, Select, func, select

from taintcrawl.checking.model import Cause
from taintcrawl.checking.state import StoredDirective
from taintcrawl.errors import TaintcrawlError
from taintcrawl.figures.model import Figure
from taintcrawl.figures.releases import Change, Dataset, Entry, Origin, Withheld
from taintcrawl.figures.settling import Settlement, publish, summarise
from taintcrawl.store import outbox
from taintcrawl.store.schema import directives, taints
from taintcrawl.store.schema_figures import figure_history, figures, releases
from taintcrawl.store.sql import insert_many, rows_among, storable, to_json, upsert
from taintcrawl.store.stored_directives import decode_directive
from taintcrawl.store.taints import IS_OPEN

_decode_entry = msgspec.json.Decoder(Entry).decode
_decode_figure = msgspec.json.Decoder(Figure).decode
_decode_origin = msgspec.json.Decoder(Origin).decode
_MATTER = func.coalesce(taints.c.matter, taints.c.id)


@dataclass(frozen=True, slots=True)
class Past:
    """One figure that a key has had."""

    figure: Figure
    change: Change
    published_at: float
    accepted_by: str | None


def load_entries(connection: Connection, name: str, keys: Iterable[str] | None = None) -> dict[str, Entry]:
    query = select(figures.c.key, figures.c.entry).where(figures.c.dataset == name)
    rows = connection.execute(query) if keys is None else rows_among(connection, query, figures.c.key, keys)
    return {key: _decode_entry(entry) for key, entry in rows}


def waiting_keys(connection: Connection, name: str, keys: Iterable[str] | None = None) -> dict[str, int]:
    """The held keys that nobody has looked at, each with the open taint that lists it."""
    open_matters = dict(connection.execute(_open_guards(name)).all())
    if not open_matters:
        return {}
    query = select(figures.c.key, figures.c.matter).where(
        figures.c.dataset == name, figures.c.matter.in_(open_matters)
    )
    rows = connection.execute(query) if keys is None else rows_among(connection, query, figures.c.key, keys)
    return {key: open_matters[matter] for key, matter in rows}


def holds_of(connection: Connection, name: str, taint_id: int) -> dict[str, Withheld]:
    """The keys that wait under that taint."""
    keys = [key for key, holder in waiting_keys(connection, name).items() if holder == taint_id]
    return {key: entry.hold for key, entry in load_entries(connection, name, keys).items() if entry.hold}


def _open_guards(name: str) -> Select[int, int]:
    """The matter and id of each. They are found by their mark, as the directive may have been replaced."""
    return select(_MATTER, taints.c.id).where(IS_OPEN, *_is_about(name))


def _is_about(name: str) -> tuple[ColumnElement[bool], ...]:
    return taints.c.cause == Cause.GUARD.value, taints.c.fingerprint == f"dataset:{name}"


def load_origins(connection: Connection, name: str, numbers: Iterable[int]) -> dict[int, Origin]:
    query = select(releases.c.number, releases.c.origin).where(releases.c.dataset == name)
    rows = rows_among(connection, query, releases.c.number, set(numbers))
    return {number: _decode_origin(origin) for number, origin in rows}


def load_dataset(connection: Connection, name: str) -> Dataset:
    last = select(func.max(releases.c.number)).where(releases.c.dataset == name)
    count, published = (connection.scalar(each) or 0 for each in (last, last.where(releases.c.published > 0)))
    origin = load_origins(connection, name, [published]).get(published)
    return Dataset(load_entries(connection, name), frozenset(waiting_keys(connection, name)), count, origin)


def history_of(connection: Connection, name: str, keys: Iterable[str]) -> dict[str, list[Past]]:
    """Oldest first."""
    query = select(figure_history).where(figure_history.c.dataset == name).order_by(figure_history.c.release)
    found: dict[str, list[Past]] = {}
    for row in rows_among(connection, query, figure_history.c.key, keys):
        past = Past(_decode_figure(row.figure), Change(row.change), row.published_at, row.accepted_by)
        found.setdefault(row.key, []).append(past)
    return found


def record_release(connection: Connection, stored: StoredDirective, result: Settlement, now: float) -> None:
    """Its taint, if it has one, is open already and is the release's alert."""
    name = stored.directive.name
    assert name
    if result.published or result.newly_held:
        row = {
            "dataset": name,
            "number": result.number,
            "origin": to_json(replace(result.origin, read_at=now)),
            "snapshot": result.origin.snapshot,
            "summary": result.summary,
            "published": len(result.published),
        }
        insert_many(connection, releases, [row])
    matter = None
    if result.newly_held:
        matter = connection.execute(_open_guards(name).order_by(taints.c.id.desc()).limit(1)).one()[0]
    save_entries(connection, name, result.entries | (result.waiting if matter else {}), matter)
    _add_history(connection, name, {key: result.entries[key] for key in result.published}, now, None)
    if result.published and not result.newly_held:
        _announce(connection, name, stored.page, result.headline(name), stored.directive.tags)


def accept_keys(connection: Connection, name: str, keys: Collection[str], by: str, now: float) -> int:
    """Publish these keys' held figures, and return how many. A key that has none keeps its old figure."""
    entries = load_entries(connection, name, keys)
    # One that is no longer held has been accepted by somebody else, which is no reason to refuse the rest.
    is_any_held = any(entry.hold for entry in entries.values())
    for key in keys:
        if key not in entries or not is_any_held:
            raise TaintcrawlError(f"{name} holds nothing for the key {key!r}")
    accepted = {
        key: publish(
            entry, entry.hold.figure, entry.hold.label or entry.label, entry.hold.previous, entry.hold.series
        )
        for key, entry in entries.items()
        if entry.hold and entry.hold.figure
    }
    save_entries(connection, name, entries | accepted, None)
    _add_history(connection, name, accepted, now, storable(by))
    for number in {entry.figure.release for entry in accepted.values() if entry.figure}:
        ours = (releases.c.dataset == name) & (releases.c.number == number)
        connection.execute(releases.update().where(ours).values(published=releases.c.published + 1))
    # A check that has read the figures before now must not write.
    connection.execute(
        directives.update().where(directives.c.name == name).values(version=directives.c.version + 1)
    )
    for row in connection.execute(select(directives).where(directives.c.name == name)).all():
        if accepted and (directive := decode_directive(row.spec)).key_column:
            text = f"{name}: {summarise(accepted, {})}, accepted by {by}"
            _announce(connection, name, row.page, text, directive.tags)
    return len(accepted)


def pass_over(connection: Connection, name: str, keys: Collection[str]) -> None:
    """A person has looked at these held keys, and leaves their old figures."""
    save_entries(connection, name, load_entries(connection, name, keys), None)


def drop_dataset(connection: Connection, name: str) -> None:
    for table in (figures, figure_history, releases):
        connection.execute(table.delete().where(table.c.dataset == name))


def needed_snapshots() -> Select[str]:
    """The evidence for the figures that are shown or held."""
    used = select(figures.c.dataset, figures.c.release.label("number"))
    numbers = used.union(select(figures.c.dataset, figures.c.held_release)).subquery()
    same = (numbers.c.dataset == releases.c.dataset) & (numbers.c.number == releases.c.number)
    return select(releases.c.snapshot).join(numbers, same)


def _announce(connection: Connection, name: str, page: str, text: str, tags: tuple[str, ...]) -> None:
    outbox.post(
        connection, [outbox.Entry("update", page, text, f"/datasets/{name.replace(' ', '%20')}", tags)]
    )


def save_entries(connection: Connection, name: str, entries: Mapping[str, Entry], matter: int | None) -> None:
    rows: list[dict[str, Any]] = [
        {
            "dataset": name,
            "key": key,
            "entry": to_json(entry),
            "release": entry.figure.release if entry.figure else None,
            "held_release": entry.hold.figure.release if entry.hold and entry.hold.figure else None,
            "matter": matter or 0 if entry.hold else None,
        }
        for key, entry in entries.items()
    ]
    upsert(connection, figures, rows)


def _add_history(
    connection: Connection, name: str, entries: Mapping[str, Entry], now: float, accepted_by: str | None
) -> None:
    rows = [
        {
            "dataset": name,
            "key": key,
            "release": entry.figure.release,
            "figure": to_json(entry.figure.shown()),
            "change": entry.change.value,
            "published_at": now,
            "accepted_by": accepted_by,
        }
        for key, entry in entries.items()
        if entry.figure
    ]
    insert_many(connection, figure_history, rows)
