"""Telling a post from what surrounds it: menus, blogrolls, comments and teasers."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice

from taintcrawl.documents.looks import is_hidden
from taintcrawl.documents.model import Element
from taintcrawl.documents.regions import Region, region_of
from taintcrawl.documents.text import UNSEEN_TAGS, collapse

_ENTRY_NAMES = ("h-entry", "hentry", "post", "entry", "blog-post", "blogpost", "blog-entry")
_BODY_NAMES = (
    "e-content",
    "entry-content",
    "post-content",
    "post-body",
    "entry-body",
    "articlebody:itemprop",
)
_ENTRY_TYPE = re.compile(r"schema\.org/(?:BlogPosting|\w*Article)")
_MARGIN_NAME = re.compile(r"(?:(?:site|page|blog|post|entry)[-_]?)?(?:header|footer)|masthead|colophon")
_BLOGROLL = r"(?:my |our )?blog\s?roll|(?:we)?blogs (?:i|we) \w+|(?:other|favou?rite) (?:we)?blogs"
_BLOGROLL_LABEL = re.compile(rf"\s*(?:{_BLOGROLL})\s*(?::|$)", re.IGNORECASE)
_BOILERPLATE_HEADING = re.compile(
    r"friends|(?:related|recent) posts|leave a (?:reply|comment)"
    r"|(?:comments|responses|trackbacks|pingbacks)(?: ?\(\d+\))?"
    r"|(?:\d+|one) (?:comment|response|trackback|pingback|repl(?:y|ie))s?(?: (?:to|on) [“\"].*)?"
)
# Within a post these may be its references.
_OUTER_BOILERPLATE = ("links", "elsewhere", "widget")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_NO_ANSWER = frozenset({"author", "ugc", "me", "prev", "next", "tag", "home"})
_ACQUAINTANCE = frozenset({"friend", "met"})
_MOST_NESTING = 5


def has_name(element: Element, *names: str) -> bool:
    """Among its classes, or as `name:itemprop` among its microdata properties."""
    return not _names(element.get("class", ""), element.get("itemprop", "")).isdisjoint(names)


@lru_cache(maxsize=4096)
def _names(classes: str, properties: str) -> frozenset[str]:
    return frozenset([*classes.lower().split(), *(f"{name}:itemprop" for name in properties.lower().split())])


def find_entries(root: Element, depth: int = 0) -> list[Element]:
    """The outermost elements that are marked as posts, unless one only wraps several titled ones."""
    entries = []
    for element in _walk(root, stop_at=_is_entry):
        if _is_entry(element):
            inner = find_entries(element, depth + 1) if depth < _MOST_NESTING else []
            titled = [each for each in inner if next(each.iter("h1", "h2", "h3"), None) is not None]
            entries += titled if len(titled) > 1 else [element]
    return entries


def own_parts(entry: Element) -> Iterator[Element]:
    """Its elements, with its header and footer but without its comments and menus."""
    return _walk(entry, stop_at=lambda _: False)


def body_links(entry: Element) -> tuple[list[str], list[str]]:
    """The links in its text, and those that stand alone in a list or a line."""
    bodies = [part for part in _walk(entry, stop_at=_is_body) if _is_body(part)]
    parts = [part for body in bodies or [entry] for part in _walk(body, stop_at=_is_margin)]
    # Microformats put what a post replies to beside its body.
    parts += (part for part in own_parts(entry) if has_name(part, "u-in-reply-to"))
    in_text: dict[str, bool] = {}
    bare: dict[str, bool] = {}
    for part in parts:
        reference = (
            part.get("href") if part.tag == "a" else part.get("cite") if part.tag == "blockquote" else None
        )
        relations = set(part.get("rel", "").lower().split())
        # `external nofollow` is how WordPress marks a commenter's address.
        if not reference or relations & _NO_ANSWER or (relations >= {"external", "nofollow"} and not bodies):
            continue
        is_bare = part.tag == "a" and _stands_alone(part)
        if not (is_bare and relations & _ACQUAINTANCE):
            (bare if is_bare else in_text)[reference.strip()] = True
    return list(in_text), list(bare)


def _walk(root: Element, stop_at: Callable[[Element], bool]) -> Iterator[Element]:
    """The elements under `root` in order, without boilerplate. One that `stop_at` picks is not entered."""
    stack = [_kept_children(root)]
    while stack:
        element = next(stack[-1], None)
        if element is None:
            stack.pop()
            continue
        yield element
        if len(element) and not stop_at(element):
            stack.append(_kept_children(element))


def _kept_children(parent: Element) -> Iterator[Element]:
    barring = ""  # the tag of the heading over a blogroll or comments, until one of its rank ends them
    is_first = True
    for child in parent.iterchildren("*"):
        if child.tag in _HEADINGS:
            if not barring or child.tag <= barring:
                is_title = child.tag == "h1" or (is_first and _is_entry(parent))
                barring = str(child.tag) if _heads_boilerplate(child, is_title=is_title) else ""
            is_first = False
        elif barring and (_is_body(child) or has_name(child, *_ENTRY_NAMES)):
            barring = ""
        if not (barring or _is_boilerplate(child) or _is_labelled_blogroll(child)):
            yield child


def _heads_boilerplate(heading: Element, *, is_title: bool) -> bool:
    text = collapse("".join(heading.itertext())[:300]).strip(" :").lower()
    if _BLOGROLL_LABEL.fullmatch(text):
        return True
    is_outer = text in _OUTER_BOILERPLATE and not _is_in_entry(heading)
    return not is_title and (is_outer or bool(_BOILERPLATE_HEADING.fullmatch(text)))


def _is_labelled_blogroll(element: Element) -> bool:
    if element.tag not in ("p", "div", "td") or not len(element):
        return False
    label = element[0].text if element[0].tag in ("b", "strong") else ""
    return bool(_BLOGROLL_LABEL.match((element.text or "").strip() or label or ""))


def _is_in_entry(element: Element) -> bool:
    return any(map(_is_entry, element.iterancestors()))


def _is_entry(element: Element) -> bool:
    if element.tag in ("body", "a", "span"):
        return False
    is_typed = _ENTRY_TYPE.search(element.get("itemtype", ""))
    return element.tag == "article" or has_name(element, *_ENTRY_NAMES) or bool(is_typed)


def _is_body(element: Element) -> bool:
    return has_name(element, *_BODY_NAMES)


def _is_main_matter(element: Element) -> bool:
    is_headed_post = _is_entry(element) and next(element.iter("h1"), None) is not None
    return element.tag == "main" or _is_body(element) or is_headed_post


def _is_margin(element: Element) -> bool:
    if element.tag in ("header", "footer"):
        return True
    names = f"{element.get('id', '')} {element.get('class', '')}".lower().split() if element.keys() else ()
    return any(
        _MARGIN_NAME.fullmatch(name) or (name in _OUTER_BOILERPLATE and not _is_in_entry(element))
        for name in names
    )


def _is_boilerplate(element: Element) -> bool:
    region = region_of(element)
    # A header or a footer without a role may be the post's own.
    is_own = region in (Region.CONTENT, Region.NOTICE) or (region is Region.FRAME and not element.get("role"))
    if is_own and element.tag not in UNSEEN_TAGS and not (element.keys() and is_hidden(element)):
        return False
    if element.tag not in ("nav", "aside") and has_name(element, "hentry", "post") and not is_hidden(element):
        return False
    # A wrapper may be named after its layout, such as `content-sidebar-wrap`.
    names = element.get("class", "") + element.get("id", "")
    if element.tag == "div" and not re.search(r"comment|related|recent", names) and not is_hidden(element):
        return not any(map(_is_main_matter, islice(element.iter("*"), 500)))
    return True


def _stands_alone(link: Element) -> bool:
    parent, before = link.getparent(), link.getprevious()
    lead = before.tail if before is not None else parent.text if parent is not None else ""
    heads_an_item = before is None and parent is not None and parent.tag in ("li", "dt")
    return not re.search(r"\w", (lead or "") + ("" if heads_an_item else link.tail or ""))
