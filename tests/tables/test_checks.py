import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from taintcrawl.checking.extraction import read_again
from taintcrawl.checking.guards import guard_values
from taintcrawl.checking.model import Extraction
from taintcrawl.web.snapshot import harmless_html
from tests.documents.files import zipped
from tests.support.commands import cli, cli_json
from tests.support.watching import check, detail, extract, values
from tests.tables.reading import directive, document, extraction

PEOPLE = "People\nCountry,2024,2025\nSudan,10,11\nSouth Sudan,11,21\n"


def test_latest_moves_on_and_never_back(site, store):
    url = site.serve("/", PEOPLE, type="text/csv")
    assert extract(store, url, "row=Sudan", "column=latest") == "updated"
    site.serve("/", "Country,2026,2025\nChad,1,2\nSudan,12,11\n", type="text/csv")
    assert (check(store), list(values(store))) == ("updated", ["12"])
    site.serve("/", PEOPLE, type="text/csv")
    assert "gone back from '2026' to '2025'" in detail(store)
    assert list(values(store)) == ["12"]


@pytest.mark.parametrize(
    ("body", "unit"),
    [
        ("Place,2026 (t)\nOslo,5", "t"),
        ("Catch\nUnit: barrels\n\nPlace,2026\nOslo,5", "barrels"),
        ("Place,2026\nOslo,5\n\nFigures in thousands.", "Figures in thousands."),
        ("Place,UNIT_MEASURE,UNIT_MULT,OBS_VALUE\nOslo,NOK,6,5", "NOK × 10^6"),
        (
            '{"id": ["Place"], "size": [1], "value": [5], "dimension": {"Place": {"category":'
            '{"index": ["Oslo"], "unit": {"Oslo": {"base": "NOK", "multiplier": 3}}}}}}',
            "NOK × 10^3",
        ),
    ],
)
def test_where_a_unit_is_found(body, unit):
    assert extraction(body, "row=Oslo").cell.unit == unit


def test_another_unit_or_length_of_period_is_held(site, store):
    extract(
        store,
        site.serve("/", "Place,2026Q1\nOslo,5\n\nUnit: t", type="text/csv"),
        "row=Oslo",
        "column=latest",
    )
    for period, unit, reason in (
        ("2026Q2", "kg", "the unit 'kg', not 't'"),
        ("2026", "t", "of another length"),
    ):
        site.serve("/", f"Place,{period}\nOslo,6\n\nUnit: {unit}", type="text/csv")
        assert reason in detail(store)
    store.clear("Page", accept=True)
    assert (check(store), list(values(store))) == ("unchanged", ["6"])


def test_a_label_that_only_holds_the_words_does_not_take_over(site, store):
    assert extract(store, site.serve("/", PEOPLE, type="text/csv"), "row=Sudan", "column=2025") == "updated"
    site.serve("/", PEOPLE.replace("\nSudan", "\nChad"), type="text/csv")
    assert "has the row 'South Sudan', not 'Sudan'" in detail(store)


def test_tables_shows_what_to_type(site):
    url = site.serve("/", zipped({"people_20260101.csv": PEOPLE, "notes.txt": "Notes"}), type=None)
    shown = cli("tables", url).stdout
    assert all(
        line in shown for line in ("file=people_*.csv", "table=People", "column=2025", "row=Sudan    10  11")
    )
    assert cli_json("tables", url)[0]["rows"][1] == {"labels": ["South Sudan"], "values": ["11", "21"]}
    assert "no table" in cli("tables", site.serve("/none", "<p>Words"), status=None).output


def test_suggest_prefers_labels(site):
    found = cli_json("suggest", site.serve("/", PEOPLE, type="text/csv"), "21")
    assert [each["selector"] for each in found[:2]] == [
        "row=South Sudan|column=latest",
        "row=South Sudan|column=2025",
    ]


def test_evidence_marks_that_very_cell():
    page = "<table><tr><td><th>2024<th>2025<tr><td>Sudan<td>11<td>11<tr><td>Chad<td>11<td>5</table>"
    for body, before in ((page, "Chad</td>"), (PEOPLE.replace("South Sudan", "<Chad>"), "&lt;Chad&gt;</th>")):
        found = extraction(body, "row=Chad|column=2024")
        shown = harmless_html(document(body), found.items, found.cell)
        assert shown.count("data-marked") == 1
        assert shown.partition("data-marked")[0].rpartition("<td")[0].endswith(before)


def test_a_value_that_an_upgrade_would_shift_is_held(site, store, tmp_path):
    url = site.serve("/", "<p>Total 5")
    assert extract(store, url, r"Total (\d+)") == "updated"
    with closing(sqlite3.connect(tmp_path / "store.db")) as connection, connection:
        earlier = "json_set(state, '$.rules', 1, '$.values.items', json_array('41'))"
        connection.execute(f"UPDATE directives SET state = {earlier}")
    assert "since the upgrade" in detail(store)


def test_values_that_todays_rules_do_not_give_are_outdated():
    page, wanted = document("<p>450 <sup>2</sup>"), directive("//p")
    assert not read_again(page, wanted, Extraction(("450 ²",))).is_outdated
    assert read_again(page, wanted, stored := Extraction(("450 2",))).is_outdated
    assert "upgrade" in guard_values(wanted, replace(stored, is_outdated=True), Extraction(("450 ²",)))
