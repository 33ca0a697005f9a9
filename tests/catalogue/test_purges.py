import threading
import time

import pytest

from tests.catalogue.pages import add_and_crawl, crawl, meta, page, paths, purges
from tests.support.commands import TAINTCRAWL, cli, cli_json
from tests.support.processes import kill_group, started, wait_until
from tests.support.server import JANUARY, Reply

NOINDEX = {"X-Robots-Tag": "noindex"}
OLD = page("Old", head=meta("DC.creator", "Ada"))


def test_a_document_that_is_still_there_has_its_metadata_replaced(site, any_store):
    site.serve("/", OLD)
    add_and_crawl(site)
    site.serve("/", page("New", head=meta("DC.creator", "Grace")))
    crawl()
    assert [row["title"] for row in cli_json("site", "documents")] == ["New"]
    assert (paths(site, "search", "creator:grace"), paths(site, "search", "creator:ada")) == (["/"], [])
    assert "Ada" not in cli("site", "export").stdout
    assert purges(site) == {}


def test_a_newly_reachable_document_is_added(site):
    site.serve("/", page("Home"))
    site.serve("/doc", OLD)
    add_and_crawl(site)
    assert paths(site) == ["/"]
    site.serve("/", page("Home", "/doc"))
    crawl()
    assert paths(site, "search", "creator:ada") == ["/doc"]


@pytest.mark.parametrize(
    ("reason", "changes"),
    [
        ("missing", {"/doc": Reply("", 404)}),
        ("missing", {"/doc": Reply("", 410)}),
        ("unparsable", {"/doc": Reply("<?xml version='1.0'?><a><b></a>", type="text/xml")}),
        ("unparsable", {"/doc": Reply(bytes(range(1, 200)))}),
        ("unparsed-type", {"/doc": Reply(b"\x89PNG\r\n\x1a\n", type="image/png")}),
        ("robots", {"/robots.txt": Reply("User-agent: *\nDisallow: /doc", type="text/plain")}),
        ("noindex", {"/doc": Reply(page("Old", head=meta("ROBOTS", "NOINDEX,follow")))}),
        ("noindex", {"/doc": Reply(OLD, etag='"1"', headers=NOINDEX)}),
        ("moved", {"/doc": Reply(status=301, headers={"Location": "/"})}),
        ("unlinked", {"/": Reply(page("Home"))}),
        ("unlinked", {"/": Reply(page("Home")), "/doc": Reply("", 404)}),
    ],
)
def test_a_recrawl_purges_and_says_why(site, reason, changes):
    site.serve("/", page("Home", "/doc"))
    site.serve("/doc", OLD, etag='"1"')
    add_and_crawl(site)
    assert paths(site, "search", "ada") == ["/doc"]
    before = dict(site.routes)
    site.routes |= changes
    crawl()
    assert (paths(site), paths(site, "search", "ada"), purges(site)) == (["/"], [], {"/doc": reason})
    assert "Ada" not in cli("site", "export").stdout
    site.routes = before
    crawl()
    assert paths(site, "search", "ada") == ["/doc"]


def test_a_site_that_is_no_longer_linked_is_purged(site, new_site):
    near, far = new_site(), new_site()
    site.serve("/", page("Home", "/links"))
    site.serve(
        "/links", page("Links", near.serve("/a/post", page("Near", "/b", far.serve("/", page("Far")))))
    )
    near.serve("/b", page("B"))
    add_and_crawl(site, "--linked-sites", 1)
    assert (paths(near), far.asked) == (["/a/post", "/b"], [])
    site.serve("/links", status=503)
    crawl()
    assert paths(near) == ["/a/post", "/b"]
    site.serve("/links", page("Links"))
    crawl()
    assert purges(near) == {"/a/post": "site-unlinked", "/b": "site-unlinked"}
    assert [row["name"] for row in cli_json("site", "list")] == ["main"]


def test_a_site_that_is_no_longer_configured_is_purged_but_for_what_another_has(site, any_store):
    site.serve("/", page("Home", "/part/"))
    site.serve("/part/", OLD)
    add_and_crawl(site)
    add_and_crawl(site, name="part", start="/part/")
    assert paths(site, "search", "ada") == paths(site, "search", "site:part") == ["/part/"]
    cli("site", "remove", "main")
    assert (paths(site, "search", "type:html"), purges(site)["/"]) == (["/part/"], "site-removed")
    cli("site", "remove", "part")
    assert paths(site, "search", "ada") == []


@pytest.mark.parametrize(
    "changes",
    [
        {"/": Reply("", 503)},
        {"/list": Reply("", 403)},
        {"/robots.txt": Reply("", 500)},
        {"/": Reply(page("Down for maintenance", body="We will be back soon."))},
        {"/": Reply(status=302, headers={"Location": "/down"}), "/down": Reply(page("Service unavailable"))},
        dict.fromkeys(["/", "/list", "/doc"], Reply(status=302, headers={"Location": "http://127.0.0.9:1/"})),
        {"/list": Reply(page("List", "/moved-list")), "/moved-list": Reply("", 500)},
    ],
)
def test_an_outage_purges_nothing(site, changes):
    site.serve("/", page("Home", "/list"))
    site.serve("/list", page("List", "/doc"))
    site.serve("/doc", OLD)
    add_and_crawl(site)
    site.routes |= changes
    assert crawl()[0]["shortfall"]
    assert (paths(site), purges(site)) == (["/", "/doc", "/list"], {})


@pytest.mark.parametrize("limit", [("--max-pages", 2), ("--max-depth", 1)])
def test_a_crawl_that_a_limit_cuts_short_purges_only_what_it_saw(site, limit):
    site.serve("/", page("Home", "/a"))
    site.serve("/a", page("A", "/b"))
    site.serve("/b", page("B"))
    add_and_crawl(site)
    site.take_requests()
    site.serve("/a", page("A", "/b"), headers=NOINDEX)
    site.serve("/b", page("B", "/c"))
    assert limit[0] in add_and_crawl(site, *limit)[0]["shortfall"]
    assert (paths(site), purges(site)) == (["/", "/b"], {"/a": "noindex"})
    assert "GET /c" not in site.take_requests()


def test_a_killed_crawl_purges_nothing_and_is_resumed(site):
    site.serve("/", page("Home", "/gate", "/dropped"), modified=JANUARY)
    site.serve("/gate", page("Gate", "/deep"))
    site.serve("/deep", page("Deep"))
    site.serve("/dropped", page("Dropped"))
    add_and_crawl(site)
    site.serve("/", page("Home", "/gate", "/new"))
    site.serve("/new", page("New"))
    gate, answer = threading.Event(), site.routes["/gate"]
    site.routes["/gate"] = lambda _: gate.wait(60) and answer
    with started([*TAINTCRAWL, "site", "crawl"]) as process:
        wait_until(lambda: paths(site, "search", "new"))  # a query during the crawl
        kill_group(process)
    gate.set()
    assert paths(site) == ["/", "/deep", "/dropped", "/gate", "/new"]
    site.take_requests()
    crawl()
    assert site.take_requests() == ["GET /gate", "GET /deep"]
    assert purges(site) == {"/dropped": "unlinked"}


@pytest.mark.parametrize("reason", ["missing", "robots"])
def test_a_document_behind_a_redirect_is_purged_though_the_crawl_falls_short(site, reason):
    site.serve("/", page("Home", "/folder", "/hub"))
    site.redirect("/folder", "/folder/")
    site.serve("/folder/", page("Folder"))
    site.serve("/hub", page("Hub"))
    add_and_crawl(site)
    site.serve("/hub", status=503)
    if reason == "robots":
        site.serve("/robots.txt", "User-agent: *\nDisallow: /folder/", type="text/plain")
    else:
        site.serve("/folder/", status=404)
    crawl()
    assert purges(site) == {"/folder/": reason}


@pytest.mark.parametrize("gone", [["/"], ["/", "/a"]])
def test_a_start_page_that_answers_404_purges_nothing_for_a_week(site, monkeypatch, gone):
    site.serve("/", page("Home", "/a"))
    site.serve("/a", page("A"))
    add_and_crawl(site)
    for path in gone:
        del site.routes[path]
    assert "404" in crawl()[0]["shortfall"]
    assert paths(site) == ["/", "/a"]
    real = time.time
    monkeypatch.setattr(time, "time", lambda: real() + 8 * 24 * 3600)
    crawl()
    assert paths(site) == []


def test_a_sitemap_on_another_host_and_with_a_bare_ampersand(site, new_site):
    other = new_site("127.0.0.2")
    entries = "".join(
        f"<url><loc>{url}</loc></url>" for url in (site.url("/a?x=1&y=2"), other.url("/foreign"))
    )
    sitemap = other.serve("/map.xml", f"<urlset>{entries}</urlset>", type="application/xml")
    site.serve("/robots.txt", f"Sitemap: {sitemap}")
    site.serve("/", page("Home"))
    site.serve("/a?x=1&y=2", page("A"))
    add_and_crawl(site)
    assert (paths(site), other.take_requests()) == (["/", "/a?x=1&y=2"], ["GET /map.xml"])


def test_a_sitemap_that_cannot_be_read_is_named(site):
    site.serve("/", page("Home"))
    site.serve("/sitemap.xml", "<?xml version='1.0'?><urlset><url>", type="application/xml")
    assert "sitemap.xml: corrupt XML" in add_and_crawl(site)[0]["shortfall"]


@pytest.mark.parametrize(
    ("other", "options"),
    [(Reply(""), ()), (Reply("No", 500), ()), (Reply(page("Deep", "/deeper")), ("--max-depth", 1))],
)
def test_a_deleted_page_is_purged_though_the_crawl_falls_short(site, other, options):
    site.serve("/", page("Home", "/doc", "/kept", "/other"))
    site.serve("/doc", OLD)
    site.serve("/kept", page("Kept"))
    site.routes["/other"] = other
    add_and_crawl(site, *options)
    site.serve("/", page("Home", "/other"))
    del site.routes["/doc"]
    assert crawl()[0]["shortfall"]
    assert (paths(site, "search", "ada"), purges(site)) == ([], {"/doc": "missing"})
    assert "/kept" in paths(site)
