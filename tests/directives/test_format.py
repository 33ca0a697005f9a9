import html

import mwparserfromhell
import pytest
from hypothesis import given
from hypothesis import strategies as st

from taintcrawl.directives.format import format_directive, format_template_call
from taintcrawl.directives.markup.wiki import escape_wikitext
from taintcrawl.directives.model import Directive
from taintcrawl.directives.scan import find_directives, parse_directive
from taintcrawl.errors import TaintcrawlError
from taintcrawl.selectors.syntax import parse_selector
from tests.directives.test_scan import SHEET, URL

PIECES = [
    *(
        "|",
        "{{",
        "}}",
        "{",
        "}",
        "[[a]]",
        "(a|b)",
        r"\(",
        r"\\",
        "~~~~",
        "'",
        '"',
        "''",
        " ",
        "\n",
        "=",
        "a",
        "&amp;",
    ),
    *(
        "<nowiki>",
        "</nowiki>",
        "<!--",
        "-->",
        "{{!}}",
        "name=",
        "folow=",
        "regex:",
        URL,
        "{{TAINT:",
        "</extract>",
    ),
]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join)


def compiles(selector):
    try:
        parse_selector(selector)
    except TaintcrawlError:
        return False
    return True


selectors = (texts | st.sampled_from(["//a|//b", '//a[.="}}"]', "css:a", "json:a|b"])).filter(compiles)
patterns = texts.filter(lambda text: compiles("regex:" + text))


def few(strategy, least=0):
    return st.lists(strategy, min_size=least, max_size=3).map(tuple)


COMMON = {
    "src": st.sampled_from([URL, URL + "?a=|{{b}}&c=[1]", URL + "it's(~~~~"]),
    "dst": st.sampled_from([None, "Template:A=b", "L'eau ("]),
    "follows": few(selectors),
    "scope": st.none() | selectors,
    "ignores": few(selectors),
    "every": st.none() | st.integers(1, 10**7),
    "browser": st.booleans(),
}
EXTRACTING = {
    "includes": few(patterns),
    "template": st.sampled_from([None, "Template:T", "MediaWiki:M", "Template:Template:T"]),
    "count": st.none() | st.integers(1, 99),
    "max_change": st.none() | st.integers(0, 9999).map(lambda n: n / 1000),
    "expect": st.sampled_from([None, "number", "regex:number", "a|b"]),
}
directives = (
    st.builds(Directive, **COMMON)
    | st.builds(Directive, extracts=few(selectors, 1), **COMMON, **EXTRACTING)
    | st.builds(Directive, stylesheet=st.just(SHEET), **COMMON, **EXTRACTING)
)


@given(directives, texts)
def test_both_forms_read_back(directive, value):
    for written in (format_directive(directive), format_template_call(directive, value)):
        found = find_directives(f"{written} and {written}", "P")
        assert [each.directive for each in found] == [directive, directive]


@given(directives, texts)
def test_a_call_is_one_plain_template(directive, value):
    (call,) = mwparserfromhell.parse(format_template_call(directive, value)).nodes
    names = [str(parameter.name) for parameter in call.params]
    assert len(set(names)) == len(names)
    assert all(parameter.showkey for parameter in call.params)
    nodes = [node for parameter in call.params for node in parameter.value.nodes]
    assert {getattr(node, "tag", "nowiki") == "nowiki" for node in nodes} == {True}
    assert {type(node).__name__ for node in nodes} <= {"Text", "Tag", "HTMLEntity", "ExternalLink"}
    assert html.unescape(str(call.get("value").value)) == value


@pytest.mark.parametrize(
    "text",
    [
        "{{TAINT:" + URL + "|follow=Figures (a|b)|every=6h}}",
        "{{EXTRACT:" + URL + r'|//td[@id="x"]|max-change=10%}}',
        "{{EXTRACT:" + URL + r"|\d{4}}}",
    ],
)
def test_plain_directives_stay_plain(text):
    assert format_directive(parse_directive(text)) == text


@pytest.mark.parametrize("value", ["5 550 203", "-0.3 %", "12:30", "Côte d'Ivoire"])
def test_plain_values_stay_plain(value):
    assert escape_wikitext(value) == value


@pytest.mark.parametrize("markup", ["~~~~", "__TOC__", "* a", "''a''", "----", "ISBN 1", "http://a", "\n"])
def test_markup_is_escaped(markup):
    assert markup not in escape_wikitext(markup)
    assert html.unescape(escape_wikitext(markup)) == markup
