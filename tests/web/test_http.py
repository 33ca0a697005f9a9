import pytest
from lxml import etree

from tests.support.commands import cli, cli_json


def test_every_page_answers(web, tainted):
    paths = "/ /?q=osl /pages /pages/Oslo /edit/Oslo /revisions/Oslo /sources /watch /readings/1 /healthz"
    paths += " /readings/1/snapshot /groups/3 /taints/3/after/0 /openapi.json /api/pages /api/sources"
    paths += " /api/history/Oslo /api/revisions/Oslo /api/taints/3"
    for path in paths.split() + [f"/taints/{each}" for each in tainted.values()]:
        assert web.get(path).status_code == 200, path
    assert len(etree.fromstring(web.get("/feed.atom").content).findall("{*}entry")) == 8
    assert 'taintcrawl_open_taints{cause="changed"} 2.0' in web.get("/metrics").text
    assert [web.get("/api/pages/Census/2026").json()] == cli_json("show", "Census/2026")
    first = web.get("/api/taints?limit=3")
    assert {each["page"] for each in first.json() + web.get(first.links["next"]["url"]).json()} == set(
        tainted
    )


def test_clearing_spares_later_taints(web, tainted, store, site):
    seen = {"group": list(tainted.values()), "all_through": max(tainted.values())}
    store.put("Late", f"{{{{TAINT:{site.url('/method')}}}}}")
    store.check()
    web.post("/clear", data=seen, headers={"Origin": str(web.base_url).rstrip("/")})
    assert [each["page"] for each in web.get("/api/taints").json()] == ["Late"]


def test_stale_edits_and_repairs_conflict(web, tainted):
    assert web.put("/api/pages/Bergen", json={"wikitext": "x", "based_on": 0}).status_code == 409
    assert web.post(f"/api/taints/{tainted['Bergen']}/repair", json={"based_on": 9}).status_code == 409


@pytest.mark.parametrize(
    "headers", [{"Origin": "null"}, {"Content-Type": "text/plain"}, {"Host": "other.test"}]
)
def test_foreign_writes_are_refused(web, store, headers):
    assert web.put("/api/pages/A", json={"wikitext": "x"}, headers=headers).status_code in (400, 403)
    assert store.titles() == []


@pytest.mark.parametrize("token", ["t" * 16])
def test_token(web, token):
    assert [web.get("/", auth=("me", each)).status_code for each in ("no", token)] == [401, 200]
    assert "TAINTCRAWL_TOKEN" in cli("serve", "--host", "0.0.0.0", status=2).output


def test_crawls_through_the_api(web, site):
    url = site.serve("/", "<p>Residents: <b id=total>12 345</b></p>")
    directive = web.post("/api/suggest", json={"url": url, "value": "12 345"}).json()[0]["directive"]
    assert web.post("/api/try", json={"directive": directive}).json()["values"] == ["12 345"]
    web.put("/api/pages/Oslo", json={"wikitext": directive})
    [source] = web.get("/api/sources").json()
    assert web.post(f"/api/sources/{source['name']}/check", json={}).json()[0]["outcome"] == "updated"
    form = web.post(f"/sources/{source['name']}/check", headers={"Origin": str(web.base_url).rstrip("/")})
    assert "unchanged" in form.text
