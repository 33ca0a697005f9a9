"""backup, export, prune and copy-store."""

import csv
import io
import json
import os

import pytest
from warcio.archiveiterator import ArchiveIterator

import taintcrawl
from tests.support.commands import cli, cli_json
from tests.support.watching import TOTAL, check, extract, values, watch


@pytest.fixture
def store(any_store):
    return any_store


def snapshots_in(path):
    cli("export", "snapshots", "-o", path)
    with path.open("rb") as stream:
        records = ArchiveIterator(stream, check_digests="raise")
        return [each.content_stream().read().decode() for each in records if each.rec_type == "response"]


def test_a_backup_is_a_store_and_overwrites_nothing(site, store, tmp_path):
    extract(store, site.serve("/", "Total 5"), TOTAL)
    cli("backup", tmp_path / "copy.db")
    assert "exists already" in cli("backup", tmp_path / "copy.db", status=2).stderr
    with taintcrawl.open_store(tmp_path / "copy.db") as copy:
        assert (values(copy), check(copy)) == (["5"], "unchanged")


def test_a_copied_store_carries_on_where_the_old_one_was(site, store, tmp_path):
    with taintcrawl.open_store(tmp_path / "old.db") as old:
        watch(old, site.serve("/", "One"))
        old.put("Removed", "{{EXTRACT:%s|One}}" % site.url("/"))
        old.check()
        old.remove("Removed")
    cli("copy-store", tmp_path / "old.db", os.environ["TAINTCRAWL_STORE"])
    assert check(store) == "unchanged"
    site.serve("/", "Two")
    assert check(store) == "tainted: changed"
    store.put("New", "{{EXTRACT:%s|Two}}" % site.url("/"))
    assert values(store, "New") == []  # it has not inherited the removed directive's id
    assert "not empty" in cli("copy-store", tmp_path / "old.db", status=2).stderr


def test_exports_keep_text_as_text(site, store):
    extract(store, site.serve("/", '<b>=1+2</b><b>-0.3</b><b>a,"ø"</b>'), "//b")
    rows = list(csv.DictReader(io.StringIO(cli("export", "values", "--format", "csv").stdout)))
    assert [(row["item"], row["value"]) for row in rows] == [("1", "'=1+2"), ("2", "-0.3"), ("3", 'a,"ø"')]
    assert json.loads(cli("export", "values").stdout)["values"][0] == "=1+2"
    assert json.loads(cli("export", "pages").stdout)["text"] == '=1+2, -0.3, a,"ø"'


def test_prune_keeps_what_is_needed(site, store, tmp_path):
    for title, directive in [("Value", "{{EXTRACT:%s|//b}}"), ("Watch", "{{TAINT:%s}}")]:
        store.put(title, directive % site.url(f"/{title}"))
    for step, (value, text) in enumerate([(1, "a"), (2, "b"), (2, "c"), (2, "c")]):
        site.serve("/Value", f"<b>{value}</b>{step}")
        site.serve("/Watch", f"<p>{text}<!--{step}-->")
        store.clear("Watch") if step == 2 else None
        store.check()
    assert cli_json("prune")[0]["snapshots"] == 0
    assert cli_json("prune", "--older-than", "0", "--dry-run")[0]["snapshots"] == 3
    cli("prune", "--older-than", "0")
    kept = ["<b>2</b>1", "<b>2</b>3", "<p>b<!--1-->", "<p>c<!--2-->", "<p>c<!--3-->"]
    assert sorted(snapshots_in(tmp_path / "all.warc.gz")) == kept
    assert "[-b-] {+c+}" in cli("diff", "Watch").stdout
    assert "pruned" in cli("diff", "Value").stdout
    assert [result.outcome for result in store.check()] == ["unchanged"] * 2
