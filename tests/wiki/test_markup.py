import pytest
from hypothesis import given
from hypothesis import strategies as st

from taintcrawl.checking.model import Cause
from taintcrawl.directives.markup import WIKITEXT
from taintcrawl.directives.scan import find_directives, parse_directive
from taintcrawl.directives.slots import page_slots
from taintcrawl.directives.values import Feed, Values
from taintcrawl.quoting.quoted import Quoted
from taintcrawl.quoting.writing import answer_slots
from taintcrawl.store.taints import StoredTaint
from taintcrawl.wiki.markup import (
    as_authored,
    bars_bots,
    noticed_ids,
    with_items,
    with_notice,
    with_room,
    with_values,
)

PIECES = ["{{", "}}", "|", "=", "[[", "]]", "<!--", "<nowiki>", "~~~~", "a", "1 2", "e\u0301", "&", "'", "*"]
hostile = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
lists = st.lists(hostile, min_size=1, max_size=3).map(lambda items: Values(tuple(items)))
FORMS = [
    r"{{EXTRACT:http://example.org/|(a|b)|\d{4}}}",
    "{{Extract|src=http://example.org/|extract=//b|template=T|value=old}}",
    "{{Extract\n| src = http://example.org/\n| extract = //b\n| message = M\n}}",
    '<extract src="http://example.org/"><stylesheet>'
    '<template match="/"><b>1</b></template></stylesheet></extract>',
]


def filled(text, feed):
    text = with_room(text, "Page")
    quoted = {feed.directive.key(): Quoted(feed=feed)}
    return with_values(text, "Page", answer_slots(text, WIKITEXT, page_slots(text, "Page"), quoted))


@given(st.sampled_from(FORMS), lists, lists)
def test_writing_values_keeps_the_directive_and_settles(written, first, second):
    directive, text = parse_directive(written), f"Before {written} after"
    for values in (first, second):
        text = filled(text, Feed(directive, values, 1))
        assert [found.directive for found in find_directives(text, "Page")] == [directive]
        assert (text[:7], text[-6:], filled(text, Feed(directive, values, 1))) == ("Before ", " after", text)


@given(st.sampled_from(["", "|template=T"]), lists, lists, hostile)
def test_a_target_page_comes_back_as_it_was_written(option, first, second, detail):
    directive = parse_directive("{{EXTRACT:Page|http://example.org/|//b%s}}" % option)
    text = authored = "== A ==\n{{{1}}} {{{3|none}}} {{{*}}} {{{other.1}}} <nowiki>{{{1}}}</nowiki>"
    for number, values in enumerate((first, second), 1):
        text = with_items(text, "Page", [Feed(directive, values, 1)])
        text = with_notice(text, [StoredTaint("Page", Cause.GUARD, detail, 0, id=number)])
        assert (as_authored(text), noticed_ids(text), text.count("{{Extracted")) == (
            authored,
            {number},
            2 + (len(values.items) == 3 and not option),
        )


@pytest.mark.parametrize(
    ("text", "barred"),
    [
        ("{{Nobots}}", True),
        ("{{bots|deny=all}}", True),
        ("{{bots | deny = Other, my_bot }}", True),
        ("{{bots|allow=none}}", True),
        ("{{bots|allow=Other}}", True),
        ("{{bots|allow=My bot}}", False),
        ("{{bots|deny=Other}}", False),
        ("{{bots}}", False),
        ("<!-- {{nobots}} -->", False),
    ],
)
def test_bot_exclusion(text, barred):
    assert bars_bots(text, "My bot") == barred


@pytest.mark.parametrize(
    "notice",
    [
        "{{Tainted|reason=changed|ids=3,4}}",
        "{{Template:Tainted\n| ids = 3, 4 <!-- 5 -->\n| reason = changed\n}}",
        "{{Tainted|ids=3,4|reason=changed. {{ping|Ann}}, is [[Oslo|this]] right?}}",
    ],
)
def test_a_notice_that_an_editor_rewrote_is_not_taken_for_removed(notice):
    assert (noticed_ids(notice + "Text"), as_authored(notice + "Text")) == ({3, 4}, "Text")
