"""A body that no format knows. Only its bytes can be compared."""

from taintcrawl.documents.markup import empty_page
from taintcrawl.documents.model import Document, Format, Kind, TreeType
from taintcrawl.documents.sniff import Body, binary_type


def read(body: Body) -> Document:
    return Document(OPAQUE, body.url, body.data, lambda: empty_page()[0])


def unread_type(document: Document) -> str:
    """Why nothing can be selected in it."""
    name = binary_type(document.data)
    return f"the document is {name or 'of an unknown type'}, which taintcrawl cannot read"


OPAQUE = Format(kind=Kind.BYTES, read=read, tree_type=TreeType.EMPTY)
