"""Which region of a page an element is: its content, or a menu, banner, advert, frame, control or aside."""

import re
from enum import Enum, auto
from functools import lru_cache

from taintcrawl.documents.model import Element
from taintcrawl.documents.text import visible_text
from taintcrawl.quantities.words import phrases

_BANNER = re.compile(
    r"cookie|consent|gdpr|onetrust|didomi|usercentrics|\bcc-(?:window|banner)|\bcmp", re.IGNORECASE
)
_BANNER_TEXT = re.compile(phrases("cookies"), re.IGNORECASE)
_BANNER_ACTION = re.compile(rf"\b(?:{phrases('cookie_actions')})\b", re.IGNORECASE)
_ADVERT = re.compile(
    r"(?:^|\s)(?:ads?|adverts?|advertisement|adsbygoogle|sponsored|(?:div-gpt|google|dfp)[-_]ads?\S*"
    r"|(?:ads?|advert|advertisement)[-_]?(?:slot|banner|container|unit|wrapper|box|space|block|zone|leaderboard)\S*"
    r"|(?:banner|top|side|sidebar|footer|header)[-_](?:ads?|advert))(?:\s|$)",
    re.IGNORECASE,
)
_NOTICE = re.compile(
    r"alert|warning|notice|announce|emergenc|notification|message|banner|advisory|ticker|marquee|hinweis"
)
FRAME_NAME = re.compile(
    r"(?:(?:site|global|main|top|bottom|sub|pre|[a-z]{1,5})[-_]{0,2})?(?:(?P<footer>footer)|header)"
    r"(?:[-_]{0,2}(?:wrap(?:per)?|container|area|top|bottom|section))?|masthead|top[-_]?bar|(?P<end>colophon|copyright)"
)
_SWITCHER = re.compile(r"(?:lang(?:uage)?|locale|country|region)[-_]*(?:switch|select|pick|choos|menu|nav)")
_MENU_NAME = re.compile(r"(?<![a-z])(?:nav|navbar|navigation|menu)(?![a-z])")
# A post's own classes may name its tags and its layout: `tag-comments`, `has-sidebar`, `comments-open`.
_BESIDE_NAME = (
    r"(?!(?:has|no|with|tag|category|format|type)[-_])(?!author[-_](?!bio|box|info|link|url))"
    r"(?!.*[-_](?:open|closed)$|.*[-_]with[-_]|content-sidebar-wrap)(?:[\w-]*[-_])?"
    r"(?:blog[-_]?roll|side[-_]?bar|comments?|comment(?:list|author|er)|trackbacks?|pingbacks?|webmentions?"
    r"|related|relatedposts|recent|nav|navigation|navbar|menu|pager|pagination|breadcrumbs?"
    r"|share|sharedaddy|respond|vcard|h-card|author|linkcat|xoxo|webring)(?:[-_][\w-]*|\d+)?"
)
BOX_TAGS = frozenset({"div", "aside", "section", "dialog", "ins", "form", "footer"})
_CONTROL_ROLES = ("menu", "menubar", "search", "listbox", "tooltip")
_MAX_BANNER_CHARACTERS = 3000
_MAX_ADVERT_CHARACTERS = 300


class Region(Enum):
    CONTENT = auto()
    MENU = auto()
    BANNER = auto()  # about cookies
    ADVERT = auto()
    NOTICE = auto()  # an alert, which counts wherever it stands
    FRAME = auto()  # a header, a footer or a language switcher, be it the site's or an article's
    CONTROL = auto()  # a button, a search box or a list that drops down
    ASIDE = auto()  # a sidebar, comments, or links to other pages


# No figure stands in these. One may stand anywhere else.
BOILERPLATE = (Region.MENU, Region.BANNER, Region.ADVERT)


def region_of(element: Element) -> Region:
    """What the element itself is, by its name and its text: `class="consent"` may be a building's."""
    get = element.get
    for claimed in _claims(str(element.tag), get("role", ""), get("id", ""), get("class", "")):
        if claimed not in BOILERPLATE or _is_borne_out(claimed, element):
            return claimed
    return Region.CONTENT


def _is_borne_out(claimed: Region, element: Element) -> bool:
    if claimed is Region.MENU:  # an unclosed <nav> swallows the rest of the page
        return next(element.iter("main"), None) is None
    if next(element.iter("main", "article", "h1", "table"), None) is not None:
        return False
    text = visible_text(element)
    if claimed is Region.ADVERT:
        return len(text) <= _MAX_ADVERT_CHARACTERS
    is_about_cookies = _BANNER_TEXT.search(text) and _BANNER_ACTION.search(text)
    return len(text) <= _MAX_BANNER_CHARACTERS and bool(is_about_cookies)


@lru_cache(maxsize=8192)
def _claims(tag: str, role: str, identifier: str, classes: str) -> tuple[Region, ...]:
    """The regions that its markup suggests, the most telling first."""
    if tag in ("html", "body", "main"):
        return ()
    roles, written = set(role.lower().split()), f"{identifier} {classes}"[:1000]
    names = written.lower()
    is_marked_frame = tag in ("header", "footer") or bool(roles & {"banner", "contentinfo"})
    hyphenated = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", written).lower().split()
    claims = {
        Region.MENU: tag == "nav" or "navigation" in roles,
        Region.ADVERT: tag in BOX_TAGS and _ADVERT.search(names),
        Region.BANNER: tag in BOX_TAGS
        and (tag == "dialog" or roles & {"dialog", "alertdialog"} or _BANNER.search(names)),
        Region.NOTICE: tag == "marquee"
        or roles & {"alert", "status", "alertdialog"}
        or (not is_marked_frame and _NOTICE.search(names)),
        Region.FRAME: is_marked_frame
        or (tag != "a" and (any(map(FRAME_NAME.fullmatch, names.split())) or _SWITCHER.search(names))),
        Region.CONTROL: tag in ("button", "select", "label")
        or not roles.isdisjoint(_CONTROL_ROLES)
        or (tag == "ul" and _MENU_NAME.search(names)),
        Region.ASIDE: tag == "aside"
        or roles & {"complementary", "comment"}
        or any(re.fullmatch(_BESIDE_NAME, name) for name in hyphenated if len(name) < 60),
    }
    return tuple(region for region, is_claimed in claims.items() if is_claimed)
