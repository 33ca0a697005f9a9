"""An editor's job on a real MediaWiki with no extension: 350 articles, kept current by one directive."""

import time
from xml.sax.saxutils import escape

import pytest

from taintcrawl.wiki import data_pages
from tests.datasets.releases import DIRECTIVE, json_stat, municipalities, workbook
from tests.support.commands import cli, cli_json
from tests.support.server import Reply
from tests.support.watching import causes
from tests.wiki.mediawiki import cycle, sync

pytestmark = pytest.mark.services
DATA = "Template:Figure/data/pop"
UNDER_REVIEW = ["Pages_with_a_figure_under_review"]
INFOBOX = "{{Figure|pop|{{{code|}}}|format=de}} as of {{Figure|pop|{{{code|}}}|show=period}}"


def import_pages(wiki, pages):
    """Far quicker than an edit for each."""
    dump = wiki.folder / "dump.xml"
    entries = "".join(
        f"<page><title>{title}</title><revision><timestamp>2020-01-01T00:00:00Z</timestamp>"
        f"<contributor><username>Editor</username></contributor><text>{escape(text)}</text></revision></page>"
        for title, text in pages.items()
    )
    dump.write_text(f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{entries}</mediawiki>')
    wiki.maintain("importDump.php", "--no-updates", "--quiet", dump)


def rendered(wiki, text):
    """Lines of wikitext as a reader gets them."""
    return wiki.render(" ¶ ".join(text))[0].split(" ¶ ")


def test_an_editors_year(wiki, site, store, monkeypatch):
    monkeypatch.setenv("TAINTCRAWL_ALLOW_POST", "127.0.0.1")
    table = municipalities(350, ["2025K3", "2025K4"])

    def publish(name):
        site.serve(f"/{name}.xlsx", workbook(table))
        site.serve("/", f'<a href="/{name}.xlsx">Population {name[:6]}</a>')
        answer = Reply(json_stat(table), type="application/json")
        site.routes["/api"] = lambda asked: answer if asked.method == "POST" else Reply(status=405)

    def articles():
        return dict(zip(codes, rendered(wiki, ("{{:Town %s}}" % code for code in codes)), strict=True))

    def expected(**quarters):
        chosen = {code: quarters.get(f"k{code}", quarters["most"]) for code in codes}
        return {code: f"{known[code][q]:,} as of {q}".replace(",", ".") for code, q in chosen.items()}

    codes, known = list(table), dict(table)
    publish("2025K4")
    wiki.save("Template:Infobox", f"<includeonly>{INFOBOX}</includeonly>")
    import_pages(wiki, {f"Town {code}": "{{Infobox|code=%s}}" % code for code in codes})
    posted = '{{EXTRACT:%s|post={"query":[]}|name=api|key=Region|row=Population|row=latest|max-change=5%%}}'
    wiki.save("Data", DIRECTIVE % (site.url("/") + "|latest:Population") + posted % site.url("/api"))
    wiki.save("Oslo", "{{FIGURE:pop|0301|format=en}}{{FIGURE:pop|0301|show=cite}}")
    wiki.save("Noticed", "{{Figure|pop|0314|show=notice}}")
    assert cycle() == dict.fromkeys(["Data", "Oslo", DATA, "Template:Figure/data/api"])
    assert articles() == expected(most="2025K4")
    today = time.strftime("%Y-%m-%d", time.gmtime())
    assert wiki.view("Oslo") == (f"20,010 (Population by municipality, retrieved {today})", [])
    assert (sync(), "20,010" in wiki.cached_html("Oslo")) == ({}, True)

    table["0301"]["2025K4"] = 20_100
    publish("2025K4-revised")
    cli("check")
    preview = cli("wiki", "sync").stdout
    assert "Town 0301  0301  20,010 2025K4  20,100 2025K4  revised" in preview
    assert len(preview) < 600
    assert sync().keys() == {DATA, "Template:Figure/data/api"}
    assert wiki.latest(DATA)["comment"].startswith(
        "pop: 2025K4, 1 revised (0301 20,010 → 20,100); source: http"
    )
    wiki.maintain("runJobs.php", "--type=htmlCacheUpdate")
    assert "20,100" in wiki.cached_html("Oslo")

    # A new quarter, with a blank cell, and one municipality merged into another.
    for row in table.values():
        row["2026K1"] = row["2025K4"] + 100
    table["0314"]["2026K1"] = None
    table["0327"]["2026K1"] += table.pop("0340")["2026K1"]
    publish("2026K1")
    assert cycle().keys() == {"Data", DATA, "Template:Figure/data/api"}
    assert wiki.latest(DATA)["comment"].startswith("pop: 2026K1, 347 updated, 3 held")
    assert articles() == expected(most="2026K1", k0314="2025K4", k0327="2025K4", k0340="2025K4")
    # A held figure is the same bare text. Only a page that asks for the notice gets it.
    assert wiki.render("[[{{Figure|pop|0314|show=period}}]]") == ("2025K4", [])
    assert [wiki.view(title)[1] for title in ("Town 0314", "Noticed")] == [[], UNDER_REVIEW]
    assert [code for code in codes if store.page(f"Town {code}").tainted] == ["0314", "0327", "0340"]

    def figures(name):
        fields = ("key", "label", "number", "period", "hold", "change")
        return [[record[field] for field in fields] for record in cli_json("dataset", "show", name)]

    assert figures("api") == figures("pop")
    by_post, by_file = (
        ["{{Figure|%s|%s|show=raw}}" % (name, code) for code in codes] for name in ("api", "pop")
    )
    assert rendered(wiki, by_post) == rendered(wiki, by_file)

    cli("dataset", "accept", "pop", "0327")
    wiki.save("Data", wiki.text("Data").partition("</noinclude>")[2])
    assert (sync().keys(), causes(store, "Data")) == ({DATA}, [])
    assert articles() == expected(most="2026K1", k0314="2025K4", k0340="2025K4")
    assert wiki.view("Noticed")[1] == []
    edits = wiki.editor.api("query", list="recentchanges", rcuser="Robot", rcprop="title|flags", rclimit=500)
    assert {("bot" in each, "Town" in each["title"]) for each in edits["query"]["recentchanges"]} == {
        (True, False)
    }


def test_keys_and_values_stay_text_in_every_page_of_a_large_dataset(wiki, site, store, monkeypatch):
    monkeypatch.setattr(data_pages, "KEYS_PER_PAGE", 25)
    values = {str(number): str(number - 30) for number in range(70)}
    values |= {
        "01": "1.50",
        "k": "7",
        "kk": "8",
        "Côte d'Ivoire": "[[Category:X]] {{a|b=c}} ~~~~",
        "a_b~": "* 1",
        "a b": "''2''",
    }
    rows = "".join(f"{key}\tName\t{value}\n" for key, value in values.items())
    url = site.serve("/", "Code\tName\t2025\n" + rows, type="text/tab-separated-values; charset=utf-8")
    wiki.save("Template:Figure", "[[File:{{{1}}}]]")
    wiki.save("Picture", "{{Figure|pop|1}}")
    wiki.save(
        "Data", "{{EXTRACT:%s|name=pop|key=Code|column=2025}}{{EXTRACT:%s|row=01|name=one}}" % (url, url)
    )
    assert "is the wiki's own template" in next(iter(cycle().values()))
    assert ("wiki's own" in cli("wiki", "setup").stderr, "Picture" in store.titles()) == (True, False)
    assert wiki.text("Template:Figure") == "[[File:{{{1}}}]]"

    monkeypatch.setenv("TAINTCRAWL_WIKI_FIGURE_TEMPLATE", "Stat figure")
    cli("wiki", "setup")
    wiki.save("Template:Box", "<includeonly>{{Row|{{{1}}}}}</includeonly>")
    wiki.save("Template:Row", "To do")
    wiki.save("Boxed", "{{Box|01}}")
    wiki.save("Single", "{{stat_figure| one |format=de}} in {{Stat figure|one|show=period}}")
    wiki.save("Unknown", "{{Stat figure|pop|999}}")
    assert set(sync().values()) == {None}
    wiki.save("Template:Row", "<includeonly>{{Stat figure|pop|{{{1}}}|decimals=1}}</includeonly>")
    assert wiki.view("Boxed")[0] == "1.50"
    assert (set(sync().values()), wiki.view("Boxed")[0]) == ({None}, "1.5")

    assert rendered(wiki, ("{{Stat figure|pop| %s }}" % key for key in values)) == list(values.values())
    assert wiki.view("Single") == ("1,50 in 2025", [])
    assert wiki.render("{|\n|{{Stat figure|pop|1}}\n|}{{Stat figure|pop|}}") == ("-29", [])
    assert ("no such key" in wiki.view("Unknown")[0], causes(store, "Unknown")) == (
        True,
        ["missing-parameter"],
    )

    root = "Template:Stat figure/data/pop"
    wiki.save(root, "Vandalised")
    assert (sync(), wiki.view("Boxed")[0]) == ({root: None}, "1.5")
