"""Keeping the stored directives in step with the pages that hold them."""

import dataclasses
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace
from sqlalchemy import Connection, Row, bindparam, select

from taintcrawl.checking.state import State
from taintcrawl.directives.edits import pair_edits
from taintcrawl.directives.model import Directive
from taintcrawl.documents.urls import host_of
from taintcrawl.store.schema import directives
from taintcrawl.store.sources import drop_unused, ensure_sources
from taintcrawl.store.sql import batches, insert_many, rows_among, to_json
from taintcrawl.store.stored_directives import decode_directive, decode_state
from taintcrawl.store.tags import replace_tags


def replace_directives(
    connection: Connection, held: Mapping[str, Sequence[Directive]], now: float, keeping: Collection[str] = ()
) -> tuple[set[str], set[str]]:
    """Make each page hold exactly these. Returns the pages that gained one, and those that lost a feed.

    In the pages in `keeping`, an edited directive is known to read the same figure, and keeps its baseline
    through a change of `ignore`.
    """
    stored: dict[str, dict[str, Row[Any]]] = {holder: {} for holder in held}
    for row in rows_among(connection, select(directives), directives.c.holder, held):
        stored[row.holder][row.key] = row
    names = ensure_sources(connection, (directive.src for wanted in held.values() for directive in wanted))

    new_rows, dropped, gained = [], [], set()
    left: set[str] = set()  # the sources that may no longer be in use
    for holder, wanted in held.items():
        by_key = {directive.key(): directive for directive in wanted}
        gone = sorted(
            (row for key, row in stored[holder].items() if key not in by_key), key=lambda row: row.id
        )
        added = [key for key in by_key if key not in stored[holder]]
        pairs = pair_edits([decode_directive(row.spec) for row in gone], [by_key[key] for key in added])
        forerunners = {added[new]: gone[old] for new, old in pairs.items()}
        for key, directive in by_key.items():
            page, source = directive.dst or holder, names[directive.src]
            columns = {
                "key": key,
                "spec": to_json(directive),
                "name": directive.name,
                "template": directive.template,
            }
            if same := stored[holder].get(key):
                if decode_directive(same.spec) != directive:
                    _update(connection, same, columns, now)
                continue
            gained.add(page)
            columns |= {"source": source, "host": host_of(directive.src)}
            if earlier := forerunners.get(key):
                state = _edited_state(earlier, directive, is_same_figure=holder in keeping)
                _update(connection, earlier, {**columns, "state": to_json(state), "problem": None}, now)
            else:
                new_rows.append({**columns, "holder": holder, "page": page, "due_at": now})
        left.update(row.source for row in gone)
        kept = set(pairs.values())
        dropped += [row for index, row in enumerate(gone) if index not in kept]

    insert_many(connection, directives, new_rows)
    for batch in batches(row.id for row in dropped):
        connection.execute(directives.delete().where(directives.c.id.in_(batch)))
    replace_tags(connection, [row.id for rows in stored.values() for row in rows.values()], held)
    drop_unused(connection, left)
    aimed = (row for row in dropped if row.page != row.holder)
    return gained, {row.page for row in aimed if decode_directive(row.spec).extracting}


def _edited_state(earlier: Row[Any], directive: Directive, *, is_same_figure: bool) -> State:
    """The page keeps showing its values until the next check, and `max-change` has them to compare with."""
    state, old = decode_state(earlier.state), decode_directive(earlier.spec)
    if is_same_figure and dataclasses.replace(old, ignores=directive.ignores).key() == directive.key():
        # With no rules, the next check digests the baseline again, under the new ignores.
        return replace(state, rules=0)
    values = state.values
    if values and old.reading() != directive.reading():
        values = dataclasses.replace(
            values, matched_visible=(), rules=0, is_outdated=False, is_of_other_reading=not is_same_figure
        )
    return State(values=values, starts_reviewed=state.starts_reviewed)


def take_as_reviewed(connection: Connection, holders: Iterable[str]) -> None:
    """Those of these pages' directives that have no baseline yet will take one without a taint."""
    query = select(directives.c.id, directives.c.state, directives.c.version)
    rows = [
        {
            "directive": row.id,
            "state": to_json(replace(state, starts_reviewed=True)),
            "version": row.version + 1,
        }
        for row in rows_among(connection, query, directives.c.holder, holders)
        if not (state := decode_state(row.state)).baseline and not state.starts_reviewed
    ]
    if rows:
        connection.execute(directives.update().where(directives.c.id == bindparam("directive")), rows)


def save_states(connection: Connection, states: Mapping[int, State], now: float) -> None:
    """For states that have something new to ask of their sources, which are then due."""
    if rows := [{"directive": each, "state": to_json(state)} for each, state in states.items()]:
        changes = directives.update().values(version=directives.c.version + 1, due_at=now)
        connection.execute(changes.where(directives.c.id == bindparam("directive")), rows)


def set_scheduled(connection: Connection, holder: str, due_at: float | None) -> None:
    """With no due time, a page's directives are left out of `all` and `due`."""
    needs_change = directives.c.due_at.is_not(None) if due_at is None else directives.c.due_at.is_(None)
    connection.execute(
        directives.update().where(directives.c.holder == holder, needs_change).values(due_at=due_at)
    )


def _update(connection: Connection, row: Row[Any], columns: Mapping[str, Any], now: float) -> None:
    connection.execute(
        directives.update()
        .where(directives.c.id == row.id)
        .values({**columns, "version": row.version + 1, "due_at": now, "checked_at": None})
    )
