import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from taintcrawl.catalogue.automaton import Automaton
from taintcrawl.catalogue.matching import select
from taintcrawl.catalogue.paths import parse_path
from taintcrawl.documents.parse import parse_document
from tests.catalogue.pages import add_and_crawl, crawl, page, paths, rss
from tests.support.commands import cli, cli_json

NEWS = '<politics topic="%s"><usa><state><body><p>%s</p></body></state></usa></politics>'


def trees(names, attributes):
    def element(children):
        parts = (st.sampled_from(names), st.sampled_from(attributes), st.lists(children, max_size=3))
        return st.builds(lambda name, rest, inner: f"<{name}{rest}>{''.join(inner)}</{name}>", *parts)

    return element(
        st.recursive(st.sampled_from(["1", "2", " ", "<!--1-->", "<?p 2?>"]), element, max_leaves=14)
    )


def xpaths(names, subjects):
    forms = st.sampled_from(
        ["{0}", '{0}="{1}"', "{0} != '{1}'", 'contains({0}, "{1}")', "starts-with({0},'{1}')"]
    )
    test = st.builds(
        str.format, forms, st.sampled_from([*subjects, "text()", "."]), st.sampled_from(["", "1", "2", "12"])
    )
    predicate = st.lists(test, min_size=1, max_size=2).map(lambda tests: f"[{' and '.join(tests)}]")
    predicates = st.just("") | st.lists(predicate, max_size=2).map("".join)
    step = st.tuples(st.sampled_from(["//", "/"]), st.sampled_from(["*", *names]), predicates).map("".join)
    return st.lists(st.lists(step, min_size=1, max_size=3).map("".join), min_size=4, max_size=10)


def assert_agreement(expressions, root, oracle):
    automaton = Automaton(dict(enumerate(map(parse_path, expressions))), is_xml=True)
    found = automaton.match(root)
    assert [found.get(number, []) for number in range(len(expressions))] == list(map(oracle, expressions))


@settings(max_examples=200)
@given(trees("ab", ["", ' x="1"', ' x="2" y="1"', ' y=""']), xpaths("ab", ["@x", "@y"]))
def test_the_automaton_agrees_with_lxml(source, expressions):
    root = etree.fromstring(source)
    assert_agreement(expressions, root, root.xpath)


@given(
    trees(["a", "n:a", "n:b"], ["", ' n:x="1"', ' x="2" n:x="1"']), xpaths(["a", "n:a", "b"], ["@x", "@n:x"])
)
def test_the_automaton_and_the_fallback_read_namespaces_alike(source, expressions):
    document = parse_document(
        f'<a xmlns="urn:d" xmlns:n="urn:n">{source}</a>'.encode(), "text/xml", "http://x/"
    )
    assert_agreement(expressions, document.tree, lambda xpath: select(document, xpath))


@pytest.mark.parametrize(
    "xpath",
    ["//a[1]", "//a/@b", "//a | //b", "a", "//a[b]", "//a[..]", "//a/text()", "/child::a", "//a[@x=1]"],
)
def test_other_xpaths_are_left_to_lxml(xpath):
    assert parse_path(xpath) is None


def test_new_and_changed_documents_are_matched(site, any_store):
    site.serve("/", page("Home", "/one", "/two", body="Budget"))
    site.serve("/one", NEWS % ("president", "a"), type="text/xml")
    site.serve("/two", NEWS % ("senate", "b"), type="text/xml")
    cli("subscribe", "president", '/politics[@topic="president"]/usa//body', "--taint", "politics_page")
    cli("subscribe", "paragraphs", "//usa/*/body/p")
    cli("subscribe", "other", "count(//a) = 2")
    cli("subscribe", "html", '//p[text()="Budget"]')
    add_and_crawl(site)
    found = {
        name: sorted(paths(site, "matches", name)) for name in ("president", "paragraphs", "other", "html")
    }
    assert found == {"president": ["/one"], "paragraphs": ["/one", "/two"], "other": ["/"], "html": ["/"]}
    assert [taint.url for taint in any_store.page("Politics page").taints] == [site.url("/one")]
    site.serve("/two", NEWS % ("president", "b"), type="text/xml")
    assert crawl()[0]["matches"] == 1  # its paragraph is as it was
    assert paths(site, "matches", "president") == ["/two", "/one"]


def test_a_feed_item_is_reported_once_through_its_stylesheet(site, new_site, tmp_path, monkeypatch):
    hook = new_site()
    monkeypatch.setenv("TAINTCRAWL_NOTIFY", hook.serve("/hook", "ok").replace("http", "json"))
    sheet = tmp_path / "style.xsl"
    sheet.write_text(
        '<stylesheet><template match="/item">New: <value-of select="title"/></template></stylesheet>'
    )
    cli("subscribe", "census", '//item/title[contains(., "Census")]', "--stylesheet", sheet, "--notify")
    site.serve("/feed", rss((1, "Census begins"), (2, "Weather")), type="application/rss+xml")
    add_and_crawl(site, start="/feed")
    site.serve("/feed", rss((3, "Census ends"), (1, "Census has begun")), type="application/rss+xml")
    crawl()
    assert [(row["link"], row["text"]) for row in cli_json("matches", "census")] == [
        ("https://news.example/3", "New: Census ends"),
        ("https://news.example/1", "New: Census begins"),
    ]
    assert hook.take_requests() == ["POST /hook"] * 2


def test_an_xpath_that_runs_away_holds_up_no_other(site, monkeypatch):
    monkeypatch.setenv("TAINTCRAWL_SELECTOR_TIMEOUT", "0.1")
    site.serve("/", page("Home", body="<b>x</b>" * 300))
    cli("subscribe", "slow", "//*[count(//*[count(//*[count(//*) > 0]) > 0]) = 0]")
    cli("subscribe", "sound", "//b[2]")
    add_and_crawl(site)
    assert paths(site) == paths(site, "matches", "sound") == ["/"]
    slow, sound = cli_json("subscriptions")
    assert ("SELECTOR_TIMEOUT" in slow["problem"], sound["problem"]) == (True, None)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["subscribe", "a", "//b["], "does not compile"),
        (["subscribe", "a", "//b[nosuch()]"], "no function"),
        (["subscribe", "a/b", "//b"], "name"),
        (["subscribe", "a", "//b", "--stylesheet", "missing.xsl"], "missing.xsl"),
        (["matches", "a"], "no subscription"),
        (["unsubscribe", "a"], "no subscription"),
    ],
)
def test_bad_input(command, message):
    assert message in cli(*command, status=2).stderr


@pytest.mark.parametrize("xpath", ["//li", "//ul"])
def test_removing_or_moving_an_item_is_no_new_match(site, xpath):
    def crawl_with(items):
        site.serve(
            "/", page("Home", body="<ul>" + "".join(f"<li>Item {item}</li>" for item in items) + "</ul>")
        )
        return crawl()[0]["matches"]

    cli("subscribe", "list", xpath)
    cli("site", "add", "main", site.url("/"))
    assert [crawl_with(items) for items in ("abc", "ac", "ca", "cad")] == [1, 0, 0, 1]
    assert "Item d" in cli_json("matches", "list")[0]["text"]


def test_a_feeds_old_items_are_not_new_to_a_later_subscription(site):
    site.serve("/feed", rss((1, "Old")), type="application/rss+xml")
    add_and_crawl(site, start="/feed")
    cli("subscribe", "all", "//item")
    site.serve("/feed", rss((2, "New"), (1, "Old")), type="application/rss+xml")
    crawl()
    assert [row["title"] for row in cli_json("matches", "all")] == ["New"]


@pytest.mark.parametrize("second", ["/?page=2", "/page/2/", "/2"])
def test_an_item_that_slides_to_the_next_page_is_not_new(site, second):
    def crawl_with(first, rest):
        site.serve("/", page("News", second, body="".join(f"<li>Item {item}</li>" for item in first)))
        site.serve(second, page("Older", body="".join(f"<li>Item {item}</li>" for item in rest)))
        return crawl()[0]["matches"]

    cli("subscribe", "list", "//li")
    cli("site", "add", "main", site.url("/"))
    assert [crawl_with("dc", "ba"), crawl_with("ed", "cb")] == [2, 1]
    assert cli_json("matches", "list")[0]["text"] == "Item e"


@pytest.mark.parametrize(
    ("redirects", "head"), [(True, "<!-- new -->"), (False, ""), (False, "<!-- new -->")]
)
def test_a_page_that_moves_is_not_new(site, redirects, head):
    cli("subscribe", "list", "//li")
    site.serve("/", page("Home", "/old"))
    site.serve("/old", page("News", body="<li>Item"))
    add_and_crawl(site)
    site.serve("/new", page("News", head=head, body="<li>Item"))
    site.redirect("/old", "/new", 301) if redirects else site.serve("/", page("Home", "/new"))
    assert (crawl()[0]["matches"], paths(site)) == (0, ["/", "/new"])


def test_the_same_status_in_the_next_document_is_new(site):
    cli("subscribe", "status", "//b")
    site.serve("/", page("Home", "/report/1", "/report/2"))
    for status in ("", "<b>Withdrawn</b>"):
        site.serve("/report/1", page("One", body="<b>Withdrawn</b>"))
        site.serve("/report/2", page("Two", body=status))
        assert (crawl() if status else add_and_crawl(site))[0]["matches"] == 1
