"""Ignoring a part hides that part for good, and nothing else."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from taintcrawl.authoring.ignoring import covered_by, ignores_for
from taintcrawl.checking.changes.diffs import compare_documents
from taintcrawl.directives.model import Directive
from tests.reading.pages import URL, digest, page
from tests.support.commands import cli
from tests.support.shared import SHARED_DATA
from tests.support.watching import causes, check, watch

WATCH = Directive(URL)
TEXT = "<h1>Fees</h1><p>The fee is 40 euros, and is due within a month.</p>%s<p>Write to us for more.</p>"
NOTICE = "<p>Applications close on Friday for all new members.</p>"


def offered(old, new, number=0):
    return ignores_for(old, new, WATCH, True, compare_documents(old, new, WATCH, True)[number])


@pytest.mark.parametrize(
    ("part", "versions"),
    [
        ("<p>Last updated %s</p>", ["17 March", "18 March", "1 April"]),
        ("<p>Mis à jour le %s par Anne</p>", ["17 mars 2020", "18 mars 2020", "2 janvier 2021"]),
        ("<p>As of %s, 5 have been tested.</p>", ["9am on 17 May", "10am on 18 May", "2:30pm on 3 June"]),
        ("<p>Seen by %s people in 12 towns</p>", ["998", "999", "1 004"]),
        ("<table><tr><td>Visits<td>%s<td>7<tr><td>Fee<td>5<td>7</table>", ["10", "11", "1,200"]),
        ("<p>Outside it is %s</p>", ["sunny", "wet", "cold"]),
        ("<div class=tip>%s</div>", ["Drink water", "Walk to work whenever you can", "Sleep"]),
    ],
)
def test_the_part_stays_hidden_and_all_else_counts(part, versions):
    first, second, third = (TEXT % part % each for each in versions)
    ignores = offered(page(first), page(second))
    assert len({digest(page(each), ignores=ignores) for each in (first, second, third)}) == 1
    reworded = third.replace("within a month", "at once")
    assert digest(page(reworded), ignores=ignores) == digest(
        page(first.replace("within a month", "at once")), ignores=ignores
    )
    for real in (reworded, third.replace("40", "45"), third.replace("</h1>", "</h1>" + NOTICE)):
        assert digest(page(real), ignores=ignores) != digest(page(third), ignores=ignores)


@given(st.lists(st.integers(0, 10**7), min_size=3, max_size=3, unique=True))
def test_an_ignored_figure_leaves_its_neighbour_watched(numbers):
    def version(seen, towns=12):
        return page(f"<p>Seen by {seen:,} people in {towns} towns</p>")

    ignores = offered(version(numbers[0]), version(numbers[1]))
    assert digest(version(numbers[2]), ignores=ignores) == digest(version(numbers[0]), ignores=ignores)
    assert digest(version(numbers[2], 13), ignores=ignores) != digest(version(numbers[0]), ignores=ignores)


def test_a_class_that_other_links_have_is_not_offered():
    links = "".join(
        f"<p>Read <a class=link href=/{at}>part {name}</a> too.</p>" for at, name in enumerate("ABCDEFGH")
    )
    old, new = (page(f"<p><a class=link href=/{to}>{name}</a></p>{links}") for to, name in ("xY", "zW"))
    assert [line for line, _ in covered_by(new, WATCH, True, offered(old, new))] == [
        "W <http://stats.test/z>"
    ]


def test_the_command_shows_all_that_is_covered(site, store):
    watch(store, site.serve("/", TEXT % "<p>Last updated 17 March</p>"))
    site.serve("/", TEXT % "<p>Last updated 18 March</p>")
    check(store)
    assert "All that it covers today:\n  18 March\n" in cli("ignore", "Page", 1).stdout
    site.serve("/", TEXT % "<p>Last updated 2 April</p>")
    assert (check(store), causes(store)) == ("unchanged", [])


@pytest.mark.parametrize("ignore", ["//p[2]", "css:p:nth-of-type(2)", r"(?<=a month\.\n).*"])
@pytest.mark.parametrize("later", [NOTICE, NOTICE + "<p>Updated 9:05</p>"])
def test_an_ignore_that_comes_to_cover_another_part_is_a_taint(site, store, ignore, later):
    watch(store, site.serve("/", TEXT % "<p>Updated 9:00</p>"), f"ignore={ignore}")
    site.serve("/", TEXT % "<p>Updated 9:05</p>")
    assert check(store) == "unchanged"
    site.serve("/", TEXT % later)
    assert check(store) == "tainted: changed"
    assert 'now covers another part, "Applications close' in store.page("Page").taints[0].detail
    assert "Applications close on Friday" in cli("diff", "Page").stdout


@pytest.mark.shared_data
def test_each_passage_of_a_real_change_gets_ignores_that_stay_within_it():
    old, new = (page((SHARED_DATA / f"series/govuk-covid/0{at}.html").read_bytes()) for at in (1, 2))
    for number, passage in enumerate(compare_documents(old, new, WATCH, True)):
        ignores = offered(old, new, number)
        shown = " ".join(piece.text for piece in passage).split()
        assert ignores
        assert {word for _, part in covered_by(new, WATCH, True, ignores) for word in part.split()} <= {
            *shown
        }
