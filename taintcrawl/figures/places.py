"""The figure that stands at a place in a document: in a cell, an element, a field or a run of text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from lxml import etree
from msgspec.structs import replace

from taintcrawl.documents.markup import local_name, parse_html
from taintcrawl.documents.model import Document, Element, Kind, TreeType, UnreadableDocumentError
from taintcrawl.documents.tables.cell import Cell, cells_showing
from taintcrawl.documents.tables.model import Table, document_tables
from taintcrawl.documents.text import BORDERS, LINE, collapse, visible_text
from taintcrawl.errors import LimitError
from taintcrawl.figures.from_records import figure_in_record
from taintcrawl.figures.from_table import TableFigures
from taintcrawl.figures.from_text import figure_in_line, figure_in_text
from taintcrawl.figures.model import Figure, clipped, name_of
from taintcrawl.figures.page_text import RANKS, PageText
from taintcrawl.figures.windows import cell_in_window
from taintcrawl.quantities.dates import date_spans
from taintcrawl.quantities.shapes import Shape, shape_of
from taintcrawl.selectors.items import Item
from taintcrawl.selectors.phrases import occurrences
from taintcrawl.selectors.tbody import originals

LONGEST_LINE = 5000
_LARGE_FILE = 2_000_000  # bytes. Its tables are not built only to describe one figure.
_ENOUGH_TEXT = 400  # characters round an element
_WORDS = re.compile(r"[^\W\d]{2,}\W+(?:\w+\W+)*?[^\W\d]{2,}|[^\W\d]{3,} ?:")


class Located(NamedTuple):
    """A figure, and where it stands in its parsed document."""

    figure: Figure
    element: Element | None = None
    cell: Cell | None = None
    offset: int = -1  # in the text of the whole page
    attribute: str = ""  # of a record

    def is_at(self, other: "Located") -> bool:
        if min(self.offset, other.offset) >= 0:
            ends = (each.offset + len(each.figure.text) for each in (other, self))
            return all(each.offset <= end for each, end in zip((self, other), ends, strict=True))
        if self.element is not None and other.element is not None:
            is_same_text = self.cell is not None or self.figure.around == other.figure.around
            return (self.element, self.attribute) == (other.element, other.attribute) and is_same_text
        return self.cell is not None and self.cell == other.cell


class Places:
    """Use it through `document.view`. Each part is worked out on first use."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._tables: dict[Table, TableFigures] = {}
        self._windows: dict[Element, Cell | None] = {}
        self._headings: dict[str, dict[Element, list[Element]]] = {}
        self._other_trees: dict[Element, Places] = {}

    @cached_property
    def text(self) -> PageText:
        return PageText(self.document.tree)

    @cached_property
    def tables(self) -> list[Table]:
        with suppress(UnreadableDocumentError, LimitError):
            return self.document.view(document_tables)
        return []

    @cached_property
    def is_html(self) -> bool:
        return self.document.tree_type is TreeType.PAGE

    @property
    def is_large(self) -> bool:
        return len(self.document.data) > _LARGE_FILE

    @cached_property
    def headline(self) -> str:
        first = next(self.document.tree.iter("h1"), None) if self.is_html else None
        return "" if first is None else clipped(visible_text(first))

    def figures_of(self, table: Table) -> TableFigures:
        if table not in self._tables:
            self._tables[table] = TableFigures(table)
        return self._tables[table]

    def holding(self, element: Element | None) -> "Places":
        """A path that a browser wrote is read from the browser's tree, which has places of its own."""
        root = None if element is None else element.getroottree().getroot()
        if root is None or root is self.document.tree:
            return self
        if root not in self._other_trees:
            self._other_trees[root] = Places(self.document.with_tree(root))
        return self._other_trees[root]

    def of_cell(self, cell: Cell, text: str | None = None, mark: str = "") -> Located:
        figure = self.figures_of(cell.table).figure(cell.row, cell.column, text, mark=mark)
        return Located(self._with_headline(figure), cell.table.element(cell.row, cell.column), cell)

    def _with_headline(self, figure: Figure) -> Figure:
        return replace(figure, headline=self.headline) if self.headline in figure.titles else figure

    def of_item(self, item: Item) -> Located:
        if item.element is not None:
            element = next(iter(originals(self.document, item.element)), item.element)
            return self.holding(element).of_element(element, item.text)
        if not item.searched or not item.text:
            return self._in_markup(item)
        earliest = max(item.start - LONGEST_LINE, 0)
        line_start = item.searched.rfind("\n", earliest, item.start) + 1 or earliest
        before = item.searched[line_start : item.start]
        line = before + item.searched[item.start : item.start + LONGEST_LINE].partition("\n")[0]
        found = self.at(item.start, item.text) if self.is_html else self._by_line(item.text, before, line)
        cut_from = "" if self.document.kind in (Kind.CSV, Kind.JSON) and "," in item.part_of else item.part_of
        cut_from = clipped(cut_from or _longer_date(line, len(before), item.text))
        return found._replace(figure=replace(found.figure, cut_from=cut_from)) if cut_from else found

    def _in_markup(self, item: Item) -> Located:
        """A regex that has matched the tags round a figure still reads it where a reader sees it."""
        if item.start and item.text and self.is_html and not self.is_large:
            offset = self.text.offset_after(visible_text(parse_html(self.document.source[: item.start])))
            if self.text.text.startswith(item.text, offset):
                return self.at(offset, item.text)
        return Located(Figure(item.text))

    def of_element(self, element: Element, text: str) -> Located:
        if not self.document.has_html_tree:
            return self._in_record(element, text)
        if (self.is_html or self.is_large) and (cell := self.in_cell(element, text)):
            return cell
        if not (self.is_html or self.is_large) and text and self.tables:
            others = [*element.itersiblings("*", preceding=True)][::-1] if element.tag == "td" else []
            row = next(element.iterancestors("tr"), element)
            if cell := self.cell_in_line(text, " ".join(map(visible_text, others)), visible_text(row)):
                return cell
        return self.in_text(self._text_round(element), element, text)

    def in_text(self, page: PageText, element: Element, text: str) -> Located:
        if not (span := page.span(element)):
            return Located(Figure(text, name=name_of(element)), element)
        shown = page.text[span[0] : span[1]].replace("\n", " ")
        if text and (offset := next(occurrences(shown, text), None)) is not None:
            start, end = span[0] + offset, span[0] + offset + len(text)
        else:  # an attribute, or a value that the path has computed
            start, end = span if shape_of(shown) is not Shape.TEXT else (span[0], span[0])
        figure = self._with_headline(figure_in_text(page, start, end, text, element))
        return Located(figure, element, offset=start if page.root is self.document.tree else -1)

    def _text_round(self, element: Element) -> PageText:
        """Of the smallest block round an element that is long enough to hold its labels."""
        holders = list(islice(element.iterancestors(), 8)) or [element]
        sizes = (len(etree.tostring(each, method="text", encoding="unicode").strip()) for each in holders)
        count = next((at for at, size in enumerate(sizes, 1) if size > _ENOUGH_TEXT), len(holders))
        holder = next(
            (each for each in holders[count - 1 :] if BORDERS.get(str(each.tag)) == LINE), holders[-1]
        )
        if holder.tag in ("html", "body") and not self.is_large:
            return self.text
        return PageText(holders[0] if self.is_large else holder, self._headings_above(holder))

    def _headings_above(self, element: Element) -> list[Element]:
        """From the highest rank."""
        tag = str(element.tag)
        if tag not in self._headings:
            self._headings[tag] = found = {}
            above: list[Element] = []
            for each in self.document.tree.iter(tag, *RANKS) if self.is_html else ():
                found[each] = above
                if each.tag in RANKS and not _heads_a_column(each):
                    above = [*(other for other in above if str(other.tag) < str(each.tag)), each]
        return self._headings[tag].get(element, [])

    def _in_record(self, element: Element, text: str) -> Located:
        attribute = next((local_name(name) for name, value in element.items() if value.strip() == text), "")
        figure = figure_in_record(element, text, attribute)
        # In a cube the labels stand apart from the list of values.
        cells = [] if figure.rows or self.is_large else list(islice(self.cells_showing(text), 2))
        is_cube = len(cells) == 1 and cells[0].table.grid.value_column is not None
        return self.of_cell(cells[0]) if is_cube else Located(figure, element, attribute=attribute)

    def at(self, offset: int, text: str) -> Located:
        element = self.text.element_at(offset, text)
        if self.is_html and (cell := self.in_cell(element, text)):
            return cell._replace(offset=offset)
        figure = figure_in_text(self.text, offset, offset + len(text), text, element)
        return Located(self._with_headline(figure), element, offset=offset)

    def window_at(self, own: Element) -> Cell | None:
        """The cell that a <td> is, in a table of only the rows that matter to it."""
        if own not in self._windows and (holder := next(own.iterancestors("table"), None)) is not None:
            self._windows[own] = None
            with suppress(LimitError):
                self._windows[own] = cell_in_window(own, holder, self._headings_above(holder))
        return self._windows.get(own)

    def in_cell(self, element: Element, text: str) -> Located | None:
        own = element if element.tag in ("td", "th") else next(element.iterancestors("td", "th"), None)
        if own is None:
            return None
        whole = visible_text(own)
        rest = whole.replace(text, " ", 1) if text in whole else ""
        if len(whole) > len(text) + 200 or _WORDS.search(rest):
            return None  # a cell that holds a sentence is only layout
        cell = self.window_at(own)
        if not cell or (cell.column == 0 and self.figures_of(cell.table).has_figures_first):
            return None
        found = self.of_cell(cell, text)
        name = name_of(element) or found.figure.name
        return found._replace(figure=replace(found.figure, name=name)) if found.figure.labels else None

    def cells_showing(self, text: str) -> Iterator[Cell]:
        return (cell for table in self.tables for cell in cells_showing(table, text))

    def cell_in_line(self, text: str, before: str, line: str) -> Located | None:
        """The tables of a file do not know its tree or its text, so the cell is found by its row's labels."""
        line = collapse(line)

        def missing(cell: Cell) -> tuple[int, int]:
            labels = [collapse(each) for each in cell.table.rows[cell.row].labels if each]
            present = [label for label in labels if label in line]
            return len(labels) - len(present), -sum(map(len, present))

        ranked = [(missing(cell), cell) for cell in islice(self.cells_showing(text), 2000)]
        best = min((rank for rank, _ in ranked), default=(0, 0))
        cells = [cell for rank, cell in ranked if rank == best and (best[1] or not best[0])]
        in_row = [cell for cell in cells if (cell.table, cell.row) == (cells[0].table, cells[0].row)]
        earlier = len(list(occurrences(before, text)))
        return self.of_cell(in_row[min(earlier, len(in_row) - 1)]) if in_row else None

    def _by_line(self, text: str, before: str, line: str) -> Located:
        if self.is_large:
            return Located(figure_in_line(text, before, line[len(before) + len(text) :]))
        if not self.document.has_html_tree:
            fields = (each for each in self.document.tree.iter("*") if (each.text or "").strip() == text)
            found = list(islice(fields, 2))
            return self.of_element(found[0], text) if len(found) == 1 else Located(Figure(text))
        if cell := self.cell_in_line(text, before, line):
            return cell
        start = self.text.text.replace("\n", " ").find(collapse(line))
        offset = self.text.text.find(text, start + len(collapse(before)))
        return self.at(offset, text) if min(start, offset) >= 0 else Located(Figure(text))

    def in_whole_page(self, found: Located) -> Located:
        """The same figure with its offset, and with the cell of its whole table, which labels can name."""
        if found.element is None or not self.is_html:
            return found
        places = self.holding(found.element)
        if found.cell:
            return found._replace(cell=places._whole_cells.get(found.element, found.cell))
        return found if found.offset >= 0 else places.in_text(places.text, found.element, found.figure.text)

    @cached_property
    def _whole_cells(self) -> dict[Element | None, Cell]:
        return {
            table.element(row, column): Cell(table, row, column)
            for table in self.tables
            for row in reversed(range(len(table.rows)))
            for column in reversed(range(len(table.columns)))
        }

    def showing(self, text: str) -> Iterator[Located]:
        """Each place where a reader sees this very text."""
        cells = [] if self.is_html else [self.of_cell(each) for each in islice(self.cells_showing(text), 100)]
        is_all_cells = self.is_large and self.document.tree_type is TreeType.CELLS
        if cells or is_all_cells or not self.document.has_html_tree:
            return iter(cells)
        page = self.text

        def ends_at(offset: int) -> bool:
            end, element = offset + len(text), page.element_at(offset, text)
            holders = (each for each in (element, *element.iterancestors()) if each.tag in ("td", "th"))
            cell = next(holders, None)
            return page.text[end] == "\n" or (cell is not None and (page.span(cell) or (0, 0))[1] == end)

        offsets = occurrences(page.text.replace("\n", " "), text, ends_at)
        return (self.in_whole_page(self.at(offset, text)) for offset in offsets)


def _heads_a_column(heading: Element) -> bool:
    holder = next(heading.iterancestors("table"), None)
    return holder is not None and holder.find(".//table") is None


def _longer_date(line: str, start: int, text: str) -> str:
    end = start + len(text)
    near = max(start - 40, 0)
    for first, last in date_spans(line[near : end + 40]):
        first, last = first + near, last + near
        if first < end and start < last and (first < start or end < last):
            return line[min(first, start) : max(last, end)]
    return ""
