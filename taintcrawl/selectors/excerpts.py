"""A path that picks its rows by a cell's text, or from either end, needs only those rows as a tree."""

import re

from taintcrawl.documents.model import Document, TreeType
from taintcrawl.documents.plain_tables import PlainTable, cell_count, is_tidy, tree_of
from taintcrawl.selectors.select import xpath_of
from taintcrawl.selectors.shortcuts import BY_TEXT, STRING, TABLE, direct
from taintcrawl.selectors.syntax import Selector
from taintcrawl.selectors.xpath import html_form

LARGE = 1_000_000  # cells. A smaller tree is built once, and serves every directive.
_EDGE = 30  # rows at each end
_NEAR = 5  # rows on each side, which bear witness to a figure
_AT_AN_EDGE = re.compile(rf"{TABLE}/(?:tr\[(?:[12]?\d|last\(\)(?: ?- ?1?\d)?)\]|\*\[[12]?\d\]/self::tr)")
_LEAVES_ITS_ROW = re.compile(
    r"\b(?:tr|id)\b|\.\.|(?<![\w\])*.])/|//|ancestor|parent|(?:following|preceding)::|sibling::(?!td\b)"
)


def excerpt_for(document: Document, selector: Selector) -> Document:
    """A document in which the selector finds the same: of a large file, a few rows if that is sure."""
    if document.tree_type is not TreeType.CELLS or selector.kind not in ("xpath", "css"):
        return document
    tables = document.view(_large_tables)
    texts = _texts_sought(direct(html_form(xpath_of(document, selector)))) if tables else None
    if texts is None:
        return document
    untidy = document.view(_untidy_rows)
    kept = [_with_rows_near(table, texts, rows) for table, rows in zip(tables, untidy, strict=True)]
    return document.with_tree(tree_of(kept))


def _large_tables(document: Document) -> list[PlainTable]:
    assert document.format.plain_tables
    tables = document.format.plain_tables(document)
    return tables if cell_count(tables) > LARGE else []


def _untidy_rows(document: Document) -> list[list[int]]:
    tables = document.view(_large_tables)
    return [[at for at, row in enumerate(table.rows) if not is_tidy(row)] for table in tables]


def _texts_sought(expression: str) -> set[str] | None:
    """None unless each row that the path comes to has one of these in a cell, or stands at an edge."""
    texts = set()

    def without_test(found: re.Match[str]) -> str:
        if not found["test"]:
            return found[0]
        texts.add(" ".join(next(filter(None, found.groups()[2:]))[1:-1].split()))
        return "row"

    rest = re.sub(STRING, "''", _AT_AN_EDGE.sub("row", BY_TEXT.sub(without_test, expression)))
    rest = re.sub(r"td\[count\(\w+-sibling::\*\)", "td[", rest)  # CSS's :nth-child
    return texts if "row" in rest and "" not in texts and not _LEAVES_ITS_ROW.search(rest) else None


def _with_rows_near(table: PlainTable, texts: set[str], untidy: list[int]) -> PlainTable:
    rows = table.rows
    found = [at for at, row in enumerate(rows) if not texts.isdisjoint(row)] + untidy if texts else []
    kept = {near for at in found for near in range(at - _NEAR, at + _NEAR + 1)}
    kept.update(range(_EDGE), range(len(rows) - _EDGE, len(rows)))
    return table._replace(rows=[rows[at] for at in sorted(kept) if 0 <= at < len(rows)])
