"""From the store to the wiki: the data templates of datasets, and of the named values that pages show."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence

from sqlalchemy import Connection

from taintcrawl.checking.model import Cause
from taintcrawl.checking.verdict import fingerprint
from taintcrawl.directives.titles import normalize_title
from taintcrawl.directives.views import View
from taintcrawl.errors import TaintcrawlError
from taintcrawl.quoting.named import Named
from taintcrawl.store.figure_uses import pages_using, views_in_use
from taintcrawl.store.figure_views import load_named
from taintcrawl.store.slots import kept_entries
from taintcrawl.store.taints import StoredTaint, open_taints, taints_of_page
from taintcrawl.wiki import store as mirror
from taintcrawl.wiki.client import Wiki, WikiPage
from taintcrawl.wiki.data_pages import MARK, DataPage, Texts, data_pages, key_code, read_texts, usual_views
from taintcrawl.wiki.edits import Edit, FigureChange, summary_of
from taintcrawl.wiki.pull import Puller
from taintcrawl.wiki.templates import find_figure_template, set_up

_MOST_VIEWS = 24  # beside the usual ones: anybody can ask for another, and each lengthens every data page
_MANY_FIGURES = 200
_VALUE, _PERIOD = str(View("value")), str(View("period"))


def push_figures(puller: Puller, *, write: bool) -> Iterator[Edit]:
    with puller.database.read() as connection:
        names = mirror.figure_names(connection)
    titles = {name: normalize_title(f"data/{name}") for name in names}
    sharing = Counter(titles.values())
    for name in names:
        if sharing[titles[name]] > 1:
            puller.remark(f"{name}: not published: another name differs from it only by _ or a space")
        else:
            yield from _push_name(puller, name, write=write)


def _push_name(puller: Puller, name: str, *, write: bool) -> Iterator[Edit]:
    template = puller.figure_template
    with puller.database.read() as connection:
        named = load_named(connection, name, None)
        if not (named.entries or len(named.singles) > 1):
            return
        for key, (entry, origin) in kept_entries(connection, name).items():
            assert entry.figure
            named.entries[key], named.origins[entry.figure.release] = entry, origin
        pages = data_pages(template.name, named, views := _views(puller, connection, name))
    if template.is_outdated and any(str(view).count("/") > 2 for view in views):
        _renew_template(puller, write=write)
    present = {page.title: page for page in puller.wiki.pages_for_editing({page.title for page in pages})}
    for page in pages:
        current = present.get(normalize_title(page.title))
        if current and current.text == page.text:
            continue
        with puller.database.read() as connection:
            edit = _plan(connection, named, page, current.text if current else "")
        obstacle = template.obstacle or _obstacle(puller.wiki, current)
        obstacle = obstacle or _reverted(puller, named, current, edit) or puller.destination.count_edit()
        if current and write and not obstacle:
            obstacle = puller.destination.edit(current, edit.new, edit.summary)
        yield Edit(edit.title, edit.old, edit.new, edit.summary, obstacle, edit.figures)
        if obstacle and not (current and current.page_id):
            return  # a page that follows may lead to this one, which is missing


def _renew_template(puller: Puller, *, write: bool) -> None:
    """An earlier release's ignores `scale`, and would show the whole number before the word million."""
    if write:
        list(set_up(puller.wiki, puller.figure_template))
        puller.figure_template = find_figure_template(puller.wiki, puller.config)
    if (template := puller.figure_template).is_outdated and write:
        raise TaintcrawlError(
            f"pages use scale, digits, sign or period, which Template:{template.name} ignores: "
            "delete it, and run `taintcrawl wiki setup`"
        )


def _views(puller: Puller, connection: Connection, name: str) -> list[View]:
    wanted = sorted(views_in_use(connection, name).difference(usual_views()), key=str)
    if len(wanted) > _MOST_VIEWS:
        puller.remark(f"{name}: pages ask for over {_MOST_VIEWS} formats; the rest are left out")
    return [*usual_views(), *wanted[:_MOST_VIEWS]]


def _obstacle(wiki: Wiki, page: WikiPage | None) -> str | None:
    if page is None:
        return "this wiki can have no page with that title"
    if page.is_protected:
        return "it is protected"
    if page.page_id and MARK not in page.text and wiki.creator_of(page.page_id) != wiki.user:
        return "it is the wiki's own page; move it away, or set TAINTCRAWL_WIKI_FIGURE_TEMPLATE"
    return None


def _reverted(puller: Puller, named: Named, page: WikiPage | None, edit: Edit) -> str | None:
    """A person has undone a release, or changed its figures. That stands until somebody has looked."""
    is_edited = page and page.page_id and page.author != puller.wiki.user and MARK in page.text
    if not (page and is_edited and edit.figures and (readers := named.singles or named.readers(None))):
        return None
    mark = fingerprint(page.title, page.revision)
    with puller.database.read() as connection:
        earlier = [each for each in taints_of_page(connection, readers[0].page) if each.fingerprint == mark]
    if not earlier and puller.wiki.has_had(page.page_id or 0, edit.new):
        detail = f"{page.author} has changed {page.title}; once this is cleared, sync writes it again"
        earlier = [StoredTaint(readers[0].page, Cause.GUARD, detail, time.time(), fingerprint=mark)]
        with puller.database.write() as connection:
            open_taints(connection, earlier)
    return "a person has changed its figures" if any(not each.cleared_at for each in earlier) else None


def report_overfull_pages(puller: Puller) -> None:
    """The wiki cuts such a page short, and tells nobody."""
    with puller.database.read() as connection:
        suspects = [
            (title, page_id, count, mark)
            for title, page_id, count in mirror.pages_calling_many(connection, _MANY_FIGURES)
            if (mark := fingerprint("overfull", count))
            not in (each.fingerprint for each in taints_of_page(connection, title))
        ]
    for title, page_id, count, mark in suspects:
        if limit := puller.wiki.exceeded_limit(page_id):
            detail = f"its {count:,} figures pass the wiki's limit on {limit}: use a TABLE or markers"
            puller.remark(f"{title}: {detail}")
            with puller.database.write() as connection:
                open_taints(
                    connection,
                    [StoredTaint(title, Cause.BAD_DIRECTIVE, detail, time.time(), fingerprint=mark)],
                )


def _plan(connection: Connection, named: Named, page: DataPage, old_text: str) -> Edit:
    """Old and new are read from the two texts, as the wiki may be several releases behind."""
    old, new = read_texts(old_text), read_texts(page.text)
    codes = set(page.codes)
    keys = [key for key in sorted(named.entries) if key_code(key) in codes]
    moves = {
        key: (before, after)
        for key in keys
        if (before := _shown(old, key)) != (after := _shown(new, key)) or key in named.waiting
    }
    users = pages_using(connection, named.name, moves)
    changes = [
        FigureChange(key, users.get(key, []), *before, *after, _kind(before, after))
        for key, (before, after) in moves.items()
    ]
    shown = [named.entries[each.key] for each in changes if each.change != "held"]
    urls = [named.origin(entry).url for entry in shown if entry.figure]
    return Edit(
        page.title, old_text, page.text, summary_of(_headline(named.name, changes), urls), None, changes
    )


def _shown(texts: Texts, key: str) -> tuple[str, str]:
    code = key_code(key)
    return texts.get(_VALUE, {}).get(code, ""), texts.get(_PERIOD, {}).get(code, "")


def _kind(before: tuple[str, str], after: tuple[str, str]) -> str:
    if before == after:
        return "held"
    if not before[0]:
        return "new"
    return "revised" if before[1] and before[1] == after[1] else "updated"


def _headline(name: str, changes: Sequence[FigureChange]) -> str:
    periods = Counter(each.new_period for each in changes if each.change != "held" and each.new_period)
    counts = Counter(each.change for each in changes)
    parts = [period for period, _ in periods.most_common(1)]
    parts += [f"{counts[word]:,} {word}" for word in ("updated", "revised", "new", "held") if counts[word]]
    moves = [
        f"{each.key} {each.old} → {each.new}".strip() for each in changes if each.old not in ("", each.new)
    ]
    examples = f" ({', '.join(moves[:3] + ['…'] * (len(moves) > 3))})" if moves else ""
    return f"{name}: {', '.join(parts) or 'no figure changes'}{examples}"
