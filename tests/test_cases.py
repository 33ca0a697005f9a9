"""Small sources that are easy to read wrongly, each through a real check."""

import json
import re
from pathlib import Path

import pytest

from taintcrawl.directives.markers import CLOSING
from taintcrawl.directives.marking import opening_comment
from taintcrawl.directives.scan import parse_directive
from tests.support.commands import cli
from tests.support.shared import SHARED_DATA
from tests.support.watching import causes, check

pytestmark = pytest.mark.shared_data

FOLDER = SHARED_DATA / "cases"
CASES = json.loads((FOLDER / "cases.json").read_text()) if FOLDER.exists() else []
VIEWS = {
    "value": "",
    "period": "|show=period",
    "period_en": "|show=period|format=en",
    "unit": "|show=unit",
    "raw": "|show=raw",
}


def serve(site, case, name):
    body = (FOLDER / name).read_bytes()

    def without_length(handler):
        handler.wfile.write(f"HTTP/1.1 200 OK\r\nContent-Type: {case['type']}\r\n\r\n".encode() + body)

    return site.serve(
        "/source", body, type=case["type"], raw=without_length if case.get("no_length") else None
    )


def shown(store, case, field):
    key = f"|{case['key']}" if "key" in case else ""
    text = case["show"].replace("$N", "n") if field == "show" else "{{FIGURE:n%s%s}}" % (key, VIEWS[field])
    store.put("Shown", text)
    return store.page("Shown").text


def fits(store, case, outcome, before, right):
    if right == "a taint":
        return bool(causes(store)) and (before is None or shown(store, case, "value") == before)
    if isinstance(right, str):
        return outcome.split(": ")[-1] == right
    return not causes(store) and all(
        re.search(wanted, shown(store, case, field[:-1]))
        if field.endswith("~")
        else shown(store, case, field) == (wanted or "")
        for field, wanted in right.items()
    )


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_case_is_read_rightly_or_held(store, site, case):
    directive = case["directive"].replace("$URL", serve(site, case, case["files"][0]))
    is_watch = directive.startswith("{{TAINT")
    store.put("Page", directive if is_watch else directive.removesuffix("}}") + "|name=n}}")
    outcome, before = check(store), None
    for name in case["files"][1:]:
        if is_watch:
            store.clear("Page")
        else:
            assert (outcome, causes(store)) == ("updated", []), "the first version is sound"
            before = shown(store, case, "value") if "key" in case or "key=" not in directive else None
        serve(site, case, name)
        outcome = check(store)
    taints = [taint.detail for taint in store.page("Page").taints]
    assert any(fits(store, case, outcome, before, right) for right in case["right"]), (
        outcome,
        taints,
        not is_watch and {field: shown(store, case, field) for field in VIEWS},
    )


@pytest.mark.parametrize("case", [each for each in CASES if each["files"][1:]], ids=lambda case: case["name"])
def test_a_lock_gives_a_stores_verdict(store, site, case, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written = case["directive"].replace("$URL", serve(site, case, case["files"][0]))
    directive = parse_directive(written if "TAINT" in written else written.removesuffix("}}") + "|name=n}}")
    text = "See " + opening_comment(directive) + CLOSING * directive.shows_values
    text += f"<!--TABLE:n-->{CLOSING}" * bool(directive.key_column)
    store.put("Page", text)
    Path("page.html").write_text(text)
    for index, name in enumerate(case["files"]):
        serve(site, case, name)
        is_tainted = check(store) not in ("updated", "unchanged", "tainted: new")
        assert cli("files", "--write", ".", status=None).exit_code == is_tainted, index
