"""Labels that can only be read beside their neighbours."""

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from taintcrawl.documents.tables.lookup import Query, find_cell
from taintcrawl.documents.tables.positioned import grids_on_page, joined_across_pages
from taintcrawl.documents.tables.words import Word
from taintcrawl.quantities.series import spelt_out
from tests.tables.reading import document, read
from tests.tables.test_as_seen import drawn


@pytest.mark.parametrize(
    ("heading", "labels", "last_day"),
    [
        ("Year", "2021 22 23", "2023-12-31"),
        ("Month", "Dec-48 Dec-49 Dec-75 Dec-00 Dec-25", "2025-12-31"),
        ("Month", " ".join(f"Dec-{year % 100:02}" for year in range(1913, 2026)), "2025-12-31"),
        ("Quarter", "2022/4 2023/1 2023/2", "2023-06-30"),
        ("年", "平成29年 30年 令和元年 2年", "2020-12-31"),
        ("ปี", "2566 2567", "2024-12-31"),
        ("年", "民國112年 113年", "2024-12-31"),
    ],
)
def test_the_last_row_is_the_latest(heading, labels, last_day):
    rows = "".join(f"{label},{500 + number}\n" for number, label in enumerate(labels.split(), 1))
    found = find_cell(document(f"{heading},People\n{rows}"), Query(("latest",), ("People",)))
    assert (found.cell.text, found.period.last.isoformat()) == (str(500 + len(labels.split())), last_day)


@given(st.integers(1902, 2040), st.integers(2, 30), st.sampled_from([1, 5, -1]))
def test_shortened_years_are_spelt_out(start, count, step):
    years = [str(year) for year in range(start, start + step * count, step) if year < 2100]
    assume("01" not in (year[2:] for year in years))  # it may be January
    assert spelt_out([years[0], *(year[2:] for year in years[1:])]) == years


@given(st.lists(st.text("0123456789年元平成/.-T ", max_size=7), max_size=6))
def test_any_labels_give_one_text_each(labels):
    assert len(spelt_out(labels, ["Quarter"])) == len(labels)


def test_codes_that_look_like_periods_are_labels():
    body = "Region,Year,People\nI,2025,1\nII,2024,2\nII,2025,3\nIII,2025,4\n"
    assert find_cell(document(body), Query(("II", "latest"))).period.frequency == 5


def test_a_number_after_a_label_is_a_mark_if_a_footnote_has_it():
    body = 'Group,2025\nFood 1,5\nAll but food,6\n\nFootnotes:\n1,"With soft drinks."\n'
    assert read(body, "row=Food") == "5"


def test_a_unit_under_the_first_period_is_that_of_all():
    body = "Group,2024,2025\n,2002=100,\nFood,5,6\n"
    assert find_cell(document(body), Query(("Food",), ("latest",))).cell.unit == "2002=100"


def test_stars_that_fill_a_cell_are_no_value():
    body = "Year   Jan  Feb  Mar\n2024    45   44   58\n2025    61   52*****\n"
    assert read(body, "row=latest|column=latest", "text/plain") == "52"


def test_a_heading_is_centred_over_the_columns_that_it_tells_apart():
    lowest = [(20, "State"), (80, "Permit"), (130, "Hand"), (180, "Long"), (230, "Misc"), (280, "Hand")]
    lowest += [(330, "Long")]
    texts = [(180, 170, 8, "Pawn"), (305, 170, 8, "Rent"), *((x, 155, 8, text) for x, text in lowest)]
    for y, state in ((140, "Ohio"), (125, "Utah")):
        texts += [(20, y, 8, state), *((x + 5, y, 8, x + y) for x, _ in lowest[1:])]
    assert read(drawn(*texts), "row=Ohio|column=Pawn|column=Hand") == "270"
    assert read(drawn(*texts), "row=Ohio|column=Rent|column=Long") == "470"


def test_comment_lines_are_no_headings():
    body = "# Use of the data, and\n# whom to write to, by mail\nyear,month,mean\n2025,11,4.1\n2025,12,4.2\n"
    assert find_cell(document(body), Query(("latest",), ("mean",))).written_period == "2025 12"


def test_months_under_mm_below_a_sentence_about_a_mark():
    lines = ["Missing data (more than 2 days missing in a month) is marked by  ---", "   yyyy  mm   tmax"]
    lines += [f"   2025  {month:>2}   {month + 10}.5" for month in range(1, 13)]
    assert read("\n".join(lines), "row=latest|column=tmax", "text/plain") == "22.5"


def test_a_series_in_the_columns_of_a_newspaper():
    body = "Year,Price,Year,Price\n2020,1.5,2023,4.5\n2021,2.5,2024,5.5\n2022,3.5,,\n"
    assert (read(body, "row=latest|column=Price"), read(body, "row=2021|column=Price")) == ("5.5", "2.5")


def test_a_table_goes_on_over_a_page_break():
    def page(*rows):
        cells = ((row, *cell) for row, line in enumerate(rows) for cell in enumerate(line.split(",")))
        words = [Word(text, 100 * at, 100 * at + 40, 14 * row, 10) for row, at, text in cells]
        return grids_on_page(words, "page")

    first, second = page("Town,People", "Oslo,5", "Moss,6"), page("Vik,7", "Nes,8")
    joined, other = joined_across_pages([first, second, page("Town,Cars", "Oslo,1", "Moss,2")])
    assert ([row[0] for row in joined.rows], len(other.rows)) == (["Town", "Oslo", "Moss", "Vik", "Nes"], 3)
