import pytest
from hypothesis import given
from hypothesis import strategies as st

from taintcrawl.directives.model import Directive
from taintcrawl.directives.scan import find_directives, parse_directive
from taintcrawl.directives.titles import namespace_of, normalize_title
from taintcrawl.errors import DirectiveError, TaintcrawlError

URL = "http://example.org/"
SHEET = (
    '<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">'
    '<xsl:template match="/"><r><extract><xsl:value-of select="//a|//b"/></extract></r></xsl:template>'
    "</xsl:stylesheet>"
)


def parse(text):
    return parse_directive(text.replace("URL", URL))


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("{{TAINT:URL}}", {}),
        ("{{ taint :\n SRC = URL \n}}", {}),
        ("{{TAINT:URL|a|b}}", {"follows": ("a", "b")}),
        ("{{TAINT:template:l'_eau (x|URL|a}}", {"dst": "Template:L' eau (x", "follows": ("a",)}),
        ("{{TAINT:URL|extract=a}}", {"extracts": ("a",)}),
        ("{{EXTRACT:URL|a|b}}", {"follows": ("a",), "extracts": ("b",)}),
        ("{{EXTRACT:URL|a|follow=b|c|extract=d}}", {"follows": ("a", "b", "c"), "extracts": ("d",)}),
        ("{{EXTRACT:(a|b)|src=URL}}", {"extracts": ("(a|b)",)}),
        ("{{TAINT:URL?id=7&copy=1#top}}", {"src": URL + "?id=7&copy=1"}),
        ("{{TAINT:URL <!-- }} | why --> |every=1h30m|render=Browser}}", {"every": 5400, "browser": True}),
        ("{{TAINT:URL|every=auto|digest=bytes}}", {"digest_bytes": True}),
        (
            "{{EXTRACT:URL|a|message=m|name=N|expect=Number|count=2|max-change=7 %|item=q1|property=p2}}",
            {
                "extracts": ("a",),
                "template": "MediaWiki:M",
                "name": "N",
                "expect": "number",
                "count": 2,
                "max_change": 0.07,
                "wikidata_item": "Q1",
                "wikidata_property": "P2",
            },
        ),
        ("{{EXTRACT:URL|it's|include=it's}}", {"extracts": ("it's",), "includes": ("it's",)}),
        ('{{EXTRACT:URL|id="(.)|exclude=x="}}', {"extracts": ('id="(.)',), "excludes": ('x="',)}),
        (
            "{{Extract|src=URL|follow2=b|follow=a|dst=|extract=c|value=[[x|y]] {{z|it's}}}}",
            {"follows": ("a", "b"), "extracts": ("c",)},
        ),
        ("{{template:taint|URL}}", {}),
        (
            f'<extract src="URL?a&copy=1&amp;b" dst=p> <follow regex="(?P<x>a)"/> <!-- c -->\n'
            f"<FOLLOW xpath='//a'></FOLLOW> <include regex='5'/> {SHEET} </extract>",
            {
                "src": URL + "?a&copy=1&b",
                "dst": "P",
                "follows": ("regex:(?P<x>a)", "xpath://a"),
                "includes": ("5",),
                "stylesheet": SHEET,
            },
        ),
        ('<extract src="URL" count="1"><extract css="b"/></extract>', {"extracts": ("css:b",), "count": 1}),
    ],
)
def test_forms(text, fields):
    assert parse(text) == Directive(**{"src": URL, **fields})


@pytest.mark.parametrize(
    "selector",
    [
        r"\d{4}",
        r"(\d{1,3}|x){2}",
        r"(?:id=|name=)(\d+)",
        r"[|(]a\|b\)",
        r'href="([^"|]+)"',
        r'"a|b"',
        r'"data":{"n":(\d+)',
        r'{"a":{"n":(\d+)',
        r"\{([^}]+)\}",
        r"rate=(\d+)",
        r'value="(\d+)"',
        r"<extract>(\w+)</extract>",
        r"""//a[@id="x]|"]""",
        r"//a[.='\']",
        "(//a|//b)[1]",
        "css:a[lang|=en]",
        "json:{a:{b:c}}",
    ],
)
@pytest.mark.parametrize("rest", ["", "|name=n"])
def test_a_selector_stays_whole(selector, rest):
    directive = parse("{{EXTRACT:URL|" + selector + rest + "}}")
    assert (directive.follows, directive.extracts, directive.name) == ((), (selector,), rest[6:] or None)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("a{{!}}b", "a|b"),
        (r"a\{{!}}", r"a\|"),
        ("a<nowiki>|}} </nowiki>", "a|}} "),
        ("<nowiki>name=&amp;</nowiki>", "name=&amp;"),
        ("name{{=}}x", "name=x"),
    ],
)
def test_escapes(written, meant):
    assert parse("{{EXTRACT:URL|" + written + "}}").extracts == (meant,)


@pytest.mark.parametrize(
    ("text", "at", "cause"),
    [
        ("{{TAINT:URL|folow=a}}", "folow", "did you mean 'follow'"),
        ("{{EXTRACT:URL|a|max_change=1%}}", "max_", "did you mean 'max-change'"),
        ("{{TAINT:url=URL}}", "url", "did you mean 'src'"),
        ("{{TAINT:URL", "{{", "never closed"),
        (r"{{EXTRACT:URL|\d{4}}", "{{", "never closed"),
        ("{{TAINT:follow=a}}", "{{", "no source"),
        ("{{TAINT:file:///etc/passwd}}", "file", "http or https"),
        ("{{TAINT:http://me:secret@example.org/}}", "http", "operator"),
        ("{{TAINT:URL{{CURRENTYEAR}}}}", "http", "not expanded"),
        ("{{TAINT:URL\nfollow=a}}", "http", "is a | missing"),
        ("{{EXTRACT:URL}}", "{{", "needs a selector"),
        ("{{EXTRACT:URL|//a[}}", "//a[", "does not compile"),
        ("{{EXTRACT:URL|a|}}", "}}", "empty"),
        ("{{TAINT:URL|count=1}}", "count", "no extract"),
        ("{{TAINT:URL|every=1h|every=2h}}", "every=2", "twice"),
        ("{{TAINT:URL|every=6}}", "every", "6h"),
        ("{{TAINT:URL|dst=a#b}}", "dst", "'#'"),
        ("{{TAINT:URL|scope=//a|digest=bytes}}", "scope", "whole body"),
        ("{{EXTRACT:URL|a|template=T|message=M}}", "message", "not both"),
        ("{{EXTRACT:URL|a|max-change=0.1}}", "max", "percentage"),
        ("{{EXTRACT:URL|a|item=Q1}}", "item", "together"),
        ("{{TAINT:URL" + "|a" * 20 + "|last}}", "last", "TAINTCRAWL_MAX_FOLLOWS"),
        ("{{TAINT:URL" + "|ignore=a" * 999 + "|ignore=z}}", "ignore=z", "1000 arguments"),
        (f'<extract src="URL">{SHEET}<stylesheet></stylesheet></extract>', "<stylesheet", "twice"),
        ('<extract src="URL">', "<", "never closed"),
        ('<extract src="URL" dts="a"/>', "dts", "did you mean 'dst'"),
        ('<extract src="URL"><folow regex="a"/></extract>', "<folow", "did you mean 'follow'"),
        ('<extract src="URL"><follow/></extract>', "<follow", "one attribute"),
        ('<extract src="URL"><stylesheet><a></stylesheet></extract>', "<style", "stylesheet"),
    ],
)
def test_a_fault_is_placed_and_spares_the_next_directive(text, at, cause):
    text = text.replace("URL", URL)
    bad, good = find_directives(f'Intro\n  {text}\n<extract src="{URL}"></extract>', "P")[:2]
    assert cause in bad.error.cause
    assert "secret" not in bad.error.cause
    assert (bad.error.line, bad.error.column) == (2, 3 + text.index(at))
    assert good.directive == Directive(URL)


@pytest.mark.parametrize(
    "text",
    [
        "<!-- {{TAINT:URL}} -->",
        "<!-- {{TAINT:URL}}",
        "<NOWIKI>{{TAINT:URL}}</nowiki >",
        '<pre class="x">{{TAINT:URL}}</pre>',
        "{{Extract|a quotation|url=URL}}",
        "{{{extract|URL}}}",
        "{{Extraction|src=URL}}",
    ],
)
def test_not_directives(text):
    assert find_directives(text.replace("URL", URL), "P") == []


@pytest.mark.parametrize(
    "frame", ["<nowiki>%s", "<nowiki/>%s</nowiki>", "{{Box|a=%s}}", "{{Extract|%s}}", "{{{1|%s}}}"]
)
def test_span_within_other_markup(frame):
    directive = r"{{EXTRACT:p|" + URL + r"|\d{4}}}"
    text = frame % directive
    (found,) = find_directives(text, "P")
    assert text[found.start : found.end] == directive
    assert found.directive == Directive(URL, extracts=(r"\d{4}",))


@pytest.mark.parametrize("text", ["", URL, "{{TAINT:URL}} {{TAINT:URL}}", "x {{TAINT:URL}}"])
def test_parse_directive_wants_exactly_one(text):
    with pytest.raises(DirectiveError):
        parse(text)


FRAGMENTS = [
    *(
        "{{TAINT:",
        "{{EXTRACT:",
        "{{Extract|",
        "{{Taint|src=",
        URL,
        "|",
        "}}",
        "{",
        "}",
        "{{!}}",
        "\\",
        "\n",
        " ",
    ),
    *(
        "<extract",
        ' src="',
        '"',
        "'",
        ">",
        "/>",
        "</extract>",
        "<follow",
        " regex=",
        "<stylesheet>",
        "(",
        "[",
    ),
    *(
        "</stylesheet>",
        "<nowiki>",
        "</nowiki>",
        "<!--",
        "-->",
        "every=",
        "dst=",
        "value=",
        "//a",
        "\0",
        "ſ",
        "1",
    ),
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join))
def test_any_page_gives_ordered_spans(text):
    position = 0
    for found in find_directives(text, "P"):
        assert position <= found.start < found.end <= len(text)
        assert (found.directive is None) != (found.error is None)
        assert text.split("\n")[found.line - 1][found.column - 1] == text[found.start]
        position = found.end


@pytest.mark.parametrize(
    ("text", "title", "namespace"),
    [
        (" oslo__city ", "Oslo city", ""),
        ("TEMPLATE_ : population", "Template:Population", "Template"),
        (":mediawiki_talk:x", "MediaWiki talk:X", "MediaWiki talk"),
        ("image:a.png", "File:A.png", "File"),
        ("foo:bar", "Foo:bar", ""),
        ("ßa", "ßa", ""),
        ("a\u030as", "Ås", ""),
    ],
)
def test_titles(text, title, namespace):
    assert (normalize_title(text), namespace_of(title)) == (title, namespace)


@pytest.mark.parametrize(
    "text", ["", "_", "Template:", "a|b", "a%20b", "../a", "a~~~", "::a", "å" * 128, "\ud800"]
)
def test_illegal_titles(text):
    with pytest.raises(TaintcrawlError):
        normalize_title(text)
