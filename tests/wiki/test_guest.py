"""A bot that a wiki's editors accept: it leaves their changes standing, and does only what it is told."""

import json
import time
import unicodedata
from itertools import pairwise

import pytest

from taintcrawl.wiki import templates
from tests.support.commands import cli, cli_json
from tests.support.server import Reply
from tests.support.watching import causes
from tests.wiki.mediawiki import cycle, sync

services = pytest.mark.services
INFOBOX = """{{Infobox town
| population_total = <!--FIGURE:pop|0301|format=en-->717,710<!--/-->
| population_as_of = <!--FIGURE:pop|0301|show=period-->2025<!--/-->
| population_footnotes = {{cite web|url=<!--FIGURE:pop|0301|show=url--><!--/-->\
|title=<!--FIGURE:pop|0301|show=title--><!--/-->|access-date=<!--FIGURE:pop|0301|show=retrieved-->2025-03-01<!--/-->}}
}}<!--EXTRACT:%s|latest:Towns|name=pop|key=Code|column=latest|max-change=5%%-->"""


def publish(site, *figures):
    """Oslo's figures, from 2025."""
    years = ",".join(str(2025 + each) for each in range(len(figures)))
    table = f"Population by town\nCode,Town,{years}\n0301,Oslo,{','.join(map(str, figures))}\n"
    table += "1103,Stavanger," + ",".join(str(150_000 + 900 * each) for each in range(len(figures))) + "\n"
    url = site.serve(f"/towns-{years[-4:]}.csv", table, type="text/csv")
    site.serve("/", f'<a href="{url}">Towns {years[-4:]}</a>')
    return url


def without_notice(text):
    return text.rpartition("</noinclude>")[2]


@services
def test_an_infobox_keeps_its_figure_date_and_citation_and_survives_a_revert(wiki, site, store):
    first, today = publish(site, 717710), time.strftime("%Y-%m-%d", time.gmtime())
    wiki.save("Template:Cite web", "({{{url}}}; {{{title}}}; {{{access-date}}})")
    wiki.save(
        "Template:Infobox town", "{{{population_total}}} in {{{population_as_of}}} {{{population_footnotes}}}"
    )
    wiki.save("Oslo", INFOBOX % site.url("/"))
    cycle()
    assert wiki.view("Oslo") == (f"717,710 in 2025 ({first}; Population by town; {today})", [])
    before = wiki.text("Oslo")

    second = publish(site, 717710, 724290)
    cycle()
    assert wiki.view("Oslo") == (f"724,290 in 2026 ({second}; Population by town; {today})", [])
    assert wiki.latest("Oslo")["comment"].startswith("Update 717,710 → 724,290, 2025 → 2026; source: http")

    wiki.save("Oslo", before)
    for _ in range(2):
        cycle()
        assert (without_notice(wiki.text("Oslo")), causes(store, "Oslo")) == (before, ["guard"])
    assert store.page("Oslo").taints[0].held == ["724290"]
    wiki.save("Oslo", before)  # the notice is removed
    assert (cycle(), causes(store, "Oslo")) == ({}, [])

    publish(site, 717710, 724290, 730000)
    cycle()
    assert wiki.view("Oslo")[0].startswith("730,000 in 2027")


@services
def test_a_persons_value_stands_in_every_form(wiki, site, store):
    def serve(right, wrong):
        return site.serve("/", f"Town,People,Homes\nOslo,{right},{wrong}\n", type="text/csv")

    url, call = serve(2615060, 1179057), "{{Extract|src=%s|row=Oslo|column=%s|max-change=10%%|value=%s}}"
    wiki.save("Wrong", call % (url, "Homes", "2,615,060"))
    wiki.save("Corrected", call % (url, "Homes", ""))
    wiki.save("Reverted", call % (url, "People", ""))
    wiki.save("Undone", undone := "{{EXTRACT:%s|row=Oslo|column=People}}" % url)
    wiki.save("Feeder", "{{EXTRACT:Target|%s|row=Oslo|column=People}}" % url)
    wiki.save("Target", "{{{1}}}")
    cycle()
    assert (wiki.view("Wrong")[0].endswith(" 2,615,060"), causes(store, "Wrong")) == (True, ["guard"])
    before = {title: wiki.text(title) for title in ("Reverted", "Target")} | {"Undone": undone}

    wiki.save("Corrected", call % (url, "People", "2,615,060"))
    assert ("Corrected" in sync(), "Corrected" in cycle(), causes(store, "Corrected")) == (False, False, [])

    serve(2620000, 1179057)
    cycle()
    assert wiki.view("Corrected") == ("2620000", [])
    for title, text in before.items():
        wiki.save(title, text)
    for _ in range(2):
        cycle()
        assert [("2620000" in without_notice(wiki.text(each)), causes(store, each)) for each in before] == [
            (False, ["guard"])
        ] * 3
    for title in before:
        store.clear(title, accept=True)
    sync()
    assert [wiki.view(title) for title in before] == [("2620000", [])] * 3


@services
def test_views_calculations_and_tables_on_a_stock_wiki(wiki, site, store):
    decomposed = unicodedata.normalize("NFD", "Åland")
    rows = f"Côte d'Ivoire,28873034,29603302\n{decomposed},30359,30237\nNorway,5519594,5550203\n"
    url = site.serve("/", "Place,2023,2024\n" + rows, type="text/csv; charset=utf-8")
    wiki.save("Data", "{{EXTRACT:%s|name=pop|key=Place|column=latest}}" % url)
    wiki.save("Côte d'Ivoire", "{{Figure|pop|{{PAGENAME}}|scale=million|decimals=1}} million")
    wiki.save(
        "Åland",
        "fell {{FIGURE:pop|Åland|show=percent-change|sign=none}}% in {{FIGURE:pop|Åland|show=period}}",
    )
    wiki.save(
        "Norway", "{{FIGURE:pop|Norway|show=rank}}, {{CALC:pop[Norway] / sum(pop)|scale=percent|digits=3}}%"
    )
    wiki.save("Largest", "{{TABLE:pop|top=2|format=en}}")
    old = templates._figure_pages("Figure")["Template:Figure"].text(has_template_data=False)
    wiki.maintain("edit.php", "--user=Robot", "Template:Figure", input=old.replace("{{{scale|}}}", ""))
    assert set(cycle().values()) == {None}
    assert [wiki.view(title)[0] for title in ("Côte d'Ivoire", "Åland", "Norway", "Largest")] == [
        "29.6 million",
        "fell 0.4% in 2024",
        "2, 15.8%",
        "Name 2024 Côte d'Ivoire 29,603,302 Norway 5,550,203",
    ]
    assert ([title for title in store.titles() if causes(store, title)], cycle()) == ([], {})
    assert "Figure:" in wiki.render("{{Figure|pop|Norway|scale=thousand}}")[0]

    data = "Template:Figure/data/pop"
    before = wiki.text(data)
    rows = f"Côte d'Ivoire,29603302,30300000\n{decomposed},30237,30300\nNorway,5550203,5594340\n"
    site.serve("/", "Place,2024,2025\n" + rows, type="text/csv; charset=utf-8")
    cycle()
    assert (wiki.view("Åland")[0].endswith("fell 0.4% in 2024"), causes(store, "Åland")) == (True, ["guard"])
    assert wiki.view("Côte d'Ivoire")[0] == "30.3 million"

    wiki.save(data, before)
    assert (sync()[data], wiki.text(data), causes(store, "Data")) == (
        "a person has changed its figures",
        before,
        ["guard"],
    )
    store.clear("Data")
    assert sync()[data] is None


@services
def test_a_trial_reads_and_edits_no_more_than_it_is_told(wiki, site, store):
    directive = "{{EXTRACT:%s|//b}}" % site.serve("/", "<b>5</b>")
    for title in ("One", "Two", "Three", "Four"):
        wiki.save(title, directive + "[[Category:Trial]]" * (title in ("One", "Two")))
    scope = ("--category", "Trial", "--title", "Three")
    cli("wiki", "sync", *scope)
    cli("check")
    assert sync(*scope, "--max-edits", 1) == {
        "One": None,
        **dict.fromkeys(["Three", "Two"], "--max-edits is reached"),
    }
    wiki.act("move", **{"from": "Three", "to": "Drei"})
    assert (sync(*scope), store.titles()) == ({"Drei": None, "Two": None}, ["Drei", "One", "Two"])
    wiki.save("Five", directive + " aardvark")
    wiki.maintain("rebuildtextindex.php")
    cli("wiki", "sync", "--search", "aardvark")
    assert ("Five" in store.titles(), "Four" in store.titles()) == (True, False)
    cli("wiki", "sync")
    assert "Four" in store.titles()

    assert "__HIDDENCAT__" in wiki.text("Category:Pages whose source has changed")
    for name in ("Extract", "Extracted", "Taint", "Tainted", "Figure"):
        written = wiki.text(f"Template:{name}").partition("<templatedata>")[2].partition("</templatedata>")[0]
        assert json.loads(written)["params"]
    with wiki.condition("template-data"):
        assert "Template:Figure: updated" in cli("wiki", "setup").stdout
        [page] = wiki.editor.api("templatedata", titles="Template:Figure")["pages"].values()
    assert {"1", "2", "scale"} <= page["params"].keys()


@services
def test_a_page_past_the_wikis_node_limit_is_tainted_once(wiki, site, store):
    rows = "".join(f"K{number},{number}\n" for number in range(250))
    url = site.serve("/", "Code,2025\n" + rows, type="text/csv")
    wiki.save("Data", "{{EXTRACT:%s|name=pop|key=Code|column=2025}}" % url)
    wiki.save("All", " ".join("{{Figure|pop|K%d}}" % number for number in range(250)))
    with wiki.condition("few-nodes"):
        cycle()
        wiki.editor.api("purge", titles="All")
        sync()
        sync()
    assert [each.detail[:55] for each in store.page("All").taints] == [
        "its 250 figures pass the wiki's limit on the number of "
    ]


def test_a_token_is_sent_with_every_request_and_reads_are_paced(site, monkeypatch):
    def answer(asked):
        general = {"wikiid": "test"}
        about = {"general": general, "namespaces": {"0": {"id": 0, "name": ""}}, "namespacealiases": []}
        user = {"name": "Robot", "rights": [], "anon": asked.headers["Authorization"] != "Bearer a.b-c"}
        query = {**about, "userinfo": user, "statistics": {"pages": 60_000_000}}
        return Reply(json.dumps({"curtimestamp": "2026-01-01T00:00:00Z", "query": query}))

    site.routes["/api.php"] = answer
    monkeypatch.setenv("TAINTCRAWL_WIKI_API", site.url("/api.php"))
    monkeypatch.setenv("TAINTCRAWL_WIKI_TOKEN", "a.b-c")
    monkeypatch.setenv("TAINTCRAWL_DELAY", "0.1")
    assert cli_json("wiki", "sync", "--title", "Oslo") == []
    assert {asked.headers["Authorization"] for asked in site.asked} == {"Bearer a.b-c"}
    assert min(later.at - earlier.at for earlier, later in pairwise(site.asked)) >= 0.1
    assert "choose some with --category" in cli("wiki", "sync", status=2).stderr
    monkeypatch.setenv("TAINTCRAWL_WIKI_TOKEN", "another")
    assert "has it the OAuth extension" in cli("wiki", "sync", status=2).stderr
