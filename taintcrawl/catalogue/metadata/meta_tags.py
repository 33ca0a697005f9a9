"""`<meta>` and `<link>`: Dublin Core, e-GMS and other schemas, OpenGraph, and HTML's own names."""

import re
from collections.abc import Mapping

from pyoxigraph import Literal, NamedNode

from taintcrawl.catalogue.iris import DCTERMS, OG, XHTML
from taintcrawl.catalogue.metadata.graph import Graph, literal
from taintcrawl.catalogue.schemas import Schema, properties_of
from taintcrawl.documents.links import base_url
from taintcrawl.documents.model import Document, Element

_OWN_NAMES = ("description", "keywords", "author")
_OPEN_GRAPH_TYPES = ("article", "book", "profile", "music", "video")
_DCMI_NAMES = "Box DCMIType DDC IMT ISO3166 ISO639-2 ISO639-3 LCC LCSH MESH NLM Period Point RFC1766 RFC3066"
_DCMI_SCHEMES = {name.lower(): name for name in f"{_DCMI_NAMES} RFC4646 RFC5646 TGN UDC URI W3CDTF".split()}
_UNKNOWN_SCHEME = "urn:taintcrawl:scheme:"


def read_meta_tags(document: Document, graph: Graph, known: Mapping[str, Schema]) -> None:
    tree, page, base = document.tree, graph.document, document.view(base_url)
    schemas = {**known, **_declared_schemas(tree, known)}
    graph.add(page, XHTML + "title", literal(tree.findtext("head/title") or tree.findtext("body/title")))
    graph.add(page, XHTML + "language", literal(_language(tree)))
    for meta in tree.iter("meta"):
        for name in dict.fromkeys(f"{meta.get('name', '')} {meta.get('property', '')}".split()):
            for predicate in properties_of(name, schemas) or _other_properties(name.lower()):
                graph.add(page, predicate, _value(meta, graph, schemas, base))
    for link in tree.iter("link"):
        for name in link.get("rel", "").split():
            if not name.lower().startswith("schema."):
                for predicate in properties_of(name, schemas):
                    graph.add(page, predicate, graph.resource(link.get("href", ""), base))


def _declared_schemas(tree: Element, known: Mapping[str, Schema]) -> dict[str, Schema]:
    """`<link rel="schema.X" href="…">` gives a prefix its namespace."""
    by_namespace = {_loosely(schema.namespace): schema for schema in known.values()}
    declared = {}
    for link in tree.iter("link"):
        relation, namespace = link.get("rel", "").strip().lower(), link.get("href", "").strip()
        if not relation.startswith("schema.") or not re.match(r"https?://|urn:", namespace):
            continue
        prefix = relation.removeprefix("schema.")
        if schema := by_namespace.get(_loosely(namespace)):
            declared[prefix] = schema
        # Many pages link a well-known prefix to its manual, or to an old version.
        elif not (prefix in known and re.search(f"{re.escape(prefix)}|dublin|govtalk", namespace.lower())):
            declared[prefix] = Schema(namespace if namespace.endswith(("/", "#", ":")) else namespace + "#")
    return declared


def _loosely(namespace: str) -> str:
    return namespace.lower().partition(":")[2].rstrip("/#")


def _other_properties(name: str) -> list[str]:
    prefix, _, rest = name.partition(":")
    if prefix == "og" and rest:
        return [OG + rest]
    if prefix in _OPEN_GRAPH_TYPES and rest:
        return [f"http://ogp.me/ns/{prefix}#{rest}"]
    return [XHTML + name] if name in _OWN_NAMES else []


def _language(element: Element) -> str | None:
    return element.get("xml:lang") or element.get("lang")


def _value(
    meta: Element, graph: Graph, schemas: Mapping[str, Schema], base: str
) -> NamedNode | Literal | None:
    content, scheme = meta.get("content", ""), meta.get("scheme", "").strip()
    datatype = _scheme_iri(scheme, schemas) if scheme else None
    if datatype == DCTERMS + "URI":
        return graph.resource(content, base) or literal(content)
    return literal(content, _language(meta), datatype)


def _scheme_iri(scheme: str, schemas: Mapping[str, Schema]) -> str:
    if re.match(r"https?://", scheme):
        return scheme
    prefix, _, name = scheme.replace(":", ".").partition(".")
    schema = schemas.get(prefix.lower()) if name else None
    name = "".join((name if schema else scheme).split())
    if dcmi := _DCMI_SCHEMES.get(name.lower().partition("/")[0]):
        return DCTERMS + dcmi
    return (schema.namespace if schema else _UNKNOWN_SCHEME) + name.replace("/", "-")
