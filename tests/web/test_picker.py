"""The picker and the evidence in Chromium, judged by what a user sees."""

import pytest
from playwright.sync_api import expect

from tests.documents.files import zipped
from tests.support.watching import causes, values
from tests.tables.test_as_seen import drawn
from tests.web.test_tasks import add_as, aside, start_picking, table

pytestmark = [pytest.mark.services, pytest.mark.parametrize("any_store", ["sqlite"], indirect=True)]


def release(total, *rows):
    lines = [("Town", "Cases", "Tests"), *rows]
    cells = [
        (20 + 120 * at, 150 - 16 * row, 10, text)
        for row, line in enumerate(lines)
        for at, text in enumerate(line)
    ]
    return drawn((20, 185, 10, f"So far {total} people have recovered."), *cells)


def test_a_pdf_is_picked_by_its_labels_and_read_through_its_releases(page, store, site):
    url = site.serve(
        "/", release(70, ("Bergen", 240, 900), ("Oslo", 256, 800), ("Vik", 31, 700)), type="application/pdf"
    )
    for title, clicked in (("Cases", "td:text-is('256')"), ("Recovered", "p:has-text('So far')")):
        start_picking(page, url).locator(clicked).click()
        page.get_by_text("Keep this value").wait_for()
        add_as(page, title)
        page.locator("a.value").wait_for()
    assert "row=Oslo|column=Cases" in store.page("Cases").wikitext
    for total, *rows in (
        (75, ("Oslo", 260, 810), ("Vik", 33, 710)),
        (81, ("Asker", 12, 100), ("Bergen", 250, 910), ("Oslo", 271, 820)),
    ):
        site.serve("/", release(total, *rows), type="application/pdf")
        aside(store.check)
        oslo = next(str(row[1]) for row in rows if row[0] == "Oslo")
        assert (values(store, "Cases"), values(store, "Recovered")) == ([oslo], [str(total)])
        assert causes(store, "Cases") == []


def test_a_typed_value_in_several_cells_must_be_chosen(page, store, site):
    start_picking(page, site.serve("/", table(("Bergen", 500), ("Oslo", 500))))
    page.get_by_label("The value as the page shows it").fill("500")
    add_as(page, "Oslo")
    expect(page.get_by_role("alert")).to_contain_text("stands in several places")
    expect(page.locator("[name=directive]:checked")).to_have_count(0)
    page.locator("#choices > label", has_text="row=Oslo").click()
    add_as(page, "Oslo")
    expect(page.locator("a.value")).to_have_text("500")
    assert "row=Oslo" in store.page("Oslo").wikitext


@pytest.mark.parametrize(
    ("body", "value"),
    [
        ("<p>The median age is <b>74.8 years</b> among them.", "74.8"),
        ("<p><b>COVID-19 has been found in 4,100 of the homes</b>", "4,100"),
        ("<p>The list was <b>updated on 17 March 2020</b>", "17 March 2020"),
    ],
)
def test_a_click_takes_the_figure_and_not_its_sentence(page, site, body, value):
    start_picking(page, site.serve("/", body)).locator("b").click()
    expect(page.locator("#choices .good")).to_have_text(f"Reads {value}")


def test_a_member_of_a_zip_file_is_opened(page, store, site):
    members = {"towns.csv": "Town,People\nOslo,717\nVik,3\n", "notes.txt": "About the towns"}
    frame = start_picking(page, site.serve("/", zipped(members), type="application/zip"))
    frame.get_by_text("towns.csv").click()
    frame.get_by_text("717").click()
    page.get_by_text("Keep this value").wait_for()
    add_as(page, "Oslo")
    expect(page.locator("a.value")).to_have_text("717")
    assert "file=towns.csv" in store.page("Oslo").wikitext


def test_after_an_edit_old_evidence_and_the_chart_keep_to_their_figure(page, store, site):
    for row, bergen, oslo in ((1, 500, 500), (1, 510, 520), (2, 510, 520), (2, 511, 530)):
        url = site.serve("/", table(("Bergen", bergen), ("Oslo", oslo)))
        store.put("Town", "{{EXTRACT:%s|//tbody/tr[%d]/td[2]}}" % (url, row))
        aside(store.check)
    page.goto("/pages/Town")
    expect(page.locator(".chart circle")).to_have_count(2)
    page.goto("/readings/1")
    expect(page.frame_locator("iframe").locator("tr:has([data-marked])")).to_contain_text("Bergen")


def test_the_marked_cell_of_a_wide_sheet_is_in_view(page, store, site):
    years = range(1990, 2026)
    body = f"Town,{','.join(map(str, years))}\nOslo,{','.join(str(year * 100_000) for year in years)}\n"
    store.put("Oslo", "{{EXTRACT:%s|row=Oslo|column=2020}}" % site.serve("/", body, type="text/csv"))
    aside(store.check)
    page.goto("/readings/1")
    page.locator("iframe").scroll_into_view_if_needed()
    for shown in ("[data-marked]", "th:text-is('Oslo')"):
        expect(page.frame_locator("iframe").locator(shown)).to_be_in_viewport()


def test_a_watch_is_said_to_be_added_only_if_it_is(page, store, site):
    url = site.serve("/", "<p>Text")
    store.put("Quoted", "<nowiki>{{TAINT:%s}}</nowiki>" % url)
    store.put("Unclosed", "Text <!-- a note")
    for title, role, said in (
        ("Quoted", "status", "The watch is added."),
        ("Quoted", "status", "already has this watch"),
        ("Unclosed", "alert", "ends inside a comment"),
    ):
        start_picking(page, url)
        add_as(page, title)
        expect(page.get_by_role(role).first).to_contain_text(said)
    assert causes(store, "Quoted") == ["new"]


def test_back_after_a_failed_save_keeps_the_text_and_its_revision(page, store):
    store.put("Page", "First")
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/edit/Page")
    page.fill("textarea", "Mine")
    store.put("Page", "Theirs")
    for _ in range(2):
        page.get_by_role("button", name="Save").click()
        page.get_by_text("Not saved").wait_for()
        page.go_back()
        expect(page.locator("textarea")).to_have_value("Mine")
    assert store.page("Page").wikitext == "Theirs"
