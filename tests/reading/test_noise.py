import pytest

from taintcrawl.authoring.noise import find_noise
from taintcrawl.directives.model import Directive
from tests.reading.pages import URL, digest, page

TEASERS = ["Wheat harvest up", "New trade tables", "Census opens", "Meet the office"]


def fetch(template, number, figure=5):
    text = template.replace("§", str(number + 11)).replace("¤", str(figure)).replace("¶", TEASERS[number])
    return page(text, "")


@pytest.mark.parametrize(
    "template",
    [
        '<p>Total ¤</p><span id="clock">12:00:§</span>',
        "<p>Total ¤. Viewed § times.",
        "<p>Viewed § times. Total ¤. Served in 0.§ s",
        '<p>Total ¤</p><div class="teaser"><a href="/§">¶</a></div>',
        '<p><a href="/report-¤?x=§">Report</a>',
        "<h1>Prices</h1><table><tr><td>Total<td>¤<tr><td>Visitors<td>§</table>",
        '{"at": "12:00:§", "rows": [{"v": ¤, "age": §}, {"v": 1, "age": 1§}]}',
        '<r made="§"><built>12:00:§</built><v>¤</v></r>',
        "Generated 12:00:§\nTotal ¤",
    ],
)
def test_proposals_hide_the_noise_and_nothing_else(template):
    noise = find_noise([fetch(template, number) for number in range(3)], Directive(URL), True)
    ignores = tuple(part.selector for part in noise)
    assert all(len(part.samples) == 3 for part in noise)
    assert len({digest(fetch(template, number), ignores=ignores) for number in range(4)}) == 1
    assert digest(fetch(template, 0), ignores=ignores) != digest(
        fetch(template, 1, figure=6), ignores=ignores
    )


def test_a_clock_is_ignored_with_its_date():
    template = "<p>Total ¤<p>Generated on 25 December 2026 12:00:§ by the office"
    ignores = tuple(
        part.selector for part in find_noise([fetch(template, n) for n in range(3)], Directive(URL), True)
    )
    next_year = template.replace("25 December 2026", "1 January 2027")
    assert digest(fetch(template, 0), ignores=ignores) == digest(fetch(next_year, 1), ignores=ignores)


def test_a_single_change_is_not_noise():
    documents = [
        page(f"<p>Total {figure}<script>{number}</script>") for number, figure in enumerate((5, 5, 6))
    ]
    assert find_noise(documents, Directive(URL), True) == []
