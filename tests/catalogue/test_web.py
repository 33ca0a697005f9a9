import feedparser

from tests.catalogue.pages import add_and_crawl, meta, page, rss
from tests.web.conftest import token, web  # noqa: F401

HOSTILE = "&lt;script&gt;alert(1)&lt;/script&gt;"


def test_pages_api_and_feed(web, site):  # noqa: F811
    site.serve("/", page(f"Herring {HOSTILE}", "/feed", "/broken", head=meta("DC.creator", HOSTILE)))
    site.serve("/feed", rss((1, f"Herring {HOSTILE}")), type="application/rss+xml")
    site.serve("/broken", status=500)
    own = {"Origin": str(web.base_url).rstrip("/")}
    assert (
        web.post("/subscriptions", data={"name": "items", "xpath": "//item["}, headers=own).status_code == 400
    )
    assert (
        web.post("/subscriptions", data={"name": "items", "xpath": "//item"}, headers=own).status_code == 303
    )
    add_and_crawl(site)
    query = {"query": "SELECT ?who { ?s dc:creator ?who }"}
    for path, parameters, text in [
        ("/catalogue", {}, "2 documents"),
        ("/catalogue", {"q": "herring"}, HOSTILE),
        ("/catalogue/sites/main", {}, "HTTP 500"),
        ("/catalogue/document", {"url": site.url("/")}, "dc:creator"),
        ("/catalogue/sparql", query, HOSTILE),
        ("/subscriptions", {}, "Matches: 1"),
        ("/subscriptions/items", {}, HOSTILE),
    ]:
        html = web.get(path, params=parameters).raise_for_status().text
        assert text in html, path
        assert "<script>alert" not in html
    found = web.get("/api/search", params={"q": "herring", "limit": 1})
    assert found.json()["facets"]["type"] == {"html": 1, "feed": 1}
    assert web.get(found.links["next"]["url"]).json()["results"] != found.json()["results"]
    assert len(web.post("/api/sparql", json=query).json()["results"]["bindings"]) == 1
    assert "dc:creator" in web.get("/api/triples?format=turtle&site=main").text
    assert (
        len(web.get("/api/sites/main/documents").json()) == web.get("/api/sites").json()[0]["documents"] == 2
    )
    assert web.get("/api/subscriptions/items/matches").json()[0]["url"] == site.url("/feed")
    assert [web.get(path).status_code for path in ("/api/search?q=", "/api/triples?site=no")] == [400, 404]
    feed = feedparser.parse(web.get("/subscriptions/items/feed.atom").content)
    assert (feed.bozo, [entry.link for entry in feed.entries]) == (False, ["https://news.example/1"])
