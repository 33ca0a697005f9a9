import asyncio
import json
import signal
import subprocess

import pytest

from tests.support.commands import TAINTCRAWL
from tests.support.processes import started, wait_until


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
