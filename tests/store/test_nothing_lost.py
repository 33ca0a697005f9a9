"""Kills, interrupts, full disks and crawls that run at once."""

import json
import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing

import pytest

from tests.support.commands import SCRAPY, TAINTCRAWL, cli, cli_json
from tests.support.processes import started, wait_until
from tests.support.server import JANUARY, Reply
from tests.support.shared import CHECKOUT

PAGES = 12


def publish(site, release):
    for n in range(PAGES):
        site.serve(f"/{n}", f'<a href="/{n}/{release}">Latest</a>', modified=JANUARY + release)
        body = "<p>Soon" if release and n % 3 == 0 else f"<b>{n + release}</b>"
        site.serve(f"/{n}/{release}", body, modified=JANUARY + release)


def prepare_a_release(site, store):
    """The next check has to update, to taint, and to look twice."""
    publish(site, 0)
    for n in range(PAGES):
        store.put(f"P{n}", "{{TAINT:%s|Latest}}{{EXTRACT:%s|Latest|//b}}" % ((site.url(f"/{n}"),) * 2))
    store.check()
    publish(site, 1)


def final_state(location):
    pages = {}
    for kind, field in [("values", "values"), ("taints", "cause")]:
        for line in cli("--store", location, "export", kind).stdout.splitlines():
            record = json.loads(line)
            pages.setdefault(record["page"], []).append((kind, str(record[field]), record["url"]))
    return {title: sorted(records) for title, records in pages.items()}


# Imports once and forks for each run, so that the kills fall in the crawl and not in Python's start.
FORKING_CRAWLER = """
import os, signal, sys, time
import unittest.mock, taintcrawl
unittest.mock.patch("taintcrawl.store.buffer.FLUSH_SECONDS", 0.002).start()  # fails if it is renamed
def crawl(path):
    with taintcrawl.open_store(path) as store:
        store.check()
crawl(sys.argv[1])
for line in sys.stdin:
    path, delay = line.split()
    began = time.monotonic()
    if (child := os.fork()) == 0:
        crawl(path)
        os._exit(0)
    if float(delay):
        time.sleep(float(delay))
        os.kill(child, signal.SIGKILL)
    print(os.waitpid(child, 0)[1], time.monotonic() - began, flush=True)
"""


@pytest.mark.parametrize("kills", [4, pytest.param(100, marks=pytest.mark.slow)])
def test_a_killed_crawl_ends_like_an_unbroken_one(site, store, tmp_path, kills):
    prepare_a_release(site, store)
    cli("backup", tmp_path / "before.db")
    command = [sys.executable, "-c", FORKING_CRAWLER, str(tmp_path / "warm-up.db")]
    with started(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as crawler:

        def crawl(path, kill_after=0):
            print(path, kill_after, file=crawler.stdin, flush=True)
            status, seconds = crawler.stdout.readline().split()
            return int(status), float(seconds)

        unbroken = shutil.copy(tmp_path / "before.db", tmp_path / "unbroken.db")
        duration, expected = crawl(unbroken)[1], final_state(unbroken)
        assert expected != final_state(tmp_path / "before.db")
        chance, killed, attempt = random.Random(kills), 0, 0
        while killed < kills:
            attempt += 1
            path = shutil.copy(tmp_path / "before.db", tmp_path / f"{attempt}.db")
            # Most of the writing is late, once a worker has started.
            status, _ = crawl(path, duration * chance.random() ** 0.5)
            duration *= 1 if status else 0.95
            killed += status == signal.SIGKILL
            assert crawl(path)[0] == 0
            assert final_state(path) == expected


def test_eight_crawls_and_a_reader_share_a_store(site, any_store, tmp_path):
    prepare_a_release(site, any_store)
    cli("backup", tmp_path / "alone.db")
    cli("--store", tmp_path / "alone.db", "check")
    together = threading.Barrier(8)

    def gate(_):
        together.wait(timeout=100)  # every crawl has read the same baselines before any writes
        return Reply("<p>Gate")

    site.routes["/gate"] = gate
    any_store.put("Gate", "{{EXTRACT:%s|//p}}" % site.url("/gate"))
    command = [*SCRAPY, "crawl", "all", "-L", "WARNING", "-s", "TAINTCRAWL_HOST_CONCURRENCY=100"]
    crawls = [subprocess.Popen(command, cwd=CHECKOUT, stderr=subprocess.PIPE, text=True) for _ in range(8)]
    while any(crawl.poll() is None for crawl in crawls):
        assert any_store.page("P1").values in (["1"], ["2"])
        time.sleep(0.05)
    assert [(crawl.communicate()[1], crawl.returncode) for crawl in crawls] == [("", 0)] * 8
    state = final_state(os.environ["TAINTCRAWL_STORE"])
    assert len(state.pop("Gate")) == 1
    assert state == final_state(tmp_path / "alone.db")


def test_a_full_disk_gives_a_clear_error_and_a_sound_store(site, tmp_path):
    chance = random.Random(0)
    urls = [site.serve(f"/{n}", f"<b>{n}</b>{chance.randbytes(200_000).hex()}") for n in range(6)]
    cli("put", "Page", input="".join("{{EXTRACT:%s|//b}}" % url for url in urls))
    room = (tmp_path / "store.db").stat().st_size + 100_000
    done = subprocess.run(
        [*TAINTCRAWL, "check"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
    assert "disk" in done.stderr
    with closing(sqlite3.connect(tmp_path / "store.db")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    cli("check")
    assert cli_json("show", "Page")[0]["values"] == list("012345")


@pytest.mark.parametrize("command", [[*TAINTCRAWL, "check"], [*SCRAPY, "crawl", "all"]])
def test_ctrl_c_keeps_finished_work(site, store, command):
    release = threading.Event()
    store.put("Done", "{{EXTRACT:%s|//b}}" % site.serve("/done", "<b>5</b>"))
    store.put("Stuck", "{{EXTRACT:%s|//b}}" % site.serve("/stuck", raw=lambda _: release.wait(100)))
    with started(
        command, cwd=CHECKOUT, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True
    ) as process:
        wait_until(lambda: store.page("Done").values)
        process.send_signal(signal.SIGINT)
        log = process.communicate(timeout=30)[1]
    release.set()
    assert "Traceback" not in log
    assert {source["checked"] is None for source in cli_json("sources")} == {True, False}
    assert not store.page("Stuck").tainted


def test_a_slow_crawl_does_not_undo_a_later_one(site, store, monkeypatch):
    monkeypatch.setenv("TAINTCRAWL_CONCURRENCY", "1")
    shared = site.serve("/shared", "<b>5</b>")

    def meanwhile(_):
        wait_until(lambda: store.page("Early").values)
        site.serve("/shared", "<b>6</b>")
        store.check([shared])
        return Reply("<b>0</b>")

    site.routes["/pause"] = meanwhile
    for title, url in [("Early", shared), ("Pause", site.url("/pause")), ("Late", shared)]:
        store.put(title, "{{EXTRACT:%s|//b}}" % url)
    assert len(cli_json("check")) == 3
    assert store.page("Early").values == store.page("Late").values == ["6"]
