import subprocess
import sys

import pytest

import taintcrawl
from taintcrawl.cli.commands import SECTIONS
from tests.support.commands import cli, cli_json
from tests.support.server import Reply
from tests.support.watching import TOTAL, check, extract, values, watch

COMMANDS = [name for commands in SECTIONS.values() for name, _, _ in commands]


def test_the_demo_shows_the_whole_story(tmp_path):
    shown = cli("demo").stdout
    for part in ("5 550 203 inhabitants", "saw: 3 HEAD\n", "5 594 340 inhabitants", "[-six-] {+twelve+}"):
        assert part in shown
    assert "724,290 people in 2026.\nSouthwick had 150,123 people in 2025." in shown
    assert ("stale: 5.55 is now 5.59" in shown, "-->5.59<!--/--> million" in shown) == (True, True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command):
    assert "Example" in cli(command, "--help").stdout


def test_put_check_show_and_clear(site):
    url = site.serve("/", "<b>5</b>")
    cli("put", "oslo", input="\ufeffIt has {{EXTRACT:%s|//b}}.{{TAINT:%s}}\r\n" % (url, url))
    results = cli_json("check", "--fail-on-taint", status=1)
    name = cli_json("sources")[0]["name"]
    assert sorted((r["page"], r["source"], r["outcome"], r["cause"]) for r in results) == [
        ("Oslo", name, "tainted", "new"),
        ("Oslo", name, "updated", None),
    ]
    (page,) = cli_json("show", "Oslo")
    assert (page["text"], page["values"], page["taints"][0]["url"]) == ("It has 5.\n", ["5"], url)
    assert "Oslo  new" in cli("status").stdout
    cli("clear", "Oslo", "--taint", page["taints"][0]["id"])
    assert cli("status").stdout == "Nothing needs attention.\n"
    cli("check", name, "--fail-on-taint")


@pytest.mark.parametrize(
    ("arguments", "text", "message"),
    [
        (["put", "Page"], "\n {{EXTRACT:http://example.org/|//a[}}", "line 2, column"),
        (["put", "Page"], b"\xff\xfe", "UTF-8"),
        (["put", "Page"], "a\0b", "NUL"),
        (["put", "Page"], "x" * 5_000_001, "TAINTCRAWL_MAX_PAGE_BYTES"),
        (["put", "A|B"], "", "title"),
        (["show", "Nowhere"], "", "no page"),
        (["history", "Nowhere"], "", "no page"),
        (["diff", "Nowhere"], "", "no page"),
        (["clear", "Nowhere"], "", "no page"),
        (["check", "nowhere"], "", "no source"),
        (["try", "{{TAINT:ftp://example.org/}}"], "", "http"),
        (["backup", "copy.db"], "", "no store"),
        (["--store", "mysql://host/db", "status"], "", "postgresql://"),
        (["--store", "/no/such/folder/store.db", "put", "Page"], "", "cannot create"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_gets_one_message(arguments, text, message):
    assert message in cli(*arguments, input=text, status=2).stderr


def test_try_explains_and_stores_nothing(site, tmp_path):
    site.serve("/data", "<table><tr><td>5</td></tr></table>")
    url = site.serve("/", '<a href="/data">Latest figures</a>')
    (result,) = cli_json("try", "{{EXTRACT:%s|Latest|//td}}" % url)
    assert ([hop["url"] for hop in result["hops"]], result["values"]) == ([url, site.url("/data")], ["5"])
    assert "Latest figures" in cli("try", "{{TAINT:%s|Lastest}}" % url, status=1).stdout
    assert "//table/tr " in cli("try", "{{EXTRACT:%s|Latest|//table/tr/th/b}}" % url, status=1).stdout
    assert cli_json("try", "{{TAINT:%s}}" % site.url("/none"), status=1)[0]["cause"] == "gone"
    assert list(tmp_path.iterdir()) == []


def test_history_diff_and_replay(site, store):
    for year, total in [(2024, 5), (2025, 6)]:
        site.serve(f"/{year}", f"Total {total} <i>{year}</i>")
        site.serve("/home", f'<a href="/{year}">Latest</a>')
        extract(store, site.redirect("/", "/home"), "Latest", TOTAL)
    history = cli_json("history", "Page")
    assert [(each["values"], each["url"]) for each in history] == [
        (["5"], site.url("/2024")),
        (["6"], site.url("/2025")),
    ]
    assert "Total [-5 2024-] {+6 2025+}" in cli("diff", "Page").stdout
    site.take_requests()
    replayed = cli_json("try", "--history", "{{EXTRACT:%s|Latest|//i}}" % site.url("/"))
    assert ([run["values"] for run in replayed], site.asked) == ([["2024"], ["2025"]], [])


def test_suggest_writes_a_directive_that_works(site, store):
    url = site.serve(
        "/", "<table><tr><th>Births</th><td>7</td></tr><tr><th>Change</th><td>-0.3</td></tr></table>"
    )
    best = cli_json("suggest", url, "-0.3")[0]
    assert "Change" in best["selector"]
    store.put("Page", best["directive"])
    assert (check(store), values(store)) == ("updated", ["-0.3"])
    assert "no selector" in cli("suggest", url, "12345", status=2).stderr


def test_noise_proposes_an_ignore_that_works_and_applies_nothing(site, store):
    site.routes["/"] = lambda _: Reply(f"<p>Total 5</p><p id=views>{len(site.asked)} views</p>")
    watch(store, site.url("/"))
    (found,) = cli_json("noise", cli_json("sources")[0]["name"])
    assert store.page("Page").revision == 1
    store.put("Page", found["directive"])
    assert [check(store), check(store)] == ["tainted: new", "unchanged"]


def test_control_characters_do_not_reach_the_terminal(site, store):
    extract(store, site.serve("/", '{"a": "\\u009b31m \\u202e"}', type="application/json"), "json:a")
    assert not {"\x9b", "\u202e"} & set(cli("show", "Page").stdout)


def test_reading_commands_do_not_import_scrapy(store):
    store.put("Page", "Text")
    script = """
import sys
from taintcrawl.cli import main
for arguments in (["--help"], ["status"], ["show", "Page"]):
    main(arguments, standalone_mode=False)
assert not {"scrapy", "twisted", "alembic", "aiohttp", "fastapi"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_the_api_refuses_an_unknown_setting():
    with pytest.raises(taintcrawl.TaintcrawlError, match="TAINTCRAWL_DELAI"):
        taintcrawl.open_store(TAINTCRAWL_DELAI=2)
