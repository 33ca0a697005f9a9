"""What FIGURE shows, and where it may stand."""

import time
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from taintcrawl.directives.calls import Call, all_calls, expand_templates, parse_calls
from taintcrawl.directives.figure_calls import find_figures
from taintcrawl.directives.spelling import Amount, spell, view_for
from taintcrawl.directives.views import View
from taintcrawl.errors import DirectiveError, LimitError
from taintcrawl.figures.model import Figure
from taintcrawl.figures.releases import Entry, Origin
from taintcrawl.figures.showing import NoNumberError, show
from taintcrawl.quantities.numbers import settled, sure_number
from tests.support.server import JANUARY
from tests.support.watching import causes, check


def figure(text, *period):
    return Figure(text, settled(sure_number(text), None), *period)


@pytest.mark.parametrize(
    ("text", "options", "shown"),
    [
        ("717 710¹ e", "", "717 710¹ e"),
        ("717 710¹ e", "format=en", "717,710"),
        ("1 234,50", "format=de", "1.234,50"),
        ("12345678", "format=en-IN", "1,23,45,678"),
        ("−2,5", "format=sv|decimals=0", "−3"),
        ("1.234,56", "decimals=1", "1.234,6"),
        ("1 234", "decimals=1", "1 234.0"),
        ("-0.04", "decimals=1", "0.0"),
        ("1.5 million", "show=raw", "1500000"),
        ("Oslo", "format=en", "Oslo"),
        ("1,234", "format=de", "1,234"),
        ("2 500", "show=previous|format=en", "1,000"),
        ("2 500", "show=change", "+1 500"),
        ("999.5", "show=change|format=de", "-0,5"),
        ("5 550 203", "format=en|scale=million|decimals=1", "5.6"),
        ("5 550 203", "format=en|digits=3", "5,550,000"),
        ("9.9960", "digits=3", "10.0"),
        ("5", "digits=3", "5"),
        ("1.5 million", "scale=thousand", "1500"),
        ("0.4490", "scale=percent", "44.90"),
        ("44.9%", "scale=percent", "44.9"),
        ("−0.4", "sign=none", "0.4"),
        ("1 009", "show=percent-change", "+0.9"),
        ("990", "show=percent-change|sign=none|decimals=0", "1"),
        ("5", "show=url", "https://example.org/"),
        ("5", "show=title", "People"),
        ("5", "show=retrieved|format=en-GB", "2 January 2025"),
        ("5", "show=period", "2026K1"),
        ("5", "show=period|format=en", "Q1 2026"),
        ("5", "show=cite", " (People, https://example.org/, released 2025-01-01, retrieved 2025-01-02)"),
    ],
)
def test_options(text, options, shown):
    [call] = find_figures("{{FIGURE:pop|1|%s}}" % options if options else "{{FIGURE:pop|1}}")
    entry = Entry(figure=figure(text, "2026K1", "2026-01-01", "2026-03-31"), previous=figure("1 000"))
    origin = Origin("People", "https://example.org/", released_at=JANUARY, read_at=JANUARY + 86400)
    assert show(entry, origin, call.view) == shown


@pytest.mark.parametrize(
    ("text", "unit", "scale", "shown"),
    [
        ("450 000", "EUR million", "billion", "450"),
        ("450 000", "EUR million", "", "450,000"),
        ("15 144 253", "thousands of dollars", "billion", "15.144253"),
        ("5.6 million", "million", "million", "5.6"),
        ("12.5", "per 1,000", "one", "12.5"),
        ("44.9", "per cent", "percent", "44.9"),
    ],
)
def test_the_sources_own_multiplier_counts(text, unit, scale, shown):
    entry = Entry(figure=figure(text, "", "", "", unit))
    assert show(entry, Origin(), View(format="en", scale=scale)) == shown


def test_a_doubtful_number_is_never_shown_beside_the_authors_scale():
    with pytest.raises(NoNumberError):
        show(Entry(figure=figure("1,234")), Origin(), View(scale="thousand"))


@pytest.mark.parametrize(
    ("written", "scale", "amount", "options"),
    [
        ("5 550 203", "", Amount(Decimal(5550203)), ""),
        ("5,550,203", "", Amount(Decimal(5550203)), "format=en"),
        ("5,550,000", "", Amount(Decimal(5550203)), "format=en|digits=3"),
        ("5,6", "million", Amount(Decimal(5550203)), "format=de|decimals=1|scale=million"),
        ("15.1", "billion", Amount(Decimal(15144253), 3), "format=en|decimals=1|scale=billion"),
        ("44.9", "percent", Amount(Decimal("0.449")), "format=en|decimals=1|scale=percent"),
        ("0.4", "percent", Amount(Decimal("-0.4"), -2), "format=en|sign=none"),
        ("5.7", "million", Amount(Decimal(5550203)), None),
    ],
)
def test_the_view_that_spells_a_number_as_its_author_did(written, scale, amount, options):
    view = view_for(written, amount, "5 550 203", scale)
    assert options == (view and "|".join(map("=".join, view.arguments())))


@given(
    st.decimals(-(10**12), 10**12, places=3),
    st.sampled_from(["en", "de", "fr", "en-IN"]),
    st.sampled_from(["", "thousand", "million"]),
    st.integers(0, 3),
)
def test_any_spelling_is_found_again(number, locale, scale, decimals):
    written = spell(Amount(number), View(format=locale, scale=scale, decimals=decimals))
    assert spell(Amount(number), view_for(written, Amount(number), scale=scale)).split() == written.split()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("pop|1|fromat=en", "did you mean 'format'"),
        ("pop|1|format=xx", "expected a locale"),
        ("pop|1|show=all", "expected one of"),
        ("pop|1|decimals=-1", "expected 0 to 20"),
        ("pop|1|2", "takes one key"),
        ("", "give the name"),
    ],
)
def test_a_malformed_figure_is_refused(store, arguments, message):
    with pytest.raises(DirectiveError, match=f"line 2, column 3: FIGURE: .*{message}"):
        store.put("Page", "\nA {{FIGURE:%s}}" % arguments)


def test_a_named_value_changes_together_with_its_period(store, site):
    url = site.serve("/", "Place,2024,2025\nOslo,99,100\n", type="text/csv")
    store.put("Data", "{{EXTRACT:%s|row=Oslo|column=latest|name=oslo|max-change=5%%}}" % url)
    store.put("Page", "{{FIGURE:oslo}} in {{FIGURE:oslo|show=period}}")
    store.put("Cited", "{{FIGURE:oslo|show=cite}}")
    for later, outcome, text in (
        ("2025\nOslo,100", "updated", "100 in 2025"),
        ("2026\nOslo,100", "updated", "100 in 2026"),
        ("2027\nOslo,500", "tainted: guard", "100 in 2026"),
    ):
        site.serve("/", f"Place,{later}\n", type="text/csv")
        assert (check(store), store.page("Page").text) == (outcome, text)
    assert (causes(store), time.strftime("%Y-%m-%d", time.gmtime()) in store.page("Cited").text) == (
        ["guard"],
        True,
    )
    store.clear("Data", accept=True)
    assert (store.page("Page").text, causes(store)) == ("500 in 2027", [])

    site.serve("/", "Place,2028,Unit\nOslo,501,pairs\n", type="text/csv")
    assert (check(store), store.page("Page").text) == ("tainted: guard", "500 in 2027")
    assert (store.clear("Page"), causes(store, "Data")) == (1, [])

    store.put("Other", "{{EXTRACT:%s|row=Oslo|name=oslo}}" % url)
    assert (causes(store), causes(store, "Other")) == (["bad-directive"], [])
    assert "2 directives are named oslo (Data, Other)" in store.page("Page").text


def test_templates_nest_and_may_come_after_their_callers(store, site):
    url = site.serve("/", "Code,2025\n01,5\n02,{{FIGURE:pop|01}}\n", type="text/csv")
    store.put("Data", "{{EXTRACT:%s|name=pop|key=Code|column=2025}}" % url)
    store.check()
    store.put("Page", "{{town|01}} {{town|02}} {{town}} {{other|01}} <nowiki>{{FIGURE:pop|01}}</nowiki>")
    store.put("Wrong", "{{town|1}}")
    store.put("Template:Town", "[{{count|code={{{1|}}}}}]{{town}}")
    store.put("Template:Other", "Not a figure")
    store.put("Template:Count", "<includeonly>{{FIGURE:pop|{{{code}}}}}</includeonly>")
    assert store.page("Page").text == (
        "[5]{{town}} [{{FIGURE:pop|01}}]{{town}} []{{town}} {{other|01}} <nowiki>{{FIGURE:pop|01}}</nowiki>"
    )
    assert (causes(store), causes(store, "Wrong")) == ([], ["missing-parameter"])


def test_templates_cannot_multiply_without_end():
    templates = {f"Template:T{n}": "{{t%d}}" % (n + 1) * 9 for n in range(15)}
    with pytest.raises(LimitError):
        expand_templates("{{t0}}", templates | {"Template:T15": "x" * 10_000})


@given(
    st.lists(st.sampled_from(["{", "}", "{{", "}}", "|", "[[", "]]", "a", "<!--", "-->", "="])).map("".join)
)
def test_parsing_calls_loses_no_text(text):
    def written(nodes):
        return "".join(text[node.start : node.end] if isinstance(node, Call) else node for node in nodes)

    nodes = parse_calls(text)
    assert (written(nodes), expand_templates(text, {"Template:Unused": ""})) == (text, text)
    for call in all_calls(nodes):
        assert written([call]) == "{" * call.braces + "|".join(map(written, call.parts)) + "}" * call.braces
