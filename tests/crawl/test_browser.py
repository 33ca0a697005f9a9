import pytest

from tests.support.commands import cli_json
from tests.support.server import JANUARY
from tests.support.watching import check, extract, values

pytestmark = pytest.mark.services

SHELL = """<p id=n>Loading</p>
<script>fetch("/number").then(r => r.text()).then(t => n.textContent = t)</script>"""


def test_a_rendered_shell_is_read_again_whatever_its_validators_say(site, store):
    site.serve("/number", "5")
    url = site.serve("/", SHELL, etag='"shell"', modified=JANUARY)
    assert (extract(store, url, "css:#n", "render=browser"), values(store)) == ("updated", ["5"])
    site.serve("/number", "6")
    assert (check(store), values(store)) == ("updated", ["6"])
    site.serve("/number", "Down", status=503)
    assert (check(store), values(store)) == ("error", ["6"])


def test_a_script_may_navigate_through_a_redirect(site, store):
    site.serve("/number", "5")
    site.serve("/final", SHELL)
    site.redirect("/next", "/final")
    url = site.serve("/", '<script>location = "/next"</script>')
    assert (extract(store, url, "css:#n", "render=browser"), values(store)) == ("updated", ["5"])


def test_every_request_of_the_browser_is_guarded(site, new_site, monkeypatch):
    monkeypatch.setenv("TAINTCRAWL_ALLOW_NETWORKS", "127.0.0.1/32")
    inner, other = new_site("127.0.0.2"), new_site()
    secret = inner.serve("/", "secret", headers={"Access-Control-Allow-Origin": "*"})
    other.serve("/robots.txt", "User-agent: *\nDisallow: /private")
    bounce, private = (f"http://localhost:{other.port}{path}" for path in ("/bounce", "/private"))
    other.redirect("/bounce", secret)
    page = f"""<p id=n>5</p><img src="{secret}"><iframe src="{secret}"></iframe>
        <script src="{bounce}"></script><script src="{private}"></script><link rel=prefetch href="{secret}">
        <script>fetch("{secret}"); new WebSocket("ws://127.0.0.2:{inner.port}/"); window.open("{secret}");
        navigator.sendBeacon("{secret}");
        new Worker(URL.createObjectURL(new Blob(['fetch("{secret}")'])))</script>"""
    (result,) = cli_json("try", "{{EXTRACT:%s|css:#n|render=browser}}" % site.serve("/", page))
    assert result["values"] == ["5"]
    assert inner.asked == []
    assert other.take_requests() == ["GET /bounce"]
