"""The tables in any JSON: lists of records or of rows, and objects whose values are records."""

from collections.abc import Iterator
from typing import Any

from taintcrawl.documents.jsondata import json_text
from taintcrawl.documents.tables.grid import Grid, plain_numbers

Path = tuple[str, ...]
_MOST_EMPTY_CELLS_PER_FILLED = 50


def grids(data: Any, path: Path = ()) -> Iterator[Grid]:
    if isinstance(data, list) and data and all(map(_is_row, data)):
        rows = [[json_text(cell).strip() for cell in row] for row in data]
        yield Grid(rows, name=".".join(path), is_records=True, number=plain_numbers(rows))
    elif isinstance(data, list) and data and all(isinstance(entry, dict) for entry in data):
        yield from _record_grid([record for entry in data for record in _records(entry, ())], path)
    elif isinstance(data, dict) and len(data) > 1 and _are_alike(list(data.values())):
        keyed = [
            {("key",): json_text(key)} | record
            for key, entry in data.items()
            for record in _records(entry, ())
        ]
        yield from _record_grid(keyed, path)
    elif isinstance(data, dict):
        for key, child in data.items():
            yield from grids(child, (*path, json_text(key)))
    elif isinstance(data, list):
        for child in data:
            yield from grids(child, path)


def _is_row(entry: Any) -> bool:
    return isinstance(entry, list) and not any(isinstance(cell, dict | list) for cell in entry)


def _are_alike(entries: list[Any]) -> bool:
    return all(isinstance(entry, dict) and entry and entry.keys() == entries[0].keys() for entry in entries)


def _records(entry: dict[str, Any], path: Path) -> list[dict[Path, str]]:
    """One flat record, or one for each record of the lists within it, with the fields round them."""
    fields: dict[Path, str] = {}
    inner: list[dict[Path, str]] = []
    for key, value in entry.items():
        place = (*path, json_text(key))
        if isinstance(value, dict):
            nested = _records(value, place)
            if len(nested) == 1:
                fields |= nested[0]
            else:
                inner += nested
        elif isinstance(value, list):
            for number, child in enumerate(value, 1):
                if isinstance(child, dict):
                    inner += _records(child, place)
                else:
                    fields[(*place, str(number))] = json_text(child).strip()
        else:
            fields[place] = json_text(value).strip()
    return [fields | record for record in inner] or [fields]


def _record_grid(records: list[dict[Path, str]], path: Path) -> Iterator[Grid]:
    keys = list(dict.fromkeys(key for record in records for key in record))
    # Records with hardly a key in common are no table, and their grid would grow with the square of the file.
    if not keys or len(keys) * len(records) > _MOST_EMPTY_CELLS_PER_FILLED * sum(map(len, records)):
        return
    depth = max(map(len, keys))
    header = [[key[level] if level < len(key) else "" for key in keys] for level in range(depth)]
    rows = header + [[record.get(key, "") for key in keys] for record in records]
    yield Grid(rows, name=".".join(path), header_rows=depth, is_records=True, number=plain_numbers(rows))
