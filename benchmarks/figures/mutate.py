"""Mutates real pages and files: python -m benchmarks.figures.mutate [COUNT] [SEED] [-v]

Each trial picks a figure, makes a directive for it (the first suggestion, or an XPath that counts), gives
the page new figures and one mutation, and checks it.
"""

import csv
import io
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from random import Random

from lxml import etree

from benchmarks.figures import mutations
from benchmarks.figures.checks import URL, Checker, Result, Version, summary
from benchmarks.figures.mutations import FIGURE, WORD, Element, NotApplicableError, Scene, nudged, text_of
from taintcrawl.authoring.suggestions import suggest_directives
from taintcrawl.directives.format import format_selector
from taintcrawl.directives.model import Directive
from taintcrawl.documents.parse import parse_document

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
_PAGES = ("pages/*.html", "series/*/01.html", "histories/series/*/01.html", "histories/series/*/09.html")
_FILES = {
    "destatis-61111-0002.csv": ";",
    "eurostat-tps00001.tsv": "\t",
    "worldbank-population.csv": ",",
    "esri-gdp-growth.csv": ",",
    "bls-cu-data.txt": "\t",
}
_MOST_ROWS = 40  # of a table, so that 10,000 trials take minutes
_PER_FIGURE = 12


@dataclass(frozen=True)
class Source:
    name: str
    tree: Element  # for a file, its cells as a table
    write: Callable[[Element], Version]
    is_page: bool = True


def _write_page(tree: Element) -> Version:
    return Version(etree.tostring(tree, method="html", encoding="utf-8"), "text/html; charset=utf-8")


def _cells(tree: Element) -> list[list[str]]:
    return [[text_of(cell) for cell in row] for row in tree.iter("tr")]


def _write_text(tree: Element, delimiter: str) -> Version:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(_cells(tree))
    return Version(text.getvalue().encode(), "text/csv; charset=utf-8")


def _as_table(rows: list[list[str]]) -> Element:
    table = etree.Element("table")
    for texts in rows[:_MOST_ROWS]:
        while texts and not texts[-1] and len(list(filter(None, texts))) < 3:
            texts = texts[:-1]
        row = etree.SubElement(table, "tr")
        for text in texts if len(list(filter(None, texts))) > 2 else [" ".join(filter(None, texts))]:
            etree.SubElement(row, "td").text = text
    return table


@cache
def sources() -> list[Source]:
    found = []
    for path in sorted(path for pattern in _PAGES for path in DATA.glob(pattern)):
        tree = deepcopy(parse_document(path.read_bytes(), "text/html", URL).tree)
        etree.strip_elements(tree, "script", "style", "meta", "svg", "select", etree.Comment, with_tail=False)
        for table in tree.iter("table"):
            for row in table.xpath("tr|*/tr")[_MOST_ROWS:]:
                row.getparent().remove(row)
        found.append(Source(str(path.relative_to(DATA)), tree, _write_page))
    for name, mark in _FILES.items():
        text = parse_document((DATA / "files" / name).read_bytes(), "text/csv", URL).source
        table = _as_table(list(csv.reader(io.StringIO(text), delimiter=mark)))
        found.append(Source(name, table, lambda tree, mark=mark: _write_text(tree, mark), is_page=False))
    return [source for source in found if _figures(source.tree)]


def _figures(tree: Element) -> list[Element]:
    """Elements whose own text has a figure: alone in a cell or a card, or in a sentence."""
    found = []
    for element in tree.iter("td", "p", "li", "span", "strong", "b", "div", "dd"):
        text = (element.text or "").strip()
        cell = next((each for each in (element, *element.iterancestors()) if each.tag == "td"), None)
        if FIGURE.fullmatch(text):
            is_figure = cell is None or cell.getprevious() is not None
        else:
            # A grouped number in a sentence counts something. Others are mostly clauses and addresses.
            first = FIGURE.search(text)
            is_figure = bool(first and re.fullmatch(r"\d{1,3}(,\d{3})+", first[0]) and WORD.search(text))
        found += [element] if is_figure else []
    return found


def _give_own_value(tree: Element, holder: Element, chance: Random) -> str | None:
    """A nearby value that stands nowhere else, so that whoever reads it has found the figure."""
    old, everything = FIGURE.search(holder.text or ""), "\n".join(tree.itertext())
    for share in (0.02, 0.02, 0.05, 0.05, 0.1, 0.1, 0.2) if old else ():
        if old and not re.search(
            rf"(?<![\d.,]){re.escape(new := nudged(old[0], chance, share))}(?!\d)", everything
        ):
            holder.text = FIGURE.sub(new, holder.text or "", count=1)
            return new
    return None


def _directive(
    source: Source, tree: Element, holder: Element, value: str, is_counted: bool
) -> Directive | None:
    document = source.write(tree).document
    if not is_counted:
        return next((each.directive for each in suggest_directives(document, Directive(URL), value)), None)
    same = [each for each in document.tree.iter(str(holder.tag)) if text_of(each) == value]
    return Directive(URL, extracts=(same[0].getroottree().getpath(same[0]),)) if same else None


def trials(count: int, seed: int) -> Iterator[tuple[Result, str, str]]:
    """For each trial its result, its mutation, and a line that describes it."""
    chance, checker = Random(seed), Checker()
    # A page with one figure must not count as much as a page of tables.
    weights = [min(len(_figures(source.tree)), 12) for source in sources()]
    while True:
        (source,) = chance.choices(sources(), weights)
        tree = deepcopy(source.tree)
        holder = chance.choice(_figures(tree))
        value = _give_own_value(tree, holder, chance)
        directive = value and _directive(source, tree, holder, value, chance.random() < 0.5)
        if not directive or (first := checker.start(directive, source.write(tree))).values != (value,):
            continue  # such as a hidden figure
        kinds = mutations.IN_PAGES if source.is_page else mutations.IN_ANY_TABLE
        for mutation in chance.sample(kinds, _PER_FIGURE):
            with suppress(NotApplicableError):
                changed, scene = _mutated(tree, holder, mutation, chance)
                checked = checker.check(first.stored, source.write(changed))
                right = [scene.value, *scene.successors]
                if scene.successors and not directive.extracts:
                    right = (
                        scene.successors if "latest" in (*directive.rows, *directive.columns) else right[:1]
                    )
                result = checked.result(None if scene.is_gone else right.__contains__)
                seen = (
                    f"{checked.values} {checked.problem} {checked.repair and format_selector(checked.repair)}"
                )
                yield (
                    result,
                    mutation.__name__,
                    f"{source.name} {format_selector(directive)[-90:]}: {value} to {right}; {seen}",
                )
                if not (count := count - 1):
                    return


def _mutated(
    tree: Element, holder: Element, mutation: Callable[[Scene], None], chance: Random
) -> tuple[Element, Scene]:
    changed = deepcopy(tree)
    own = next(islice(changed.iter(), list(tree.iter()).index(holder), None))
    if chance.random() < 0.7:
        for other in _figures(changed):
            other.text = FIGURE.sub(lambda found: nudged(found[0], chance, 0.03), other.text or "", count=1)
    value = _give_own_value(changed, own, chance)
    mutations.need(value)
    scene = Scene(own, str(value), chance)
    mutation(scene)
    return changed, scene


def main() -> None:
    count, seed = [*(int(each) for each in sys.argv[1:] if each != "-v"), None, None][:2]
    by_mutation: dict[str, Counter[Result]] = defaultdict(Counter)
    for result, mutation, note in trials(count or 10_000, seed or 0):
        by_mutation[mutation][result] += 1
        if "-v" in sys.argv and result not in (Result.RIGHT, Result.REPAIRED, Result.GONE):
            print(f"{result}: {mutation}: {note}", flush=True)
    for mutation, counts in sorted(by_mutation.items()):
        print(summary(mutation, counts))
    total = sum(by_mutation.values(), Counter[Result]())
    print(summary("all", total))
    share = (total[Result.RIGHT] + total[Result.REPAIRED]) / (total.total() - total[Result.GONE])
    print(f"a right value or repair in {share:.1%} of the trials that left the figure")


if __name__ == "__main__":
    main()
