"""From what the sources give to what stands in a page, in its own markup."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from taintcrawl.directives.figure_calls import FigureCall
from taintcrawl.directives.markers import line_before
from taintcrawl.directives.markup import Markup
from taintcrawl.directives.slots import Slot, reads_the_same, visible
from taintcrawl.directives.views import PLAIN, View
from taintcrawl.figures.order import days_of
from taintcrawl.figures.releases import Origin
from taintcrawl.figures.showing import NoNumberError, citation, show
from taintcrawl.quantities.periods import read_period
from taintcrawl.quoting.quoted import Quoted

# These hold the day on which a figure was read, so they are written when the figure is, and not otherwise.
FOLLOWS_THE_FIGURE = ("retrieved", "cite")
UNDER_REVIEW = "under review"
_NO_RANK = "only a number among a dataset's keys has a rank"


@dataclass(frozen=True, slots=True)
class Answer:
    """What one slot should hold."""

    slot: Slot
    quoted: Quoted
    text: str | None = None  # as a reader will see it; None if there is nothing to show
    markup: str | None = None  # None if what stands there stays
    fault: str | None = None


def text_of(quoted: Quoted, view: View, call: FigureCall | None = None) -> str:
    """Raises NoNumberError."""
    if call and call.table:
        return " ".join(cell for row in table_of(quoted, call) for cell in row if cell)
    if view.show == "notice":
        return UNDER_REVIEW if quoted.waiting or quoted.hold else ""
    if quoted.feed and quoted.feed.values and view == PLAIN:
        return ", ".join(quoted.feed.values.items).rstrip()
    if not quoted.entry:
        return ""
    if view.show == "rank":
        if quoted.rank is None:
            raise NoNumberError(_NO_RANK)
        return str(quoted.rank)
    return show(quoted.entry, quoted.origin, view, is_computed=quoted.is_computed)


def table_of(quoted: Quoted, call: FigureCall) -> list[list[str]]:
    """With its headings. The period is a heading while all rows share it, and otherwise a column."""
    assert call.table
    if not quoted.rows:
        return []
    view, dating = call.view, View("period", call.view.format)
    if view.show == "rank" and not any(row.rank for row in quoted.rows):
        raise NoNumberError(_NO_RANK)
    rows = [
        [
            label,
            show(entry, Origin(), dating),
            str(rank or "") if view.show == "rank" else show(entry, Origin(), view),
        ]
        for label, entry, rank in quoted.rows
    ]
    first, second = call.table.headings or ("", "")
    periods = {period for _, period, _ in rows}
    if not rows[0][0]:
        return [[first or "Period", second or call.name], *(row[1:] for row in rows)]
    if len(periods) > 1:
        return [[first or "Name", "Period", second or call.name], *rows]
    return [[first or "Name", second or periods.pop() or call.name], *(row[::2] for row in rows)]


def markup_of(quoted: Quoted, view: View, call: FigureCall | None, markup: Markup, before: str = "") -> str:
    """`before` is the slot's line up to it."""
    if call and call.table:
        return markup.table(table_of(quoted, call))
    if view.show == "cite":
        title, url, dates = citation(quoted.origin, view.locale)
        return f"&#32;({markup.link(url, title)}, {markup.escape(dates)})"
    if view.show == "url":
        return markup.url(text_of(quoted, view))
    if quoted.feed and quoted.feed.directive.template:
        return quoted.feed.as_wikitext()
    return markup.escape(text_of(quoted, view, call), before)


def answer_slots(
    text: str, markup: Markup, slots: Sequence[Slot], by_subject: Mapping[str, Quoted]
) -> list[Answer]:
    """One for each slot that has room for a value."""
    answers = [
        _answer(text, markup, slot, by_subject.get(slot.subject, Quoted())) for slot in slots if slot.has_room
    ]
    leaders = [each for each in answers if each.slot.view.show not in FOLLOWS_THE_FIGURE]
    steady = {each.slot.subject for each in leaders} - {
        each.slot.subject for each in leaders if each.markup is not None
    }
    return [
        Answer(each.slot, each.quoted, each.slot.shown)
        if each.slot.view.show in FOLLOWS_THE_FIGURE and each.slot.shown and each.slot.subject in steady
        else each
        for each in answers
    ]


def _answer(text: str, markup: Markup, slot: Slot, quoted: Quoted) -> Answer:
    if quoted.fault or not (quoted.entry or quoted.rows or (quoted.feed and quoted.feed.values)):
        return Answer(slot, quoted, fault=quoted.fault.detail if quoted.fault else None)
    before = line_before(text, slot.start)
    try:
        new = markup_of(quoted, slot.view, slot.call, markup, before)
    except NoNumberError as error:
        return Answer(slot, quoted, fault=str(error))
    wanted = visible(markup, new)
    # For a source without a title there is only its host's name, which is no better than the author's words.
    is_own_title = slot.view.show == "title" and slot.shown and not quoted.origin.title
    is_same = reads_the_same(slot.shown, wanted, slot.view) or _is_same_period(slot, quoted) or is_own_title
    if is_same or quoted.is_disputed or (quoted.hold and slot.shown):
        return Answer(slot, quoted, slot.shown if is_same else wanted)
    if "\n" in new:
        # A table within a list or a quotation stays within it, and the file keeps its line ends.
        indent = re.sub(r"[^\s>]", " ", before) if markup.comment_prefix(before) else ""
        new = new.replace("\n", ("\r\n" if "\r\n" in text else "\n") + indent)
    return Answer(slot, quoted, wanted, new)


def _is_same_period(slot: Slot, quoted: Quoted) -> bool:
    """An author's "Q1 2026" is a source's 2026K1."""
    figure = quoted.entry and quoted.entry.figure
    if slot.view.show != "period" or slot.view.format or not figure or not (label := read_period(slot.shown)):
        return False
    days = [days_of(each) for each in label.readings if each]
    return (figure.period_start, figure.period_end) in days


def marker_changes(answers: Sequence[Answer]) -> Iterator[tuple[int, int, str]]:
    """The span of each marker's value that is out of date, and what takes its place."""
    for each in answers:
        if each.markup is not None and each.slot.marker and each.slot.marker.value:
            yield *each.slot.marker.value, each.markup
