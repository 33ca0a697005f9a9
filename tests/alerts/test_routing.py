"""Who is told what, how often, and in how many bytes."""

import json
import time
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller

from taintcrawl.alerts.message import write_digest
from taintcrawl.checking.changes.diffs import compare_texts
from taintcrawl.store.outbox import DAY, Backlog, Entry
from tests.support.commands import cli, cli_json
from tests.support.processes import free_port
from tests.support.server import Reply


@pytest.fixture
def hooks(new_site, monkeypatch, tmp_path):
    """Configures a recipient for each set of tags, and returns a function that takes one's messages."""
    server = new_site()

    def configure(*routes):
        for route in routes:
            server.serve(f"/{route.replace(',', '-')}")
        lines = (f"{route}=json://127.0.0.1:{server.port}/{route.replace(',', '-')}" for route in routes)
        (tmp_path / "apprise.txt").write_text("\n".join(lines))
        monkeypatch.setenv("TAINTCRAWL_NOTIFY_CONFIG", str(tmp_path / "apprise.txt"))

        def take(route):
            own = [each for each in server.asked if each.path == f"/{route.replace(',', '-')}"]
            server.asked = [each for each in server.asked if each not in own]
            return [json.loads(each.body)["message"] for each in own]

        return take

    return configure


def put(title, text):
    cli("put", title, "--reviewed", input=text)


def later(monkeypatch, seconds):
    clock = time.time
    monkeypatch.setattr(time, "time", lambda: clock() + seconds)


def test_a_url_may_ask_for_html(site, store, new_site, monkeypatch):
    hook = new_site()
    hook.serve("/")
    monkeypatch.setenv("TAINTCRAWL_NOTIFY", f"json://127.0.0.1:{hook.port}/?format=html")
    put("Fees", "{{TAINT:%s}}" % site.url("/"))
    for fee in (1, 2):
        site.serve("/", f"<p>Fee {fee}</p>")
        cli("check")
    [message] = hook.asked
    assert "{+2+}</ins>" in json.loads(message.body)["message"]


def test_tags_choose_the_recipients_and_daily_ones_wait(site, any_store, hooks, monkeypatch):
    take = hooks("aml", "tax", "aml,daily", "all")
    put("Aml", "{{TAINT:%s|tag=aml}}" % site.url("/"))
    put("Plain", "{{TAINT:%s}}" % site.url("/"))
    for fee in (1, 2, 3):
        site.serve("/", f"<p>Fee {fee}</p>")
        cli("check")
    first, second = take("aml")
    assert ("[-1-] {+2+}" in first, "[-2-] {+3+}" in second, "Plain" in first) == (True, True, False)
    assert ["Plain" in each for each in take("all")] == [True, True]
    assert take("tax") == take("aml,daily") == []
    later(monkeypatch, DAY)
    cli("notify")
    cli("notify")
    [digest] = take("aml,daily")
    assert (digest.count("Taint: Aml"), "[-1-] {+3+}" in digest) == (1, True)


def test_flapping_and_staying_broken_alert_once_and_then_weekly(site, hooks, monkeypatch):
    take = hooks("all")
    put("Flaps", "{{TAINT:%s}}" % site.url("/"))
    put("Broken", "{{TAINT:%s}}" % site.url("/gone"))
    for state in "ababa":
        site.serve("/", f"<p>State {state}</p>")
        cli("check")
    assert [each.splitlines()[0] for each in take("all")] == ["Taint: Broken", "Taint: Flaps"]
    later(monkeypatch, 8 * DAY)
    assert [each["sent"] for each in cli_json("notify") + cli_json("notify")] == [1, 0]
    assert take("all")[0].startswith("Reminder: Broken")


def test_a_threshold_alerts_as_it_is_crossed_and_the_value_is_always_updated(site, store, hooks):
    take = hooks("all")
    put("Rate", "{{EXTRACT:%s|//b|above=5}}" % site.url("/"))
    for rate in ("4.0", "4.5", "5.5", "6.0"):
        site.serve("/", f"<b>{rate}</b>")
        cli("check")
        assert store.page("Rate").values == [rate]
    [alert] = take("all")
    assert "5.5 is above 5" in alert


def test_one_dead_target_gives_the_other_no_repeats(site, monkeypatch):
    received = []

    class Mailbox:
        async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
            envelope.rcpt_tos.append(address)
            return "550 No such user" if address.startswith("dead") else "250 OK"

        async def handle_DATA(self, server, session, envelope):  # noqa: N802
            received.append(message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

    port = free_port()
    to = "to=dead@example.org,live@example.org"
    monkeypatch.setenv("TAINTCRAWL_NOTIFY", f"mailto://127.0.0.1:{port}?from=a@example.org&{to}")
    put("Page", "{{TAINT:%s}}" % site.url("/"))
    server = Controller(Mailbox(), hostname="127.0.0.1", port=port)
    server.start()
    try:
        for fee in (1, 2, 2, 2):
            site.serve("/", f"<p>Fee {fee}</p>")
            cli("check")
    finally:
        server.stop()
    [message] = received
    assert "</del> <ins" in message.get_body(["html"]).get_content()
    assert "[-1-] {+2+}" in message.get_body(["plain"]).get_content()


def test_ntfy_gets_no_more_bytes_than_it_takes(site, new_site, monkeypatch):
    ntfy = new_site()
    ntfy.routes["/"] = Reply()
    monkeypatch.setenv("TAINTCRAWL_NOTIFY", f"ntfy://127.0.0.1:{ntfy.port}/topic?mode=private")
    put("Page", "{{TAINT:%s}}" % site.url("/"))
    for word in ("было", "стало"):
        site.serve("/", "".join(f"<p>{'слово ' * 30}{word}{number}" for number in range(200)))
        cli("check")
    [request] = ntfy.asked
    message = json.loads(request.body)["message"]
    assert "{+стало0+}" in message
    assert 1500 < len(message.encode()) <= 4096
    assert len(request.body) <= 8192


def test_a_cut_drops_unchanged_words_before_changed_ones():
    old, new = ("\n".join(f"{'filler ' * 40}{word}{n}" for n in range(10)) for word in ("old", "new"))
    backlog = Backlog(1, {"taint": 1}, [Entry("taint", "Page", "changed", "/taints/1")])
    body = write_digest(backlog, [compare_texts(old, new)], "http://x", 600, False).body
    assert len(body.encode()) <= 600
    assert all(f"[-old{n}-] {{+new{n}+}}" in body for n in range(10))


def test_an_apprise_file_is_read_as_its_own_command_reads_it(site, tmp_path, monkeypatch):
    hook = f"json://127.0.0.1:{site.port}"
    for path in ("/included", "/filled"):
        site.serve(path)
    (tmp_path / "more.txt").write_text(f"{hook}/included\n")
    (tmp_path / "my config.yml").write_text(
        f"include: [more.txt]\ntemplate: [where]\nurls:\n  - {hook}/${{WHERE}}\n"
    )
    monkeypatch.setenv("TAINTCRAWL_NOTIFY_CONFIG", str(tmp_path / "my config.yml"))
    assert "cannot be filled" in cli("notify", "--test", status=2).stderr
    monkeypatch.setenv("APPRISE_TEMPLATE_WHERE", "filled")
    cli("notify", "--test")
    assert sorted(site.take_requests()) == ["POST /filled", "POST /included"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("1:aml=%s/first\n2:aml=%s/fallback", "a fallback by priority"),
        ("%s/a\n%s/${TOKEN}", "${TOKEN} as it stands"),
    ],
)
def test_a_line_that_would_not_do_what_it_says_is_refused(site, tmp_path, monkeypatch, lines, message):
    (tmp_path / "apprise.txt").write_text(lines.replace("%s", f"json://127.0.0.1:{site.port}"))
    monkeypatch.setenv("TAINTCRAWL_NOTIFY_CONFIG", str(tmp_path / "apprise.txt"))
    assert (message in cli("notify", "--test", status=2).stderr, site.asked) == (True, [])
