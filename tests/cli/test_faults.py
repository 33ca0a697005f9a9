"""Faults round a command, in its arguments, settings and output."""

import os
import subprocess

import pytest

from tests.support.commands import TAINTCRAWL, cli


@pytest.mark.parametrize("arguments", [("check", "\udcff"), ("try", "{{EXTRACT:http://127.0.0.1/|\udcff}}")])
def test_an_argument_that_is_not_utf_8(arguments):
    assert "not UTF-8" in cli(*arguments, status=2).stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [("MAX_ITEMS", "9" * 400), ("SELECTOR_TIMEOUT", "inf"), ("DELAY", "nan")],
    ids=lambda text: text[:16],
)
def test_a_setting_that_no_counter_can_hold(monkeypatch, name, value):
    monkeypatch.setenv(f"TAINTCRAWL_{name}", value)
    assert f"TAINTCRAWL_{name} m" in cli("sources", status=2).stderr


def test_results_that_cannot_be_printed_fail_the_check(site, store):
    store.put("Page", "{{TAINT:" + site.serve("/", status=404) + "}}")
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*TAINTCRAWL, "check", "--json"], stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, "")
    assert store.page("Page").tainted
