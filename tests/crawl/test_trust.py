"""Validators that lie, and landing pages that move."""

import sqlite3

import pytest

from taintcrawl.checking.validators import CachedResponse, Plan, plan_request, with_trust
from tests.support.commands import cli, cli_json
from tests.support.server import JANUARY
from tests.support.watching import TOTAL, check, detail, extract, values, watch

DAY = 24 * 3600


@pytest.fixture
def wait(tmp_path):
    """Makes the last GET of each URL that ends so a number of days older."""

    def days(count, ending=""):
        earlier = "json_set(known, '$.fetched_at', json_extract(known, '$.fetched_at') - ?)"
        with sqlite3.connect(tmp_path / "store.db") as database:
            database.execute(
                f"UPDATE urls SET known = {earlier} WHERE url LIKE ?", (count * DAY, f"%{ending}")
            )
        database.close()

    return days


def test_the_verifying_get_comes_after_1_2_4_and_7_days():
    known, gets = CachedResponse("a", etag="x"), []
    for day in range(1, 22):
        if plan_request(known, day * DAY) is Plan.GET:
            known = with_trust(CachedResponse("a", etag="x", fetched_at=day * DAY), known, 0)
            gets.append(day)
    assert gets == [1, 3, 7, 14, 21]


@pytest.mark.parametrize("validator", [{"modified": JANUARY}, {"etag": '"1"'}])
def test_a_url_that_has_lied_always_gets_a_get(store, site, wait, validator):
    url = site.serve("/a", "Total 5", **validator)
    store.put("Other", "{{EXTRACT:%s|%s}}" % (site.serve("/b", "Total 1", **validator), TOTAL))
    store.put("Page", "{{EXTRACT:%s|%s}}" % (url, TOTAL))
    store.check()
    site.serve("/a", "Total 6", **validator)
    site.serve("/b", "Total 2", **validator)
    store.check()
    assert (values(store), values(store, "Other")) == (["5"], ["1"])

    wait(1, "/a")
    store.check()
    assert values(store) == ["6"]
    assert f"{url} has changed under the same" in cli("sources").stdout
    assert [result["page"] for result in cli_json("check", "--due")] == ["Other"]
    assert values(store, "Other") == ["2"]

    site.serve("/a", "Total 7", **validator)
    store.check()
    assert values(store) == ["7"]


@pytest.mark.parametrize("start", [watch, lambda store, url: extract(store, url, TOTAL)])
def test_other_bytes_alone_are_no_lie(store, site, wait, start):
    start(store, site.serve("/", "<p>Total 5<!-- a -->", modified=JANUARY))
    site.serve("/", "<p>Total 5<!-- b -->", modified=JANUARY)
    wait(1)
    assert check(store) == "unchanged"
    site.take_requests()
    wait(1)
    check(store)
    assert site.take_requests() == ["HEAD /"]
    assert cli_json("sources")[0]["notes"] == []


def test_a_permanent_redirect_is_reported_and_then_offered(store, site):
    extract(store, site.serve("/old", "Total 5"), TOTAL)
    site.serve("/2026", "Total 5")
    new = site.redirect("/new", "/2026", 302)
    site.redirect("/old", "/new", 301)
    assert detail(store) == f"unchanged: None: it has moved for good to {new}"
    assert cli_json("sources")[0]["notes"] == [f"It has moved for good to {new}"]

    site.serve("/old", "Not found", status=404)
    assert check(store) == "tainted: gone"
    assert store.page("Page").taints[0].repair.startswith("{{EXTRACT:%s|" % new)


def test_a_temporary_redirect_is_no_move(store, site):
    site.serve("/new", "Total 5")
    extract(store, site.redirect("/old", "/new", 302), TOTAL)
    site.serve("/old", "Not found", status=404)
    assert check(store) == "tainted: gone"
    assert not store.page("Page").taints[0].repair
