"""Which changes are minor, by their structure and by a directive's conditions."""

import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from taintcrawl.checking.changes.conditions import rule_on_text, rule_on_values
from taintcrawl.checking.changes.diffs import changed_lines
from taintcrawl.checking.changes.digest import digest_hop
from taintcrawl.checking.changes.minor import weigh_change
from taintcrawl.directives.model import Directive
from taintcrawl.documents.parse import parse_document
from tests.documents.files import pdf
from tests.support.shared import SHARED_DATA

URL = "https://stats.test/"
NOW = datetime(2025, 3, 4, 12, tzinfo=UTC).timestamp()
CONTENT = "<h1>Fees</h1><p>The fee is 40 euros, and is due within a month.</p>"
MAIN = f"<main>{CONTENT}</main>"

RELATED = f"<main>{CONTENT}<section><h2>Related articles</h2><a href=/a>Paying</a>@@</section></main>"


def verdict(old, new, content_type="text/html", **options):
    directive = Directive(URL, **options)
    sides = [
        parse_document(each if isinstance(each, bytes) else each.encode(), content_type, URL)
        for each in (old, new)
    ]
    if len({digest_hop(each, directive, True) for each in sides}) == 1:
        return "same"
    return "minor" if weigh_change(*sides, directive, 0, True, NOW).is_minor_by_structure else "real"


def on(page, old, new, **options):
    return verdict(page.replace("@@", old), page.replace("@@", new), **options)


@pytest.mark.parametrize(
    ("page", "old", "new"),
    [
        (CONTENT + "<footer>Version @@</footer>", "2.3.1", "2.4.0"),
        (CONTENT + '<div id="site-footer">© @@ Example. All rights reserved.</div>', "2024", "2025"),
        ("<header><h1>Example</h1><span>@@</span></header>" + MAIN, "v2.3", "v2.4"),
        ("<header>@@</header>" + MAIN, "<a href=/de>Deutschland</a>", "<a href=/at>Österreich</a>"),
        ("<header><form role=search>@@</form></header>" + MAIN, "Search", "Search or ask a question"),
        ("<header><button>@@</button></header>" + MAIN, "Sign in", "Sign in to your account"),
        ("<header><ul class=top-nav><li><a>@@</a></ul></header>" + MAIN, "Fees and how to pay", "Fees"),
        ("@@" + CONTENT, "", '<a href="#content">Skip to content</a>'),
        (MAIN + "<aside><ul><li>@@</ul></aside>", "<a href=/a>Most read</a>", "<a href=/b>A teaser</a>"),
        (RELATED, "<p><a href=/b>Refunds</a>", "<p><a href=/c><h2>Cards</h2>You can now pay by card.</a>"),
        (CONTENT + "<p>Last updated: @@</p>", "3 March 2025, 23:50", "4 March 2025, 00:10"),
        (CONTENT + "<p>This page was last updated at @@ local.</p>", "9:00", "10:00"),
        (CONTENT + "<p>Stand: @@ Uhr</p>", "04.03.2025 9:00", "04.03.2025 10:00"),
        (CONTENT + "<p>Aktualisiert am @@ Uhr</p>", "3. März 2025 um 23.00", "4. März 2025 um 10.00"),
        (CONTENT + "<p>Mis à jour le @@</p>", "28 févr. 2025 à 9h00", "4 mars 2025 à 10h00"),
        (CONTENT + "<p>Actualizado el @@</p>", "3 de marzo de 2025, 23:00", "4 de marzo de 2025 a las 9:00"),
        (CONTENT + "<p>Oppdatert @@</p>", "3. mars 2025 kl. 23.00", "4. mars 2025 kl. 10.00"),
        (CONTENT + "<p>Page generated in @@ seconds</p>", "0.031", "0.052"),
        (CONTENT + "<p>@@</p>", "12:00:01", "12:00:07"),
        (CONTENT + "<p>Today is @@</p>", "Monday 3 March 2025", "Tuesday 4 March 2025"),
        (CONTENT + '<a href="/help?day=@@">Help</a>', "2025-02-20", "2025-03-04"),
        (
            CONTENT + '<a href="mailto:@@@stats.test">Write</a>'.replace("@@@", "@@%40"),
            "&amp;#97;b",
            "a&amp;#98;",
        ),
        (CONTENT + "<p>Write to @@</p>", "ab@stats.test", "ab [at] stats [dot] test"),
    ],
)
def test_minor(page, old, new):
    assert on(page, old, new) == "minor"
    assert on(page, old, new, digest_page=True) == "real"
    assert verdict(page.replace("@@", old), page.replace("@@", new).replace("40 euros", "45 euros")) == "real"


@pytest.mark.parametrize(
    ("page", "old", "new"),
    [
        ("@@" + MAIN, "", "<div>Do not travel</div>"),
        ("<header>Example @@</header>" + MAIN, "", '<div role="alert">Boil water</div>'),
        ("<header>Example @@</header>" + MAIN, "", "<p>Applications move to the new portal from May.</p>"),
        (MAIN + "<footer>@@</footer>", "<p>Example</p>", "<p>Office closed</p>"),
        ("<header>Base rate @@</header>" + MAIN, "4.5%", "4.75%"),
        (MAIN + "<aside><p>Population @@</p></aside>", "5,000", "5,100"),
        (MAIN + "<aside><li><a href=/@@.pdf>Report</a></aside>", "2024", "2025"),
        (f"<article>{CONTENT}<footer>Source: @@</footer></article>", "census", "survey"),
        ("<header><h1>Fees</h1><p>From @@</p></header><p>Text</p>", "May", "June"),
        (RELATED, "", "<a href=/fees-2025.pdf>Fees</a>"),
        (RELATED, "", "<p role=alert>Boil water</p>"),
        (RELATED, "<table><tr><td>4</table>", "<table><tr><td>5</table>"),
        (RELATED, "<h2>Late fee</h2>4", "<h2>Late fee</h2>5"),
        (RELATED, "<p>The rule that these articles describe applies to all who pay before May", "<p>Ends"),
        (RELATED.replace("articles", "documents"), "", "<a href=/b>Guidance</a>"),
        ("<footer>Unclosed" + MAIN + "<p>@@</p>", "one", "two"),
        (CONTENT + "<p>The office opens at @@.</p>", "9:00", "10:00"),
        (CONTENT + "<p>The gate was checked at @@ and is shut.</p>", "9:00", "10:00"),
        (CONTENT + "<p>Late bids count as of @@</p>", "14:00", "12:00"),
        (CONTENT + "<p>No later than @@ ago</p>", "30 days", "14 days"),
        (CONTENT + "<p>Der Antrag muss vor @@ gestellt worden sein.</p>", "30 Tagen", "14 Tagen"),
        (CONTENT + "<p>Quiz at <s><a href=/pub>@@</a></s></p>", "The Bell", "The Crown"),
        (CONTENT + "<p><a style=text-decoration:line-through href=/@@>Pub</a></p>", "a", "b"),
        (CONTENT + "<p>@@</p>", "Open", "<del>Open</del>"),
        (CONTENT + "<p>Time: @@</p>", "9:00", "10:00"),
        (CONTENT + '<pre>"starts_at": "@@"</pre>', "2025-05-01T09:00:00Z", "2025-05-01T10:00:00Z"),
        ("<header>Example @@</header>" + MAIN, "", "<p>Flooding: avoid the A1</p>"),
        ("<header>Example @@</header>" + MAIN, "", "<p>Flooding: avoid the A1 <button>Hide</button></p>"),
        ("<header><ul class=menu><li>@@</ul></header>" + MAIN, "Visit", "Closed today"),
        ("<header><ul class=menu><li>Visit @@</ul></header>" + MAIN, "", "<p role=alert>Boil water</p>"),
        (CONTENT + "<p>Die Frist endet am @@ Uhr</p>", "3. März 2025 um 12.00", "4. März 2025 um 10.00"),
        (CONTENT + "<p>Mis à jour le @@</p>", "3 janvier 2025", "9 février 2025"),
        (CONTENT + "<p>Stand: @@</p>", "12.50", "13.10"),
        (CONTENT + "<p>Half of all calls are served in @@ seconds</p>", "20", "40"),
        (CONTENT + "<p>Next update: @@</p>", "14:00", "16:00"),
        (CONTENT + "<p>Last updated @@</p>", "3 January 2025", "9 February 2025"),
        (CONTENT + "<ul><li>8:00:00<li>9:00:00<li>@@</ul>", "10:00:00", "10:30:00"),
        (CONTENT + '<a href="/report-@@.pdf">Report</a>', "2025-03-03", "2025-03-04"),
        (CONTENT + '<a href="/report?date=@@">Report</a>', "2024-03-01", "2024-04-01"),
        (CONTENT + '<a href="mailto:@@">Write</a>', "a@stats.test", "b@stats.test"),
        ("<table><tr><td>Oslo<td>@@</table>", "<img src=tick.png alt=yes>", "<img src=cross.png alt=no>"),
        ("<table><tr><td>Oslo<td><img src=@@.png></table>", "tick", "cross"),
        ("<table><tr><td>Oslo<td><i class='fa fa-@@'></i></table>", "check", "times"),
        ("<table><tr><td>Oslo<td><svg><use href='#@@'/></svg></table>", "tick", "cross"),
        ("<table><tr><td>Oslo<td><input type=checkbox disabled @@></table>", "checked", ""),
        (CONTENT + "<iframe src=/@@.pdf></iframe>", "a", "b"),
        (CONTENT + "<object data=/@@.pdf></object>", "a", "b"),
    ],
)
def test_real(page, old, new):
    assert on(page, old, new) == "real"


@pytest.mark.parametrize(("new", "is_met"), [("fee 1<br>tax 3", True), ("fee 4<br>tax 2", False)])
def test_a_br_ends_a_line_for_keep(new, is_met):
    sides = [parse_document(f"<p>{each}".encode(), "text/html", URL) for each in ("fee 1<br>tax 2", new)]
    for keep in ("^tax", "tax"):
        assert weigh_change(*sides, Directive(URL, keeps=(keep,)), 0, True, NOW).ruling.is_met == is_met


@pytest.mark.parametrize(
    ("page", "old", "new", "scope"),
    [
        ("<img id=map src=@@.png>", "a", "b", "css:#map"),
        ("<div id=map><img src=@@.png></div>", "a", "b", "css:#map"),
        ("<button id=buy @@>Buy</button>", "disabled", "", "css:#buy"),
        ("<form><button @@>Buy</button></form>", "", "disabled", "css:form"),
        ("<footer>Version @@</footer>", "1", "2", "css:footer"),
        ("<meta name=modified content=@@>", "2025", "2026", "css:meta[name=modified]"),
        ("<p id=at>Updated @@</p>", "10:00", "11:00", "css:#at"),
    ],
)
def test_what_a_scope_names_counts(page, old, new, scope):
    assert on(CONTENT + page, old, new, scope=scope) == "real"
    assert on(CONTENT + page, old, new) != "real"


@pytest.mark.shared_data
@pytest.mark.parametrize(
    ("labels", "folder"),
    [("histories", "histories/series"), ("histories-2", "histories-2/series"), ("series", "series")],
)
def test_real_histories_give_at_most_one_false_taint_and_no_miss(labels, folder):
    wrong = {True: [], False: []}
    for label in json.loads((SHARED_DATA / labels / "labels.json").read_text()):
        pair = ((SHARED_DATA / folder / label["series"] / label[end]).read_bytes() for end in ("from", "to"))
        if label["changed"] is not None and (verdict(*pair) == "real") != label["changed"]:
            wrong[label["changed"]].append(label)
    assert wrong[True] == []
    assert len(wrong[False]) <= 1, wrong[False]


def test_decoration_does_not_count():
    assert on(f"<main>{CONTENT}<img src=@@.png alt=@@></main>", "beach", "hill", scope="css:main") == "same"
    assert on(f"<table><tr><td>{CONTENT}<td><img src=@@.jpg alt=@@></table>", "beach", "hill") == "same"
    assert on(CONTENT + "<iframe src=https://ads.test/@@></iframe>", "a", "b") == "same"


def test_a_chart_in_a_pdf():
    def chart(middle, note=""):
        return pdf("Prices", drawing=f"50 50 m 100 {middle} l 150 150 l S", note=note)

    assert verdict(chart(70), chart(120), "application/pdf") == "real"
    assert verdict(chart(70), chart(70, "saved again"), "application/pdf") == "same"


@pytest.mark.parametrize(
    ("options", "old", "new", "is_met"),
    [
        ({"only": "added"}, "a/b", "a/b/c", True),
        ({"only": "added"}, "a/b", "a", False),
        ({"only": "added"}, "a b c", "a c", False),
        ({"only": "added"}, "One. Two.", "Two. One.", False),
        ({"only": "added"}, "A 5/B 7", "A 7/B 5", True),
        ({"only": "removed"}, "a/b", "b/a/c", False),
        ({"only": "removed"}, '{"l": ["a",/"b"]}', '{"l": ["a",/"b",/"c"]}', False),
        ({"only": "added"}, "It lists A, B, C.", "It lists A, B.", False),
        ({"keeps": ("tax",)}, '["tax"]', '["tax",/"fee"]', False),
        ({"keywords": ("tax",)}, "a: tax;;", "a: tax;/a: fee;;", False),
        ({"keywords": ("fee,",)}, "a", "a/new fee, due", True),
        ({"only": "removed"}, "a/a", "a", True),
        ({"keywords": ("tax",)}, "tax is 5/fee is 1", "tax is 5/fee is 2", False),
        ({"keywords": ("tax",)}, "tax is 5", "tax is 6", False),
        ({"keywords": ("tax",)}, "a", "a/new tax", True),
        ({"keywords": ("in stock",)}, "out of stock", "in stock", True),
        ({"keywords": ("is open",)}, "it is not open", "it is open", True),
        ({"keywords": ("tax",), "only": "added"}, "a tax/b", "b/c", False),
        ({"keeps": ("tax",)}, "tax is 5/fee is 1", "tax is 6/fee is 1", True),
        ({"keeps": ("tax",)}, "tax is 5/fee is 1", "fee is 2/tax is 5", False),
        ({"keeps": (r"Oslo \d",)}, "Oslo | 5", "Oslo | 6", True),
        ({"above": "100"}, "In 2024 it was 99", "In 2024 it was 101", True),
        ({"above": "100"}, "In 2024 it was 101", "In 2024 it was 102", False),
    ],
)
def test_conditions_on_text(options, old, new, is_met):
    assert rule_on_text(Directive(URL, **options), old.split("/"), new.split("/")).is_met == is_met


@pytest.mark.parametrize(
    ("options", "gist"),
    [
        ({}, '"Rules" was moved'),
        ({"keeps": ("Price",)}, '"4" became "5"'),
        ({"keywords": ("Sale",)}, '"Sale" was added'),
        ({"only": "removed"}, '"4" became "5"'),
    ],
)
def test_the_summary_names_the_change_that_meets_the_conditions(options, gist):
    old, new = (
        parse_document(f"<p>{text.replace('/', '<p>')}".encode(), "text/html", URL)
        for text in (
            "Shop/Toys/Games/Rules/Open/Daily/Price 4/End",
            "Rules/Shop/Toys/Games/Open/Daily/Price 5/End/Sale",
        )
    )
    summary = weigh_change(old, new, Directive(URL, **options), 0, True, NOW).summary
    assert summary.endswith(f"{gist}, among other changes")


@pytest.mark.parametrize(
    ("options", "old", "new", "note"),
    [
        ({"above": "1000"}, ["999"], ["1,001"], "1,001 is above 1000"),
        ({"above": "1000"}, ["999"], ["1 000"], None),
        ({"below": "500"}, ["999"], ["1,001"], None),
        ({"below": "0"}, ["0,2 %"], ["−0,1 %"], "−0,1 % is below 0"),
        ({"above": "5"}, [], ["6"], "6 is above 5"),
        ({"above": "5"}, ["4"], ["n/a"], "the value is not a number"),
    ],
)
def test_thresholds(options, old, new, note):
    ruling = rule_on_values(Directive(URL, **options), old, new)
    assert (ruling.note if ruling.is_met else None) == note


LINES = st.lists(st.sampled_from(["a b", "c", "d 1", "d 2", "e f g"]), max_size=8)


@given(LINES, LINES)
def test_hunks_turn_the_new_lines_into_the_old(old, new):
    lines = list(new)
    for hunk in reversed(changed_lines(old, new)):
        lines[hunk.start : hunk.start + len(hunk.added)] = hunk.removed
    assert lines == old


@given(LINES, st.data(), st.sampled_from(["added", "removed"]))
def test_moving_is_neither_adding_nor_removing(lines, data, side):
    assert not rule_on_text(Directive(URL, only=side), lines, data.draw(st.permutations(lines))).is_met
