"""A decision reaches what its screen showed, and the next screen says what happened."""

from contextlib import suppress
from urllib.parse import quote

import lxml.html
import pytest
from playwright.sync_api import Error, expect

from tests.support.commands import cli
from tests.support.watching import values
from tests.web.test_decisions import TOKEN, post, seen

in_browser = pytest.mark.parametrize("any_store", ["sqlite"], indirect=True)


def button(web, path, words, **extra):
    """Loads a screen, and returns a function that later presses that button of it."""
    [found] = [
        each
        for each in lxml.html.fromstring(web.get(path).text).cssselect("button")
        if words in each.text_content()
    ]
    form = next(found.iterancestors("form"))
    fields = {each.name: each.value for each in form.cssselect("input[type=hidden]")}
    fields |= {found.get("name"): found.get("value")} if found.get("name") else {}
    return lambda: post(web, found.get("formaction") or form.get("action") or path, **fields, **extra)


def tainted_titles(store):
    return [title for title in store.titles() if store.page(title).tainted]


@pytest.fixture
def watched(store, site):
    """Pages A to F watch one source. The function that is returned changes it, and checks."""

    def publish(months, views=1):
        site.serve("/", f"<main><p>You may stay for {months} months.</p><p id=poll>Poll: {views}</p></main>")
        store.check()

    for title in "ABCDEF":
        store.put(title, "{{TAINT:%s}}" % site.url("/"))
    publish("six")
    cli("clear", "--all")
    return publish


@pytest.mark.parametrize("words", ["Clear all 4", "Clear all 4 from"])
def test_clearing_all_spares_what_was_reopened_since(web, store, watched, words):
    watched("twelve")
    ids = {title: store.page(title).taints[0].id for title in "ABCDEF"}
    first, second, *_ = sorted(ids, key=ids.get)
    for title in (first, second):
        store.clear(title, by="Ada")
    press = button(web, f"/taints/{max(ids.values())}" if "from" in words else "/", words)
    cli("reopen", ids[first], ids[second], "--by", "Grace")
    assert ("Cleared 4 taints" in seen(press()), tainted_titles(store)) == (True, sorted([first, second]))
    assert "Ada cleared it just now, and Grace reopened it" in seen(web.get(f"/taints/{ids[first]}"))
    [record] = web.get(f"/api/taints/{ids[first]}").json()["reopenings"]
    assert (record["cleared_by"], record["reopened_by"]) == ("Ada", "Grace")


def test_clearing_a_group_after_a_further_change_records_every_review(web, store, watched):
    watched("twelve")
    ids = [store.page(title).taints[0].id for title in "ABCDEF"]
    press = button(web, f"/taints/{ids[0]}", "Clear all 6 from")
    watched("nine")
    assert "Your review of 6 taints is recorded" in seen(press())
    assert all(web.get(f"/api/taints/{each}").json()["cleared_by"] for each in ids)
    assert [("[-twelve-] {+nine+}" in cli("diff", title).stdout) for title in "AF"] == [True, True]


def test_a_group_is_given_an_ignore_at_once_and_the_filter_stays(web, store, watched):
    watched("six", "Which colour do you like best")
    taint = store.page("A").taints[0].id
    [link] = lxml.html.fromstring(web.get(f"/taints/{taint}?cause=changed").text).xpath(
        "//a[.='Ignore this part']"
    )
    answer = button(web, link.get("href"), "Add it to all 6")()
    assert ("Added the ignore to 6 directives" in seen(answer), answer.url.params["cause"]) == (
        True,
        "changed",
    )
    watched("six", "Which fruit do you eat most")
    assert tainted_titles(store) == []


@pytest.fixture
def broken(store, site):
    def publish(name, figure):
        site.serve("/", f"<h1>Bergen</h1><p>Residents: <b id={name}>{figure}</b></p>")

    for title in "AB":
        store.put(title, "{{EXTRACT:%s|css:#total}}" % site.url("/"))
    for name, figure in (("total", 170), ("sum", 177)):
        publish(name, figure)
        store.check()
    return publish


def test_a_group_is_repaired_at_once(web, store, broken):
    assert "Repaired 2 directives" in seen(
        button(web, f"/taints/{store.page('A').taints[0].id}", "Repair all 2")()
    )
    assert (values(store, "A"), values(store, "B"), tainted_titles(store)) == (["177"], ["177"], [])


def test_a_repair_publishes_only_what_its_card_promised(web, store, broken):
    press = button(web, f"/taints/{store.page('A').taints[0].id}", "Apply the repair")
    broken("sum", 190)
    assert "has opened a new taint" in seen(press())
    assert (values(store, "A"), store.page("A").taints[0].held) == (["170"], ["190"])
    store.clear("A", accept=True)
    assert store.page("A").text == "190"


def test_a_figure_that_stays_broken_is_marked_until_it_moves(web, store, broken):
    def marks():
        return [
            "No longer updated" in each
            for each in (seen(web.get("/")), seen(web.get("/pages/A")), cli("show", "A").stdout)
        ]

    assert marks() == [False] * 3
    cli("clear", "--all")
    store.check()
    assert (marks(), store.page("A").text) == ([True] * 3, "170")
    broken("total", 178)
    store.check()
    assert marks() == [False] * 3


@pytest.fixture
def held_keys(store, site):
    store.put("Data", "{{EXTRACT:%s|name=pop|key=Code|column=latest|max-change=5%%}}" % site.url("/"))
    store.put("Blank", "{{FIGURE:pop|A}}")
    steady = "".join(f"{key},Town {key},1000000,1000001\n" for key in "WXYZ")
    for years, rows in (
        (
            "2023,2024",
            "A,Alta,99,100\nB,A town with a very long name indeed,1990000,2000000\nC,Cork,299,300\n",
        ),
        ("2024,2025", "A,Alta,100,\nB,A town with a very long name indeed,2000000,2500000\nC,Cork,300,400\n"),
    ):
        site.serve("/", f"Code,Name,{years}\n{rows}{steady}", type="text/csv")
        store.check()


def test_accepting_keys_says_what_became_of_each(web, store, held_keys):
    [row] = lxml.html.fromstring(web.get("/datasets/pop?q=Cork").text).cssselect("tr[data-row]")
    assert [row.cssselect(f".{name}")[0].text_content() for name in ("old", "value", "change")] == [
        "300",
        "400",
        "+33.3%",
    ]
    press = button(web, "/datasets/pop?sort=value&held=1", "Accept selected", key=["B", "C"])
    cli("dataset", "accept", "pop", "B")
    answer = press()
    assert "Published 1 figure. 1 key had already been dealt with" in seen(answer)
    assert (answer.url.params["sort"], answer.url.params["held"]) == ("value", "1")
    text = seen(button(web, "/datasets/pop", "Accept selected", key="A")())
    assert "Published 0 figures. The source has no figure for 1 key, so the old one stays." in text
    assert (store.page("Blank").frozen, "Blank" in seen(web.get("/"))) == (
        ["pop[A]: it is blank in 2025"],
        True,
    )


def test_a_stale_tab_does_not_overwrite_a_page_that_was_made_again(web, store):
    store.put("Page", "First")
    press = button(web, "/edit/Page", "Save", text="Stale")
    store.remove("Page")
    store.put("Page", "Second")
    assert (press().status_code, store.page("Page").text) == (409, "Second")


@pytest.mark.services
@in_browser
def test_on_a_phone_undo_and_the_values_are_in_sight(held_keys, page, store, site):
    page.set_viewport_size({"width": 360, "height": 500})
    page.goto("/datasets/pop?held=1")
    for cell in page.locator("td.value, td.old, td.change").filter(visible=True).all():
        box = cell.bounding_box()
        assert box["x"] + box["width"] <= 360
    page.goto("/")
    page.locator("input[name=group]").check()
    page.get_by_role("button", name="Clear selected").click()
    page.get_by_role("button", name="Undo").wait_for()
    page.set_viewport_size({"width": 360, "height": 200})
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    expect(page.get_by_role("button", name="Undo")).to_be_in_viewport()


@pytest.mark.parametrize("token", [TOKEN])
def test_signing_out_has_the_password_refused_once(web):
    assert "Sign out" in web.get("/", auth=("Ada", TOKEN)).text
    refused = post(web, "/sign-out", ("Ada", TOKEN))
    assert (refused.status_code, "Basic" in refused.headers["WWW-Authenticate"]) == (401, True)
    assert "Signed in as Grace" in web.get("/", auth=("Grace", TOKEN)).text


@pytest.mark.services
@pytest.mark.parametrize(("any_store", "token"), [("sqlite", TOKEN)], indirect=["any_store"])
def test_a_browser_forgets_the_password_on_signing_out(web, page):
    home = str(web.base_url)
    page.goto(home.replace("//", f"//Ada:{quote(TOKEN)}@"))
    page.goto(home)
    with page.expect_response(lambda answer: answer.status == 401):
        page.get_by_role("button", name="Sign out").click(no_wait_after=True)
    with page.expect_response(home + "pages") as answer, suppress(Error):  # it cannot ask for a password
        page.goto(home + "pages", timeout=5000)
    assert answer.value.status == 401
