import json
from pathlib import Path

import pytest

from taintcrawl.quantities import cldr
from taintcrawl.quantities.dates import parse_date
from taintcrawl.quantities.periods import read_period
from tests.tables.reading import read


@pytest.mark.parametrize(
    ("labels", "span"),
    [
        ("2026|'26|2026 [YR2026]|FY26|2026/1-12.|2026年|令和8年|2026M13", "2026-01-01 2026-12-31"),
        (
            "Q1 2026|Q1 26|1Q26|2026K1|2026-Q1|1st quarter 2026|1Q2026|1. kvartal 2026|I 2026|Jan-Mar 2026",
            "2026-01-01 2026-03-31",
        ),
        (
            "2026年第一季度|2026年1-3月期|2026년 1분기|2026年第1四半期|first quarter of 2026",
            "2026-01-01 2026-03-31",
        ),
        (
            "2025M11|2025-11|Nov-25|2025 NOV|11/2025|202511|нояб. 2025|2025年11月|2025년 11월",
            "2025-11-01 2025-11-30",
        ),
        (
            "2026-02-15|15.02.2026|15 February 2026|Feb. 15, 2026|2026年2月15日|2/15/2026",
            "2026-02-15 2026-02-15",
        ),
        ("2026-W02|week 2 2026", "2026-01-05 2026-01-11"),
        ("2025/26|2025-26|2025/2026", "2025-07-01 2026-06-30"),
        ("Nov-Jan 2026|Nov 2025 to Jan 2026", "2025-11-01 2026-01-31"),
    ],
)
def test_spellings_of_a_period(labels, span):
    for label in labels.split("|"):
        assert " ".join(map(str, read_period(label).period)) == span, label


@pytest.mark.parametrize("label", ["2015=100", "Total", "June", "12026", "2,026", "31.02.2026"])
def test_what_is_no_period(label):
    assert read_period(label) is None


@pytest.mark.parametrize(
    ("rows", "value"),
    [
        ("2026K1;3/2025K4;2/2026K2;..", "3"),
        ("2025;Dec;1/2026;Jan;2/2026;Feb;:", "2"),
        ("2025;Nov;1/;Dec;2/2026;Jan;3/;Feb;4", "4"),
        ("2025 Nov;1/Dec;2/2026 Jan;3/Feb;4", "4"),
        ("2025;/Nov;1/Dec;2/2026;/Jan;3/Feb;/Mar;", "3"),
        ("2025;99/2025 Q3;1/2025 Q4;2", "2"),
        ("2010-11;1/2011-12;2/2012-13;3", "3"),
        ("2025;1/2026 (provisional);2/Total;3", "2"),
        ("2025;1/2026;2/Target 2030;3", "2"),
        ("2025;1/Latest;2", "write row=Latest. with the full stop"),
        ("Nov 2025;1/Dec 2025;2/Jan 26;3", 'the year of "Jan 26" is not known'),
        ("2025 Nov;1/Dec;2/Jan;3", 'the year of "Jan" is not known'),
        ("2025 December;1/2026 Smarch;2", "periods of different kinds"),
        ("03-04-2026;1/04-03-2026;2", "can be read in two ways"),
        ("03-04-2026;1/04-03-2026;2/25-01-2026;3", "1"),
        ("Oslo;2025;1/Moss;2025;2/Moss;2026;3", 'row= with one of "Moss", "Oslo"'),
        ("2025;../2026;..", "no period has a value"),
    ],
)
def test_the_latest_row(rows, value):
    lines = rows.split("/")
    found = read("Period;" * lines[0].count(";") + "Value\n" + "\n".join(lines), "row=latest")
    assert found == value if value.isdecimal() else value in found


@pytest.mark.parametrize(
    ("body", "arguments", "value"),
    [
        ("Year,Jan,Feb,Annual\n2025,1,2,9\n2026,3,,\n", "row=latest|column=latest", "3"),
        ("Year,Month,N\n2025,12,1\n2026,1,2\n2026,2,3\n", "row=latest", "3"),
        ("2025,Place,2024\n8,Oslo,7\n", "row=Oslo|column=latest", "8"),
        ("Place,2024,2025\nOslo,7,about 8\n", "row=Oslo|column=latest", "about 8"),
        ("rate,place,date\n4.5,Oslo,2025-03-04\n4,Oslo,2025-01-15\n", "row=Oslo|row=latest", "4.5"),
        (",2024,2025,Change on 2024\nOslo,1,2,9\n", "row=Oslo|column=latest", "2"),
        ("Place,2025,2026 (2015=100)\nOslo,1,2\n", "row=Oslo|column=latest", "2"),
        ("Place,Latest,Previous\nOslo,2,1\n", "row=Oslo|column=Latest.", "2"),
        ("Year,Status,N\n2025,,2\n2026,..,0\n", "row=latest", "2"),
        (",Area 2025,People 2024,People 2025\nOslo,9,1,2\n", "row=Oslo|column=People|column=latest", "2"),
        ("Line,2025,2025,2026,2026\n,3,4,1,2\nOslo,5,6,7,8\n", "row=Oslo|column=latest", "8"),
        (",Pay\nUnit,$\nNo. Obs,2\nSeries ID,A5X\nFeb-2025,7\nMay-2025,8\n", "row=latest|column=A5X", "8"),
    ],
)
def test_periods_in_several_cells(body, arguments, value):
    assert read(body, arguments) == value


@pytest.mark.parametrize("text", ["15 февр. 2026", "2026年2月15日", "2026년 2월 15일", "15 Şubat 2026"])
def test_dates_in_other_scripts(text):
    assert f"{parse_date(text):%F}" == "2026-02-15"


@pytest.mark.parametrize("text", ["15 Smarch 2026", "Smarch 15, 2026", "15 فبراير 2026"])
def test_an_unknown_month_is_not_january(text):
    with pytest.raises(ValueError, match="no date"):
        parse_date(text)


def test_the_stored_names_are_the_cldrs():
    stored = json.loads(Path(cldr.__file__).with_name("calendar_names.json").read_bytes())["months"]
    current = cldr.calendar_names()["months"]
    # A release of the CLDR may respell a few abbreviations.
    assert len(stored.items() ^ current.items()) < 20
