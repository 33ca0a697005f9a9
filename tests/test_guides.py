"""Each guide's commands, run as written against the bundled site. Only the addresses are changed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.commands import TAINTCRAWL
from tests.support.processes import free_port, is_listening, started, wait_until
from tests.support.shared import CHECKOUT
from tests.wiki.mediawiki import BOT_PASSWORD, mediawiki

PARTS = re.compile(
    r"```console\n(?P<session>.*?)```"
    r"|Save this as (?P<on_wiki>the wiki's page )?`(?P<name>[^`]+)`:\s+```\w*\n(?P<text>.*?)```"
    r"|The wiki's page `(?P<title>[^`]+)` now reads \"(?P<reads>[^\"]+)\"",
    re.DOTALL,
)


def words(text):
    return " ".join(text.split())


def follow_guide(name, folder, addresses, wiki=None):
    port, text = free_port(), (CHECKOUT / name).read_text()
    for written, real in {"8901": str(port), **addresses}.items():
        text = text.replace(written, real)
    assert f"taintcrawl demo --serve {port}" in text
    environment = {key: value for key, value in os.environ.items() if not key.startswith("TAINTCRAWL_")}
    environment |= {"TAINTCRAWL_DELAY": "0", "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    exports, sessions = [], 0
    with started([*TAINTCRAWL, "demo", "--serve", str(port)], stderr=subprocess.DEVNULL):
        wait_until(lambda: is_listening(port))
        for part in PARTS.finditer(text):
            if part["on_wiki"]:
                wiki.save(part["name"], part["text"])
            elif part["name"]:
                (folder / part["name"]).write_text(part["text"])
            elif part["title"]:
                wiki.editor.api("purge", titles=part["title"])
                assert wiki.view(part["title"])[0] == part["reads"]
            for command, *shown in (
                each.splitlines() for each in re.split(r"(?m)^\$ ", part["session"] or "")[1:]
            ):
                script = "\n".join([*exports, command])
                exports += [command] * command.startswith("export ")
                done = subprocess.run(
                    ["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True
                )
                assert done.returncode == 0, f"{command}\n{done.stderr}"
                for line in shown:
                    assert words(line) in words(done.stdout + done.stderr), command
                sessions += 1
    assert sessions == text.count("\n$ ")


@pytest.mark.services
def test_keeping_a_wikis_figures_current(tmp_path):
    (tmp_path / "wiki").mkdir()
    with mediawiki(tmp_path / "wiki") as wiki:
        addresses = {"https://wiki.example.org/w/api.php": wiki.api, "the-bot-password": BOT_PASSWORD}
        follow_guide("docs/guide-wiki.md", tmp_path, addresses, wiki)


@pytest.mark.slow
def test_watching_pages_for_a_team(tmp_path, site):
    site.serve("/methods", "ok")
    site.serve("/figures", "ok")
    follow_guide("docs/guide-team.md", tmp_path, {"chat.example.org": f"127.0.0.1:{site.port}"})
    last = {asked.path: asked.body.decode() for asked in site.asked}
    assert ("twelve" in last["/methods"], "twelve" in last["/figures"]) == (True, False)
    assert "5 594 340" in last["/figures"]


@pytest.mark.slow
def test_auditing_an_article(tmp_path):
    follow_guide("docs/guide-audit.md", tmp_path, {})
    assert "<mark>724290</mark>" in (tmp_path / "report.html").read_text()


@pytest.mark.slow
def test_keeping_the_figures_in_files_current(tmp_path):
    follow_guide("docs/guide-files.md", tmp_path, {})
    assert "-->5,594,340<!--/--> people" in (tmp_path / "examplia.md").read_text()


@pytest.mark.slow
def test_using_it_from_scrapy(tmp_path):
    follow_guide("docs/guide-scrapy.md", tmp_path, {})


@pytest.mark.slow
def test_the_readmes_example(tmp_path):
    follow_guide("README.md", tmp_path, {})
