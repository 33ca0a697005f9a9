"""The manual keeps up with the product."""

import re

import pytest

import taintcrawl
from taintcrawl.checking.model import Cause
from taintcrawl.cli.commands import SECTIONS
from taintcrawl.config import Config
from tests.support.shared import CHECKOUT

DOCS = CHECKOUT / "docs"


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("commands.md", [name for commands in SECTIONS.values() for name, _, _ in commands]),
        ("settings.md", list(Config().as_settings())),
        ("checking.md", [cause.value for cause in Cause]),
        ("python.md", taintcrawl.__all__),
    ],
)
def test_everything_public_is_documented(page, names):
    text = (DOCS / page).read_text()
    assert [name for name in names if not re.search(rf"`{re.escape(name)}[`( ]", text)] == []


def test_the_readme_lists_every_page():
    readme = (CHECKOUT / "README.md").read_text()
    assert [page.name for page in DOCS.glob("*.md") if f"(docs/{page.name})" not in readme] == []


def test_links_between_pages_lead_somewhere():
    for page in [CHECKOUT / "README.md", *DOCS.glob("*.md")]:
        for target, anchor in re.findall(r"\]\(([\w./-]+\.(?:md|png))(?:#([\w-]+))?\)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", (page.parent / target).read_text())
                slugs = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                assert anchor in slugs, f"{page.name} links to {target}#{anchor}"


def test_the_python_example_works(site, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    example = re.search(r"```python\n(.*?)```", (DOCS / "python.md").read_text(), re.DOTALL)[1]
    exec(example.replace("https://example.org/", site.serve("/", "<h1>Example Domain</h1>")), {})
    assert capsys.readouterr().out == "Example updated\nIt is called Example Domain.\n"
