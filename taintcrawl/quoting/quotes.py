"""What a page remembers of a subject, so that it can keep its own text while the sources move on."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from msgspec import Struct

from taintcrawl.checking.claims import dispute, has_turned
from taintcrawl.directives.figure_calls import FigureCall
from taintcrawl.directives.slots import Slot
from taintcrawl.directives.values import Claim
from taintcrawl.figures.releases import Entry, Origin
from taintcrawl.quantities.cells import is_missing
from taintcrawl.quoting.quoted import Quoted
from taintcrawl.quoting.writing import FOLLOWS_THE_FIGURE, text_of


class Quote(Struct, frozen=True, omit_defaults=True):
    """Stored as JSON under these field names."""

    claims: tuple[Claim, ...] = ()
    entry: Entry | None = None  # the last that the page was given
    origin: Origin = Origin()
    since: float = 0  # when it was first held
    told: str = ""  # a fingerprint of the hold that the page has been tainted for


Shown = Mapping[str, Sequence[tuple[str, str]]]  # by subject: what each slot's view shows, and its text


def needs_memory(calls: Iterable[FigureCall]) -> bool:
    return any(call.formula or call.table or call.view.sign or call.view.period for call in calls)


def weigh(quote: Quote, calls: Sequence[FigureCall], given: Quoted) -> tuple[Quote, Quoted]:
    """What the page now remembers, and what it shows. `calls` are all that it has for the subject."""
    kept = replace(given, entry=quote.entry, origin=quote.origin, is_computed=bool(calls[0].formula))
    if not (given.entry or given.rows):
        return quote, replace(
            replace(kept, fault=None) if quote.entry else given, is_disputed=bool(quote.claims)
        )
    if quote.claims:
        limit = None if given.is_computed or not given.readers else given.readers[0].directive.max_change
        reason = dispute(
            quote.claims, given.entry or Entry(), lambda claim: text_of(given, claim.view, calls[0]), limit
        )
        if reason:
            return quote, replace(given, hold=reason, is_disputed=True)
    elif quote.entry and given.entry:
        for view in (call.view for call in calls if call.view.sign):
            if has_turned(quote.entry, given.entry, view):
                return quote, replace(kept, hold="its sign has turned, and the page shows it without one")
    return agreed(calls, given), given


def agreed(calls: Sequence[FigureCall], given: Quoted) -> Quote:
    """Once the page has been given what the sources have now."""
    entry = given.entry and Entry(
        figure=given.entry.figure and given.entry.figure.shown(), previous=given.entry.previous
    )
    return Quote((), entry, given.origin) if needs_memory(calls) else Quote()


def shown_in(slots: Iterable[Slot]) -> Shown:
    found: dict[str, list[tuple[str, str]]] = {}
    for slot in slots:
        if slot.has_room:
            found.setdefault(slot.subject, []).append((slot.view.show, slot.shown))
    return found


def new_claims(
    slots: Sequence[Slot], before: Sequence[tuple[str, str]], period_end: str, *, is_revert: bool = False
) -> list[Claim]:
    """What a person has typed into the slots of one subject.

    `before` is what they showed when the page was last seen.
    `is_revert` says that the whole page is back at an earlier text, so that even a blank is meant.
    """
    texts, shows = {text for _, text in before}, {show for show, text in before if text}
    has_changed = Counter(text for _, text in before) - Counter(slot.shown for slot in slots)
    claims = []
    for slot in slots:
        if slot.shown in texts or slot.view.show in FOLLOWS_THE_FIGURE:
            continue
        is_blank = not any(map(str.isalnum, slot.shown)) or is_missing(slot.shown)
        if has_changed and slot.view.show in shows and (is_revert or not is_blank):
            claims.append(Claim(slot.shown, slot.view, period_end))
        elif slot.view.shows_number and not is_blank and not (slot.directive and slot.directive.template):
            claims.append(Claim(slot.shown, slot.view))
    return claims
