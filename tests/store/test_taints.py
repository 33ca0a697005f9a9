"""When taints open, stay and come back, on each kind of store."""

import pytest

from taintcrawl import NotFoundError, TaintcrawlError
from tests.support.commands import cli, cli_json
from tests.support.watching import TOTAL, causes, check, extract, values, watch


@pytest.fixture
def store(any_store):
    return any_store


def test_a_change_early_in_the_chain_taints_though_the_end_is_the_same(site, store):
    site.serve("/data", "Total 5")
    watch(store, site.serve("/", '<a href="/data">Data</a>'), "Data")
    site.serve("/", 'Revised! <a href="/data">Data</a>')
    site.serve("/data", status=503)
    assert check(store) == "error"
    site.serve("/data", "Total 5")
    assert check(store) == "tainted: changed"
    assert store.page("Page").taints[0].url == site.url("/")


@pytest.mark.parametrize(
    ("after", "gist"),
    [
        ("Stay for at least twelve months", 'after "Stay for at least", "six" became "twelve"'),
        ("Stay for at least six months or more", 'after "at least six months", "or more" was added'),
        ("for at least six years", '"Stay" was removed, among other changes'),
    ],
)
def test_a_changed_taint_says_what_changed(site, store, after, gist):
    watch(store, site.serve("/", "<p>Stay for at least six months"))
    site.serve("/", f"<p>{after}")
    assert store.check()[0].detail == gist


def test_only_a_person_clears_and_a_cleared_finding_stays_away(site, store):
    extract(store, site.serve("/", "Total 5"), TOTAL)
    site.serve("/", status=410)
    assert [check(store), check(store)] == ["tainted: gone"] * 2
    assert store.clear("Page") == 1
    assert (check(store), causes(store), cli_json("status")[0]["failing"]) == ("unchanged", [], True)
    site.serve("/", "Total 5")
    check(store)
    site.serve("/", status=410)
    check(store)
    site.serve("/", "Total 6")
    assert (check(store), causes(store), cli_json("status")[0]["failing"]) == ("updated", ["gone"], False)


def test_three_failed_checks_in_a_row(site, store):
    extract(store, site.serve("/", "Total 5"), TOTAL)
    site.serve("/", status=500)
    assert [check(store) for _ in range(4)] == ["error", "error", "tainted: unreachable", "error"]
    assert causes(store) == ["unreachable"]


def test_clearing_one_taint_records_who(site, store):
    store.put("Page", "{{TAINT:%s}}{{TAINT:%s}}" % (site.serve("/a", "A"), site.serve("/b", "B")))
    store.check()
    first, second = store.page("Page").taints
    assert store.clear("page", taint=first.id, by="reviewer") == 1
    assert store.page("Page").taints == [second]
    assert '"cleared_by": "reviewer"' in cli("export", "taints").stdout
    with pytest.raises(NotFoundError):
        store.clear("Page", taint=999)


@pytest.mark.parametrize(
    ("option", "body", "held"),
    [
        ("max-change=10%", "<b>500</b>", ["500"]),
        ("count=1", "<b>5</b><b>6</b>", ["5", "6"]),
        ("expect=number", "<b>n/a</b>", ["n/a"]),
        (r"expect=\d", "<b>55</b>", ["55"]),
        ("name=unguarded", "<b>n/a</b>", ["n/a"]),
    ],
)
def test_a_held_value_is_written_once_accepted(site, store, option, body, held):
    extract(store, site.serve("/", "<b>5</b>"), "//b", option)
    site.serve("/", body)
    assert (check(store), values(store), store.page("Page").taints[0].held) == ("tainted: guard", ["5"], held)
    store.clear("Page", accept=True)
    site.serve("/", body + "<p>Other news")
    assert (check(store), values(store), causes(store)) == ("unchanged", held, [])
    assert cli_json("history", "Page")[-1]["accepted_by"]


def test_a_held_value_that_is_out_of_date_is_not_accepted(site, store):
    extract(store, site.serve("/", "<b>5</b>"), "//b")
    for body in ("<b>n/a</b>", "<b>6</b>"):
        site.serve("/", body)
        check(store)
    with pytest.raises(TaintcrawlError, match="out of date"):
        store.clear("Page", accept=True)
    assert (values(store), causes(store)) == (["6"], ["guard"])


@pytest.mark.parametrize(
    "stand_in",
    ["<title>Page not found</title><h1>404</h1>", "<h1>18</h1><p>Wegen Wartung gesperrt bis 18 Uhr"],
)
def test_a_stand_in_page_never_replaces_a_value(site, store, stand_in):
    extract(store, site.serve("/", "<h1>5</h1><p>Prices this month"), "//h1")
    site.serve("/", stand_in)
    assert (check(store), values(store)) == ("tainted: guard", ["5"])


def test_a_stale_copy_in_a_script_does_not_hide_a_break(site, store):
    extract(store, site.serve("/", "<p>Total 5</p><script>'Total 4'</script>"), TOTAL)
    site.serve("/", "<p>Sum 6</p><script>'Total 4'</script>")
    assert (check(store), values(store)) == ("tainted: extract-failed", ["5"])


def test_a_broken_selector_comes_with_a_repair_that_works(site, store):
    table = "<table id=%s><tr><th>Births</th><td>7</td></tr><tr><th>Population</th><td>%d</td></tr></table>"
    extract(store, site.serve("/", table % ("old", 5000)), '//table[@id="old"]//tr[2]/td')
    site.serve("/", table % ("new", 5100))
    assert check(store) == "tainted: extract-failed"
    store.put("Page", store.page("Page").taints[0].repair)
    assert (check(store), values(store)) == ("updated", ["5100"])


def test_a_corrupt_document_taints_with_that_cause(site, store):
    assert (
        extract(store, site.serve("/", b"%PDF-1.7\n\0\1", type="application/pdf"), TOTAL)
        == "tainted: extract-failed"
    )
    assert "corrupt" in store.page("Page").taints[0].detail
