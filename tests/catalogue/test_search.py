import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, parse

from taintcrawl.catalogue import search as searching
from taintcrawl.catalogue.describe import summarise
from taintcrawl.config import Config
from taintcrawl.errors import TaintcrawlError
from taintcrawl.store.database import Database
from tests.catalogue.pages import add_and_crawl, crawl, meta, page, paths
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
