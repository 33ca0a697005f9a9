"""IRIs, and the prefixes that queries, exports and profiles may use without declaring them."""

import re
from urllib.parse import quote

DC = "http://purl.org/dc/elements/1.1/"
DCTERMS = "http://purl.org/dc/terms/"
EGMS = "http://www.esd.org.uk/standards/egms/"
OG = "http://ogp.me/ns#"
PDF = "http://ns.adobe.com/pdf/1.3/"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RSS = "http://purl.org/rss/1.0/"
SCHEMA = "http://schema.org/"
XHTML = "http://www.w3.org/1999/xhtml/vocab#"
XMP = "http://ns.adobe.com/xap/1.0/"

PREFIXES = {
    "dc": DC,
    "dcat": "http://www.w3.org/ns/dcat#",
    "dcterms": DCTERMS,
    "egms": EGMS,
    "foaf": "http://xmlns.com/foaf/0.1/",
    "og": OG,
    "pdf": PDF,
    "rdf": RDF,
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "rss": RSS,
    "schema": SCHEMA,
    "xhtml": XHTML,
    "xmp": XMP,
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
_PARTS = re.compile(r"((?:[^:/?#]+://[^/?#]*)?)([^#]*)(#?)(.*)", re.DOTALL)
_NOT_IN_IRI = re.compile(r"""[\x00-\x20<>"{}|\\^`\[\]#\x7f-\x9f]|%(?![0-9A-Fa-f]{2})""")


def as_iri(url: str) -> str:
    """A browser leaves characters in a URL that an IRI may not have."""
    origin, path, mark, fragment = _PARTS.findall(url)[0]
    path, fragment = (_NOT_IN_IRI.sub(lambda found: quote(found[0]), part) for part in (path, fragment))
    return f"{origin}{path}{mark}{fragment}"


def local_part(iri: str) -> str:
    return iri[max(iri.rfind("#"), iri.rfind("/"), iri.rfind(":")) + 1 :]
