"""The wiki's pages as last seen, and how far its recent changes have been read."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from urllib.parse import urlencode

from sqlalchemy import Connection, func, select

from taintcrawl.errors import EditElsewhereError
from taintcrawl.store.figure_uses import IN_PLACE
from taintcrawl.store.kept import move_kept
from taintcrawl.store.schema import directives, pages, readings, revisions, taints
from taintcrawl.store.schema_figures import figure_uses, quotes, releases
from taintcrawl.store.sql import rows_among, upsert
from taintcrawl.wiki.schema import wiki_cursor, wiki_pages


@dataclass(frozen=True, slots=True)
class Cursor:
    wiki: str
    api: str
    pulled_at: str


@dataclass(frozen=True, slots=True)
class Mirrored:
    title: str
    page_id: int | None
    namespace: int
    revision: int = 0
    text: str = ""


def load_cursor(connection: Connection) -> Cursor | None:
    row = connection.execute(select(wiki_cursor)).first()
    return Cursor(*row) if row else None


def save_cursor(connection: Connection, cursor: Cursor) -> None:
    upsert(connection, wiki_cursor, [asdict(cursor)])


def mirrored_pages(connection: Connection, titles: Iterable[str]) -> dict[str, Mirrored]:
    rows = rows_among(connection, select(wiki_pages), wiki_pages.c.title, titles)
    return {row.title: Mirrored(*row) for row in rows}


def titles_by_page_id(connection: Connection) -> dict[int, str]:
    query = select(wiki_pages.c.page_id, wiki_pages.c.title).where(wiki_pages.c.page_id.is_not(None))
    return dict(connection.execute(query).all())


def newest_pages(connection: Connection, limit: int) -> list[Mirrored]:
    query = select(wiki_pages).where(wiki_pages.c.page_id.is_not(None)).order_by(wiki_pages.c.revision.desc())
    return [Mirrored(*row) for row in connection.execute(query.limit(limit))]


def refuse_edit(connection: Connection, title: str) -> None:
    """The next sync would undo an edit of a page that the wiki holds."""
    page = mirrored_pages(connection, [title]).get(title)
    if page and page.page_id and (cursor := load_cursor(connection)):
        query = urlencode({"title": title, "action": "edit"})
        raise EditElsewhereError(title, f"{cursor.api.removesuffix('api.php')}index.php?{query}")


def figure_names(connection: Connection) -> list[str]:
    """The names, given on the wiki, of datasets and of the directives that a FIGURE shows."""
    is_used = (
        select(figure_uses.c.name)
        .where(figure_uses.c.name == directives.c.name, figure_uses.c.view != IN_PLACE)
        .exists()
    )
    is_dataset = select(releases.c.dataset).where(releases.c.dataset == directives.c.name).exists()
    query = select(directives.c.name).join(wiki_pages, wiki_pages.c.title == directives.c.holder)
    return sorted(set(connection.scalars(query.where(directives.c.name.is_not(None), is_used | is_dataset))))


def pages_calling_many(connection: Connection, least: int) -> list[tuple[str, int, int]]:
    """The title, id and number of different figures of each page that looks up so many."""
    count = func.count()
    query = select(wiki_pages.c.title, wiki_pages.c.page_id, count).where(wiki_pages.c.page_id.is_not(None))
    query = query.join(figure_uses, figure_uses.c.page == wiki_pages.c.title)
    query = query.where(figure_uses.c.view != IN_PLACE)
    rows = connection.execute(query.group_by(wiki_pages.c.title, wiki_pages.c.page_id).having(count >= least))
    return [(title, page_id, figures) for title, page_id, figures in rows]


def save_mirrored(connection: Connection, found: Sequence[Mirrored]) -> None:
    upsert(connection, wiki_pages, [asdict(page) for page in found])


def targets(connection: Connection) -> set[str]:
    """The pages that the wiki's directives are aimed at."""
    query = select(directives.c.page).join(wiki_pages, wiki_pages.c.title == directives.c.holder)
    return set(connection.scalars(query.where(directives.c.page != directives.c.holder)))


def pages_with_work(connection: Connection) -> set[str]:
    """Those that hold a directive, take values from one, or are tainted."""
    tainted = select(taints.c.page).where(taints.c.cleared_at.is_(None))
    return set(connection.scalars(tainted.union(select(directives.c.holder), select(directives.c.page))))


def templates(connection: Connection) -> set[str]:
    query = select(directives.c.template).join(wiki_pages, wiki_pages.c.title == directives.c.holder)
    return set(connection.scalars(query.where(directives.c.template.is_not(None))))


def holders_aiming_at(connection: Connection, title: str) -> list[str]:
    query = select(directives.c.holder).where(directives.c.page == title, directives.c.holder != title)
    return sorted(set(connection.scalars(query)))


def rename_page(connection: Connection, old: str, new: str) -> None:
    """Its baselines, values and taints go with it. Directives that name it as `dst` keep the old title."""
    connection.execute(wiki_pages.delete().where(wiki_pages.c.title == new))
    connection.execute(
        directives.update()
        .where(directives.c.holder == old, directives.c.page == old)
        .values(page=new, version=directives.c.version + 1)
    )
    for column in (
        pages.c.title,
        revisions.c.title,
        wiki_pages.c.title,
        directives.c.holder,
        figure_uses.c.page,
        quotes.c.page,
    ):
        connection.execute(column.table.update().where(column == old).values({column.name: new}))
    move_kept(connection, old, new)
    for column in (readings.c.page, taints.c.page):
        connection.execute(column.table.update().where(column == old).values(page=new))
