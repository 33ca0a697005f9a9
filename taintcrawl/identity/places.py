"""The figure that an item of a list is, and the other figures of its document that resemble one."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice

from taintcrawl.documents.markup import local_name
from taintcrawl.documents.model import Document, Element, UnreadableDocumentError
from taintcrawl.documents.tables.cell import Cell, cells_showing
from taintcrawl.documents.tables.model import Table, document_tables
from taintcrawl.documents.text import collapse, visible_text
from taintcrawl.errors import LimitError
from taintcrawl.identity import in_records
from taintcrawl.identity.figure import Figure, Setting, name_of
from taintcrawl.identity.in_tables import LabelledTable
from taintcrawl.identity.in_text import figure_in_text, own_label
from taintcrawl.identity.labels import Fit, fit, stems_of
from taintcrawl.identity.page_text import PageText
from taintcrawl.identity.shapes import DATE, Shape, shape_of, spans_of
from taintcrawl.quantities.words import fold
from taintcrawl.selectors.items import Item
from taintcrawl.selectors.phrases import occurrences
from taintcrawl.selectors.tbody import originals

_MOST_IN_TEXT = 150
_LONGEST_LINE = 5000
_WORDS = re.compile(r"[^\W\d]{2,}\W+(?:\w+\W+)*?[^\W\d]{2,}|[^\W\d]{3,} ?:")

_RANK = re.compile(r"\d{1,3}[.)](?: [^\W\d]|$)")  # of an entry in a list that is numbered by hand


class Places:
    """Use it through `document.view`. Each part is worked out on first use."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._cells: dict[Element, dict[Element, tuple[LabelledTable, int, int]]] = {}
        self._alike: dict[object, list[Figure]] = {}
        self._other_trees: dict[Element, Places] = {}

    @cached_property
    def text(self) -> PageText:
        return PageText(self.document.tree)

    @cached_property
    def tables(self) -> dict[Table, LabelledTable]:
        with suppress(UnreadableDocumentError, LimitError):
            return {table: LabelledTable(table) for table in self.document.view(document_tables)}
        return {}

    @cached_property
    def _is_html(self) -> bool:
        return self.document.has_html_tree and self.document.format.is_markup

    def holding(self, element: Element | None) -> "Places":
        """A path that a browser wrote is read from the browser's tree, which has places of its own."""
        root = None if element is None else element.getroottree().getroot()
        if root is None or root is self.document.tree:
            return self
        if root not in self._other_trees:
            self._other_trees[root] = Places(self.document.with_tree(root))
        return self._other_trees[root]

    def of_cell(self, cell: Cell, text: str | None = None) -> Figure:
        return self.tables[cell.table].figure(cell.row, cell.column, text)

    def of_item(self, item: Item) -> Figure:
        if item.element is not None:
            element = next(iter(originals(self.document, item.element)), item.element)
            return self.holding(element).of_element(element, item.text)
        if not item.searched or not item.text:
            return Figure(item.text)
        line_start = item.searched.rfind("\n", max(item.start - _LONGEST_LINE, 0), item.start) + 1
        line_start = line_start or max(item.start - _LONGEST_LINE, 0)
        before = item.searched[line_start : item.start]
        line = before + item.searched[item.start : item.start + _LONGEST_LINE].partition("\n")[0]
        found = self.at(item.start, item.text) if self._is_html else self._by_line(item.text, before, line)
        cut_from = "" if self.document.format.commas_separate and "," in item.part_of else item.part_of
        return replace(found, cut_from=cut_from or _longer_date(line, len(before), item.text))

    def of_element(self, element: Element, text: str) -> Figure:
        if not self.document.has_html_tree:
            attribute = next(
                (local_name(name) for name, value in element.items() if value.strip() == text), ""
            )
            found = in_records.figure_in_record(element, text, attribute)
            # In a cube the labels stand apart from the list of values.
            cells = [] if found.rows else list(islice(self._showing(text), 2))
            is_cube = len(cells) == 1 and cells[0].table.grid.value_column is not None
            return self.of_cell(cells[0]) if is_cube else found
        if self._is_html and (cell := self._in_cell(element, text)):
            return cell
        if not self._is_html and text and self.tables:
            others = [*element.itersiblings("*", preceding=True)][::-1] if element.tag == "td" else []
            row = next(element.iterancestors("tr"), element)
            if cell := self._cell_in_line(text, " ".join(map(visible_text, others)), visible_text(row)):
                return cell
        if not (span := self.text.span(element)):
            return Figure(text, place=element, name=name_of(element), element=element)
        shown = self.text.text[span[0] : span[1]].replace("\n", " ")
        start = next(occurrences(shown, text), None) if text else None
        if start is None:  # an attribute, or a value that the path has computed
            start, end = span if shape_of(shown) is not Shape.TEXT else (span[0], span[0])
            return figure_in_text(self.text, start, end, text, element)
        return figure_in_text(self.text, span[0] + start, span[0] + start + len(text), text, element)

    def at(self, offset: int, text: str) -> Figure:
        element = self.text.element_at(offset, text)
        cell = self._in_cell(element, text) if self._is_html else None
        if cell:
            return replace(cell, offset=offset)
        return figure_in_text(self.text, offset, offset + len(text), text, element)

    def _in_cell(self, element: Element, text: str) -> Figure | None:
        own = element if element.tag in ("td", "th") else next(element.iterancestors("td", "th"), None)
        holder = None if own is None else next(own.iterancestors("table"), None)
        if own is None or holder is None:
            return None
        # A cell that holds a sentence is only layout.
        whole = visible_text(own)
        if len(whole) > len(text) + 200 or _WORDS.search(
            whole.replace(text, " ", 1) if text in whole else ""
        ):
            return None
        if holder not in self._cells:
            self._cells[holder] = {
                cell: (labelled, row, column)
                for table, labelled in self.tables.items()
                if table.grid.source is holder
                for row in reversed(range(len(table.rows)))
                for column in reversed(range(len(table.columns)))
                if (cell := table.element(row, column)) is not None
            }
        if not (place := self._cells[holder].get(own)) or (place[2] == 0 and place[0].has_figures_first):
            return None
        found = place[0].figure(place[1], place[2], text)
        return replace(found, name=name_of(element) or found.name) if found.labels else None

    def _showing(self, text: str) -> Iterator[Cell]:
        return (cell for table in self.tables for cell in cells_showing(table, text))

    def _cell_in_line(self, text: str, before: str, line: str) -> Figure | None:
        """The tables of a file do not know its tree or its text, so the cell is found by its row's labels."""
        line = collapse(line)

        def missing(cell: Cell) -> tuple[int, int]:
            labels = [collapse(each) for each in cell.table.rows[cell.row].labels if each]
            present = [label for label in labels if label in line]
            return len(labels) - len(present), -sum(map(len, present))

        ranked = [(missing(cell), cell) for cell in islice(self._showing(text), 2000)]
        best = min((rank for rank, _ in ranked), default=(0, 0))
        cells = [cell for rank, cell in ranked if rank == best and (best[1] or not best[0])]
        in_row = [cell for cell in cells if (cell.table, cell.row) == (cells[0].table, cells[0].row)]
        earlier = len(list(occurrences(before, text)))
        return self.of_cell(in_row[min(earlier, len(in_row) - 1)]) if in_row else None

    def _by_line(self, text: str, before: str, line: str) -> Figure:
        if not self.document.has_html_tree:
            fields = (each for each in self.document.tree.iter("*") if (each.text or "").strip() == text)
            found = list(islice(fields, 2))
            return self.of_element(found[0], text) if len(found) == 1 else Figure(text)
        if cell := self._cell_in_line(text, before, line):
            return cell
        start = self.text.text.replace("\n", " ").find(collapse(line))
        offset = self.text.text.find(text, start + len(collapse(before)))
        return self.at(offset, text) if min(start, offset) >= 0 else Figure(text)

    def like(self, wanted: Figure) -> list[Figure]:
        """The figures of the same shape whose labels have something in common with those of `wanted`."""
        shape = shape_of(wanted.text)
        key = wanted.setting, wanted.rows, wanted.columns, re.sub(r"[\d.,]+", "0", wanted.text)
        if key not in self._alike:
            found = {
                each.place: each for each in self._candidates(wanted, shape) if shape_of(each.text) is shape
            }
            self._alike[key] = list(found.values())
        return self._alike[key]

    def _candidates(self, wanted: Figure, shape: Shape) -> Iterator[Figure]:
        if wanted.setting is Setting.RECORD:
            yield from in_records.figures_like(self.document.tree, wanted)
            return
        for table in self.tables.values():
            yield from table.figures_like(wanted)
        if self._is_html or (self.document.has_html_tree and wanted.setting is Setting.TEXT):
            yield from islice(self._in_text(wanted, shape), _MOST_IN_TEXT)

    @cached_property
    def _folded_lines(self) -> list[str]:
        return [fold(line[:_LONGEST_LINE]) for line in self.text.lines]

    def _in_text(self, wanted: Figure, shape: Shape) -> Iterator[Figure]:
        page, stems = self.text, stems_of(wanted.labels)
        hints = [re.escape(stem) for stem in stems - {"@"}] or [r"\d{4}"] * len(stems)
        if not hints:
            return
        pattern = re.compile("|".join(hints))
        hits = [len(set(pattern.findall(line))) for line in self._folded_lines]
        # A figure on a line of its own is labelled by a line near it.
        scores = [
            max(hits[max(at - 2, 0) : at + 3]) if len(line) < 40 else hits[at]
            for at, line in enumerate(page.lines)
        ]
        least = max((max(scores) + 1) // 2, 1)
        for number in sorted(
            (at for at, hit in enumerate(scores) if hit >= least), key=lambda at: -scores[at]
        ):
            line = page.lines[number][:_LONGEST_LINE]
            for start, end in _values_in(line, shape, wanted):
                found = self.at(page.line_starts[number] + start, line[start:end])
                # Two cells, "121" and "100", read like one number in the text of their row.
                if shape is Shape.TEXT or found.element is None or found.element.tag != "tr":
                    yield found

    def named(self, wanted: Figure) -> list[Figure]:
        attribute, _, name = wanted.name.partition("=")
        elements = [each for each in self.document.tree.iter("*") if name and each.get(attribute) == name]
        return [self.of_element(each, visible_text(each)) for each in elements[:2]]

    def showing(self, text: str) -> Iterator[Figure]:
        cells = [] if self._is_html else [self.of_cell(each) for each in islice(self._showing(text), 100)]
        if cells or not self.document.has_html_tree:
            return iter(cells)
        page = self.text

        def ends_at(offset: int) -> bool:
            end, element = offset + len(text), page.element_at(offset, text)
            cell = next(
                (each for each in (element, *element.iterancestors()) if each.tag in ("td", "th")), None
            )
            return page.text[end] == "\n" or (cell is not None and (page.span(cell) or (0, 0))[1] == end)

        return (self.at(offset, text) for offset in occurrences(page.text.replace("\n", " "), text, ends_at))

    def is_among_entries(self, figure: Figure) -> bool:
        """Whether the line above or below is a label and its figure too. Headlines seldom come so."""
        page = self.text
        first, last = page.line_at(figure.offset), page.line_at(figure.offset + len(figure.text) - 1)
        beside = (*page.lines[max(first - 1, 0) : first], *page.lines[last + 1 : last + 2])
        return figure.offset >= 0 and any(map(own_label, beside))

    def labelled_within(self, label: str) -> list[Figure]:
        """The lines that are this label and its figure, as "Norway: 5.5" is."""
        page = self.text
        return [
            self.at(start, line)
            for start, line in zip(page.line_starts, page.lines, strict=False)
            if (own := own_label(line)) and fit(label, own) is Fit.SAME
        ]


def _values_in(line: str, shape: Shape, wanted: Figure) -> list[tuple[int, int]]:
    if shape is Shape.TEXT:
        label, colon, _ = line.partition(": ")
        return [(len(label) + 2 if colon else 0, len(line))] if len(line) < 2 * len(wanted.text) + 60 else []
    # A value that was read with its unit is sought with it.
    unit = re.sub(r"^.*\d", "", wanted.text) if shape is Shape.NUMBER else ""
    sign = re.sub(r"[-−+]?\d.*", "", wanted.text) if shape is Shape.NUMBER else ""
    return [
        (start - len(sign) * line.endswith(sign, 0, start), end + len(unit) * line.startswith(unit, end))
        for start, end in spans_of(shape, line)
        if start or not _RANK.match(line) or wanted.wider[1].startswith((".", ")"))
    ]


def _longer_date(line: str, start: int, text: str) -> str:
    end = start + len(text)
    near = max(start - 40, 0)
    for first, last in DATE.spans(line[near : end + 40]):
        first, last = first + near, last + near
        if first < end and start < last and (first < start or end < last):
            return line[min(first, start) : max(last, end)]
    return ""
