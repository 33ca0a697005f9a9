import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from taintcrawl.directives.format import format_directive, format_template_call
from taintcrawl.directives.scan import parse_directive, parse_with_warnings
from taintcrawl.documents.tables.cell import cells_showing
from taintcrawl.documents.tables.lookup import find_cell
from taintcrawl.documents.tables.model import document_tables
from taintcrawl.documents.tables.naming import queries_for
from taintcrawl.errors import DirectiveError
from taintcrawl.quantities.units import power_of, read_unit, written_unit
from tests.documents.files import ods, xls, xlsx, zipped
from tests.support.shared import SHARED_DATA
from tests.tables.reading import URL, directive, document, extraction, read

PLAIN = "Country,2024,2025\nSudan,10,11\nSouth Sudan,20,21\nNorway,30,..\n"
TWO_HEADERS = "Title\n\n,2024,,2025,\nPlace,Men,Women,Men,Women\nOslo,1,2,3,4\nBergen,5,6,7,8\nSource: us\n"
SPANS = """<h2>People</h2><table><thead><tr><th rowspan=2>County<th rowspan=2>Town<th colspan=2>2025
<tr><th>Men<th>Women<sup>a</sup><tbody><tr><td rowspan=2>Viken<td>Moss<sup>1</sup><td>1<td>2<sup>3</sup>
<tr><td>Ski<td colspan=2>9</table><h2>Cars</h2><table><tr><td><td>Men<tr><td>Moss<td>70</table>"""
SECTIONS = "Age,Count\nMen,\nYoung,1\nOld,2\nWomen,\nYoung,3\nOld,4\n"
STACKED = "Births\nPlace,2024,2025\nOslo,1,2\n\nDeaths\nPlace,2024,2025\nOslo,3,4\n"
CUBE = {
    "class": "dataset",
    "id": ["sex", "age", "time"],
    "size": [2, 2, 2],
    "dimension": {
        "sex": {"category": {"index": ["T", "F"], "label": {"T": "total", "F": "female"}}},
        "age": {"category": {"index": {"0": 1, "T": 0}, "label": {"T": "total", "0": "infants"}}},
        "time": {"category": {"index": ["2026K1", "2025K4"]}},
    },
    "value": [1, 2, 3, 4, 5, 6, None, 8.50],
    "status": {"0": "p"},
}
SDMX_CSV = (
    "DATAFLOW,AGE,TIME_PERIOD,OBS_VALUE,DECIMALS\nX,15,2025-01,4.1,1\nX,15,2025-02,4.2,1\nX,20,2025-02,5,1\n"
)
SDMX_XML = """<m:Data xmlns:m="urn:m"><m:DataSet><Series GEO="NO" LAST_UPDATE="2026-01-05">
<Obs TIME_PERIOD="2025" OBS_VALUE="7"/><Obs TIME_PERIOD="2024" OBS_VALUE="6"/>
</Series></m:DataSet></m:Data>"""
SDMX_JSON = """{"data": {"dataSets": [{"observations": {"0:0": [1.50], "0:1": [2.50]}}], "structures": [
{"dimensions": {"observation": [{"id": "GEO", "values": [{"id": "NO", "name": "Norway"}]},
{"id": "TIME_PERIOD", "values": [{"id": "2024"}, {"id": "2025"}]}]}}]}}"""
CELLS = {"A1": "Place", "B1": 2024, "C1": 2025, "A2": "Oslo", "B2": 5, "C2": 6.5}


@pytest.mark.parametrize(
    ("body", "arguments", "value"),
    [
        (PLAIN, "row=sudan|column=2025", "11"),
        (PLAIN, "row=South|column=2024", "20"),
        (TWO_HEADERS, "row=Bergen|column=2025|column=Women", "8"),
        (TWO_HEADERS, "row=Oslo|column=latest|column=Men", "3"),
        (SPANS, "row=Viken|row=Moss|column=Women", "2³"),
        (SPANS, "row=Ski|column=Women", "9"),
        (SPANS, "table=Cars|row=Moss", "70"),
        (SECTIONS, "row=Women|row=Old", "4"),
        (STACKED, "table=Deaths|row=Oslo|column=latest", "4"),
        ("Place,2022,2023\nOslo,1,2\nPlace,2024,2025\nOslo,3,4\n", "row=Oslo|column=latest", "4"),
        ("Place,2022,2023\nOslo,1,2\nPlace,2024,2025\nOslo,3,4\n", "row=Oslo|column=2023", "2"),
        ("County,Town,N\nViken,Moss,1\n,Ski,2\nAgder,Ski,3\n", "row=Viken|row=Ski", "2"),
        (
            "Name,N\nOfﬁces  and shops[1] . . . .,5\nOffices and shops abroad,6\n",
            "row=offices and shops",
            "5",
        ),
        ("Name,N\nGroup (A),5\nGroup (B),6\n", "row=Group (B)", "6"),
        ("Name,Code,N\nOslo,0301,5\nBergen,4601,6\n", "row=0301", "5"),
        ("Name,A,B\nOslo,2001,2002\nMoss,1999,2000\nSki,5,6\n", "row=Moss|column=B", "2000"),
        ("Place,Age,N\nA,1,5\nA,2,6\nA,3,7\nB,1,8\nB,2,9\nB,3,10\n", "row=B|row=2", "9"),
        ("Bank,City\nFirst,Moss\nSecond,Ski\n", "row=Second|column=City", "Ski"),
        ("Age,M,F\nYoung,1,2\nOld,3,4\n", "row=Old|column=F", "4"),
        (",2024,2025\nOslo,5,not yet known\n", "row=Oslo|column=latest", "5"),
        (",2023,2024,2025\nAa,1,2,3\nOslo,2004,2005,2006\nSki,5,6,7\n", "row=Ski|column=2024", "6"),
        (",2023,2024,2025\nOslo,2004,2005,2006\nSki,5,6,7\n", "row=Oslo|column=latest", "2006"),
        ("Id,A,B,C\n1,2,3,4\n2,5,6,7\n", "row=1|column=B", "3"),
        (",People,\nPlace,2024,2025\nOslo,5,6\n", "row=Oslo|column=People|column=latest", "6"),
        ("Place,N,,Place,N\nOslo,1,,Moss,2\nSki,3,,Bodø,4\n", "row=Moss", "2"),
        ("Place,N,,Place,Area\nOslo,1,,Moss,2\nMoss,3,,Oslo,4\n", "row=Moss|column=N", "3"),
        ("Cases,12\nDeaths,3\n", "row=Deaths", "3"),
        ("Cases,Deaths\n12,3\n", "column=Deaths", "3"),
        (",Q4 2025,Q1 2026\nOslo,1,2\n", "row=Oslo|column=2026K1", "2"),
        (json.dumps(CUBE), "row=female|row=infants|row=latest", "8.5"),
        (json.dumps(CUBE), "row=total|row=total|row=latest", "1"),
        (json.dumps(CUBE), "row=sex: total|row=infants|row=2025K4", "4"),
        (SDMX_CSV, "row=15|row=latest", "4.2"),
        (SDMX_XML, "row=NO|row=latest", "7"),
        (SDMX_JSON, "row=Norway|row=latest", "2.5"),
        (
            '{"d": [{"c": {"n": "NO"}, "year": 2024, "v": 1.50}, '
            '{"c": {"n": "NO"}, "year": 2025, "v": null}]}',
            "row=NO|row=latest",
            "1.50",
        ),
        ('[["NAME", "POP"], ["Ohio", "11"], ["Utah", "3"]]', "row=Utah", "3"),
        (xlsx(CELLS), "row=Oslo|column=latest", "6.5"),
        (xls(CELLS), "table=Data|row=Oslo|column=2024", "5"),
        (ods(2), "table=S|row=nothing", 'failed: no row is labelled "nothing"; the nearest labels are "5"'),
        (zipped({"a.csv": PLAIN, "logo.png": b"\x89PNG\r\n"}), "row=Norway|column=latest", "30"),
        (zipped({"d/API_1.csv": PLAIN, "b.csv": STACKED}), "file=api_*.csv|row=Sudan|column=2024", "10"),
        (zipped({"a.csv": PLAIN, "b.csv": STACKED}), "file=a.csv|//tr[2]/td[2]", "10"),
    ],
    ids=lambda each: each[:40] if isinstance(each, str) else "binary",
)
def test_a_cell_is_found_by_its_labels(body, arguments, value):
    assert read(body, arguments) == value


@pytest.mark.parametrize(
    ("body", "arguments", "said"),
    [
        (PLAIN, "row=Norwey|column=2024", 'the nearest labels are "Norway"'),
        (PLAIN, "row=Norway|column=2018", 'no column is headed "2018"'),
        (PLAIN, "row=Norway|column=2025", 'has no value: it shows ".."'),
        (PLAIN, "row=Norway", 'column= with one of "2024", "2025"'),
        (PLAIN, "row=10|column=2025", 'no row is labelled "10"'),
        (PLAIN, "row=latest|column=2024", "try column=latest"),
        (PLAIN, "file=*.csv|row=Norway", "needs a ZIP file"),
        (SECTIONS, "row=Old", 'row= with one of "Men", "Women"'),
        (STACKED, "row=Oslo|column=2024", 'table= with one of "Births", "Deaths"'),
        (STACKED, "table=Birds|row=Oslo", 'the nearest names are "Births"'),
        ("Place,N\nOslo,\nMoss,5\n", "row=Oslo", "it is blank"),
        ("Place,N\nSki,1\nOslo,\nMoss,5\n", "row=Oslo", "it is blank"),
        ("<p>Nothing", "row=Oslo", "no table was found"),
        (json.dumps(CUBE | {"value": [1]}), "row=total", "1 values for 8"),
        (zipped({"a.csv": PLAIN, "b.csv": PLAIN}), "row=Sudan", "choose with file= among a.csv, b.csv"),
        (zipped({"a.csv": PLAIN}), "file=b*|row=Sudan", "which holds a.csv"),
    ],
    ids=lambda each: each[:40] if isinstance(each, str) else "binary",
)
def test_anything_but_one_cell_is_explained(body, arguments, said):
    assert said in read(body, arguments)


def test_a_value_keeps_what_makes_it_that_figure():
    cell = extraction("People (thousands)\n,2024,2025*\nOslo¹,4,5 p\n", "row=Oslo|column=latest").cell
    assert (cell.titles, cell.rows, cell.columns) == (("People (thousands)",), ("Oslo¹",), ("2025*",))
    assert (cell.period, cell.period_start, cell.period_end) == ("2025*", "2025-01-01", "2025-12-31")
    assert (cell.unit, cell.status, cell.witnesses) == ("thousands", "p", (("2024-12-31", "4"),))


@given(
    st.permutations(range(5)),
    st.permutations(range(4)),
    st.sampled_from(",;\t"),
    st.booleans(),
    st.integers(0, 2),
)
def test_the_order_and_margins_of_a_table_do_not_matter(places, years, separator, titled, margin):
    rows = [["Place", *(2020 + year for year in years)]]
    rows += [[f"Town {place}", *(place * 10 + year for year in years)] for place in places]
    body = "A title\n\n" * titled + "".join(
        separator * margin + separator.join(map(str, row)) + "\n" for row in rows
    )
    assert read(body, "row=Town 3|column=2021") == "31"
    assert read(body, "row=Town 4|column=latest") == "43"


@given(
    st.lists(
        st.lists(
            st.sampled_from(["", "", "a", "b", "2024", "2025", "Jan", "Q1", "1", "2.5", ".."]), max_size=5
        ),
        max_size=8,
    )
)
def test_any_grid_gives_one_of_its_cells_or_a_reason(rows):
    page = "<table>" + "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows)
    for body in (page, "x\n" + "\n".join(map(",".join, rows))):
        for arguments in ("row=a", "row=latest|column=b", "row=a|column=latest", "row=latest|column=latest"):
            found = read(body, arguments)
            assert found.startswith("failed: ") or any(found in row for row in rows)


def test_the_arguments_read_back_in_every_form():
    wanted = directive("Latest|file=*.csv|table=A (1)|row=Men's|row=a{{!}}b|column=x=1")
    assert (wanted.follows, wanted.rows, wanted.columns) == (("Latest",), ("Men's", "a|b"), ("x=1",))
    tag = f'<extract src="{URL}" file="*.csv" table="A (1)" column="x=1"><follow selector="Latest"/>'
    tag += '<row label="Men\'s"/><row label="a|b"/></extract>'
    for written in (format_directive(wanted), format_template_call(wanted), tag):
        assert parse_directive(written) == wanted
    with pytest.raises(DirectiveError, match="not both"):
        directive("row=a|extract=//td")


@pytest.mark.parametrize("slip", ["rows=a", "colum=a", "tables=a", "files=a"])
def test_a_near_miss_stays_a_regex_with_a_warning(slip):
    found, warnings = parse_with_warnings("{{EXTRACT:%s|%s}}" % (URL, slip))
    assert found.extracts == (slip,)
    assert "did you mean" in warnings[0]


@pytest.mark.shared_data
def test_real_files():
    for case in json.loads((SHARED_DATA / "files" / "cases.json").read_text()):
        body = (SHARED_DATA / "files" / case["file"]).read_bytes()
        arguments = case["directive"].removeprefix("{{EXTRACT:$URL|").removesuffix("}}")
        assert [read(body, arguments)] == case["values"], case
    wales = (SHARED_DATA / "files" / "phw-local-authorities.pdf").read_bytes()
    assert read(wales, r"Resident outside Wales ([\d.,]+)") == "1"
    india = (SHARED_DATA / "files" / "rbi-state-liabilities.pdf").read_bytes()
    assert read(india, r"Kerala \S+ (\S+)") == "24.91²"


def test_a_subtotal_beside_the_total_can_be_named():
    parsed = document(",Total,Male,\nOffence,,Total,Young\nTheft,90,60,20\nFraud,50,30,10\n")
    cell = next(cells_showing(parsed.view(document_tables)[0], "60"))
    assert find_cell(parsed, next(queries_for(parsed, cell))).cell == cell


@pytest.mark.parametrize(
    ("heading", "power"),
    [
        *[(each, 6) for each in ("Mill. kr", "Eksport, mill. kr", "£m", "Revenue ($m)", "EUR m")],
        *[(each, 3) for each in ("in 1 000", "Persons (1 000)", "1 000 tonn", "Sales (€k)")],
        *[(each, 0) for each in ("1,000", "Under 1,000", "500 - 1,000 tonnes", "Rate (per 1,000)")],
        *[(each, 0) for each in ("Mill", "Mill Hill", "Length (m)", "Price, €/m")],
    ],
)
def test_the_multiplier_of_a_heading(heading, power):
    assert power_of(read_unit(written_unit([heading]))) == power
