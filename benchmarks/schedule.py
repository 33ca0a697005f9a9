"""How stale values get under every=auto, against a fixed interval that makes as many requests.

A seeded simulation of two years: python -m benchmarks.schedule
"""

import random
from bisect import bisect_left
from collections.abc import Callable
from datetime import UTC, datetime
from statistics import mean

from msgspec.structs import replace

from taintcrawl.checking.schedule import HOUR, next_interval
from taintcrawl.checking.state import State
from taintcrawl.checking.verdict import CHANGES_REMEMBERED

DAY = 24 * HOUR
START = datetime(2024, 1, 1, tzinfo=UTC).timestamp()
END = START + 730 * DAY
SOURCES_OF_EACH_KIND = 100


def daily(chance: random.Random) -> list[float]:
    hour = chance.uniform(1, 23)
    return [START + day * DAY + (hour + chance.uniform(-0.5, 0.5)) * HOUR for day in range(730)]


def weekdays(chance: random.Random) -> list[float]:
    return [moment for day, moment in enumerate(daily(chance)) if day % 7 < 5]


def monthly(chance: random.Random) -> list[float]:
    day, hour = chance.randint(1, 28), chance.randint(6, 16)
    return [datetime(2024 + n // 12, n % 12 + 1, day, hour, tzinfo=UTC).timestamp() for n in range(24)]


def at_random(chance: random.Random) -> list[float]:
    return sorted(chance.uniform(START, END) for _ in range(50))


def never(_: random.Random) -> list[float]:
    return []


def learned_checks(changes: list[float], first: float) -> list[float]:
    checks, state = [first], State(since=first)
    while checks[-1] < END:
        now = checks[-1] + next_interval(None, state, checks[-1])
        if bisect_left(changes, now) > bisect_left(changes, checks[-1]):
            state = replace(state, changes=(*state.changes, now)[-CHANGES_REMEMBERED:])
        checks.append(now)
    return checks


def fixed_checks(interval: float, first: float) -> list[float]:
    return [first + n * interval for n in range(int((END - first) / interval) + 2)]


def delays(changes: list[float], checks: list[float]) -> list[float]:
    """Hours from each change until a check sees it."""
    return [(checks[bisect_left(checks, change)] - change) / HOUR for change in changes]


def compare(*kinds: Callable[[random.Random], list[float]]) -> None:
    chance = random.Random(2024)
    sources = {
        kind.__name__: [(kind(chance), START + chance.uniform(0, HOUR)) for _ in range(SOURCES_OF_EACH_KIND)]
        for kind in kinds
    }
    learned = {name: [learned_checks(*source) for source in group] for name, group in sources.items()}
    interval = (END - START) / mean(len(checks) for group in learned.values() for checks in group)
    print(f"\nThe fixed interval with as many requests: {interval / HOUR:.1f} hours\n")
    print(
        "| source | requests a year, auto | fixed | hours stale per change, auto | fixed |\n"
        "|---|--:|--:|--:|--:|"
    )
    every_delay: tuple[list[float], list[float]] = ([], [])
    for name, group in sources.items():
        auto = [
            d
            for (changes, _), checks in zip(group, learned[name], strict=True)
            for d in delays(changes, checks)
        ]
        fixed = [d for changes, first in group for d in delays(changes, fixed_checks(interval, first))]
        every_delay[0].extend(auto)
        every_delay[1].extend(fixed)
        stale = f"{mean(auto):.1f} | {mean(fixed):.1f}" if auto else "– | –"
        print(f"| {name} | {mean(map(len, learned[name])) / 2:.0f} | {365 * DAY / interval:.0f} | {stale} |")
    requests = f"{365 * DAY / interval:.0f}"
    print(f"| all | {requests} | {requests} | {mean(every_delay[0]):.1f} | {mean(every_delay[1]):.1f} |")


if __name__ == "__main__":
    compare(daily, monthly, never)
    compare(daily, weekdays, monthly, at_random, never)
