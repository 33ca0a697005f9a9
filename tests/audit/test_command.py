"""From a plain article to markers that stay current."""

import re
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from lxml import html
from markdown_it import MarkdownIt

from benchmarks.audit import measure
from tests.support.chromium import chromium
from tests.support.commands import cli, cli_json
from tests.support.server import Reply
from tests.support.shared import SHARED_DATA
from tests.wiki.conftest import wiki  # noqa: F401 - a fixture

TOWNS = "Population by town\nTown,2022,2023,2024\nAlta,21144,21317,21708\nOslo,699827,709037,717710\n"
TRADE = (
    "<table><caption>Trade in fish</caption><tr><th>Flow<th>Value (thousand dollars)<th>Change (percent)"
    "<tr><th>Exports<td>15,144,253<td>8.7<tr><th>Imports<td>2,310,552<td>-0.4</table>"
    "<p>The fleet landed 412 tonnes of crab in the northern ports."
)


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def towns(site):
    return site.serve("/towns.csv", TOWNS, type="text/csv")


def audit(text, *options, name="a.md", status=None):
    Path(name).write_bytes(text.encode())
    return cli_json("audit", name, *options, status=status)


def figures(findings):
    return [each for each in findings if each["kind"] == "figure"]


@pytest.mark.parametrize(
    ("source", "sentence", "verdict", "found"),
    [
        ("towns", "In 2022, Oslo had 699,827 people", "supported", "699827"),
        ("towns", "Oslo has 0.72 million people", "supported", "717710"),
        ("towns", "Oslo has 709,000 people", "outdated", "717710"),
        ("towns", "As of 2022, Alta had 21,144 people", "outdated", "21708"),
        ("towns", "Alta har 21 317 innbyggere", "outdated", "21708"),
        ("towns", "In 2023, Oslo had 690,037 people", "differs", "709037"),
        ("towns", "In 2024, Bergen had 717,710 people", "unconfirmed", None),
        ("towns", "In 2023, Oslo had 690,037 cars", "unconfirmed", None),
        ("towns", "In 2019, Oslo had 709,037 people", "unconfirmed", None),
        ("towns", "Between 2022 and 2024, the population of Oslo grew by 2.6%", "supported", None),
        ("trade", "Fish exports were worth $15.1 billion", "supported", "15,144,253"),
        ("trade", "Fish imports fell 0.4%", "supported", "-0.4"),
        ("trade", "Fish imports rose 0.4%", "differs", "-0.4"),
        ("trade", "In the northern ports, 412 tonnes of crab were landed", "supported", "412"),
        ("trade", "The school has 412 pupils", "unconfirmed", None),
    ],
)
def test_verdicts(site, towns, source, sentence, verdict, found):
    url = towns if source == "towns" else site.serve("/trade", TRADE)
    (finding,) = figures(
        audit(f"{sentence} ([source]({url})).", status=int(verdict in ("outdated", "differs")))
    )
    assert (finding["verdict"], finding["found"]) == (verdict, found), finding["detail"]
    if found:
        assert cli_json("try", finding["directive"])[0]["values"] == [found]
        assert "latest" not in finding["directive"] or "20" not in sentence
    else:
        assert finding["directive"] is None


NATIONS = "Country,Year,Value\n" + "".join(
    f"{name},{year},{size + 40_000 * (year - 2000)}\n"
    for name, size in [
        ("World", 6e9),
        ("West Bank", 2e6),
        ("Norway", 4_600_000),
        ("Lao People's Democratic Republic", 5_430_007),
    ]
    for year in range(2000, 2025)
).replace(".0\n", "\n")
RIVALS = "<h1>Acme's year</h1><p>The company employs 23,500 people.<p>Its rival Bolt has 18,200 employees."


@pytest.mark.parametrize(
    ("body", "sentence", "verdict"),
    [
        (NATIONS, "According to the World Bank, Norway has 5.2 million people", "outdated"),
        (NATIONS, "In 2000, Norway had 5,430,007 people", "unconfirmed"),
        (RIVALS, "Acme employs 23,500 people", "supported"),
        (RIVALS, "Acme has 18,200 employees", "unconfirmed"),
        ('{"name": "libfoo", "forks_count": 1822}', "It has 1,822 forks", "supported"),
    ],
    ids=range(5),
)
def test_a_name_is_taken_whole(site, body, sentence, verdict):
    kind = {"<": "text/html", "{": "application/json"}.get(body[0], "text/csv")
    (finding,) = figures(audit(f"{sentence} ([source]({site.serve('/source', body, type=kind)}))."))
    assert finding["verdict"].replace("differs", "unconfirmed") == verdict, finding["detail"]


@pytest.mark.parametrize("town", ["Alta", "Bergen"])
@pytest.mark.parametrize(
    "table",
    [TOWNS, "Town,Measure,Year,Value\nAlta,People,2024,21708\nOslo,People,2024,717710\nOslo,Cats,2024,9\n"],
)
@pytest.mark.parametrize("text", ["In 2024, %s had 717,710 people", "# %s\n\nIn 2024 it had 717,710 people"])
def test_an_equal_number_in_another_row_is_no_support(site, town, table, text):
    url = site.serve("/towns.csv", table, type="text/csv")
    (finding,) = figures(audit(f"{text % town} ([source]({url}))."))
    assert finding["verdict"] == "unconfirmed"


@pytest.mark.parametrize(("accessed", "verdict"), [("2023-06-01", "outdated"), ("2025-06-01", "supported")])
def test_the_newest_period_when_it_was_cited(towns, accessed, verdict):
    text = "In 2022, Oslo had 699,827 people.<ref>{{cite web|url=%s|access-date=%s}}</ref>" % (
        towns,
        accessed,
    )
    assert figures(audit(text, name="a.wiki"))[0]["verdict"] == verdict


def test_citations(site, towns):
    site.serve("/", "<h1>Welcome</h1>")
    site.serve("/robots.txt", "User-agent: *\nDisallow: /private", type="text/plain")
    site.serve("/reports/", "<h1>Reports</h1>")
    expected = {
        towns: "ok",
        site.redirect("/today", towns): "ok",
        site.redirect("/old.csv", towns, 301): "moved",
        site.url("/missing"): "dead",
        site.serve("/removed", "Gone", status=410): "dead",
        site.serve("/soft", "<title>Page not found</title><p>Sorry."): "dead",
        site.serve("/parked", "<h1>towns.example</h1><p>This domain is for sale!"): "dead",
        site.redirect("/deep/2015", "/", 301): "dead",
        site.redirect("/reports/2015", "/reports/", 301): "unchecked",
        site.serve("/busy", "Later", status=503): "unchecked",
        site.serve("/refused", "No", status=403): "unchecked",
        site.serve("/wall", "<title>Just a moment...</title>"): "unchecked",
        site.serve("/private", "Secret"): "unchecked",
    }
    findings = audit("\n".join(f"- [link]({url}) and [again]({url}#part)" for url in expected), status=1)
    assert {each["url"]: each["verdict"] for each in findings[::2]} == expected
    assert [each["moved_to"] for each in findings if each["verdict"] == "moved"] == [towns, towns + "#part"]
    requests = site.take_requests()
    assert [requests.count(f"GET /{path}") for path in ("missing", "soft", "refused", "private")] == [
        1,
        1,
        1,
        0,
    ]


def test_the_archived_copy_of_a_dead_link_is_read(site, towns):
    reference = "{{cite web|url=%s|archive-url=%s}}" % (site.url("/missing"), towns)
    figure, citation = audit(
        f"In 2022, Oslo had 699,827 people.<ref>{reference}</ref>", name="a.wiki", status=1
    )
    assert (figure["verdict"], figure["url"], citation["verdict"]) == ("supported", towns, "dead")


def test_markers_change_nothing_visible_and_follow_a_revision(site, towns):
    trade = site.serve("/trade", TRADE)
    text = (
        f"# Facts\r\n\r\nIn 2023, Oslo had **709,037** people.[^t] "
        "Fish exports were worth $15.1 billion.[^f]\r\n\r\n"
        f"8.7% was the change in fish exports, while imports fell 0.4%.[^f]\r\n\r\n"
        f"| Town | 2022 |\r\n|---|---|\r\n| Alta | 21,100 [^t] |\r\n\r\n"
        f"[^t]: <{towns}>\r\n\r\n[^f]: <{trade}>\r\n"
    )
    audit(text, "--write", "--dry-run", status=0)
    assert Path("a.md").read_bytes() == text.encode()
    audit(text, "--write", status=0)
    marked = Path("a.md").read_bytes()
    assert marked.count(b"<!--EXTRACT") == 5
    assert shown(marked.decode()) == shown(text)
    cli("audit", "--write", "a.md")
    assert Path("a.md").read_bytes() == marked

    site.serve("/towns.csv", TOWNS.replace("709037", "709500").replace("21144", "21190"), type="text/csv")
    site.serve("/trade", TRADE.replace("15,144,253", "15,260,000").replace("-0.4", "-0.6"))
    cli("files", "--write", "a.md")
    for old, new in (("709,037", "709,500"), ("15.1 ", "15.3 "), ("0.4%", "0.6%"), ("21,100", "21,200")):
        text = text.replace(old, new)
    assert shown(Path("a.md").read_bytes().decode()) == shown(text)


def shown(markdown):
    tree = html.fromstring(MarkdownIt("commonmark").enable("table").render(markdown))
    return tree.text_content().split(), [each.tag for each in tree.iter("p", "strong", "td", "h1")]


def test_a_marked_article_has_the_same_figures_and_a_bound_is_marked_only_if_exact(site):
    page = "<p>Uploads are limited to 250 MB per file.<p>Revenue rose to $4.82 billion from 12,450 customers."
    text = "Uploads can be up to 250 MB per file. Revenue rose to $4.8 billion from over 12,000 customers."
    before = figures(audit(f"{text} <{site.serve('/news', page)}>", "--write"))
    assert [each["verdict"] for each in before] == ["supported"] * 3
    assert re.findall(r"-->([\d.,]+)<!--/-->", Path("a.md").read_text()) == ["250", "4.8"]
    assert [each["verdict"] for each in figures(cli_json("audit", "a.md"))] == ["supported"] * 3


def test_update_rewrites_a_figure_with_its_period_or_not_at_all(site, towns):
    old = site.redirect("/old.csv", towns, 301)
    lines = [
        f"As of 2022, Alta had 21,100 people ([source]({old})).",
        f"As of 2022, Oslo had 699,827 people and 55 parks ([source]({towns})).",
        f"In 2023, Oslo had 690,037 people ([source]({towns})).",
    ]
    Path("a.md").write_text("\n\n".join(lines))
    said = cli("audit", "--update", "a.md", status=1).stderr
    assert "699,827 is left alone: its period also dates 55" in said
    first, *others = Path("a.md").read_text().split("\n\n")
    assert (" ".join(shown(first)[0]), others) == ("As of 2024, Alta had 21,700 people (source).", lines[1:])
    assert old not in first

    site.serve(
        "/towns.csv", "Population by town\nTown,2024,2025\nAlta,21708,22034\nOslo,1,2\n", type="text/csv"
    )
    cli("files", "--write", "a.md")
    assert shown(Path("a.md").read_text())[0][:6] == ["As", "of", "2025,", "Alta", "had", "22,000"]


def test_a_bad_article_or_source_is_one_line(site, towns, monkeypatch):
    Path("bad.md").write_bytes(b"\xff\xfe")
    Path("huge.md").write_text("word " * 500_001)
    broken = site.serve("/a.pdf", "%PDF-1.4 nothing", type="application/pdf")
    Path("good.md").write_text(f"It has 12 [parks]({broken}). In 2022, Oslo had [699,827]({towns}) people.")
    findings = [each for each in cli_json("audit", ".", status=1) if each["kind"] != "citation"]
    assert [each["verdict"] for each in findings] == ["unreadable", "unconfirmed", "supported", "unreadable"]
    assert "2,500,000 characters" in findings[-1]["detail"]


def write_report(site, towns):
    hostile = site.serve("/x", TRADE.replace("Trade in fish", "Fish &lt;script&gt;alert(1)&lt;/script&gt;"))
    text = f"# Oslo\n\nOslo has [709,000]({towns}) people. [Fish]({hostile}) exports were $15.1 billion."
    Path("a.md").write_text(
        f"{text} A \\<b\\>tag and [a link]({site.url('/missing')}). The [fleet landed 412 tonnes]({hostile})."
    )
    return cli("audit", "a.md", "-o", "report.html", status=1).stdout


def test_the_lines_and_the_report(site, towns):
    lines = write_report(site, towns).splitlines()
    assert lines[0].split("  ")[0] == "a.md:3"
    assert lines[0].endswith("the source gives 717710 for 2024 (Oslo)")
    assert lines[-1] == "3 figures: 2 supported, 1 outdated. 4 citations: 1 dead."
    report = Path("report.html").read_text()
    assert "<mark>15,144,253</mark>" in report
    assert "&lt;script&gt;" in report
    assert "<script" not in report
    assert "&lt;b&gt;tag" in report


def test_suggest_takes_a_figure_as_it_is_quoted(site):
    first = cli_json("suggest", site.serve("/trade", TRADE), "$15.1 billion")[0]["directive"]
    assert "row=Exports" in first
    assert "scale=billion" in first


@pytest.mark.services
def test_on_a_wiki(wiki, site, towns):  # noqa: F811
    wiki.save("Template:Infobox town", "{{{population_total}}} in {{{population_as_of}}}.")
    infobox = "{{Infobox town\n| population_total = 699,827\n| population_as_of = 2022\n"
    infobox += "| population_footnotes = %s\n}}"
    wiki.save(
        "Oslo",
        infobox % f"[{towns} Census]"
        + f" In 2023, Oslo had 709,037 people ([{towns} source]).[[Category:Towns]]",
    )
    before = wiki.view("Oslo")
    cli("audit", "--category", "Towns", "--write", status=1)
    assert (wiki.view("Oslo"), wiki.text("Oslo").count("<!--EXTRACT")) == (before, 1)
    cli("audit", "--wiki", "Oslo", "--update", status=1)
    assert wiki.view("Oslo")[0].startswith("717,710 in 2024. In 2023, Oslo had 709,037")

    cycle = (["wiki", "sync"], ["check"], ["wiki", "sync", "--write"])
    for command in cycle:
        cli(*command)
    revised = "Population by town\nTown,2023,2024,2025\nAlta,21317,21708,22034\nOslo,709100,717710,724290\n"
    site.serve("/towns.csv", revised, type="text/csv")
    for command in cycle:
        cli(*command)
    assert wiki.view("Oslo")[0].startswith("724,290 in 2025. In 2023, Oslo had 709,100")


@pytest.mark.shared_data
def test_outdated_on_real_releases(site):
    text = "# Norway\n\nIt has [5.2 million]({0}) people. In 1960 it had [3,581,239]({0}) people.\n"
    text += "In 1970 Norway had [3,975,763]({0}) people. Sweden is home to [9.9 million]({0}) people."
    verdicts = []
    for name in ("2017-10", "2026-03"):
        site.routes["/p.csv"] = Reply(
            (SHARED_DATA / "releases" / f"population-{name}.csv").read_bytes(), type="text/csv"
        )
        found = figures(audit(text.format(site.url("/p.csv"))))
        verdicts.append([each["verdict"] for each in found])
    assert verdicts == [
        ["supported"] * 2 + ["differs", "supported"],
        ["outdated", "supported", "differs", "outdated"],
    ]
    assert (found[0]["found"], found[0]["period"]) == ("5572279", "2024")


@pytest.mark.shared_data
def test_claims_that_people_labelled():
    shares = {name: count / total for name, (count, total) in measure("held-out").items()}
    assert shares["exact, rounded and scaled figures that are found"] > 0.8
    assert shares["supported by a table from another report"] < 0.02
    assert shares["still supported once its cell is revised"] < 0.04


@pytest.mark.services
def test_the_report_passes_axe(site, towns):
    write_report(site, towns)
    with chromium() as browser:
        page = browser.new_page()
        page.goto(Path("report.html").resolve().as_uri())
        assert page.locator(".note table").count() == 2
        assert Axe().run(page).response["violations"] == []
