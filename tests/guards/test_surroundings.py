"""What stands round a figure governs it on every path to it, in words that we do not know."""

import json

import pytest

from tests.guards.test_one_judge import Source, alone, as_csv, as_html, ending, later, release, verdict

HTML, JSON = "text/html; charset=utf-8", "application/json"


def is_held(arguments, content_type, before, after):
    return bool(verdict(arguments, lambda text: (text, content_type), [before], [after]))


def table(factor, towns=3):
    rows = (f"<tr><td>{name}<td>{round((4120 + 777 * at) * factor)}" for at, name in enumerate(NAMES[:towns]))
    return f"<div><table><tr><th>Town<th>Value{''.join(rows)}</table></div>"


NAMES = ["Alta", *(f"Eneo {letter}" for letter in "BCDEFGHJKLMNOP")]


@pytest.mark.parametrize(
    "reader", ["row=Alta", "name=towns|key=Town|column=Value", "//tr[2]/td[2]", "sum(//td[2])"]
)
@pytest.mark.parametrize(
    ("layout", "old", "new", "held"),
    [
        ("<h2>Afli</h2><div>{}</div>@", "þúsund tonn", "þúsund kíló", True),
        ("<h2>Afli</h2>@<p>{}</p>", "Kipimo: tani", "Kipimo: magunia", True),
        ("<h2>Afli</h2>@<p>{}</p>", "Unit: EUR", "Unit: USD", True),
        ("<h2>Afli</h2><p>{}</p>@", "(shilingi elfu)", "", True),
        ("<h2>Afli</h2><p>{}</p><p>elfu</p>@", "Bei za sasa", "Bei za kudumu", True),
        ("<h2>Afli {}</h2><p>elfu</p>@", "2024", "2023", True),
        ("<h2>{}</h2>@", "ราคาข้าว", "ราคาข่าว", True),
        ("<h2>{}</h2>@", "Sản lượng dưa", "Sản lượng dừa", True),
        ("<h2>Afli ({})</h2>@", "m²", "m³", True),
        ("<h2>Afli ({})</h2>@", "×10³", "×10⁶", True),
        ("<h2>Afli ({})</h2>@", "'000", "'000 000", True),
        ("<h2>{}</h2>@", "Sản lượng dừa", "San luong dua", False),
        ("<h2>Watu wenye umri wa miaka {} na zaidi</h2>@", "15", "18", True),
        ("<h2>Taarifa ya mavuno ya wiki ya {} mwaka huu</h2>@", "15", "16", False),
        ("<h2>Table {}. Afli</h2>@", "7", "8", False),
        ("<h2>Afli {}</h2><p>elfu</p>@", "2015-2023", "2016-2024", False),
        ("<h2>Afli</h2><div>{}</div>@", "Lượt xem: 45", "Lượt xem: 61", False),
        ("<h2>Afli</h2><div>{}</div>@", "By Anna, 3 May 2024", "By Jon, 3 June 2024", False),
        ("<h2>Afli</h2>{}@", "", "<div><a href=a.csv>Pakua</a></div>", False),
        ("<h2>Afli</h2>@{}", "", "<p>Source: Hagstofa</p>", False),
        ("<h2>Afli</h2><p>{}</p>@", "Aflinn jókst í Borg.", "Lítil breyting varð hér.", False),
    ],
)
def test_the_lines_round_a_table(reader, layout, old, new, held):
    before, after = (layout.format(line).replace("@", table(by)) for line, by in ((old, 1), (new, 1.02)))
    assert is_held(reader, HTML, before, after) is held


@pytest.mark.parametrize("reader", ["row=Alta", "name=towns|key=Town"])
@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        (alone("Vornik, bei za 2015"), alone("Vornik, bei za 2020", 2025), "2020"),
        (release(), later(own=ending(99999)), "code for no value"),
        (release(), later(last=lambda _: 88888), "the same number"),
        (release(), later(heading="2015"), "goes on with '2015'"),
    ],
)
def test_a_release_is_held(reader, before, after, reason):
    assert reason in verdict(f"{reader}|column=latest", as_csv, before, after)


@pytest.mark.parametrize(("scale", "held"), [(1, False), (1.01, False), (0.61, True)])
def test_a_sum_has_witnesses(scale, held):
    assert bool(verdict("sum(//td[last()])", as_html, release(), later(scale=scale))) is held


def test_an_earlier_period_for_comparison_moves_on():
    before, after = release(years=(2023, 2024, 2019)), release(years=(2024, 2025, 2020))
    assert verdict("row=Alta|column=latest", as_csv, before, after) is None


def test_columns_are_neighbours_where_periods_run_down():
    before, after = "Year,A,B,C\n2023,4120,777,912\n", "Year,A,B,C\n2024,41900,7810,9230\n"
    assert is_held("row=latest|column=A", "text/csv", before, after)


@pytest.mark.parametrize("reader", ["row=Alta", "name=towns|key=Town"])
@pytest.mark.parametrize(("unit", "held"), [("tani", False), ("magunia", True)])
def test_a_column_after_the_figures_may_be_their_unit(reader, unit, held):
    layout = "Town,Year,Value,Kipimo\nAlta,{0},412,{1}\nCork,{0},777,{1}\n"
    before, after = layout.format(2023, "tani"), layout.format(2024, unit).replace("412", "431")
    assert is_held(f"{reader}|row=latest|column=Value", "text/csv", before, after) is held


@pytest.mark.parametrize(("year", "held"), [(2024, False), (2012, True)])
def test_a_year_in_brackets_dates_its_row(year, held):
    layout = "<table><tr><th>Meya<td>Juma<tr><th>Watu ({})<td>{}<tr><th>Eneo<td>44</table>"
    assert is_held("//tr[2]/td", HTML, layout.format(2022, 52300), layout.format(year, 48300)) is held


@pytest.mark.parametrize(("factor", "held"), [(1.02, False), (1000, True), (0, True)])
def test_a_long_list_does_not_move_as_one(factor, held):
    assert is_held("//td[2]", HTML, table(1, 15), table(factor, 15)) is held


@pytest.mark.parametrize("reader", ["css:b", r"<b>([\d.]+)<"])
@pytest.mark.parametrize(
    ("before", "after", "held"),
    [
        ("Bei: @ shilingi", "Bei: @ dola", True),
        ("Bei: @/lita", "Bei: @/galoni", True),
        ("Bei ya mafuta: @ t", "Bei ya mafuta: @ l", True),
        ("Watu: @", "Watu: @ elfu", True),
        ("Among women, the rate was @.", "Among men, the rate was @.", True),
        ("The rate was @, seasonally adjusted.", "The rate was @, not adjusted.", True),
        ("Năm 2023, xuất khẩu đạt @.", "Sáu tháng đầu năm 2024, xuất khẩu đạt @.", True),
        ("The FTSE 100 closed at @.", "The FTSE 250 closed at @.", True),
        ("In Tokyo the Nikkei 225 closed at @.", "In Tokyo the Nikkei 400 closed at @.", True),
        ("Meanwhile, the rate was @.", "However, the rate was @.", False),
        ("The rate was @, the highest since May.", "The rate was @, the lowest since June.", False),
        ("AQI: @ (Good)", "AQI: @ (Moderate)", False),
        ("Index: @ up", "Index: @ down", False),
    ],
)
def test_the_words_round_a_figure_in_text(reader, before, after, held):
    pages = ("<p>" + text.replace("@", f"<b>{figure}</b>") for text, figure in ((before, 412), (after, 431)))
    assert is_held(reader, HTML, *pages) is held


@pytest.mark.parametrize(("factor", "held"), [(1, False), (0.61, True)])
@pytest.mark.parametrize(
    ("reader", "write"),
    [
        ("json:[-1].v", lambda series: json.dumps([{"mwaka": year, "v": v} for year, v in series.items()])),
        ("json:[-1][1]", lambda series: json.dumps(list(series.items()))),
        ('json:"2023"', json.dumps),
        ("json:y[-1]", lambda series: json.dumps({"x": list(series), "y": list(series.values())})),
        ("//li[last()]/b", lambda series: "".join(f"<li>{year}: <b>{v}</b>" for year, v in series.items())),
    ],
)
def test_a_series_has_witnesses_in_any_shape(reader, write, factor, held):
    before, after = (
        write({year: round((4000 + year % 100 * 130) * by) for year in range(2020, end)})
        for by, end in ((1, 2024), (factor, 2025))
    )
    assert is_held(reader, JSON if "json" in reader else HTML, before, after) is held


@pytest.mark.parametrize(
    ("reader", "layout", "old", "new", "held"),
    [
        ("json:v", '{"v": @, "kipimo": "%s"}', "tani", "magunia", True),
        ("json:v", '{"v": @, "date": "%s"}', "2024-05-01", "2023-02-01", True),
        ("json:d.v", '{"d": {"v": @}, "meta": {"kipimo": "%s"}}', "EUR million", "USD million", True),
        ("json:[0].v", '[{"v": @, "of": {"id": "NY", "name": "%s"}}]', "Mauzo", "Manunuzi", True),
        ("json:d[].v", '{"d": [{"v": @}, {"v": 77}], "unit": "%s"}', "tani", "gunia", True),
        ("json:sum(d[].v)", '{"d": [{"v": @}, {"v": 77}], "unit": "%s"}', "tani", "gunia", True),
        (
            "json:v",
            '<p>A<script type="application/json">{"v": @, "currency": "%s"}</script>',
            "KES",
            "TZS",
            True,
        ),
        ("json:v", '{"v": @, "date": "%s"}', "2024-05-01", "2024-06-01", False),
        ("json:v", '{"v": @, "server": "%s"}', "web-3", "web-1", False),
        ("json:v", '{"v": @, "wind": 4, "sky": "%s"}', "cloudy", "sunny", False),
    ],
)
def test_the_fields_round_a_figure_in_json(reader, layout, old, new, held):
    before, after = ((layout % word).replace("@", figure) for word, figure in ((old, "412"), (new, "431")))
    assert is_held(reader, HTML if "<" in layout else JSON, before, after) is held


@pytest.mark.parametrize(
    ("rows", "first", "last"),
    [
        ("2009-10,A,1\n2010-11,A,2\n2011-12,A,3", "2011-07-01", "2012-06-30"),
        ("Quý 3/2023,A,1\nQuý 4/2023,A,2\nQuý 1/2024,A,3", "2024-01-01", "2024-03-31"),
        ("Tháng 12/2023,A,2\nTháng 1/2024,A,3", "2024-01-01", "2024-01-31"),
        ("2023,MAY,1\n2024,SEP,2\n2024,KEN,2\n2024,MAY,3", "2024-01-01", "2024-12-31"),
    ],
)
def test_a_period_is_read_beside_its_neighbours(rows, first, last):
    source = Source(f"row={rows.split(',')[-2]}|row=latest|column=Value")
    assert source.objection(f"Kipindi,Eneo,Value\n{rows}\n", "text/csv; charset=utf-8") is None
    figure = source.stored.state.values.reads[0].figures[0]
    assert (figure.text, figure.period_start, figure.period_end) == ("3", first, last)
