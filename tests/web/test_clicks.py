"""Clicks on real documents."""

import re

import lxml.html
import pytest

from taintcrawl.directives.model import Directive
from taintcrawl.web.clicks import Click, clickable_html, clicked_value
from tests.reading.pages import URL, page, values_of
from tests.support.shared import SHARED_DATA

pytestmark = pytest.mark.shared_data


def clicks_on(document, text):
    """On each place where the picker shows the text."""
    for element in lxml.html.fromstring(f"<div>{clickable_html(document, None)}</div>").iterfind(
        ".//*[@data-n]"
    ):
        own = "".join(element.xpath("text()"))
        if re.search(text, own) and (found := re.search(text, whole := element.text_content())):
            click = Click(int(element.get("data-n")), "", len("".join(whole[: found.start()].split())))
            yield found[0], clicked_value(document, Directive(URL), click)


@pytest.mark.parametrize(
    ("name", "text"),
    [("census-12s0324.pdf", r"^[\d,.]+$"), ("phw-local-authorities.pdf", "^256$")],
)
def test_a_pdfs_cells_are_read_by_their_labels(name, text):
    document = page((SHARED_DATA / "files" / name).read_bytes(), "")
    clicks = list(clicks_on(document, text))
    assert clicks
    for shown, (value, found) in clicks:
        assert found[0].directive.names_a_cell
        assert values_of(document, found[0].directive) == [shown] == [value]


@pytest.mark.parametrize(("series", "text"), [("michigan-covid", r"74\.8"), ("minnesota-election", "4,100")])
def test_a_figure_among_words_is_read_alone(series, text):
    paths = sorted((SHARED_DATA / "histories/series" / series).glob("*.html"))
    clicks = [
        (each, *click)
        for each in (page(path.read_bytes()) for path in paths)
        for click in clicks_on(each, text)
    ]
    assert clicks
    for document, shown, (value, found) in clicks:
        assert values_of(document, found[0].directive) == [shown] == [value]
