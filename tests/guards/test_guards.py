from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from taintcrawl.checking.guards import guard_values
from taintcrawl.checking.model import Extraction
from taintcrawl.directives.scan import parse_directive
from taintcrawl.quantities.numbers import read_number
from tests.reading.pages import extract, page, table


def directive(options=""):
    return parse_directive("{{EXTRACT:http://example.org/|//td" + (options and "|") + options + "}}")


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("5 550 203", "5550203"),
        ("5\u202f550\u00a0203¹", "5550203"),
        ("5 550 2031)", "5550203"),
        ("1.234,5", "1234.5"),
        ("1,234.5 [1]", "1234.5"),
        ("1'234.5 (p)", "1234.5"),
        ("12,34,567", "1234567"),
        ("−0,3*", "-0.3"),
        ("0.125", "0.125"),
        ("12 %", "12"),
        ("4.5 p", "4.5"),
        ("-$5.5 million", "-5500000"),
        ("(12.5)", "-12.5"),
        ("1.5e3", "1500"),
        ("1,234", "1234 1.234"),
        *(
            (text, "")
            for text in ("", "..", "-", "n/a", "1 2", "1.2.3", "2025-01", "Oslo", "Error 404", "MAY 2026")
        ),
    ],
)
def test_numbers(text, values):
    assert set(read_number(text).values()) == set(map(Decimal, values.split()))


@given(st.decimals(-(10**12), 10**12, places=2), st.sampled_from([",.", ".,", " ,", " .", "'."]))
def test_any_notation_reads_back(number, marks):
    assert set(read_number(f"{number:,}".translate(str.maketrans(",.", marks))).values()) == {number}


@pytest.mark.parametrize(
    ("options", "old", "new", "reason"),
    [
        ("", ["5"], ["500*"], None),
        ("", ["Oslo"], ["5"], None),
        ("", ["a", "5"], ["b", ".."], "item 2 was the number '5'"),
        ("", ["5 km"], ["n/a"], "was the number"),
        ("", ["5 km"], ["about 6 km"], None),
        ("count=1", ["5"], [""], "was the number"),
        (r"expect=(\d+|none)", ["5"], ["none"], None),
        (r"expect=\d+", None, ["Error 404"], "does not match"),
        ("expect=^O", None, ["Oslo"], None),
        ("expect=number", None, ["1,234"], None),
        ("expect=number", None, ["1", "x"], "item 2 is 'x', which is not a number"),
        ("expect=date", None, ["01/02/2024", "May 2026"], None),
        ("expect=date", None, ["soon"], "not a date"),
        ("count=2", None, ["1"], "count=2, but the list has 1"),
        ("max-change=10%", None, ["1"], None),
        ("max-change=10%", ["1.0"], ["1.1"], None),
        ("max-change=10%", ["100"], ["89"], "11.0%"),
        ("max-change=10%", ["0"], ["1"], "from zero"),
        ("max-change=10%", ["1,234"], ["1,250"], None),
        ("max-change=10%", ["1,234"], ["1,240.5"], None),
        ("max-change=10%", ["1,5"], ["1.5"], None),
        ("max-change=10%", ["1,234"], ["2,468"], "100.0%"),
        ("max-change=10%", ["1.234"], ["1,234"], "ambiguous"),
        ("max-change=10%", ["999"], ["1,002"], "ambiguous"),
        ("max-change=10%", ["999", "0.5"], ["1,002", "0.5"], None),
        ("max-change=10%", ["Week 1", "12 kg"], ["Week 2", "13 kg"], None),
        ("max-change=10%", ["12 kg"], ["120 kg"], "900.0%"),
        ("max-change=10%", ["low"], ["high"], "none is a number"),
    ],
)
def test_guards(options, old, new, reason):
    found = guard_values(directive(options), old and Extraction(tuple(old)), Extraction(tuple(new)))
    assert found is None if reason is None else reason in found


@pytest.mark.parametrize(
    ("old", "new", "held"),
    [
        ("May 2026", "June 2026", False),
        ("2025", "2026 (provisional)", False),
        ("2025p", "2026*", False),
        ("2025", "20261", False),
        ("Q3 2025¹", "Q4 2025", False),
        ("Oslo", "OSLO [2]", False),
        ("Oslo 1)", "Oslo2", False),
        ("Oslo", "Bergen", True),
        ("Zone1", "Zone2", True),
        ("Region 1", "Region 2", True),
        ("Price (EUR)", "Price (USD)", True),
        ("Change", "Change %", True),
        ("2026", "2025", True),
        ("Total", "", True),
    ],
)
@pytest.mark.parametrize("axis", ["row", "column"])
def test_positional_cells(old, new, held, axis):
    before, after = (
        page(
            table("Place|Size", f"{label}|{item}")
            if axis == "row"
            else table(f"Place|{label}", f"Here|{item}")
        )
        for item, label in (("1", old), ("2", new))
    )
    wanted = parse_directive("{{EXTRACT:http://example.org/|//tr[2]/td[2]}}")
    reason = guard_values(wanted, *(extract(each, wanted, 10) for each in (before, after)))
    assert bool(reason) == held, reason


@pytest.mark.parametrize(
    ("old", "held"),
    [
        (None, True),
        (Extraction(("a",)), True),
        (Extraction(("b",)), False),
        (Extraction(("a",), wall="a wall"), False),
    ],
)
def test_walls(old, held):
    reason = guard_values(directive(), old, Extraction(("b",), wall="a wall"))
    assert reason == ("the page looks like a wall" if held else None)
