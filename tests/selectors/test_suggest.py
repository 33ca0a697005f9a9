import pytest

from taintcrawl.authoring.suggestions import suggest_directives
from taintcrawl.directives.model import Directive
from tests.documents.files import pdf
from tests.reading.pages import URL, page, suggested, table, values_of
from tests.support.commands import cli_json
from tests.support.watching import extract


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
    found = suggested(document, value)
    assert all(values_of(document, each) == [value] for each in found)
    assert values_of(page(after, ""), found[0]) == [expected]


@pytest.mark.parametrize("value", ["", "5", "999"])
def test_no_suggestion_for_a_value_that_is_not_there(value):
    assert suggested(page("<p>Total 15 or 5.7"), value) == []


def test_no_suggestion_quotes_another_live_figure():
    cards = "<div><div>Recovered %s</div><div><b>%s</b> Deaths</div></div>"
    for each in suggested(page(cards % ("4,210", 77)), "77"):
        assert values_of(page(cards % ("5,000", 83)), each) == ["83"]


def test_equal_values_are_told_apart_and_attributes_come_last():
    body = "<table border=1 data-n=1><tr><th>City<th>Deaths<tr><td>Oslo<td>1<tr><td>Alta<td>1</table>"
    found = suggest_directives(page(body), Directive(URL), "1")
    assert [each.context for each in found[:2]] == ["Oslo · Deaths", "Alta · Deaths"]
    assert not any("@" in selector for each in found for selector in each.directive.extracts)


def test_stored_versions_rank_the_suggestions(site, store):
    body = '<p>Policy rate <b id="%s">%s</b>'
    url = site.serve("/", body % ("old", 4))
    extract(store, url, "//b")
    site.serve("/", body % ("new", 5))
    found = cli_json("suggest", url, "5")
    assert found[0]["versions"] == {"read": 1, "stored": 1}
    assert next(each for each in found if each["selector"] == "css:#new")["versions"]["read"] == 0


def test_near_picks_one_of_many_equal_values():
    body = table("City|Deaths", *(f"Town {chr(65 + at) * 3}|1" for at in range(20)))
    (best, *_) = suggest_directives(page(body), Directive(URL), "1", "town ttt")
    assert best.directive.rows == ("Town TTT",)


def test_a_value_is_found_before_a_line_or_cell_of_three_digits():
    document = page("<p>Deaths 77</p><div>640 active</div>" + table("City|Homes|People", "Alta|77|210"))
    contexts = {each.context for each in suggest_directives(document, Directive(URL), "77")}
    assert contexts == {"Deaths [77]", "Alta · Homes"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "<tr><td>5<td>Students ill<tr><td>41<td>Staff ill",
            "<tr><td>8<td>Students ill<tr><td>50<td>Staff ill",
        ),
        (
            "<tr><td>School<td>Ill<tr><td>East<td>1-5 cases<tr><td>West<td>41<tr><td>North<td>1-5 cases",
            "<tr><td>School<td>Ill<tr><td>East<td>12<tr><td>West<td>50<tr><td>North<td>9",
        ),
        (
            "<tr><th>School<th>Ill<tr><td>All schools. (updated 10/29/2021)<td>41<tr><td>West<td>3",
            "<tr><th>School<th>Ill<tr><td>All schools. (updated 11/19/2021)<td>50<tr><td>West<td>3",
        ),
    ],
)
def test_a_cell_is_named_by_nothing_that_is_live(before, after):
    best = suggested(page(f"<table>{before}</table>"), "41")[0]
    assert values_of(page(f"<table>{after}</table>"), best) == ["50"]
