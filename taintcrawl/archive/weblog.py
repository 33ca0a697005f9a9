"""The posts that a page or a feed holds, with the links in their bodies. This runs in a worker.

Addresses stay as they were written, as one body may be served under many URLs.
"""

import calendar
import io
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from taintcrawl.archive.weblog_parts import body_links, find_entries, has_name, own_parts
from taintcrawl.documents.markup import local_name, parse_html
from taintcrawl.documents.model import Document, Element, Kind, UnreadableDocumentError
from taintcrawl.documents.parse import parse_document
from taintcrawl.documents.text import collapse, visible_text
from taintcrawl.errors import LimitError
from taintcrawl.quantities.dates import parse_date
from taintcrawl.store.sql import storable

_HEADINGS = ("h1", "h2", "h3")
_LONGEST_TITLE = 200
_MOST_LINKS = 1000
_NOT_MARKUP = (b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DATE_NAMES = re.compile(r"(?:dt-)?published|(?:entry|post)[-_]?date|date(?:[-_]header)?|posted(?:[-_]on)?")
_DATE_METAS = (
    "article:published_time",
    "datepublished",
    "dc.date.issued",
    "dcterms.issued",
    "dc.date",
    "date",
)
_DATELINE_TAGS = ("p", "div", "span", "small", "em", "i", "b", "h2", "h3", "h4")
_DATELINE = re.compile(
    r"(?!.*(?:updated|modified|copyright|©))(?=.*\b\d{4}\b)(?=.*\b\d\d?(?:st|nd|rd|th)?\b)"
    r"(?:(?:posted|published|written|date|by)\b.{0,70}|(?:\S+ ){0,3}\S+)",
    re.IGNORECASE,
)
_JSON_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')


class Entry(Struct, omit_defaults=True):
    permalink: str | None = None
    title: str = ""
    published: float | None = None
    links: list[str] = []
    bare_links: list[str] = []
    is_marked: bool = True  # False if nothing in the markup says that this is a post
    headlines: list[str] = []
    is_main: bool = False  # it has the page's main heading
    zone: int = 0  # seconds by which the time that it gives is ahead of UTC


class WeblogPage(Struct, omit_defaults=True):
    entries: list[Entry] = []
    is_feed: bool = False
    base: str = ""
    canonical: str = ""
    title: str = ""
    published: float | None = None
    zone: int = 0
    error: str | None = None


def unreadable_page(_: bytes, why: str) -> WeblogPage:
    return WeblogPage(error=storable(why))


def read_weblog_page(body: bytes, content_type: str, max_bytes: int) -> WeblogPage:
    if body.startswith(_NOT_MARKUP):
        return WeblogPage()
    try:
        document = parse_document(body, content_type, "", max_bytes=max_bytes)
    except (UnreadableDocumentError, LimitError) as error:
        # Feeds are often ill-formed, and their reader forgives it.
        return (
            _read_feed(body)
            if re.search(rb"<(?:rss|feed)\b", body[:2000])
            else unreadable_page(body, str(error))
        )
    if document.kind is Kind.XML and local_name(str(document.tree.tag)) in ("rss", "feed", "RDF"):
        return _read_feed(document.data)
    return _read_html(document) if document.kind is Kind.HTML else WeblogPage()


def _read_feed(data: bytes) -> WeblogPage:
    import feedparser

    entries = []
    # As a stream, because feedparser takes bytes for the name of a file.
    for item in feedparser.parse(io.BytesIO(data), sanitize_html=False).entries:
        permalink = item.get("feedburner_origlink") or item.get("link")
        moment = item.get("published_parsed") or dict(item).get("updated_parsed")
        markup = "".join(part.get("value", "") for part in item.get("content", ())) or item.get("summary", "")
        links, bare = body_links(parse_html(markup))
        title = item.get("title", "")
        if "html" in item.get("title_detail", {}).get("type", ""):
            title = visible_text(parse_html(title))
        # An entry of a comment feed leads to a place within the post.
        if permalink and not re.search(r"#comment|[?&]showComment=", permalink):
            published = calendar.timegm(moment) if moment and 1970 < moment[0] < 3000 else None
            zone = _zone(item.get("published") or dict(item).get("updated") or "")
            entries.append(
                Entry(permalink, _short(title), published, (links + bare)[:_MOST_LINKS], zone=zone)
            )
    return WeblogPage(entries, is_feed=True)


def _read_html(document: Document) -> WeblogPage:
    tree = document.tree
    metas = {
        (meta.get("property") or meta.get("name") or meta.get("itemprop") or "").lower(): meta.get(
            "content", ""
        )
        for meta in tree.iter("meta")
    }
    canonical = (link.get("href", "") for link in tree.iter("link") if _has_rel(link, "canonical"))
    written = [metas.get(name, "") for name in _DATE_METAS] + _JSON_DATE.findall(document.source)[:1]
    entries = [_read_entry(element) for element in find_entries(tree)]
    if not entries:
        whole = next(tree.iter("main"), tree)
        headlines = list(islice(_headlines(whole), _MOST_LINKS))
        entries = [replace(_read_entry(whole), is_marked=False, headlines=headlines)]
    return WeblogPage(
        entries,
        base=next((base.get("href", "") for base in tree.iter("base") if base.get("href")), ""),
        canonical=next(canonical, metas.get("og:url", "")),
        title=_short(metas.get("og:title") or tree.findtext("head/title") or ""),
        published=_time(date := next(filter(_time, written), "")),
        zone=_zone(date),
    )


def _headlines(page: Element) -> Iterator[str]:
    """The links that head what an index repeats. A minor heading after the text heads something else."""
    has_text = False
    for part in own_parts(page):
        if part.tag in _HEADINGS and not (has_text and part.tag == "h3"):
            yield from _title_links(part)
        has_text |= part.tag == "p"


def _title_links(heading: Element) -> Iterator[str]:
    """Not a link that the title merely mentions, as in "More on <a>this</a>"."""
    for link in islice(heading.iter("a"), 5):
        text = visible_text(link)
        is_mention = re.search(r"\w", heading.text or "") and re.search(r"\w", text)
        if (href := link.get("href")) and not (is_mention and 2 * len(text) < len(visible_text(heading))):
            yield href


def _read_entry(element: Element) -> Entry:
    parts = list(own_parts(element))
    headings = [part for part in parts if part.tag in _HEADINGS]
    named = (part for part in parts if has_name(part, "entry-title", "post-title", "p-name"))
    heading = next(named, headings[0] if headings else None)
    links, bare = body_links(element)
    return Entry(
        permalink=next(_permalinks(parts, heading), None),
        title=_short(visible_text(heading)) if heading is not None else "",
        published=_time(date := next(filter(_time, _written_dates(parts)), "")),
        zone=_zone(date),
        links=links[:_MOST_LINKS],
        bare_links=bare[:_MOST_LINKS],
        is_main=heading is not None and heading.tag == "h1",
    )


def _permalinks(parts: list[Element], heading: Element | None) -> Iterator[str]:
    links = [part for part in parts if part.tag in ("a", "link") and part.get("href")]
    for link in links:
        if _has_rel(link, "bookmark") or has_name(link, "u-url", "u-uid", "permalink", "url:itemprop"):
            yield link.get("href", "")
    for link in links:
        if (link.text or "").strip().lower() in ("permalink", "permanent link", "#"):
            yield link.get("href", "")
    if heading is not None:
        yield from _title_links(heading)
        yield from (href for link in heading.iterancestors("a") if (href := link.get("href")))


def _written_dates(parts: list[Element]) -> Iterator[str]:
    def written(part: Element) -> str:
        stated = part.get("datetime") or part.get("content") or (part.tag == "abbr" and part.get("title"))
        return stated or visible_text(part)

    yield from (
        written(p) for p in parts if has_name(p, "published", "dt-published", "datepublished:itemprop")
    )
    yield from (written(p) for p in parts if p.tag == "time")
    yield from (
        written(p) for p in parts if any(map(_DATE_NAMES.fullmatch, p.get("class", "").lower().split()))
    )
    lines = (collapse(p.text or "") for p in parts if p.tag in _DATELINE_TAGS and len(p.text or "") < 200)
    yield from filter(_is_dateline, lines)


def _is_dateline(line: str) -> bool:
    """A year or a month alone reads as its first day, which "5 goals in 2019" does not state."""
    moment = _time(line) if _DATELINE.fullmatch(line) else None
    return moment is not None and bool(re.search(rf"(?<!\d)0?{time.gmtime(moment).tm_mday}(?!\d)", line))


def _has_rel(link: Element, relation: str) -> bool:
    return relation in link.get("rel", "").lower().split()


def _time(text: str) -> float | None:
    with suppress(ValueError):
        if text and 1970 < (moment := parse_date(text)).year < 3000:
            return moment.timestamp()
    return None


def _zone(date: str) -> int:
    found = re.search(r":\d\d(?:\.\d+)? ?([+-])([01]\d):?([0-5]\d)?\s*$", date)
    return int(f"{found[1]}1") * (3600 * int(found[2]) + 60 * int(found[3] or 0)) if found else 0


def _short(title: str) -> str:
    return storable(collapse(title)[:_LONGEST_TITLE])
