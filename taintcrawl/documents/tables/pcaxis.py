"""PC-Axis (PX) files: keywords that describe a cube, and then its values in order."""

import re
from collections.abc import Iterator
from itertools import product
from math import prod

from taintcrawl.documents.model import UnreadableDocumentError
from taintcrawl.documents.tables.columns import Role
from taintcrawl.documents.tables.cubes import Category, Component, Observation, cube_grid
from taintcrawl.documents.tables.grid import Grid

_KEYWORD = re.compile(
    r'\s*([A-Z][A-Z0-9-]*)(\[[^]]*\])?(?:\(((?:"[^"]*"|[^")])*+)\))?\s*=((?:"[^"]*"|[^";])*+);'
)
_DATA = re.compile(r"\s*DATA\s*=")
_ITEM = re.compile(r'(?:"[^"]*"\s*)+')
_CELL = re.compile(r'"[^"]*"|[^\s,;"]+')
_Keywords = dict[tuple[str, ...], list[str]]  # by the keyword and what it is about


def is_pcaxis(source: str) -> bool:
    head = source[:100_000]
    return bool(_KEYWORD.match(head) and re.search(r"^(?:MATRIX|STUB|HEADING)\s*=", head, re.MULTILINE))


def grid(source: str) -> Grid:
    """In the file's main language."""
    keywords, cells = _parse(source)
    variables = [*keywords.get(("STUB",), ()), *keywords.get(("HEADING",), ())]
    categories = [_categories(keywords, each) for each in variables]
    if any(key[0] == "KEYS" for key in keywords):
        raise UnreadableDocumentError("a PC-Axis file with KEYS is not read: ask for the full table")
    if len(cells) != (size := prod(map(len, categories))):
        raise UnreadableDocumentError(f"corrupt PC-Axis file: {len(cells):,} values for {size:,} cells")
    times = [each for each in variables if ("TIMEVAL", each) in keywords]
    contents = next(
        (at for at, each in enumerate(variables) if [each] == keywords.get(("CONTVARIABLE",))), None
    )
    unit = "".join(keywords.get(("UNITS",), ()))

    def observations() -> Iterator[Observation]:
        for chosen, cell in zip(product(*categories), cells, strict=True):
            own = None if contents is None else keywords.get(("UNITS", chosen[contents].name))
            # A mark in quotes, such as "..", stands for a missing value. "-" is nil.
            yield (*chosen, Category("".join(own) if own else unit)), cell.strip('"')

    bases = (f"base period {each}" for each in keywords.get(("BASEPERIOD",), ()))
    other = Role.LABEL if times else None
    components = [Component(each, role=Role.PERIOD if each in times else other) for each in variables]
    return cube_grid(
        [*components, Component("unit", role=Role.UNIT)],
        observations(),
        "".join(keywords.get(("MATRIX",), ())),
        [*("".join(keywords.get((each,), ())) for each in ("TITLE", "DESCRIPTION")), *bases],
        [text for each in ("NOTE", "NOTEX") for text in keywords.get((each,), ())],
    )


def _parse(source: str) -> tuple[_Keywords, list[str]]:
    keywords: _Keywords = {}
    position = 0
    while not (data := _DATA.match(source, position)):
        if not (found := _KEYWORD.match(source, position)):
            line = source.count("\n", 0, position) + 2
            raise UnreadableDocumentError(
                f"corrupt PC-Axis file: line {line} is no keyword, and DATA is missing"
            )
        if not found[2]:
            keywords[(found[1], *_items(found[3] or ""))] = _items(found[4])
        position = found.end()
    return keywords, _CELL.findall(source[data.end() :].rstrip("\x1a"))


def _items(written: str) -> list[str]:
    """A long text is written in pieces, with no comma between them."""
    return ["".join(item.split('"')[1::2]).strip() for item in _ITEM.findall(written)]


def _categories(keywords: _Keywords, variable: str) -> list[Category]:
    names, codes = (keywords.get((each, variable), []) for each in ("VALUES", "CODES"))
    if not names:
        raise UnreadableDocumentError(f"corrupt PC-Axis file: the variable {variable!r} has no VALUES")
    return list(map(Category, codes if len(codes) == len(names) else [""] * len(names), names))
