"""A cube as a grid: a row for each observation, and a column for each component's codes and for its names."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from math import isfinite
from typing import NamedTuple

from taintcrawl.documents.jsondata import json_text
from taintcrawl.documents.tables.columns import Role
from taintcrawl.documents.tables.grid import Grid, plain_numbers

_UNIT = re.compile(r"(?:[A-Z]+_)?UNITS?(?:_MEASURE|_OF_MEASURE)?", re.IGNORECASE)


class Component(NamedTuple):
    """A dimension, an attribute or a measure."""

    id: str
    name: str = ""
    role: Role | None = None  # None where the file does not say whether it is the time


class Category(NamedTuple):
    code: str = ""
    name: str = ""


Observation = tuple[Sequence[Category], str]


def observed(value: object) -> str:
    """A cube's JSON number is a quantity, and the zeros that pad it are its serialiser's."""
    return (
        f"{Decimal(repr(float(value))):f}"
        if isinstance(value, float) and isfinite(value)
        else json_text(value)
    )


def names_unit(component_id: str) -> bool:
    return bool(_UNIT.fullmatch(component_id))


def cube_grid(
    components: Sequence[Component],
    observations: Iterable[Observation],
    name: str,
    titles: Sequence[str] = (),
    notes: Sequence[str] = (),
    measure: str = "OBS_VALUE",
) -> Grid:
    rows = [
        [*(text for category in categories for text in category), value] for categories, value in observations
    ]
    kept: list[int] = []
    ids, names, roles = [], [], {}
    for number, component in enumerate(components):
        codes, labels = 2 * number, 2 * number + 1
        has_codes = any(row[codes] for row in rows)
        has_names = any(row[labels] and row[labels] != row[codes] for row in rows)
        for column, wanted in ((codes, has_codes), (labels, has_names)):
            if wanted:
                if component.role:
                    roles[len(kept)] = component.role
                kept.append(column)
                ids.append(component.id)
                names.append(component.name if column == labels or not has_names else "")
    table = [[*ids, "value"], [*names, measure], *([*(row[at] for at in kept), row[-1]] for row in rows)]
    return Grid(
        table,
        name=name,
        titles=[title for title in titles if title],
        notes=notes,
        header_rows=2,
        value_column=len(kept),
        roles=roles,
        is_records=True,
        number=plain_numbers(table),
    )
