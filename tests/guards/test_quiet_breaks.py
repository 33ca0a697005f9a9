"""Selectors that go on matching, but no longer read the value; and changes that only look like that."""

import pytest

from tests.support.watching import TOTAL, check, extract, values

CELLS = "<table><tr><td>Total<td>%s<td>%s</table>"


@pytest.mark.parametrize(
    ("selector", "before", "after", "outcome"),
    [
        (TOTAL, "Total 999.", "Total 1,002.", "tainted: guard"),
        (TOTAL, "Total 999", "Total 1&nbsp;002", "tainted: guard"),
        (TOTAL, "Total 5 %", "Total 5.5 %", "tainted: guard"),
        (r"(\d+) people", "999 people", "1 002 people", "tainted: guard"),
        (r"(\d+) people", "999 people", "1.002 people", "tainted: guard"),
        (TOTAL, "Total 4.5", "Total 5.5", "updated"),
        (TOTAL, CELLS % (12, 99), CELLS % (13, 345), "updated"),
        (r"(\d+) people", "In May 1200 people", "On May 5 1300 people", "updated"),
        (r'"v": \[(\d+)', '{"v": [5]}', '{"v": [6,7]}', "updated"),
        (r"Total ([\d,]+)", "Total 999", "Total 1,002", "updated"),
        ("concat(//b, ' of ', //i)", "<b>5</b><i>12</i>", "<b>5</b>", "tainted: guard"),
        ("concat(//b, ' of ', //i)", "<b>5</b><i>1 200</i>", "<b>-5.5</b><i>999</i>", "updated"),
        ("sum(//b)", "<b>1</b><b>2</b>", "<i>3</i>", "tainted: extract-failed"),
        ("sum(//b)", "<b>1</b><b>2</b>", "<b>0</b>", "updated"),
        ("sum(//b) - sum(//i)", "<b>2</b><i>1</i>", "<b>1</b><i>1</i>", "updated"),
        ("//b", "<html><body><b>123</b></body></html>", "<html><body><b>12", "tainted: guard"),
        ("//b", "<html><body><b>123</b></body></html>", "<html><body><b>12</b>", "updated"),
    ],
)
def test_a_selector_that_still_matches(site, store, selector, before, after, outcome):
    assert extract(store, site.serve("/", before), selector) == "updated"
    site.serve("/", after)
    assert check(store) == outcome
    if outcome == "tainted: guard":
        store.clear("Page", accept=True)
        assert check(store, force=True) == "unchanged"


@pytest.mark.parametrize(
    ("first", "second", "outcome", "shown"),
    [("2025", "2024", "tainted: guard", "1"), ("2025", "2026", "updated", "2"), ("52", "1", "updated", "2")],
)
def test_a_follow_that_moves_to_another_release(site, store, first, second, outcome, shown):
    site.serve("/a", "Total 1")
    site.serve("/b", "Total 2")
    link = f"<a href=/a>Report {first}</a>"
    extract(store, site.serve("/", link), "Report", TOTAL)
    site.serve("/", f"<a href=/b>Report {second}</a>{link}")
    assert (check(store), values(store)) == (outcome, [shown])
