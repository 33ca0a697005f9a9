"""From a lock file to a store in memory."""

from collections.abc import Mapping

from msgspec.structs import replace
from sqlalchemy import Connection

from taintcrawl.checking.state import StoredDirective
from taintcrawl.files.lock import NO_COPY, Lock, Subject
from taintcrawl.store import figures
from taintcrawl.store.directives import save_states
from taintcrawl.store.schema import readings
from taintcrawl.store.schema_figures import releases
from taintcrawl.store.snapshots import save_bodies
from taintcrawl.store.sql import insert_many, to_json


def restore(
    connection: Connection, lock: Lock, records: Mapping[int, tuple[StoredDirective, Subject]], now: float
) -> None:
    """`records` are those of the store's directives, by id."""
    save_bodies(connection, {page.snapshot: page.body() for page in lock.pages})
    # The lock's links may lack a part, so each hop is read again for its own.
    states = {each: replace(it.state, must_read=True) for each, (_, it) in records.items() if it.state}
    save_states(connection, states, now)
    rows = [
        {
            "directive": stored.id,
            "page": stored.page,
            "extraction": to_json(values),
            "url": record.state.baseline[-1].url,
            "snapshot": NO_COPY,
            "content_type": "",
            "read_at": record.read_at,
            "released_at": record.state.dated,
        }
        for stored, record in records.values()
        if record.state and record.state.baseline
        for values in (record.earlier, record.state.values)
        if values
    ]
    insert_many(connection, readings, rows)
    common = {"snapshot": NO_COPY, "summary": "", "published": 1}
    origins = [
        {"dataset": each.dataset, "number": each.number, "origin": to_json(each.origin), **common}
        for each in lock.releases
    ]
    insert_many(connection, releases, origins)
    for name in {each.dataset for each in lock.keys}:
        entries = {each.key: each.entry for each in lock.keys if each.dataset == name}
        figures.save_entries(connection, name, entries, None)
