"""JSON-LD and microdata. No context is ever fetched."""

import json
import re
from contextlib import suppress
from typing import Any

from pyoxigraph import RdfFormat, parse

from taintcrawl.catalogue.iris import SCHEMA, as_iri, local_part
from taintcrawl.catalogue.metadata.graph import Graph
from taintcrawl.documents.links import base_url
from taintcrawl.documents.model import Document

_SCHEMA_ORG = re.compile(r"https?://(?:www\.)?schema\.org\b")
_SCHEMA_CONTEXT = {"@vocab": SCHEMA, "schema": SCHEMA, "id": "@id", "type": "@type"} | {
    name: {"@type": "@id"} for name in ("url", "sameAs", "image", "logo", "license", "mainEntityOfPage")
}
_WRAPPING = re.compile(
    r"^\s*(?://|/\*)?\s*(?:<!--|<!\[CDATA\[)(?:\s*\*/)?|(?://|/\*)? ?(?:-->|\]\]>)(?: ?\*/)?\s*$"
)


def read_json_ld(document: Document, graph: Graph) -> None:
    for script in document.tree.iter("script"):
        if script.get("type", "").partition(";")[0].strip().lower() == "application/ld+json":
            with suppress(ValueError, RecursionError):  # one broken block must not cost the page
                data = json.loads(_WRAPPING.sub("", script.text or ""), strict=False)
                _merge(_offline(data), document, graph)


def read_microdata(document: Document, graph: Graph) -> None:
    if not document.tree.xpath("boolean(//*[@itemscope])"):
        return  # extruct takes most of a second to import
    from extruct.w3cmicrodata import MicrodataExtractor

    with suppress(ValueError, RecursionError):
        items = MicrodataExtractor().extract(document.source.encode(), document.view(base_url))
        _merge([_as_json_ld(item, SCHEMA) for item in items], document, graph)


def _merge(data: Any, document: Document, graph: Graph) -> None:
    base = as_iri(document.view(base_url))
    graph.merge(parse(json.dumps(data), RdfFormat.JSON_LD, base_iri=base, lenient=True))


def _offline(value: Any) -> Any:
    if isinstance(value, list):
        return [_offline(each) for each in value]
    if not isinstance(value, dict):
        return value
    kept = ((key, each) for key, each in value.items() if key != "@import")
    return {key: _local_context(each) if key == "@context" else _offline(each) for key, each in kept}


def _local_context(context: Any) -> Any:
    """A stand-in for schema.org's. Another remote one is empty, so only its own terms are lost."""
    if isinstance(context, list):
        return [_local_context(each) for each in context]
    if isinstance(context, str):
        return _SCHEMA_CONTEXT if _SCHEMA_ORG.match(context.strip()) else {}
    return _offline(context)


def _as_json_ld(item: Any, vocabulary: str) -> Any:
    if isinstance(item, list):
        return [_as_json_ld(each, vocabulary) for each in item]
    if not isinstance(item, dict):
        return item
    types = item.get("type", [])
    types = [each for each in ([types] if isinstance(types, str) else types) if "://" in each]
    if types:
        vocabulary = types[0].removesuffix(local_part(types[0]))
    node = {"@type": types} | ({"@id": item["id"]} if item.get("id") else {})
    for name, value in item.get("properties", {}).items():
        node[name if "://" in name else vocabulary + name] = _as_json_ld(value, vocabulary)
    return node
