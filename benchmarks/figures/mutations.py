"""Changes that a publisher makes to a page, each of which knows where it has left one figure.

Nothing here uses taintcrawl's own idea of a table or a label.
"""

import re
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from random import Random

from lxml import etree

Element = etree._Element
FIGURE = re.compile(
    r"(?<![\w.,:/+-])(?!(?:19|20)\d\d\b)(?!\d\d?\.\d\d?\.)(?:\d+(?:[.,]\d+)+|\d{3,12})(?![\w/:-]|[.,]\d)"
)
YEAR = re.compile(r"\b(?:19|20)\d\d\b")
WORD = re.compile(r"[^\W\d_]{4,}")
_NEW_WORDS = ("Harbour", "Orchard", "Granite", "Willow", "Meadow", "Lantern", "Juniper", "Falcon")


class NotApplicableError(Exception):
    """The figure does not stand in what this mutation changes."""


def need(condition: object) -> None:
    if not condition:
        raise NotApplicableError


def text_of(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def nudged(number: str, chance: Random, share: float) -> str:
    """Another number in the same notation."""
    digits = re.sub(r"\D", "", number)
    step = max(round(int(digits) * chance.uniform(0, share)), 1) * chance.choice((1, 1, -1))
    new = str(int(digits) + step).zfill(len(digits))
    if (
        len(new) != len(digits)
        or not new.isdecimal()
        or (new[0] == "0") != (digits[0] == "0")
        or YEAR.match(new)
    ):
        return nudged(number, chance, share * 1.2) if share < 5 else number
    supply = iter(new)
    return re.sub(r"\d", lambda _: next(supply), number)


def rewrite(element: Element, change: Callable[[str], str]) -> None:
    for part in element.iter("*"):
        part.text = part.text and change(part.text)
        part.tail = part.tail if part is element else part.tail and change(part.tail)


@dataclass
class Scene:
    """A page, with the element that holds the figure and the figure's text, which stands nowhere else."""

    holder: Element
    value: str
    chance: Random
    is_gone: bool = False  # or no longer that figure
    successors: list[str] = field(default_factory=list)  # the same figure for a newer period

    @property
    def cell(self) -> Element:
        cell = next(
            (each for each in (self.holder, *self.holder.iterancestors()) if each.tag in ("td", "th")), None
        )
        need(cell is not None and not WORD.search(text_of(cell)))
        assert cell is not None
        return cell

    @property
    def table(self) -> Element:
        return next(self.cell.iterancestors("table"))

    @property
    def item(self) -> Element:
        """Its row, card, list item or paragraph."""
        holders = (self.holder, *self.holder.iterancestors())
        worded = (each for each in holders if each.tag == "tr" or WORD.search(text_of(each)))
        found = next((each for each in worded if each.tag in ("tr", "li", "p", "div", "dl")), None)
        need(found is not None and len(text_of(found)) < 600)
        assert found is not None
        return found

    @property
    def label(self) -> Element:
        """The element with the word that stands nearest to the figure, or first in its row."""
        parts = [each for each in self.item.iter("*") if WORD.search(each.text or "")]
        need(parts)
        return self.holder if self.holder in parts else parts[0]

    def neighbour(self) -> Element:
        item = self.item
        others = [
            each
            for each in (*item.itersiblings(str(item.tag), preceding=True), *item.itersiblings(str(item.tag)))
            if FIGURE.search(text_of(each)) and len(each) == len(item) and each.find("th") is None
        ]
        need(others and not item.xpath("..//*[@rowspan > 1]"))
        return self.chance.choice(others[:6])

    def grid(self) -> tuple[list[Element], int]:
        """The rows of a table without merged cells, from its headings, and the figure's column."""
        row = self.item
        rows = [each for each in self.table.iter("tr") if len(each) > 1]
        need(row.tag == "tr" and rows[0] is not row and all(len(each) == len(row) for each in rows))
        need(not any(each.xpath("*[@rowspan > 1 or @colspan > 1]") for each in rows))
        need(
            text_of(rows[0][row.index(self.cell)])
            and not FIGURE.fullmatch(text_of(rows[0][row.index(self.cell)]))
        )
        return rows, row.index(self.cell)

    def other_column(self) -> int:
        rows, own = self.grid()
        others = [at for at in range(1, len(rows[0])) if at != own and FIGURE.search(text_of(self.item[at]))]
        need(others)
        return self.chance.choice(others)

    def copy(self, element: Element) -> Element:
        """With other figures, which may be close to its own, and without ids."""
        twin = deepcopy(element)
        twin.tail = None
        share = self.chance.choice((0.05, 0.3, 0.9))
        for part in twin.iter("*"):
            part.attrib.pop("id", None)
        rewrite(twin, lambda text: FIGURE.sub(lambda found: self.fresh(found[0], share), text))
        return twin

    def fresh(self, number: str, share: float) -> str:
        return next(
            (new for _ in range(20) if (new := nudged(number, self.chance, share)) != self.value), "7"
        )

    def rename(self, element: Element) -> None:
        """So that it names something else."""
        need(WORD.search(text_of(element)))
        rewrite(element, lambda text: re.sub(r"[^\W\d_]+", lambda _: self.chance.choice(_NEW_WORDS), text))


def _remove(element: Element) -> None:
    next(element.iterancestors()).remove(element)


def _swap(one: Element, other: Element) -> None:
    mark = etree.Element("mark")
    one.addprevious(mark)
    other.addprevious(one)
    mark.addprevious(other)
    _remove(mark)


def _set_text(element: Element, text: str) -> None:
    del element[:]
    element.text = text


def new_figures(scene: Scene) -> None:
    """Only what every mutation comes with."""


def insert_item(scene: Scene) -> None:
    need(not scene.item.xpath("..//*[@rowspan > 1]"))
    twin = scene.copy(scene.item)
    scene.rename(twin)
    scene.item.addprevious(twin)


def insert_similar_item(scene: Scene) -> None:
    """Such as "North Kerala" above "Kerala"."""
    need(not scene.item.xpath("..//*[@rowspan > 1]"))
    place = list(scene.item.iter("*")).index(scene.label)
    twin = scene.copy(scene.item)
    label = list(twin.iter("*"))[place]
    label.text = WORD.sub(rf"{scene.chance.choice(_NEW_WORDS)} \g<0>", label.text or "", count=1)
    scene.item.addprevious(twin)


def drop_other_item(scene: Scene) -> None:
    _remove(scene.neighbour())


def swap_items(scene: Scene) -> None:
    _swap(scene.item, scene.neighbour())


def drop_own_item(scene: Scene) -> None:
    _remove(scene.item)
    scene.is_gone = True


def replace_own_item(scene: Scene) -> None:
    item, twin = scene.item, scene.copy(scene.item)
    scene.rename(twin)
    item.addprevious(twin)
    _remove(item)
    scene.is_gone = True


def respell_label(scene: Scene) -> None:
    label = scene.label
    label.text = WORD.sub(lambda word: word[0].upper(), label.text or "")


def lengthen_label(scene: Scene) -> None:
    label = scene.label
    need(label is not scene.holder)
    label.text = (
        f"{(label.text or '').rstrip()} {scene.chance.choice(('(revised)', '(see note 2)', 'overall'))}"
    )


def add_footnote(scene: Scene) -> None:
    label = scene.label
    need(label is not scene.holder and not len(label))
    etree.SubElement(label, "sup").text = scene.chance.choice(("1", "*", "[a]"))


def add_wrapper(scene: Scene) -> None:
    inner = next(scene.holder.iterancestors("table", "ul", "ol"), scene.item)
    wrapper = etree.Element("div")
    inner.addprevious(wrapper)
    wrapper.append(inner)


def insert_column(scene: Scene) -> None:
    rows, own = scene.grid()
    for row in rows:
        row[own].addprevious(scene.copy(row[own]))
    _set_text(rows[0][own], scene.chance.choice(_NEW_WORDS))


def drop_other_column(scene: Scene) -> None:
    other = scene.other_column()
    for row in scene.grid()[0]:
        _remove(row[other])


def swap_columns(scene: Scene) -> None:
    (rows, own), other = scene.grid(), scene.other_column()
    for row in rows:
        _swap(row[own], row[other])


def drop_own_column(scene: Scene) -> None:
    rows, own = scene.grid()
    for row in rows:
        _remove(row[own])
    scene.is_gone = True


def replace_own_column(scene: Scene) -> None:
    insert_column(scene)
    drop_own_column(scene)


def mark_heading(scene: Scene) -> None:
    rows, own = scene.grid()
    _set_text(rows[0][own], text_of(rows[0][own]).upper() + "**")


def change_unit(scene: Scene) -> None:
    rows, own = scene.grid()
    unit = scene.chance.choice(("thousands", "million EUR", "per 100,000"))
    _set_text(rows[0][own], f"{text_of(rows[0][own])} ({unit})")
    scene.is_gone = True


def merge_cells(scene: Scene) -> None:
    left = scene.cell.getprevious()
    further = None if left is None else left.getprevious()
    need(further is not None and FIGURE.fullmatch(text_of(further)))
    assert further is not None
    assert left is not None
    need(not further.get("colspan") and not left.get("colspan"))
    further.set("colspan", "2")
    _remove(left)


def insert_table(scene: Scene) -> None:
    """With the same labels, and a caption of its own."""
    twin = scene.copy(scene.table)
    etree.strip_elements(twin, "caption")
    twin.insert(0, caption := etree.Element("caption"))
    caption.text = f"{scene.chance.choice(_NEW_WORDS)} district"
    scene.table.addprevious(twin)


def insert_untitled_table(scene: Scene) -> None:
    scene.table.addprevious(scene.copy(scene.table))


def insert_unrelated_table(scene: Scene) -> None:
    twin = scene.copy(scene.table)
    scene.rename(twin)
    scene.table.addprevious(twin)


def swap_tables(scene: Scene) -> None:
    table = scene.table
    others = list(table.itersiblings("table"))
    need(others and table.find("caption") is not None)
    _swap(table, others[0])


def drop_own_table(scene: Scene) -> None:
    _remove(scene.table)
    scene.is_gone = True


def add_release(scene: Scene) -> None:
    """A column or a row for the year after the figure's, which was the newest."""
    rows, own = scene.grid()
    row = scene.item
    for labels, label in ((list(rows[0]), rows[0][own]), ([each[0] for each in rows], row[0])):
        years = [int(text) for each in labels if YEAR.fullmatch(text := text_of(each))]
        if len(years) > 1 and text_of(label) == str(max(years)) and years.count(max(years)) == 1:
            is_column = label is rows[0][own]
            originals = [each[own] for each in rows] if is_column else [row]
            twins = [scene.copy(each) for each in originals]
            _set_text(twins[0] if is_column else twins[0][0], str(max(years) + 1))
            scene.successors = [text_of(twins[rows.index(row)] if is_column else twins[0][own])]
            for original, twin in zip(originals, twins, strict=True):
                (original.addprevious if years[0] > years[-1] else original.addnext)(twin)
            return
    raise NotApplicableError


def _times(number: str, zeros: int) -> str:
    """By a power of ten, in plain digits."""
    need(re.fullmatch(r"\d+|\d{1,3}(,\d{3})+", number))
    return number.replace(",", "") + "0" * zeros


def rescale_column(scene: Scene) -> None:
    """From thousands to units, with no word on it."""
    rows, own = scene.grid()
    zeros = scene.chance.choice((2, 3, 6))
    for cell in (row[own] for row in rows[1:]):
        rewrite(cell, lambda text: FIGURE.sub(lambda found: _times(found[0], zeros), text))
    scene.is_gone = True


def put_placeholder(scene: Scene) -> None:
    need(int(re.sub(r"[.,]\d{1,2}$|\D", "", scene.value)) >= 1000)
    code = scene.chance.choice(("0", "-999999", "-666666666", "-9999"))
    scene.holder.text = (scene.holder.text or "").replace(scene.value, code)
    scene.is_gone = True


def _invented(chance: Random) -> str:
    return "".join(chance.choice("bdgklprstvz") + chance.choice("aiou") for _ in range(3))


def add_invented_unit(scene: Scene) -> None:
    """A unit in a language for which there is no word list, and new figures under it."""
    rows, own = scene.grid()
    word = scene.chance.choice((" (%s)", ", %s", " %s")) % _invented(scene.chance)
    _set_text(rows[0][own], text_of(rows[0][own]) + word)
    for cell in (row[own] for row in rows[1:]):
        rewrite(cell, lambda text: FIGURE.sub(lambda found: scene.fresh(found[0], 0.5), text))
    scene.is_gone = True


def replace_title_word(scene: Scene) -> None:
    """The caption names another currency or group, and every figure is new."""
    caption = scene.table.find("caption")
    need(caption is not None and WORD.search(caption.text or ""))
    assert caption is not None
    caption.text = WORD.sub(_invented(scene.chance), caption.text or "", count=1)
    for cell in scene.table.iter("td"):
        rewrite(cell, lambda text: FIGURE.sub(lambda found: scene.fresh(found[0], 0.5), text))
    scene.is_gone = True


IN_ANY_TABLE = (
    *(new_figures, insert_item, insert_similar_item, drop_other_item, swap_items, drop_own_item),
    *(replace_own_item, respell_label, lengthen_label, insert_column, drop_other_column, swap_columns),
    *(drop_own_column, replace_own_column, mark_heading, change_unit, add_release),
    *(rescale_column, put_placeholder, add_invented_unit),
)
IN_PAGES = (
    *IN_ANY_TABLE,
    *(add_footnote, add_wrapper, merge_cells, insert_table, insert_untitled_table, insert_unrelated_table),
    *(swap_tables, drop_own_table, replace_title_word),
)
