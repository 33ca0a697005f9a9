"""FIGURE, CALC and TABLE, in braces or as markers: a page's use of what named directives have read."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from html import unescape
from typing import NamedTuple

from taintcrawl.directives.calls import Call, all_calls, parse_calls
from taintcrawl.directives.formulas import Formula, Input, read_formula
from taintcrawl.directives.markers import CLOSING, Marker, find_markers
from taintcrawl.directives.markers import OPENING as MARKER_OPENING
from taintcrawl.directives.markup import WIKITEXT
from taintcrawl.directives.names import nearest_name
from taintcrawl.directives.titles import namespace_of
from taintcrawl.directives.views import OPTIONS, PLAIN, View, read_view
from taintcrawl.directives.wikitext import KEYWORD_FLAGS, quote
from taintcrawl.errors import DirectiveError, TaintcrawlError

# A wiki may have a namespace named Table, so the later two count only in capitals.
CALL_OPENING = re.compile(r"\{\{\s*+(?P<kind>figure|(?-i:CALC|TABLE))\s*+:", KEYWORD_FLAGS)
FIGURE_OPENING = re.compile(r"\{\{\s*+figure\s*+:", KEYWORD_FLAGS)
KINDS = ("FIGURE", "CALC", "TABLE")
ALL_KEYS = "{{{}}}"  # in place of a key that a template's caller gives, or of every key
MOST_ROWS = 1000
_LONGEST_CALL = 2000
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_LITERAL = re.compile(r"<nowiki>(.*?)</nowiki>", re.DOTALL)
_BARE_PIPE = re.compile(r"(?<!<nowiki>)\|")
_TABLE_OPTIONS = ("top", "headings")
_CALC_SHOWS = ("value", "raw", "period")


class TableOptions(NamedTuple):
    keys: tuple[str, ...] = ()  # none for all, and one for that key's series
    top: int | None = None
    headings: tuple[str, ...] = ()


class FigureCall(NamedTuple):
    """`text[start:end]` is a call. With a `fault` the fields that follow `end` say nothing."""

    start: int
    end: int
    name: str = ""
    key: str | None = None
    view: View = PLAIN
    fault: str | None = None
    formula: Formula | None = None  # of a CALC
    table: TableOptions | None = None
    marker: Marker | None = None

    @property
    def kind(self) -> str:
        return "CALC" if self.formula else "TABLE" if self.table else "FIGURE"

    @property
    def is_open(self) -> bool:
        """Whether a template's caller has yet to give a name or a key."""
        return self.key == "" or any("{{" in each.name + (each.key or "") for each in self.inputs)

    @property
    def inputs(self) -> list[Input]:
        if self.formula:
            steps = (step for step in self.formula if isinstance(step, Input))
            return [step._replace(period=step.period or self.view.period) for step in steps]
        keys: Sequence[str | None] = (self.table.keys or [None]) if self.table else [self.key or ""]
        return [Input(self.name, key, self.view.period) for key in keys]

    @property
    def needs(self) -> list[Input]:
        """Its inputs, or all their keys for a rank."""
        return [each._replace(key=None) if self.view.show == "rank" else each for each in self.inputs]

    @property
    def looks_back(self) -> bool:
        """Whether it needs periods before the newest two."""
        return any(each.period for each in self.inputs) or bool(self.table and len(self.table.keys) == 1)

    @property
    def subject(self) -> str:
        """Equal for the calls that show parts of one figure."""
        if self.formula:
            return " ".join(["CALC", *map(str, self.formula), self.view.period]).strip()
        more = f" top={self.table.top or ''}" if self.table else ""
        return f"{self.kind} {' '.join(map(str, self.inputs))}{more}"

    def describe(self) -> str:
        inputs = ", ".join(
            dict.fromkeys(str(each if self.formula or each.key else each.name) for each in self.inputs)
        )
        return f"the {self.kind} of {inputs}" if self.formula or self.table else inputs


def may_show_figures(text: str) -> bool:
    return bool(CALL_OPENING.search(text) or MARKER_OPENING.search(text))


def find_figures(text: str, masked: str | None = None, title: str = "") -> list[FigureCall]:
    """In order. `masked` is the text with its values blanked out, so that none of them is read as markup."""
    masked = masked or text
    found = [read_marker(each) for each in find_markers(masked, WIKITEXT) if each.kind in KINDS]
    if CALL_OPENING.search(masked):
        found += [
            _read(_parts(text, call, title), opening["kind"].upper(), call.start, call.end)
            for call in all_calls(parse_calls(masked))
            if call.braces == 2 and (opening := CALL_OPENING.match(masked, call.start))
        ]
    outer: list[FigureCall] = []
    for each in sorted(found, key=lambda each: each.start):
        if not outer or each.start >= outer[-1].end:
            outer.append(each)
    return outer


def read_marker(marker: Marker) -> FigureCall:
    fault = marker.fault or (None if marker.value else f"it is never closed with {CLOSING}")
    if not fault and "{{" in marker.body:
        fault = "templates and parameters are not expanded inside a comment"
    if fault:
        return FigureCall(marker.start, marker.end, fault=f"{marker.kind}: {fault}", marker=marker)
    parts = _BARE_PIPE.split(marker.body) if len(marker.body) <= _LONGEST_CALL else None
    return _read(parts, marker.kind, marker.start, marker.end)._replace(marker=marker)


def figure_faults(text: str) -> Iterator[DirectiveError]:
    for call in [each for each in find_figures(text) if each.fault][:20]:
        line_start = text.rfind("\n", 0, call.start) + 1
        yield DirectiveError(
            str(call.fault), text.count("\n", 0, call.start) + 1, call.start - line_start + 1
        )


def plain_key(key: str) -> str:
    """The one spelling of a key. A wiki composes its letters, and {{PAGENAME}} has entities."""
    return key if key.isalnum() and key.isascii() else unicodedata.normalize("NFC", key)


def _parts(text: str, call: Call, title: str) -> list[str] | None:
    if call.end - call.start > _LONGEST_CALL:
        return None
    parts, position = [], call.start + 2
    for nodes in call.parts:
        end = position + sum(len(node) if isinstance(node, str) else node.end - node.start for node in nodes)
        parts.append(_COMMENT.sub("", text[position:end]))
        position = end + 1
    if title and namespace_of(title) != "Template":  # whose callers have other names
        name = title.partition(":")[2] if namespace_of(title) else title
        parts = [part.replace("{{PAGENAME}}", name) for part in parts]
    return [parts[0].partition(":")[2], *parts[1:]]


def _read(parts: list[str] | None, kind: str, start: int, end: int) -> FigureCall:
    try:
        if parts is None:
            raise TaintcrawlError(f"it is longer than {_LONGEST_CALL:,} characters")
        return _call(kind, _clean(parts[0]), *_arguments(parts[1:], kind))._replace(start=start, end=end)
    except TaintcrawlError as error:
        return FigureCall(start, end, fault=f"{kind}: {error}")


def _clean(part: str) -> str:
    text = re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), _LITERAL.sub(r"\1", part))
    return plain_key(" ".join(text.split()))


def _arguments(parts: list[str], kind: str) -> tuple[list[str], dict[str, str]]:
    keys, options = [], {}
    known = (*OPTIONS, *_TABLE_OPTIONS) if kind == "TABLE" else OPTIONS
    for part in parts:
        word, equals, value = (each.strip() for each in part.partition("="))
        if not equals or "{{" in word or word.endswith("<nowiki>"):
            keys.append(_clean(part))
        elif word in ("key", "2"):
            keys.append(_clean(value))
        elif word not in known:
            meant = nearest_name(word.lower(), known)
            hint = f"did you mean '{meant}'?" if meant else f"there are {', '.join(known)}"
            raise TaintcrawlError(f"unknown option {quote(word)}: {hint}")
        elif "{{" not in value:
            options[word] = _clean(value)
    return keys, options


def _call(kind: str, first: str, keys: list[str], options: dict[str, str]) -> FigureCall:
    top, headings = (options.pop(name, "") for name in _TABLE_OPTIONS)
    view = read_view(options)
    if kind == "CALC":
        if keys or view.show not in _CALC_SHOWS:
            raise TaintcrawlError(f"it takes a formula and options, and can show {', '.join(_CALC_SHOWS)}")
        return FigureCall(0, 0, view=view, formula=read_formula(first))
    if not first:
        raise TaintcrawlError("give the name= of a directive first")
    if kind == "FIGURE":
        if len(keys) > 1:
            raise TaintcrawlError(f"it takes one key, but there is also {quote(keys[1])}")
        return FigureCall(0, 0, first, keys[0] if keys else None, view)
    if top and not (re.fullmatch("[1-9][0-9]{0,3}", top) and int(top) <= MOST_ROWS):
        raise TaintcrawlError(f"top: expected 1 to {MOST_ROWS}, not {quote(top)}")
    if not view.shows_number or headings.count(",") != bool(headings):
        raise TaintcrawlError("it shows numbers, and takes two headings, as in headings=Town, People")
    if view.sign:
        raise TaintcrawlError("its figures keep their signs, as no words beside them say which have fallen")
    named = tuple(each.strip() for each in headings.split(",") if headings)
    return FigureCall(
        0, 0, first, view=view, table=TableOptions(tuple(keys), int(top) if top else None, named)
    )
