import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, parse
from sqlalchemy import event

from benchmarks.search import fill
from taintcrawl.catalogue import search as searching
from taintcrawl.catalogue.describe import summarise
from taintcrawl.config import Config
from taintcrawl.errors import TaintcrawlError
from taintcrawl.store.database import Database
from tests.catalogue.pages import add_and_crawl, crawl, meta, page, paths, rss
from tests.support.commands import cli, cli_json


@pytest.fixture
def library(site):
    site.serve("/", page("Home", "/title", "/often", "/once"))
    by_ada = (
        meta("DC.creator", "Ada Lovelace") + meta("DC.subject", "fish; trade") + meta("DC.date", "2019-05-01")
    )
    site.serve("/title", page("Herring", head=by_ada, body="Landings in Tromsø café 東京都 ภาษาไทยง่าย"))
    by_grace = meta("DC.creator", "Hopper, Grace") + meta("DC.Date.Created", "1952")
    site.serve("/often", page("Catch", head=by_grace, body="herring " * 9))
    site.serve("/once", page("Notes", head=meta("keywords", "fish"), body="Ada saw one herring, in landings"))
    return site


def test_search(library, any_store, tmp_path):
    add_and_crawl(library)
    expected = {
        "HERRING": ["/title", "/often", "/once"],
        "herring creator:ada": ["/title"],
        'creator:"ada lovelace" subject:trade year:2019 site:main type:html': ["/title"],
        "subject:fish -creator:ada": ["/once"],
        '"landings in"': ["/title"],
        "herr* -fish": ["/often"],
        "cafe TROMSØ 京都": ["/title"],
        "herring' or (1=1 NEAR": [],
        "herring AND landings NOT creator:ada": ["/once"],
        "creator: ada": ["/title"],
        'creator:"Lovelace, Ada"': ["/title"],
        'creator:"grace hopper" DC.Date.Created:1952': ["/often"],
        "ไทย": ["/title"],
    }
    assert {query: paths(library, "search", query) for query in expected} == expected
    rows = cli_json("search", "herring", "--facets")
    assert rows[:3] == cli_json("search", "herring")
    assert {"facet": "subject", "value": "fish", "count": 2} in rows[3:]
    assert "no OR" in cli("search", "herring OR cod", status=2).stderr
    assert "a value after creator:" in cli("search", "herring creator:", status=2).stderr
    assert "No document has the field cretor" in cli("search", "cretor:ada").stderr
    assert cli("search", "created:1800").stderr == "Nothing matches.\n"
    assert "Ada Lovelace (1)" in cli("search", "herring").stdout
    cli("copy-store", tmp_path / "copy.db")
    assert paths(library, "--store", tmp_path / "copy.db", "search", "herring") == expected["HERRING"]


def test_pages_of_results_neither_overlap_nor_skip(library, monkeypatch):
    add_and_crawl(library)
    monkeypatch.setattr(searching, "BLOCK", 2)
    with Database.open(Config.load().store) as database:
        pages = [searching.search(database, "herring", 1, offset) for offset in range(3)]
    assert [(each.results[0].title, each.more) for each in pages] == [
        ("Herring", True),
        ("Catch", True),
        ("Notes", False),
    ]


def test_any_query_gets_an_answer_or_a_message(library, any_store):
    add_and_crawl(library)
    with Database.open(Config.load().store) as database:

        @given(st.text(" \"'*-:()&|!<>\\_aNOTé東ß\0²", max_size=20))
        def ask(query):
            try:
                assert len(searching.search(database, query, 10).results) <= 4
            except TaintcrawlError as error:
                assert "something to search for" in str(error)  # noqa: PT017

        ask()


def test_a_word_far_into_a_long_document_is_indexed():
    assert summarise({}, {}, "filler " * 50_000 + "needle", "").terms.endswith(" needle")


def sparql(query):
    return json.loads(cli("sparql", query, "--json").stdout)


def creators():
    rows = sparql("SELECT ?g ?who { GRAPH ?g { ?s dc:creator ?who } FILTER(?who != 'service') }")
    return {row["g"]["value"].rpartition("/")[2]: row["who"]["value"] for row in rows["results"]["bindings"]}


def test_sparql_follows_the_catalogue(library, any_store, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    add_and_crawl(library)
    assert creators() == {"title": "Ada Lovelace", "often": "Hopper, Grace"}
    library.serve("/often", page("Catch", head=meta("DC.creator", "Mary")))
    crawl()
    assert creators() == {"title": "Ada Lovelace", "often": "Mary"}
    assert sparql("ASK { ?s dc:creator 'Mary' }")["boolean"]
    assert not sparql(f"ASK FROM <{library.url('/title')}> {{ ?s dc:creator 'Mary' }}")["boolean"]
    cli("site", "remove", "main")
    assert creators() == {}


@pytest.mark.parametrize(
    "query",
    [
        "ASK { SERVICE <URL> { ?s ?p ?o } }",
        "PREFIX : <URL> ASK { FILTER(1<'>') sErViCe:x{ ?s ?p ?o } #'\n }",
        "ASK { SER\\u0056ICE SILENT <URL> { ?s ?p ?o } }",
        "LOAD <URL>",
        "INSERT DATA { <URL> <URL> 1 }",
    ],
)
def test_sparql_neither_fetches_nor_writes(site, store, query):
    cli("sparql", query.replace("URL", site.url("/")), status=2)
    assert site.asked == []


def test_a_query_that_runs_away_is_stopped(library, monkeypatch):
    add_and_crawl(library)
    monkeypatch.setenv("TAINTCRAWL_QUERY_TIMEOUT", "0.3")
    product = " ".join(f"?s{number} ?p{number} ?o{number} ." for number in range(12))
    assert "QUERY_TIMEOUT" in cli("sparql", f"SELECT (COUNT(*) AS ?n) {{ {product} }}", status=2).stderr


def test_exports_hold_the_same_triples(library):
    library.serve("/once", page("A . &#10;&quot;&gt; .", head=meta("DC.rights", "x .&#10;@prefix y")))
    add_and_crawl(library)
    quads = list(parse(cli("site", "export").stdout, RdfFormat.N_QUADS))
    turtle = parse(cli("site", "export", "--format", "turtle").stdout, RdfFormat.TURTLE)
    assert {quad.triple for quad in quads} == {quad.triple for quad in turtle}
    assert {quad.graph_name.value for quad in quads} == {library.url(path) for path in paths(library)}


def test_a_facets_count_is_what_its_link_opens(site, any_store):
    subjects = ["Health", "Health care", "Public health", "A &quot;long&quot; \\ one " + "x" * 120]
    site.serve("/", page("Home", *(f"/{number}" for number in range(130))))
    for number in range(130):
        site.serve(
            f"/{number}", page(f"Report {number}", head=meta("DC.subject", subjects[min(number, 9) % 4]))
        )
    add_and_crawl(site)
    with Database.open(Config.load().store) as database:
        found = searching.search(database, "report", 10)
        assert (found.counted, sum(found.facets["subject"].values())) == (130, 130)
        for name, counts in found.facets.items():
            for value, count in counts.items():
                narrowed = searching.search(database, f"report {searching.facet_term(name, value)}", 200)
                assert len(narrowed.results) == narrowed.counted == count


def test_a_phrase_is_found_after_many_uses_of_its_words(site, any_store):
    site.serve("/", page("Home", "/other", body="net loss " * 300 + "net migration"))
    site.serve("/other", page("Other", body="migration net"))
    add_and_crawl(site)
    assert paths(site, "search", '"net migration"') == ["/"]
    assert paths(site, "search", 'net -"net migration"') == ["/other"]


def test_the_default_graph_is_a_set(site):
    def titles():
        query = 'SELECT ?title { <https://news.example/1> ?property ?title FILTER(?title = "Shared") }'
        return len(cli_json("sparql", query)[0]["results"]["bindings"])

    site.serve("/", page("Home", *"abcdef"))
    for name in "cdef":
        site.serve(f"/{name}", page(name))
    feeds = {name: rss((1, "Shared"), (name, "Own")) for name in "ab"}
    site.serve("/a", feeds["a"], type="application/rss+xml")
    add_and_crawl(site)
    once = titles()
    assert once
    for body, expected in ((feeds["b"], once), (rss((2, "Other")), once)):
        site.serve("/b", body, type="application/rss+xml")
        crawl()
        assert titles() == expected
    site.serve("/a", rss((3, "Other")), type="application/rss+xml")
    crawl()
    assert titles() == 0


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT * { ?a ?b ?c\n ?d ?e ?f }", 'line 2, column 2, near "?d ?e ?f }": a full stop is missing'),
        ('SELECT * { ?a dc:title "public service" ?a dc:date ?d }', "a full stop is missing"),
        ('SELECT * { ?a dc:title "add\\nthis" ', "1 { but 0 }"),
        ("SELECT * { ?a foo:title ?c }", "the prefix foo: is not declared"),
        ('SELECT * { ?a ?b "x }', "never closed"),
        ("SELECT ?a (count(?b) AS ?n) { ?a ?b ?c }", "GROUP BY"),
        ("SELECT * { ?a ?b ?c } LIMT 4", "LIMT 4"),
    ],
)
def test_a_syntax_error_names_its_cause(query, message):
    assert message in cli("sparql", query, status=2).stderr


def test_a_search_with_few_matches_does_not_read_the_whole_catalogue(tmp_path):
    def steps_taken(size):
        database, steps = Database.open(str(tmp_path / f"{size}.db")), []
        fill(database, size)

        @event.listens_for(database.engine, "checkout")
        def count_steps(connection, *_):
            connection.set_progress_handler(lambda: steps.append(1), 10)

        assert searching.search(database, "unique3*", 100).counted == 11
        database.close()
        return len(steps)

    assert steps_taken(290) < 1.5 * steps_taken(40)


def test_facets_exclusions_and_addresses(site, any_store):
    many = ", ".join([*(f"word{number}" for number in range(20)), "health", "HEALTH"])
    site.serve("/", page("Home", "/fees", "/fees/2026", "/other"))
    for path, keywords in (("/fees", "Health"), ("/fees/2026", many), ("/other", "Health, Public health")):
        site.serve(path, page(f"Report {len(path)}", head=meta("keywords", keywords), body=path))
    add_and_crawl(site)
    assert {"facet": "subject", "value": "Health", "count": 3} in cli_json("search", "report", "--facets")
    expected = {
        'subject="word19"': ["/fees/2026"],
        'report -subject="Public health"': ["/fees", "/fees/2026"],
        'NOT subject="health"': ["/"],
        site.url("/fees"): ["/fees"],
        "url:fees": ["/fees", "/fees/2026"],
    }
    assert {query: sorted(paths(site, "search", query)) for query in expected} == expected
