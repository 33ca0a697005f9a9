"""JSON-stat 1 and 2 (https://json-stat.org/format/)."""

from collections.abc import Collection, Iterator
from math import prod
from typing import Any

from taintcrawl.documents.jsondata import json_text
from taintcrawl.documents.tables.columns import Role
from taintcrawl.documents.tables.cubes import (
    Category,
    Component,
    Observation,
    cube_grid,
    names_unit,
    observed,
)
from taintcrawl.documents.tables.grid import Grid
from taintcrawl.quantities.cells import scaled_unit


def grids(data: Any) -> Iterator[Grid]:
    """The datasets of a response: itself, the items of a collection, or the entries of a bundle."""
    if _is_dataset(data):
        yield _grid("", data)
    elif isinstance(data, dict) and data.get("class") == "collection" and "link" in data:
        yield from (_grid("", item) for item in data["link"].get("item", ()) if _is_dataset(item))
    elif isinstance(data, dict):
        yield from (_grid(name, entry) for name, entry in data.items() if _is_dataset(entry))


def _is_dataset(data: Any) -> bool:
    if not (isinstance(data, dict) and "value" in data and isinstance(data.get("dimension"), dict)):
        return False
    return "size" in data or "size" in data["dimension"]


def _grid(name: str, dataset: dict[str, Any]) -> Grid:
    described = dataset["dimension"]
    ids = (dataset if "size" in dataset else described)["id"]
    categories = [_categories(described[each]["category"]) for each in ids]
    units = [_units(described[each]["category"]) for each in ids]
    values, status = dataset["value"], dataset.get("status")
    size = prod(map(len, categories))
    if isinstance(values, list) and len(values) != size:
        raise ValueError(f"{len(values)} values for {size} combinations of categories")

    def observations() -> Iterator[Observation]:
        for key, value in values.items() if isinstance(values, dict) else enumerate(values):
            rest = position = int(key)
            if not 0 <= position < size:
                raise ValueError(f"a value at {position}, outside the cube")
            chosen = []
            for options in reversed(categories):
                rest, index = divmod(rest, len(options))
                chosen.append(options[index])
            chosen.reverse()
            unit = next(
                (named[each.code] for named, each in zip(units, chosen, strict=True) if each.code in named),
                "",
            )
            yield [*chosen, Category(unit), Category(_status(status, position))], observed(value)

    times = (dataset.get("role") or described.get("role") or {}).get("time") or ()
    dimensions = [
        Component(json_text(each), json_text(described[each].get("label")), _role(each, times))
        for each in ids
    ]
    notes = dataset.get("note") or []
    return cube_grid(
        [*dimensions, Component("unit", role=Role.UNIT), Component("status", role=Role.STATUS)],
        observations(),
        json_text(name),
        [json_text(dataset.get("label"))],
        [json_text(note) for note in (notes if isinstance(notes, list) else [notes])],
    )


def _role(dimension: str, times: Collection[str]) -> Role | None:
    if dimension in times:
        return Role.PERIOD
    return Role.UNIT if names_unit(json_text(dimension)) else Role.LABEL if times else None


def _categories(category: dict[str, Any]) -> list[Category]:
    names = category.get("label") or {}
    index = category.get("index", list(names))
    codes = sorted(index, key=index.get) if isinstance(index, dict) else index  # type: ignore[arg-type]
    return [Category(json_text(code), json_text(names.get(code)).strip()) for code in codes]


def _units(category: dict[str, Any]) -> dict[str, str]:
    return {
        code: scaled_unit(_unit_name(unit), json_text(unit.get("multiplier")))
        for code, unit in (category.get("unit") or {}).items()
        if isinstance(unit, dict)
    }


def _unit_name(unit: dict[str, Any]) -> str:
    """The label may be only "millions", beside the symbol `$`."""
    name, symbol = json_text(unit.get("label") or unit.get("base")), json_text(unit.get("symbol"))
    return name if symbol in name else f"{symbol} {name}".strip()


def _status(status: Any, position: int) -> str:
    if isinstance(status, dict):
        return json_text(status.get(str(position)))
    if isinstance(status, list) and status:
        return json_text(status[position if len(status) > 1 else 0])
    return status if isinstance(status, str) else ""
