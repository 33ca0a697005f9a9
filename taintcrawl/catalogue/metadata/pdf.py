"""A PDF's information dictionary and its XMP packet."""

import io
import logging
import re
from contextlib import suppress

import pypdf
from lxml import etree

from taintcrawl.catalogue.iris import DC, DCTERMS, PDF, RDF, XMP
from taintcrawl.catalogue.metadata.graph import Graph, literal
from taintcrawl.catalogue.metadata.xml_formats import RDF_ROOT, read_rdf_xml
from taintcrawl.documents.markup import xml_parser
from taintcrawl.documents.model import Element

logging.getLogger("pypdf").setLevel(logging.CRITICAL)

_TEXTS = {
    "/Title": DC + "title",
    "/Author": DC + "creator",
    "/Subject": DC + "description",
    "/Keywords": PDF + "Keywords",
    "/Creator": XMP + "CreatorTool",
    "/Producer": PDF + "Producer",
}
_DATES = {"/CreationDate": DCTERMS + "created", "/ModDate": DCTERMS + "modified"}
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)?(\d\d)?")


def read_pdf_metadata(data: bytes, graph: Graph) -> None:
    # PDFium has read this file, so it is a document. pypdf meets damage with errors of many kinds.
    with suppress(Exception):
        reader = pypdf.PdfReader(io.BytesIO(data))
        with suppress(Exception):
            _read_information(reader, graph)
        packet = reader.root_object["/Metadata"].get_object().get_data()  # type: ignore[union-attr]
        for root in etree.fromstring(packet.strip(b"\0 \r\n"), xml_parser()).iter(RDF_ROOT):
            read_rdf_xml(_flattened(root), graph)


def _read_information(reader: pypdf.PdfReader, graph: Graph) -> None:
    information = reader.metadata or pypdf.DocumentInformation()
    for key in information:
        if not isinstance(text := information[key], str):
            continue
        if key in _TEXTS:
            graph.add(graph.document, _TEXTS[key], literal(text))
        elif key in _DATES and (date := _DATE.match(text)):
            day = "-".join(filter(None, date.groups()))
            graph.add(graph.document, _DATES[key], literal(day, datatype=DCTERMS + "W3CDTF"))


def _flattened(root: Element) -> Element:
    """XMP wraps each value in a list, and names the file by a UUID. Undo both, as a page does neither."""
    language = "{http://www.w3.org/XML/1998/namespace}lang"
    for description in root.iterchildren("*"):
        description.attrib.pop("about", "")
        description.set(f"{{{RDF}}}about", "")
        for field in list(description.iterchildren("*")):
            if members := field.findall(f"*/{{{RDF}}}li"):
                description.remove(field)
            for member in members:
                member.tag = field.tag
                description.append(member)
    for element in root.iter("*"):
        if element.get(language) == "x-default":
            del element.attrib[language]
    return root
