"""Answers that are rare, and must cost neither a false taint nor the rest of the crawl."""

import time

import pytest

import taintcrawl
from taintcrawl.store import buffer
from tests.support.commands import cli
from tests.support.server import FEBRUARY, JANUARY, Reply
from tests.support.watching import TOTAL, check, extract, values


@pytest.mark.parametrize(
    ("selectors", "cause"),
    [
        ("json:missing", "extract-failed"),
        ("json:abs(link)", "extract-failed"),
        ("json:link|x", "follow-failed"),
    ],
)
def test_half_a_surrogate_pair_in_the_account_of_a_failure(site, store, selectors, cause):
    url = site.serve("/", r'{"link": "a \ud800 b", "key\ud800": 1}', type="application/json")
    assert extract(store, url, selectors) == f"tainted: {cause}"


def test_a_fault_in_the_last_transaction_is_raised(site, store, monkeypatch):
    monkeypatch.setattr(buffer, "FLUSH_SECONDS", 60)
    monkeypatch.setattr(buffer, "record_checks", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        extract(store, site.serve("/", "Total 1"), TOTAL)


@pytest.mark.parametrize(("charset", "path"), [("latin-1", "/bl%E5"), ("utf-8", "/bl%C3%A5")])
def test_a_redirect_keeps_its_bytes(site, store, charset, path):
    site.serve(path, "Total 1")
    assert extract(store, site.redirect("/", "/blå".encode(charset).decode("latin-1")), TOTAL) == "updated"


def test_a_date_in_the_future_does_not_hold_the_next_release(site, store):
    extract(store, site.serve("/", "Total 1", modified=time.time() + 10**8), TOTAL)
    site.serve("/", "Total 2", modified=FEBRUARY)
    assert (check(store), values(store)) == ("updated", ["2"])


def test_raising_a_limit_takes_effect_on_unchanged_bytes(site, store):
    with taintcrawl.open_store(TAINTCRAWL_MAX_ITEMS=1) as strict:
        assert extract(strict, site.serve("/", "Total 1, Total 2"), TOTAL) == "tainted: blocked"
    assert (check(store), values(store)) == ("updated", ["1", "2"])


def test_a_value_that_its_charset_cannot_read_is_held_once(site, store):
    url = site.serve("/", "Tromsø;5\nOslo;7".encode("latin-1"), type="text/csv; charset=utf-8")
    assert (extract(store, url, "//tr[1]/td"), values(store)) == ("tainted: guard", [])
    store.clear("Page", accept=True)
    site.serve("/", "Tromsø;6\nOslo;7".encode("latin-1"), type="text/csv; charset=utf-8")
    assert check(store) == "updated"


def test_a_body_that_is_pruned_during_a_crawl_is_stored_again(site, store):
    extract(store, site.serve("/", "Total 1", modified=JANUARY), TOTAL)

    def overtake(_):
        site.serve("/", "Total 2", modified=FEBRUARY)
        check(store, force=True)
        cli("prune", "--older-than", "0")
        site.serve("/", "Total 1", modified=FEBRUARY + 60)
        return Reply("Total 1", modified=FEBRUARY + 60)

    site.routes["/"] = overtake
    check(store, force=True)
    assert (check(store), values(store)) == ("updated", ["1"])


@pytest.mark.parametrize(
    ("body", "explanation"),
    [
        ('{"error": "Too many values selected"}', ': {"error": "Too many values selected"}'),
        ("<title>No</title><p>Ask for at most <b>100</b> cells", ": Ask for at most 100 cells"),
        ("<h1>403 Forbidden</h1><hr>nginx/1.22.1", ""),
        ("<p>A whole page of words. " * 100, ""),
    ],
)
def test_a_refusals_short_explanation_is_shown(store, site, body, explanation):
    store.put("Page", "{{EXTRACT:%s|//b}}" % site.serve("/", body, status=403))
    assert [each.detail for each in store.check()] == [f"HTTP 403 Forbidden{explanation}"]
