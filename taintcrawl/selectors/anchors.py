"""Candidate selectors for one element or one JSON value, the sturdiest first. None is verified here."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from taintcrawl.documents.markup import local_name
from taintcrawl.documents.model import Document, Element
from taintcrawl.documents.tables.html import grid_of
from taintcrawl.documents.tables.layout import find_layouts
from taintcrawl.quantities.cells import is_figure, is_period
from taintcrawl.selectors.xpath import literal

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")
_GENERATED_NAME = re.compile(r"\d{3}|[0-9a-f]{8}|^(?:css|sc|jsx)-|(?:\d[A-Za-z]+){2}")
_NAMING_ATTRIBUTES = ("itemprop", "property", "name", "data-testid", "data-field", "data-key", "aria-label")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_MAX_LABEL_CHARACTERS = 80
# A selector that quotes one breaks with the next release. The 19 of COVID-19 is none.
_LIVE_FIGURE = re.compile(r"(?<![\w-])\d")


def labelled_paths(document: Document, element: Element) -> Iterator[str]:
    """XPaths that find the element by what a reader would call it."""
    if not document.has_html_tree:
        yield from _record_paths(element)
        return
    yield from _cell_paths(element)
    for holder in islice((element, *element.iterancestors()), 3):
        if holder.tag in ("td", "tr", "li", "body"):
            break
        inner = path_between(holder, element)
        for axis, is_before in (("following", True), ("preceding", False)):
            beside = next(holder.itersiblings("*", preceding=is_before), None)
            # The cells of a table run together, and hide their figures: "Oslo717".
            if beside is not None and beside.find(".//td") is None and (label := _label(beside)):
                yield f"//{beside.tag!s}[normalize-space()={label}]/{axis}-sibling::{holder.tag!s}[1]{inner}"


def named_selectors(document: Document, element: Element) -> Iterator[str]:
    """Selectors that find the element by the names that its author gave it."""
    if not document.has_html_tree:
        return
    if own_id := _stable_id(element):
        yield f"css:#{own_id}"
    for attribute in _NAMING_ATTRIBUTES:
        if value := element.get(attribute):
            yield f"//{element.tag!s}[@{attribute}={literal(value)}]"
    steps = _class_steps(element)
    yield from (f"css:{step}" for step in steps)
    for ancestor in islice(element.iterancestors(), 6):
        outer = f"#{name}" if (name := _stable_id(ancestor)) else next(iter(_class_steps(ancestor)), None)
        if outer:
            yield from (f"css:{outer} {step}" for step in [*steps[:1], str(element.tag)])


def counted_paths(document: Document, element: Element) -> Iterator[str]:
    """XPaths that count from a heading, an id or the root."""
    if document.has_html_tree and _PLAIN_NAME.fullmatch(tag := str(element.tag)):
        for heading in element.xpath(f"preceding::*[{' or '.join(f'self::{h}' for h in _HEADINGS)}][1]"):
            nearby = heading.xpath(f"following::{tag}[position() <= 5]")
            if (label := _label(heading)) and element in nearby:
                position = nearby.index(element) + 1
                yield f"//{heading.tag}[normalize-space()={label}]/following::{tag}[{position}]"
    for ancestor in element.iterancestors():
        if name := _stable_id(ancestor):
            yield f'//*[@id="{name}"]{path_between(ancestor, element)}'
            break
    yield path_between(None, element)


def path_between(ancestor: Element | None, element: Element) -> str:
    steps = []
    for node in (element, *element.iterancestors()):
        if node is ancestor:
            break
        name = local_name(str(node.tag))
        tag = f"{{*}}{name}"
        position = sum(1 for _ in node.itersiblings(tag, preceding=True)) + 1
        only = position == 1 and next(node.itersiblings(tag), None) is None
        steps.append(f"/{name}" if only else f"/{name}[{position}]")
    return "".join(reversed(steps))


def _stable_id(element: Element) -> str | None:
    name = element.get("id", "")
    return name if _is_stable(name) else None


def _is_stable(name: str) -> bool:
    return bool(_PLAIN_NAME.fullmatch(name)) and not _GENERATED_NAME.search(name)


def _class_steps(element: Element) -> list[str]:
    return [f"{element.tag!s}.{name}" for name in element.get("class", "").split()[:4] if _is_stable(name)]


def _label(element: Element, *, needs_word: bool = True) -> str | None:
    """The element's text as normalize-space() gives it, quoted, if it is fit to be a label."""
    text = str(element.xpath("normalize-space()"))
    if (
        not text.strip()
        or len(text) > _MAX_LABEL_CHARACTERS
        or (needs_word and (not re.search(r"[^\W\d]{2}", text) or _LIVE_FIGURE.search(text)))
    ):
        return None
    return literal(text)


def _cell_labels(cell: Element) -> tuple[Element | None, Element | None]:
    """The cells that name this one's row and its column."""
    grid = grid_of(next(cell.iterancestors("table")), [])
    element = grid.element or (lambda _row, _column: None)
    for layout in find_layouts(grid):
        for row in layout.body:
            texts = grid.rows[row]
            for column in (at for at in range(len(texts)) if element(row, at) is cell):
                names = [
                    at
                    for at in range(column)
                    if texts[at] and (is_period(texts[at]) or not is_figure(texts[at]))
                ]
                headings = [element(number, column) for number in layout.header]
                return element(row, names[0]) if names else None, headings[-1] if headings else None
    return None, None


def _text_test(path: str, element: Element | None) -> str | None:
    """A test for the element's text, or for the words before a figure in its brackets."""
    if element is None or not (whole := _label(element, needs_word=False)):
        return None
    if steady := re.match(r"([^(]{3,})\([^)]*\d", str(element.xpath("normalize-space()"))):
        return f"starts-with(normalize-space({path}), {literal(steady[1].strip())})"
    return f"normalize-space({path})={whole}"


def _cell_paths(element: Element) -> Iterator[str]:
    cell = element if element.tag in ("td", "th") else next(element.iterancestors("td", "th"), None)
    if cell is None or next(cell.iterancestors("table"), None) is None:
        return
    label_cell, heading_cell = _cell_labels(cell)
    cells = list(next(cell.iterancestors()).iterchildren("td", "th"))
    if label_cell not in cells or not (label := _text_test(f"*[{cells.index(label_cell) + 1}]", label_cell)):
        return
    table = next(cell.iterancestors("table"))
    tables = ["", *(f"//table[@id={literal(name)}]" for name in [table.get("id")] if name)]
    for caption in table.iterchildren("caption"):
        tables += [f"//table[normalize-space(caption)={title}]" for title in [_label(caption)] if title]
    for heading in table.xpath("preceding::*[self::h1 or self::h2 or self::h3 or self::h4][1]"):
        if title := _label(heading):
            tables.append(f"//{heading.tag}[normalize-space()={title}]/following::table[1]")
    row, inner = f"//tr[{label}]", path_between(cell, element)
    if heading := _text_test("", heading_cell):
        # Without the first test, a heading that has gone would count as column 1.
        named = f"ancestor::table[1]//tr/*[{heading}]"
        for start in tables:
            yield f"{start}{row}[{named}]/*[count(({named})[1]/preceding-sibling::*)+1]{inner}"
    if len(cells) == 2 or not heading:
        yield from (f"{start}{row}/*[{cells.index(cell) + 1}]{inner}" for start in tables)


def _record_paths(element: Element) -> Iterator[str]:
    """In XML a field is found by its name, and its record by an attribute or by another field."""
    for record in islice((element, *element.iterancestors()), 4):
        name, inner = local_name(str(record.tag)), path_between(record, element)
        if "[" in inner:
            return
        yield f"//{name}{inner}"
        tests = [f"@{local_name(key)}={literal(value)}" for key, value in record.items() if _is_key(value)]
        tests += [
            f"{local_name(str(field.tag))}={literal(field.text or '')}"
            for field in islice(record.iterchildren("*"), 12)
            if field is not element and not len(field) and _is_key(field.text or "")
        ]
        yield from (f"//{name}[{test}]{inner}" for test in tests[:6])
        if len(tests) > 1:
            yield f"//{name}[{' and '.join(tests[:4])}]{inner}"


def _is_key(text: str) -> bool:
    """A word or a period can name a record. A measurement cannot."""
    return len(text) <= _MAX_LABEL_CHARACTERS and bool(re.search(r"[^\W\d]|^(?:19|20)\d\d(?:-\d\d)*$", text))


def json_path(path: Sequence[str | int]) -> str:
    """A JMESPath that counts its way through lists."""
    return (
        "".join(f"[{step}]" if isinstance(step, int) else f".{_json_key(step)}" for step in path).lstrip(".")
        or "@"
    )


def keyed_json_paths(data: Any, path: Sequence[str | int]) -> Iterator[str]:
    """JMESPaths that count nothing: each list's entry is found by one of its other fields."""
    prefixes, value = [""], data
    for depth, step in enumerate(path):
        value = value[step]
        if isinstance(step, str):
            prefixes = [f"{prefix}.{_json_key(step)}" for prefix in prefixes]
            continue
        fields = value.items() if isinstance(value, dict) else ()
        tests = [
            f"{_json_key(key)}=={_json_literal(field)}"
            for key, field in fields
            if isinstance(field, str | int) and _is_key(str(field)) and [key] != list(path[depth + 1 :])
        ][:4]
        tests += [" && ".join(tests)] if len(tests) > 1 else []
        prefixes = [f"{prefix}[?{test}]" for prefix in prefixes for test in tests][:10]
    yield from (f"json:{prefix.lstrip('.') or '@'}" for prefix in prefixes)


def _json_key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", key) else json.dumps(key)


def _json_literal(value: str | int) -> str:
    if isinstance(value, str) and not re.search(r"['\\]", value):
        return f"'{value}'"
    return "`" + json.dumps(value).replace("`", "\\`") + "`"
