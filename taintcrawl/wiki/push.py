"""From the store to the wiki: figures, values and taint notices."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from taintcrawl.directives.figure_calls import may_show_figures
from taintcrawl.directives.markup import WIKITEXT
from taintcrawl.directives.slots import page_slots
from taintcrawl.quoting.writing import Answer, answer_slots
from taintcrawl.store.kept import kept_in
from taintcrawl.store.pages import NEW_TARGET_TEXT, current_revisions
from taintcrawl.store.quotes import load_quotes
from taintcrawl.store.slots import quote_slots
from taintcrawl.store.sql import batches
from taintcrawl.store.taints import taints_of_page
from taintcrawl.wiki import store as mirror
from taintcrawl.wiki.client import WikiPage
from taintcrawl.wiki.edits import Edit, summary_of
from taintcrawl.wiki.figures import push_figures, report_overfull_pages
from taintcrawl.wiki.markup import (
    items_in,
    noticed_ids,
    with_figure_calls,
    with_items,
    with_notice,
    with_room,
    with_values,
)
from taintcrawl.wiki.pull import Puller


def push(puller: Puller, *, write: bool) -> Iterator[Edit]:
    """Each edit that is called for, once it has been made or found impossible."""
    yield from push_figures(puller, write=write)
    report_overfull_pages(puller)
    with puller.database.read() as connection:
        titles = mirror.targets(connection) | set(mirror.titles_by_page_id(connection).values())
        titles -= set(_settled_articles(puller, connection, titles))
    for title in sorted(titles):
        # The mirror tells which pages need an edit, so the others cost no request.
        if _plan(puller, title) is None:
            continue
        page = puller.wiki.page_for_editing(title)
        if page and page.title == title:
            puller.take([page], frozenset([title]))
        if (edit := _plan(puller, title)) is None:
            continue
        obstacle = _obstacle(puller, edit, page) or puller.destination.count_edit()
        if (
            page
            and write
            and not obstacle
            and not (obstacle := puller.destination.edit(page, edit.new, edit.summary))
        ):
            puller.take_own_edit(title, edit.new)
        yield replace(edit, skipped=obstacle)


def _settled_articles(puller: Puller, connection: Connection, titles: set[str]) -> Iterator[str]:
    """The pages that only call the figure template. There may be thousands, so they are found in bulk."""
    for batch in batches(titles - mirror.pages_with_work(connection)):
        stored = current_revisions(connection, batch)
        for title, page in mirror.mirrored_pages(connection, batch).items():
            is_plain = not (noticed_ids(page.text) or may_show_figures(page.text))
            if is_plain and title in stored and stored[title].text == puller.as_authored(page.text):
                yield title


def _plan(puller: Puller, title: str) -> Edit | None:
    with puller.database.read() as connection:
        page = mirror.mirrored_pages(connection, [title]).get(title)
        stored = current_revisions(connection, [title]).get(title)
    if page and page.page_id and (stored is None or stored.text != puller.as_authored(page.text)):
        puller.restore(page)
    elif stored is None:
        return None  # a target that no check has made yet
    old = page.text if page else ""
    with puller.database.read() as connection:
        valued, changes, sources = refreshed(
            connection, title, old if page and page.page_id else NEW_TARGET_TEXT
        )
        taints = [taint for taint in taints_of_page(connection, title) if taint.cleared_at is None]
    if not puller.figure_template.obstacle:
        valued = with_figure_calls(valued, puller.figure_template.name)
    new = with_notice(valued, taints).rstrip()  # as the wiki would save it
    if new == old:
        return None
    done = [f"Update {', '.join(changes) or 'values'}"] if valued != old else []
    if new != valued.rstrip():
        done.append("ask for a review" if taints else "remove the review notice")
    words = " and ".join(done)
    return Edit(title, old, new, summary_of(words[:1].upper() + words[1:], sources))


def refreshed(connection: Connection, title: str, text: str) -> tuple[str, list[str], list[str]]:
    """The text with its values up to date, what has changed from what, and the sources."""
    kept = kept_in(connection, title)
    text = with_room(text, title, kept)
    slots = page_slots(text, title, kept)
    quoted = quote_slots(connection, {title: slots}, load_quotes(connection, [title]))[0][title]
    answers = answer_slots(text, WIKITEXT, slots, quoted)
    aimed = [each.feed for each in quoted.values() if each.feed and each.feed.directive.dst]
    new = with_items(with_values(text, title, answers, kept), title, aimed)
    before = items_in(text)
    changes = _changes(answers) + [
        _change(before.get(item, ""), now) for item, now in items_in(new).items() if now != before.get(item)
    ]
    readers = [each.quoted.readers for each in answers if each.markup is not None] or [
        each.readers for each in quoted.values()
    ]
    sources = [feed.directive.src for feed in aimed] + [one.directive.src for each in readers for one in each]
    return new, list(dict.fromkeys(changes)), sources


def _changes(answers: Sequence[Answer]) -> list[str]:
    return [
        _change(each.slot.shown, each.text or "")
        for each in answers
        if each.markup is not None and (each.slot.view.shows_number or each.slot.view.show == "period")
    ]


def _change(old: str, new: str) -> str:
    return " → ".join(text if len(text) <= 40 else text[:40] + "…" for text in (old, new) if text)


def _obstacle(puller: Puller, edit: Edit, page: WikiPage | None) -> str | None:
    with puller.database.read() as connection:
        mirrored = mirror.mirrored_pages(connection, [edit.title]).get(edit.title)
    if page is None:
        return "this wiki can have no page with that title"
    if page.title != edit.title:
        return f"write its title as {page.title} in the directive"
    if obstacle := puller.destination.obstacle(puller.destination.hold(page)):
        return obstacle
    if page.page_id is None and mirrored:
        return "it was deleted on the wiki"
    return "its latest revision could not be pulled" if page.text != edit.old else None
