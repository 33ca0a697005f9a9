"""Whatever releases come, a key's figure stays whole and nothing is held in silence."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from taintcrawl.checking.guards import rules_of
from taintcrawl.directives.scan import parse_directive
from taintcrawl.figures.model import Figure
from taintcrawl.figures.releases import Dataset, Doubt, Origin, Release, Row, Withheld
from taintcrawl.figures.settling import settle

DIRECTIVE = parse_directive("{{EXTRACT:http://example.org/|name=pop|key=Code|max-change=10%}}")
RULES = rules_of(DIRECTIVE)
cells = st.sampled_from([None, 100, 100, 101, 105, 200])
releases = st.tuples(
    st.integers(2024, 2026),
    st.sampled_from(["", "", "", "%"]),
    st.dictionaries(st.sampled_from("abcde"), cells),
)


def release_of(year, unit, values):
    days = str(year), f"{year}-01-01", f"{year}-12-31"
    blank = Row("", hold=Withheld(Doubt.BLANK, "it is blank"))
    rows = {key: Row("", Figure(str(n), str(n), *days, unit)) if n else blank for key, n in values.items()}
    return Release(rows, Origin())


@pytest.mark.parametrize(
    ("new", "reason"),
    [
        (Figure("1,240", "1240", "2026", "2026-01-01", "2026-12-31"), "of another length"),
        (Figure("1,234", "1.234", "2026Q1", "2026-01-01", "2026-03-31"), "check the decimal mark"),
    ],
)
def test_a_figure_that_means_something_else_is_held(new, reason):
    old = Figure("1,234", "1234", "2026Q1", "2026-01-01", "2026-03-31")
    dataset = Dataset()
    for figure in (old, new):
        dataset = settle(
            DIRECTIVE, dataset, Release({"a": Row("", figure)}, Origin()), RULES, None
        ).applied_to(dataset)
    assert dataset.entries["a"].figure.number == "1234"
    assert reason in dataset.entries["a"].hold.reason


@given(st.lists(releases, max_size=6))
def test_any_run_of_releases(run):
    dataset = Dataset()
    for year, unit, values in run:
        release = release_of(year, unit, values)
        before, dataset = (
            dataset.entries,
            settle(DIRECTIVE, dataset, release, RULES, None).applied_to(dataset),
        )
        assert dataset.entries.keys() == before.keys() | values.keys()
        for key, entry in dataset.entries.items():
            old, new = before[key].figure if key in before else None, entry.figure
            if entry.hold:
                assert (new, key in dataset.waiting) == (old, True)
                continue
            assert (new.text, new.period, new.unit) == (str(values[key]), str(year), unit)
            if old:
                assert (old.period <= new.period, old.unit) == (True, new.unit)
                assert abs(int(new.text) / int(old.text) - 1) <= 0.1
        # The same release again is no news.
        assert not settle(DIRECTIVE, dataset, release, RULES, None).newly_held
