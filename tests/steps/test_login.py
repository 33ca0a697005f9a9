"""The hosts file's login."""

import logging
from itertools import count
from urllib.parse import parse_qs

import pytest

from tests.support.commands import cli_json
from tests.support.server import JANUARY, Reply
from tests.support.watching import TOTAL, causes, check, detail, extract, values, watch
from tests.wiki.mediawiki import PASSWORD, mediawiki

SECRET = "c0rrect-h0rse"
FORM = """<h1>Sign in</h1><form method=post action=/login><input type=hidden name=token value=t>
    <input name=user><input type=password name=pw></form>"""


class Members:
    """A site whose pages need a session. `way` is how it turns a stranger away."""

    def __init__(self, site, way="redirect"):
        self.site, self.way, self.sessions, self.attempts = site, way, set(), 0
        self._numbers = count()
        site.routes["/login"] = self._log_in
        self.serve("/home", "Welcome")

    def serve(self, path, text, **reply):
        def page(asked):
            if asked.headers["Cookie"] in self.sessions:
                return (
                    Reply(text, **reply) if reply else Reply(f"<main>{text}</main><a href=/out>Sign out</a>")
                )
            return {
                "redirect": Reply(status=302, headers={"Location": "/login"}),
                "form": Reply(FORM),
                "teaser": Reply("<main>Total 0. Members see more.</main>"),
                "403": Reply("No", 403),
            }[self.way]

        self.site.routes[path] = page
        return self.site.url(path)

    def _log_in(self, asked):
        if asked.method != "POST":
            return Reply(FORM)
        self.attempts += 1
        if parse_qs(asked.body.decode()) != {"token": ["t"], "user": ["a"], "pw": [SECRET]}:
            return Reply("Wrong password" + FORM)
        self.sessions.add(cookie := f"id=s3ssion{next(self._numbers)}")
        return Reply(status=303, headers={"Location": "/home", "Set-Cookie": f"{cookie}; HttpOnly"})


@pytest.fixture(autouse=True)
def log_in(hosts_file, monkeypatch):
    def write(origin, url="/login", fields='user = "a", pw = "$PW"', expect="Sign out", more=""):
        login = f'login = {{ url = "{origin}{url}", fields = {{ {fields} }}, expect = "{expect}"{more} }}'
        hosts_file(f'["{origin}"]\n{login}')

    monkeypatch.setenv("PW", SECRET)
    monkeypatch.setenv("TAINTCRAWL_SETTLE_SECONDS", "0.5")
    return write


def test_one_login_serves_all_of_a_hosts_chains_and_leaves_no_trace(
    site, new_site, store, log_in, tmp_path, caplog
):
    caplog.set_level(logging.DEBUG)
    members, other = Members(site), new_site("127.0.0.2")
    log_in(site.origin)
    for number in range(5):
        store.put(f"P{number}", "{{EXTRACT:%s|%s}}" % (members.serve(f"/{number}", f"Total {number}"), TOTAL))
    link = f"<a href={other.serve('/', 'Total 5')}>Elsewhere</a>"
    store.put("P5", "{{EXTRACT:%s|Elsewhere|%s}}" % (members.serve("/5", link), TOTAL))
    store.check()
    assert [values(store, f"P{number}") for number in range(6)] == [[str(number)] for number in range(6)]
    assert members.attempts == 1
    assert not any(asked.headers["Cookie"] for asked in other.asked)
    written = caplog.text.encode() + b"".join(path.read_bytes() for path in tmp_path.glob("store.db*"))
    assert SECRET.encode() not in written
    assert b"s3ssion" not in written


@pytest.mark.parametrize("way", ["redirect", "form", "teaser", "403"])
def test_a_session_that_ends_midway_is_begun_again(site, store, log_in, way):
    members = Members(site, way)
    log_in(site.origin)
    members.serve("/figure", "Total 5")
    extract(store, members.serve("/", "<a href=/figure>Latest</a>"), "Latest", TOTAL)
    landing = site.routes["/"]

    def then_expire(asked):
        reply = landing(asked)
        members.sessions.clear()
        return reply

    site.routes["/"] = then_expire
    members.serve("/figure", "Total 6")
    assert (check(store), values(store)) == ("updated", ["6"])


def test_a_refused_login_is_one_taint_and_is_not_tried_again(site, store, log_in, monkeypatch):
    members = Members(site)
    log_in(site.origin)
    extract(store, members.serve("/", "Total 5"), TOTAL)
    monkeypatch.setenv("PW", "mistyped")
    assert "the login at" in detail(store)
    check(store, force=True)
    assert (members.attempts, causes(store), values(store)) == (2, ["blocked"], ["5"])
    monkeypatch.setenv("PW", SECRET)
    members.serve("/", "Total 6")
    assert (check(store), values(store)) == ("updated", ["6"])


def test_a_missing_secret_is_named(site, store, log_in, monkeypatch):
    monkeypatch.delenv("PW")
    log_in(site.origin)
    store.put("Page", "{{TAINT:%s}}" % Members(site).serve("/", "Text"))
    assert "the environment has no PW" in detail(store)


def test_a_login_is_limited_to_its_paths(site, log_in):
    members = Members(site, "teaser")
    log_in(site.origin, more=', paths = ["/figures/"]')
    for path, value in (("/figures/a", "5"), ("/account", "0"), ("/figures/..%2faccount", "0")):
        directive = "{{EXTRACT:%s|%s}}" % (members.serve(path, "Total 5"), TOTAL)
        assert cli_json("try", directive)[0]["values"] == [value]


@pytest.mark.parametrize("way", ["redirect", "form"])
def test_a_login_page_is_never_a_baseline_or_a_change(site, store, way):
    members = Members(site, way)
    watch(store, site.serve("/", "<p>The register", modified=JANUARY))
    members.serve("/", "The register")
    assert check(store) == "tainted: blocked"
    store.clear("Page")
    site.serve("/", "<p>The register")
    assert check(store) == "unchanged"


@pytest.mark.services
def test_the_browser_is_logged_in_too(site, store, log_in):
    members = Members(site)
    log_in(site.origin)
    members.serve("/number", "5", type="text/plain")
    page = '<p id=n>0</p><script>fetch("/number").then(r => r.text()).then(t => n.textContent = t)</script>'
    assert (extract(store, members.serve("/", page), "css:#n", "render=browser"), values(store)) == (
        "updated",
        ["5"],
    )


@pytest.mark.services
def test_mediawikis_own_login_form(store, log_in, tmp_path, monkeypatch):
    (tmp_path / "wiki").mkdir()
    with mediawiki(tmp_path / "wiki") as wiki, wiki.condition("private"):
        origin = wiki.api.removesuffix("/api.php")
        fields = 'wpName = "Editor", wpPassword = "$PW"'
        log_in(origin, "/index.php?title=Special:UserLogin", fields, "Log out")
        monkeypatch.setenv("PW", PASSWORD)
        wiki.save("Figures", "Total 5")
        assert (extract(store, f"{origin}/index.php?title=Figures", TOTAL), values(store)) == (
            "updated",
            ["5"],
        )
        wiki.save("Figures", "Total 6")
        assert (check(store), values(store)) == ("updated", ["6"])
        monkeypatch.setenv("PW", "mistyped")
        assert (check(store), values(store)) == ("tainted: blocked", ["6"])


@pytest.mark.parametrize("echo", ["Total 5, for id=s3ssion0", f"Total 5, for {SECRET}"])
def test_a_page_that_repeats_the_session_or_the_password_is_blocked(log_in, site, store, echo):
    log_in(site.origin)
    assert extract(store, Members(site).serve("/figures", echo), TOTAL) == "tainted: blocked"
    assert "repeats a password" in store.page("Page").taints[0].detail
