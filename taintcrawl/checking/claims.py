"""Whether a source's figure may take the place of what a person has typed."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import partial

from taintcrawl.checking.model import Extraction
from taintcrawl.checking.state import StoredDirective
from taintcrawl.directives.markup import WIKITEXT
from taintcrawl.directives.model import Directive
from taintcrawl.directives.slots import reads_the_same, visible
from taintcrawl.directives.spelling import viewed
from taintcrawl.directives.values import Claim, Feed, Values
from taintcrawl.directives.views import PLAIN, View
from taintcrawl.directives.wikitext import quote
from taintcrawl.figures.model import Figure
from taintcrawl.figures.releases import Entry, Origin
from taintcrawl.figures.showing import (
    NoNumberError,
    amount_shown,
    show,
    single_entry,
    single_figure,
    witnessed,
)
from taintcrawl.quantities.numbers import framed_number, last_digit, relative_change

_ITSELF = ("value", "raw")


def dispute(
    claims: Sequence[Claim], entry: Entry, wanted: Callable[[Claim], str], max_change: float | None
) -> str | None:
    """Why the person's text stands. `wanted` gives the text that would replace a claim."""
    # The figure itself shows which series is meant, and so vouches for a change that is quoted beside it.
    is_vouched = any(each.view.show in _ITSELF for each in claims)
    for claim in claims:
        if is_vouched and claim.overrules is None and claim.view.show not in _ITSELF:
            continue
        try:
            text = " ".join(wanted(claim).split())
        except NoNumberError as error:
            return f"the page has {quote(claim.text)}, but {error}"
        if not reads_the_same(claim.text, text, claim.view) and (doubt := _doubt(claim, entry, max_change)):
            return f"the page has {quote(claim.text)}, but the source gives {quote(text)}{doubt}"
    return None


def _doubt(claim: Claim, entry: Entry, max_change: float | None) -> str | None:
    figure = entry.figure
    if claim.overrules is not None:
        if not (figure and claim.overrules and figure.period_end > claim.overrules):
            return "; a person has changed the page, so that stands"
        if not claim.view.shows_number:
            return None
    if _fits(claim, entry):
        return None
    earlier = _earlier(entry) if claim.view.show in (*_ITSELF, "previous") else ()
    view = claim.view if claim.view.show in _ITSELF else View(scale=claim.view.scale, sign=claim.view.sign)
    old = next((each for each in earlier if _fits(Claim(claim.text, view), Entry(figure=each))), None)
    if not (old and figure):
        return ", and does not show the page's figure for an earlier period: is it the same series?"
    if max_change is not None and figure.number:
        change = abs(relative_change(old.number, figure.number))
        if change > Decimal(repr(max_change)):
            return f", which is past max-change={max_change * 100:g}%"
    if claim.view.sign and has_turned(Entry(figure=old), entry, view):
        return ", whose sign has turned"
    return None


def _earlier(entry: Entry) -> Iterable[Figure]:
    witnesses = witnessed(entry.figure) if entry.figure else []
    return filter(None, (entry.previous, entry.replaced, *witnesses[::-1], *entry.series[::-1]))


def _fits(claim: Claim, entry: Entry) -> bool:
    """Whether the claim is the entry's number, as far as its author has written it out."""
    if (amount := amount_shown(entry, claim.view)) is None:
        return False
    number = viewed(amount, View(scale=claim.view.scale, sign=claim.view.sign))
    rounded = viewed(amount, claim.view)
    readings = framed_number(claim.text)[1].values()
    return any(each == rounded or 2 * abs(each - number) <= last_digit(each) for each in readings)


def has_turned(old: Entry, new: Entry, view: View) -> bool:
    """Whether "fell 0.4%" would now be said of a rise. Zero has no sign, so it turns from both."""
    before, after = (amount_shown(each, view) for each in (old, new))
    return bool(before and after and before.number.compare(0) != after.number.compare(0))


def doubt_about_values(stored: StoredDirective, new: Extraction, url: str) -> str | None:
    """For a directive that shows its own values. `url` is where it has read them."""
    directive, claims, old = stored.directive, stored.state.claims, stored.state.values
    if directive.view and directive.view.scale and not single_figure(new, directive.decimal_mark).number:
        return f"{quote(new.items[0])} is not clearly a number to scale: add decimal=. or decimal=,"
    if claims and claims[0].is_promise:
        found = Claim.promise(new.items).text
        moved = f"the repair was to read {quote(claims[0].text)}, but the source now gives {quote(found)}"
        return None if found == claims[0].text else moved
    if claims:
        entry = _entry_after(stored, new)
        return dispute(claims, entry, partial(_wanted, directive, new, entry, url), directive.max_change)
    if not (old and directive.view and directive.view.sign and old.items != new.items):
        return None
    turned = has_turned(_entry_after(stored, old), _entry_after(stored, new), directive.view)
    return (
        f"the sign has turned in {quote(new.items[0])}, and the page shows it without one" if turned else None
    )


def is_confirmed(stored: StoredDirective, held: Extraction) -> bool:
    """Whether a person has changed the page to the very values that are held."""
    edits = [each for each in stored.state.claims if each.overrules is not None and each.view.show in _ITSELF]
    if not edits:
        return False
    with suppress(NoNumberError):
        wanted = partial(_wanted, stored.directive, held, _entry_after(stored, held), "")
        return all(reads_the_same(each.text, wanted(each), each.view) for each in edits)
    return False


def _entry_after(stored: StoredDirective, new: Extraction) -> Entry:
    old, mark = stored.state.values, stored.directive.decimal_mark
    # A directive that has been edited may have read another series before.
    before = single_figure(old, mark) if old and old is not new and not old.is_of_other_reading else None
    return single_entry(Entry(figure=before), new, mark)


def _wanted(directive: Directive, new: Extraction, entry: Entry, url: str, claim: Claim) -> str:
    values = Values(new.items, new.names)
    if claim.view != PLAIN:
        return show(entry, Origin(new.title, url), claim.view)
    if claim.item not in ("", "*") and not directive.template:
        return values.by_parameter().get(claim.item, "")
    return visible(WIKITEXT, Feed(directive, values, 0).as_wikitext())
