"""What a reader cannot see is no part of a figure, and what a reader does see counts."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from taintcrawl.documents.links import document_links
from taintcrawl.documents.text import seamed_numbers
from tests.documents.files import pdf
from tests.support.watching import check, extract, values
from tests.tables.reading import document, read

UNSEEN_STYLES = [
    "opacity: 0",
    "opacity:0.0 !important; opacity: 1",
    "color: transparent",
    "color: rgba(0, 0, 0, 0)",
    "font-size: 0",
    "position: absolute; left: -9999px",
    "position: absolute; clip: rect(0, 0, 0, 0)",
    "clip-path: inset(50%)",
    "width: 1px; height: 1px; overflow: hidden",
    "/* sort key */ DISPLAY: none",
]
YEARS = "<table>%s<tr><th>Town<th>2025<th>2026<tr><td>Oslo<td>120%s</table>"


@pytest.mark.parametrize("style", UNSEEN_STYLES)
@pytest.mark.parametrize("arguments", ["css:td:last-child", r"Oslo (\d+)", "row=Oslo"])
def test_an_unseen_digit_is_left_out(style, arguments):
    table = "<table><tr><th>Town<th>People<tr><td>Oslo<td>120<span %s>9</span></table>"
    assert read(table % f'style="{style}"', arguments) == "120"
    assert read(f"<style>@layer base {{ .x {{ {style} }} }}</style>" + table % "class=x", arguments) == "120"


@pytest.mark.parametrize(
    ("body", "value"),
    [
        ("<p><span class=sr-only>125</span><span aria-hidden=true>125</span>", "125"),
        ("<p><span class=govuk-visually-hidden>Total: </span>125", "125"),
        ("<p><i class=icon></i><span class=sr-only>Yes</span>", "Yes"),
        ("<p><span style=display:block>121</span><span style=display:block>15</span>", "121 15"),
        ("<style>.n{display:block}</style><p><b class=n>121</b><b class=n>15</b>", "121 15"),
        ("<p><span style='opacity:0;transition:opacity 1s'>125</span>", "125"),
        ("<style>.n{opacity:0}.n.in{opacity:1}</style><p><b class=n>125</b>", "125"),
        ("<style>a::after{content:'}'}.n{display:none}</style><p>12<b class=n>5</b>", "12"),
    ],
)
def test_a_paragraph_as_it_is_seen(body, value):
    assert read(body, "//p") == value


def test_text_for_screen_readers_names_links_rows_and_columns():
    spoken = "<span class=sr-only>%s</span>"
    page = document(f"<p><a href=/a>Table 3{spoken % 'for Oslo'}</a>")
    assert [link.text for link in document_links(page)] == ["Table 3 for Oslo"]
    table = f"<table><tr><th>Town<th>{spoken % 2026}<tr><td>{spoken % 'Oslo'}<td>5{spoken % 'people'}</table>"
    assert read(table, "row=Oslo|column=2026") == "5"


@pytest.mark.parametrize("cell", ["<td><s>130</s>", "<td style=text-decoration:line-through>130"])
def test_a_struck_out_cell_is_held_and_not_passed_over(cell):
    assert read(YEARS % ("", cell), "row=Oslo|column=latest").endswith("it is struck out")


def test_a_collapsed_column_is_no_latest_value():
    columns = "<col span=2><col style=visibility:collapse>"
    assert read(YEARS % (columns, "<td>0"), "row=Oslo|column=latest") == "120"


@pytest.mark.parametrize(
    ("body", "numbers"),
    [
        ("<p>120<span class=x>9</span>", {"1209"}),
        ("<p>120 <span class=x>900</span>", {"120 900"}),
        ("<p>12<span class=cents>.99</span> or <b>5</b> 6", set()),
        ("<p>120<sup>9</sup><p>5<table><tr><td>1<td>200</table>", set()),
    ],
)
def test_digits_from_two_elements_are_known(body, numbers):
    assert seamed_numbers(document(body)) == numbers


@given(st.text("{}();:@'\"\\/*.#x ,", max_size=40))
def test_no_style_sheet_stops_a_page_from_being_read(css):
    assert read(f"<style>{css}</style><p>5", "//p") == "5"


def text(x, y, words, before=""):
    return f"q {before} BT /F1 12 Tf {x} {y} Td ({words}) Tj ET Q "


@pytest.mark.parametrize(
    "unseen",
    [
        text(200, 130, 999, "3 Tr"),
        text(200, 130, 999, "1 g"),
        text(200, 130, 999) + "q 1 g 190 120 60 25 re f Q ",
        text(200, 130, 999, "0 0 10 10 re W n"),
        text(900, 130, 999),
    ],
)
def test_a_pdfs_unseen_text_is_left_out(unseen):
    rows = text(20, 150, "Town") + text(100, 150, 2025) + text(200, 150, 2026) + text(20, 130, "Oslo")
    rows += text(100, 130, 120) + text(20, 110, "Moss") + text(100, 110, 30) + text(200, 110, 31)
    assert read(pdf(drawing=rows + unseen), "row=Oslo|column=latest") == "120"


def test_a_minus_set_apart_in_its_column_is_kept():
    rows = text(20, 150, "Town") + text(200, 150, "Change") + text(20, 130, "Oslo") + text(180, 130, "-")
    rows += text(210, 130, 2.4) + text(20, 110, "Moss") + text(210, 110, 1.5)
    assert read(pdf(drawing=rows), "row=Oslo|column=Change") == "-2.4"


@pytest.mark.parametrize(
    ("body", "arguments", "cause"),
    [
        (b"<p>Total 120<span class=x>%d</span>", "//p", "stand in several elements"),
        (b"<p>Total 120<span class=x>%d</span>", r"Total (\d+)", "stand in several elements"),
        (b"<s><b>12%d</b></s>", "//b", "is struck out"),
        (b"Plan,Fee\nBasic,\xa310%d\nPro,\xa3200\n", "row=Basic", "the charset was guessed"),
    ],
)
def test_a_doubt_holds_the_first_value_and_not_the_next(store, site, body, arguments, cause):
    kind = "text/html" if body.startswith(b"<") else "text/csv"
    assert extract(store, site.serve("/", body % 1, type=kind), arguments) == "tainted: guard"
    assert cause in store.page("Page").taints[0].detail
    store.clear("Page", accept=True)
    site.serve("/", body % 2, type=kind)
    assert check(store) == "updated"
    assert values(store)[0].endswith("2")
