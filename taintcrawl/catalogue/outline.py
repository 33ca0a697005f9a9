"""What a crawl needs from a document: its kind, its links, and what it asks of robots. Runs in a worker."""

import hashlib
import re
from collections.abc import Iterable, Iterator

from taintcrawl.catalogue.store.sites import Outline
from taintcrawl.documents.error_pages import recognise_error_page
from taintcrawl.documents.links import document_links, resolve_link
from taintcrawl.documents.markup import local_name
from taintcrawl.documents.model import Document, Element, Kind, UnreadableDocumentError
from taintcrawl.documents.text import document_text
from taintcrawl.quantities.words import MONTHS, WEEKDAYS, fold

DOCUMENT_KINDS = ("html", "xml", "feed", "pdf")
_ROBOT = "taintcrawl"
_RULES_WITH_VALUES = {"unavailable_after", "max-snippet", "max-image-preview", "max-video-preview"}
_LINKED_RELATIONS = {"alternate", "next", "prev", "previous", "canonical", "meta", "index", "contents"}
_XML_KINDS = {"urlset": "sitemap", "sitemapindex": "sitemap-index", "rss": "feed", "feed": "feed"}
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_DATE_NUMBER = re.compile(r"(?:[0-5]?\d|(?:19|2\d)\d\d)(?:st|nd|rd|th)?")


def header_rules(robots_tag: str) -> set[str]:
    """The rules of X-Robots-Tag headers that are meant for every robot, or for us."""
    rules = set()
    for line in robots_tag.lower().splitlines():
        robot = _ROBOT
        for part in line.split(","):
            name, colon, rule = (each.strip() for each in part.partition(":"))
            if colon and name not in _RULES_WITH_VALUES and " " not in name:
                robot, name = name, rule
            if robot in (_ROBOT, "*"):
                rules.update(name.split())
    return _spelt_out(rules)


def _spelt_out(rules: set[str]) -> set[str]:
    return rules | {"noindex", "nofollow"} if "none" in rules else rules


def kind_of(document: Document) -> str:
    if document.kind is not Kind.XML:
        return str(document.kind) if document.kind in (Kind.HTML, Kind.PDF) else "other"
    root = local_name(str(document.tree.tag))
    if root == "RDF" and document.tree.find("{*}channel") is not None:
        return "feed"
    return _XML_KINDS.get(root, "xml")


def read_outline(
    document: Document, snapshot: str, content_type: str, robots_tag: str, is_sitemap: bool
) -> Outline:
    kind, rules = kind_of(document), header_rules(robots_tag)
    links: list[tuple[str, set[str]]] = []
    text = ""
    if kind == "html":
        _refuse_binary(document.source)
        rules |= _meta_rules(document.tree)
        links = list(_html_links(document))
        text = f"{document.tree.findtext('.//title')}\n{document.view(document_text)}"
    elif kind.startswith("sitemap"):
        places = (resolve_link(document, place.text or "") for place in document.tree.iterfind("*/{*}loc"))
        links = [(url, set()) for url in places if url]
    elif kind in ("xml", "feed") or (is_sitemap and document.kind in (Kind.TEXT, Kind.CSV)):
        kind = "sitemap" if kind == "other" else kind
        links = [(link.url, set()) for link in document.view(document_links)]
    followed = dict.fromkeys(url for url, relations in links if "nofollow" not in rules | relations)
    return Outline(
        snapshot=snapshot,
        content_type=content_type,
        kind=kind,
        links=tuple(followed),
        unfollowed=tuple(dict.fromkeys(url for url, _ in links if url not in followed)),
        canonical=next((url for url, relations in links if "canonical" in relations), None),
        noindex="noindex" in rules,
        robots_tag=robots_tag,
        wall=recognise_error_page(document) if kind == "html" else None,
        text=_digest([text or snapshot]),
        undated_text=_digest(_undated_words(text, document.url)),
    )


def _refuse_binary(source: str) -> None:
    """An HTML parser takes anything at all."""
    head = source[:4096]
    if not head.lstrip().startswith("<") and len(_CONTROLS.findall(head)) * 50 > len(head):
        raise UnreadableDocumentError("it is served as HTML, but is binary")


def _meta_rules(tree: Element) -> set[str]:
    ours = (meta for meta in tree.iter("meta") if meta.get("name", "").strip().lower() in ("robots", _ROBOT))
    # In `max-image-preview: none`, the value is no rule.
    contents = (re.sub(r":\s+", ":", meta.get("content", "").lower()) for meta in ours)
    return _spelt_out({rule for content in contents for rule in re.split(r"[\s,;]+", content)})


def _html_links(document: Document) -> Iterator[tuple[str, set[str]]]:
    for element in document.tree.iter("a", "area", "frame", "iframe", "link"):
        relations = set(element.get("rel", "").lower().split())
        if element.tag != "link":
            relations.discard("canonical")
        elif relations.isdisjoint(_LINKED_RELATIONS) or "stylesheet" in relations:
            continue
        reference = element.get("src" if element.tag in ("frame", "iframe") else "href", "")
        if url := resolve_link(document, reference):
            yield url, relations


def _undated_words(text: str, url: str) -> list[str]:
    counters = {int(number) + step for number in re.findall(r"\d{1,18}", url) for step in (-1, 0, 1)}
    words = set(re.findall(r"\w+", fold(text))) - MONTHS.keys() - WEEKDAYS - set(map(str, counters))
    return sorted(word for word in words if not _DATE_NUMBER.fullmatch(word))


def _digest(parts: Iterable[str]) -> str:
    return hashlib.sha256(" ".join(parts).encode(errors="replace")).hexdigest()[:16]
