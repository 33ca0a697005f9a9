import pytest

from taintcrawl.selectors.suggest import suggest_selectors
from tests.documents.files import pdf
from tests.reading.pages import page, table, values


@pytest.mark.parametrize(
    ("before", "value", "after", "expected"),
    [
        (
            table("City|People", "Oslo|717 710", "Bergen|291 940"),
            "717 710",
            table("City|Area|People", "Alta|3|21 000", "Oslo|454|720 000"),
            "720 000",
        ),
        ('<p>Rate <b id="rate">4.5</b>', "4.5", '<b>1</b><div><i id="rate">4.25</i></div>', "4.25"),
        (
            "<dl><dt>Area<dd>7<dt>Mayor<dd>Ann Berg</dl>",
            "Ann Berg",
            "<dl><dt>Mayor<dd>Bo Li<dt>Area<dd>7</dl>",
            "Bo Li",
        ),
        (
            "<p>In May 2025 there were 950 farms.",
            "950",
            "<p>News<p>In June 2026 there were 1,020 farms.",
            "1,020",
        ),
        ('<span data-rate="4.5">Rate</span>', "4.5", '<span>x</span><span data-rate="4">Rate</span>', "4"),
        (
            '{"d": [{"c": "NO", "v": 5.5}, {"c": "SE", "v": 10}]}',
            "5.5",
            '{"d": [{"c": "DK", "v": 6}, {"c": "NO", "v": 7}]}',
            "7",
        ),
        (
            '<r><o c="NO" v="55"/><o c="SE" v="10"/></r>',
            "55",
            '<r><o c="DK" v="6"/><o c="NO" v="7"/></r>',
            "7",
        ),
        (
            '<r xmlns="urn:d"><o><c>NO</c><v>5</v></o><o><c>SE</c><v>9</v></o></r>',
            "5",
            "<r><o/><o><c>NO</c><v>7</v></o></r>",
            "7",
        ),
        ("City,People\nOslo,717\nAlta,21", "717", "City;People\nAlta;22\nOslo;720", "720"),
        (pdf("Report", "Total exports 55 tonnes"), "55", pdf("Total exports 61 tonnes"), "61"),
    ],
    ids=["table", "id", "list", "sentence", "attribute", "json", "xml attribute", "xml field", "csv", "pdf"],
)
def test_the_best_suggestion_survives_the_next_release(before, value, after, expected):
    document = page(before, "")
    selectors = suggest_selectors(document, value)
    assert all(values(document, selector) == [value] for selector in selectors)
    assert values(page(after, ""), selectors[0]) == [expected]


@pytest.mark.parametrize("value", ["", "5", "999"])
def test_no_suggestion_for_a_value_that_is_not_there(value):
    assert suggest_selectors(page("<p>Total 15 or 5.2"), value) == []
