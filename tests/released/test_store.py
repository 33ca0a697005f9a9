"""A store written by the release opens whole, and its directives keep their meaning."""

import os
import sqlite3
from contextlib import closing

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import MetaData, create_engine, func, select, table

import taintcrawl
from taintcrawl.directives import kept, names, options
from taintcrawl.directives.scan import find_directives
from taintcrawl.selectors.syntax import parse_selector
from taintcrawl.store import migrations
from taintcrawl.store.copying import _copy_table
from taintcrawl.store.database import Database
from taintcrawl.store.kept import kept_in
from taintcrawl.store.schema import directives
from taintcrawl.store.tables import metadata
from taintcrawl.web.app import make_app
from taintcrawl.wiki.push import refreshed
from taintcrawl.wiki.store import rename_page
from tests.released.conftest import RECORDS
from tests.released.surface import ORIGIN
from tests.support.commands import cli_json

PAGES = {title: shown for title, (shown, _) in RECORDS[1]["pages"].items()}


def row_counts(path):
    with closing(sqlite3.connect(path)) as connection:
        tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {
            name: connection.execute(f"SELECT count(*) FROM {name}").fetchone()[0]
            for (name,) in tables
            if not name.startswith(("sqlite_", "search_index"))
        }


def copy_in_format_1(path, url):
    source = create_engine(f"sqlite:///{path}")
    target = create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    with source.connect() as reading, target.begin() as writing, pytest.MonkeyPatch.context() as patch:
        patch.setattr(migrations, "STEPS", migrations.STEPS[:1])
        migrations.run_steps(writing, 0)
        tables = MetaData()
        tables.reflect(writing)
        for each in tables.sorted_tables:
            _copy_table(reading, writing, each)
    source.dispose()
    target.dispose()


def assert_nothing_moved(store, store_format=1):
    for title, (shown, history) in RECORDS[store_format]["pages"].items():
        page = store.page(title)
        assert (page.text, page.values, page.wikitext) == (shown["text"], shown["values"], shown["wikitext"])
        assert [(taint.id, taint.cause, taint.held, bool(taint.repair)) for taint in page.taints] == [
            (taint["id"], taint["cause"], taint["held"], bool(taint["repair"])) for taint in shown["taints"]
        ], title
        now = cli_json("history", title)
        assert [{name: new[name] for name in old} for old, new in zip(history, now, strict=True)] == history


def stored_directives(store):
    with store._database.read() as connection:
        return connection.execute(select(directives).order_by(directives.c.id)).all()


@pytest.fixture
def grown_syntax(monkeypatch):
    """A later release, in which `future=` is an argument and `future:` and `latest:` are prefixes."""

    def parse(text):
        return parse_selector("//future" if text.lower().startswith(("future:", "latest:")) else text)

    monkeypatch.setattr(kept, "parse_selector", parse)
    for module in (names,):
        monkeypatch.setattr(module, "SINGLE", (*module.SINGLE, "future"))
    monkeypatch.setitem(options.READERS, "future", ("name", str))


@pytest.mark.parametrize("kind", ["sqlite", pytest.param("postgresql", marks=pytest.mark.services)])
def test_it_opens_whole_and_checks_quietly(kind, released_file, released_site, request, monkeypatch):
    before = row_counts(released_file)
    assert [name for name, count in before.items() if not count] == []
    if kind == "postgresql":
        monkeypatch.setenv("TAINTCRAWL_STORE", request.getfixturevalue("postgresql_url"))
        copy_in_format_1(released_file, os.environ["TAINTCRAWL_STORE"])
    with taintcrawl.open_store() as store:
        with store._database.read() as connection:
            after = {
                name: connection.scalar(select(func.count()).select_from(table(name))) for name in before
            }
        assert after == before
        assert_nothing_moved(store)
        for force in (False, True):
            assert "updated" not in {result.outcome for result in store.check(force=force)}
            assert_nothing_moved(store)
        # Other bytes with the same content make today's rules read each document afresh.
        for path in ("/list", "/r2", "/news", "/log", "/tagged", "/t.json", "/t.pdf"):
            released_site.routes[path].body += b"\n"
            released_site.routes[path].etag = None
        store.check(force=True)
        assert_nothing_moved(store)
        assert store.clear("Held", accept=True) == 1
        assert store.page("Held").values == ["900"]


def test_an_upgraded_store_has_the_tables_of_a_new_one(released_file):
    Database.open(str(released_file)).close()
    assert row_counts(released_file).keys() == metadata.tables.keys()


def test_old_text_keeps_its_meaning_when_it_is_saved_again(released_file, released_site, grown_syntax):
    with taintcrawl.open_store() as store:
        before = stored_directives(store)
        for title in PAGES.keys() - {"Malformed"}:
            store.put(title, PAGES[title]["wikitext"] + " An edit.")
            store.put(title, PAGES[title]["wikitext"])
        assert stored_directives(store) == before
        store.check(force=True)
        assert_nothing_moved(store)

        store.remove("Old prefixes")
        store.put("Old prefixes", PAGES["Old prefixes"]["wikitext"].replace("}}", "|every=1d}}"))
        released_site.routes["/log"].body = released_site.routes["/log"].body.replace(b": 1", b": 2")
        store.check([f"{ORIGIN}/log"])
        assert store.page("Old prefixes").values == ["26", "120", "27"]


def test_only_the_old_text_in_the_old_page_is_kept(released_file, grown_syntax):
    def read(title, argument):
        with Database.open(str(released_file)) as database, database.read() as connection:
            text = "{{TAINT:%s/log|%s}}" % (ORIGIN, argument)
            [found] = find_directives(text, title, kept=kept_in(connection, title))
        return found.directive.follows, len(found.warnings)

    assert read("Old names", r"future=(\d+)") == ((r"future=(\d+)",), 1)
    assert read("Old names", r"Future=(\d+)") == read("Other", r"future=(\d+)") == ((), 0)
    assert read("Old prefixes", r"future: (\d+)") == ((r"regex:future: (\d+)",), 1)


def test_a_repair_from_before_the_upgrade_applies(released_file, released_site, grown_syntax):
    with taintcrawl.open_store() as store:
        [taint] = store.page("Broken").taints
        client = TestClient(make_app(store._database, store._config), base_url="http://127.0.0.1")
        assert client.post(f"/api/taints/{taint.id}/repair", json={}).status_code == 200
        store.check([f"{ORIGIN}/log2"])
        page = store.page("Broken")
        assert (page.values, page.taints) == (["77"], [])
        assert "regex:Latest:Report" in page.wikitext


def test_a_wiki_page_keeps_its_values_through_a_move(released_file, grown_syntax):
    with Database.open(str(released_file)) as database, database.write() as connection:
        rename_page(connection, "Synced", "Moved")
        text = PAGES["Synced"]["wikitext"].replace("value=120", "value=0")
        pushed = refreshed(connection, "Moved", text)[0]
    assert "value=120}}" in pushed
    assert "value=12, 7}}" in pushed
