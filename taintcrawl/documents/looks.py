"""What a style does to the text that a reader gets from an element."""

import re
from collections.abc import Iterable, Mapping
from enum import StrEnum
from functools import lru_cache
from typing import Any

import tinycss2

from taintcrawl.documents.model import Element

LOOKS_BY_RULE = "data-looks-by-rule"  # the attribute that lists what a page's own style sheet does
# Every framework has such a class, and its rule is nearly always in a linked style sheet.
_SPOKEN_CLASS = re.compile(
    r"(?:^|[\s_-])(?:sr-only|visually-?hidden|screen-?reader(?:-text|-only)?|show-for-sr|off-?screen"
    r"|wb-inv|element-invisible|assistive-text)(?:\s|$)",
    re.IGNORECASE,
)
_TELLING_PROPERTY = re.compile(
    r"display|visib|decoration|vertical|font-size|position|opacity|clip|indent|overflow|transparent|rgba|hsla"
    r"|transform|#\w{6}00",
    re.IGNORECASE,
)
_ZERO = re.compile(r"0*\.?0+(?:[a-z]+|%)?")
_NO_COLOUR = re.compile(r"transparent|(?:rgb|hsl)a?\((?:(?:[^,]*,){3}|.*/) ?0*\.?0+%? ?\)|#\w{6}00|#\w{3}0")
_FAR_OUT = re.compile(r"-(?:\d{4,}|999)[\d.]*[a-z%]+|-\d{3}[\d.]*r?em|-\d{3,}vw")
_NOTHING_LEFT = re.compile(r"rect\((?:[01](?:px)?[ ,]*){4}\)|inset\((?:50|100)%\)|circle\(0\w*\)")
_TINY = re.compile(r"[01](?:px)?")
_SHIFTED_UP = re.compile(r"-0?\.[3-9]\d*em")
_BLOCK_DISPLAYS = ("block", "flex", "grid", "table", "table-row", "table-cell", "list-item", "flow-root")
_WORDS_AND_CELLS = frozenset(
    {"span", "a", "small", "font", "em", "i", "b", "strong", "u", "sup", "sub", "td", "th"}
)


class Look(StrEnum):
    GONE = "gone"
    BLANK = "blank"  # it keeps its room, as a table's cell does
    FAINT = "faint"  # transparent, or of no size
    SPOKEN = "spoken"  # off the screen or clipped away, so that only a screen reader finds it
    STRUCK = "struck"
    RAISED = "raised"
    BLOCK = "block"


def declarations(content: str | Iterable[Any]) -> dict[str, str]:
    """The values in a style attribute or a rule's block, in lower case, by property."""
    parsed = tinycss2.parse_blocks_contents(content, skip_comments=True, skip_whitespace=True)
    own = sorted((each for each in parsed if each.type == "declaration"), key=lambda each: each.important)
    return {each.lower_name: tinycss2.serialize(each.value).strip().lower() for each in own}


def declared_looks(style: Mapping[str, str]) -> frozenset[str]:
    def value(name: str) -> str:
        return style.get(name, "")

    position, is_moving = (
        value("position"),
        any(name.startswith(("transition", "animation")) for name in style),
    )
    # Letters may be filled by their background, and a script fades in what a transition is set for.
    is_clear = _NO_COLOUR.fullmatch(value("color")) and not any("background" in name for name in style)
    is_faded = _ZERO.fullmatch(value("opacity")) and not is_moving and "transform" not in style
    offsets = ("text-indent", "margin-left", *(("left", "right", "top") if position else ()))
    found = {
        Look.GONE: value("display") == "none",
        Look.BLANK: value("visibility") in ("hidden", "collapse"),
        Look.FAINT: is_clear or is_faded or _ZERO.fullmatch(value("font-size")),
        Look.SPOKEN: any(_FAR_OUT.fullmatch(value(name)) for name in offsets)
        or any(_NOTHING_LEFT.fullmatch(value(name)) for name in ("clip", "clip-path"))
        or (value("overflow") in ("hidden", "clip") and _TINY.fullmatch(value("width")) and not is_moving),
        Look.STRUCK: "line-through" in value("text-decoration") + value("text-decoration-line"),
        Look.RAISED: value("vertical-align") == "super"
        or (position == "relative" and _SHIFTED_UP.fullmatch(value("top"))),
        Look.BLOCK: value("display") in _BLOCK_DISPLAYS,
    }
    return frozenset(look for look, applies in found.items() if applies)


def undone_looks(style: Mapping[str, str]) -> frozenset[str]:
    """The looks that these declarations would take away, as those for an open tab or a wide screen do."""
    own = declared_looks(style)
    undone: set[str] = set()
    if "display" in style or "visibility" in style:
        undone |= {Look.GONE, Look.BLANK} if own.isdisjoint({Look.GONE, Look.BLANK}) else set()
    if not style.keys().isdisjoint({"opacity", "font-size", "color"}):
        undone.add(Look.FAINT)
    return frozenset(undone - own)


@lru_cache(maxsize=4096)
def inline_looks(style: str) -> frozenset[str]:
    return declared_looks(declarations(style[:2000])) if _TELLING_PROPERTY.search(style) else frozenset()


@lru_cache(maxsize=4096)
def is_for_screen_readers(classes: str) -> bool:
    return bool(_SPOKEN_CLASS.search(classes)) and "not-sr-only" not in classes


def looks(element: Element) -> set[str]:
    """By its attributes, its own style and the page's rules."""
    get = element.get
    found = {*get(LOOKS_BY_RULE, "").split(), *inline_looks(get("style", ""))}
    if get("hidden") not in (None, "until-found"):
        found.add(Look.GONE)
    if is_for_screen_readers(get("class", "")):
        found.add(Look.SPOKEN)
    # A box may be waiting to fade in, or only be closing the gaps between its children.
    if Look.FAINT in found and (len(element) or element.tag not in _WORDS_AND_CELLS):
        found.remove(Look.FAINT)
    return found


def is_hidden(element: Element) -> bool:
    """Hidden for good or struck out. A closed tab or a folded table is one click away, so it is shown."""
    if looks(element) <= {Look.RAISED, Look.BLOCK, Look.SPOKEN}:
        return False
    if element.tag in ("html", "body") or element.get("role") in ("tabpanel", "region"):
        return False
    return next(element.iter("table", "main", "h1"), None) is None


def is_struck(element: Element) -> bool:
    return element.tag in ("del", "s", "strike") or (bool(element.keys()) and Look.STRUCK in looks(element))
