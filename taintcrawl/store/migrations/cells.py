"""The part of the upgrade to format 3 that turns the record of a cell into a figure.

It keeps what pages show. The first check of a changed source makes the rest again from the snapshot.
"""

import json
from typing import Any

from sqlalchemy import Connection, column, select, table

from taintcrawl.store.sql import to_json

_COLUMNS = {
    "directives": "state",
    "readings": "extraction",
    "taints": "evidence",
    "outbox": "evidence",
}
_SHOWN = ("period", "period_start", "period_end", "unit", "status")
_BATCH = 2000


def cells_to_figures(connection: Connection) -> None:
    for name, field in _COLUMNS.items():
        rows, last = table(name, column("id"), column(field)), -1
        query = select(rows).where(rows.c[field].like('%"cell":{%')).order_by(rows.c.id).limit(_BATCH)
        while batch := connection.execute(query.where(rows.c.id > last)).all():
            for last, text in batch:
                converted = to_json(json.loads(text, object_hook=_with_figure))
                connection.execute(rows.update().where(rows.c.id == last).values({field: converted}))


def _with_figure(record: dict[str, Any]) -> dict[str, Any]:
    if "items" not in record or not (cell := record.pop("cell", None)):
        return record
    text = "".join(record["items"][:1])
    labels = (
        cell.get("row_labels", []),
        cell.get("headings", []),
        [cell["table"]] if cell.get("table") else [],
    )
    figure = [
        text,
        "",
        *(cell.get(name, "") for name in _SHOWN),
        cell.get("place", [0, 0, 0]),
        0,
        "table",
        *labels,
    ]
    return record | {
        "reads": [[[figure]]],
        "is_cell": True,
        "file": cell.get("file"),
        "title": cell.get("table", ""),
    }
