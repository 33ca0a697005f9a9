"""Figures that a page keeps although its sources have moved: a person's text, a calculation, a sign."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, bindparam, select

from taintcrawl.checking.model import Cause
from taintcrawl.checking.state import Evidence, HeldKeys, Observation
from taintcrawl.checking.verdict import fingerprint
from taintcrawl.directives.figure_calls import ALL_KEYS, FigureCall
from taintcrawl.directives.views import PLAIN
from taintcrawl.quoting.named import Named
from taintcrawl.quoting.quoted import Quoted, quote_call
from taintcrawl.quoting.quotes import Quote, agreed, needs_memory, weigh
from taintcrawl.quoting.writing import text_of
from taintcrawl.store.directives import save_states
from taintcrawl.store.figure_uses import calls_by_page
from taintcrawl.store.figure_views import by_subject, load_for_calls
from taintcrawl.store.schema import directives
from taintcrawl.store.schema_figures import figure_uses, quotes
from taintcrawl.store.sql import batches, rows_among, to_json, upsert
from taintcrawl.store.taints import QUOTE, StoredTaint, open_taints

Quotes = dict[tuple[str, str], Quote]  # by page, and the fingerprint of a subject
_decode = msgspec.json.Decoder(Quote).decode


def load_quotes(connection: Connection, titles: Iterable[str]) -> Quotes:
    rows = rows_among(connection, select(quotes), quotes.c.page, titles)
    return {(row.page, row.subject): _decode(row.quote) for row in rows}


def follow_figures(connection: Connection, names: Collection[str], now: float, began: float = 0) -> None:
    """After figures of these names have been published or held."""
    follow_pages(connection, pages_quoting(connection, names), now, began=began)


def follow_checks(connection: Connection, names: Collection[str], now: float) -> None:
    """After checks that have changed nothing, which a hold may have been waiting for."""
    follow_pages(connection, pages_quoting(connection, names, waiting=True), now)


def pages_quoting(connection: Connection, names: Collection[str], *, waiting: bool = False) -> set[str]:
    query = select(quotes.c.page).join(figure_uses, figure_uses.c.page == quotes.c.page).distinct()
    query = query.where(quotes.c.waits) if waiting else query
    return {row.page for row in rows_among(connection, query, figure_uses.c.name, names)}


def follow_pages(
    connection: Connection, titles: Collection[str], now: float, edits: Quotes | None = None, began: float = 0
) -> None:
    """Weigh these pages' quotes, after making the `edits`. `began` is when the crawl began, in a crawl."""
    if not titles:
        return
    stored, by_page = load_quotes(connection, titles), calls_by_page(connection, titles)
    known = stored | (edits or {})
    subjects = {
        (title, mark): calls
        for title, all_calls in by_page.items()
        for subject, calls in by_subject(all_calls).items()
        if (title, mark := fingerprint(subject)) in known or needs_memory(calls)
    }
    by_name = load_for_calls(connection, (call for calls in subjects.values() for call in calls))
    result: Quotes = {}
    found = []
    for place, calls in subjects.items():
        given = quote_call(calls, by_name)
        quote, shown = weigh(known.get(place, Quote()), calls, given)
        if not shown.hold or given.waiting:  # a held input has a taint already, which shows on this page
            quote = replace(quote, since=0, told="")
        elif not _is_checked(connection, given, since := quote.since or began or now, now):
            quote = replace(quote, since=since)
        else:
            text = _offer(given, calls[0])
            if (told := fingerprint(shown.hold, text)) != quote.told:
                found.append(_taint(place, calls[0], shown.hold, text, now))
            quote = replace(quote, since=since, told=told)
        result[place] = quote
    _save(connection, stored, {p: q for p, q in result.items() if q.claims or needs_memory(subjects[p])})
    open_taints(connection, found)
    want_series(connection, ((subjects[place], quote) for place, quote in result.items()), by_name, now)


def want_series(
    connection: Connection,
    subjects: Iterable[tuple[Sequence[FigureCall], Quote]],
    by_name: Mapping[str, Named],
    now: float,
) -> None:
    """Have the earlier periods read that these calls show, or that may bear out an author's figure."""
    wanted: dict[str, set[str]] = {}
    for calls, quote in subjects:
        for name, key, _ in calls[0].inputs if calls[0].looks_back or quote.claims else ():
            is_all = key is None or any(each.view.show == "rank" for each in calls)
            if calls[0].looks_back or (key and calls[0].kind == "FIGURE"):
                wanted.setdefault(name, set()).add(ALL_KEYS if is_all and calls[0].looks_back else str(key))
    states = {
        stored.id: replace(
            stored.state, series=tuple(sorted(keys.union(stored.state.series))), must_read=True
        )
        for name, keys in wanted.items()
        if (stored := by_name[name].dataset) and not keys <= set(stored.state.series)
    }
    save_states(connection, states, now)


def _is_checked(connection: Connection, given: Quoted, since: float, now: float) -> bool:
    """A source that has not been asked since may well agree. It is made due, and the taint waits."""
    behind = [each.id for each in given.readers if each.checked_at < since]
    if behind:
        is_later = directives.c.id.in_(behind), directives.c.due_at > now, directives.c.problem.is_(None)
        connection.execute(directives.update().where(*is_later).values(due_at=now))
    return not behind


def _offer(given: Quoted, call: FigureCall) -> str:
    """What accepting would publish."""
    return text_of(given, PLAIN, call) if given.entry or given.rows else ""


def _taint(place: tuple[str, str], call: FigureCall, reason: str, offer: str, now: float) -> StoredTaint:
    seen = Observation(held_keys=HeldKeys(reason, (offer,)) if offer else None)
    detail = f"{call.describe()}: {reason}"
    return StoredTaint(
        place[0], Cause.GUARD, detail, now, fingerprint=QUOTE + place[1], evidence=Evidence(after=seen)
    )


def _save(connection: Connection, old: Mapping[tuple[str, str], Quote], new: Quotes) -> None:
    if gone := [{"p": page, "s": subject} for page, subject in old.keys() - new.keys()]:
        same = quotes.c.page == bindparam("p"), quotes.c.subject == bindparam("s")
        connection.execute(quotes.delete().where(*same), gone)
    rows = [
        {
            "page": page,
            "subject": subject,
            "quote": to_json(quote),
            "waits": bool(quote.since and not quote.told),
            "is_told": bool(quote.told),
        }
        for (page, subject), quote in new.items()
        if quote != old.get((page, subject))
    ]
    for batch in batches(rows):
        upsert(connection, quotes, batch)


def _on_offer(connection: Connection, taint: StoredTaint) -> tuple[Sequence[FigureCall], Quoted] | None:
    """The subject of a taint, if its page still holds it, and the sources still give what the taint shows."""
    quote = load_quotes(connection, [taint.page]).get((taint.page, taint.quote or ""))
    for subject, calls in by_subject(calls_by_page(connection, [taint.page]).get(taint.page, [])).items():
        if quote and quote.told and fingerprint(subject) == taint.quote:
            given = quote_call(calls, load_for_calls(connection, calls))
            return (calls, given) if (_offer(given, calls[0]),) == taint.held else None
    return None


def can_accept_quote(connection: Connection, taint: StoredTaint) -> bool:
    return _on_offer(connection, taint) is not None


def accept_quote(connection: Connection, taint: StoredTaint, now: float) -> None:
    if offer := _on_offer(connection, taint):
        follow_pages(connection, [taint.page], now, {(taint.page, str(taint.quote)): agreed(*offer)})
