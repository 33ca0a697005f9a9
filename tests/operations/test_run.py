import asyncio
import json
import os
import signal
import subprocess
import sys
import threading

import pytest

from taintcrawl.store.database import Database
from tests.support.commands import TAINTCRAWL
from tests.support.processes import started, wait_until
from tests.support.server import Reply


def test_run_picks_up_new_pages_and_stops_cleanly(site, store):
    store.put("First", "{{EXTRACT:%s|//b|every=1s}}" % site.serve("/1", "<b>1</b>"))
    with started(
        [*TAINTCRAWL, "run", "--json"], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        wait_until(lambda: store.page("First").values)
        site.serve("/1", "<b>2</b>")
        store.put("Second", "{{EXTRACT:%s|//b}}" % site.serve("/2", "<b>3</b>"))
        wait_until(lambda: store.page("First").values + store.page("Second").values == ["2", "3"])
        run.send_signal(signal.SIGTERM)
        output, log = run.communicate(timeout=30)
    assert (run.returncode, log.splitlines()[1:]) == (0, ["Stopped."])
    assert [json.loads(line)["page"] for line in output.splitlines()].count("Second") == 1


def test_a_signal_that_comes_as_the_crawl_ends_is_not_lost(store, monkeypatch):
    async def interrupt(_loop, *_):
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(asyncio.BaseEventLoop, "shutdown_default_executor", interrupt)
    with pytest.raises(KeyboardInterrupt):
        store.check()


def test_a_signal_while_an_item_is_in_the_pipelines_ends_the_crawl(site, store, monkeypatch):
    async def interrupt(*_):
        signal.raise_signal(signal.SIGINT)
        await asyncio.sleep(30)

    monkeypatch.setattr("taintcrawl.sandbox.pool.Sandbox.run", interrupt)
    store.put("Page", "{{EXTRACT:%s|//b}}" % site.serve("/", "<b>1</b>"))
    with pytest.raises(KeyboardInterrupt):
        store.check()


def test_a_check_works_inside_an_event_loop(site, store):
    async def as_a_notebook_does():
        return store.check()

    store.put("Page", "{{EXTRACT:%s|//b}}" % site.serve("/", "<b>1</b>"))
    assert asyncio.run(as_a_notebook_does())[0].outcome == "updated"


def test_a_hanging_host_holds_up_no_other(site, new_site, store):
    stuck, released = new_site("127.0.0.2"), threading.Event()

    def hang(_):
        released.wait(100)
        return Reply("Late")

    for number in range(20):
        stuck.routes[f"/{number}"] = hang
        store.put(f"Stuck {number}", "{{TAINT:%s}}" % stuck.url(f"/{number}"))
    store.put("Page", "{{EXTRACT:%s|//b|every=1s}}" % site.serve("/", "<b>1</b>"))
    with started([*TAINTCRAWL, "run"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        wait_until(lambda: store.page("Page").values == ["1"])
        site.serve("/", "<b>2</b>")
        wait_until(lambda: store.page("Page").values == ["2"])
        assert not any(store.page(f"Stuck {number}").tainted for number in range(20))
        assert len(stuck.take_requests()) < 20
        released.set()


def test_run_outlasts_another_writer(site, store):
    store.put("Page", "{{EXTRACT:%s|//b|every=1s}}" % site.serve("/", "<b>1</b>"))
    impatient = (
        "import taintcrawl.cli, unittest.mock\n"
        "with unittest.mock.patch('taintcrawl.store.database.LOCK_WAIT_SECONDS', 0.2): taintcrawl.cli.main()"
    )
    with started(
        [sys.executable, "-c", impatient, "run"], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as run:
        wait_until(lambda: store.page("Page").values == ["1"])
        with Database.open(os.environ["TAINTCRAWL_STORE"]) as database, database.write():
            site.serve("/", "<b>2</b>")
            assert any("Checks wait" in line for line in run.stderr)
        wait_until(lambda: store.page("Page").values == ["2"] or run.poll() is not None)
        assert run.poll() is None
