"""Noting what a person has typed where a page shows a figure, so that no sync overwrites it unweighed."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from msgspec.structs import replace
from sqlalchemy import Connection, select

from taintcrawl.checking.state import State
from taintcrawl.checking.verdict import fingerprint
from taintcrawl.directives.parameters import claimant, prefix_of
from taintcrawl.directives.slots import Slot
from taintcrawl.directives.values import Claim
from taintcrawl.directives.views import PLAIN
from taintcrawl.figures.showing import single_figure
from taintcrawl.quoting.quoted import quote_call
from taintcrawl.quoting.quotes import Quote, Shown, new_claims
from taintcrawl.store.directives import save_states
from taintcrawl.store.figure_views import load_for_calls
from taintcrawl.store.quotes import Quotes
from taintcrawl.store.schema import directives
from taintcrawl.store.sql import rows_among
from taintcrawl.store.stored_directives import decode_state, directives_of_page


def note_claims(
    connection: Connection,
    pages: Mapping[str, Sequence[Slot]],
    before: Mapping[str, Shown],
    known: Quotes,
    now: float,
    reverted: Collection[str] = (),
) -> Quotes:
    """Give each directive the claims in its slots, and return the calls' quotes with theirs.

    `before` is what each page showed when it was last seen, and `known` its quotes then.
    """
    query = select(directives.c.id, directives.c.holder, directives.c.key, directives.c.state)
    rows = {(row.holder, row.key): row for row in rows_among(connection, query, directives.c.holder, pages)}
    calls = (slot.call for slots in pages.values() for slot in slots if slot.call and slot.has_room)
    by_name = load_for_calls(connection, calls)
    states, edits = {}, Quotes()
    for title, all_slots in pages.items():
        for subject, slots in _by_subject(all_slots).items():
            was, row = before.get(title, {}).get(subject, ()), rows.get((title, subject))
            texts, place = {slot.shown for slot in slots}, (title, fingerprint(subject))
            if row and slots[0].directive:
                state = decode_state(row.state)
                claims = [each for each in state.claims if each.text in texts]
                claims += new_claims(slots, was, period_of(state), is_revert=title in reverted)
                if tuple(claims) != state.claims:
                    states[row.id] = with_claims(state, claims)
            elif used := [slot.call for slot in slots if slot.call]:
                quote, entry = known.get(place, Quote()), quote_call(used, by_name).entry
                period = entry.figure.period_end if entry and entry.figure else ""
                claims = [each for each in quote.claims if each.text in texts]
                claims += new_claims(slots, was, period, is_revert=title in reverted)
                if tuple(claims) != quote.claims:
                    edits[place] = replace(quote, claims=tuple(claims), since=0)
    save_states(connection, states, now)
    return edits


def note_edited_items(
    connection: Connection, title: str, edited: Mapping[str, str], shown: Mapping[str, str], now: float
) -> None:
    """For the parameters of a target page that a person has `edited`. `shown` is all that it has now."""
    states = {}
    for stored in directives_of_page(connection, title):
        directive, state, prefix = stored.directive, stored.state, prefix_of(stored.directive)
        if directive.dst and state.values:
            claims = [each for each in state.claims if shown.get(prefix + each.item, "") == each.text]
            claims += [
                Claim(text, directive.view or PLAIN, period_of(state), item.removeprefix(prefix))
                for item, text in edited.items()
                if claimant(item) == directive.name
            ]
            if tuple(claims) != state.claims:
                states[stored.id] = with_claims(state, claims)
    save_states(connection, states, now)


def _by_subject(slots: Iterable[Slot]) -> dict[str, list[Slot]]:
    found: dict[str, list[Slot]] = {}
    for slot in slots:
        if slot.has_room:
            found.setdefault(slot.subject, []).append(slot)
    return found


def period_of(state: State) -> str:
    return single_figure(state.values, None).period_end if state.values else ""


def with_claims(state: State, claims: Sequence[Claim]) -> State:
    """The values from before an edit of the directive give way to the author's figure as the baseline."""
    is_replaced = claims and not state.baseline
    return replace(state, claims=tuple(claims), values=None if is_replaced else state.values)
