import datetime
import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from taintcrawl.checking.changes.digest import digest_hop
from taintcrawl.checking.extraction import extract
from taintcrawl.checking.guards import guard_values
from taintcrawl.directives.model import Directive
from taintcrawl.documents import plain_tables
from taintcrawl.documents.content import html_content
from taintcrawl.documents.plain_tables import content_lines, plain_table, tree_of
from taintcrawl.documents.tables.model import document_tables
from taintcrawl.documents.workbooks.number_format import show_value
from taintcrawl.errors import LimitError
from taintcrawl.selectors import excerpts
from taintcrawl.selectors.select import select_nodes, xpath_of
from taintcrawl.selectors.syntax import parse_selector
from tests.documents.files import ods, pdf, xlsx, zipped
from tests.tables.reading import URL, directive, document, extraction, read

CELLS = "<table><tr><td>Oslo<td>121<td>100</table>"
HIDDEN = "<style>%s</style><p id=n><span class=key>0042</span>42"
FEED = '<feed xmlns="http://www.w3.org/2005/Atom"><entry><content type="html">%s</content></entry></feed>'
ENTRY = FEED % "&lt;p>Total &lt;b>57&lt;/b>&lt;/p>"
XHTML_ENTRY = (
    FEED.replace('"html"', '"xhtml"')
    % '<div xmlns="http://www.w3.org/1999/xhtml">Total 120<sup>1</sup></div>'
)


def drawn(*texts):
    return pdf(drawing=" ".join(f"BT /F1 {size} Tf {x} {y} Td ({text}) Tj ET" for x, y, size, text in texts))


def edited(archive, name, old, new, **added):
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        members = {each: opened.read(each).decode() for each in opened.namelist()}
    assert old in members[name]
    return zipped(members | {name: members[name].replace(old, new)} | added)


def workbook(cell, code="General"):
    styles = f'<styleSheet><numFmts><numFmt numFmtId="164" formatCode="{code}"/></numFmts>'
    styles += '<cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs></styleSheet>'
    plain = xlsx({"A1": "Place", "B1": "N", "A2": "Oslo", "B2": 7})
    plain = edited(plain, "xl/worksheets/sheet1.xml", '</row><row r="2"><c r="B2"', '<c r="B2"')
    return edited(
        plain, "xl/worksheets/sheet1.xml", '<c r="B2"><v>7</v></c>', cell, **{"xl/styles.xml": styles}
    )


def form(value):
    field = f"<</Type/Annot/Subtype/Widget/FT/Tx/T(total)/V({value})/Rect[80 175 140 195]>>"
    return pdf("Total").replace(b"/Contents", f"/Annots[{field}]/Contents".encode())


RAISED = '<r><t>120</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>1</t></r>'
RAISED_XLSX = workbook(f'<c r="B2" t="inlineStr"><is>{RAISED}</is></c>')
RAISED_PDF = drawn((20, 100, 12, "Oslo 120"), (68, 104, 8, "1"))
LABELS_FIRST = drawn((20, 150, 12, "Oslo"), (20, 130, 12, "Moss"), (200, 150, 12, "41"), (200, 130, 12, "7"))
MINUS = pdf(r"Change \0010.4").replace(b"/Helvetica", b"/Helvetica/Encoding<</Differences[1/dash1]>>")
TO_CONTROL = b"1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfchar <2D> <0001> endbfchar"
DRAWN_MINUS = (
    pdf("Change -0.4")
    .replace(b"/Helvetica", b"/Helvetica/ToUnicode 5 0 R")
    .replace(
        b"trailer",
        b"5 0 obj<</Length %d>>stream\n%s\nendstream endobj trailer" % (len(TO_CONTROL), TO_CONTROL),
    )
)
PERCENT = workbook('<c r="B2" s="1"><v>0.12</v></c>', "0%")
PERCENT_ODS = edited(
    ods(2),
    "content.xml",
    'office:value="5"/>',
    'office:value="0.12">'
    '<p xmlns="urn:oasis:names:tc:opendocument:xmlns:text:1.0">12 %</p></table:table-cell>',
)


@pytest.mark.parametrize(
    ("body", "arguments", "value"),
    [
        (RAISED_XLSX, "row=Oslo", "120¹"),
        (RAISED_XLSX, "//tr[2]/td[2]", "120¹"),
        (RAISED_PDF, r"Oslo (\S+)", "120¹"),
        (RAISED_PDF, r"Oslo (\d+)", "120"),
        ("<p>450&nbsp;<sup>2</sup>", "//p", "450 ²"),
        ("<p>450<sup>2</sup>", "string(//p)", "450²"),
        (LABELS_FIRST, r"Moss (\d+)", "7"),
        (LABELS_FIRST, "row=Moss", "7"),
        (LABELS_FIRST, "//p[3]", "41 7"),
        (b"junk\r\n" + pdf("Total 5"), "//section/p", "Total 5"),
        (DRAWN_MINUS, r"Change (\S+)", "−0.4"),
        (form(120), r"Total (\d+)", "120"),
        (HIDDEN % ".key{display:none}", "//p", "42"),
        (HIDDEN % "/* x */ #n > span.key, b { display: none !important }", r"(\d+)", "42"),
        (HIDDEN % "@media print{.key{display:none}}", "//p", "004242"),
        (HIDDEN % ".key{display:none} .key.open{display:inline}", "//p", "004242"),
        (
            HIDDEN.replace("key", '"key lg:on"') % r".key{display:none}.lg\:on{display:inline}",
            "//p",
            "004242",
        ),
        (HIDDEN % "@media print{b{color:red}i{display:none}}.key{DISPLAY:none}", "//p", "42"),
        (HIDDEN % "td .key{display:none}", "//p", "004242"),
        (CELLS, r"Oslo ([\d ]+)", "121"),
        (CELLS, r"Oslo (\d+) (\d+)", "121, 100"),
        ("<table><tr><td>Oslo<td>1 121<td>100</table>", r"Oslo (\d{1,3}(?: \d{3})*)", "1 121"),
        ("Place,A,B\nOslo,121,100\n", r"Oslo,([\d,]+)", "121"),
        (drawn((20, 99, 12, "Oslo"), (99, 99, 12, "121"), (150, 99, 12, "100")), r"Oslo ([\d ]+)", "121"),
        ("<p>Change −0.4", r"(-?[\d.]+)", "−0.4"),
        (
            'a\tb\nOslo\t"5\nMoss\t6\n',
            "row=Moss",
            "failed: corrupt CSV: the quote that opens on line 2 never closes",
        ),
        (
            'a\tb\n"x\t5\nMoss\t6\n"y\t7\n',
            "row=Moss",
            "failed: corrupt CSV: the quote that opens on line 2 never closes",
        ),
        ('a,b\n"two\nlines",5\n', "row=two lines", "5"),
        ("Rate\n1,5\n2,75\n", "//tr[last()]/td[1]", "2,75"),
        (ENTRY, "//content", "Total 57"),
        (ENTRY, "//content/text()", "Total 57"),
        (ENTRY, r"Total (\d+)", "57"),
        (PERCENT, "row=Oslo", "12%"),
        (PERCENT, "//tr[2]/td[2]", "0.12"),
        (PERCENT_ODS, "//tr[1]/td[1]", "0.12"),
        (workbook('<c r="B2" s="1"><v>1.5</v></c>', "[h]:mm"), "row=Oslo", "36:00"),
        (workbook('<c r="B2"><v>5e-05</v></c>'), "row=Oslo", "0.00005"),
        ("<b><p>1</b><i>2</i><p>3", "/html/body/p[1]/i", "2"),
        ("<table><div>1</div><tr><td>5</table><div>2</div>", "/html/body/div[1]", "1"),
        ('<p>120<span style="vertical-align: super">1</span>', "css:p", "120¹"),
        ('<p>120<span style="position:relative;top:-.5em">1</span>', "css:p", "120¹"),
        (
            "<style>.f{display:inline;vertical-align:super}</style><p>120<a class=f><b>1</b></a>",
            "css:p",
            "120¹",
        ),
        ("<html><pre>Oslo   121   100</pre>", r"Oslo ([\d ]+)", "121"),
        (XHTML_ENTRY, "//content", "Total 120¹"),
        ("<p>CO<sub>2</sub> 120<sub>1</sub>", "css:p", "CO2 120₁"),
        ('<p><span style="font-size:0">0042</span>42', "css:p", "42"),
        (HIDDEN % ".key{text-decoration:line-through}", "css:p", "42"),
        (HIDDEN % "@layer base{@media screen{.key{Display:None}}}", "css:p", "42"),
        (HIDDEN % "@layer base{@media print{.key{display:none}}}", "css:p", "004242"),
        (
            "<style>.k{visibility:hidden}</style><table><tr><th><th>A<th>B<tr><td>Oslo<td class=k>1<td>2",
            "row=Oslo|column=B",
            "2",
        ),
        (workbook('<c r="B2" s="1"><v>1.5</v></c>', "[h]:mm"), "row=Oslo|column=N", "36:00"),
        ("Place,A,B\nOslo,1,2,provisional\nMoss,3,4\n", "row=Oslo|column=B", "2"),
    ],
    ids=lambda each: each[:40] if isinstance(each, str) else "binary",
)
def test_text_is_read_as_a_reader_sees_it(body, arguments, value):
    assert read(body, arguments) == value


@pytest.mark.parametrize(
    ("body", "arguments"),
    [
        (CELLS, r"Oslo (\d+ \d+)"),
        (MINUS, r"(-?\d\.\d)"),
        (MINUS, "//p"),
        ("<table><tr><td>121<td>100</table>", "//tr"),
        ("<p>121<br>100", "css:p"),
        ("<p>121<br>100", "xpath:string(//p)"),
    ],
    ids=range(6),
)
def test_a_figure_in_doubt_is_held(body, arguments):
    assert guard_values(directive(arguments), None, extraction(body, arguments))


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("Place,N,Area\nOslo,717,710,454\nMoss,900,465\n", "4 cells under 3 headings"),
        ("Place,N,Kind\nOslo,717,710,city\nMoss,900,town\n", "4 cells under 3 headings"),
        ("Place,N\nOslo,1,5\nMoss,2,75\n", "3 cells under 2 headings"),
        ('Place,N\nOslo,"121\n100"\nMoss,2\n', "several figures"),
        ("<table><tr><th>Place<th>N<tr><td>Oslo<td>121<br>100</table>", "several figures"),
    ],
)
def test_a_cell_that_may_be_part_of_a_figure_or_several_is_refused(body, reason):
    assert reason in read(body, "row=Oslo|column=N")


@pytest.mark.parametrize("code", ["0;-0;-", "0;-0;;@"])
def test_a_zero_that_is_not_shown_is_no_latest_value(code):
    assert "no period has a value" in read(zero_in_2026(code), "row=Oslo|column=latest")


def test_a_zero_in_a_hidden_column_is_refused():
    body = zero_in_2026("General")
    assert read(body, "row=Oslo|column=latest") == "0"
    hidden = '<cols><col min="2" max="3" hidden="1"/></cols><sheetData>'
    body = edited(body, "xl/worksheets/sheet1.xml", "<sheetData>", hidden)
    assert "no period has a value" in read(body, "row=Oslo|column=latest")
    assert "placeholder" in read(body, "row=Oslo|column=2026")


def zero_in_2026(code):
    return edited(workbook('<c r="B2" s="1"><v>0</v></c>', code), "xl/worksheets/sheet1.xml", ">N<", ">2026<")


def test_a_pdfs_years_span_the_headings_under_them():
    texts = [(145, 170, 10, "2024"), (245, 170, 10, "2025")]
    for y, row in ((155, "Place Men Women Men Women"), (140, "Oslo 11 22 33 44"), (125, "Moss 55 66 77 88")):
        texts += [(x, y, 10, text) for x, text in zip((20, 120, 170, 220, 270), row.split(), strict=True)]
    assert read(drawn(*texts), "row=Moss|column=latest|column=Men") == "77"
    assert read(drawn(*texts), "row=Oslo|column=2024|column=Women") == "22"


def test_an_ods_cell_is_read_as_it_is_stored_to_be_shown():
    assert document(PERCENT_ODS).view(document_tables)[0].text(0, 1) == "12 %"


def test_a_watch_covers_form_fields_and_the_members_of_a_zip_file():
    def digest(body, **options):
        return digest_hop(document(body), Directive(URL, **options), True)

    assert digest(form(120)) != digest(form(999))
    files = {"a1.csv": "a,b\n1,2", "notes.txt": "Notes"}
    assert digest(zipped(files)) == digest(zipped({"a2.csv": "a;b\n1;2", "notes.txt": "Notes"}))
    assert digest(zipped(files)) != digest(zipped(files | {"notes.txt": "More"}))
    assert digest(zipped(files), file="*.csv") == digest(zipped(files | {"notes.txt": "More"}), file="*.csv")


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (1234567.891, "#,##0.00", "1,234,567.89"),
        (2.675, "0.00", "2.68"),
        (-0.04, "0.0", "0.0"),
        (-5, "#,##0_);[Red](#,##0)", "(5)"),
        (-5, "0;[Red]0", "-5"),
        (0, '_(* #,##0_);_(* \\(#,##0\\);_(* "-"??_)', "-"),
        (301, "0000", "0301"),
        (1234567, "###\\ ###\\ ##0", "1 234 567"),
        (1234567, '0.0,," m"', "1.2 m"),
        (0.5, "#.##", ".5"),
        (12345, "0.00E+00", "1.23E+04"),
        (1.5, "# ?/?", "1 1/2"),
        (5, "[$€-407]#,##0.00", "€5.00"),
        (3, '[<5]"few";0', "few"),
        (datetime.date(2026, 3, 1), "mmm-yy", "Mar-26"),
        (datetime.time(13, 5), "h:mm AM/PM", "1:05 PM"),
    ],
)
def test_number_formats(value, code, shown):
    assert show_value(value, code).text == shown


@given(st.floats(), st.text('0#?.,%;/E+-"\\[]hmsdy _*@<1', max_size=12))
def test_no_number_format_turns_the_sign_of_a_number(value, code):
    shown = show_value(value, code)
    if shown and shown.number:
        assert (shown.number < 0) == (value < 0)


@pytest.mark.parametrize(
    "selector",
    [
        '//tr[td[1]="b"]/td[count(//tr[1]/td[.="y"]/preceding-sibling::td)+1]',
        '//table[1]//tr[td="2"][last()]/td[1]',
        '//tr[normalize-space(td[1])="b" and td[2]="3"]/td[3] | //td[.="a"]/following-sibling::td[1]',
        '(//tr[td[1]="b"])[2]/td[.!="//tr"]',
        'count(//td[2][text()="2"])',
        '//tr[td[1]="b" or td[1]="a"]/td[2]',
        "css:tr:last-child td:nth-child(2)",
        "css:table tr:nth-child(3) > td:first-child",
        "css:tr:nth-last-child(2) td:last-of-type",
        "css:tr:nth-child(2n) td:not(:first-child)",
    ],
)
def test_shortcuts_select_what_the_path_does(selector):
    table = document("Title\nk,x,y\na,1,2\nb,2,4\nb,3,2\n")
    expected = table.tree.xpath(xpath_of(table, parse_selector(selector)))
    assert expected
    assert select_nodes(table, parse_selector(selector)) == (
        expected if isinstance(expected, list) else ["1"]
    )


@pytest.mark.parametrize(
    ("selector", "is_excerpt"),
    [
        ('//tr[td[1]="k 100"]/td[count(//tr[1]/td[.="y"]/preceding-sibling::td)+1]', True),
        ('//tr[normalize-space(td[1])="two words"]/td[2]', True),
        ('(//td[.="3"])[12]/following-sibling::td[1]', True),
        ("css:tr:last-child td:nth-child(3)", True),
        ("//tr[100]/td[3]", False),
        ("sum(//tr[position() > 1]/td[2])", False),
        ('//tr[td[1]="k 100"]/following-sibling::tr[20]/td[3]', False),
        ('//tr[td[1]="k 100"]/following-sibling::*[20]/td[3]', False),
        ('//tr[td[1]="k 100"]/../*[60]/td[3]', False),
        ('count(//td) + //tr[td[1]="k 100"]/td[3]', False),
    ],
)
def test_an_excerpt_of_a_large_file_reads_the_same(monkeypatch, selector, is_excerpt):
    rows = [f"k {number},{number % 7},{number * 3}" for number in range(200)]
    rows[70] = "two   words,5,6"
    body = "k,x,y\n" + "\n".join(rows)
    whole = extract(document(body), Directive(URL, extracts=(selector,)), 10).items
    monkeypatch.setattr(excerpts, "LARGE", 10)
    large = document(body)
    assert extract(large, Directive(URL, extracts=(selector,)), 10).items == whole
    assert ("tree" not in vars(large)) == is_excerpt


@given(st.lists(st.lists(st.text("a1 <&\t\n\x01\xa0", max_size=3), max_size=4), max_size=5))
def test_a_watch_reads_the_same_words_with_and_without_a_tree(rows):
    tables = [plain_table("Sheet", [[cell.strip() for cell in row] for row in rows])]
    page = document("a,b\n1,2\n").with_tree(tree_of(tables))
    direct, by_tree = "\n".join(content_lines(tables)), html_content(page, page.tree)
    assert direct.replace("\t", " | ").split() == by_tree.replace("\t", " | ").split()


def test_too_many_cells_for_a_path_are_refused_at_once(monkeypatch):
    monkeypatch.setattr(plain_tables, "MOST_CELLS_IN_A_TREE", 3)
    with pytest.raises(LimitError, match="it has 4 cells"):
        read("a,b\nOslo,2\n", "//td[last()]")
    assert read("a,b\nOslo,2\n", "row=Oslo") == "2"
