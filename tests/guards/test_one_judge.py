"""One table of cases, judged as a value and as a dataset. The invented words are in no list of ours."""

import asyncio
import hashlib
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from taintcrawl.checking import stages
from taintcrawl.checking.datasets import settle_check
from taintcrawl.checking.state import Hop, State, StoredDirective
from taintcrawl.checking.verdict import as_judged, judge
from taintcrawl.config import Config
from taintcrawl.directives.scan import parse_directive
from taintcrawl.documents.parse import parse_document
from taintcrawl.figures.releases import Dataset

URL = "http://stats.test/t"
TOWNS = {"Alta": 52_300, "Bodø": 81_410, "Cork": 23_770, "Derry": 140_960}


def release(
    title="Vornik", years=(2022, 2023, 2024), *, scale=1, last=None, own=None, heading=None, more=None
):
    """Alta is the figure. `last` changes every town's newest figure, and `own` Alta's row."""
    rows = [["Town", *map(str, years)]]
    rows[0][-1] = heading or rows[0][-1]
    for town, size in TOWNS.items():
        figures = [round((size + 310 * (year - 2024)) * scale) for year in years]
        figures[-1] = figures[-1] if last is None else last(figures[-1])
        rows.append([town, *map(str, own(figures) if own and town == "Alta" else figures)])
    for row, text in zip(rows, more or (), strict=False):
        row.append(text)
    return title, rows


def later(title="Vornik", **changes):
    return release(title, (2022, 2023, 2024, 2025), **changes)


def alone(title, year=2024, **changes):
    return release(title, (year,), **changes)


def ending(*figures):
    return lambda row: [*row[: -len(figures)], *figures]


def small(*figures):
    return release(years=range(2022, 2022 + len(figures)), own=lambda _: figures)


FIRST = release()
CASES = {
    # Witnesses
    "a new year": (FIRST, later(), None),
    "history at 0.61": (FIRST, later(scale=0.61), "0.61 times"),
    "history at 1,000": (FIRST, later(scale=1000), "1e+03 times"),
    "history in another currency": (FIRST, later(scale=1.09), "1.09 times"),
    "one key redefined": (FIRST, later(own=lambda row: [round(each * 1.6) for each in row]), "1.6 times"),
    "history revised by 1 %": (FIRST, later(scale=1.01), None),
    "a title reworded over the same history": (FIRST, later("Plesna dorvik"), None),
    # Governing words
    "crore to lakh": (release("Vornik (crore)"), later("Vornik (lakh)"), "unit"),
    "a new base": (release("Vornik, 2015=100"), later("Vornik, 2020=100"), "unit"),
    "thousands to thousand": (release("Vornik (thousands)"), later("Vornik (thousand)"), None),
    "an unknown word replaced": (alone("Vornik, zelt"), alone("Vornik, krun", 2025), "krun"),
    "an unknown word added": (alone("Vornik"), alone("Vornik tisku", 2025), "tisku"),
    "a known remark added": (alone("Vornik"), alone("Vornik (provisional)", 2025), None),
    "a year to date": (FIRST, later(heading="2025 YTD"), "YTD"),
    "another index": (alone("FTSE 100"), alone("FTSE 350", 2025), "FTSE 350"),
    "a live remark": (alone("All (including 65 visitors)"), alone("All (including 70 visitors)", 2025), None),
    # The move
    "to zero": (FIRST, later(own=ending(0)), "too far"),
    "to a code": (FIRST, later(own=ending(-666666666)), "-666666666"),
    "two figures run together": (FIRST, later(own=ending(5230052390)), "too far"),
    "to zero, with no history": (alone("Vornik"), alone("Vornik", 2025, own=ending(0)), "too far"),
    "all to zero": (FIRST, later(last=lambda _: 0), "zero"),
    "all by a power of ten": (alone("Vornik"), alone("Vornik", 2025, scale=0.1), "0.1 times"),
    "growth by a third": (FIRST, later(own=ending(69_700)), None),
    "a count to 0": (small(2, 4, 3), small(2, 4, 3, 0), None),
    "a count to 15": (small(2, 4, 3), small(2, 4, 3, 15), None),
    "a rate changes its sign": (small(1.2, 1.3, 1.1), small(1.2, 1.3, 1.1, -0.4), None),
    "a code on a first check": (None, small(14.25, 14.31, -99.99, -99.99), "-99.99"),
    # The whole series
    "a period that cannot be read": (FIRST, later(heading="2O25"), "goes on with '2O25'"),
    "a period in unknown words": (FIRST, later(heading="Lomer xxv"), "goes on with"),
    "a period far ahead": (FIRST, later(heading="2125"), "far ahead"),
    "a column of changes": (FIRST, release(more=["Change", "310", "310", "310", "310"]), None),
    "a column of changes in unknown words": (
        FIRST,
        release(more=["Zmelk", "0.6", "0.4", "1.3", "0.2"]),
        None,
    ),
}


def as_csv(title, rows):
    return "\n".join([f'"{title}"', "", *(";".join(row) for row in rows), ""]), "text/csv; charset=utf-8"


def as_html(title, rows):
    lines = (
        "".join(f"<{'td' if at else 'th'}>{escape(each)}" for each in row) for at, row in enumerate(rows)
    )
    return f"<table><caption>{title}</caption><tr>{'<tr>'.join(lines)}</table>", "text/html; charset=utf-8"


def as_long_csv(title, rows):
    (_, *periods), *towns = rows
    lines = [[town, *pair] for town, *figures in towns for pair in zip(periods, figures, strict=True)]
    return as_csv(title, [["Town", "Year", "Value"], *lines])


class Source:
    """The stages that a crawl runs, on releases in memory."""

    config = Config()

    def __init__(self, arguments):
        directive = parse_directive("{{EXTRACT:%s|%s}}" % (URL, arguments))
        self.stored, self.dataset = StoredDirective(0, 0, "", "", directive, State()), Dataset()
        self.documents = {}

    async def run(self, function, hops, *arguments):
        return function(*(self.documents[hop.snapshot] for hop in hops), *arguments)

    def objection(self, text, content_type):
        hop = Hop(URL, hashlib.sha256(text.encode()).hexdigest(), content_type)
        self.documents = {hop.snapshot: parse_document(text.encode(), content_type, URL)} | self.documents
        check = stages.Check(self.stored, hops=[hop])
        asyncio.run(stages.read(check, self))
        if check.release:
            self.dataset = settle_check(check, self.dataset).applied_to(self.dataset)
        verdict = judge(check.stored, check.observation(), 0)
        self.stored = replace(check.stored, state=verdict.state)
        if check.release:
            return (hold := self.dataset.entries["Alta"].hold) and hold.reason
        return (failure := as_judged(check.observation(), verdict).failure) and failure.detail


def verdict(arguments, write, before, after):
    source = Source(arguments)
    if before:
        assert source.objection(*write(*before)) is None
    return source.objection(*write(*after))


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("reader", ["row=Alta", "name=towns|key=Town"])
@pytest.mark.parametrize(
    ("write", "latest"),
    [(as_csv, "column=latest"), (as_html, "column=latest"), (as_long_csv, "row=latest|column=Value")],
)
def test_a_value_and_a_dataset_get_the_same_verdict(case, reader, write, latest):
    before, after, reason = CASES[case]
    if write is as_long_csv and "column of changes" in case:
        after = FIRST[0], [[*row[:-1]] for row in after[1]]
    found = verdict(f"{reader}|{latest}", write, before, after)
    assert reason in (found or "") if reason else found is None


@pytest.mark.parametrize("case", [case for case in CASES if "period" not in case and "column" not in case])
@pytest.mark.parametrize(
    ("write", "path"), [(as_html, "//tr[2]/td[last()]"), (as_csv, r"Alta;(?:[^\n]*;)?([-\d.]+)\n")]
)
def test_a_path_gets_it_too(case, write, path):
    before, after, reason = CASES[case]
    assert bool(verdict(path, write, before, after)) == bool(reason)


@pytest.mark.parametrize("reader", ["row=Alta", "name=towns|key=Town"])
@pytest.mark.parametrize(("year", "reason"), [(2025, None), (2023, "gone back")])
def test_a_title_dates_its_figures(reader, year, reason):
    before, after = (alone(f"Vornik in {each}", each, heading="People") for each in (2024, year))
    found = verdict(f"{reader}|column=People", as_csv, before, after)
    assert reason in found if reason else found is None


@pytest.mark.parametrize("reader", ["row=Alta", "name=towns|key=Town"])
@pytest.mark.parametrize(("limit", "is_held"), [("10%", True), ("100000%", False)])
def test_max_change_sets_the_bound(reader, limit, is_held):
    after = later(own=ending(9_000_000))
    assert bool(verdict(f"{reader}|column=latest|max-change={limit}", as_csv, FIRST, after)) is is_held


def series(factor, *years):
    records = (f'{{"year": "{year}", "v": {round((5000 + year % 100 * 37) * factor)}}}' for year in years)
    return f'{{"data": [{", ".join(records)}]}}', "application/json"


@pytest.mark.parametrize(("factor", "is_held"), [(1, False), (1.01, False), (0.61, True), (7.46, True)])
def test_records_have_witnesses(factor, is_held):
    source = Source("json:data[-1].v")
    source.objection(*series(1, 2022, 2023, 2024))
    assert bool(source.objection(*series(factor, 2022, 2023, 2024, 2025))) is is_held


@given(st.floats(0.001, 0.9) | st.floats(1.1, 5000), st.sampled_from(["row=Alta", "name=towns|key=Town"]))
def test_any_rescaled_history_is_held(factor, reader):
    assert verdict(f"{reader}|column=latest", as_csv, FIRST, later(scale=factor))
