"""The places in a page or template where rendering puts something else: directives and parameters."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass

from taintcrawl.directives.kept import KeptRegexes
from taintcrawl.directives.model import Directive
from taintcrawl.directives.scan import find_directives
from taintcrawl.directives.titles import namespace_of
from taintcrawl.directives.wikitext import INERT_START, KEYWORD_FLAGS, Wikitext

_TOKEN = re.compile(
    rf"{INERT_START}|<(?P<slash>/?)(?P<section>noinclude|includeonly|onlyinclude)\s*+(?P<empty>/?)>"
    r"|(?P<left>\{\{+)|(?P<right>\}\}+)|\$(?P<dollar>[1-9][0-9]{0,4})(?![0-9])",
    KEYWORD_FLAGS,
)
_PARAMETER = re.compile(r"\{\{\{([^{}|]{1,300}+)(\||\}\}\})")


@dataclass(frozen=True, slots=True)
class Place:
    """`text[start:end]` is a directive, a parameter or, if it is neither, something left out."""

    start: int
    end: int
    directive: Directive | None = None
    parameter: str | None = None
    default_start: int | None = None  # the default runs from here to the closing braces
    value: str | None = None  # the markup that stands within a directive


def outline(text: str, title: str, *, transcluded: bool, kept: KeptRegexes = ()) -> list[Place]:
    """The places in order of their start. One that lies within another comes after it."""
    found = find_directives(text, title, max_follows=sys.maxsize, kept=kept)
    places = [
        Place(each.start, each.end, each.directive, value=each.value) for each in found if each.directive
    ]
    takes_dollars = namespace_of(title) == "MediaWiki"
    open_runs: list[list[int]] = []  # where a run of braces starts, and how many are still open
    sections = []
    for token, end in _tokens(text, [(each.start, each.end) for each in found]):
        if token["left"]:
            open_runs.append([token.start(), len(token[0])])
        elif token["right"]:
            places.extend(_close(text, open_runs, token))
        elif token["section"]:
            sections.append(token)
        elif token["dollar"] and takes_dollars:
            places.append(Place(token.start(), end, parameter=token["dollar"]))
        elif transcluded and token[0] == "<!--":
            places.append(Place(token.start(), end))
    places.extend(Place(start, end) for start, end in _left_out(sections, len(text), transcluded))
    return sorted(places, key=lambda place: (place.start, -place.end))


def _tokens(text: str, directives: list[tuple[int, int]]) -> Iterator[tuple[re.Match[str], int]]:
    """Each token outside directives and inert parts, and where it ends."""
    page = Wikitext(text)
    position = 0
    for stop, resume in (*directives, (len(text), len(text))):
        while position < stop and (token := _TOKEN.search(text, position, stop)):
            position = page.inert_end(token) if token["inert"] or token[0] == "<!--" else token.end()
            yield token, position
        position = max(position, resume)


def _close(text: str, open_runs: list[list[int]], closing: re.Match[str]) -> Iterator[Place]:
    """Pair braces as MediaWiki does: from the inside out, three if both sides have them, else two."""
    position = closing.start()
    while open_runs and closing.end() - position >= 2:
        run = open_runs[-1]
        paired = min(3, run[1], closing.end() - position)
        run[1] -= paired
        position += paired
        start = run[0] + run[1]
        if run[1] < 2:
            open_runs.pop()
        if paired == 3 and (head := _PARAMETER.match(text, start, position)) and head[1].strip():
            default_start = head.end() if head[2] == "|" else None
            yield Place(start, position, parameter=head[1].strip(), default_start=default_start)


def _left_out(tags: list[re.Match[str]], length: int, transcluded: bool) -> Iterator[tuple[int, int]]:
    unwanted = "noinclude" if transcluded else "includeonly"
    only = transcluded and any(tag["section"].lower() == "onlyinclude" for tag in tags)
    outside_only = only
    within_unwanted = False
    position = 0
    for tag in tags:
        yield position if outside_only or within_unwanted else tag.start(), tag.end()
        position = tag.end()
        if tag["empty"]:
            continue
        if tag["section"].lower() == unwanted:
            within_unwanted = not tag["slash"]
        elif only and tag["section"].lower() == "onlyinclude":
            outside_only = bool(tag["slash"])
    if (outside_only or within_unwanted) and position < length:
        yield position, length
