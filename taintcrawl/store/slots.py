"""What the store has for each slot of a page, and a rendered page with that in place."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from sqlalchemy import Connection, select

from taintcrawl.checking.verdict import fingerprint
from taintcrawl.directives.figure_calls import FigureCall, find_figures
from taintcrawl.directives.markup import WIKITEXT
from taintcrawl.directives.render import Rendered, Segment
from taintcrawl.directives.slots import Slot
from taintcrawl.directives.values import Feed, Values
from taintcrawl.directives.views import View
from taintcrawl.figures.releases import Entry, Origin
from taintcrawl.figures.showing import NoNumberError
from taintcrawl.quoting.named import Named
from taintcrawl.quoting.quoted import Quoted, quote_call
from taintcrawl.quoting.quotes import Quote, weigh
from taintcrawl.quoting.writing import markup_of, text_of
from taintcrawl.store.figure_uses import calls_by_page
from taintcrawl.store.figure_views import by_subject, entry_after, load_for_calls
from taintcrawl.store.quotes import Quotes, load_quotes, pages_quoting
from taintcrawl.store.readings import current_readings, latest_of
from taintcrawl.store.schema import directives
from taintcrawl.store.sql import rows_among
from taintcrawl.store.stored_directives import load_directives


def quote_directives(
    connection: Connection, titles: Sequence[str], *, looks_back: bool
) -> dict[tuple[str, str], Quoted]:
    """The directives that feed these pages, oldest first: by page, and by key or, if aimed there, by id."""
    query = select(directives.c.id, directives.c.key)
    keys = {row.id: row.key for row in rows_among(connection, query, directives.c.page, titles)}
    readings, found = current_readings(connection, keys), {}
    for stored in sorted(load_directives(connection, keys), key=lambda each: each.id):
        directive, claims = stored.directive, stored.state.claims
        quoted = Quoted(
            feed=Feed(directive, None, 0, claims=claims), is_disputed=bool(claims), readers=(stored,)
        )
        if (reading := readings.get(stored.id)) and not directive.key_column:
            is_needed = looks_back or (directive.view and directive.view.looks_back)
            history = latest_of(connection, stored.id) if is_needed else [reading]
            entry, origin = entry_after(history, directive)
            quoted = replace(quoted, entry=entry, origin=origin)
            values = Values(reading.extraction.items, reading.extraction.names)
            show = partial(_text_or_fault, quoted)
            if directive.dst and directive.view:
                values = Values((show(directive.view),))
            quoted = replace(quoted, feed=Feed(directive, values, reading.id, show, claims))
        found[stored.page, keys[stored.id] if not directive.dst else f"{stored.id}"] = quoted
    return found


def _text_or_fault(quoted: Quoted, view: View) -> str:
    try:
        return text_of(quoted, view)
    except NoNumberError as error:
        return f"[EXTRACT: {error}]"


def quote_slots(
    connection: Connection, pages: Mapping[str, Sequence[Slot]], known: Quotes
) -> tuple[dict[str, dict[str, Quoted]], Quotes]:
    """By page and subject, and what the pages remember once they show it."""
    looks_back = any(slot.view.looks_back for slots in pages.values() for slot in slots if slot.directive)
    result: dict[str, dict[str, Quoted]] = {title: {} for title in pages}
    for (title, key), quoted in quote_directives(connection, list(pages), looks_back=looks_back).items():
        result[title][key] = quoted
    calls = {title: [slot.call for slot in slots if slot.call] for title, slots in pages.items()}
    by_name = load_for_calls(connection, (call for each in calls.values() for call in each))
    remembered = Quotes()
    for title, each in calls.items():
        for subject, (quote, quoted) in _quote_calls(title, each, by_name, known).items():
            result[title][subject], remembered[title, fingerprint(subject)] = quoted, quote
    return result, remembered


def _quote_calls(
    title: str, calls: Sequence[FigureCall], by_name: Mapping[str, Named], known: Quotes
) -> dict[str, tuple[Quote, Quoted]]:
    return {
        subject: weigh(known.get((title, fingerprint(subject)), Quote()), own, quote_call(own, by_name))
        for subject, own in by_subject(calls).items()
    }


def kept_entries(connection: Connection, name: str) -> dict[str, tuple[Entry, Origin]]:
    """The keys whose sign has turned under a page that shows none, and that has no marker to keep them in."""
    titles, kept = pages_quoting(connection, [name]), {}
    known = load_quotes(connection, titles)
    for title, calls in calls_by_page(connection, titles).items():
        own = [each for each in calls if each.kind == "FIGURE" and each.name == name and not each.marker]
        weighed = _quote_calls(title, own, load_for_calls(connection, own), known)
        for subject, (call, *_) in by_subject(own).items():
            quoted = weighed[subject][1]
            if quoted.hold and quoted.entry and not (quoted.is_disputed or call.view.period):
                kept[call.key or ""] = quoted.entry, quoted.origin
    return kept


def with_figures(connection: Connection, title: str, rendered: Rendered) -> Rendered:
    """With each FIGURE, CALC and TABLE in place. A value may be a figure's key, but is never markup."""
    masked = "".join(each.text if each.ref is None else "x" * len(each.text) for each in rendered.segments)
    if not (calls := find_figures(text := rendered.text, masked, title)):
        return rendered
    weighed = _quote_calls(title, calls, load_for_calls(connection, calls), load_quotes(connection, [title]))
    quoted = {subject: each for subject, (_, each) in weighed.items()}
    shown = [_segment(text, call, quoted.get(call.subject, Quoted())) for call in calls]
    return replace(
        rendered,
        segments=tuple(each for each in _spliced(rendered, calls, shown) if each.text),
        values=(*rendered.values, *(each.text for each in shown if each.path and each.text)),
        holds=frozenset((held.taint, held.key) for each in quoted.values() for held in each.waiting),
        readers=frozenset(stored.id for each in quoted.values() for stored in each.readers),
        kept=tuple(
            (fingerprint(subject), f"{own[0].describe()}: {reason}")
            for subject, own in by_subject(calls).items()
            if not quoted[subject].waiting and (reason := quoted[subject].hold or quoted[subject].passed_over)
        ),
    )


def _segment(text: str, call: FigureCall, quoted: Quoted) -> Segment:
    if call.fault:
        return Segment(f"[{call.fault}]")
    typed = text[slice(*call.marker.value)] if call.marker and call.marker.value else ""
    if typed and (quoted.is_disputed or not (quoted.entry or quoted.rows)):
        return Segment(typed)
    try:
        if quoted.fault:
            return Segment(f"[{call.kind}: {quoted.fault.detail}]")
        if quoted.rows:
            return Segment(markup_of(quoted, call.view, call, WIKITEXT))
        return Segment(text_of(quoted, call.view), 0, quoted.path)
    except NoNumberError as error:
        return Segment(f"[{call.kind}: {error}]")


def _spliced(rendered: Rendered, calls: list[FigureCall], shown: list[Segment]) -> Iterator[Segment]:
    upcoming = list(zip(calls, shown, strict=True))[::-1]
    start = position = 0
    for segment in rendered.segments:
        end = start + len(segment.text)
        while upcoming and upcoming[-1][0].start < end:
            call, figure = upcoming.pop()
            yield replace(segment, text=segment.text[position - start : call.start - start])
            yield figure
            position = call.end
        if position < end:
            yield replace(segment, text=segment.text[position - start :])
            position = end
        start = end
