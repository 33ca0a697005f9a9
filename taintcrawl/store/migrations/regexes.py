"""The part of an upgrade that lets stored regexes keep their meaning; see directives/kept.py.

A step calls it whenever its release adds an argument name or a selector prefix.
"""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

import msgspec
from sqlalchemy import Connection, Row, TableClause, column, select, table

from taintcrawl.directives.kept import as_regex
from taintcrawl.directives.model import Directive
from taintcrawl.store.sql import to_json

_DIRECTIVES = table("directives", *map(column, ("id", "holder", "key", "spec", "version")))
_TAINTS = table("taints", column("id"), column("evidence"))
_KEPT = table("kept_regexes", column("title"), column("regexes"))
_SELECTOR_FIELDS = ("follows", "extracts", "ignores", "scope", "date")
_NAMED = re.compile(r"([A-Za-z][A-Za-z_ -]*?) *\d*\s*=")
_PREFIXED = re.compile(r"([A-Za-z][\w-]*)\s*:")
_BATCH = 2000


def keep_regexes(connection: Connection, *, names: Collection[str], prefixes: Collection[str]) -> None:
    """`names` and `prefixes` are those of the format that is left behind. The new ones need no list."""

    def could_be_taken_over(selector: str) -> bool:
        if named := _NAMED.match(selector):
            return named[1].lower() not in names
        return bool(_PREFIXED.match(selector)) and selector.partition(":")[0].lower() not in prefixes

    def respell(spec: dict[str, Any], found: set[str]) -> dict[str, Any]:
        def keep(selector: str) -> str:
            if not could_be_taken_over(selector):
                return selector
            found.add(selector)
            return as_regex(selector)

        if steps := spec.get("steps"):
            kept_steps = (
                each | {"argument": keep(each["argument"])} if each["name"] == "follow" else each
                for each in steps
            )
            spec = spec | {"steps": list(kept_steps)}
        return spec | {
            field: keep(value) if isinstance(value, str) else list(map(keep, value))
            for field in _SELECTOR_FIELDS
            if (value := spec.get(field))
        }

    kept: dict[str, set[str]] = defaultdict(set)
    for row in _rows(connection, _DIRECTIVES):
        old, found = json.loads(row.spec), set[str]()
        if (new := respell(old, found)) != old:
            key = msgspec.convert(new, Directive).key()
            _update(connection, _DIRECTIVES, row.id, spec=to_json(new), key=key, version=row.version + 1)
        if found:
            kept[row.holder] |= found
    for row in _rows(connection, _TAINTS):
        old = json.loads(row.evidence)
        new = old | {part: respell(old[part], set()) for part in ("directive", "repair") if old.get(part)}
        if new != old:
            _update(connection, _TAINTS, row.id, evidence=to_json(new))
    for title, regexes in connection.execute(select(_KEPT)):
        kept[title].update(json.loads(regexes))
    connection.execute(_KEPT.delete())
    if kept:
        rows = [{"title": title, "regexes": to_json(sorted(each))} for title, each in kept.items()]
        connection.execute(_KEPT.insert(), rows)


def _rows(connection: Connection, of: TableClause) -> Iterator[Row[Any]]:
    last = 0
    while rows := connection.execute(select(of).where(of.c.id > last).order_by(of.c.id).limit(_BATCH)).all():
        yield from rows
        last = rows[-1].id


def _update(connection: Connection, of: TableClause, row_id: int, **values: object) -> None:
    connection.execute(of.update().where(of.c.id == row_id).values(values))
