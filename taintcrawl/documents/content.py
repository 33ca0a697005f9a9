"""What a reader gets from a tree, as lines: text, table cells and link targets."""

import hashlib
import re
from collections.abc import Collection
from html import unescape
from itertools import islice
from urllib.parse import unquote

from lxml import etree

from taintcrawl.documents.links import base_url
from taintcrawl.documents.looks import LOOKS_BY_RULE, is_hidden, is_struck
from taintcrawl.documents.markup import local_name
from taintcrawl.documents.model import Document, Element, Kind
from taintcrawl.documents.pictures import EMBEDS, GLYPHS, embedded_address, glyph_meaning, icon_meaning
from taintcrawl.documents.regions import BOILERPLATE, BOX_TAGS, Region, region_of
from taintcrawl.documents.site_parts import main_of, site_parts
from taintcrawl.documents.text import BORDERS, CELL, LINE, UNSEEN_TAGS, TextReader, collapse, visible_text
from taintcrawl.documents.urls import resolve_url, stable_url
from taintcrawl.quantities.words import KNOWN

_TARGET = "\ud801"  # like CELL, a character that no tree holds
_MARKED = EMBEDS | {"a", "area", "frame", "img"}
_TELLING_TAGS = frozenset({"nav", "dialog", "iframe", "del", "s", "strike"})  # even without attributes
_CAPTION_CHARACTERS = 200
_MOST_TEXTS_IN_A_FRAME = 10
_WAITING = re.compile(rf"^\W*(?:{KNOWN['pages']['waiting']})\W*$|javascript", re.IGNORECASE)
_SHOWABLE = etree.XPath(".//text()[not(parent::script or parent::style)]")
_ATOM = "{http://www.w3.org/2005/Atom}"
_LINK_TARGET = re.compile(r" <[a-z]+:[^<>\n]*>")
_CELL_BORDER = re.compile(f" ?{CELL} ?")
# A widespread e-mail obfuscation: hexadecimal bytes, each XORed with the first, which is new on every fetch.
_PROTECTED_EMAIL = re.compile(r"/email-protection#((?:[0-9a-f]{2}){2,})$")


class _ContentReader(TextReader):
    borders = BORDERS | {"td": CELL, "th": CELL}
    unread = UNSEEN_TAGS - {"iframe"}

    def __init__(
        self,
        document: Document,
        omitted: Collection[Element],
        *,
        in_menu: bool,
        is_named: bool,
        wants_pictures: bool,
    ) -> None:
        self.base = document.view(base_url)
        self.omitted = omitted
        self.in_menu = in_menu
        self.is_named = is_named
        self.wants_pictures = wants_pictures
        self.targets: list[str] = []
        self.skipped: list[tuple[Element, str]] = []  # what a rule has left out, with a link's own address

    def enter(self, element: Element, tag: str, parts: list[str]) -> bool:
        if element in self.omitted:
            return False
        names = element.keys()
        if not names and tag not in _TELLING_TAGS:
            return True
        is_shown = not ("style" in names or "hidden" in names or LOOKS_BY_RULE in names) or not is_hidden(
            element
        )
        if (not is_shown or tag in _TELLING_TAGS) and is_struck(element):
            target = self.mark(element, tag) if tag == "a" else ""
            parts.append(f" [struck out: {_all_text(element)}] {target}")
            return False
        region = region_of(element) if tag in BOX_TAGS or tag == "nav" or "role" in names else None
        if not is_shown or (region in BOILERPLATE and not (self.in_menu and region is Region.MENU)):
            self.skipped.append((element, ""))
            return False
        if "data-cfemail" in names:
            parts.append(_reveal_email(element.get("data-cfemail", "")))
            return False
        if tag in _MARKED:
            parts.append(self.mark(element, tag))
            return tag != "iframe"
        if tag in GLYPHS and (meaning := glyph_meaning(element)):
            parts.append(f" [picture: {meaning}] ")
        if self.is_named and _is_disabled(element):
            parts.append(" [disabled] ")
        if tag == "input" and ("readonly" in names or "disabled" in names):
            parts.append(_shown_by(element))
        return True

    def mark(self, element: Element, tag: str) -> str:
        """What stands for a link, a picture or an embedded document."""
        if tag in EMBEDS:
            return self.mark_target(embedded_address(element))
        if tag != "img":
            reference = element.get("src" if tag == "frame" else "href", "").strip()
            mark = self.mark_target(reference)
            query = reference.partition("#")[0].partition("?")[2]
            if mark and query and query.count("=") > self.targets[-1].count("="):
                self.skipped.append((element, reference))
            return mark
        if not self.wants_pictures:
            return f" [picture: {meaning}] " if (meaning := icon_meaning(element)) else ""
        source = (element.get("data-src") or element.get("src", "")).strip()
        inline = hashlib.sha256(source.encode()).hexdigest()[:12] if source.startswith("data:") else ""
        return f" [picture: {element.get('alt', '')}{inline and ' '}{inline}] {self.mark_target(source)}"

    def mark_target(self, reference: str) -> str:
        if not reference or reference[0] == "#":
            return ""
        if protected := "#" in reference and _PROTECTED_EMAIL.search(reference):
            target = f"mailto:{_reveal_email(protected[1])}"
        elif url := resolve_url(reference, self.base):
            target = stable_url(url)
        elif reference.lower().startswith(("mailto:", "tel:", "ftp:")):
            target = collapse(unquote(reference))
        else:
            return ""
        self.targets.append(target)
        return _TARGET


def _all_text(element: Element) -> str:
    is_plain = next(element.iter("script", "style"), None) is None
    return collapse(" ".join(element.itertext() if is_plain else _SHOWABLE(element)))


def _is_disabled(control: Element) -> bool:
    return control.get("disabled") is not None or control.get("aria-disabled") == "true"


def _shown_by(field: Element) -> str:
    kind = field.get("type", "").lower()
    if kind in ("checkbox", "radio"):
        return " [checked] " if "checked" in field.attrib else " [unchecked] "
    return "" if kind == "hidden" else f" {field.get('value', '')} "


def _reveal_email(encoded: str) -> str:
    try:
        key, *codes = bytes.fromhex(encoded)
    except ValueError:
        return ""
    address = bytes(code ^ key for code in codes).decode(errors="replace")
    # It may have been written in entities or escapes before it was protected.
    return "".join(filter(str.isprintable, unquote(unescape(address))))


def html_content(
    document: Document,
    root: Element,
    omitted: Collection[Element] = (),
    *,
    is_named: bool = False,
    left_out: list[str] | None = None,
) -> str:
    """A line to each block, with a tab between cells, and its links' targets at the end in angle brackets.

    `is_named` says that a scope names the root. Then controls count, and pictures if it holds little else.
    `left_out` is given the texts and addresses that the rules leave out of the main content.
    """
    if root.tag in ("meta", "link", "input"):  # all that they say is in their attributes
        return collapse(" ".join(root.get(name, "") for name in ("content", "href", "value", "checked")))
    in_menu = any(region_of(element) is Region.MENU for element in (root, *root.iterancestors()))
    reader = _ContentReader(
        document,
        omitted,
        in_menu=in_menu,
        is_named=is_named,
        wants_pictures=is_named and _is_about_pictures(root),
    )
    tag = str(root.tag)
    own = reader.mark(root, tag) if tag in _MARKED else " [disabled] " * (is_named and _is_disabled(root))
    marked = collapse(own + ("" if tag == "iframe" else reader.read(root)))
    if left_out is not None:
        left_out += (address or _all_text(each) for each, address in _in_main(reader.skipped, root, is_named))
    targets = iter(reader.targets)
    lines = []
    for line in marked.split(LINE):
        if line in ("", " "):
            continue
        if links := line.count(_TARGET):
            line = collapse(line.replace(_TARGET, "")) + "".join(f" <{next(targets)}>" for _ in range(links))
        if CELL in line:
            line = _CELL_BORDER.sub("\t", line.strip().removeprefix(CELL))
        if line.strip():
            lines.append(line.strip(" "))
    return "\n".join(lines)


def _in_main(skipped: list[tuple[Element, str]], root: Element, is_named: bool) -> list[tuple[Element, str]]:
    """Where no main content is marked, it is all but the boilerplate."""
    if is_named or not skipped:
        return skipped
    if (main := main_of(root)) is None:
        return [each for each in skipped if region_of(each[0]) not in BOILERPLATE]
    return [each for each in skipped if main in each[0].iterancestors(str(main.tag))]


def _is_about_pictures(root: Element) -> bool:
    if root.tag in ("img", "picture", "figure"):
        return True
    is_region = root.tag in ("html", "body", "main", "article")
    return (
        not is_region
        and next(root.iter("img"), None) is not None
        and len(visible_text(root)) <= _CAPTION_CHARACTERS
    )


def html_wording(document: Document) -> str:
    """A whole page's content without its links' targets."""
    return _LINK_TARGET.sub("", html_content(document, document.tree))


def needs_scripts(document: Document) -> bool:
    """Whether the page shows nothing, or has scripts and shows only the site's frame and a call to wait."""
    if document.kind != Kind.HTML:
        return False
    tree = document.tree
    texts = (each for each in tree.iter("p", "td", "h1", "h2", "dd", "pre") if (each.text or "").strip())
    if next(islice(texts, _MOST_TEXTS_IN_A_FRAME, None), None) is not None:
        return False
    own = html_content(document, tree, () if tree.find(".//script") is None else site_parts(tree))
    return len(own) < _CAPTION_CHARACTERS and all(map(_WAITING.search, own.splitlines()))


def _build_stamps(root: Element) -> list[Element]:
    """When a feed was last generated. Anything that is really new shows in its entries."""
    if root.tag == "rss":
        return [*root.iterfind("channel/lastBuildDate"), *root.iterfind("channel/pubDate")]
    return root.findall(f"{_ATOM}updated") if root.tag == f"{_ATOM}feed" else []


def xml_content(root: Element, omitted: Collection[Element] = ()) -> str:
    """A line to each element, with its attributes in order. Prefixes, comments and layout do not count."""
    parts = []
    omitted = {*omitted, *_build_stamps(root)}
    walk = etree.iterwalk(root, events=("start", "end", "comment", "pi"))
    for event, element in walk:
        if event != "start":
            # The mark keeps <a><b/></a> apart from <a/><b/>.
            closing = ";" if event == "end" and element not in omitted else ""
            parts.append(closing + ("" if element is root else element.tail or ""))
        elif element in omitted:
            walk.skip_subtree()
        else:
            attributes = sorted(f' {local_name(name)}="{value}"' for name, value in element.items())
            parts.append(f"{LINE}{local_name(str(element.tag))}{''.join(attributes)}: {element.text or ''}")
    lines = collapse("".join(parts).replace(";", " ; ")).split(LINE)
    return "\n".join(filter(None, map(str.strip, lines))).replace(" ;", ";")
