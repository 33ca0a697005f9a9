"""Over HTTPS: the web interface behind a proxy, and a site's crawl."""

import ssl

import httpx
import pytest
import trustme
from playwright.sync_api import expect

from tests.catalogue.pages import add_and_crawl, crawl, page, paths
from tests.support.chromium import chromium
from tests.support.server import JANUARY, Reply

TOKEN = "a token of twenty letters"


@pytest.fixture
def secure(new_site, hosts_file, tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    hosts_file('["*"]\nca_bundle = "ca.pem"')
    site = new_site(tls=context)
    monkeypatch.setenv("TAINTCRAWL_BASE_URL", site.origin)
    return site


class Proxy(dict):
    """Routes that pass everything on, under the upstream's own Host, as nginx does by default."""

    def __init__(self, upstream):
        self.upstream = str(upstream).rstrip("/")

    def get(self, path, default):
        return self._pass_on

    def _pass_on(self, asked):
        headers = {name: value for name, value in asked.headers.items() if name != "Host"}
        answer = httpx.request(
            asked.method, self.upstream + asked.path, headers=headers, content=asked.body, trust_env=False
        )
        return Reply(
            answer.content,
            answer.status_code,
            None,
            headers={name.title(): value for name, value in answer.headers.items()},
        )


@pytest.mark.services
@pytest.mark.parametrize(("any_store", "token"), [("sqlite", TOKEN)], indirect=["any_store"])
def test_reviewing_behind_a_tls_proxy(secure, web, tainted):
    secure.routes = Proxy(web.base_url)
    with chromium() as browser:
        tab = browser.new_page(
            ignore_https_errors=True, http_credentials={"username": "Ada", "password": TOKEN}
        )
        tab.goto(secure.url(f"/taints/{tainted['Oslo']}"))
        tab.get_by_role("button", name="Accept").click()
        expect(tab.locator("a.value")).to_have_text("71 771")
        expect(tab.get_by_text("Ada accepted the held value")).to_be_visible()
        assert tab.url.startswith(secure.origin)
    assert secure.url("/taints/") in web.get("/feed.atom", auth=("", TOKEN)).text


def test_a_site_is_crawled_over_https_with_conditional_requests(secure):
    secure.serve("/", page("Home", "/a"), modified=JANUARY)
    secure.serve("/a", page("A"), etag='"1"')
    add_and_crawl(secure)
    assert paths(secure) == ["/", "/a"]
    secure.take_requests()
    assert crawl()[0]["read"] == 0
    asked = {each.path: (each.method, each.headers["If-None-Match"]) for each in secure.asked}
    assert (asked["/"], asked["/a"]) == (("HEAD", None), ("GET", '"1"'))
