"""Slots: the places where a page shows a figure, each with the text that stands there now."""

import re
from dataclasses import dataclass, replace

from taintcrawl.directives.figure_calls import KINDS, FigureCall, find_figures, read_marker
from taintcrawl.directives.kept import KeptRegexes
from taintcrawl.directives.markers import CLOSING, Marker, find_markers, line_before, stray_closings
from taintcrawl.directives.markup import WIKITEXT, Markup
from taintcrawl.directives.model import Directive
from taintcrawl.directives.scan import Found, Lines, find_directives, read_marked_directive
from taintcrawl.directives.views import PLAIN, View
from taintcrawl.quantities.numbers import read_number

_QUOTATION = re.compile(r"\n[ \t>]*+")
_MORE_MARKUP = re.compile(r"(?:[^\r\n<*`\[]|<(?!!--)|<!--.*?-->){0,2000}+[*`\[]")


@dataclass(frozen=True, slots=True)
class Slot:
    """`text[start:end]` is a directive or a call, in any form. It has one of the two, or else a `fault`."""

    start: int
    end: int
    line: int
    directive: Directive | None = None
    call: FigureCall | None = None
    subject: str = ""  # equal for the slots that show parts of one figure: a directive's key, or a call's
    shown: str = ""  # as a reader sees it; empty in a form that has no place for a value
    marker: Marker | None = None
    fault: str | None = None
    warnings: tuple[str, ...] = ()

    @property
    def view(self) -> View:
        return self.call.view if self.call else (self.directive and self.directive.view) or PLAIN

    @property
    def has_room(self) -> bool:
        """Whether a value stands in it, or will."""
        return bool(self.directive.shows_values if self.directive else self.call and self.marker)


def marked_slots(text: str, markup: Markup, max_follows: int) -> list[Slot]:
    """The markers of a file, in order."""
    lines, markers = Lines(text), find_markers(text, markup)
    slots = [
        Slot(start, end, lines.locate(start)[0], fault=f"this {CLOSING} closes no marker: is one misspelt?")
        for start, end in stray_closings(text, markup, markers)
    ]
    for marker in markers:
        if marker.kind in KINDS:
            slot = _of_call(text, markup, read_marker(marker), lines)
        else:
            slot = directive_slot(
                read_marked_directive(text, marker, "", lines, max_follows=max_follows), markup
            )
        prefix = markup.comment_prefix(line_before(text, marker.start))
        if prefix and marker.value and not marker.in_row and _MORE_MARKUP.match(text, marker.end):
            advice = (
                f"a comment that opens a line makes the line HTML, so its markup shows: write {prefix} first"
            )
            slot = replace(slot, warnings=(*slot.warnings, advice))
        slots.append(slot)
    return sorted(slots, key=lambda slot: slot.start)


def page_slots(text: str, title: str, kept: KeptRegexes = ()) -> list[Slot]:
    """The directives and calls of a page of wikitext, in any form, and in order."""
    lines = Lines(text)
    slots = [directive_slot(each) for each in find_directives(text, title, max_follows=len(text), kept=kept)]
    slots += [_of_call(text, WIKITEXT, call, lines) for call in find_figures(text, title=title)]
    return sorted(slots, key=lambda slot: slot.start)


def directive_slot(found: Found, markup: Markup = WIKITEXT) -> Slot:
    return Slot(
        found.start,
        found.end,
        found.line,
        found.directive,
        subject=found.directive.key() if found.directive else "",
        shown=visible(markup, found.value or ""),
        marker=found.marker,
        fault=found.error.cause if found.error else None,
        warnings=found.warnings,
    )


def _of_call(text: str, markup: Markup, call: FigureCall, lines: Lines) -> Slot:
    line, marker = lines.locate(call.start)[0], call.marker
    if call.fault:
        return Slot(call.start, call.end, line, marker=marker, fault=call.fault)
    shown = visible(markup, text[slice(*marker.value)]) if marker and marker.value else ""
    return Slot(call.start, call.end, line, None, call, call.subject, shown, marker)


def visible(markup: Markup, written: str) -> str:
    """Equal for two spellings of one value, and for a table before and after a formatter has aligned it."""
    plain = markup.plain(_QUOTATION.sub("\n", written).replace("</t", " </t"))
    if "\n" not in written.strip():
        return " ".join(plain.split())
    return " ".join(word for word in plain.replace("|", " | ").split() if word.strip(":-"))


def reads_the_same(shown: str, wanted: str, view: View) -> bool:
    """An author's 5,000 is a source's 5 000, unless the view says how to write it."""
    if shown == wanted or view.respells or re.sub(r"[\s.,'’]", "", shown) != re.sub(r"[\s.,'’]", "", wanted):
        return shown == wanted
    return not set(read_number(shown).values()).isdisjoint(read_number(wanted).values())
