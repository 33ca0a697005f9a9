"""Markers in Markdown, HTML and wikitext, held against markdown-it-py and a real MkDocs build."""

import re
import subprocess
import sys

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from taintcrawl.directives.formulas import read_formula
from taintcrawl.directives.marking import marker_round
from taintcrawl.directives.markup import HTML, MARKDOWN, WIKITEXT
from taintcrawl.directives.model import Directive
from taintcrawl.directives.rewrite import rewritten
from taintcrawl.directives.scan import find_directives, parse_directive
from taintcrawl.directives.slots import marked_slots
from taintcrawl.directives.views import View
from taintcrawl.errors import TaintcrawlError

URL = "https://example.org/limits"
MARKER = f"<!--EXTRACT:{URL}|row=Free|column=Requests-->5,000<!--/-->"
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
AWKWARD = st.lists(
    st.sampled_from([*"ab1 -|\\&#;<>{}[]()\"'`*_=!~:", "-->", "<!--/-->", "&#45;", "<nowiki>", "{{!}}"]),
    min_size=1,
    max_size=8,
).map("".join)
PLACES = [
    "Up to 5,000 *requests* a day.\n",
    "5,000 *requests* a day.\n",
    "Up to\n5,000 *requests*\na day.\n",
    "- 5,000 *requests*\n- more\n",
    "> 1. 5,000 *requests*\n",
    "# 5,000 *requests*\n",
    "| Plan | Requests |\n|---|---|\n| Free | 5,000 *a day* |\n",
    "Requests | Plan\n---|---\n5,000 *a day* | Free\n",
]


def shown(text, markup=MARKDOWN):
    return [slot.fault or slot.shown for slot in marked_slots(text, markup, 20)]


def outline(html):
    """The elements and words that a reader gets."""
    tree = lxml.html.fragment_fromstring(html, create_parent=True)
    tags = [each.tag for each in tree.iter() if isinstance(each.tag, str) and each.tag != "wbr"]
    return tags, " ".join(tree.text_content().split())


def marked(text, directive, markup=MARKDOWN):
    start = text.index("5,000")
    span = start, start + 5
    marker = marker_round(text, markup, markup.structure(text), span, directive, text[slice(*span)])
    return text[:start] + marker + text[span[1] :]


@pytest.mark.parametrize("markup", [MARKDOWN, HTML, WIKITEXT])
def test_one_form_works_in_every_markup(markup):
    text = f"Get {MARKER}.\n<!--TAINT:{URL}|scope=css:main-->\nOr <!--FIGURE:pop|0301|format=en-->7<!--/-->."
    value, watch, figure = marked_slots(text, markup, 20)
    assert (value.directive.rows, value.shown, value.line) == (("Free",), "5,000", 1)
    assert (watch.directive.scope, watch.line) == ("css:main", 2)
    assert (figure.call.key, figure.view, figure.shown) == ("0301", View(format="en"), "7")


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (MARKDOWN, "```\n%s\n```"),
        (MARKDOWN, "- a\n\n  ~~~ html\n  %s\n  ~~~"),
        (MARKDOWN, "Text\n\n    %s"),
        (MARKDOWN, "Write `` ` %s `` there"),
        (MARKDOWN, "Write `a\r\nb %s` there"),
        (MARKDOWN, "Write <code>%s</code> there"),
        (MARKDOWN, "<pre>\n\n%s\n</pre>"),
        (MARKDOWN, "Write \\%s"),
        (MARKDOWN, "---\ntitle: a %s\n---\n"),
        (MARKDOWN, "!!! note\n\n    ```\n    %s\n    ```"),
        (HTML, "<script>let a = '%s'</script>"),
        (HTML, '<a title="%s">a</a>'),
        (HTML, "<textarea>%s</textarea>"),
        (HTML, "<!-- was: %s"),
        (WIKITEXT, "<nowiki>%s</nowiki>"),
        (WIKITEXT, '<syntaxhighlight lang="html">%s</syntaxhighlight>'),
    ],
)
def test_a_marker_in_code_is_inert(markup, text):
    assert shown(text % MARKER, markup) == []
    assert shown(f"{text % MARKER}\n\nBut {MARKER}", markup) == ["5,000"]


@pytest.mark.parametrize(
    "text",
    [
        "A lone ` and %s",
        "A lone `\n\nand %s and `",
        "`a` %s `b`",
        "!!! note\n\n    Up to %s",
        '=== "Free"\n    Up to %s',
        "[^1]: A note.\n\n    Up to %s",
        "- a\n\n    Up to %s",
        "\ufeff%s",
        "1 < 2 and %s",
    ],
)
def test_a_marker_beside_code_is_live(text):
    assert shown(text % MARKER) == ["5,000"]


def test_ordinary_comments_stay_ordinary():
    text = (
        "<!--{{EXTRACT:%s|//td}}--> <!-- Table: prices --> <!-- FIGURE: 3 --> <!-- extract: later -->" % URL
    )
    assert shown(text) == []
    assert find_directives(text, "") == []


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (f"a <!--EXTRACT:{URL}|//td-->5 b", "never closed with <!--/-->"),
        (f"a <!--EXTRACT:{URL}|//td 5<!--/-->", "never closed with -->"),
        ("a <!--FIGURE:pop|1-->5\n\nb<!--/-->", "a blank line"),
        (f"| a |\n|---|\n| {MARKER} |", r"write each as \|"),
        ("a <!--FIGURE:pop|1|scale=milion-->5<!--/-->", "scale: expected one of"),
        ("a <!--CALC:pop[1] /-->5<!--/-->", "ends too early"),
    ],
)
def test_a_malformed_marker_names_its_fault(text, fault):
    assert fault in shown(text)[0]


def test_a_marker_that_lacks_its_closing_does_not_take_the_next_ones():
    assert shown(f"a <!--FIGURE:pop|1-->5 b {MARKER}")[1] == "5,000"


@given(AWKWARD, AWKWARD, st.sampled_from(PLACES))
def test_a_written_marker_is_invisible_and_reads_back(label, pattern, text):
    follow, row = "regex:" + re.escape(pattern), " ".join(f"a{label}".split())
    directive = Directive(URL, follows=(follow,), rows=(row,), view=View(format="en"))
    result = marked(text, directive)
    assert [slot.directive for slot in marked_slots(result, MARKDOWN, 20)] == [directive]
    assert outline(PARSER.render(result)) == outline(PARSER.render(text))
    body = result.partition("<!--")[2].partition("-->")[0]
    assert not any(each in body for each in ("{", "}", "--"))


@given(AWKWARD, st.sampled_from(PLACES))
def test_a_value_stays_text(value, text):
    value = " ".join(value.split())
    for markup, render in ((MARKDOWN, PARSER.render), (HTML, str)):
        page = marked(text, "{{FIGURE:pop|1}}", markup)
        tags, words = outline(render(page))
        written = page.replace("5,000", markup.escape(value))
        assert outline(render(written)) == (tags, " ".join(words.replace("5,000", value).split()))
        assert shown(written, markup) == [value]


def test_mkdocs_shows_only_the_values(tmp_path):
    directive = parse_directive(f"{{{{EXTRACT:{URL}|css:.price--free|regex:(a|b)\\d{{4}}\\.}}}}")
    value = "<b>*5*|_0_`0`[0](x)--> {{x}}"
    places = [*PLACES, "!!! note\n\n    5,000 *requests*\n"]
    (tmp_path / "docs").mkdir()
    (tmp_path / "mkdocs.yml").write_text("site_name: Test\nmarkdown_extensions: [admonition]\n")
    for number, text in enumerate(places):
        (tmp_path / f"docs/plain{number}.md").write_text(text)
        written = marked(text, directive).replace("5,000", MARKDOWN.escape(value))
        (tmp_path / f"docs/marked{number}.md").write_text(written)
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "-q"], cwd=tmp_path, check=True)

    def built(name):
        [main] = lxml.html.parse(tmp_path / f"site/{name}/index.html").xpath("//*[@role='main']")
        return outline(lxml.html.tostring(main, encoding="unicode"))

    for number in range(len(places)):
        tags, words = built(f"plain{number}")
        assert built(f"marked{number}") == (tags, words.replace("5,000", value)), places[number]


def test_code_cannot_be_marked():
    with pytest.raises(TaintcrawlError, match="is code"):
        marked("`5,000`", "{{FIGURE:pop|1}}")


def test_a_repair_keeps_a_marker_and_its_figure():
    text = f"Get {MARKER}."
    [found] = find_directives(text, "")
    repair = Directive(URL, rows=("Basic",), columns=("Requests",))
    assert rewritten(text, [(found, repair)]) == text.replace("Free", "Basic")


def test_an_option_does_not_take_over_a_regex():
    assert parse_directive(f"{{{{EXTRACT:{URL}|scale=(\\d+)}}}}").extracts == ("scale=(\\d+)",)
    assert parse_directive(f"{{{{EXTRACT:{URL}|//td|scale=million}}}}").view == View(scale="million")


@given(st.lists(st.sampled_from(["a[1]", "2", "+", "-", "*", "/", "(", ")"]), max_size=9))
def test_a_formula_is_refused_or_has_its_operands(tokens):
    try:
        steps = read_formula(" ".join(tokens))
    except TaintcrawlError:
        return
    depth = 0
    for step in steps:
        depth += 1 if not isinstance(step, str) else 0 if step == "negate" else -1
        assert depth >= 1
    assert depth == 1
