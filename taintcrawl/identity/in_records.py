"""The labels of a field in JSON or XML: its name, and the keys of the records that hold it."""

import re
from collections.abc import Iterator
from itertools import islice

from taintcrawl.documents.markup import local_name
from taintcrawl.documents.model import Element
from taintcrawl.identity.figure import Figure, Setting
from taintcrawl.identity.labels import units_beside
from taintcrawl.quantities.periods import read_period

_MOST_KEYS = 4
_MOST_FIELDS = 3000
_NO_KEY = re.compile(
    r"(?i).*(?:status|flag|trend|note|comment|descr|url|link|hash|token|colou?r|icon).*|lang"
)


def figure_in_record(element: Element, text: str, attribute: str = "") -> Figure:
    keys: list[str] = []
    units: set[str] = set()
    when = ""
    for record in islice((element, *element.iterancestors()), 5):
        if record.tag != "item" and (
            next(
                record.itersiblings(str(record.tag)),
                next(record.itersiblings(str(record.tag), preceding=True), None),
            )
            is None
        ):
            continue  # nothing else could slip into its place
        for name, value in _fields(record, element, attribute):
            if (dated := read_period(value)) and not dated.rest and (not value.isdecimal() or _is_time(name)):
                when = when or value
            elif "unit" in name.lower():
                units |= units_beside(value) or {value}
            elif re.match(r"[^\W\d]", value) and len(value) <= 60 and not _NO_KEY.fullmatch(name):
                keys += [] if value in ("true", "false", "null") else [value]
    dated = read_period(when)
    return Figure(
        text,
        Setting.RECORD,
        (element, attribute),
        (*keys[:_MOST_KEYS], *filter(None, [when])),
        (attribute or local_name(str(element.tag)),),
        tuple(local_name(str(each.tag)) for each in islice(element.iterancestors(), 3)),
        dated=dated,
        when=when,
        units=frozenset(units),
        element=element,
    )


def _is_time(name: str) -> bool:
    return bool(re.search(r"(?i)year|date|time|period|jahr|^a[ar]r?$|tid", name))


def _fields(record: Element, own: Element, attribute: str) -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        if record is not own or local_name(name) != attribute:
            yield local_name(name), value
    for child in islice(record.iterchildren("*"), 20):
        # A row that is written as a list, ["Oslo", 717], starts with its name.
        is_stub = record.tag == child.tag == "item" and child is record[0] and own.getparent() is record
        if child is not own and not len(child) and (is_stub or len(record.findall(str(child.tag))[:2]) == 1):
            name = local_name(str(child.tag))
            yield name, (child.text or child.get("value") or "").strip()


def figures_like(root: Element, wanted: Figure) -> Iterator[Figure]:
    """The fields of the same name."""
    for name in wanted.columns[:1]:
        for element in islice(root.iter(f"{{*}}{name}"), _MOST_FIELDS):
            if not len(element) and (text := (element.text or "").strip()):
                yield figure_in_record(element, text)
        for element in islice((each for each in root.iter("*") if each.get(name)), _MOST_FIELDS):
            yield figure_in_record(element, element.get(name, ""), name)
