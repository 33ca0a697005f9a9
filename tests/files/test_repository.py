"""A documentation site in git, with no store and no server of its own."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.files.running import git, save, states, text_of, write
from tests.support.commands import cli, cli_json
from tests.support.shared import CHECKOUT

LIMITS = "# Limits\r\n\r\nGet <!--EXTRACT:%s|row=Free|column=Requests|max-change=50%%-->5,000<!--/-->.\r\n"
TOWNS = (
    "Oslo had <!--FIGURE:pop|0301|format=en-->717,710<!--/--> people "
    "in <!--FIGURE:pop|0301|show=period-->2025<!--/-->.\n"
)


def serve_limits(site, free, **reply):
    table = f"<tr><th>Plan<th>Requests<th>Users<tr><th>Free<td>{free}<td>1<tr><th>Team<td>90,000<td>20"
    return site.serve("/limits", f"<html><h1>Limits</h1><table>{table}</table></html>", **reply)


def serve_towns(site, rows, years="2024,2025"):
    others = "".join(f"{code},Town {code},{1000 * code},{1010 * code}\n" for code in (4601, 5001))
    return site.serve("/towns.csv", f"Code,Town,{years}\n{rows}{others}", type="text/csv")


def test_a_repository_through_a_year(site, folder, monkeypatch):
    url = serve_limits(site, "5,000")
    towns = serve_towns(site, "0301,Oslo,709037,717710\n")
    git("init")
    save("docs/limits.md", LIMITS % url)
    save("docs/towns.md", TOWNS)
    save("docs/sources.md", f"<!--EXTRACT:{towns}|name=pop|key=Code|column=latest|max-change=5%-->\n")
    assert (states("docs", status=0), list(folder.glob("*.lock"))) == (["current"] * 4, [])
    assert cli("files", "--write", "docs").stdout == "All figures are current.\n"
    git("add", "--all")
    git("commit", "-m", "Mark the figures")

    git("clone", ".", "../clone")
    monkeypatch.chdir("../clone")
    assert (write(), git("status", "--porcelain")) == (["current"] * 4, "")

    serve_limits(site, "6,000")
    serve_towns(site, "0301,Oslo,717710,724290\n", "2025,2026")
    assert cli("files", "docs", status=1).stdout.splitlines() == [
        "docs/limits.md:3: stale: 5,000 is now 6,000",
        "docs/towns.md:1: stale: 717,710 is now 724,290",
        "docs/towns.md:1: stale: 2025 is now 2026",
    ]
    assert git("status", "--porcelain") == ""
    assert (
        f"- `docs/limits.md:3`: `5,000` → `6,000` ([source]({url}))" in cli("files", "--write", "docs").stdout
    )
    assert text_of("docs/limits.md") == (LIMITS % url).replace("5,000", "6,000")
    assert text_of("docs/towns.md") == TOWNS.replace("717,710", "724,290").replace("2025", "2026")
    git("commit", "-am", "A new release")

    serve_limits(site, "60,000")
    serve_towns(site, "0301,Oslo,724290,924290\n", "2026,2027")
    for _ in range(2):
        found = cli_json("files", "--write", "docs", status=1)
        assert [(each["state"], each["old"], each["new"]) for each in found] == [
            ("held", "6,000", "60,000"),
            ("held", None, None),
            ("held", "724,290", "924,290"),
            ("held", "2026", "2027"),
        ]
    assert list(found[0]) == ["file", "line", "state", "old", "new", "url", "detail"]
    assert ("max-change=50%" in found[0]["detail"], git("status", "--porcelain", "docs")) == (True, "")
    assert states("--write", "--accept", "docs/limits.md", status=0) == ["stale"]
    assert states("docs") == ["current", "held", "held", "held"]
    assert (write("--accept"), states(status=0)) == (
        ["current", "current", "stale", "stale"],
        ["current"] * 4,
    )
    git("commit", "-am", "Accept the jumps")

    for path in ("/limits", "/towns.csv"):
        site.serve(path, "Try later", status=503)
    assert (write("--accept", status=1), git("status", "--porcelain")) == (["unchecked"] * 4, "")
    assert not Path(os.environ["TAINTCRAWL_STORE"]).exists()


def test_the_locks_of_two_branches_merge(site):
    git("init", "-b", "main")
    for name in "ab":
        save(
            f"{name}.md",
            f"It is <!--EXTRACT:{site.serve(f'/{name}', '<p>Total: <b>10</b></p>')}|//b-->10<!--/-->.\n",
        )
    write()
    git("add", "--all")
    git("commit", "-m", "Start")
    for name in "ab":
        git("switch", "-c", name, "main")
        site.serve(f"/{name}", "<p>Total: <b>11</b></p>")
        states("--write", f"{name}.md", status=0)
        git("commit", "-am", name)
    git("merge", "a", "--no-edit")
    git("mv", "a.md", "renamed.md")
    site.serve("/a", "<p>Total: <b>12</b></p>")
    assert (write(), '"a.md"' in text_of("taintcrawl.lock")) == (["current", "stale"], False)


def test_annotations_under_github_actions(site, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    save("a,b.md", "It is <!--EXTRACT:%s|//b--><!--/-->.\n" % site.serve("/", "<b>5% ##[x]</b>"))
    assert cli("files", ".", status=1).stdout.splitlines() == [
        "a,b.md:1: stale: it is empty, and is now 5% ## [x]",
        "::error file=a%2Cb.md,line=1,title=stale::it is empty, and is now 5%25 ##[x]",
    ]


def test_the_hook_checks_every_file_together(site):
    [hook] = yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_text())
    save("docs/a.md", LIMITS % serve_limits(site, "5,000"))
    assert (hook["pass_filenames"], bool(re.search(hook["files"], "docs/a.md"))) == (False, True)
    assert "1 current" in cli(*hook["entry"].split()[1:], *hook["args"]).stderr


@pytest.mark.slow
def test_the_workflow_opens_a_pull_request(site, tmp_path):
    git("init", "--bare", "../origin")
    git("init", "-b", "main")
    git("remote", "add", "origin", "../origin")
    save("a.md", LIMITS % serve_limits(site, "5,000"))
    write()
    git("add", "--all")
    git("commit", "-m", "Start")
    serve_limits(site, "6,000")
    save("../bin/gh", f'#!/bin/sh\necho "$@" >> {tmp_path}/gh.log\n')
    save("../bin/taintcrawl", f'#!/bin/sh\nPYTHONPATH={CHECKOUT} exec {sys.executable} -m taintcrawl "$@"\n')
    for program in (tmp_path / "bin").iterdir():
        program.chmod(0o755)
    job = yaml.safe_load((CHECKOUT / "deploy/figures.yml").read_text())["jobs"]["figures"]
    environment = (
        os.environ
        | job["env"]
        | {"RUNNER_TEMP": str(tmp_path), "PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    )
    environment["GITHUB_STEP_SUMMARY"] = str(tmp_path / "step.md")
    subprocess.run(["bash", "-ec", job["steps"][-1]["run"]], env=environment, check=True, capture_output=True)
    assert "6,000" in git("-C", "../origin", "show", "taintcrawl/figures:a.md")
    assert ("pr create" in text_of("../gh.log"), "`6,000`" in text_of("../summary.md")) == (True, True)
