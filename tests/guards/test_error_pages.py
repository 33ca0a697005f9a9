from itertools import pairwise

import pytest

from taintcrawl.checking.extraction import extract
from taintcrawl.checking.guards import guard_values
from taintcrawl.directives.model import Directive
from taintcrawl.documents.error_pages import replaced_by_error_page
from tests.reading.pages import page
from tests.support.shared import SHARED_DATA

MENU = "<nav>" + "<a href=/topic>Topic</a>" * 300 + "</nav><footer>Statistics Examplia</footer>"
SHORT = "<h1>Population</h1><p>Total 5"
LONG = SHORT + "".join(
    f"<p>Residents of the {side} are counted where they sleep most nights." * 3
    for side in ("north", "south", "coast")
)


@pytest.mark.parametrize(
    ("good", "new"),
    [
        (SHORT, "<h1>We'll be back in 30 minutes</h1>"),
        (SHORT + MENU, "<h1>Oops! That page is not here (404)</h1>" + MENU),
        (SHORT, "<p>Wegen Wartungsarbeiten ist die Seite bis 18 Uhr gesperrt."),
        (SHORT, "<h1>Cookies on this site</h1><p>We use 3 cookies."),
        (LONG + MENU, "<p>ただいま 2 時間の点検中です" + MENU),
    ],
)
def test_a_notice_in_place_of_the_content_is_an_error_page(good, new):
    assert "error page" in replaced_by_error_page(page(good), page(new))


def test_a_web_page_in_place_of_data_is_an_error_page():
    wanted = Directive("http://x/", extracts=(r"(\d+)\b(?!,)\s*$",))
    good, wall = page("a,1\nb,2", "text/csv"), page("<html><p>Reference 88")
    assert "CSV" in guard_values(wanted, *(extract(each, wanted, 10) for each in (good, wall)))


@pytest.mark.parametrize(
    ("good", "new"),
    [
        (SHORT, SHORT.replace("5", "6") + "<p>The site is down for maintenance next week. Sorry!"),
        ("<b>Oslo</b>", "<b>Bergen</b>"),
        ("<p>Cookie sales fell to 5", "<p>Cookie sales rose to 6"),
        (LONG, SHORT.replace("5", "6")),
        (LONG, LONG.replace("Residents", "People")),
    ],
)
def test_a_new_release_is_not(good, new):
    assert replaced_by_error_page(page(good), page(new)) is None


@pytest.mark.shared_data
def test_no_saved_version_stands_in_for_the_one_before():
    series = [path.name for path in (SHARED_DATA / "series").iterdir() if path.is_dir()]
    for name in series:
        versions = [page(path.read_bytes()) for path in sorted((SHARED_DATA / "series" / name).iterdir())]
        assert {replaced_by_error_page(*pair) for pair in pairwise(versions)} == {None}
