import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from taintcrawl.directives.render import Rendered, Segment
from taintcrawl.documents.parse import parse_document
from taintcrawl.ui.web.axes import round_ticks
from taintcrawl.web.series import read_alike
from taintcrawl.web.snapshot import harmless_html
from taintcrawl.web.wikitext import page_html

PIECES = ["<script>", "</script>", "<img src=x>", "<a href=", '"', " onclick=x ", ">", "''", "[[", "]]", "x"]
PIECES += ["[http://a", "]", "\n", "{|", "|", "==", "&lt;svg>", "<!--", "-->", "<td colspan=2>"]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@given(texts, texts, texts)
def test_untrusted_text_stays_text(before, value, after):
    page = page_html(Rendered((Segment(before), Segment(value, 1), Segment(after)), ()))
    snapshot = harmless_html(parse_document(f"<html><p>{before}{after}".encode(), "text/html", "http://a/"))
    for element in html.fromstring(f"<div>{page!s}{snapshot}</div>").iter():
        assert element.tag not in ("script", "img", "svg")
        assert set(element.keys()) <= {"href", "rel", "class", "title", "colspan", "data-n", "data-link"}


@pytest.mark.parametrize(("other", "expected"), [("1,5", "1.234"), ("1.5", "1234"), ("7", "1.234")])
def test_neighbours_settle_the_decimal_mark(other, expected):
    assert str(read_alike(["1,234", other])[0]) == expected


@pytest.mark.parametrize(("low", "high"), [(0, 0), (-3, 7), (5, 5), (0.01, 0.02), (5550203, 5594340)])
def test_ticks_span_the_values(low, high):
    ticks = round_ticks(low, high)
    assert ticks[0] <= low <= high <= ticks[-1]
    assert 2 <= len(ticks) <= 7


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["850", "940", "1,020", "1,310"], [850, 940, 1020, 1310]),
        (["50,442", "51,007"], [50442, 51007]),
        (["1.085", "1.091"], [1.085, 1.091]),
        (["980", "1.020"], [980, 1020]),
        (["1,5", "1,625", "n/a"], [1.5, 1.625, None]),
    ],
)
def test_no_figure_is_dropped_from_a_chart(texts, numbers):
    assert [each and float(each) for each in read_alike(texts)] == numbers
