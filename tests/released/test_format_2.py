"""A store with datasets and held keys opens whole, and its stored figures are guarded like new ones."""

import pytest

import taintcrawl
from tests.released.conftest import RECORDS
from tests.released.test_store import assert_nothing_moved, row_counts
from tests.support.commands import cli_json
from tests.support.watching import causes, values


@pytest.fixture
def store_format():
    return 2


def assert_datasets_stayed():
    for name, records in RECORDS[2]["datasets"].items():
        now = cli_json("dataset", "show", name)
        assert [
            {field: new[field] for field in old} for old, new in zip(records, now, strict=True)
        ] == records


def edit(site, path, old, new):
    assert old in site.routes[path].body
    site.routes[path].body = site.routes[path].body.replace(old, new)


def test_it_opens_whole_and_checks_quietly(released_file, released_site):
    before = row_counts(released_file)
    with taintcrawl.open_store() as store:
        assert before.items() <= row_counts(released_file).items() | {
            ("kept_regexes", before["kept_regexes"])
        }
        for padding in (b"", b"\n"):
            for path in ("/pop.csv", "/towns", "/t.json", "/news", "/log"):
                released_site.routes[path].body += padding
            assert "updated" not in {result.outcome for result in store.check(force=True)}
            assert_nothing_moved(store, 2)
            assert_datasets_stayed()
        store.clear("Town 02", accept=True)
        store.clear("Held cell", accept=True)
        assert (store.page("Town 02").text, values(store, "Held cell")) == ("4,200 in 2025", ["900"])


def test_an_ordinary_update_is_published(released_file, released_site):
    edit(released_site, "/towns", b"530", b"535")
    edit(released_site, "/towns", b"5.1", b"5.2")
    edit(released_site, "/t.json", b"42", b"43")
    edit(released_site, "/pop.csv", b"1150", b"1160")
    with taintcrawl.open_store() as store:
        store.check(force=True)
        shown = [store.page(title).text for title in ("Cell", "Path", "Sentence", "Record", "Town 01")]
        assert shown == ["535 thousands in 2025", "535", "5.2", "43", "1,160 in 2025"]


def test_a_stored_figure_is_guarded(released_file, released_site):
    edit(
        released_site,
        "/towns",
        b"Ash</td><td>510</td><td>520</td><td>530",
        b"Elm</td><td>1</td><td>2</td><td>531",
    )
    edit(released_site, "/t.json", b'"Ash", "people": 42', b'"Elm", "people": 43')
    edit(released_site, "/pop.csv", b"1000;1100;1150", b"610;671;1100")
    with taintcrawl.open_store() as store:
        store.check(force=True)
        assert [causes(store, title) for title in ("Path", "Record", "Town 01")] == [["guard"]] * 3
