"""Clearings that have been taken back: who had cleared a taint, and who reopened it."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, select

from taintcrawl.store.schema import taints
from taintcrawl.store.schema_review import reopenings
from taintcrawl.store.sql import batches, insert_many, storable
from taintcrawl.store.taints import StoredTaint


@dataclass(frozen=True, slots=True)
class Reopening:
    cleared_by: str
    cleared_at: float
    reopened_by: str
    reopened_at: float


def reopen(connection: Connection, cleared: Sequence[StoredTaint], by: str, now: float) -> None:
    common = {"reopened_by": storable(by), "reopened_at": now}
    rows = [
        {"taint": it.id, "cleared_by": it.cleared_by, "cleared_at": it.cleared_at, **common} for it in cleared
    ]
    insert_many(connection, reopenings, rows)
    opening = taints.update().values(cleared_at=None, cleared_by=None, resolution=None)
    for batch in batches(each.id for each in cleared):
        connection.execute(opening.where(taints.c.id.in_(batch)))


def reopenings_of(connection: Connection, taint_id: int) -> list[Reopening]:
    """Oldest first."""
    query = select(reopenings).where(reopenings.c.taint == taint_id).order_by(reopenings.c.id)
    return [Reopening(*row[2:]) for row in connection.execute(query)]
