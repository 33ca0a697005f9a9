"""JSON without the parts that a JMESPath selects."""

from collections.abc import Sequence
from typing import Any

from taintcrawl.documents.model import Document
from taintcrawl.selectors.select import select_json
from taintcrawl.selectors.syntax import Selector

Place = tuple[str | int, ...]

# JMESPath returns values and not their places, so each value gets an identity of its own.
# The types keep their names, which is how JMESPath functions tell them apart.
_DISTINCT = {base: type(base.__name__, (base,), {}) for base in (str, int, float)}


def without_json(document: Document, ignores: Sequence[Selector]) -> Any:
    # true, false and null have no subclasses: one pass keeps them for filters, and one stands in for them.
    data = document.json
    places: set[Place] = set()
    for stand_in in (False, True):
        paths: dict[int, Place] = {}
        marked = _mark(data, (), paths, stand_in=stand_in)
        for ignore in ignores:
            if not (stand_in and "?" in ignore.expression):
                _collect(select_json(marked, ignore, document), paths, places)
    return None if () in places else _without(data, (), places)


def _mark(value: Any, path: Place, paths: dict[int, Place], *, stand_in: bool) -> Any:
    marked: Any
    if isinstance(value, dict):
        marked = {key: _mark(child, (*path, key), paths, stand_in=stand_in) for key, child in value.items()}
    elif isinstance(value, list):
        marked = [_mark(child, (*path, index), paths, stand_in=stand_in) for index, child in enumerate(value)]
    elif value is None or isinstance(value, bool):
        if not stand_in:
            return value
        marked = _DISTINCT[str](value)
    else:
        marked = next(distinct(value) for base, distinct in _DISTINCT.items() if isinstance(value, base))
    paths[id(marked)] = path
    return marked


def _collect(result: Any, paths: dict[int, Place], places: set[Place]) -> None:
    if id(result) in paths:
        places.add(paths[id(result)])
    elif isinstance(result, dict | list):
        for value in result.values() if isinstance(result, dict) else result:
            _collect(value, paths, places)


def _without(value: Any, path: Place, places: set[Place]) -> Any:
    if isinstance(value, dict):
        return {
            key: _without(child, (*path, key), places)
            for key, child in value.items()
            if (*path, key) not in places
        }
    if isinstance(value, list):
        return [
            _without(child, (*path, at), places)
            for at, child in enumerate(value)
            if (*path, at) not in places
        ]
    return value
