"""A new value is published only while it is the same figure, and a repair finds that figure again."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.figures.checks import Result
from benchmarks.figures.mutate import trials
from benchmarks.figures.replay import HISTORIES, from_suggest, from_xpath, replay
from taintcrawl.authoring.repair import propose_repair
from taintcrawl.checking.guards import guard_values
from taintcrawl.directives.format import format_selector
from taintcrawl.directives.scan import parse_directive
from taintcrawl.figures.page_text import PageText
from tests.reading.pages import URL, extract, page, table, values_of
from tests.support.watching import detail, values
from tests.support.watching import extract as first_check

CITIES = table("City|People|Area", "Oslo|717|454", "Bergen|291|465")
YEARS = "<table><tr><th>2023<th>2024<th>2025<tr>%s</table>"
MERGED = (
    "<table><tr><th rowspan=2>City<th colspan=2>People%s<tr><th>2024<th>2025<tr><td>Oslo<td>700<td>%s</table>"
)
HEADED = "<h2>Cities</h2><table><thead><tr><th>City<th>People<tbody>%s</table>"
CARD = "<div><span>%s</span><div>%s</div></div>"
FACTS = "<table><tr><td>%s<td>Students positive<tr><td>%s</table>"
SUPPRESSED = (
    "<table><tr><td>School<td>Cases<tr><td>East<td>%s<tr><td>West<td>%s<tr><td>North<td>1-5 cases</table>"
)


def entries(*texts):
    return "<ul>" + "".join(f"<li>{text}</li>" for text in texts) + "</ul>"


def labelled(label, value):
    return table("Item|Count", f"{label}|{value}", "Other|1")


def directive(selector):
    return parse_directive("{{EXTRACT:%s|%s}}" % (URL, selector))


def cards(*pairs):
    return "".join(CARD % pair for pair in pairs)


def objection(before, after, selector):
    wanted, old, new = directive(selector), page(before, ""), page(after, "")
    lists = (extract(each, wanted, 100) for each in (old, new))
    return guard_values(wanted, *lists)


@pytest.mark.parametrize(
    ("selector", "before", "after", "reason"),
    [
        (r"Cases: (\d+)", "<p>Cases: 107", "<p>Active Cases: 134<p>Cured Cases: 14", "matched once"),
        ("(//table)[1]//tr[2]/td[2]", CITIES, CITIES.replace("717", "720") + CITIES, "same labels"),
        (
            "(//table)[1]//tr[2]/td[2]",
            f"<h2>All</h2>{CITIES}",
            f"<h2>Men</h2>{CITIES.replace('717', '700')}<h2>All</h2>{CITIES}",
            "'Men'",
        ),
        ("//td[last()]", MERGED % ("", "717"), MERGED % ("<th rowspan=2>Change", "720<td>20"), "'Change'"),
        ("//td[2]", YEARS % "<td>10<td>20<td>30", YEARS % "<td colspan=2>21<td>30", "'2024' to '2025'"),
        ("//td[1]", YEARS % "<td>10<td>20<td>30", YEARS % "<td colspan=2>11<td>30", "2023 + 2024"),
        (r"Next: (\w+ \w+ \w+)", "<p>Next: 26 April 2027", "<p>Next: Monday 3 May 2027", "was the date"),
        (r"Next: (\w+ \w+ \w+)", "<p>Next: Monday 26 April", "<p>Next: Monday 3 May 2027", "only a part"),
        (r"Oslo (\d+)", CITIES, table("City|Code|People", "Oslo|301|720"), "column 'Code'"),
        (
            r"Oslo,(\d+)",
            "City,People\nOslo,717\nAlta,21\n",
            "City,Code,People\nOslo,301,720\nAlta,5,22\n",
            "'Code'",
        ),
        (
            "row=Oslo|column=People",
            CITIES,
            table("City|People (thousands)", "Oslo|717", "Bergen|291"),
            "unit",
        ),
        ("row=Oslo|column=People", f"<p>In EUR</p>{CITIES}", f"<p>In USD</p>{CITIES}", "unit"),
        (r"Exports were (\d+)", "<p>Exports were 950 million", "<p>Exports were 1 billion", "unit"),
        (
            "(//span)[1]",
            cards((120, "Cases"), (118, "Cured")),
            cards((121, "Cured"), (125, "Cases")),
            "'Cured'",
        ),
        (
            "//li[1]/b",
            "<li>Region 1: <b>50</b><li>Region 2: <b>52</b>",
            "<li>Region 2: <b>53</b>",
            "Region 2",
        ),
        (
            "//b",
            "<p>The rate for men was <b>5.1</b> in May.",
            "<p>The rate for women was <b>5.2</b> in May.",
            "women",
        ),
        ("//b", "<p>In May 2026 it was <b>5.1</b>.", "<p>In May 2025 it was <b>5.2</b>.", "gone back"),
        (
            "json:[0].v",
            '[{"c": "NO", "v": 5}, {"c": "SE", "v": 5}]',
            '[{"c": "DK", "v": 6}, {"c": "NO", "v": 6}]',
            "'DK'",
        ),
        (
            "//o[1]/@v",
            '<r><o c="NO" v="5"/><o c="SE" v="9"/></r>',
            '<r><o c="SE" v="9"/><o c="NO" v="6"/></r>',
            "'SE'",
        ),
        ("//li[1]/b", "<li>Region 1 <b>50</b><li>Region 2 <b>52</b>", "<li>Region 2 <b>53</b>", "Region 2"),
        ("//td[2]", table("City|People", "Oslo|120"), table("City|People (women)", "Oslo|110"), "women"),
        ("//tr[2]/td[2]", table("Age|N", "18|50", "19|52"), table("Age|N", "17|49", "18|51"), "'17'"),
        (
            "//tr[2]/td[2]",
            *(
                f"<table><tr><td>Code<td>{each}<tr><td>USD<td>2.{len(each)}<tr><td>GBP<td>3</table>"
                for each in ("Buy", "Sell")
            ),
            "'Sell'",
        ),
        ("//tr[2]/td[position()>1]", CITIES, table("City|Area|People", "Oslo|454|720"), "'Area'"),
        ("//li[1]", entries("Norway: 5.5"), entries("Denmark: 5.9"), "'Denmark', not 'Norway'"),
        ("//li[1]", entries("120 cases", "3 deaths"), entries("4 deaths", "130 cases"), "'deaths'"),
        ("//tr[2]", CITIES, table("City|People|Area", "Alta|21|3849", "Oslo|720|454"), "'Alta'"),
        ("//b", "<p>Price: <b>12</b> per month", "<p>Price: <b>120</b> per year", "'per year'"),
        ("json:[0][1]", '[["Oslo", 717], ["Bodø", 52]]', '[["Alta", 21], ["Oslo", 720]]', "'Alta'"),
        (
            "//tr[2]/td[1]",
            FACTS % (5, "3<td>Staff positive"),
            FACTS % (5, "4<td>Visitors positive"),
            "Visitors",
        ),
        ("//b", "<p>On 11/6/2025: <b>5</b>", "<p>On 9/30/2025: <b>6</b>", "gone back"),
        ("css:#fee", '<p>Fee in zlot <b id="fee">45</b>', '<p>Fee in korun <b id="fee">250</b>', "korun"),
        (
            "row=Oslo|column=People",
            f"<h2>Men</h2>{CITIES}",
            f"<h2>All</h2>{CITIES.replace('717', '720')}",
            "All",
        ),
        (
            "//p[1]",
            "<p>These counts were last checked on 18 March 2026.<p>The wards have had 3 deaths in all",
            "<p>The wards have had 4 deaths in all<p>These counts were last checked on 20 March 2026.",
            "another sentence",
        ),
    ],
)
def test_another_figure_is_held(selector, before, after, reason):
    assert reason in objection(before, after, selector)


@pytest.mark.parametrize(
    ("selector", "before", "after"),
    [
        (
            "//td[2]",
            *(table(f"State|Total (including {n} foreign nationals)", f"Goa|{n}0") for n in (65, 170)),
        ),
        (
            "row=USD|column=Rate",
            *(table("Code|Trend|Rate", f"USD|{each}|1.{len(each)}", "GBP|up|2") for each in ("up", "down")),
        ),
        ("//td[2]", table("State|Death", "Goa|1"), table("State|Deaths**", "Goa|900")),
        ("row=Goa|column=Death", table("State|Death", "Goa|1"), table("State|Deaths**", "Goa|900")),
        (
            "//tr[td='Goa']/td[3]",
            table("No.|State|Cases", "1|Goa|7"),
            table("No.|State|Cases", "1|Bihar|3", "2|Goa|70"),
        ),
        (
            "//td[2]",
            YEARS % "<td>10<td>20<td>30",
            "<table><tr><th>2024<th>2025<th>2026<tr><td>20<td>30<td>40",
        ),
        (
            "//tr[2]/td[2]",
            table("Day|Cases", "Mon 30 March|5"),
            table("Day|Cases", "Tue 31 March|50", "Mon 30 March|5"),
        ),
        ("(//table)[1]//tr[2]/td[2]", CITIES, CITIES.replace("717", "720") + "<h2>Women</h2>" + CITIES),
        (
            "//b",
            "<p>In May 2026 the rate rose to <b>4.1</b> per cent.",
            "<p>In June 2026 the rate fell to <b>2.0</b> per cent.",
        ),
        (
            "//b",
            "<h1>Prices rise</h1><p>Inflation: <b>0.2</b>",
            "<h1>Food is dearer</h1><p>Inflation: <b>1.5</b>",
        ),
        (
            r"([\d,]+) were",
            "<p>As of 17 March, 1,950 were confirmed as positive.",
            "<p>As of 9am on 18 March, 5,626 were confirmed positive.",
        ),
        (
            "(//span)[2]",
            cards((120, "Cases"), (3, "Deaths")),
            cards((4210, "Cases"), (90, "Deaths"), (7, "Cured")),
        ),
        (
            "//li[1]/a",
            "<ul><li><a>Prices up</a> today<li><a>Old news</a> then</ul>",
            "<ul><li><a>Jobs down</a> now<li><a>Prices up</a> today</ul>",
        ),
        ("//td[2]", CITIES, table("City|People|Area", "Alta|21|3849", "Oslo|720|454", "Bergen|291|465")),
        (
            "json:[0].mag",
            '[{"at": "Fiji", "on": "2026-05-02", "mag": 5}, {"at": "Peru", "on": "2026-05-01", "mag": 4}]',
            '[{"at": "Java", "on": "2026-05-03", "mag": 2}, {"at": "Fiji", "on": "2026-05-02", "mag": 5}]',
        ),
        ("//li[1]", entries("Norway: 5.5", "Sweden: 10"), entries("Norway: 55", "Sweden: 10")),
        ("//li[1]", entries("May: 5.5", "April: 5"), entries("June: 9", "May: 5.5")),
        ("//li[1]", entries("Storm kills 3", "Old news"), entries("Fire injures 5", "Storm kills 3")),
        ("//li[1]", entries("3 days ago", "2 weeks ago"), entries("2 weeks ago", "5 days ago")),
        ("//li[1]|expect=.+", entries("Ann: 52", "Bob: 50"), entries("Bob: 55", "Ann: 53")),
        ("//p", "<p>Sunny, 21°C", "<p>Cloudy, 15°C"),
        ("//b", "<p><b>1</b> person has died.", "<p><b>12</b> people have died."),
        ("//tr[2]/td[1]", FACTS % (5, "3<td>Staff positive"), FACTS % (80, "60<td>Staff positive")),
        ("//tr[3]/td[2]", SUPPRESSED % ("1-5 cases", 6), SUPPRESSED % (12, 60)),
        (
            "//tr[2]/td[2]",
            table("Day|Cases", "11/30/2025|5", "11/12/2025|4"),
            table("Day|Cases", "12/1/2025|50", "11/30/2025|5", "11/12/2025|4"),
        ),
    ],
)
def test_the_same_figure_is_published(selector, before, after):
    assert objection(before, after, selector) is None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Last updated: 9/30/2025", "Last updated: 11/6/2025"),
        ("Last updated: 11/6/2025", "Last updated: 12/5/2025"),
        ("Cases (last update 27 September 2021)", "Cases (last update 14 January 2022)"),
        ("Updated 3 minutes ago", "Updated an hour ago"),
    ],
)
def test_a_table_may_get_a_later_stamp(old, new):
    before, after = f"<p>{old}</p>{labelled('Oslo', 7)}", f"<p>{new}</p>{labelled('Oslo', 900)}"
    assert objection(before, after, "row=Oslo|column=Count") is None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("E-mail", "Email"),
        ("U.S.", "US"),
        ("Students", "Student(s)"),
        ("No. of cases", "Number of cases"),
        ("Oslo (+3)", "Oslo (-12)"),
        ("March", "March (see note 2)"),
    ],
)
def test_a_label_may_be_spelt_otherwise(old, new):
    assert objection(labelled(old, 7), labelled(new, 900), "//tr[2]/td[2]") is None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("EUR/USD", "USD/EUR"),
        ("Oslo to Bergen", "Bergen to Oslo"),
        ("Symptoms", "No symptoms"),
        ("People who are in work today", "People who are not in work today"),
        ("Exports to China", "Exports from China"),
        ("Cases", "Active cases"),
        ("Aged 15-24", "Aged 15-64"),
        ("Cases in the last 7 days", "Cases in the last 14 days"),
    ],
)
def test_a_like_label_with_another_meaning_is_held_and_is_no_repair(old, new):
    before, after, selector = labelled(old, 110), labelled(new, 112), "//tr[2]/td[2]"
    assert f"has the row {new!r}" in objection(before, after, selector)
    assert propose_repair(page(before), page(after), directive(selector), 0) is None


@pytest.mark.parametrize(
    ("selector", "good", "broken", "repaired", "value"),
    [
        (
            "//tbody/tr[1]/td[2]",
            HEADED % "<tr><td>Oslo<td>717",
            HEADED % "<tr><td>Alta<td>21<tr><td>Oslo<td>720",
            "row=Oslo|column=People",
            "720",
        ),
        (
            "row=Oslo|column=latest",
            table("City|2025", "Oslo|717", "Alta|2"),
            table("City|2025|2026", "Osló|717|720", "Alta|2|3"),
            "row=Osló|column=latest",
            "720",
        ),
        (
            "//tr[2]/td[last()]",
            table("City|2025", "Oslo|717"),
            table("City|2025|2026|Change", "Oslo|717|720|3"),
            "row=Oslo|column=latest",
            "720",
        ),
        (
            r"airport : ([\d,]+)",
            "<p>Total number of passengers screened at airport : 14,59,993",
            cards(("15,24,266", "Passengers screened at airport"), (640, "Active cases")),
            None,
            "15,24,266",
        ),
        (r"Cases: (\d+)", "<p>Cases: 107", "<p>Active Cases: 134<p>Cured Cases: 14", None, None),
        ("//li[1]", entries("Norway: 5.5"), entries("Denmark: 5.9", "Norway: 5.6"), None, "Norway: 5.6"),
        ("//span", cards(("45 minutes", "Waiting")), cards(("40 minutes", "Travel")), None, None),
        (
            "//h4/b",
            "<h4>Updated <b>9/17/2021</b></h4>",
            "<p>Total of staff and students since August. (updated 10/29/2021)",
            None,
            None,
        ),
        ("//tr[2]/td[2]|max-change=10%", CITIES, table("City|People", "Alta|700", "Oslo|7200"), None, None),
        (
            "(//table)[1]//tr[2]/td[2]",
            CITIES,
            CITIES.replace("717", "700") + CITIES.replace("717", "720"),
            None,
            None,
        ),
    ],
)
def test_repairs(selector, good, broken, repaired, value):
    repair = propose_repair(page(good), page(broken), directive(selector), 0)
    assert (repair and repair.values) == (value and (value,))
    if repair:
        assert values_of(page(broken), repair.directive) == [value]
        assert repaired in (None, format_selector(repair.directive))


def test_a_figure_that_moves_while_its_value_is_equal_is_held(site, store):
    first_check(store, site.serve("/", table("City|Deaths", "Oslo|0", "Alta|0")), "//tr[2]/td[2]")
    site.serve("/", table("City|Deaths", "Alta|0", "Oslo|1"))
    assert "has the row 'Alta', not 'Oslo'" in detail(store)
    (taint,) = store.page("Page").taints
    assert (values(store), taint.repair_values) == (["0"], ["1"])


def test_a_date_in_another_language_does_not_go_back(site, store):
    first_check(store, site.serve("/", "<i>15 окт. 2026</i><p>Total <b>5</b>"), "//b", "date=//i")
    site.serve("/", "<i>15 февр. 2026</i><p>Total <b>6</b>")
    assert "dated 2026-02-15" in detail(store)


@given(st.permutations(["Oslo", "Bergen", "Alta", "Bodø"]), st.permutations(["People", "Area", "Homes"]))
def test_a_cell_is_published_exactly_while_it_has_not_moved(rows, columns):
    def cities(rows, columns, release):
        lines = (
            "|".join([row, *(f"{release}{len(row)}{ord(row[1])}{ord(each[0])}" for each in columns)])
            for row in rows
        )
        return table("|".join(["City", *columns]), *lines)

    before = cities(["Oslo", "Bergen", "Alta", "Bodø"], ["People", "Area", "Homes"], 1)
    reason = objection(before, cities(rows, columns, 2), "//tr[2]/td[2]")
    assert (reason is None) == ((rows[0], columns[0]) == ("Oslo", "People"))


@given(
    st.lists(
        st.sampled_from(["<p>", "</p>", "<b>", "</b>", "<br>", " ", "\xa0", "a b", "12", "<i hidden>x</i>"])
    )
)
def test_an_element_and_its_offset_lead_to_each_other(pieces):
    middle = len(pieces) // 2
    tree = page("<body>" + "".join([*pieces[:middle], "<u>7 7</u>", *pieces[middle:]])).tree
    text, element = PageText(tree), tree.find(".//u")
    start, end = text.span(element)
    assert (text.text[start:end], text.element_at(start, "7 7")) == ("7 7", element)


def test_a_path_that_slips_by_a_row_of_a_long_series_is_held():
    days = [f"{day} April|{240 + day}" for day in range(1, 21)]
    before, after = table("Date|Cases", *days), table("Date|Cases", *days[:3], *days[4:])
    assert "have not moved on" in objection(before, after, "//tr[9]/td[2]")


def test_a_twin_is_known_whatever_figures_its_label_holds():
    def staff(total, absent):
        return table("Group|Absent", f"All staff (total = {total})|{absent}", "Other|12")

    before, after = staff("165,909", 7332), staff("166,120", 7460) + staff("165,909", 7162)
    assert "same labels" in objection(before, after, "(//table)[1]//tr[2]/td[2]")


def test_no_repair_is_guessed_for_a_twin_that_has_come_under_the_title():
    above = "<h2>Cities</h2><p>People by city</p>"
    before, after = above + CITIES, above + CITIES.replace("717", "725") + CITIES.replace("717", "720")
    assert not propose_repair(page(before), page(after), directive("row=Oslo|column=People"), 0)
    assert "same labels" in objection(before, after, "(//table)[1]//tr[2]/td[2]")


@pytest.mark.shared_data
def test_no_mutation_of_a_real_page_gives_a_wrong_value():
    results = Counter(result for result, _, _ in trials(100, seed=1))
    assert results[Result.WRONG] == 0
    assert results[Result.RIGHT] + results[Result.REPAIRED] > 0.8 * (100 - results[Result.GONE])


@pytest.mark.shared_data
@pytest.mark.parametrize("folder", ["histories", "histories-2"])
@pytest.mark.parametrize("make", [from_suggest, from_xpath])
def test_no_real_history_gives_a_wrong_value(folder, make):
    counts, notes, unmade = replay(HISTORIES.with_name(folder), make)
    assert (counts[Result.WRONG], counts[Result.WRONG_REPAIR], unmade) == (0, 0, 0), notes
    assert counts[Result.NEEDLESS_HOLD] + counts[Result.NO_REPAIR] <= 0.02 * counts.total(), notes


@pytest.mark.shared_data
def test_both_benchmarks_see_wrong_values_without_the_guard(monkeypatch):
    monkeypatch.setattr("taintcrawl.checking.guards.judge_figure", lambda *_: None)
    assert any(result is Result.WRONG for result, _, _ in trials(100, seed=1))
    assert replay(HISTORIES, from_xpath)[0][Result.WRONG]
