"""Replays figures through page histories: python -m benchmarks.figures.replay [FOLDER] [-v]

FOLDER holds `values.json` and `series/`. Each figure is followed from the first suggestion for its place,
and again from its given XPath. After a taint a person accepts a right value, applies a right repair, or
makes a new directive.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.figures.checks import URL, Checked, Checker, Result, Version, summary
from taintcrawl.authoring.suggestions import place_read, suggest_directives
from taintcrawl.directives.format import format_selector
from taintcrawl.directives.model import Directive
from taintcrawl.documents.text import collapse
from taintcrawl.selectors.select import node_text, select_nodes
from taintcrawl.selectors.syntax import parse_selector

HISTORIES = Path(__file__).resolve().parents[3] / "shared" / "data" / "histories"
Maker = Callable[[Version, dict[str, Any]], Directive | None]


def _plain(text: str) -> str:
    return collapse(text).strip("*#")


def _saved(path: Path) -> Version:
    """A saved page has lost its Content-Type, which overrules a wrong charset in its <meta>."""
    body = path.read_bytes()
    is_utf8 = body.decode(errors="replace").encode() == body
    return Version(body, "text/html; charset=utf-8" if is_utf8 else "text/html")


def _shown(version: Version, known: dict[str, Any]) -> list[Any]:
    return select_nodes(version.document, parse_selector(known["xpath"]), browser_first=True)


def from_xpath(version: Version, known: dict[str, Any]) -> Directive | None:
    """Only for a figure that is an element of its own."""
    texts = [_plain(node_text(version.document, node)) for node in _shown(version, known)]
    return Directive(URL, extracts=(known["xpath"],)) if texts == [known["value"]] else None


def from_suggest(version: Version, known: dict[str, Any]) -> Directive | None:
    """As a person would, who reads each suggestion's context, and gives `--near` if none is the right one."""
    document, (element, *_) = version.document, _shown(version, known)

    def words(each: Any) -> str:
        return re.sub(r"\s", "", "".join(each.itertext()))[:200]

    def around(each: Any) -> Any:
        """The given path is of the browser's tree, so two elements can only be compared by their text."""
        return next(part for part in (each, *each.iterancestors()) if re.search(r"[^\W\d]{3}", words(part)))

    def is_given(found: Any) -> bool:
        """The figure may stand in one of the many spans that an editor leaves in the given paragraph."""
        given = words(around(element))
        return words(around(found))[:40] == given[:40] or given in map(words, found.iterancestors("p", "li"))

    for near in ("", *re.findall(r"[^\W\d]{3,}", " ".join(around(element).itertext()))[:1]):
        for suggestion in suggest_directives(document, Directive(URL), known["value"], near):
            found = place_read(document, suggestion.directive)
            if found and found.element is not None and is_given(found.element):
                return suggestion.directive
    return None


def _follow(folder: Path, figure: dict[str, Any], make: Maker) -> Iterator[tuple[Result | None, str]]:
    checker = Checker()
    last: Checked | None = None
    for known in figure["versions"]:
        version = _saved(folder / "series" / figure["series"] / known["file"])
        where = f"{figure['series']} {figure['name']} {known['file']}"
        directive = None
        if last and known["file"] not in figure.get("left_out", ()):
            checked = checker.check(last.stored, version)
            result = checked.result(
                known["value"] and (lambda text, right=known["value"]: _plain(text) == right)
            )
            selector = format_selector(last.stored.directive)
            seen = f"{checked.values} {checked.problem} {checked.repair_reads}"
            yield (
                result,
                f"{where} {selector}: {known['value']}; {seen}",
            )
            if result is Result.RIGHT:
                last = checked
                continue
            directive = {Result.NEEDLESS_HOLD: last.stored.directive, Result.REPAIRED: checked.repair}.get(
                result
            )
        if known["value"] is None:
            return
        directive = directive or make(version, known)
        if directive is None and make is from_suggest:
            yield None, f"{where}: no suggestion for {known['value']}"
        last = checker.start(replace(directive), version) if directive else None


def replay(folder: Path, make: Maker) -> tuple[Counter[Result], list[str], int]:
    """The results, a line on each that is not a right value, and how often no directive could be made."""
    outcomes = [
        each
        for figure in json.loads((folder / "values.json").read_text())
        for each in _follow(folder, figure, make)
    ]
    notes = [f"{result or 'no directive'}: {note}" for result, note in outcomes if result is not Result.RIGHT]
    counts = Counter(result for result, _ in outcomes if result)
    return counts, notes, len(outcomes) - counts.total()


def main() -> None:
    folder = next((Path(each) for each in sys.argv[1:] if each != "-v"), HISTORIES)
    for name, make in (("suggested", from_suggest), ("given XPaths", from_xpath)):
        counts, notes, unmade = replay(folder, make)
        print(*notes * ("-v" in sys.argv), f"{summary(name, counts)}; no directive {unmade} times", sep="\n")


if __name__ == "__main__":
    main()
