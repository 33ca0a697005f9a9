"""The links of a document."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from taintcrawl.documents.markup import local_name
from taintcrawl.documents.model import Document, Element, TreeType
from taintcrawl.documents.text import collapse, document_text, visible_text
from taintcrawl.documents.urls import resolve_url

_URL_IN_TEXT = re.compile(r"""https?://[^\s<>"]+""", re.IGNORECASE)
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_LINK_FIELDS = frozenset({"link", "loc", "url", "href", "uri"})
_LINK_ATTRIBUTES = frozenset({"href", "url", "resource", "src"})


@dataclass(frozen=True, slots=True)
class PageLink:
    url: str
    text: str
    title: str = ""
    element: Element | None = None


def html_base(tree: Element, url: str) -> str:
    for base in tree.iter("base"):
        if (href := base.get("href")) is not None:
            return resolve_url(href, url) or url
    return url


def base_url(document: Document) -> str:
    return html_base(document.tree, document.url) if document.tree_type is TreeType.PAGE else document.url


def resolve_link(document: Document, reference: str, element: Element | None = None) -> str | None:
    """Where a reference leads. One that stays on the page, such as `#top`, leads nowhere."""
    reference = reference.strip()
    if not reference or reference.startswith("#"):
        return None
    base = document.view(base_url)
    if document.tree_type is TreeType.XML and element is not None:
        for holder in reversed([element, *element.iterancestors()]):
            if declared := holder.get(_XML_BASE):
                base = resolve_url(declared, base) or base
    return resolve_url(reference, base)


def element_link(document: Document, element: Element) -> PageLink | None:
    """The link that this very element is, if it is one."""
    if not isinstance(element.tag, str):
        return None
    if not document.has_html_tree:
        return _record_link(document, element)
    reference = element.get("src" if element.tag in ("frame", "iframe") else "href")
    url = reference and resolve_link(document, reference)
    if not url:
        return None
    # A link that is only a picture is known by the picture's description.
    text = visible_text(element, is_name=True) or collapse(
        " ".join(part.get("alt", "") for part in element.iter("img", "area"))
    )
    return PageLink(url, text, collapse(element.get("title", "")), element)


def _record_link(document: Document, element: Element) -> PageLink | None:
    """In a feed or in JSON, a link is named by the title of the record that holds it."""
    text = (element.text or "").strip()
    reference = next((value for name, value in element.items() if local_name(name) in _LINK_ATTRIBUTES), None)
    if reference is None:
        is_address = local_name(str(element.tag)).lower() in _LINK_FIELDS or _URL_IN_TEXT.fullmatch(text)
        if not is_address or " " in text:
            return None
        reference = text
    url = resolve_link(document, reference, element)
    if url is None:
        return None
    title = element.get("title") or document.view(_record_titles).get(element.getparent(), "")
    return PageLink(url, collapse(text) or url, collapse(title), element)


def _record_titles(document: Document) -> dict[Element | None, str]:
    return {
        title.getparent(): "".join(title.itertext())
        for name in ("label", "name", "title")
        for title in document.tree.iter(f"{{*}}{name}")
    }


def document_links(document: Document) -> list[PageLink]:
    """Every http(s) link, in order. Use it through `document.view`."""
    if document.format.links:
        return list(document.format.links(document))
    lines = document.view(document_text).splitlines()
    return [PageLink(url, line) for line in map(collapse, lines) for url in urls_in_text(line)]


def anchor_links(document: Document) -> Iterator[PageLink]:
    return filter(None, (element_link(document, each) for each in document.tree.iter("a", "area", "frame")))


def record_links(document: Document) -> Iterator[PageLink]:
    return filter(None, (element_link(document, each) for each in document.tree.iter("*")))


def urls_in_text(text: str) -> Iterator[str]:
    for found in _URL_IN_TEXT.finditer(text):
        written = found[0].rstrip(".,;:!?'’”»")
        if "(" not in written:
            written = written.rstrip(").,")
        if url := resolve_url(written if "[" in written else written.rstrip("]")):
            yield url
