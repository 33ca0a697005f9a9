"""Every triple of a document."""

from collections.abc import Mapping

from taintcrawl.catalogue.metadata.graph import Graph
from taintcrawl.catalogue.metadata.linked_data import read_json_ld, read_microdata
from taintcrawl.catalogue.metadata.meta_tags import read_meta_tags
from taintcrawl.catalogue.metadata.xml_formats import RDF_ROOT, read_feed, read_plain_xml, read_rdf_xml
from taintcrawl.catalogue.outline import kind_of
from taintcrawl.catalogue.schemas import Schema
from taintcrawl.documents.model import Document


def read_metadata(document: Document, schemas: Mapping[str, Schema]) -> Graph:
    graph, kind = Graph(document.url), kind_of(document)
    if kind == "html":
        read_meta_tags(document, graph, schemas)
        read_json_ld(document, graph)
        read_microdata(document, graph)
    elif kind == "pdf":
        from taintcrawl.catalogue.metadata.pdf import read_pdf_metadata

        read_pdf_metadata(document.data, graph)
    elif kind == "feed":
        read_feed(document.tree, graph)
        if document.tree.tag == RDF_ROOT:
            read_rdf_xml(document.tree, graph)
    else:
        for root in document.tree.iter(RDF_ROOT):
            read_rdf_xml(root, graph)
        read_plain_xml(document.tree, graph, schemas)
    return graph
