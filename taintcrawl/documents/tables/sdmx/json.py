"""SDMX-JSON 1 and 2 (https://github.com/sdmx-twg/sdmx-json)."""

from collections.abc import Iterator, Sequence
from typing import Any

from taintcrawl.documents.jsondata import json_text
from taintcrawl.documents.tables.columns import Role
from taintcrawl.documents.tables.cubes import Category, Component, observed
from taintcrawl.documents.tables.grid import Grid
from taintcrawl.documents.tables.sdmx import TIME, VALUE, Cube, Record, role_of

_LEVELS = ("dataSet", "dimensionGroup", "series", "observation")


def grids(message: Any) -> Iterator[Grid]:
    if not isinstance(message, dict):
        return
    data = message["data"] if isinstance(message.get("data"), dict) else message
    described = data.get("structures") or [data.get("structure") or message.get("structure")]
    if "dataSets" not in data or not described[0]:
        return
    structures = [_Structure(each) for each in described]
    for dataset in data["dataSets"]:
        structures[dataset.get("structure", 0)].apply(dataset)
    yield from (structure.grid() for structure in structures)


class _Part:
    """A dimension, a measure or an attribute, which reads the entries that stand for its values."""

    def __init__(self, described: dict[str, Any]) -> None:
        self.id, self.name = json_text(described["id"]), _name(described)
        self.is_time = self.id == TIME or described.get("role") in (TIME, "time")
        self._values = [_category(each or {}) for each in described.get("values") or ()]
        default = json_text(described.get("default"))
        self.default = next((each for each in self._values if each.code == default), Category(default))

    def read(self, entry: Any) -> Category:
        if isinstance(entry, list):
            codes, names = zip(Category(), *map(self.read, entry), strict=True)
            return Category(", ".join(filter(None, codes)), ", ".join(filter(None, names)))
        if isinstance(entry, int) and self._values:
            return self._values[entry]
        return Category(_localised(entry) if isinstance(entry, dict) else observed(entry))


class _Structure:
    def __init__(self, described: dict[str, Any]) -> None:
        self._title = _name(described)
        self._dimensions, self._attributes = (
            _by_level(described, each) for each in ("dimensions", "attributes")
        )
        has_measures = described.get("measures") is not None
        self._measures = _by_level(described, "measures")[-1] if has_measures else [_Part({"id": VALUE})]
        self._cube = Cube()

    def apply(self, dataset: dict[str, Any]) -> None:
        action, cube = dataset.get("action"), self._cube
        of_dataset, _, of_series, of_observation = self._dimensions
        common = _record(of_dataset, [0] * len(of_dataset))
        if action != "Delete":
            self._describe_groups(dataset, common)
        flat = {"": {"observations": dataset.get("observations")}}
        for place, series in (dataset.get("series") or flat).items():
            key = common | _key(of_series, place)
            about = _record(self._attributes[2], series.get("attributes") or ())
            observations = series.get("observations") or {}
            if action != "Delete":
                cube.describe(key, about)
            elif not observations and not about:
                cube.delete(key, ())
            parts = (*self._measures, *self._attributes[3])
            for at, entries in observations.items():
                own, values = key | _key(of_observation, at), _record(parts, entries or ())
                if action == "Delete":
                    cube.delete(own, values)
                else:
                    self._put(own, values, replaces=action == "Replace")

    def _put(self, key: Record, values: Record, *, replaces: bool) -> None:
        for measure in self._measures:
            if (value := values.get(measure.id)) and value.name:
                values[measure.id] = Category(value.code or value.name)
        self._cube.put(key, values, replaces=replaces)

    def _describe_groups(self, dataset: dict[str, Any], common: Record) -> None:
        defaults = {
            each.id: each.default for level in self._attributes for each in level if each.default.code
        }
        self._cube.describe({}, defaults | _record(self._attributes[0], dataset.get("attributes") or ()))
        # A group's key has a place for every dimension, in the order in which the message presents them.
        dimensions = [each for level in self._dimensions for each in level]
        for place, entries in (dataset.get("dimensionGroupAttributes") or {}).items():
            self._cube.describe(common | _key(dimensions, place), _record(self._attributes[1], entries))

    def grid(self) -> Grid:
        dimensions = [each for level in self._dimensions for each in level]
        has_time = any(each.is_time for each in dimensions)
        components = [
            Component(
                each.id,
                each.name,
                Role.PERIOD
                if each.is_time
                else role_of(each.id, is_dimension=each in dimensions, has_time=has_time),
            )
            for each in (*dimensions, *(each for level in self._attributes for each in level))
        ]
        return self._cube.grid(components, [each.id for each in self._measures], self._title)


def _by_level(structure: dict[str, Any], kind: str) -> list[list[_Part]]:
    levels = structure.get(kind) or {}
    return [list(map(_Part, levels.get(level) or levels.get(level.lower()) or ())) for level in _LEVELS]


def _key(dimensions: Sequence[_Part], place: str) -> Record:
    return _record(dimensions, [int(index) if index.isdecimal() else None for index in place.split(":")])


def _record(parts: Sequence[_Part], entries: Sequence[Any]) -> Record:
    """Entries past the last part are annotations."""
    return {
        part.id: part.read(entry) for part, entry in zip(parts, entries, strict=False) if entry is not None
    }


def _category(value: dict[str, Any]) -> Category:
    return Category(json_text(value.get("id")), _name(value))


def _name(named: dict[str, Any]) -> str:
    return _localised(
        next((named[key] for key in ("name", "names", "value") if named.get(key) is not None), "")
    )


def _localised(text: Any) -> str:
    return json_text(text.get("en") or next(iter(text.values()), "") if isinstance(text, dict) else text)
