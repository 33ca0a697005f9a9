"""A source that may have been cut short."""

import pytest

from tests.steps.test_post_and_forms import serve_pages
from tests.support.watching import check, detail, extract, values

TOWNS = "Town,People\nAlta,21000\nOslo,%s"


def serve_without_length(site, body):
    def send(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/csv\r\n\r\n" + body.encode())

    return site.serve("/t.csv", raw=send)


@pytest.mark.parametrize("reader", ["row=Oslo", r"Oslo,(\d+)", "name=pop|key=Town"])
def test_a_file_of_no_length_that_ends_inside_a_figure_is_held(site, store, reader):
    extract(store, serve_without_length(site, TOWNS % "724290\n"), reader)
    serve_without_length(site, TOWNS % "73150")
    assert "ends inside a figure" in detail(store)
    serve_without_length(site, TOWNS % "731500\n")
    assert check(store) == "updated"


def test_a_file_of_a_stated_length_may_lose_its_last_line_break(site, store):
    extract(store, site.serve("/t.csv", TOWNS % "724290\n", type="text/csv"), "row=Oslo")
    site.serve("/t.csv", TOWNS % "731500", type="text/csv")
    assert (check(store), values(store)) == ("updated", ["731500"])


def test_a_list_that_ends_earlier_is_held(site, store):
    extract(store, serve_pages(site, "AB", "CD", "EF"), "pages=Next", "xpath:count(//td)")
    site.serve("/2", "<table><tr><td>C<td>D</table>")
    assert "on page 2, where there were 3 pages" in detail(store)
