"""SDMX-ML 1.0 to 3.0, generic or structure-specific."""

from collections.abc import Iterator

from taintcrawl.documents.markup import local_name
from taintcrawl.documents.model import Element
from taintcrawl.documents.tables.cubes import Category, Component
from taintcrawl.documents.tables.grid import Grid
from taintcrawl.documents.tables.sdmx import TIME, VALUE, Cube, Record, role_of

# What a dataset says of itself, among its attributes.
_ABOUT_THE_MESSAGE = ("action", "structureRef", "setID", "dataScope", "keyFamilyURI", "datasetID")


def grids(root: Element) -> Iterator[Grid]:
    structure = root.find("{*}Header/{*}Structure")
    at_observation = TIME if structure is None else structure.get("dimensionAtObservation", TIME)
    is_1_0 = "/v1_0/" in str(root.tag)
    by_structure: dict[str, _Reader] = {}
    for dataset in root.iter("{*}DataSet"):
        about = {local_name(name): value for name, value in dataset.items()}
        reader = by_structure.setdefault(about.get("structureRef", ""), _Reader(at_observation, is_1_0))
        reader.apply(dataset, about.get("action") or root.findtext("{*}Header/{*}DataSetAction", ""))
    title = root.findtext("{*}Header/{*}Name", "")
    yield from (reader.grid(title) for reader in by_structure.values() if reader.is_dimension)


class _Reader:
    def __init__(self, at_observation: str, is_1_0: bool) -> None:
        self._is_1_0 = is_1_0
        self._at_observation = at_observation
        self._cube = Cube()
        self.is_dimension: dict[str, bool] = {}  # by the id of each component, in the order of the file

    def apply(self, dataset: Element, action: str) -> None:
        keys: dict[Element | None, Record] = {}
        for series in dataset.iter("{*}Series"):
            keys[series], about = self._fields(series)
            if action != "Delete":
                self._cube.describe(keys[series], about)
            elif not about and series.find("{*}Obs") is None:
                self._cube.delete(keys[series], ())
        for observation in dataset.iter("{*}Obs"):
            parent = observation.getparent()
            own, values = self._fields(observation, is_in_series=parent in keys)
            if action == "Delete":
                self._cube.delete(keys.get(parent, {}) | own, values)
            else:
                self._cube.put(keys.get(parent, {}) | own, values, replaces=action == "Replace")
        if action != "Delete":
            self._describe_groups(dataset)

    def _describe_groups(self, dataset: Element) -> None:
        """Of a group's fields, those that the series have too are its key."""
        known = {each for each, is_dimension in self.is_dimension.items() if is_dimension}
        for group in (dataset, *dataset.iter("{*}Group", "{*}SiblingGroup", "{*}Atts")):
            written, about = self._fields(group)
            for each in (written.keys() - known) | (written.keys() if group is dataset else set()):
                about[each] = written.pop(each)
                self.is_dimension[each] = each in known
            self._cube.describe(written, about)

    def _fields(self, element: Element, *, is_in_series: bool = False) -> tuple[Record, Record]:
        """The key and the other values. What may be either is taken for a part of the key."""
        key: Record = {}
        values: Record = {}
        for name, value in element.items():
            if name in ("TIME", TIME):
                key[name] = Category(value)
            elif not name.startswith("{") and name not in (*_ABOUT_THE_MESSAGE, "type"):
                is_key = name == self._at_observation or not (is_in_series or name.startswith("OBS_"))
                (key if is_key else values)[name] = Category(value)
        for child in element.iterchildren("*"):
            name = local_name(str(child.tag))
            if name in ("SeriesKey", "ObsKey", "GroupKey", "Attributes"):
                (values if name == "Attributes" else key).update(
                    (each.get("id") or each.get("concept", ""), Category(each.get("value", "")))
                    for each in child.iterchildren("*")
                )
            elif name in ("ObsDimension", "Time"):
                written = child.get("value") or (child.text or "").strip()
                key[child.get("id", self._at_observation)] = Category(written)
            elif name == "ObsValue":
                values[VALUE] = Category(child.get("value", ""))
            elif name == "Comp":
                texts = ("".join(each.itertext()).strip() for each in child.iterchildren("{*}Value"))
                values[child.get("id", "")] = Category(", ".join(texts))
        for fields in (key, values):
            # Senders of that age, such as the Federal Reserve, write the factor and not its power of ten.
            if self._is_1_0 and (factor := fields.get("UNIT_MULT", Category()).code).rstrip("0") == "1":
                fields["UNIT_MULT"] = Category(str(len(factor) - 1))
            for each in fields:
                self.is_dimension.setdefault(each, fields is key)
        return key, values

    def grid(self, title: str) -> Grid:
        has_time = TIME in self.is_dimension
        components = [
            Component(each, role=role_of(each, is_dimension=is_dimension, has_time=has_time))
            for each, is_dimension in self.is_dimension.items()
            if each != VALUE
        ]
        return self._cube.grid(components, [VALUE], title)
