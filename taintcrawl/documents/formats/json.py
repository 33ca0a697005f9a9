"""JSON. Its tables are JSON-stat and SDMX cubes, or lists of records."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from taintcrawl.documents.jsondata import json_tree, parse_json
from taintcrawl.documents.links import record_links
from taintcrawl.documents.model import Document, Format, Kind, TreeType, UnreadableDocumentError
from taintcrawl.documents.sniff import Body
from taintcrawl.documents.tables.grid import Grid


def _read(body: Body) -> Document | None:
    if Kind.JSON not in body.text_kinds:
        return None
    value = parse_json(body.source)
    return replace(body.document(JSON, partial(json_tree, value)), json=value)


def _grids(document: Document) -> Iterable[Grid]:
    from taintcrawl.documents.tables import jsonstat, records
    from taintcrawl.documents.tables.sdmx import json as sdmx

    try:
        cubes = [*jsonstat.grids(document.json), *sdmx.grids(document.json)]
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise UnreadableDocumentError(f"corrupt JSON-stat or SDMX data: {error!r}") from None
    return cubes or records.grids(document.json)


JSON = Format(
    kind=Kind.JSON,
    read=_read,
    grids=_grids,
    text=lambda document: document.source,
    links=record_links,
    tree_type=TreeType.JSON,
)
