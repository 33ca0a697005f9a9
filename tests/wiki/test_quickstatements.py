import time

import pytest

from taintcrawl.wiki.units import wikidata_unit
from tests.support.commands import cli

CASES = [
    ("5 550 203", "", "5550203"),
    ("−0,3", "", "-0.3"),
    ("1.5 million", "", "1500000"),
    ("0301", "", '"0301"'),
    ("Oslo", "", '"Oslo"'),
    ("1 May 2026", "|expect=date", "+2026-05-01T00:00:00Z/11"),
    ("2026-05-01", "|expect=date", "+2026-05-01T00:00:00Z/11"),
    ("May 2026", "|expect=date", "+2026-05-01T00:00:00Z/10"),
    ("€5 million", "", "5000000U4916"),
    ("US$5 million", "", "5000000U4917"),
    ("2.5%", "", "2.5U11229"),
    ("$5 million", "", None),
    ("(2024)", "", None),
    ("1,234", "|decimal=.", "1234"),
    ("1,234", "", None),
    ('a"||Q1|P1|"b', "", None),
    ("1</b><b>2", "", None),
    ("n/a", "|expect=number", None),
]


def test_values_are_typed_and_referenced_or_left_out(site, store):
    for number, (text, option, _) in enumerate(CASES, 1):
        url = site.serve(f"/{number}", f"<b>{text}</b>")
        store.put(f"P{number}", "{{EXTRACT:%s|//b|item=Q%d|property=P1082%s}}" % (url, number, option))
    store.put("Plain", "{{EXTRACT:%s|//b}}" % site.url("/1"))
    store.check()
    result, today = cli("wiki", "quickstatements"), time.strftime("%Y-%m-%d", time.gmtime())
    assert result.stdout.splitlines() == [
        f'Q{number}\tP1082\t{value}\tS854\t"{site.url(f"/{number}")}"\tS813\t+{today}T00:00:00Z/11'
        for number, (_, _, value) in enumerate(CASES, 1)
        if value
    ]
    assert result.stderr.count("left out") == 6
    assert "could be 1.234 or 1234" in result.stderr
    assert "\t5000000U4917\t" in cli("wiki", "quickstatements", "--unit", "$=Q4917").stdout.splitlines()[11]


@pytest.mark.parametrize(
    ("period", "qualifiers"),
    [
        ("2025", "P585 +2025-01-01T00:00:00Z/9"),
        ("2025M11", "P585 +2025-11-01T00:00:00Z/10"),
        (
            "2025Q2",
            "P585 +2025-01-01T00:00:00Z/9 P580 +2025-04-01T00:00:00Z/11 P582 +2025-06-30T00:00:00Z/11",
        ),
    ],
)
def test_a_dataset_is_exported_by_a_mapping(site, store, tmp_path, period, qualifiers):
    rows = f"0301,{period},1.5,EUR million\n1103,{period},..,EUR million\n4601,{period},2,EUR million\n"
    url = site.serve("/", "Code,Period,Value,Unit\n" + rows, type="text/csv")
    store.put("Data", "{{EXTRACT:%s|name=gdp|key=Code|row=latest|property=P2131}}" % url)
    store.check()
    items = tmp_path / "items.csv"
    items.write_text(
        "\ufeffitem;code\r\nhttp://www.wikidata.org/entity/Q585;0301\r\nQ2;1103\r\n\r\nQ3;301\r\n"
    )
    command = ("wiki", "quickstatements", "--dataset", "gdp", "--items", items)
    assert "multiplied by 1,000,000: confirm" in cli(*command).stderr
    result = cli(*command, "--unit", "EUR million=Q4916")
    [line] = result.stdout.splitlines()
    assert line.split("\t")[:-4] == ["Q585", "P2131", "1500000U4916", *qualifiers.split()]
    assert ("it is held" in result.stderr, "leading zero" in result.stderr) == (True, True)


@pytest.mark.parametrize(
    ("unit", "power"),
    [("thousands", 3), ("£ million", 6), ("1 000 persons", 3), ("per 1,000", 0), ("2000", 0)],
)
def test_a_unit_may_scale_its_figure(unit, power):
    assert wikidata_unit(unit, {unit: "Q1"}) == ("Q1", power)


def test_an_unchanged_figure_in_a_new_year_is_not_merged_into_the_old_statement(site, store, tmp_path):
    url = site.serve("/", "Code,2024,2025\n0301,500,500\n1103,70,71\n", type="text/csv")
    store.put("Data", "{{EXTRACT:%s|name=pop|key=Code|column=latest|property=P1082}}" % url)
    store.check()
    (tmp_path / "items.csv").write_text("0301,Q1\n1103,Q2\n")
    result = cli("wiki", "quickstatements", "--dataset", "pop", "--items", tmp_path / "items.csv")
    assert [line[:11] for line in result.stdout.splitlines()] == ["Q2\tP1082\t71"]
    assert "Q1: left out: the statement for 2024 has that value" in result.stderr
