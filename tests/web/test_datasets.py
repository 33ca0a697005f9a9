"""The dataset screen and its API."""

import csv
import io

import lxml.html
import pytest

from tests.datasets.releases import DIRECTIVE, municipalities, workbook
from tests.support.chromium import chromium


@pytest.fixture
def released(store, site):
    """Three quarters of 60 towns. In the last, 0314 is blank, and 0327 and 0340 have doubled in size."""
    store.put("Data", DIRECTIVE % site.url("/pop.xlsx"))
    store.put("Oslo", "It has {{FIGURE:pop|0327}} people.")
    quarters = ["2025K2", "2025K3", "2025K4", "2026K1"]
    for last in (2, 3, 4):
        table = municipalities(60, quarters[:last])
        if last == 4:
            for code, value in (("0314", None), ("0327", 40_000), ("0340", 50_000)):
                table[code]["2026K1"] = value
        site.serve("/pop.xlsx", workbook(table))
        store.check()


def keys_at(web, path):
    return lxml.html.fromstring(web.get(path).text).xpath("//tr/td[2]/a/text()")


def test_search_sort_evidence_and_export(released, web, store):
    assert keys_at(web, "/datasets/pop?q=town+031") == ["0314"]
    assert keys_at(web, "/datasets/pop?sort=change&down=1")[:3] == ["0340", "0327", "0301"]
    assert keys_at(web, "/datasets/pop?held=1") == ["0314", "0327", "0340"]
    assert (len(keys_at(web, "/datasets/pop?skip=50")), web.get("/datasets/other").status_code) == (10, 404)

    [path] = lxml.html.fromstring(web.get("/pages/Oslo").text).xpath("//a[@class='value']/@href")
    screen = lxml.html.fromstring(web.get(path).text)
    evidence = [web.get(each).text for each in screen.xpath("//iframe/@src | //a[@target]/@href")]
    marked = [lxml.html.fromstring(each).xpath("string(//*[@data-marked])") for each in evidence]
    assert (marked, len(screen.xpath("//circle"))) == (["20,094", "20,084", "40,000"], 2)

    rows = list(csv.DictReader(io.StringIO(web.get("/api/datasets/pop?format=csv").text)))
    assert [row["key"] for row in rows] == [row["key"] for row in web.get("/api/datasets/pop").json()]
    assert (len(rows), rows[2]["value"], rows[2]["held_value"]) == (60, "20,094", "40,000")

    [overview] = web.get("/api/datasets").json()
    accept = "/api/datasets/pop/accept"
    assert web.post(accept, json={"keys": None, "seen": overview["releases"] - 1}).status_code == 409
    assert web.post(accept, json={"keys": None, "seen": overview["releases"]}).json() == {"published": 2}
    assert (store.page("Oslo").text, store.page("Data").taints) == ("It has 40,000 people.", [])
    assert web.get("/api/datasets/pop/history?key=0327").json()[-1]["accepted_by"]


@pytest.mark.services
@pytest.mark.parametrize("any_store", ["sqlite"], indirect=True)
def test_accepting_one_key_in_a_browser(released, web, store, tmp_path):
    with chromium() as browser:
        page = browser.new_page(base_url=str(web.base_url), viewport={"width": 1100, "height": 700})
        page.goto("/datasets/pop")
        page.screenshot(path=tmp_path / "dataset.png")
        page.get_by_role("link", name="0327", exact=True).click()
        page.screenshot(path=tmp_path / "figure.png", full_page=True)
        page.goto("/pages/Oslo")
        page.get_by_role("link", name="Review").click()
        page.get_by_role("link", name="Review key by key").click()
        page.get_by_label("Select 0327").check()
        page.get_by_role("button", name="Accept selected").click()
        page.get_by_text("2 to review").wait_for()
    assert (store.page("Oslo").text, store.page("Oslo").tainted) == ("It has 40,000 people.", False)
