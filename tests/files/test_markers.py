"""What `files` makes of each kind of marker, and of input that is at fault."""

import re
import subprocess
import sys
from pathlib import Path

import lxml.html
import pytest
from markdown_it import MarkdownIt

from tests.files.running import save, states, text_of, write
from tests.support.commands import cli, cli_json
from tests.support.server import Reply

ARTICLE = (
    "<html><nav><a href=/a>%s</a></nav><main><h1>Terms</h1><p>You may stay for %s months.</p></main></html>"
)


def visible(name):
    return " ".join(re.sub(r"<!--.*?-->", "", text_of(name)).split())


def csv(site, text, path="/data"):
    return site.serve(path, text, type="text/csv")


def test_a_watch_has_a_stores_verdicts(site):
    save("a.md", "<!--TAINT:%s-->\n" % site.serve("/", ARTICLE % ("About", "six")))
    assert (states(status=1), write(), states(status=0)) == (["unchecked"], ["current"], ["current"])
    site.serve("/", ARTICLE % ("About us", "six"))
    assert states(status=0) == ["current"]
    site.serve("/", ARTICLE % ("About us", "twelve"))
    assert write(status=1) == ["changed"]
    assert "twelve" in cli("files", ".", status=1).stdout
    assert (write("--accept"), states()) == (["current"], ["current"])
    site.serve("/", status=404)
    assert write("--accept", status=1) == ["broken"]


def test_the_guards_work_from_the_lock_alone(site):
    url = csv(site, "Code,Exports (EUR million)\nNO,450\nSE,560\n")
    save("a.md", f"It is <!--EXTRACT:{url}|row=NO-->450<!--/-->.")
    write()
    csv(site, "Code,Exports (EUR thousand)\nNO,451\nSE,560\n")
    assert (write(status=1), visible("a.md")) == (["held"], "It is 450.")
    csv(site, "Code,Exports (EUR million)\nSE,560\n")
    assert states() == ["broken"]


@pytest.mark.parametrize("call", ["EXTRACT:%s|row=NO|column=latest", "FIGURE:pop|NO"])
def test_the_authors_figure_and_a_later_edit_stand(site, call):
    def marked(figure):
        marker = call.replace("%s", url)
        save("a.md", f"It is <!--{marker}-->{figure}<!--/--> in <!--{marker}|show=period-->2023<!--/-->.")

    url = csv(site, "Code,2023,2024\nNO,5400,5500\nSE,10400,10500\n")
    save("data.md", f"<!--EXTRACT:{url}|name=pop|key=Code|column=latest-->")
    marked("10400")
    assert (write(status=1)[:2], visible("a.md")) == (["held"] * 2, "It is 10400 in 2023.")
    marked("5400")
    assert (write()[:2], visible("a.md")) == (["stale"] * 2, "It is 5500 in 2024.")
    marked("5400")  # a revert of the file alone
    for _ in range(2):
        assert (write(status=1)[:2], visible("a.md")) == (["held"] * 2, "It is 5400 in 2023.")
    write("--accept")
    assert (visible("a.md"), set(states())) == ("It is 5500 in 2024.", {"current"})


def test_rounding_signs_calculations_and_tables(site):
    def release(year, people, growth):
        csv(site, f"Code,Name,2000,{year}\nNO,Nor*way,4478497,{people}\nSE,Sweden,8861426,10551707\n")
        csv(site, f"Code,{year}\nNO,{growth}\nSE,1.5\n", "/growth")

    release(2024, 5550203, -0.4)
    sources = {"pop": site.url("/data"), "g": site.url("/growth")}
    save(
        "data.html",
        "".join(f"<!--EXTRACT:{url}|name={name}|key=Code|column=latest-->" for name, url in sources.items()),
    )
    calls = [
        "FIGURE:pop|NO|scale=million|decimals=1",
        "FIGURE:pop|NO|show=retrieved",
        "FIGURE:pop|NO|period=2000",
    ]
    calls += ["FIGURE:g|NO|sign=none", "CALC:pop[NO] * g[NO] / 100|digits=2"]
    save(
        "a.md",
        "So "
        + " ".join(f"<!--{call}--><!--/-->" for call in calls)
        + "\r\n\r\n- <!--TABLE:pop|top=2--><!--/-->\r\n",
    )
    write()
    assert re.match(r"So 5.6 \S+ 4478497 0.4 -22000 ", visible("a.md"))
    html = MarkdownIt().enable("table").render(text_of("a.md"))
    assert re.search(r"<li>.*<td>Nor\*way</td>.*</li>", html, re.DOTALL)
    assert "\n" not in text_of("a.md").replace("\r\n", "")

    save("a.md", re.sub(r"\d{4}-\d\d-\d\d", "2020-01-01", text_of("a.md").partition("\r")[0]))
    before = text_of("a.md")
    release(2024, 5560000, -0.4)
    assert (set(write()), text_of("a.md")) == ({"current"}, before)
    release(2025, 5594340, 0.2)
    assert write(status=1)[:5] == ["current", "current", "current", "held", "stale"]
    csv(site, "Code,2026\nNO,0.3\nSE,1.5\n", "/growth")
    found = cli_json("files", ".", status=1)
    assert (found[3]["new"], "is for 2025, but g[NO] is for 2026" in found[4]["detail"]) == ("0.3", True)


def test_a_held_key_that_no_file_shows_fails_nothing(site):
    url = csv(site, "Code,2024\nNO,5\nSE,7\nDK,8\n")
    save(
        "a.md",
        f"<!--EXTRACT:{url}|name=pop|key=Code|column=latest-->\n\nIt is <!--FIGURE:pop|NO-->5<!--/-->.",
    )
    write()
    csv(site, "Code,2024,2025\nNO,5,6\nSE,7,\nDK,8,8\n")
    assert write() == ["current", "stale"]
    save("b.md", "It is <!--FIGURE:pop|SE-->7<!--/-->.")
    assert states(status=1) == ["held", "current", "held"]


@pytest.mark.parametrize("call", ["FIGURE:pop|NO", "FIGURE:pop|NO|sign=none", "CALC:sum(pop)"])
def test_a_figure_whose_dataset_is_not_in_the_run_is_never_current(site, call):
    dataset = "<!--EXTRACT:%s|name=pop|key=Code|column=latest|max-change=5%%-->"
    save("data.md", dataset % csv(site, "Code,2024\nNO,500\nSE,700\n"))
    save("a.md", f"It is <!--{call}--><!--/-->.")
    write()
    lock, text = text_of("taintcrawl.lock"), text_of("a.md")
    assert (states("--write", "a.md", status=1), text_of("taintcrawl.lock")) == (["broken"], lock)
    save("data.md", "")
    assert write(status=1) == ["broken"]
    save("data.md", dataset % csv(site, "Code,2024\nNO,900\nSE,950\n", "/other"))
    assert (write(status=1), text_of("a.md")) == (["held", "held"], text)


def test_a_change_outlasts_a_rename_and_a_slip_in_its_marker(site):
    marker = "<!--TAINT:%s-->" % site.serve("/", ARTICLE % ("About", "six"))
    save("a.md", marker)
    save("other.md", "No markers.")
    write()
    site.serve("/", ARTICLE % ("About", "twelve"))
    Path("a.md").rename("b.md")
    states("--write", "other.md", status=0)
    save("b.md", marker.replace("-->", "|ignore=css:[-->"))
    assert write(status=1) == ["broken"]
    save("b.md", marker)
    assert write(status=1) == ["changed"]
    save("b.md", "")
    assert (write(), "marker" in text_of("taintcrawl.lock")) == ([], False)


def test_ranks_count_from_the_largest_in_a_table_and_in_a_period_that_has_gone(site):
    url = csv(site, "Code,2023,2024\nDK,590,596\nFI,555,596\nNO,548,555\nSE,1052,1055\n")
    save("data.md", f"<!--EXTRACT:{url}|name=pop|key=Code|column=latest-->")
    save("a.md", "No. <!--FIGURE:pop|NO|period=2023|show=rank--><!--/-->")
    save("b.html", "<!--TABLE:pop|show=rank--><!--/-->")
    write()
    assert re.findall(r"<td>(\w+)", text_of("b.html")) == ["DK", "2", "FI", "2", "NO", "4", "SE", "1"]
    csv(site, "Code,2024,2025\nDK,596,599\nFI,596,598\nNO,555,559\nSE,1055,1058\n")
    write()
    assert visible("a.md") == "No. 4"


@pytest.mark.parametrize("table", ["Code,Rate (‰)\nNO,12\nSE,14\n", "Code,Rate\nNO,12 ‰\nSE,14 ‰\n"])
def test_per_mille_is_scaled_to_per_cent(site, table):
    save("a.md", f"So <!--EXTRACT:{csv(site, table)}|row=NO|scale=percent--><!--/-->")
    write()
    assert visible("a.md") == "So 1.2"


@pytest.mark.parametrize(
    ("text", "detail"),
    [
        ("So <!--EXTRACT:%s|row=NO|column=latest|period=2023--><!--/-->", "with row= or column="),
        ("<!--TABLE:pop|sign=none--><!--/-->", "keep their signs"),
        ("| a |\n|---|\n| <!--TABLE:pop--><!--/--> |", "in a cell of another"),
    ],
)
def test_what_cannot_be_shown_as_asked_is_refused(site, text, detail):
    url = csv(site, "Code,2023,2024\nNO,5,6\nSE,7,8\n")
    save("data.md", f"<!--EXTRACT:{url}|name=pop|key=Code|column=latest-->")
    save("a.md", text := text.replace("%s", url))
    found = cli_json("files", "--write", ".", status=1)[0]
    assert (found["state"], detail in found["detail"], text_of("a.md")) == ("broken", True, text)


def test_a_quoted_table_settles_and_an_authors_title_stays(site):
    url = csv(site, "Code,2024\nNO,5\nSE,7\n")
    save("data.md", f"<!--EXTRACT:{url}|name=pop|key=Code|column=latest-->")
    save("a.md", "> <!--TABLE:pop--><!--/-->\n\nFrom <!--FIGURE:pop|NO|show=title-->the census<!--/-->.")
    assert (write()[:2], states(status=0)) == (["stale", "current"], ["current"] * 3)


def test_no_marker_is_passed_over_for_a_slip():
    save("a.md", "So <!--FIGUR:pop|NO-->5<!--/-->, closed by `<!--/-->`.")
    save("b.md", "A comment opens with <!-- in HTML.\n\nSo <!--FIGURE:pop|NO-->5<!--/-->.")
    details = [each["detail"][:21] for each in cli_json("files", ".", status=1)]
    assert details == ["this <!--/--> closes ", "no directive is named"]


def test_a_key_that_has_left_the_source_is_not_made_current_by_accepting(site):
    url = csv(site, "Code,2024\nDK,6\nFI,5\nIS,4\nNO,5\nSE,7\n")
    dataset = f"<!--EXTRACT:{url}|name=pop|key=Code|column=latest-->"
    save("a.md", f"{dataset}\n\nSo <!--FIGURE:pop|DK-->6<!--/--> of <!--CALC:sum(pop)-->27<!--/-->")
    write()
    csv(site, "Code,2024\nFI,5\nIS,4\nNO,5\nSE,7\n")
    assert write("--accept", status=1) == ["current", "broken", "stale"]
    assert (states(status=1), visible("a.md")) == (["current", "broken", "current"], "So 6 of 21")


def test_the_lock_holds_no_secret_and_does_not_churn(hosts_file, site, new_site):
    hosts_file(f'["{site.origin}"]\nheaders = {{ X-Key = "hush-hush" }}\n')
    public, counter = new_site(host="127.0.0.2"), iter(range(10**15, 10**16))
    site.serve("/private", ARTICLE % ("About", "six"))
    public.routes["/"] = lambda _: Reply(
        f'<a href="{site.url("/data")}?X-Amz-Signature={next(counter):x}cafe">Data</a>'
    )
    for number in range(10**15, 10**15 + 20):
        csv(site, "Code,2024\nNO,5\n", f"/data?X-Amz-Signature={number:x}cafe")
    save(
        "a.md",
        f"<!--TAINT:{site.url('/private')}-->\n\nA <!--EXTRACT:{public.url('/')}|Data|row=NO-->5<!--/-->.",
    )
    write()
    lock = text_of("taintcrawl.lock")
    assert re.findall(r'hush|cafe|"kind":"page"', lock) == []
    assert (write(), text_of("taintcrawl.lock")) == (["current"] * 2, lock)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda lines: [*lines[:2], "<<<<<<< HEAD", *lines[2:]], "line 3 has a merge conflict"),
        (lambda lines: [*lines[:2], lines[2][:40]], "line 3 is damaged"),
        (lambda lines: [*lines, lines[2]], "line 4 repeats the record of line 3"),
        (lambda lines: lines[2:], "line 1 is not the heading"),
        (lambda lines: [], "line 1 is not the heading"),
        (lambda lines: [lines[0].replace("format 1", "format 2")], "of a newer release"),
    ],
)
def test_a_damaged_lock_is_refused_by_line(site, damage, message):
    save("a.md", "It is <!--EXTRACT:%s|row=NO--><!--/-->." % csv(site, "Code,2024\nNO,5\n"))
    write()
    save("taintcrawl.lock", damaged := "\n".join(damage(text_of("taintcrawl.lock").splitlines())))
    assert message in cli("files", "--write", "--accept", ".", status=2).stderr
    assert text_of("taintcrawl.lock") == damaged


def test_faults_are_reported_and_the_rest_goes_on(site, folder):
    marker = "<!--EXTRACT:%s|row=NO--><!--/-->" % csv(site, "Code,2024\nNO,5\n")
    save(
        "a.md",
        f"\ufeffA <!--FIGURE:none|x-->1<!--/--> <!--EXTRACT:nowhere|//b-->2<!--/--> "
        f"{marker} `{marker}`\n\n{marker} *days*",
    )
    save("locked.md", f"It is {marker}")
    save("../outside.md", f"It is {marker}")
    Path("locked.md").chmod(0o444)
    Path("a.md").chmod(0o640)
    Path("link.md").symlink_to("../outside.md")
    Path("old.html").write_bytes("Blåbær".encode("latin-1"))
    found = cli_json("files", "--write", ".", status=1)
    assert [each["state"] for each in found] == ["broken", "broken", "stale", "stale", "stale"]
    assert ("<wbr>" in found[3]["detail"], found[4]["detail"]) == (True, "not written: it is read-only")
    assert (visible("a.md"), Path("a.md").stat().st_mode & 0o777) == ("\ufeffA 1 2 5 `` 5 *days*", 0o640)
    assert (visible("../outside.md"), list(folder.glob(".*"))) == (
        "It is",
        [],
    )

    Path("old.html").write_bytes(marker.encode("utf-16"))
    assert "old.html: line 1 is not UTF-8" in cli("files", ".", status=2).stderr
    assert "no file or folder missing" in cli("files", "missing", status=2).stderr
    assert "goes with --write" in cli("files", "--accept", ".", status=2).stderr


def test_either_side_of_a_conflict_in_the_lock_will_do(site):
    def release(year):
        csv(site, f"People\nCode,2024,{year}\nNO,5400,{year + 3500}\n", f"/{year}.csv")
        return site.serve("/", f'<a href="/{year}.csv">People {year}</a>')

    marker = f"<!--EXTRACT:{release(2025)}|latest:People|row=NO|column=latest%s--><!--/-->"
    save("a.md", "It is " + " ".join(marker % each for each in ("", "|show=period", "|show=url")))
    write()
    older = text_of("taintcrawl.lock")
    release(2026)
    write()
    save("taintcrawl.lock", older)
    assert (write(), visible("a.md")) == (["current"] * 3, f"It is 5526 2026 {site.url('/2026.csv')}")


@pytest.mark.slow
def test_mkdocs_shows_a_table_and_a_citation(site):
    url = csv(site, "Code,Name,2024\nNO,Nor|way *1*,5400\nSE,Sweden,10400\n")
    save("mkdocs.yml", "site_name: Test\n")
    dataset = f"<!--EXTRACT:{url}|name=pop|key=Code|column=latest-->"
    save(
        "docs/index.md",
        f"{dataset}\n\n<!--TABLE:pop--><!--/-->\n\nCounted<!--FIGURE:pop|NO|show=cite--><!--/-->.\n",
    )
    write()
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "-q"], check=True)
    [main] = lxml.html.parse("site/index.html").xpath("//*[@role='main']")
    assert [each.text_content() for each in main.iter("td")] == ["Nor|way *1*", "5400", "Sweden", "10400"]
    assert (main.xpath(".//a/@href"), states(status=0)) == ([url], ["current"] * 3)
