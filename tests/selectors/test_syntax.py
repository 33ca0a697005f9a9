import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from taintcrawl.selectors.select import select_items
from taintcrawl.selectors.stylesheet import check_stylesheet, run_stylesheet
from taintcrawl.selectors.syntax import SelectorError, parse_selector
from tests.reading.pages import page

XSLT = "http://www.w3.org/1999/XSL/Transform"
BODY = (
    '<{0}template match="/"><ul><{0}for-each select="//b">'
    '<li><{0}value-of select="."/></li></{0}for-each></ul></{0}template>'
)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("//td", "xpath"),
        ("./body", "xpath"),
        ("(//td)[1]", "xpath"),
        ("string(//td)", "xpath"),
        ("//a[@x and (b or c)][2 div (1)]", "xpath"),
        (r"Total(\d+)", "regex"),
        (r"(\d+) people", "regex"),
        ("regex:/20", "regex"),
        (r"\d{4}-\d{2}-\d{2}T\d{2}:\d{2}(?:[a-f]{32}){2}.{0,100000}", "regex"),
        ("CSS: td > b::text", "css"),
        ("json:a[0].b", "json"),
        ("xpath:body", "xpath"),
    ],
)
def test_kinds(text, kind):
    assert parse_selector(text).kind == kind


@pytest.mark.parametrize(
    "text",
    [
        "//td[",
        "//td[matches(., 'a')]",
        "//td[$x]",
        "(a",
        "css:a >",
        "json:a[",
        "css:",
        "((a{1000}){1000}){1000}",
        "(?x)((a{1 000}) {1 000}) {1 000}",
        "(" * 40 + "a" + ")+" * 40,
        "(" * 4000 + ")" * 4000,
        "a" * 10_001,
    ],
    ids=lambda text: text[:30],
)
def test_refusals(text):
    with pytest.raises(SelectorError):
        parse_selector(text)


@given(
    st.sampled_from(["", "/", "//", "css:", "json:", "xpath:"]),
    st.lists(st.sampled_from([*"a/[]()*@.:|'\"{}1+?\\ ,=", "s:v", "text()", " or "]), max_size=8).map(
        "".join
    ),
    st.sampled_from(['<a xmlns:s="urn:s"><s:v>1</s:v></a>', '{"a": [1]}', "<html><a>1</a>"]),
)
def test_any_selector_runs_or_is_refused(prefix, rest, body):
    document = page(body, "text/plain")
    with contextlib.suppress(SelectorError):
        assert all(
            isinstance(item.text, str)
            for item in select_items(document, parse_selector(prefix + rest), 9).items
        )


@pytest.mark.parametrize(
    "stylesheet",
    [
        f'<xsl:stylesheet version="1.0" xmlns:xsl="{XSLT}">{BODY.format("xsl:")}</xsl:stylesheet>',
        f"<xsl:stylesheet>{BODY.format('xsl:')}</xsl:stylesheet>",
        f"<stylesheet>{BODY.format('xsl:')}</stylesheet>",
        f"<stylesheet>{BODY.format('')}</stylesheet>",
        f'<stylesheet xmlns="{XSLT}">{BODY.format("")}</stylesheet>',
    ],
)
@pytest.mark.parametrize(
    "body", ["<p><b>1</b><b>2 </b>", '<?xml version="1.0"?><r xmlns="urn:d"><b>1</b><b>2</b></r>']
)
def test_stylesheets_as_people_write_them(stylesheet, body):
    assert run_stylesheet(page(body), stylesheet) == ["1", "2"]


@pytest.mark.parametrize("inside", ["<template", '<template match="//["/>', '<include href="other.xsl"/>'])
def test_bad_stylesheets(inside):
    with pytest.raises(SelectorError):
        check_stylesheet(f"<stylesheet>{inside}</stylesheet>")


def test_a_stylesheet_reads_and_writes_no_file(tmp_path):
    secret, written = tmp_path / "secret.xml", tmp_path / "written"
    secret.write_text("<s>classified</s>")
    for instruction in (
        f"<r><i><value-of select=\"document('{secret.as_uri()}')\"/></i></r>",
        f'<e:document href="{written}">x</e:document>',
    ):
        stylesheet = (
            '<stylesheet xmlns:e="http://exslt.org/common" extension-element-prefixes="e">'
            f'<template match="/">{instruction}</template></stylesheet>'
        )
        with pytest.raises(SelectorError, match="failed"):
            run_stylesheet(page("<p>5"), stylesheet)
    assert not written.exists()
