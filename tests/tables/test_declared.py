"""Formats that declare their structure, in which nothing is guessed."""

import json
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from taintcrawl.documents.links import document_links
from taintcrawl.documents.tables.lookup import Query, find_cell
from tests.documents.files import zipped
from tests.tables.reading import document, read
from tests.tables.test_as_seen import workbook

HEAD = "STRUCTURE,STRUCTURE_ID,ACTION,REF_AREA,MEASURE,TIME_PERIOD,OBS_VALUE,OBS_STATUS\n"
ML = '<m:Data xmlns:m="urn:m">%s</m:Data>'
SERIES = '<m:DataSet %s><Series GEO="MAR" SECTOR="S1">%s</Series></m:DataSet>'
OBS = '<Obs TIME_PERIOD="%s" OBS_VALUE="%s"/>'
PX = """CHARSET="ANSI";\nMATRIX="pop";\nTITLE="People";\nUNITS="thousands";\nSTUB="place";\nHEADING="year";
VALUES("place")=%s;\nVALUES("year")=%s;\nTIMEVAL("year")=TLIST(A1);\nDATA=\n%s;"""
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def sdmx_csv(*rows):
    return HEAD + "".join(f"dataflow,A:B(1),{row}\n" for row in rows)


def sdmx_json(*datasets, attributes=None, measures=None):
    dimensions = [
        {"id": "GEO", "values": [{"id": "MAR"}]},
        {"id": "TIME_PERIOD", "values": [{"id": "2024"}, {"id": "2025"}]},
    ]
    structure = {"dimensions": {"observation": dimensions}, "attributes": attributes, "measures": measures}
    return json.dumps({"data": {"structures": [structure], "dataSets": datasets}})


def latest(body, *rows):
    found = find_cell(document(body), Query((*rows, "latest")))
    return found.cell.text, found.period.first.isoformat(), found.period.last.isoformat(), found.cell.unit


BOTH_YEARS = {"observations": {"0:0": [1], "0:1": [2]}}
IN_2024, IN_2025 = ("1", "2024-01-01", "2024-12-31", ""), ("2", "2025-01-01", "2025-12-31", "")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (sdmx_csv("I,MAR,M3,2024,1,A", "I,MAR,M3,2025,2,A"), IN_2025),
        (sdmx_csv("I,MAR,M3,2024,1,A", "I,MAR,M3,2025,0,M"), IN_2024),
        (sdmx_csv("I,MAR,M3,2024,1,A", "I,MAR,M3,2025,2,A", "D,MAR,M3,2025,,"), IN_2024),
        (sdmx_csv("I,MAR,M3,2025,9,A", "R,MAR,M3,2025,2,A"), IN_2025),
        (ML % SERIES % ("", OBS % (2024, 1) + OBS % (2025, 2)), IN_2025),
        (
            ML
            % (
                SERIES % ("", OBS % (2024, 1) + OBS % (2025, 2))
                + SERIES % ('action="Delete"', '<Obs TIME_PERIOD="2025"/>')
            ),
            IN_2024,
        ),
        (
            ML.replace("urn:m", "http://sdmx.test/v1_0/message")
            % SERIES
            % ('UNIT_MULT="1000"', OBS % (2025, 2)),
            (*IN_2025[:3], "× 10^3"),
        ),
        (sdmx_json(BOTH_YEARS), IN_2025),
        (sdmx_json(BOTH_YEARS, {"action": "Delete", "observations": {"0:1": []}}), IN_2024),
        (
            sdmx_json(BOTH_YEARS, attributes={"dataSet": [{"id": "UNIT_MULT", "default": "6"}]}),
            (*IN_2025[:3], "× 10^6"),
        ),
        (
            sdmx_json(
                {"observations": {"0:1": [0]}},
                measures={"observation": [{"id": "OBS_VALUE", "values": [{"value": 2}]}]},
            ),
            IN_2025,
        ),
    ],
)
def test_the_latest_observation_of_a_cube(body, expected):
    assert latest(body, "MAR") == expected


def test_only_time_dates_an_observation():
    two_series = sdmx_csv("I,NO,M1,2025,1,A", "I,NO,M3,2025,3,A")
    assert "2 cells fit" in read(two_series, "row=NO|row=latest")


@pytest.mark.parametrize(
    ("written", "first", "last"),
    [
        ("2025-A1", "2025-01-01", "2025-12-31"),
        ("2025-S2", "2025-07-01", "2025-12-31"),
        ("2025-T2", "2025-05-01", "2025-08-31"),
        ("2025-Q2", "2025-04-01", "2025-06-30"),
        ("2025-M02", "2025-02-01", "2025-02-28"),
        ("2025-W02", "2025-01-06", "2025-01-12"),
        ("2025-D032", "2025-02-01", "2025-02-01"),
        ("2025-04-01/P1Y", "2025-04-01", "2026-03-31"),
        ("2025-04-01T12:00:00", "2025-04-01", "2025-04-01"),
    ],
)
def test_every_form_of_an_sdmx_period(written, first, last):
    assert latest(sdmx_csv(f"I,NO,X,{written},1,A"), "NO")[1:3] == (first, last)


def quoted(values):
    return ",".join(f'"{each}"' for each in values)


@given(
    st.lists(
        st.text("abc ;=(", min_size=1, max_size=4).map("P{}x".format), min_size=1, max_size=3, unique=True
    ),
    st.integers(1, 3),
)
def test_each_value_of_a_pc_axis_file_belongs_to_its_labels(places, count):
    places = [f"{place} no {number}" for number, place in enumerate(places)]
    years = range(2020, 2020 + count)
    cells = list(product(places, years))
    parsed = document(PX % (quoted(places), quoted(years), " ".join(map(str, range(len(cells))))), "")
    for number, (place, year) in enumerate(cells):
        cell = find_cell(parsed, Query((place, str(year)))).cell
        assert (cell.text, cell.unit) == (str(number), "thousands")


def test_a_pc_axis_file_that_is_cut_short_is_refused():
    assert "1 values for 2 cells" in read(PX % ('"Oslo"', '"2024","2025"', "5"), "row=latest", "")


def test_a_docx_file_has_tables_and_links_but_no_hidden_text():
    def cell(text, more=""):
        return f"<w:tc><w:p><w:r><w:t>{text}</w:t></w:r>{more}</w:p></w:tc>"

    hidden = "<w:r><w:rPr><w:vanish/></w:rPr><w:t>9</w:t></w:r>"
    rows = f"<w:tr>{cell('Town')}{cell('People')}</w:tr><w:tr>{cell('Oslo')}{cell(120, hidden)}</w:tr>"
    link = '<w:p><w:hyperlink r:id="r1"><w:r><w:t>Annex</w:t></w:r></w:hyperlink></w:p>'
    body = zipped(
        {
            "word/document.xml": f'<w:document xmlns:w="{WORD}" xmlns:r="{RELATIONS}">'
            f"<w:body>{link}<w:tbl>{rows}</w:tbl></w:body></w:document>",
            "word/_rels/document.xml.rels": "<Relationships "
            'xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
            f'<Relationship Id="r1" Type="{RELATIONS}/hyperlink" Target="/annex"/></Relationships>',
        }
    )
    assert read(body, "row=Oslo|column=People") == "120"
    assert [(each.text, each.url) for each in document_links(document(body))] == [
        ("Annex", "http://stats.test/annex")
    ]


def test_a_spreadsheetml_cell_has_its_index_and_its_format():
    cell = '<Cell %s><Data ss:Type="%s">%s</Data></Cell>'
    head = "".join(cell % ("", "String", text) for text in ("Town", "Men", "Share"))
    row = cell % ("", "String", "Oslo") + cell % ('ss:Index="3" ss:StyleID="p"', "Number", 0.125)
    office = "urn:schemas-microsoft-com:office:spreadsheet"
    body = f"""<?xml version="1.0"?><Workbook xmlns="{office}" xmlns:ss="{office}">
        <Styles><Style ss:ID="p"><NumberFormat ss:Format="Percent"/></Style></Styles>
        <Worksheet ss:Name="S"><Table><Row>{head}</Row><Row>{row}</Row></Table></Worksheet></Workbook>"""
    assert read(body, "row=Oslo|column=Share") == "12.50%"


@pytest.mark.parametrize(
    ("stored", "code", "expected"),
    [
        (1780, "#,##0", ("1,780", "1780", "")),
        (-2.5, "0.0;[Red]0.0", ("-2.5", "-2.5", "")),
        (9768000000, "#,##0,,", ("9,768", "9768", "× 10^6")),
    ],
)
def test_a_stored_number_is_never_in_doubt(stored, code, expected):
    body = workbook(f'<c r="B2" s="1"><v>{stored}</v></c>', code)
    cell = find_cell(document(body), Query(("Oslo",))).cell
    assert (cell.text, f"{cell.number:f}", cell.unit) == expected


def test_a_formula_that_was_never_calculated_is_held():
    assert read(workbook('<c r="B2"><f>1+1</f><v></v></c>'), "row=Oslo").endswith("never calculated")


@pytest.mark.parametrize(
    ("scripts", "value"),
    [
        ('<script type="application/ld+json">{"size": 4.10}</script>', "4.10"),
        (
            '<script type=text/json>{"a": 1}</script><script type=text/json>{"size": 5}</script>',
            "5",
        ),
        ('<script type=application/json>{</script><script>{"size": 5}</script>', "holds no JSON script"),
    ],
)
def test_json_in_a_page(scripts, value):
    assert read(f"<html><p>Text</p>{scripts}", "json:size").endswith(value)


@pytest.mark.parametrize("arguments", ["row=Oslo", r"Total (\d+)"])
@pytest.mark.parametrize(
    ("body", "name"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0", "a PNG image"),
        (b"PAR1\x15\x04\0", "a Parquet file"),
        (zipped({"[Content_Types].xml": "", "ppt/presentation.xml": ""}), "a PowerPoint file (PPTX)"),
        (rb"{\rtf1\ansi Oslo 717710}", "a Rich Text file (RTF)"),
    ],
    ids=["png", "parquet", "pptx", "rtf"],
)
def test_a_format_that_is_not_read_is_named(body, name, arguments):
    assert f"is {name}, which taintcrawl cannot read" in read(body, arguments)
