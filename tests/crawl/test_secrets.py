"""Where a host's secrets are sent, and that none comes back into the store."""

import json
import sqlite3
from base64 import b64encode
from urllib.parse import quote

import pytest

from tests.support.server import JANUARY, Reply
from tests.support.watching import TOTAL, causes, check, extract, values

PASSWORD, KEY = "open/sesame 42", "k3y-5e7f9a1b"
BASIC = b64encode(f"reader:{PASSWORD}".encode()).decode()


@pytest.fixture(autouse=True)
def host(hosts_file, site):
    def write(more=""):
        headers = f'headers = {{ X-Api-Key = "{KEY}", Accept-Language = "nb-NO, en-GB" }}'
        hosts_file(f'["{site.origin}"]\nusername = "reader"\npassword = "{PASSWORD}"\n{headers}\n{more}')

    write()
    return write


def members_only(site, path):
    site.routes[path] = lambda asked: (
        Reply("Total 5", modified=JANUARY) if asked.headers["X-Api-Key"] else Reply("No", 401)
    )
    return site.url(path)


def put_from_wiki(store, tmp_path, url):
    store.put("Wiki", "{{EXTRACT:%s|%s}}" % (url, TOTAL))
    with sqlite3.connect(tmp_path / "store.db") as database:
        database.execute("INSERT INTO wiki_pages VALUES ('Wiki', 1, 0, 1, '')")
    database.close()


@pytest.mark.parametrize(
    "reply",
    [
        Reply(f"Total 5 {KEY}"),
        Reply(f"Total 5 Basic {BASIC}"),
        Reply(f"Total 5 <a href='/?p={quote(PASSWORD, safe='')}'>again</a>"),
        Reply(json.dumps({"Total 5": PASSWORD}).replace("/", r"\/")),
        Reply("Total 5", etag=KEY),
        Reply(status=302, headers={"Location": f"/next?key={KEY}"}),
        Reply(raw=lambda handler: handler.wfile.write(f"{KEY} is no status line\r\n\r\n".encode())),
    ],
)
def test_an_answer_that_repeats_a_secret_is_blocked_and_not_stored(store, site, tmp_path, reply):
    site.routes["/"] = reply
    assert extract(store, site.url("/"), TOTAL) == "tainted: blocked"
    with sqlite3.connect(tmp_path / "store.db") as database:
        assert database.execute("SELECT count(*) FROM snapshots").fetchone() == (0,)
        assert KEY not in "".join(database.iterdump())
    database.close()


def test_an_ordinary_header_or_a_user_name_may_be_repeated(store, site):
    assert extract(store, site.serve("/", "Total 5, for reader in nb-NO, en-GB"), TOTAL) == "updated"


@pytest.mark.parametrize("path", ["/admin", "/statistics/..%2fadmin"])
def test_paths_confine_the_secrets(host, site, store, path):
    host('paths = ["/statistics/"]')
    assert extract(store, members_only(site, "/statistics/a"), TOTAL) == "updated"
    site.take_requests()
    members_only(site, path)
    site.redirect("/statistics/a", path)
    assert check(store) == "tainted: blocked"
    assert "its path is not among" in store.page("Page").taints[0].detail
    sent = site.asked[-1].headers
    assert (sent["Authorization"], sent["X-Api-Key"], sent["Accept-Language"]) == (None, None, "nb-NO, en-GB")


def test_a_wikis_directive_gets_neither_the_secrets_nor_what_they_fetched(site, store, tmp_path):
    extract(store, url := members_only(site, "/a"), TOTAL)
    put_from_wiki(store, tmp_path, url)
    store.check()
    assert (values(store), causes(store), causes(store, "Wiki")) == (["5"], [], ["blocked"])
    assert "only where `paths` is given" in store.page("Wiki").taints[0].detail


def test_a_wikis_directive_gets_the_secrets_within_paths(host, site, store, tmp_path):
    host('paths = ["/"]')
    put_from_wiki(store, tmp_path, members_only(site, "/a"))
    assert check(store) == "updated"
