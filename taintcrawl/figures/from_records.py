"""A figure from a field in JSON or XML. Its labels are its name, and the keys of the records that hold it."""

import re
from collections.abc import Iterator
from itertools import chain, islice, zip_longest

from lxml import etree
from msgspec.structs import replace

from taintcrawl.documents.markup import local_name
from taintcrawl.documents.model import Element
from taintcrawl.figures.model import Figure, Setting, Witness, clipped, clipped_all
from taintcrawl.figures.order import as_witnesses, days_of, sure_period
from taintcrawl.quantities.numbers import settled, sure_number
from taintcrawl.quantities.periods import Period, read_period
from taintcrawl.quantities.units import UNIT_WORD, read_unit
from taintcrawl.quantities.words import fold

_MOST_KEYS = 4
_MOST_FIELDS = 3000
_NEAR = 8  # records on each side
_NO_KEY = re.compile(
    r"(?i).*(?:status|flag|trend|note|comment|descr|url|link|hash|token|colou?r|icon).*|lang"
)
_NAMES_UNIT = re.compile(r"(?i)unit|currency|scale|multipl|^base")


def figure_in_record(element: Element, text: str, attribute: str = "") -> Figure:
    keys: list[str] = []
    units: set[str] = set()
    when = ""
    for record in islice((element, *element.iterancestors()), 5):
        is_one_of_many = _is_one_of_many(record)  # else nothing could slip into its place
        for name, value in _fields(record, element, attribute):
            if value and (_NAMES_UNIT.search(name) or (len(value) < 12 and UNIT_WORD.fullmatch(fold(value)))):
                units |= read_unit(value) or {clipped(value)}
            elif not is_one_of_many:
                continue
            elif (
                (dated := read_period(value)) and not dated.rest and (not value.isdecimal() or _is_time(name))
            ):
                when = when or value
            elif re.match(r"[^\W\d]", value) and len(value) <= 60 and not _NO_KEY.fullmatch(name):
                keys += [] if value in ("true", "false", "null") else [value]
    return Figure(
        text,
        settled(sure_number(text), "."),
        clipped(when),
        *days_of(sure_period(read_period(when))),
        setting=Setting.RECORD,
        rows=clipped_all((*keys[:_MOST_KEYS], *filter(None, [when]))),
        columns=clipped_all([attribute or local_name(str(element.tag))]),
        titles=clipped_all(local_name(str(each.tag)) for each in islice(element.iterancestors(), 3)),
        units=tuple(sorted(units)),
    )


def with_other_records(figure: Figure, element: Element, attribute: str) -> Figure:
    """With the same field of the records round it as its witnesses and neighbours."""
    earlier: dict[Period, str] = {}
    neighbours, later = [], set()
    for other in _same_field(element, attribute):
        is_series = bool(figure.period) and other.rows[:-1] == figure.rows[:-1]
        if not is_series:
            neighbours.append(Witness(" ".join(other.rows), clipped(other.text)))
        elif other.period_end > figure.period_end > "":
            later.add(other.period_end)
        elif "" < other.period_end < figure.period_end and (dated := read_period(other.period)):
            earlier[dated.period] = clipped(other.text)
    return replace(
        figure, witnesses=as_witnesses(earlier), later=len(later), neighbours=tuple(neighbours[:6])
    )


def _same_field(element: Element, attribute: str) -> Iterator[Figure]:
    holders = islice((element, *element.iterancestors()), 4)
    is_cell = element.tag == "item" and not attribute  # of a row that is written as a list
    record = next((each for each in islice(holders, is_cell, None) if _is_one_of_many(each)), None)
    if record is None:
        return
    path = etree.ElementTree(record).getelementpath(element)
    sides = (islice(record.itersiblings(str(record.tag), preceding=each), _NEAR) for each in (True, False))
    for other in filter(lambda each: each is not None, chain(*zip_longest(*sides))):
        field = other.find(path)
        if field is not None and (text := (field.get(attribute) if attribute else field.text) or "").strip():
            yield figure_in_record(field, text.strip(), attribute)


def _is_one_of_many(record: Element) -> bool:
    sides = (record.itersiblings(str(record.tag), preceding=each) for each in (False, True))
    return record.tag == "item" or next(chain(*sides), None) is not None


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


def fields_named(root: Element, name: str) -> Iterator[tuple[Element, str, str]]:
    """Each with its text, and with the name again if it is an attribute."""
    for element in islice(root.iter(f"{{*}}{name}"), _MOST_FIELDS):
        if not len(element) and (text := (element.text or "").strip()):
            yield element, text, ""
    for element in islice((each for each in root.iter("*") if each.get(name)), _MOST_FIELDS):
        yield element, element.get(name, ""), name
