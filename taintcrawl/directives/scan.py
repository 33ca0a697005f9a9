"""Finding the directives in a page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from taintcrawl.directives import braces, tag
from taintcrawl.directives.build import build_directive
from taintcrawl.directives.kept import KeptRegexes, keep_meaning
from taintcrawl.directives.markers import CLOSING, Marker, find_markers
from taintcrawl.directives.markup import WIKITEXT
from taintcrawl.directives.model import Directive
from taintcrawl.directives.names import MAX_ARGUMENTS
from taintcrawl.directives.wikitext import (
    INERT_START,
    KEYWORD_FLAGS,
    Argument,
    MalformedError,
    Wikitext,
    quote,
)
from taintcrawl.errors import DirectiveError

_START = re.compile(f"{INERT_START}|{braces.OPENING}|{tag.OPENING}", KEYWORD_FLAGS)


@dataclass(frozen=True, slots=True)
class Found:
    """`text[start:end]` is a directive, or a malformed one: either `directive` or `error` is set."""

    start: int
    end: int
    line: int
    column: int
    directive: Directive | None
    error: DirectiveError | None
    warnings: tuple[str, ...] = ()  # about a directive that is valid, but may not be what was meant
    value: str | None = None  # the markup that stands within a marker, or after value=
    marker: Marker | None = None


class _Written(NamedTuple):
    start: int
    end: int
    must_extract: bool
    arguments: list[Argument] | MalformedError  # or why they cannot be told apart
    marker: Marker | None = None


def find_directives(text: str, title: str, *, max_follows: int = 20, kept: KeptRegexes = ()) -> list[Found]:
    """Every directive of the page with this (normalised) title, in order, malformed ones included."""
    markers = [each for each in find_markers(text, WIKITEXT) if each.kind in ("EXTRACT", "TAINT")]
    written = [*_written_directives(Wikitext(text), kept), *(_marked(text, each, kept) for each in markers)]
    lines, found = Lines(text), list[Found]()
    for each in sorted(written, key=lambda each: each.start):
        if not found or each.start >= found[-1].end:
            found.append(_read(each, title, lines, max_follows, kept))
    return found


def read_marked_directive(
    text: str, marker: Marker, title: str, lines: "Lines", *, max_follows: int
) -> Found:
    return _read(_marked(text, marker, ()), title, lines, max_follows, ())


def _read(written: _Written, title: str, lines: "Lines", max_follows: int, kept: KeptRegexes) -> Found:
    start, end, must_extract, arguments, marker = written
    place = start, end, *lines.locate(start)
    try:
        if isinstance(arguments, MalformedError):
            raise arguments
        value = next((each.value for each in reversed(arguments) if each.name == "value"), None)
        arguments = [keep_meaning(each, kept) for each in arguments if each.name != "value"]
        directive = build_directive(
            arguments, must_extract=must_extract, title=title, offset=start, max_follows=max_follows
        )
        if marker and directive.shows_values and value is None:
            raise MalformedError(f"the marker shows a value, but is never closed with {CLOSING}", start)
    except MalformedError as fault:
        error = DirectiveError(fault.cause, *lines.locate(min(fault.offset, end)))
        return Found(*place, None, error, marker=marker)
    warnings = tuple(
        "line {}, column {}: {}".format(*lines.locate(min(each.offset, end)), each.warning)
        for each in arguments
        if each.warning
    )
    return Found(*place, directive, None, warnings, value if directive.shows_values else None, marker)


def _marked(text: str, marker: Marker, kept: KeptRegexes) -> _Written:
    arguments: list[Argument] | MalformedError = MalformedError(marker.fault or "", marker.start)
    if not marker.fault:
        arguments = _split(marker.body, text.index(":", marker.start) + 1, False, kept)
    if marker.value and isinstance(arguments, list):
        arguments.append(Argument("value", text[slice(*marker.value)], marker.value[0]))
    return _Written(marker.start, marker.end, marker.kind == "EXTRACT", arguments, marker)


def _split(body: str, offset: int, is_call: bool, kept: KeptRegexes) -> list[Argument] | MalformedError:
    try:
        arguments = braces.split_arguments(body, offset, template_call=is_call, kept=kept)
        return list(islice(arguments, MAX_ARGUMENTS + 2))
    except MalformedError as fault:
        return fault


def parse_directive(text: str, *, max_follows: int = 20) -> Directive:
    """The one directive that `text` consists of."""
    return parse_with_warnings(text, max_follows=max_follows)[0]


def parse_with_warnings(text: str, *, max_follows: int = 20) -> tuple[Directive, tuple[str, ...]]:
    found = find_directives(text, "", max_follows=max_follows)
    if not found:
        raise DirectiveError(
            f"{quote(text.strip())} is not a directive: write "
            "{{TAINT:URL}} or {{EXTRACT:URL|selector}}"
        )
    first = found[0]
    if first.directive is None:
        raise first.error or DirectiveError("malformed directive")
    for start, end in ((0, first.start), (first.end, len(text))):
        if extra := text[start:end].lstrip():
            cause = f"expected exactly one directive, but there is also {quote(extra.rstrip())}"
            raise DirectiveError(cause, *Lines(text).locate(end - len(extra)))
    return first.directive, first.warnings


def _written_directives(page: Wikitext, kept: KeptRegexes) -> Iterator[_Written]:
    position = searched = 0
    while opening := _START.search(page.text, position):
        written: list[Argument] | MalformedError
        position = body_start = opening.end()
        if opening["tag"]:
            reader = tag.TagReader(page, opening)
            try:
                written = reader.read()
            except MalformedError as fault:
                written = fault
                reader.skip_rest()
            position = reader.position
        elif opening["function"] or opening["call"]:
            closing = None
            # No stretch of the page is searched twice for closing braces.
            if opening.start() >= searched:
                closing, searched = braces.find_closing(page, body_start)
                body = page.text[body_start : searched if closing is None else closing]
                if opening["call"] and not braces.names_a_source(body):
                    continue
            if closing is None:
                written = MalformedError("the directive is never closed with }}", opening.start())
            else:
                position = closing + 2
                written = _split(body, body_start, bool(opening["call"]), kept)
        else:
            position = page.inert_end(opening)
            continue
        must_extract = (opening["function"] or opening["call"] or "").lower() == "extract"
        yield _Written(opening.start(), position, must_extract, written)


class Lines:
    """Turns offsets, best asked for in rising order, into lines and columns."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._offset = self._line_start = 0
        self._line = 1

    def locate(self, offset: int) -> tuple[int, int]:
        if offset < self._offset:
            self._line -= self._text.count("\n", offset, self._offset)
            self._line_start = self._text.rfind("\n", 0, offset) + 1
        elif breaks := self._text.count("\n", self._offset, offset):
            self._line += breaks
            self._line_start = self._text.rindex("\n", self._offset, offset) + 1
        self._offset = offset
        return self._line, offset - self._line_start + 1
