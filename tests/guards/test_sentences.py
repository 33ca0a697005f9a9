"""Figures in running text, which is typed by hand and reworded from one release to the next."""

import pytest

from taintcrawl.authoring.repair import propose_repair
from taintcrawl.authoring.suggestions import suggest_directives
from taintcrawl.directives.model import Directive
from taintcrawl.figures.candidates import figures_like
from taintcrawl.figures.places import Places
from tests.guards.test_identity import directive, entries, labelled, objection
from tests.reading.pages import URL, page, table, values_of

FLOODS = (
    "<p>Yesterday %s homes were flooded in %s districts.<p>This year %s homes were flooded in %s districts."
)
FIRES = "<p>За сутки потушено %s в лесах области."


@pytest.mark.parametrize(
    ("selector", "old", "new", "whole"),
    [
        (r"([\d,]+) trees", "23,410", "24, 806", "24, 806"),
        (r"([\d,]+) trees", "23,410", "24 ,806", "24 ,806"),
        (r"planted (\d+(?:,\d+)*)", "23,410", "24, 806", "24, 806"),
        (r"(\d+) trees", "998", "1, 002", "1, 002"),
        (r"planted (\d+(?:\.\d)?)", "4.5", "4. 6", "4. 6"),
        (r"(\d+) trees", "12", "10-15", "10-15"),
        (r"(-?\d+) trees", "12", "10-15", "10-15"),
        ("//b[1]", "<b>23,410</b>", "<b>24</b><b>,806</b>", "24,806"),
        ("//b[1]", "<b>230</b>", "<b>2</b><b>48</b>", "248"),
    ],
)
def test_a_part_of_a_broken_number_is_held(selector, old, new, whole):
    before, after = (f"<p>We planted {each} trees this year." for each in (old, new))
    assert f"only a part of {whole!r}" in objection(before, after, selector)


def test_a_part_of_a_number_in_a_cell_is_held():
    before, after = labelled("Oslo", "<b>1,410</b>"), labelled("Oslo", "<b>1</b><b>,506</b>")
    assert "only a part of '1,506'" in objection(before, after, "//b[1]")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("On May 3, <b>1,002</b> trees fell.", "On May 4, <b>998</b> trees fell."),
        ("In week 3, <b>1,002</b> trees fell.", "In week 3, <b>998</b> trees fell."),
        ("Trees felled: <b>717</b>", "Trees felled: <b>720</b><sup>1</sup>"),
        ("Trees felled: <b>120</b>", "Trees felled: <b>95</b><sup>1</sup>"),
    ],
)
def test_digits_beside_a_whole_number_are_no_part_of_it(before, after):
    assert objection(f"<p>{before}", f"<p>{after}", "//b") is None


@pytest.mark.parametrize(
    "after",
    [
        FLOODS % (30, 12, 930, "<b>12</b>"),
        "<p>This year 930 homes were flooded in <b>12</b> districts.",
    ],
)
def test_a_slip_to_a_figure_that_is_equal_by_chance_is_held(after):
    assert " at '" in objection(FLOODS % (20, "<b>12</b>", 900, 12), after, "//b")


def test_a_figure_may_be_equal_to_its_neighbour():
    before, after = FLOODS % (20, "<b>12</b>", 900, 12), FLOODS % (30, "<b>12</b>", 930, 12)
    assert objection(before, after, "//b") is None


def test_the_clause_of_the_figure_before_is_no_label():
    before = "<p>Of the bids, 480 were turned down and <b>19</b> were given a grant."
    assert objection(before, "<p><b>75</b> were given a grant.", "//b") is None
    assert objection(before, "<p>Of the bids, <b>20</b> were turned down and 490 were given a grant.", "//b")


def test_a_scale_in_russian_is_a_unit():
    sales = "<p>Выручка компании за год составила %s рублей без учета налогов."
    assert "unit 'million'" in objection(sales % 5, sales % "6 млн", r"составила (\d+)")


def test_a_suggestion_outlasts_the_endings_that_follow_a_number():
    first = FIRES % "21 крупный пожар"
    suggested = suggest_directives(page(first), Directive(URL), "21")[0].directive
    for later in ("3 крупных пожара", "150 крупных пожаров"):
        assert values_of(page(FIRES % later), suggested) == [later.split()[0]]
        assert objection(first, FIRES % later, r"потушено (\d+)") is None


@pytest.mark.parametrize(
    ("old", "new"), [("Пушкин", "Пушкино"), ("число мужчин", "число женщин"), ("niños", "niñas")]
)
def test_an_ending_that_names_the_figure_counts(old, new):
    assert objection(labelled(old, 110), labelled(new, 112), "//tr[2]/td[2]")


@pytest.mark.parametrize(
    ("title", "is_held"), [("Daily (reported 29 April)", False), ("Daily (reported)", True)]
)
def test_a_title_may_say_when_it_was_reported(title, is_held):
    before, after = f"<h2>Daily</h2>{labelled('Oslo', 7)}", f"<h2>{title}</h2>{labelled('Oslo', 900)}"
    assert bool(objection(before, after, "row=Oslo|column=Count")) is is_held


@pytest.mark.parametrize(
    ("selector", "good", "broken", "value"),
    [
        (
            r"Bergen - (\d+)",
            "<p>1. Oslo - 90<p>2. Bergen - 69<p>3. Alta - 4",
            "<p>1. Oslo<p>95<p>2. Bergen<p>80<p>3. Alta<p>5",
            "80",
        ),
        (
            r"(\d+) passed checks",
            entries("9100 cars had checks", "800 passed checks"),
            entries("850 cars had passed checks"),
            "850",
        ),
        (
            r"(\d+) tests have",
            "<p>6000 tests have ended, with 280 tests carried out today.",
            "<p>There have been 11000 tests.",
            "11000",
        ),
        (
            r"(\d+) tests have",
            "<p>6000 tests have ended, with 280 tests carried out today.",
            "<p>We did well, with 700 tests.",
            None,
        ),
    ],
)
def test_repairs(selector, good, broken, value):
    repair = propose_repair(page(good), page(broken), directive(selector), 0)
    assert (repair and repair.values) == (value and (value,))


def test_two_cells_are_not_one_candidate():
    wanted = next(page("<p>Positive: 120").view(Places).showing("120")).figure
    after = page(table("Result|North|South", "Positive|121|100")).view(Places)
    assert "121 100" not in [each.figure.text for each in figures_like(wanted, after)]
