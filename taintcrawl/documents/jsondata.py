"""JSON: its data, the text of a value, and a tree for XPath."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Self

from lxml import etree

from taintcrawl.documents.markup import tree_text
from taintcrawl.documents.model import Document, Element, Kind, UnreadableDocumentError

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")
_WRAPPER = re.compile(r"\A(?://\s*)?(?:<!--|<!\[CDATA\[)|(?://\s*)?(?:-->|]]>)\Z")  # for very old browsers
_MAX_DEPTH = 200


class _WrittenFloat(float):
    """Keeps its spelling, so that a rate of 4.50 is not quoted as 4.5."""

    __slots__ = ("spelling",)
    spelling: str

    def __new__(cls, spelling: str) -> Self:
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number


# JMESPath functions know a number by the name of its type.
_WrittenFloat.__name__ = "float"


def parse_json(source: str) -> Any:
    try:
        data = json.loads(source, parse_float=_WrittenFloat, strict=False)
    except (ValueError, RecursionError) as error:
        raise UnreadableDocumentError(f"corrupt JSON: {error}") from None
    level = [data]
    for _ in range(_MAX_DEPTH):
        level = [
            child
            for value in level
            if isinstance(value, dict | list)
            for child in (value.values() if isinstance(value, dict) else value)
            if isinstance(child, dict | list)
        ]
        if not level:
            return data
    raise UnreadableDocumentError(f"corrupt JSON: nested more than {_MAX_DEPTH} deep")


def embedded_json(document: Document) -> list[Any]:
    """The data of each JSON-LD or JSON script in a page. Use it through `document.view`."""
    found = []
    for script in document.tree.iter("script") if document.kind == Kind.HTML else ():
        if script.get("type", "").partition(";")[0].strip().lower().endswith(("/json", "+json")):
            with suppress(UnreadableDocumentError):
                found.append(parse_json(_WRAPPER.sub("", (script.text or "").strip())))
    return found


def json_text(value: Any) -> str:
    """One value as an item. Null is an empty cell."""
    if isinstance(value, _WrittenFloat):
        return value.spelling
    if value is None:
        return ""
    return _encodable(
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)
    )


def json_lines(value: Any) -> str:
    """The data, a value to a line, whatever its layout and key order."""
    return _encodable(json.dumps(value, ensure_ascii=False, sort_keys=True, separators=(",\n", ": ")))


def _encodable(text: str) -> str:
    # JSON can spell half of a surrogate pair, which no store accepts.
    return text.encode(errors="backslashreplace").decode()


def json_tree(data: Any) -> Element:
    """Keys become elements under <json>. Array entries, and keys that are not names, become <item>."""
    root = etree.Element("json")
    _fill(root, data)
    return root


def _fill(element: Element, value: Any) -> None:
    if isinstance(value, dict):
        for key, child in sorted(value.items()):
            if _NAME.fullmatch(key):
                _fill(etree.SubElement(element, key), child)
            else:
                _fill(etree.SubElement(element, "item", key=tree_text(key)), child)
    elif isinstance(value, list):
        for child in value:
            _fill(etree.SubElement(element, "item"), child)
    else:
        element.text = tree_text(json_text(value))


def json_element(tree: Element, data: Any, path: Sequence[str | int]) -> Element:
    """Where in `json_tree(data)` the value at a path stands."""
    for step in path:
        tree, data = tree[step if isinstance(step, int) else sorted(data).index(step)], data[step]
    return tree
