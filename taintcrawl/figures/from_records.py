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
from taintcrawl.quantities.cells import is_figure
from taintcrawl.quantities.numbers import settled, sure_number
from taintcrawl.quantities.periods import Period, read_period
from taintcrawl.quantities.units import UNIT_WORD, read_unit
from taintcrawl.quantities.words import fold

_MOST_KEYS = 4
_MOST_FIELDS = 3000
_NEAR = 8  # records on each side
_NO_KEY = re.compile(
    r"(?i).*(?:status|flag|trend|note|comment|descr|url|link|hash|token|colou?r|icon|availab|messag|cursor|latest).*|lang"
)
_NAMES_STAMP = re.compile(r"(?i)creat|updat|modif|generat|publi|valid|expir")
_NAMES_UNIT = re.compile(r"(?i)unit|currency|scale|multipl|^base")


def figure_in_record(element: Element, text: str, attribute: str = "") -> Figure:
    keys: list[str] = []
    units: set[str] = set()
    when = ""
    for record in islice((element, *element.iterancestors()), 5):
        fields = list(_fields(record, element, attribute))
        is_one_of_many = _is_one_of_many(record)
        # A lone record with other numbers is a report, whose words change as they do: "cloudy", "NW".
        is_about_it = (
            is_figure(text)
            and record in (element, element.getparent())
            and not any(is_figure(each) and not read_period(each) for _, each in fields)
        )
        for name, value in (*fields, *_inner_fields(record, element)):
            if _is_unit(name, value):
                units |= read_unit(value) or {clipped(value)}
            elif not (is_one_of_many or is_about_it):
                continue
            elif _is_period(record, name, value):
                when = when or (value if is_one_of_many or not _NAMES_STAMP.search(name) else "")
            elif re.match(r"[^\W\d]" if is_one_of_many else r"[^\W\d]\D*$", value) and len(value) <= 60:
                keys += [] if value in ("true", "false", "null") or _NO_KEY.fullmatch(name) else [value]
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
    is_dated = any(read_period(value) for _, value in _fields(element, element, attribute))
    holders = islice((element, *element.iterancestors()), 4)
    is_cell = element.tag == "item" and not (attribute or is_dated)  # of a row that is written as a list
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
    return record.tag == "item" or _has_namesake(record)


def _has_namesake(element: Element) -> bool:
    sides = (element.itersiblings(str(element.tag), preceding=each) for each in (False, True))
    return next(chain(*sides), None) is not None


def _is_unit(name: str, value: str) -> bool:
    is_only_unit = len(value) < 30 and not UNIT_WORD.sub("", fold(value)).strip()
    return bool(value and (is_only_unit or _NAMES_UNIT.search(name)))


def _is_period(record: Element, name: str, value: str) -> bool:
    """A bare number is a year if its field says so, or if the next record has the next year."""
    if not (dated := read_period(value)) or dated.rest:
        return False
    if not value.isdecimal() or re.search(r"(?i)year|date|time|period|jahr|^a[ar]r?$|tid", name):
        return True
    beside = (each for each in (record.getprevious(), record.getnext()) if each is not None)
    years = {(name, str(int(value) + step)) for step in (-1, 1)}
    return any(years.intersection(_fields(each, each[-1] if len(each) else each, "")) for each in beside)


def _fields(record: Element, own: Element, attribute: str) -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        if record is not own or local_name(name) != attribute:
            yield local_name(name), value
    for child in islice(record.iterchildren("*"), 20):
        # A row that is written as a list, ["Oslo", 717], starts with its name.
        is_stub = record.tag == child.tag == "item" and child is record[0] and own.getparent() is record
        if child is not own and not len(child) and (is_stub or not _has_namesake(child)):
            name = local_name(str(child.tag))
            yield name, (child.text or child.get("value") or "").strip()
    # A chart's data has its periods in one list, and its values in another of the same length.
    if record.tag == "item" and not len(record) and (values := record.getparent()) is not None:
        for other in islice(chain(values.itersiblings("*", preceding=True), values.itersiblings("*")), 20):
            if len(other) == len(values) > 1 and read_period(text := other[values.index(record)].text or ""):
                yield local_name(str(other.tag)), text


def _inner_fields(record: Element, own: Element) -> Iterator[tuple[str, str]]:
    """An object beside the figure may give its unit, as `meta` does. One with a code may name its record."""
    holders = {own, *own.iterancestors()}
    for child in islice(record.iterchildren("*"), 20):
        if len(child) and child not in holders and not _is_one_of_many(child):
            fields = list(_fields(child, own, ""))
            is_name = (
                _is_one_of_many(record)
                and child.find("id") is not None
                and not any(is_figure(value) for _, value in fields)
            )
            yield from (each for each in fields if is_name or _is_unit(*each))


def fields_named(root: Element, name: str) -> Iterator[tuple[Element, str, str]]:
    """Each with its text, and with the name again if it is an attribute."""
    for element in islice(root.iter(f"{{*}}{name}"), _MOST_FIELDS):
        if not len(element) and (text := (element.text or "").strip()):
            yield element, text, ""
    for element in islice((each for each in root.iter("*") if each.get(name)), _MOST_FIELDS):
        yield element, element.get(name, ""), name
