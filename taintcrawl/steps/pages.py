"""`pages=SELECTOR`: follows "next" links, and reads the pages as one document."""

import copy
import json
from collections.abc import Sequence
from typing import Any

from lxml import etree

from taintcrawl.documents.links import base_url, resolve_link
from taintcrawl.documents.model import Document, Element, TreeType
from taintcrawl.documents.text import visible_text
from taintcrawl.documents.urls import resolve_url
from taintcrawl.failures import Cause, CheckFailedError
from taintcrawl.selectors.explain import quote
from taintcrawl.selectors.select import select_items
from taintcrawl.selectors.syntax import Selector, SelectorError, parse_selector
from taintcrawl.steps.follow import matching_links, read_selector
from taintcrawl.steps.model import Link, Role, StepKind

_NO_MORE = ("", "false", "null", "none", "0", "-1", "#", "{}")


def next_page(document: Document, selector: str) -> Link | None:
    """None on the last page."""
    try:
        parsed = parse_selector(selector)
        link = next(iter(matching_links(document, parsed)), None)
        return link or (None if document.has_html_tree else _next_in_data(document, parsed))
    except SelectorError as error:
        raise CheckFailedError(Cause.FOLLOW_FAILED, f"pages {selector}: {error}") from None


def _next_in_data(document: Document, selector: Selector) -> Link | None:
    """Data leaves its "next" field empty on the last page. A cursor there means that there is more."""
    items = select_items(document, selector, 1).items if selector.kind != "regex" else []
    if not items or (text := items[0].text).lower() in _NO_MORE:
        return None
    if text.startswith(("/", "?", "./")) and (url := resolve_link(document, text, items[0].element)):
        return Link(url, text)
    raise SelectorError(f"it finds {quote(text)}, which is no link, so the list may go on")


def join_pages(*pages: Document) -> tuple[bytes, str]:
    """One body for all the pages, and its content type."""
    first = pages[0]
    if odd := next((page for page in pages if page.kind != first.kind), None):
        detail = f"the first page is {first.kind.upper()}, but {odd.url} is {odd.kind.upper()}"
        raise CheckFailedError(Cause.FOLLOW_FAILED, detail)
    if first.tree_type is TreeType.JSON:
        return json.dumps(_join_json([page.json for page in pages])).encode(), "application/json"
    if not first.has_html_tree:
        root = copy.deepcopy(first.tree)
        root.extend(copy.deepcopy(child) for page in pages[1:] for child in page.tree)
        return etree.tostring(root, encoding="utf-8", xml_declaration=True), "application/xml"
    if first.tree_type is TreeType.PAGE:
        return _join_html(pages), "text/html; charset=utf-8"
    if not first.source:
        raise CheckFailedError(Cause.FOLLOW_FAILED, f"pages cannot join {first.kind.upper()} files")
    heading = first.source.partition("\n")[0] + "\n"
    texts = [first.source, *(page.source.removeprefix(heading) for page in pages[1:])]
    media_type = "text/csv" if first.tree_type is TreeType.CELLS else "text/plain"
    return "\n".join(text.rstrip("\n") for text in texts).encode(), f"{media_type}; charset=utf-8"


def _join_json(values: Sequence[Any]) -> Any:
    """Lists in the same place are joined. Anything else is the first page's."""
    if all(isinstance(value, list) for value in values):
        return [item for value in values for item in value]
    if all(isinstance(value, dict) for value in values):
        names = dict.fromkeys(name for value in values for name in value)
        return {name: _join_json([value[name] for value in values if name in value]) for name in names}
    lists = [value for value in values if isinstance(value, list)]
    return _join_json(lists) if lists else values[0]


def _join_html(pages: Sequence[Document]) -> bytes:
    """Each page's body follows the one before. A table that goes on under the same headings stays one."""
    root = copy.deepcopy(pages[0].tree)
    body = _body(root)
    tables, first_tables = _by_heading(body), list(body.iter("table"))
    for page in pages[1:]:
        more, base = _body(copy.deepcopy(page.tree)), page.view(base_url)
        for link in more.iter("a", "area"):
            if (href := link.get("href")) and (url := resolve_url(href, base)) and not href.startswith("#"):
                link.set("href", url)
        for earlier, table in zip(first_tables, list(more.iter("table")), strict=False):
            if _goes_on_unheaded(earlier, table):
                _go_on(earlier, table)
        for heading, table in _by_heading(more).items():
            if (earlier := tables.setdefault(heading, table)) is not table:
                _go_on(earlier, table)
        more.tag, more.tail = "div", None
        body.append(more)
    return etree.tostring(root, method="html", encoding="unicode").encode(errors="replace")


def _body(root: Element) -> Element:
    body = root.find("body")
    return etree.SubElement(root, "body") if body is None else body


def _rows(table: Element) -> list[Element]:
    return [row for part in (table, *table) for row in part.iterchildren("tr")]


def _is_heading(row: Element) -> bool:
    parent = row.getparent()
    return (parent is not None and parent.tag == "thead") or row.find("td") is None


def _by_heading(body: Element) -> dict[str, Element]:
    """The tables that their heading rows tell apart."""
    found: dict[str, list[Element]] = {}
    for table in body.iter("table"):
        if (rows := _rows(table)) and _is_heading(rows[0]):
            found.setdefault("\n".join(visible_text(row) for row in rows[:5] if _is_heading(row)), []).append(
                table
            )
    return {heading: tables[0] for heading, tables in found.items() if len(tables) == 1}


def _goes_on_unheaded(earlier: Element, table: Element) -> bool:
    """Whether a table in the same place on a later page has more rows of it, without their headings."""
    above, rows = _rows(earlier), _rows(table)
    if not (above and rows) or _is_heading(rows[0]) or table.find(".//table") is not None:
        return False
    if visible_text(rows[0][0] if len(rows[0]) else rows[0]) == "".join(map(visible_text, above[0][:1])):
        return False  # headings in plain cells, or another record under the same labels
    return len(rows[0]) == len(above[-1]) > 1 and earlier.get("id") == table.get("id")


def _go_on(earlier: Element, table: Element) -> None:
    rows = _rows(table)
    while rows and _is_heading(rows[0]):
        rows.pop(0)
    bodies = earlier.findall("tbody")
    (bodies[-1] if bodies else earlier).extend(rows)
    table.clear(keep_tail=True)
    table.tag = "div"


def _explain(selector: str, _link: Link | None) -> str:
    return f"pages {selector}"


PAGES = StepKind("pages", Role.PAGING, read_selector, _explain)
