import pytest

from taintcrawl.authoring.repair import propose_repair
from taintcrawl.directives.model import Directive
from taintcrawl.steps.follow import follow_link
from tests.reading.pages import URL, page, table, values_of

CITIES = table("City|People|Area", "Oslo|717|454", "Bergen|291|465")


@pytest.mark.parametrize(
    ("good", "selector", "broken", "expected"),
    [
        (CITIES, "//tr[2]/td[2]", table("City|People|Area", "Alta|21|3849", "Oslo|720|454"), ["720"]),
        (CITIES, "//tr[2]/td[2]", table("City|Code|People", "Oslo|301|720"), ["720"]),
        (CITIES, "//tr[2]/td[2]", table("City|People|Area", "Alta|717|454"), None),
        (CITIES, "//tr[2]/td[2]", table("City|Code|Area", "Oslo|301|454"), None),
        ('<p>Policy rate <b id="a">4.5</b>', "css:#a", "<div>Policy rate <i>4.25</i></div>", ["4.25"]),
        ('<p>Total: <b id="a">5123</b>', "css:#a", '<p>Total: <b id="b">5123</b>', ["5123"]),
        ('<b id="a">5123</b>', "css:#a", '<b id="b">5123</b>', ["5123"]),
        ("<dl><dt>Population<dd>5 550</dl>", "//dd", "<table><tr><th>Population<td>5 600</table>", ["5 600"]),
        ("<p>Total 5", r"Total (\d+)", "<p>Total: 6", ["6"]),
        (
            "<p>A total of 28,652 people in Scotland have been tested.",
            r"total of ([\d,]+) people",
            "<p>So far 30,100 persons in Scotland have been tested.",
            ["30,100"],
        ),
        ("<p>Male deaths 5", r"^Male deaths (\d+)", "<p>Female deaths 7", None),
        ("<p>Total 5", r"Total (\d+)", "<p>Call us on 555", None),
        ("<p>Total 5", r"Total (\d+)", "<h1>Page not found</h1><p>Total: 404", None),
        ("<ul id=a><li>x1<li>y2</ul>", "css:#a li", "<ol id=b><li>x1<li>y2</ol>", ["x1", "y2"]),
        ('{"a": {"total": 55}}', "json:a.total", '{"data": {"total": 66}}', ["66"]),
    ],
)
def test_repair_of_an_extract(good, selector, broken, expected):
    repaired = propose_repair(page(good), page(broken), Directive(URL, extracts=(selector,)), 0)
    assert (repaired and values_of(page(broken), repaired.directive)) == expected
    assert not repaired or list(repaired.values) == expected


@pytest.mark.parametrize(
    ("broken", "expected"),
    [
        ('<a href="/2025">Statistics for 2025</a>', "/2025"),
        ('<a href="/new">Key figures for 2026</a>', "/new"),
        ('<a href="/2025">Data 2025</a><a href="/2026">Data 2026</a>', "/2026"),
        ('<a href="/jobs">Vacancies 2026</a>', None),
    ],
)
def test_repair_of_a_follow(broken, expected):
    about = '<a href="/about">About</a>'
    good = page(about + '<a href="/2025">Key figures 2025</a>')
    repaired = propose_repair(good, page(about + broken), Directive(URL, follows=(r"figures \d{4}",)), 0)
    followed = repaired and follow_link(page(about + broken), repaired.directive.follows[0]).link.url
    assert followed == (expected and f"http://stats.test{expected}")
