"""Figures as writers quote them: calculated, ranked, in tables, and with the author's as a baseline."""

import pytest

from tests.support.commands import cli, cli_json
from tests.support.watching import causes, check


@pytest.fixture
def publish(site, store):
    """Serves a CSV file as the dataset of that name."""

    def publish(name, text, options=""):
        url = site.serve(f"/{name}", text, type="text/csv")
        store.put(name, "{{EXTRACT:%s|name=%s|key=Code|column=latest%s}}" % (url, name, options))

    return publish


def state(store, title="Page"):
    return store.page(title).text, causes(store, title)


@pytest.mark.parametrize(
    ("call", "shown"),
    [
        ("CALC:income[NO] / pop[NO]|digits=2|format=en", "82,000"),
        ("CALC:income[NO] / pop[NO]", "81818.2"),
        ("CALC:sum(pop)|scale=million|decimals=1", "21.5"),
        ("CALC:(pop[SE] - pop[NO]) * -2", "-10000000"),
        ("CALC:pop[NO] / pop[DK]|digits=3", "1.00"),
        ("CALC:pop[NO] / pop[NO, 2023] - 1|scale=percent|decimals=1", "1.9"),
        ("CALC:income[NO] / pop[NO]|show=period", "2024"),
        ("FIGURE:income|NO|scale=billion", "450"),
        ("FIGURE:pop|SE|show=rank", "1"),
        ("FIGURE:pop|DK|show=rank", "2"),
        ("FIGURE:pop|NO|show=rank", "2"),
        ("FIGURE:pop|NO|period=2023", "5400000"),
        ("TABLE:pop|top=1|format=en", '{| class="wikitable" ! Name ! 2024 |- | Sweden || 10,500,000 |}'),
        (
            "TABLE:pop|NO|scale=million|headings=Year, Millions",
            '{| class="wikitable" ! Year ! Millions |- | 2023 || 5.4 |- | 2024 || 5.5 |}',
        ),
    ],
)
def test_what_a_call_shows(store, publish, call, shown):
    rows = "NO,Norway,5400000,5500000\nSE,Sweden,10400000,10500000\nDK,Denmark,5450000,5500000\n"
    publish("pop", "Code,Name,2023,2024\n" + rows)
    publish("income", "Income (EUR million)\nCode,2024\nNO,450000\nSE,560000\n")
    store.put("Page", "{{%s}}" % call)
    store.check()
    assert (" ".join(store.page("Page").text.split()), causes(store)) == (shown, [])


def test_a_calculation_waits_for_its_inputs_to_agree_on_a_period(store, publish):
    publish("a", "Code,2024\nNO,100\nSE,7\n")
    publish("b", "Code,2024\nNO,50\nSE,7\n", "|max-change=20%")
    store.put("Page", "{{CALC:a[NO] / b[NO]}} in {{CALC:a[NO] / b[NO]|show=period}}")
    store.check()
    publish("a", "Code,2025\nNO,110\nSE,7\n")
    publish("b", "Code,2025\nNO,55\nSE,7\n", "|max-change=20%")
    for source in ("/a", "/b"):  # the other source has not been asked yet, so there is nothing to report
        store.check([each["name"] for each in cli_json("sources") if each["url"].endswith(source)])
    assert state(store) == ("2 in 2025", [])

    publish("a", "Code,2026\nNO,120\nSE,7\n")
    for _ in range(2):
        store.check()
        assert state(store) == ("2 in 2025", ["guard"])
    assert "a[NO] is for 2026, but b[NO] is for 2025" in store.page("Page").taints[0].detail
    store.clear("Page")

    publish("b", "Code,2026\nNO,80\nSE,7\n", "|max-change=20%")
    store.check()
    assert (state(store), causes(store, "b")) == (("2 in 2025", ["guard"]), ["guard"])
    store.clear("b", accept=True)
    assert state(store) == ("1.5 in 2026", [])


def test_a_division_by_zero_is_held(store, publish):
    publish("a", "Code,2024\nNO,100\nSE,0\n")
    store.put("Page", "<!--CALC:a[NO] / a[SE]-->25<!--/-->")
    store.check()
    assert state(store) == ("25", ["guard"])


def test_a_turned_sign_holds_only_the_page_that_hides_it(store, site, publish):
    def release(year, growth):
        publish("g", f"Code,{year}\nNO,{growth}\nSE,1.0\n")
        store.check()

    store.put("Page", "fell {{FIGURE:g|NO|sign=none}}% in {{FIGURE:g|NO|show=period}}")
    store.put("Signed", "{{FIGURE:g|NO}}")
    store.put("Own", "{{EXTRACT:%s|row=NO|column=latest|sign=none}}" % site.url("/g"))
    release(2024, -0.4)
    release(2025, -0.3)
    release(2026, 0.2)
    assert [state(store, title) for title in ("Page", "Signed", "Own")] == [
        ("fell 0.3% in 2025", ["guard"]),
        ("0.2", []),
        ("0.3", ["guard"]),
    ]
    release(2027, 0.3)
    assert [taint.held for taint in store.page("Page").taints] == [["0.3"]]
    store.clear("Page", accept=True)
    assert state(store) == ("fell 0.3% in 2027", [])


@pytest.mark.parametrize(
    ("typed", "options", "shown"),
    [
        ("2,615,060", "column=latest", "2615060"),
        ("2.6", "column=latest|scale=million|decimals=1", "2.6"),
        ("2,600,100", "column=latest", "2615060"),
        ("2,600,100", "column=latest|max-change=0.1%", None),
        ("?", "column=latest", "2615060"),
        ("2,615,060", "column=Homes|max-change=10%", None),
        ("2,615,061", "column=latest", None),
        ("2.7", "column=latest|scale=million|decimals=1", None),
    ],
)
@pytest.mark.parametrize(
    "form", ["{{Extract|src=%s|row=Oslo|%s|value=%s}}", "<!--EXTRACT:%s|row=Oslo|%s-->%s<!--/-->"]
)
def test_the_authors_figure_is_the_first_baseline(store, site, form, typed, options, shown):
    url = site.serve("/", "Town,Homes,2023,2024\nOslo,1179057,2600100,2615060\n", type="text/csv")
    store.put("Page", form % (url, options, typed))
    assert (check(store), store.page("Page").text) == (
        "updated" if shown else "tainted: guard",
        shown or typed,
    )
    if not shown:
        assert (check(store), causes(store), store.clear("Page", accept=True)) == (
            "tainted: guard",
            ["guard"],
            1,
        )
        assert (check(store), store.page("Page").text != typed) == ("unchanged", True)


@pytest.mark.parametrize(("typed", "shown"), [("5,400,000", "5,500,000"), ("10,500,000", None)])
def test_a_figure_marker_must_be_of_its_keys_series(store, publish, typed, shown):
    publish("pop", "Code,2023,2024\nNO,5400000,5500000\nSE,10400000,10500000\n")
    store.put("Page", f"<!--FIGURE:pop|NO|format=en-->{typed}<!--/-->")
    store.check()
    assert state(store) == (shown or typed, [] if shown else ["guard"])


def test_typing_the_held_value_accepts_it(store, site):
    page = "<!--EXTRACT:%s|//b|max-change=5%%-->%%s<!--/-->".replace("5%%", "5%%%%") % site.serve(
        "/", "<b>100</b>"
    )
    store.put("Page", page % 100)
    check(store)
    site.serve("/", "<b>200</b>")
    assert check(store) == "tainted: guard"
    store.put("Page", page % 200)
    assert (check(store), store.page("Page").values) == ("updated", ["200"])


def test_a_dataset_is_a_list_of_records(store, publish):
    publish("pop", "Code,2023,2024\nNO,5.4,5.5\nSE,1,0\nDK,3,\n")
    store.check()
    assert [(each["key"], each["number"], each["period"]) for each in store.dataset("pop")] == [
        ("DK", None, None),
        ("NO", 5.5, "2024"),
        ("SE", 0, "2024"),
    ]


def test_an_earlier_period_is_read_once_a_page_asks_and_outlasts_the_sources_table(store, publish):
    def release(first, last, revised=0):
        years = range(first, last + 1)
        figures = (str(1000 + year % 100 + revised * (year == 2015)) for year in years)
        rows = f"Code,{','.join(map(str, years))}\nNO,{','.join(figures)}\nSE{',7' * len(years)}\n"
        publish("pop", rows, "|max-change=5%")
        store.check()

    release(1980, 2024)
    store.put("Page", "{{FIGURE:pop|NO|period=1980}}, {{FIGURE:pop|NO|period=2015}}")
    store.put("Missing", "{{FIGURE:pop|NO|period=1979}}")
    store.check()
    assert (state(store), causes(store, "Missing")) == (("1080, 1015", []), ["guard"])
    release(1990, 2025, revised=1)
    assert state(store) == ("1080, 1016", [])
    release(1990, 2025, revised=500)
    assert state(store) == ("1080, 1016", ["guard"])
    store.clear("Page", accept=True)
    assert state(store) == ("1080, 1515", [])


def test_a_multiplier_beside_a_regexs_number_counts(store, site):
    url = site.serve("/", "<p>Exports were worth 5.6 billion euros.</p>")
    store.put("Page", "{{EXTRACT:%s|worth ([0-9.]+)|scale=million|format=en}}" % url)
    assert (check(store), store.page("Page").text) == ("updated", "5,600")


def test_the_options_read_the_same_in_a_watch_file_and_on_another_page(store, site, tmp_path):
    url = site.serve("/", "<p>Total: <b>5 550 203</b></p>")
    (tmp_path / "watches.yaml").write_text(
        f"- title: Page\n  src: {url}\n  extract: //b\n  scale: million\n  decimals: 1\n"
    )
    cli("apply", tmp_path / "watches.yaml")
    store.put("Feeder", "{{EXTRACT:Target|%s|//b|scale=million|decimals=1}}" % url)
    store.check()
    assert (store.page("Page").text.strip(), store.page("Target").text) == ("5.6", "5.6")
