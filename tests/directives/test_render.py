from dataclasses import replace

import pytest

from taintcrawl.directives.model import Directive
from taintcrawl.directives.parameters import claimant, clash, provided_parameters, required_parameters
from taintcrawl.directives.render import Feed, Segment, Values, render_page
from taintcrawl.directives.scan import find_directives
from taintcrawl.errors import LimitError

VALUES = Values(("5", "{{{1}}} $1"), ("total", None))
AIMED = Directive("http://example.org/", dst="P", extracts=("a",))
NAMED = replace(AIMED, name="N")


def render_own(text, values=VALUES, **templates):
    text = text.replace("URL", "http://example.org/")
    found = [each.directive for each in find_directives(text, "P") if each.directive]
    own = {directive.key(): Feed(directive, values, 7) for directive in found}
    by_title = {f"{namespace}:T": body for namespace, body in templates.items()}
    return render_page(text, "P", own=own, aimed=[], templates=by_title)


def render_aimed(text, *feeds):
    return render_page(text, "P", own={}, aimed=feeds, templates={"Template:T": "<{{{1}}}>"})


def test_each_value_is_a_segment_of_literal_text():
    rendered = render_own("A {{EXTRACT:URL|a}}.")
    assert rendered.segments == (
        Segment("A "),
        Segment("5", 7),
        Segment(", "),
        Segment("{{{1}}} $1", 7),
        Segment("."),
    )
    assert rendered.values == VALUES.items


def test_what_shows_nothing():
    rendered = render_own("a{{TAINT:URL}}b{{EXTRACT:Q|URL|x}}c{{TAINT:}}")
    assert (rendered.text, rendered.values) == ("abc{{TAINT:}}", ())
    assert render_own("a{{EXTRACT:URL|x}}", None).text == "a"


@pytest.mark.parametrize(
    ("template", "shown"),
    [
        ("{{{2}}}/{{{ total }}}\n", "{{{1}}} $1/5"),
        ("{{{3|none}}} {{{3|}}}{{{3}}} $1", "none {{{3}}} $1"),
        ("{{{3|{{{4|{{{1}}}!}}}?}}}.", "5!?."),
        ("{{{1|{{{2}}}}}}", "5"),
        ("{{formatnum:{{{1}}}}} {{{3|{{a|b}}}}}", "{{formatnum:5}} {{a|b}}"),
        ("<includeonly>{{{1}}}</includeonly><noinclude>{{{2}}}</noinclude>!<noinclude>x", "5!"),
        ("a<onlyinclude>{{{1}}}</onlyinclude>b<onlyinclude>c</onlyinclude>d", "5c"),
        ("<nowiki>{{{1}}}</nowiki><!-- {{{1}}} -->", "<nowiki>{{{1}}}</nowiki>"),
    ],
)
def test_templates(template, shown):
    assert render_own("{{EXTRACT:URL|a|template=t}}", Template=template).text == shown


def test_messages_and_missing_templates():
    assert render_own("{{EXTRACT:URL|a|message=T}}", MediaWiki="$2 $1 $10").text == "{{{1}}} $1 5 $10"
    assert render_own("{{EXTRACT:URL|a|template=T}}").text == "5, {{{1}}} $1"


def test_a_page_shows_its_noinclude_part():
    assert render_own("<noinclude>a</noinclude><includeonly>b</includeonly>").text == "a"


def test_target_page():
    feeds = Feed(AIMED, Values(("1", "2")), 1), Feed(NAMED, Values(("3",), ("g",)), 2)
    rendered = render_aimed("{{{2}}} {{{N.1}}} {{{N.g}}} {{{N.2}}} [{{{*}}}]", *feeds)
    assert (rendered.text, rendered.values) == ("2 3 3 {{{N.2}}} [1, 2, 3]", ("1", "2", "3"))
    assert render_aimed("[{{{1}}}{{{*}}}{{{2|?}}}]", Feed(AIMED, None, 1)).text == "[?]"
    assert render_aimed("{{{N.1}}}", Feed(replace(NAMED, template="Template:T"), VALUES, 1)).text == "<5>"


def test_runaway_output_is_refused():
    with pytest.raises(LimitError):
        render_aimed("{{{1}}}" * 100, Feed(AIMED, Values(("x" * 10**6,)), 1))


@pytest.mark.parametrize(
    ("text", "title", "required"),
    [
        ("{{{1}}} {{{2|}}} {{{N.a}}} {{{*}}} {{{N.*}}} $3 {{{4|{{{5}}}}}}", "P", {"1", "N.a"}),
        ("<!--{{{1}}}--><pre>{{{2}}}</pre>{{TAINT:http://a/|<nowiki/>x{{{3}}}}}", "P", set()),
        ("{{{1}}}<noinclude>{{{2}}}</noinclude>", "Template:T", {"1"}),
        ("$1 of $12", "MediaWiki:M", {"1", "12"}),
    ],
)
def test_required_parameters(text, title, required):
    assert required_parameters(text, title) == required


def test_who_fills_what():
    assert provided_parameters(NAMED, VALUES) == {"N.1", "N.2", "N.total"}
    assert provided_parameters(replace(NAMED, template="Template:T"), VALUES) == {"1", "2", "total"}
    assert [claimant(name) for name in ("1", "total", "N.9")] == [None, None, "N"]
    assert clash(AIMED, replace(AIMED, extracts=("b",)))
    assert not clash(AIMED, NAMED)
    assert not clash(AIMED, replace(AIMED, extracts=()))
    assert not clash(replace(AIMED, dst=None), replace(AIMED, dst=None))
