import contextlib
import csv
import gzip
import io
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from taintcrawl.documents.model import UnreadableDocumentError
from taintcrawl.documents.parse import parse_document
from taintcrawl.errors import LimitError, MissingExtraError
from tests.documents.files import ods, pdf, xls, xlsx, zipped
from tests.reading.pages import URL, digest, page, values

DOWNLOAD = "application/octet-stream"
CITIES = {"A1": "City", "B1": "People", "A2": "Oslo", "B2": 717710}
LOCKED = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"


@pytest.mark.parametrize(
    ("body", "content_type", "kind"),
    [
        ("<!DOCTYPE html><p>5", "application/pdf", "html"),
        ("<html><p>5", "application/json", "html"),
        ('<?xml version="1.0"?><html><p>5', "text/xml", "html"),
        ('<?xml version="1.0"?><r/>', "text/html", "xml"),
        ("<rss><channel/></rss>", "text/html", "xml"),
        ("<r><v>5</v></r>", DOWNLOAD, "xml"),
        ("<p>5</p>", "", "html"),
        ('{"a": 1}', "text/html", "json"),
        ("[draft] Total 5", "text/plain", "text"),
        ("Total 1,234", "text/plain", "text"),
        ("a,1\nb,2", DOWNLOAD, "csv"),
        ("a;1\nb;2", "application/vnd.ms-excel", "csv"),
        (b"\x00\x01\x02\x03", DOWNLOAD, "bytes"),
        (b"\x89PNG\r\n\x1a\n", "text/html", "bytes"),
        (zipped({"a.txt": "5"}), DOWNLOAD, "zip"),
        (pdf("Total 5"), "text/html", "pdf"),
        (xlsx(CITIES), "text/csv", "spreadsheet"),
        ("", "text/html", "html"),
    ],
    ids=lambda value: value if isinstance(value, str) else "binary",
)
def test_type_comes_from_the_bytes_then_the_header(body, content_type, kind):
    assert page(body, content_type, url="http://stats.test/view.pdf").kind == kind


@pytest.mark.parametrize(
    ("body", "content_type", "selector", "expected"),
    [
        ("\0<b>Tromsø 5</b>", "text/html; charset=utf-88", "//b", ["Tromsø 5"]),
        ("<b>Tromsø</b>".encode("utf-16"), "text/html", "//b", ["Tromsø"]),
        ('<?xml version="1.0" encoding="ISO-8859-1"?><v>Tromsø</v>'.encode("latin-1"), "", "//v", ["Tromsø"]),
        ("<html><body>a</body></html><p>late</p>", "text/html", "//body/p", ["late"]),
        ("a,1\r\nb,2\r\n", DOWNLOAD, r"(?m)^b,(\d+)$", ["2"]),
        ("Men 1,234\nWomen 2,345", "text/plain", r"Men ([\d,]+)", ["1,234"]),
        (gzip.compress(b"<r><v>7</v></r>"), "application/gzip", "//v", ["7"]),
        (gzip.compress(gzip.compress(b"<r><v>7</v></r>")), "text/xml", "//v", ["7"]),
        ('<!DOCTYPE r [<!ENTITY e "7">]><r>&e;</r>', "text/xml", "/r", ["7"]),
        (pdf("Report", "Total 5"), DOWNLOAD, r"Total (\d+)", ["5"]),
        (pdf("The total was", "5 people"), DOWNLOAD, r"total was (\d+)", ["5"]),
        (xlsx(CITIES), DOWNLOAD, '//table[@id="Data"]/tr[td="Oslo"]/td[2]', ["717710"]),
        (xlsx({"B2": "Title", "B4": "a", "C4": 0.1 + 0.2}), DOWNLOAD, "//tr[1]/td", ["a", "0.3"]),
        (ods(), DOWNLOAD, "//td", ["5"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_values_of_each_type(body, content_type, selector, expected):
    assert values(page(body, content_type), selector) == expected


@pytest.mark.parametrize(
    "text",
    [
        'City,Rate\nOslo,"1,5"\nBergen,2\n',
        "\ufeffCity;Rate\r\nOslo;1,5\r\nBergen;2\r\n",
        "City\tRate\rOslo\t1,5\rBergen\t2",
        "sep=|\nCity|Rate\nOslo|1,5\nBergen|2\n",
        "Rates, by city\n\nCity;Rate\n;\nOslo;1,5\nBergen;2\n\nSource: the office\n",
        ";Rates;\n;City;Rate;\n;Oslo; 1,5 ;\n;Bergen;2;\n",
    ],
)
@pytest.mark.parametrize("content_type", ["text/csv", DOWNLOAD])
def test_csv_as_people_save_it(text, content_type):
    assert values(page(text, content_type), "//tr[2]/td") == ["Oslo", "1,5"]


@given(
    st.lists(st.lists(st.text('ab1,;"\n', max_size=4), min_size=2, max_size=2), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
)
def test_csv_round_trip(rows, separator):
    rows = [["Name", "First", "Second"], *(["row", *row] for row in rows)]
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(rows)
    expected = [" ".join(cell.split()) for row in rows for cell in row]
    assert values(page(buffer.getvalue(), "text/csv"), "//td") == expected


def test_a_regenerated_file_is_unchanged():
    assert digest(page(pdf("Total 5", note="a"))) == digest(page(pdf("Total 5", note="b")))
    assert digest(page(pdf("Total 5"))) != digest(page(pdf("Total 6")))
    assert digest(page(xlsx(CITIES, note="a"))) == digest(page(xlsx(CITIES, note="b")))
    assert digest(page(xlsx(CITIES))) != digest(page(xlsx(CITIES | {"B2": 1})))


def test_xls_reads_as_the_same_table_as_xlsx():
    cities = CITIES | {"A3": "Tromsø", "B3": 78745.5}
    assert values(page(xls(cities)), "//tr[td='Tromsø']/td[2]") == ["78745.5"]
    assert digest(page(xls(cities))) == digest(page(xlsx(cities)))


def test_a_pdf_without_text_is_watched_as_a_picture():
    assert digest(page(pdf(drawing="0 0 50 50 re f"))) != digest(page(pdf(drawing="0 0 90 50 re f")))


@pytest.mark.parametrize(
    ("body", "content_type", "cause"),
    [
        (b"%PDF-1.4 and no more", DOWNLOAD, "corrupt PDF"),
        (pdf("x", trailer=LOCKED), DOWNLOAD, "encrypted PDF"),
        (xls(CITIES, encrypted=True), DOWNLOAD, "encrypted spreadsheet: it needs a password"),
        (xls(CITIES)[:1100], DOWNLOAD, "corrupt"),
        (xlsx(CITIES)[:200], DOWNLOAD, "corrupt spreadsheet"),
        (ods(manifest="<manifest:encryption-data/>"), DOWNLOAD, "encrypted"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + "EncryptedPackage".encode("utf-16-le"), DOWNLOAD, "encrypted"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1cut short", DOWNLOAD, "corrupt"),
        (gzip.compress(b"<r>5</r>" * 99)[:-12], DOWNLOAD, "corrupt gzip"),
        ("<r><v>5", "text/xml", "corrupt XML"),
        ('{"a": ', "application/json", "corrupt JSON"),
        ("[" * 500 + "]" * 500, "application/json", "nested"),
        ("<div>" * 3000 + "5", "text/html", "corrupt HTML"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_an_unreadable_file_names_its_cause(body, content_type, cause):
    with pytest.raises(UnreadableDocumentError, match=cause):
        page(body, content_type)


@pytest.mark.parametrize(
    "body",
    [
        gzip.compress(b"0" * 200_000),
        xlsx(CITIES, note="0" * 500_000),
        xlsx({"A1": 1, "XFD1048576": 2}),
        ods(16_000),
    ],
    ids=["gzip", "zip", "sparse xlsx", "repeated ods"],
)
def test_a_bomb_is_refused(body):
    with pytest.raises(LimitError, match="TAINTCRAWL_MAX_RESPONSE_BYTES"):
        parse_document(body, DOWNLOAD, URL, max_bytes=100_000)


def test_xml_reads_no_external_entity(tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("classified")
    with pytest.raises(UnreadableDocumentError) as refusal:
        page(f'<!DOCTYPE r [<!ENTITY e SYSTEM "{secret.as_uri()}">]><r>&e;</r>', "text/xml")
    assert "classified" not in str(refusal.value)


def test_entities_cannot_multiply():
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
    with pytest.raises(UnreadableDocumentError, match="amplification"):
        page(f'<!DOCTYPE r [<!ENTITY e0 "ha">{entities}]><r>&e9;</r>', "text/xml")


@pytest.mark.parametrize(
    ("module", "body"), [("pypdfium2", pdf("x")), ("python_calamine", ods())], ids=["pdf", "ods"]
)
def test_a_missing_extra_is_named(monkeypatch, module, body):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingExtraError, match="documents"):
        page(body)


_PIECES = [
    b"<",
    b">",
    b"</html>",
    b"<a href='",
    b"<td>",
    b"<pre>",
    b"<sup>1",
    b"&#0;",
    b"&#1;",
    b"&#2;",
    b'"',
    b"{",
    b"[",
    b",",
    b"\n",
]


@given(
    st.lists(st.sampled_from(_PIECES) | st.binary(max_size=4), max_size=20).map(b"".join),
    st.sampled_from(["text/html", "text/xml", "text/csv", "application/json", "text/plain", ""]),
)
def test_any_bytes_are_digested_or_refused(body, content_type):
    with contextlib.suppress(UnreadableDocumentError):
        assert digest(page(body, content_type)) == digest(page(body, content_type))
