"""The figures behind a directive's values."""

from collections.abc import Sequence
from functools import partial, reduce
from itertools import islice
from operator import getitem

from msgspec.structs import replace

from taintcrawl.checking.model import Read
from taintcrawl.directives.model import Directive
from taintcrawl.documents.formats.json import JSON
from taintcrawl.documents.jsondata import embedded_json, json_element, json_tree
from taintcrawl.documents.model import Document, TreeType
from taintcrawl.documents.tables.lookup import Query, find_cell
from taintcrawl.documents.tables.messages import NoSuchCellError
from taintcrawl.figures.context import with_context, with_series
from taintcrawl.figures.model import Figure, Setting
from taintcrawl.figures.order import days_of
from taintcrawl.figures.places import Located, Places
from taintcrawl.quantities.numbers import read_number
from taintcrawl.selectors.items import Item
from taintcrawl.selectors.select import select_items, terms_of
from taintcrawl.selectors.suggest import json_places
from taintcrawl.selectors.syntax import Selector, SelectorError, compile_regex

MOST_FIGURES = 12  # of one extract. A longer list gives its items no meaning by their position.
_OF_A_LONG_LIST = 4
_MOST_EQUAL_FIELDS = 50
_MOST_TERMS = 1000
_SMALL_JSON = 200_000  # bytes. The whole is searched once for each item.


def query_of(directive: Directive) -> Query:
    return Query(directive.rows, directive.columns, directive.table)


def read_cell(document: Document, directive: Directive) -> Located:
    """The figure that `row=`, `column=` and `table=` name."""
    query, places = query_of(directive), document.view(Places)
    try:
        cell, written, period = find_cell(document, query)
    except NoSuchCellError as error:
        raise SelectorError(str(error)) from None
    found = places.of_cell(cell, mark=directive.decimal_mark or "")
    figure = replace(found.figure, place=(places.tables.index(cell.table), cell.row, cell.column))
    if period:
        first, last = days_of(period)
        figure = replace(figure, period=written, period_start=first, period_end=last)
    is_latest = query.latest_row or query.latest_column
    return found._replace(figure=with_series(places, cell, figure, is_latest=is_latest))


def locate_items(document: Document, selector: Selector, items: Sequence[Item]) -> list[Located]:
    if selector.kind == "json" and len(items) <= (1 if len(document.data) > _SMALL_JSON else MOST_FIGURES):
        if document.tree_type is not TreeType.JSON:
            return [_in_script(document, selector, item) for item in items]
        items = [
            _with_field(document, selector, item, items[:at].count(item)) for at, item in enumerate(items)
        ]
    return [document.view(Places).of_item(item) for item in items]


def read_of(document: Document, selector: Selector, items: Sequence[Item]) -> Read:
    """`items` are those that `include` and `exclude` have left."""
    groups = max(compile_regex(selector.expression).groups, 1) if selector.kind == "regex" else 1
    is_short = len(items) <= MOST_FIGURES
    located = locate_items(document, selector, items if is_short else items[:_OF_A_LONG_LIST])
    places = document.view(Places)
    figures = [with_context(places, each) if is_short else each.figure for each in located]
    if len(items) == 1 and figures[0].setting is Setting.NONE:
        figures = [_of_sum(document, selector, figures[0])]
    return Read(tuple(figures), len(items), min(groups, len(items)))


def _of_sum(document: Document, selector: Selector, total: Figure) -> Figure:
    """A sum has the labels that its first and last terms share, and the witnesses of its largest."""
    inner, items = terms_of(document, selector, _MOST_TERMS) or (selector, [])
    if not items:
        return total
    largest = max(items, key=lambda each: max(map(abs, read_number(each.text).values()), default=0))
    first, last, main = (locate_items(document, inner, [each])[0] for each in (items[0], items[-1], largest))
    names = ("setting", "rows", "columns", "titles", "headline", "unit", "units")
    shared = {
        name: own for name in names if (own := getattr(first.figure, name)) == getattr(last.figure, name)
    }
    witnesses = with_context(document.view(Places), main).witnesses
    # With `later`, the sum is not taken for the next figure of that term's series.
    return replace(total, **shared, witnesses=witnesses, later=1)


def bare_read(texts: Sequence[str]) -> Read:
    """For values of which only the text is known."""
    kept = texts if len(texts) <= MOST_FIGURES else ()
    return Read(tuple(map(Figure, kept)), len(texts), len(texts))


def _in_script(document: Document, selector: Selector, item: Item) -> Located:
    """A page's JSON is no part of its tree, so the figure has labels but no place."""
    for data in document.view(embedded_json):
        script = Document(JSON, document.url, document.data, partial(json_tree, data), json=data)
        if item in select_items(script, selector, MOST_FIGURES).items:
            return Located(read_of(script, selector, [item]).figures[0])
    return Located(Figure(item.text))


def _with_field(document: Document, selector: Selector, item: Item, earlier: int) -> Item:
    """JMESPath does not say where it found a value, so each equal one is changed in turn."""
    paths = list(islice(json_places(document.json, item.text, ()), _MOST_EQUAL_FIELDS))
    read = (path for path in paths if len(paths) == 1 or (path and _is_read(document, selector, path)))
    path = next(islice(read, earlier, None), None)
    return item if path is None else Item(item.text, element=json_element(document.tree, document.json, path))


def _is_read(document: Document, selector: Selector, path: tuple[str | int, ...]) -> bool:
    holder = reduce(getitem, path[:-1], document.json)
    value, holder[path[-1]] = holder[path[-1]], "\0"
    try:
        return Item("\0") in select_items(document, selector, _MOST_TERMS).items
    except SelectorError:
        return False
    finally:
        holder[path[-1]] = value
