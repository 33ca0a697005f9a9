"""SDMX data messages in JSON, XML and CSV. What their components and actions mean is the same in all."""

import re
from collections.abc import Collection, Iterable, Sequence

from taintcrawl.documents.tables.columns import Role
from taintcrawl.documents.tables.cubes import Category, Component, cube_grid, names_unit
from taintcrawl.documents.tables.grid import Grid

TIME = "TIME_PERIOD"
VALUE = "OBS_VALUE"
Record = dict[str, Category]  # by the id of a component

_STATUS = re.compile(r"(?:[A-Z]+_)?(?:OBS_)(?:STATUS|FLAG)|OBS_FLAGS?|STATUS|FLAGS?", re.IGNORECASE)
# The codes of CL_OBS_STATUS that say why there is no value. Some senders write a zero beside them.
_NO_VALUE = frozenset("HLMOQ")
# Attributes from the SDMX glossary, for the messages that do not tell attributes from dimensions.
_DESCRIPTION = re.compile(r"(?:\w+_)?(?:TITLE|COMM|COMMENT|DECIMALS|LAST[ _]UPDATE)(?:_\w+)?", re.IGNORECASE)
_OMITTED = ("", "~", "*")


def role_of(component_id: str, *, is_dimension: bool, has_time: bool) -> Role | None:
    """Only the time dimension dates a figure. In a message without one, a dimension may hold its years."""
    if component_id.upper() == TIME:
        return Role.PERIOD
    if names_unit(component_id):
        return Role.UNIT
    if _STATUS.fullmatch(component_id) and (not is_dimension or "OBS" in component_id.upper()):
        return Role.STATUS
    if not is_dimension or _DESCRIPTION.fullmatch(component_id):
        return Role.NOTE
    return Role.LABEL if has_time else None


def is_placeholder(value: str, status: str) -> bool:
    return status in _NO_VALUE and not value.strip("0.,")


class Cube:
    """The observations that are left once a message's datasets have been applied in order."""

    def __init__(self) -> None:
        self._observations: dict[tuple[object, ...], Record] = {}
        self._groups: dict[tuple[str, ...], dict[tuple[str, ...], Record]] = {}  # by dimensions, then codes

    def put(self, key: Record, values: Record, *, replaces: bool) -> None:
        """`key` holds the dimensions. Only a merge keeps the values that it leaves out."""
        place = tuple(sorted(key.items()))
        if not replaces:
            values = self._observations.get(place, {}) | values
        self._observations[place] = key | values

    def describe(self, key: Record, attributes: Record) -> None:
        """Attributes of all the observations that have this part of a key."""
        ids = tuple(each for each, category in key.items() if category.code not in _OMITTED)
        group = self._groups.setdefault(ids, {}).setdefault(tuple(key[each].code for each in ids), {})
        group.update(attributes)

    def delete(self, key: Record, components: Collection[str]) -> None:
        """Of all that have this part of a key: these components, or else the whole observation."""
        wanted = {each: category.code for each, category in key.items() if category.code not in _OMITTED}
        place = tuple(sorted(key.items()))
        for each in [place] if place in self._observations else list(self._observations):
            record = self._observations[each]
            if all(name in record and record[name].code == code for name, code in wanted.items()):
                for component in components:
                    record.pop(component, None)
                if not components:
                    del self._observations[each]

    def records(self) -> Iterable[Record]:
        """The value at the lowest level wins."""
        groups = sorted(self._groups.items(), key=lambda group: len(group[0]))
        for record in self._observations.values():
            inherited: Record = {}
            for ids, by_codes in groups:
                inherited |= by_codes.get(tuple(record.get(each, Category()).code for each in ids), {})
            yield inherited | record if inherited else record

    def grid(self, components: Sequence[Component], measures: Sequence[str], title: str) -> Grid:
        """OBS_VALUE is the figure. Among other measures, `column=` must choose."""
        main = VALUE if VALUE in measures or not measures else measures[0]
        role = Role.NOTE if main == VALUE else Role.VALUE
        columns = [*components, *(Component(each, role=role) for each in measures if each != main)]
        ids, nothing = [each.id for each in columns], Category()

        def value(record: Record) -> str:
            text = record.get(main, nothing).code
            return "" if is_placeholder(text, record.get("OBS_STATUS", nothing).code) else text

        rows = (([record.get(each, nothing) for each in ids], value(record)) for record in self.records())
        return cube_grid(columns, rows, "", [title], measure=main)
