import json
import re

import pytest
from lxml import etree

from taintcrawl.archive.addresses import Addresses, MalformedLinkError, resolve_link
from taintcrawl.archive.conversation_cache import ConversationCache
from taintcrawl.archive.conversations import find_conversations
from taintcrawl.archive.posts import Posts
from taintcrawl.archive.routers.conversations import _graph
from taintcrawl.archive.weblog import read_weblog_page
from taintcrawl.catalogue.store.sites import SiteSpec
from taintcrawl.config import Config
from taintcrawl.store.database import Database
from tests.archive.archive import capture, load, redirect
from tests.support.commands import cli, cli_json
from tests.support.shared import SHARED_DATA

A, B, C = "https://a.test", "https://b.test", "https://c.test"
SITES = {
    "a": SiteSpec((A + "/",), aliases=("192.0.2.7",)),
    "b": SiteSpec((B + "/",)),
    "c": SiteSpec((C + "/",)),
}
LINK = f'<a href="{A}/one">this</a>'


def entry(title, day, *links, permalink=None, inside=""):
    heading = f'<h2><a href="{permalink}">{title}</a></h2>' if permalink else f"<h1>{title}</h1>"
    text = "".join(f'<p>I disagree with <a href="{link}">this</a>.</p>' for link in links)
    return f'<article>{heading}<time datetime="2024-03-{day:02}">x</time>{text}{inside}</article>'


def html(*parts, head=""):
    return f"<!DOCTYPE html><html><head>{head}</head><body>{''.join(parts)}</body></html>"


def findings(pages, redirects=None):
    posts = Posts(Addresses(SITES, redirects or {}, 10))
    for url, body in ({A + "/one": html(entry("One", 1))} | pages).items():
        posts.add_page(url, posts.addresses.site_of(url), 2e9, read_weblog_page(body.encode(), "", 10**6))
    posts.settle()
    return find_conversations(posts)


def threads(pages, redirects=None):
    return [each.posts for each in findings(pages, redirects).conversations]


@pytest.mark.parametrize(
    "link",
    [
        "//a.test/one", "http://a.test/one", "https://WWW.a.test:443/x/../one#comments",
        " https://a.test/one/ ",
        "https://a.test/one?utm_source=b&amp;fbclid=1", "http://192.0.2.7/one", "http://3221225991/%6fne",
        "https://short.test/x", "/out/1", "http://www.a.test/?p=1",
    ],
)  # fmt: skip
def test_one_post_is_one_node_however_it_is_linked(link):
    redirects = {
        "https://short.test/x": A + "/?p=1",
        A + "/?p=1": A + "/one",
        B + "/out/1": "http://a.test/one",
    }
    pages = {B + "/two": html(entry("Two", 2, link)), "http://192.0.2.7/one": html(entry("One", 1))}
    (found,) = threads(pages | {A + "/one": html(entry("One", 1))}, redirects)
    assert [url.partition("//")[2] for url in found] == ["a.test/one", "b.test/two"]


@pytest.mark.parametrize(
    "pages",
    [
        {"/two": html(entry("Two", 2), f"<nav>{LINK}</nav><div>Read {LINK}</div>")},
        {"/two": html(entry("Two", 2, inside=f'<ul class="blogroll"><li>{LINK}</li></ul>'))},
        {"/two": html(entry("Two", 2, inside=f"<h3>Blogroll</h3><ul><li>{LINK}</li></ul>"))},
        {"/two": html(entry("Two", 2, inside=f"<aside>See {LINK}</aside><footer>By {LINK}</footer>"))},
        {"/two": html(entry("Two", 2, inside=f'<div id="comments"><article>By {LINK}</article></div>'))},
        {
            "/two": html(
                entry("Two", 2, inside=f'<p>By <a rel="external nofollow" href="{A}/one">Ann</a></p>')
            )
        },
        {"/two": html(f'<h1>Two</h1><time>2024-03-02</time><div id="sidebar">See {LINK}</div>')},
        {f"/{n}": html(f"<h1>{n}</h1><time>2024-03-02</time><ul><li>{LINK}</li></ul>") for n in range(3)},
        {"/about": html(f"<h1>About</h1><p>I like {LINK}.</p>")},
        {
            path: html(entry("Two", 2, A + "/one"))
            for path in ("/", "/index.html", "/page/2/", "/2024/03/", "/?cat=1")
        },
        {"/all": html(f'<h1>All</h1><h2><a href="/two">Two</a></h2><time>2024-03-02</time><p>On {LINK}</p>')},
        {"/two": html(entry("Two", 2, A + "/", "/three")), "/three": html(entry("Three", 3, "/two"))},
    ],
)
def test_what_is_no_answer_makes_no_conversation(pages):
    assert threads({B + path: body for path, body in pages.items()}) == []


@pytest.mark.parametrize(
    "body",
    [
        html(f'<div class="content-sidebar-wrap"><div class="post tag-comments"><h2>Two</h2>'
             '<small class="date">2 March 2024</small>'
             f'<div class="entry-content">On {LINK}</div></div></div>'),
        html(f'<div class="h-entry"><b class="p-name">Two</b><time class="dt-published">2024-03-02</time>'
             f'<a class="u-in-reply-to" href="{A}/one">re</a><div class="e-content">No.</div></div>'),
        html(f"<p>On {LINK}</p>",
             head='<title>Two</title><meta property="article:published_time" content="2024-03-02">'),
        html('<div class="layout-sidebar">', entry("Two", 2, A + "/one"), "</div>"),
        "<!DOCTYPE html><title>No body tag</title>" + entry("Two", 2, A + "/one"),
        html(entry("Two", 2, "one"), entry("Teaser", 1, permalink=B + "/else"), head=f'<base href="{A}/">'),
    ],
)  # fmt: skip
def test_titles_and_dates_come_from_the_markup(body):
    (found,) = findings({B + "/two": body}).conversations
    assert (found.nodes[1].title, found.nodes[1].published) == ("Two", "2024-03-02T00:00:00Z")


def test_pages_that_repeat_a_post_add_no_node():
    own, repeated = entry("Two", 2, A + "/one"), entry("Two", 2, A + "/one", permalink="/two")
    pages = {
        B + "/two": html(own),
        B + "/": html(repeated),
        B + "/everything": html(repeated, entry("Three", 3, permalink="/three")),
        B + "/two/print": html(own, head='<link rel="canonical" href="/two">'),
        B + "/unsorted-latest": html(own),
    }
    assert threads(pages) == [[A + "/one", B + "/two"]]


def test_a_feed_gives_permalinks_titles_and_dates():
    feed = (
        f"<rss version='2.0'><channel><item><title>Q &amp; A</title><link>{B}/two?utm_source=rss</link>"
        f"<pubDate>Sat, 02 Mar 2024 10:00:00 +0100</pubDate><description><![CDATA[On {LINK}]]></description>"
        "</item></channel></rss>"
    )
    for pages in ({}, {B + "/two": html("<h1>My blog</h1><p>Text</p>")}):
        node = findings({B + "/feed": feed} | pages).conversations[0].nodes[1]
        assert (node.url, node.title, node.published) == (B + "/two", "Q & A", "2024-03-02T09:00:00Z")


def test_within_a_day_an_answer_comes_second_and_bad_links_are_counted():
    links = ("http://[bad", "http://", "mailto:x@a.test", "javascript:go()", B + "/z")
    found = findings({A + "/a": html(entry("A", 5, *links)), B + "/z": html(entry("Z", 5))})
    assert (found.conversations[0].posts, found.malformed_links) == ([B + "/z", A + "/a"], 2)


def test_an_imported_collection_is_ranked_filtered_and_exported(any_store, tmp_path):
    for name, spec in SITES.items():
        cli("site", "add", name, *spec.urls)
    posts = {
        A + "/1": (1,), B + "/1": (2, A + "/moved"), C + "/1": (3, A + "/1"),
        A + "/2": (4,), B + "/2": (5, A + "/2"), A + "/3": (6, B + "/2", "2"),
        A + "/4": (7,), C + "/4": (8, A + "/4"),
        B + "/5": (9,), C + "/5": (10, B + "/5"),
        "https://unconfigured.test/1": (11, A + "/1"),
    }  # fmt: skip
    captures = (capture(url, html(entry(f"&lt;{url}&gt;", *rest))) for url, rest in posts.items())
    load(tmp_path, *captures, redirect(A + "/moved", "/1"))
    assert [(row["posts"], row["sites"], row["turns"]) for row in cli_json("conversations")] == [
        ([A + "/1", B + "/1", C + "/1"], ["a", "b", "c"], 1),
        ([A + "/2", B + "/2", A + "/3"], ["a", "b"], 2),
        ([B + "/5", C + "/5"], ["b", "c"], 1),
        ([A + "/4", C + "/4"], ["a", "c"], 1),
    ]
    assert len(cli_json("conversations", "--between", "c", "a")) == 2
    assert "no site 'x'" in cli("conversations", "--between", "a", "x", status=2).stderr
    assert "1, 2" in cli("conversations").stdout
    graph = etree.fromstring(cli("conversations", "--graphml", "--between", "a", "b").stdout_bytes)
    labels = {node.get("id"): node[0].text for node in graph.iter("{*}node")}
    edges = [(labels[edge.get("source")], labels[edge.get("target")]) for edge in graph.iter("{*}edge")]
    assert (len(labels), len(edges), edges[0]) == (6, 5, (f"<{B}/1>", f"<{A}/1>"))


def test_crawled_sites(store, new_site):
    one, other = new_site(), new_site("127.0.0.2")
    question, answer = one.url("/question"), other.url("/answer")
    one.serve("/", html(entry("Question", 1, permalink="/question"), '<a href="/q">short</a>'))
    one.serve("/question", html(entry("Question", 1)))
    one.redirect("/q", "/question", 301)
    other.serve("/", html(entry("Answer", 2, one.url("/q"), permalink="/answer")))
    other.serve("/answer", html(entry("Answer", 2, one.url("/q"))))
    for name, site in (("one", one), ("other", other)):
        cli("site", "add", name, site.url("/"))
        cli("site", "crawl", name)
    assert [row["posts"] for row in cli_json("conversations")] == [[question, answer]]


@pytest.mark.shared_data
def test_links_resolve_as_the_url_standard_says():
    cases = json.loads((SHARED_DATA / "urls" / "urltestdata.json").read_text())
    wrong, tried = [], 0
    for case in (case for case in cases if isinstance(case, dict)):
        base, web = case["base"], ("http:", "https:")
        is_web = case["input"].strip().lower().startswith(web) or (base or "").startswith(web)
        if not (is_web if case.get("failure") else case["protocol"] in web):
            continue
        try:
            # An input with no base is absolute, and a base of another scheme leaves it so.
            found = resolve_link(case["input"], base or "ftp://base.test/")
        except MalformedLinkError:
            found = None
        tried += 1
        if found != (None if case.get("failure") else case["href"].partition("#")[0]):
            wrong.append(case["input"])
    assert (wrong, tried > 400) == ([], True)


def test_a_reply_that_is_dated_by_its_day_follows_what_it_answers():
    afternoon = entry("One", 1).replace("2024-03-01", "2024-03-01T15:00:00Z")
    pages = {A + "/one": html(afternoon), B + "/two": html(entry("Two", 1, A + "/one"))}
    (found,) = findings(pages | {C + "/three": html(entry("Three", 1, B + "/two"))}).conversations
    assert (found.posts, found.turns) == ([A + "/one", B + "/two", C + "/three"], 2)


def test_the_server_finds_them_again_only_when_a_site_has_changed(store, tmp_path):
    cli("site", "add", "a", A)
    cache, calls = ConversationCache(), []
    with Database.open(Config.load().store) as database:
        for url, expected in ((A + "/one", 1), ("https://other.test/", 1), (A + "/two", 2)):
            load(tmp_path, capture(url, url))
            cache.get(database, Config.load(), lambda: calls.append(1))
            assert len(calls) == expected


@pytest.mark.parametrize(
    ("replied", "day"),
    [
        ("2024-03-02T15:00:00Z", "2024-03-02"),
        ("2024-03-03", "2024-03-03"),
        ("2024-03-02T08:30:00+10:00", "2024-03-02"),
    ],
)
@pytest.mark.parametrize("update", [(), (B + "/reply",)])
def test_a_post_that_is_dated_by_its_day_stays_before_its_reply(replied, day, update):
    reply = entry("Reply", 9, A + "/first").replace("2024-03-09", replied)
    (found,) = findings(
        {A + "/first": html(entry("First", 2, *update)), B + "/reply": html(reply)}
    ).conversations
    assert [(node.title, node.local[:10]) for node in found.nodes] == [
        ("First", "2024-03-02"),
        ("Reply", day),
    ]


def test_the_graph_has_the_order_of_the_list():
    afternoon = entry("One", 1).replace("2024-03-01", "2024-03-01T15:00:00Z")
    (found,) = findings(
        {A + "/one": html(afternoon), B + "/two": html(entry("Two", 1, A + "/one"))}
    ).conversations
    first, second = map(float, re.findall(r'cx="([\d.]+)"', _graph(found)))
    assert first <= second
