import pytest

from tests.support.chromium import chromium
from tests.support.commands import cli_json
from tests.support.server import JANUARY, Reply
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
    assert set(other.take_requests()) == {"GET /bounce"}


@pytest.fixture(autouse=True)
def impatient(environment, monkeypatch):
    monkeypatch.setenv("TAINTCRAWL_SETTLE_SECONDS", "0.4")


def rendered(url, *arguments, status=0):
    (result,) = cli_json("try", "{{EXTRACT:%s|render=browser}}" % "|".join((url, *arguments)), status=status)
    return result["values"] or f"{result['cause']}: {result['detail']}"


def shown(number):
    return f"document.querySelector('#n').textContent = {number}"


APPS = {
    "fragment#/oslo": shown("location.hash == '#/oslo' ? 717710 : 5594340"),
    "post-307": f"fetch('/307', {{method: 'POST', body: '12'}}).then(r => r.text()).then(t => {shown('t')})",
    "moved-module": f"import('/old.js').then(m => {shown('m.figure')})",
    "lazy-style": "const link = document.createElement('link');"
    "link.rel = 'stylesheet'; link.href = '/s.css';"
    f"link.onload = () => {shown('getComputedStyle(n).zIndex')}; document.head.append(link)",
    "cookie": f"fetch('/set').then(() => fetch('/get')).then(r => r.text()).then(t => {shown('t')})",
    "frame": "n.id = ''; document.body.appendChild(document.createElement('iframe')).src = '/inner'",
    "sort-key": "n.innerHTML = '<span>0018</span>18'; const sheet = new CSSStyleSheet();"
    "sheet.replaceSync('span { display: none }'); document.adoptedStyleSheets = [sheet]",
    "shadow": "n.attachShadow({mode: 'open'}).innerHTML = '<b id=n>16</b>'; n.id = ''",
}


def test_it_sees_what_chromium_alone_sees(site, store):
    script = "text/javascript"
    site.redirect("/307", "/echo", 307)
    site.routes["/echo"] = lambda asked: Reply(asked.body or "no body")
    site.redirect("/old.js", "/v2/main.js")
    site.serve("/v2/main.js", "export { figure } from './figure.js'", type=script)
    site.serve("/v2/figure.js", "export const figure = 13", type=script)
    site.serve("/s.css", "#n { position: relative; z-index: 14 }", type="text/css")
    site.serve("/set", headers={"Set-Cookie": "a=17"})
    site.routes["/get"] = lambda asked: Reply(asked.headers["Cookie"][2:])
    site.serve("/inner", "<p id=n>15</p>")
    alone = {}
    with chromium() as browser:
        for name, app in APPS.items():
            site.serve("/" + name.partition("#")[0], f"<p id=n>Loading</p><script>{app}</script>")
            store.put(f"P{len(alone)}", "{{EXTRACT:%s|css:#n|render=browser}}" % site.url(f"/{name}"))
            page = browser.new_page()
            page.goto(site.url(f"/{name}"), wait_until="networkidle")
            alone[name] = page.frames[-1].locator("#n").all_inner_texts()
    store.check()
    assert {name: values(store, f"P{number}") for number, name in enumerate(APPS)} == alone
    assert all(text.isdigit() for (text,) in alone.values())


@pytest.mark.parametrize(("is_own", "status", "outcome"), [(True, 403, "tainted"), (False, 503, "error")])
def test_a_pages_fallback_does_not_replace_the_value(site, new_site, store, is_own, status, outcome):
    api, headers = site if is_own else new_site("127.0.0.2"), {"Access-Control-Allow-Origin": "*"}
    url = api.serve("/n", "5", headers=headers)
    app = f"fetch('{url}').then(r => r.ok ? r.text() : 0).then(t => {shown('t')})"
    extract(store, site.serve("/", f"<p id=n>0</p><script>{app}</script>"), "css:#n", "render=browser")
    api.serve("/n", "No", status=status, headers=headers)
    assert (check(store).partition(":")[0], values(store)) == (outcome, ["5"])


def test_a_late_figure_is_waited_for(site, monkeypatch):
    monkeypatch.delenv("TAINTCRAWL_SETTLE_SECONDS")
    url = site.serve("/", f"<p id=n>0</p><script>setTimeout(() => {shown(42)}, 4000)</script>")
    assert rendered(url, "css:#n") == ["42"]


SEARCH = f"""<label>Town <input name=town></label><select id=year><option>2025<option>2026</select>
<button onclick="setTimeout(() => {{ {shown("document.querySelector('input').value + ' ' + year.value")};
    n.className = 'ready' }}, 700)">Show more</button><p id=n>0</p>"""


def test_fill_click_and_wait(site, monkeypatch):
    url = site.serve("/", SEARCH)
    steps = ("fill=Town=a=b", "fill=css:select[id=year]=2026", "click=Show more", "wait=css:.ready")
    assert "TAINTCRAWL_ALLOW_POST" in rendered(url, *steps, "css:#n", status=1)
    monkeypatch.setenv("TAINTCRAWL_ALLOW_POST", "*")
    assert rendered(url, *steps, "css:#n") == ["a=b 2026"]


@pytest.mark.parametrize(
    ("step", "seen"),
    [("click=Load all", '"Show more"'), ("fill=City=Oslo", '"Town"'), ("wait=Done", "ran out")],
)
def test_a_failed_action_says_what_it_saw(site, monkeypatch, step, seen):
    monkeypatch.setenv("TAINTCRAWL_ALLOW_POST", "*")
    monkeypatch.setenv("TAINTCRAWL_SETTLE_SECONDS", "0.1")
    result = rendered(site.serve("/", SEARCH), step, "css:#n", status=1)
    assert result.startswith("follow-failed")
    assert seen in result
