"""From the store to the wiki: the data templates of datasets, and of the named values that pages show."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sqlalchemy import Connection

from taintcrawl.directives.titles import normalize_title
from taintcrawl.directives.views import View
from taintcrawl.store.figure_uses import pages_using, views_in_use
from taintcrawl.store.figure_views import Named, load_named
from taintcrawl.wiki import store as mirror
from taintcrawl.wiki.client import Wiki, WikiPage
from taintcrawl.wiki.data_pages import MARK, DataPage, Texts, data_pages, key_code, read_texts, usual_views
from taintcrawl.wiki.edits import Edit, FigureChange, make_edit, summary_of
from taintcrawl.wiki.pull import Puller

_MOST_VIEWS = 24  # beside the usual ones: anybody can ask for another, and each lengthens every data page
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
        pages = data_pages(template.name, named, _views(puller, connection, name))
    present = {page.title: page for page in puller.wiki.pages_for_editing({page.title for page in pages})}
    for page in pages:
        current = present.get(normalize_title(page.title))
        if current and current.text == page.text:
            continue
        with puller.database.read() as connection:
            edit = _plan(connection, named, page, current.text if current else "")
        obstacle = template.obstacle or _obstacle(puller.wiki, current)
        if current and write and not obstacle:
            obstacle = make_edit(puller.wiki, edit, current)
        yield Edit(edit.title, edit.old, edit.new, edit.summary, obstacle, edit.figures)
        if obstacle and not (current and current.page_id):
            return  # a page that follows may lead to this one, which is missing


def _views(puller: Puller, connection: Connection, name: str) -> list[View]:
    wanted = sorted(views_in_use(connection, name).difference(usual_views()), key=str)
    if len(wanted) > _MOST_VIEWS:
        puller.remark(f"{name}: pages ask for over {_MOST_VIEWS} formats; the rest are shown as published")
    return [*usual_views(), *wanted[:_MOST_VIEWS]]


def _obstacle(wiki: Wiki, page: WikiPage | None) -> str | None:
    if page is None:
        return "this wiki can have no page with that title"
    if page.is_protected:
        return "it is protected"
    if page.page_id and MARK not in page.text and wiki.creator_of(page.page_id) != wiki.user:
        return "it is the wiki's own page; move it away, or set TAINTCRAWL_WIKI_FIGURE_TEMPLATE"
    return None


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
    # A summary renders links, and a period is the source's text.
    return f"{name}: {', '.join(parts) or 'no figure changes'}".replace("[[", "[ [")
