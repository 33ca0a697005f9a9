from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from taintcrawl.quantities.dates import parse_date
from taintcrawl.quantities.succession import is_later, moved_on

PERIODS = [
    ("Figures 2025", "Figures 2026"),
    ("2024/25", "2025/26"),
    ("Q3", "Q4"),
    ("Q4", "Q1"),
    ("Q4 2025", "Q1 2026"),
    ("H1", "H2"),
    ("FY25", "FY26"),
    ("2025K3", "2025K4"),
    ("2025M12", "2026M01"),
    ("3. kvartal 2025", "4. kvartal 2025"),
    ("1st quarter", "2nd quarter"),
    ("Fourth quarter of 2025", "First quarter of 2026"),
    ("III 2025", "IV 2025"),
    ("Week 52", "Week 1"),
    ("May", "June"),
    ("Dec", "Jan"),
    ("Dec 2025", "Jan 2026"),
    ("Jan 2025", "Dec 2025"),
    ("Dec-25", "Jan-26"),
    ("März 2026", "April 2026"),
    ("août 2025", "septembre 2025"),
    ("Friday 31 May 2024", "Saturday 1 June 2024"),
    ("May 30, 2024", "May 31, 2024"),
    ("31/12/2025", "01/01/2026"),
    ("31.01.26", "01.02.26"),
    ("01/31/2026", "02/01/2026"),
    ("12/2025", "01/2026"),
    ("20251231", "20260101"),
    ("Population 1 January 2025", "Population 1 January 2026"),
]


@pytest.mark.parametrize(("old", "new"), PERIODS)
def test_periods_move_one_way(old, new):
    assert (moved_on(old, new), is_later(new, old)) == (True, True)
    assert (moved_on(new, old), is_later(old, new), is_later(old, old)) == (False, False, False)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Region 1", "Region 2"),
        ("Region 1 2025", "Region 2 2025"),
        ("15-24 years", "25-34 years"),
        ("Report 9", "Report 10"),
        ("http://a/2025/dec/r%201", "http://a/2026/jan/r%202"),
        ("v1.9.10", "v1.10.0"),
    ],
)
def test_a_later_number_is_no_period(old, new):
    assert (is_later(new, old), moved_on(old, new)) == (True, False)


@pytest.mark.parametrize(("old", "new"), [("Oslo 2025", "Bergen 2026"), ("2025", "2026 forecast"), ("", "1")])
def test_other_words_are_another_thing(old, new):
    assert (is_later(new, old), moved_on(old, new)) == (False, False)


def test_the_year_may_stand_only_beside_january():
    assert moved_on("Dec", "2026 Jan")
    assert moved_on("2026 Jan", "Feb")


days = st.dates(date(1990, 1, 1), date(2060, 1, 1))
layouts = st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d %B %Y", "%b %d, %Y", "%Y/%m/%d", "%A %d %b %Y"])


@given(days, st.integers(1, 800), layouts)
def test_written_dates(day, step, layout):
    old, new = day.strftime(layout), (day + timedelta(step)).strftime(layout)
    assert (moved_on(old, new), moved_on(new, old)) == (True, False)
    assert parse_date(f"Released: {old}.").date() == day


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Release date:1 December 2017", "2017-12-01"),
        ("May 2026", "2026-05-01"),
        ("Q3 2025", "2025-07-01"),
        ("2. kvartal 2025", "2025-04-01"),
        ("2025M11", "2025-11-01"),
        ("2025", "2025-01-01"),
        ("Figures for May 2026, published 10th June 2026", "2026-06-10"),
        ("1er février 2024", "2024-02-01"),
        ("5 de marzo de 2024", "2024-03-05"),
        ("Stand: 01.02.2024 10:30", "2024-02-01"),
        ("13/02/2024", "2024-02-13"),
        ("02/13/24", "2024-02-13"),
        ("02/02/2024", "2024-02-02"),
        ("31-May-13", "2013-05-31"),
        ("2024年3月5日", "2024-03-05"),
        ("2024-03-05T10:00:00+01:00", "2024-03-05T09:00"),
        ("Tue, 05 Mar 2024 10:00:00 GMT", "2024-03-05T10:00"),
        ("1709632800", "2024-03-05T10:00"),
    ],
)
def test_dates(text, expected):
    assert parse_date(text) == datetime.fromisoformat(expected).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("01/02/2024", "2 January 2024 or 1 February 2024"),
        ("Released 1 May 2024, next 1 June 2024", "ambiguous"),
        ("31 February 2024", "no date"),
        ("3 days ago", "no date"),
        ("5 May", "no date"),
        ("2019.5", "no date"),
        ("", "no date"),
    ],
)
def test_dates_are_not_guessed(text, reason):
    with pytest.raises(ValueError, match=reason):
        parse_date(text)


def test_a_weekday_is_a_period():
    assert moved_on("Friday", "Monday")
