"""RDF/XML, which RSS 1.0 and XMP are too; RSS 2.0 and Atom; and Dublin Core in any other XML."""

import copy
import io
import time
from collections.abc import Mapping
from typing import Any

from lxml import etree
from pyoxigraph import NamedNode, RdfFormat, parse

from taintcrawl.catalogue.iris import DC, DCTERMS, RDF, RSS
from taintcrawl.catalogue.metadata.graph import Graph, Resource, literal
from taintcrawl.catalogue.schemas import Schema
from taintcrawl.documents.markup import local_name, parse_html
from taintcrawl.documents.model import Element
from taintcrawl.documents.text import visible_text

RDF_ROOT = f"{{{RDF}}}RDF"
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_FEED_TEXTS = {"title": "title", "subtitle": "description", "summary": "description", "rights": "rights"}


def read_rdf_xml(root: Element, graph: Graph) -> None:
    """The parser gets the tree written out again, with no DTD and no entity left in it."""
    root = copy.deepcopy(root)
    for element in root.iter("*"):
        for name in ("about", "resource", "parseType", "ID"):  # RDF of 1999 left these without a namespace
            if name in element.attrib:
                element.set(f"{{{RDF}}}{name}", element.attrib.pop(name, ""))
    source = etree.tostring(root, encoding="utf-8", with_tail=False)
    graph.merge(parse(source, RdfFormat.RDF_XML, base_iri=graph.document.value, lenient=True))


def read_feed(root: Element, graph: Graph) -> None:
    """In the terms of RSS 1.0 and Dublin Core, so that one query serves every kind of feed."""
    import feedparser

    # Always a stream: feedparser takes a string for a URL to fetch, or a file to open.
    source = io.BytesIO(etree.tostring(root, encoding="utf-8"))
    headers = {"content-location": graph.url, "content-type": "application/xml; charset=utf-8"}
    parsed = feedparser.parse(
        source, response_headers=headers, sanitize_html=False, resolve_relative_uris=False
    )
    _add_record(graph, graph.document, "channel", parsed.feed)
    for entry in parsed.entries:
        item = graph.resource(entry.get("link", "")) or graph.blank()
        item = graph.blank() if item == graph.document else item
        graph.add(graph.document, DCTERMS + "hasPart", item)
        _add_record(graph, item, "item", entry)


def _add_record(graph: Graph, subject: Resource, kind: str, record: Any) -> None:
    fields = dict(record)  # feedparser's own mapping answers some missing keys with others
    graph.add(subject, RDF + "type", NamedNode(RSS + kind))
    graph.add(subject, RSS + "link", literal(fields.get("link")))
    for field, element in _FEED_TEXTS.items():
        text = fields.get(field)
        if text and "html" in fields.get(f"{field}_detail", {}).get("type", "html"):
            text = visible_text(parse_html(text))
        graph.add(subject, DC + element, literal(text))
    for field, element in (("id", "identifier"), ("language", "language"), ("publisher", "publisher")):
        graph.add(subject, DC + element, literal(fields.get(field)))
    for field, element in (("authors", "creator"), ("contributors", "contributor")):
        for person in fields.get(field, ()):
            graph.add(subject, DC + element, literal(person.get("name") or person.get("email")))
    for tag in fields.get("tags", ()):
        graph.add(subject, DC + "subject", literal(tag.get("term")))
    for field, term in (("updated_parsed", "modified"), ("published_parsed", "issued")):
        if moment := fields.get(field):
            date = literal(time.strftime("%Y-%m-%dT%H:%M:%SZ", moment), datatype=DCTERMS + "W3CDTF")
            graph.add(subject, DCTERMS + term, date)
            graph.add(subject, DC + "date", date)


def read_plain_xml(root: Element, graph: Graph, schemas: Mapping[str, Schema]) -> None:
    for namespace in dict.fromkeys(schema.namespace for schema in schemas.values()):
        for element in root.iter(f"{{{namespace}}}*"):
            if not len(element) and next(element.iterancestors(RDF_ROOT), None) is None:
                predicate = namespace + local_name(str(element.tag))
                graph.add(graph.document, predicate, literal(element.text, element.get(_XML_LANG)))
