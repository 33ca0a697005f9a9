"""`follow=SELECTOR`: chooses the link to the next hop."""

import re
from collections.abc import Iterator

from lxml import etree

from taintcrawl.documents.links import PageLink, document_links, element_link, resolve_link, urls_in_text
from taintcrawl.documents.markup import local_name
from taintcrawl.documents.model import Document
from taintcrawl.documents.urls import stable_url
from taintcrawl.failures import Cause, CheckFailedError
from taintcrawl.quantities.succession import is_later
from taintcrawl.selectors.clock import selector_clock
from taintcrawl.selectors.explain import error_page_note, explain_miss, nearest, quote
from taintcrawl.selectors.select import Node, holder, json_values, node_text, select_json, select_nodes
from taintcrawl.selectors.syntax import Selector, SelectorError, compile_regex, parse_selector, split_follow
from taintcrawl.steps.model import Followed, Link, Role, StepKind
from taintcrawl.steps.releases import UndecidedError, newer_siblings, newest_link

_ADDRESS_ATTRIBUTES = frozenset({"href", "src", "url", "resource"})
_BARE_REFERENCE = re.compile(
    r"(?:\.{0,2}/|\?|https?://)\S*|[^\s:]+\.[A-Za-z]\w{1,4}(?:\?\S*)?|[a-z][\w-]*/\S+"
)
_MAX_MATCHES = 10_000


def follow_link(document: Document, selector: str) -> Followed:
    release, written = split_follow(selector)
    try:
        parsed = parse_selector(written)
        links = _matches(document, parsed)
        if not links:
            detail = (
                f"follow {selector} finds no link: {_explain(document, parsed)}{error_page_note(document)}"
            )
            raise CheckFailedError(Cause.FOLLOW_FAILED, detail)
        newest = newest_link([link for link, _ in links]) if release == "latest" else links[0][0]
    except SelectorError as error:
        raise CheckFailedError(Cause.FOLLOW_FAILED, str(error)) from None
    except UndecidedError as error:
        detail = f"follow {selector} cannot tell which link is the newest: {error}"
        raise CheckFailedError(Cause.FOLLOW_FAILED, detail) from None
    chosen = next(named for link, named in links if link is newest)
    if release == "fixed":
        return Followed(chosen)
    # Among the links that the selector matches, a higher number is enough.
    later = [] if release else [other for _, other in links[1:] if _is_later_release(other, chosen)]
    later += (Link(link.url, link.text or link.title) for link in newer_siblings(document, newest))
    return Followed(chosen, tuple({link.url: link for link in reversed(later)}.values())[::-1])


def _is_later_release(candidate: Link, chosen: Link) -> bool:
    url, chosen_url = stable_url(candidate.url), stable_url(chosen.url)
    if url == chosen_url:
        return False
    # Addresses decide only between links that read the same: ids in them need not follow the calendar.
    return (
        is_later(url, chosen_url)
        if candidate.label == chosen.label
        else is_later(candidate.label, chosen.label)
    )


def matching_links(document: Document, selector: Selector) -> list[Link]:
    """Every link that the selector could mean, the chosen one first."""
    return [named for _, named in _matches(document, selector)]


def _matches(document: Document, selector: Selector) -> list[tuple[PageLink, Link]]:
    if selector.kind == "regex":
        pattern, links = compile_regex(selector.expression), document.view(document_links)
        with selector_clock():
            by_title = [(link, link.title) for link in links if link.title and pattern.search(link.title)]
            by_text = [(link, link.text) for link in links if pattern.search(link.text)]
        return [(link, Link(link.url, label)) for link, label in (by_title + by_text)[:_MAX_MATCHES]]
    nodes = _nodes(document, selector)[:_MAX_MATCHES]
    found = [link for node in nodes if (link := _node_link(document, node))]
    found = found or [PageLink(url, "") for node in nodes for url in urls_in_text(node_text(document, node))]
    return [(link, Link(link.url, link.text or link.title)) for link in found]


def _nodes(document: Document, selector: Selector) -> list[Node]:
    if selector.kind != "json":
        return select_nodes(document, selector)
    return list(_strings(select_json(document.json, selector, document)))


def _strings(result: object) -> Iterator[str]:
    for value in json_values(result):
        if isinstance(value, dict):
            yield from (field for field in _strings(list(value.values())) if _BARE_REFERENCE.fullmatch(field))
        elif isinstance(value, str):
            yield value


def _node_link(document: Document, node: Node) -> PageLink | None:
    element = holder(node)
    attribute = node.attrname if isinstance(node, etree._ElementUnicodeResult) else None
    if isinstance(node, str) and (attribute or element is None):
        is_address = local_name(attribute or "") in _ADDRESS_ATTRIBUTES or _BARE_REFERENCE.fullmatch(
            node.strip()
        )
        if is_address and (url := resolve_link(document, node, element)):
            own = None if element is None else element_link(document, element)
            return own if own and own.url == url else PageLink(url, "")
    if element is None:
        return None
    link = element_link(document, element)
    if link is None and document.has_html_tree:
        link = next(
            filter(None, (element_link(document, outer) for outer in element.iterancestors("a"))), None
        )
    if link is None and not isinstance(node, str):
        inner = (
            element.iterdescendants("a", "area") if document.has_html_tree else element.iterdescendants("*")
        )
        # An Atom entry also links to itself and to its comments, and its id only looks like a link.
        ranked = sorted(inner, key=_is_side_link) if not document.has_html_tree else inner
        link = next(filter(None, (element_link(document, part) for part in ranked)), None)
    return link


def _is_side_link(element: etree._Element) -> bool:
    return local_name(str(element.tag)) != "link" or element.get("rel", "alternate") != "alternate"


def _explain(document: Document, selector: Selector) -> str:
    if selector.kind == "regex":
        labels = (label for link in document.view(document_links) for label in (link.text, link.title))
        texts = nearest(selector.expression, labels, 5)
        return (
            f"the nearest link texts are {', '.join(map(quote, texts))}" if texts else "the page has no links"
        )
    if nodes := _nodes(document, selector):
        return f"it matches {quote(node_text(document, nodes[0]))}, which holds no http or https link"
    return explain_miss(document, selector)


def read_selector(text: str) -> str:
    parse_selector(text)
    return text


def _read_follow(text: str) -> str:
    parse_selector(split_follow(text)[1])
    return text


def _describe(selector: str, link: Link | None) -> str:
    return f"follow {selector}" + (f' takes "{link.label}"' if link else "")


FOLLOW = StepKind("follow", Role.EXIT, _read_follow, _describe, next_link=follow_link)
