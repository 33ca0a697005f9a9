"""A wrong clock, a nearly full disk, a read-only disk and a kill."""

import gzip
import json
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from sqlalchemy import select

from taintcrawl.checking.schedule import next_interval
from taintcrawl.checking.state import State
from taintcrawl.store import outbox, pruning
from taintcrawl.store.drafts import draft_folder
from taintcrawl.store.schema import directives, snapshots, versions
from taintcrawl.store.stored_directives import decode_state, next_due
from tests.support.commands import TAINTCRAWL, cli, cli_json
from tests.support.shared import CHECKOUT

YEAR = 365 * 86400


@pytest.mark.parametrize("checked", [True, False])
def test_what_a_clock_a_year_ahead_scheduled_is_due_and_reported(any_store, site, monkeypatch, checked):
    real = time.time
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: real() + YEAR)
        any_store.put("Page", "{{EXTRACT:%s|//b}}" % site.serve("/", "<b>1</b>"))
        if checked:
            any_store.check()
    assert cli_json("status")[0]["overdue"]
    with any_store._database.read() as connection:
        assert next_due(connection) <= time.time()
    site.serve("/", "<b>2</b>")
    assert [result.outcome for result in any_store.check(due=True)] == ["updated"]
    assert any_store.page("Page").values == ["2"]
    assert not cli_json("status")[0]["overdue"]
    assert any_store.check(due=True) == []
    with any_store._database.read() as connection:
        assert decode_state(connection.scalar(select(directives.c.state))).since <= time.time()


def test_changes_dated_in_the_future_teach_the_schedule_nothing():
    now, daily = 100 * 86400, tuple(day * 86400 for day in range(95, 100))
    assert next_interval(None, State(since=1, changes=(*daily, now + YEAR)), now) == next_interval(
        None, State(since=1, changes=daily), now
    )


def test_an_endpoint_dated_in_the_future_is_dated_again(store):
    with store._database.write() as connection:
        outbox.register(connection, ["key"], time.time() + YEAR)
        assert not outbox.are_registered(connection, ["key"], time.time())


def add_old_snapshots(database, count, size):
    rng = random.Random(1)
    rows = [{"hash": f"{number:04}", "size": size, "body": rng.randbytes(size)} for number in range(count)]
    with database.write() as connection:
        connection.execute(snapshots.insert(), rows)


def test_prune_needs_little_free_disk(store):
    path, log = store._database.path, Path(f"{store._database.path}-wal")
    add_old_snapshots(store._database, 200, 200_000)
    with store._database.connect() as connection:
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all()
    assert pruning.prune(store._database, time.time()) == pruning.Pruned(200, 40_000_000)
    assert log.stat().st_size < 5_000_000  # the log keeps its greatest size while the store is open
    assert path.stat().st_size < 1_000_000


def test_prune_spares_a_snapshot_that_is_fetched_again_meanwhile(any_store, monkeypatch):
    def fetch_again(sizes):
        row = {"url_key": "k", "url": "u", "snapshot": "0001", "content_type": "", "fetched_at": 1}
        with any_store._database.write() as connection:
            connection.execute(versions.insert(), row)
        return [list(sizes)]

    add_old_snapshots(any_store._database, 3, 10)
    monkeypatch.setattr(pruning, "_small_batches", fetch_again)
    assert pruning.prune(any_store._database, time.time()).snapshots == 2
    with any_store._database.read() as connection:
        assert connection.scalars(select(snapshots.c.hash)).all() == ["0001"]


@pytest.mark.parametrize("kind", ["closed", "with a log", "released"])
def test_a_store_that_cannot_be_written_can_be_read(kind, store, tmp_path):
    disk, spare = tmp_path / "disk", tmp_path / "spare"
    disk.mkdir()
    spare.mkdir()
    store.put("Csv", "41")
    if kind == "closed":
        cli("backup", disk / "s.db")
    elif kind == "released":
        (disk / "s.db").write_bytes(
            gzip.decompress((CHECKOUT / "tests/released/format_1.db.gz").read_bytes())
        )
    else:
        for suffix in ("", "-wal"):
            (disk / f"s.db{suffix}").write_bytes(Path(f"{store._database.path}{suffix}").read_bytes())
    before = {path: path.read_bytes() for path in disk.iterdir()}
    for path in (*before, disk):
        path.chmod(0o555)

    def run(*arguments):
        # Root may write anywhere, unless it gives that up.
        plain_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
        command = [*plain_user, *TAINTCRAWL, "--store", disk / "s.db", *arguments]
        return subprocess.run(
            command, capture_output=True, text=True, env=os.environ | {"TMPDIR": str(spare)}
        )

    assert json.loads(run("show", "Csv", "--json").stdout)["text"] == "41"
    assert "is read-only" in run("remove", "Csv").stderr
    assert run("backup", tmp_path / "copy.db").returncode == 0
    cli("--store", tmp_path / "copy.db", "remove", "Csv")
    assert {path: path.read_bytes() for path in disk.iterdir()} == before
    assert list(spare.iterdir()) == []


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_backup_leaves_no_partial_copy_for_ever(store, tmp_path, how):
    script = f"""
import os, sys, taintcrawl.cli
os.fsync = lambda _: os.kill(os.getpid(), {int(how)})
taintcrawl.cli.main(["backup", sys.argv[1]])
"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "first.db"]).returncode
    assert len(list(tmp_path.glob(".taintcrawl-*/first.db"))) == (how == signal.SIGKILL)
    with draft_folder(tmp_path) as busy:
        (busy / "third.db").touch()
        cli("backup", tmp_path / "second.db")
        assert list(tmp_path.glob(".taintcrawl-*/*")) == [busy / "third.db"]
