from hypothesis import given
from hypothesis import strategies as st

from taintcrawl.checking.schedule import HOUR, LONGEST, SHORTEST, next_interval
from taintcrawl.checking.state import State

DAY = 24 * HOUR
times = st.floats(1, 1000 * DAY)


@given(st.lists(times, max_size=8), times, times, st.integers(0, 5000))
def test_auto_stays_within_its_bounds_even_if_the_clock_jumps(changes, since, now, failures):
    state = State(since=since, changes=tuple(sorted(changes)), failures=failures)
    assert SHORTEST <= next_interval(None, state, now) <= LONGEST


def test_a_busy_source_is_checked_more_often_than_a_quiet_one():
    busy = State(since=1, changes=tuple(day * DAY for day in (90, 90.2, 92, 92.5, 95)))
    assert next_interval(None, busy, 96 * DAY) < DAY < next_interval(None, State(since=1), 96 * DAY)


def test_a_monthly_source_is_watched_round_its_release_day():
    monthly = State(since=1, changes=(30 * DAY, 61 * DAY, 91 * DAY))
    assert next_interval(None, monthly, 100 * DAY) > 8 * next_interval(None, monthly, 121 * DAY)


def test_errors_back_off():
    intervals = [next_interval(None, State(since=1, failures=n), 2) for n in (1, 2, 3)]
    assert intervals == [2 * HOUR, 4 * HOUR, 8 * HOUR]
    assert next_interval(600, State(failures=3), 2) == 600
