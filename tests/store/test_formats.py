"""Opening stores: new, old, newer and damaged."""

import os
import sqlite3
import sys
import types
from contextlib import closing, nullcontext
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import Column, Text, inspect

import taintcrawl
from taintcrawl.checking.changes import digest
from taintcrawl.store import migrations
from taintcrawl.store.database import Database
from taintcrawl.store.tables import metadata
from tests.support.commands import cli
from tests.support.watching import causes, check, watch


def store_path():
    return Path(os.environ["TAINTCRAWL_STORE"])


def run_sql(statement):
    with closing(sqlite3.connect(store_path())) as connection, connection:
        connection.execute(statement)


def test_the_steps_build_the_schema(any_store):
    with Database.open(os.environ["TAINTCRAWL_STORE"]) as database, database.write() as connection:
        metadata.drop_all(connection)
        migrations.run_steps(connection, 0)
        differences = compare_metadata(MigrationContext.configure(connection), metadata)
        only_on_sqlite = [] if database.is_sqlite else ["ix_site_urls_in_order"]
        assert [getattr(each[1], "name", each) for each in differences] == only_on_sqlite


@pytest.mark.parametrize("fails", [False, True])
def test_an_older_store_is_upgraded_whole_or_not_at_all(any_store, monkeypatch, fails):
    def upgrade(operations):
        operations.add_column("pages", Column("extra", Text))
        if fails:
            raise RuntimeError("half way")

    any_store.put("Page", "Text")
    monkeypatch.setitem(sys.modules, "next_format", types.SimpleNamespace(upgrade=upgrade))
    monkeypatch.setattr(migrations, "STEPS", [*migrations.STEPS, "next_format"])
    with pytest.raises(RuntimeError) if fails else nullcontext():
        taintcrawl.open_store().close()
    with any_store._database.read() as connection:
        assert ("extra" in [column["name"] for column in inspect(connection).get_columns("pages")]) != fails
        assert migrations.stored_format(connection, "") == len(migrations.STEPS) - fails
    assert any_store.page("Page").text == "Text"


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda: run_sql("UPDATE store_format SET version = 99"), "newer release"),
        (lambda: run_sql("DROP TABLE store_format"), "not a taintcrawl store"),
        (lambda: os.truncate(store_path(), 0), "empty"),
        (lambda: os.truncate(store_path(), store_path().stat().st_size - 100), "cut short"),
        (lambda: os.truncate(store_path(), store_path().stat().st_size - 4096), "damaged"),
        (lambda: store_path().write_bytes(b"x" * 8192), "not a database"),
    ],
)
@pytest.mark.parametrize("command", [["status"], ["check"], ["put", "Page"]])
def test_a_store_that_cannot_be_used_is_refused_untouched(spoil, message, command):
    cli("put", "Page", input="Text")
    spoil()
    before = store_path().read_bytes()
    assert message in cli(*command, input="", status=2).stderr
    assert store_path().read_bytes() == before


def test_reading_creates_no_store():
    assert "no store" in cli("status").stderr
    assert not store_path().exists()


def test_new_digest_rules_taint_nothing_and_miss_nothing(site, store):
    def as_if_from_older_rules():
        run_sql(
            f"UPDATE directives SET state = json_set(state, '$.rules', {digest.DIGEST_RULES - 1}, "
            "'$.baseline[0].digest', 'by other rules')"
        )

    watch(store, site.serve("/", "<p>One"))
    as_if_from_older_rules()
    site.serve("/", "<p>One<!-- noise -->")
    assert (check(store), causes(store)) == ("unchanged", [])
    as_if_from_older_rules()
    site.serve("/", "<p>Two")
    assert check(store) == "tainted: changed"
