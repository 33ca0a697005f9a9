"""Rewriting an XPath into one that selects the same nodes without walking a large table for each of them."""

import re
from collections import defaultdict
from functools import lru_cache

from taintcrawl.documents.model import Document, Element, TreeType

STRING = r"""(?:"[^"]*"|'[^']*')"""
_TABLES = "/html/body/table"
TABLE = rf"{_TABLES}(?:\[(?:\d+|@id\s*=\s*{STRING})\])?"
_PLACES = {"table": _TABLES, "tr": f"{_TABLES}/tr", "td": f"{_TABLES}/tr/td"}
# A path from the root starts the expression, or follows an opening bracket, a comma or an operator.
_FROM_ROOT = re.compile(
    rf"{STRING}|(?:(?:^|(?<=[(\[,|=+]))\s*//|^descendant-or-self::)(table|tr|td)(?![\w.:-])"
)
_ANY_DEPTH = re.compile(
    rf"{STRING}|({_TABLES}(?:\[[^][]*\])?)(?://|/descendant-or-self::\*/)(tr|td)(?![\w.:-])"
)
_CELL = r"(?:td|\*)(?:\[\d+\])?(?:/text\(\))?"
_EQUALS = rf"(?:{_CELL}|normalize-space\({_CELL}\))\s*=\s*({STRING})"
_SELF_EQUALS = rf"(?:\.|text\(\)|normalize-space\((?:\.|text\(\))?\))\s*=\s*({STRING})"
_MORE = rf"(?:\s+and\s+{_CELL}\s*=\s*{STRING})*"
BY_TEXT = re.compile(
    rf"{STRING}|(?P<tables>{TABLE})/tr"
    rf"(?P<test>\[\s*(?:{_EQUALS}{_MORE}|{_CELL}\[{_SELF_EQUALS}\])\s*\]|/td(?:\[\d+\])?\[\s*{_SELF_EQUALS}\s*\])"
)
_SIBLING_COUNT = re.compile(
    rf"{STRING}|(?<![\w)]\s)count\(((?:preceding|following)-sibling::[\w*]+)\) = (\d+)(?=[])]| and )"
)
_NTH_ROW = re.compile(rf"{STRING}|({_TABLES})/tr\[count\(preceding-sibling::\*\) = (\d+)\]")
_LAST_ROW = re.compile(rf"{STRING}|({_TABLES})/tr\[count\(following-sibling::\*\) = (\d+)\]")
_MOST_INDEXED_ROWS = 4000  # lxml takes time with the square of a variable's size


def shortened(document: Document, expression: str) -> tuple[str, dict[str, list[Element]]]:
    """The expression to run on the document's own tree, and its variables."""
    variables: dict[str, list[Element]] = {}

    def indexed(found: re.Match[str]) -> str:
        literal = next((group for group in found.groups()[2:] if group), None)
        if not literal or not (text := " ".join(literal[1:-1].split())):
            return found[0]
        tables = document.tree.xpath(found["tables"])
        rows = [row for row in document.view(_rows_by_text).get(text, ()) if row.getparent() in tables]
        # A further predicate counts within each table, and on a variable it would count across them.
        is_counted = found.string.startswith("[", found.end()) and len({row.getparent() for row in rows}) > 1
        if is_counted or len(rows) > _MOST_INDEXED_ROWS:
            return found[0]
        variables[name := f"rows{len(variables)}"] = rows
        return f"${name}{found['test']}"

    if document.tree_type is TreeType.CELLS:
        expression = BY_TEXT.sub(indexed, direct(expression))
    return without_counting(expression), variables


@lru_cache(maxsize=1024)
def direct(expression: str) -> str:
    """In a tree of plain tables, each tag has one place."""
    expression = _FROM_ROOT.sub(lambda found: _PLACES[found[1]] if found[1] else found[0], expression)
    expression = _ANY_DEPTH.sub(
        lambda found: found[1] + _PLACES[found[2]].removeprefix(_TABLES) if found[1] else found[0], expression
    )
    expression = _NTH_ROW.sub(
        lambda found: f"{found[1]}/*[{int(found[2]) + 1}]/self::tr" if found[1] else found[0], expression
    )
    return _LAST_ROW.sub(
        lambda found: f"{found[1]}/tr[last() - {found[2]}]" if found[1] else found[0], expression
    )


@lru_cache(maxsize=1024)
def without_counting(expression: str) -> str:
    """CSS's :last-child counts all the siblings of every row. It is enough to look for one."""

    def bounded(found: re.Match[str]) -> str:
        if not found[1] or found.string[found.start() - 1] not in "[(":
            return found[0]
        at_least = f"{found[1]}[{found[2]}] and " if int(found[2]) else ""
        return f"({at_least}not({found[1]}[{int(found[2]) + 1}]))"

    return _SIBLING_COUNT.sub(bounded, expression)


def _rows_by_text(document: Document) -> dict[str, list[Element]]:
    rows = defaultdict(list)
    for row in document.tree.iter("tr"):
        for text in {" ".join(text.split()) for text in row.itertext()}:
            rows[text].append(row)
    return rows
