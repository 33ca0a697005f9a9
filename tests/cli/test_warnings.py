"""Directives that are valid, but may not mean what their author thinks."""

import pytest
from fastapi.testclient import TestClient

from taintcrawl.directives import names
from taintcrawl.directives.scan import find_directives
from taintcrawl.web.app import make_app
from tests.support.commands import cli


def found(argument):
    return find_directives("{{EXTRACT:https://example.org/|%s|//b}}" % argument, "Page")[0]


@pytest.mark.parametrize("argument", ["locale=nb", "onyl=added", "Locale = de"])
def test_an_anonymous_argument_that_looks_like_an_option_is_a_regex_with_a_warning(argument):
    assert found(argument).directive.follows == (argument,)
    [warning] = found(argument).warnings
    assert warning.startswith("line 1, column 32: there is no argument")


@pytest.mark.parametrize("argument", ["regex:locale=nb", "follow=locale=nb", r"id=(\d+)", "Latest release"])
def test_a_plain_regex_gets_no_warning(argument):
    assert found(argument).directive
    assert found(argument).warnings == ()


def test_a_near_miss_is_refused_only_for_the_first_names(monkeypatch):
    monkeypatch.setattr(names, "SINGLE", (*names.SINGLE, "future"))
    assert "did you mean 'future'" in found(r"futur=(\d+)").warnings[0]
    assert "did you mean 'follow'" in found("folow=x").error.cause


def test_every_way_of_writing_a_directive_shows_its_warning(store, site, tmp_path):
    text, warning = "{{EXTRACT:%s|weight=kg}}" % site.serve("/", "<p>weight=kg"), "there is no argument"
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages/Other.wiki").write_text(text)
    assert warning in cli("put", "Page", input=text).stderr
    assert warning in cli("try", text).stderr
    assert warning in cli("import", tmp_path / "pages").stderr
    web = TestClient(make_app(store._database, store._config), base_url="http://127.0.0.1")
    web.headers["Origin"] = "http://127.0.0.1"
    assert warning in web.post("/try", data={"title": "Page", "text": text, "cursor": 0}).text
    assert warning in web.post("/edit/New", data={"text": text, "based_on": 0}).text
    assert warning in web.put("/api/pages/Page", json={"wikitext": text}).json()["warnings"][0]
    assert warning in web.post("/api/try", json={"directive": text}).json()["warnings"][0]
