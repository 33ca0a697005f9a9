"""The command that the files in deploy/ run, with their health check."""

import json
import re
import shlex
import signal
import subprocess
import sys

import yaml

from tests.support.commands import TAINTCRAWL, cli, cli_json
from tests.support.processes import free_port, started, wait_until
from tests.support.shared import CHECKOUT

DEPLOY = CHECKOUT / "deploy"


def test_one_process_serves_checks_crawls_and_alerts(site, store, monkeypatch):
    unit = (DEPLOY / "taintcrawl.service").read_text()
    start, health = (
        shlex.split(re.search(rf"(?m)^{key}=(.*)", unit)[1])[1:] for key in ("ExecStart", "ExecStartPost")
    )
    port = ["--port", str(free_port())]
    site.serve("/hook")
    monkeypatch.setenv("TAINTCRAWL_NOTIFY", f"json://127.0.0.1:{site.port}/hook")
    store.put("Page", "{{EXTRACT:%s|//b}}" % site.serve("/figure", "<b>5</b>"))
    cli("site", "add", "daily", site.serve("/daily/", "<title>A</title><p>Words</p>"))
    cli("site", "add", "manual", site.serve("/manual/", "<p>Words</p>"), "--every", "never")
    assert (
        subprocess.run([sys.executable, *health, *port, "--wait", "0"], capture_output=True).returncode == 1
    )
    with started([*TAINTCRAWL, *start, *port], stderr=subprocess.PIPE, text=True) as service:
        subprocess.run([sys.executable, *health, *port], check=True)
        wait_until(lambda: any(each.path == "/hook" for each in site.asked))
        wait_until(lambda: any(each["crawled"] for each in cli_json("site", "list")))
        service.send_signal(signal.SIGTERM)
        log = service.communicate(timeout=60)[1]
    assert (service.returncode, log.splitlines()[-1]) == (0, "Stopped.")
    assert store.page("Page").values == ["5"]
    assert [each["site"] for each in cli_json("site", "documents")] == ["daily"]


def test_the_image_and_the_compose_file_agree():
    dockerfile = (DEPLOY / "Dockerfile").read_text()
    [service] = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"].values()

    def given(instruction):
        return re.findall(rf"(?m)^{instruction} (.*)", dockerfile)

    compose = yaml.safe_load((DEPLOY / "compose.yaml").read_text())
    assert (compose["name"], compose["volumes"]["data"]["name"]) == ("taintcrawl", "deploy_data")
    assert given("USER") == [service["user"]] != ["0"]
    assert given("VOLUME") == [service["volumes"][0].partition(":")[2]]
    assert json.loads(given("HEALTHCHECK")[0].partition("CMD")[2]) == service["healthcheck"]["test"][1:]
    copied = [name for line in given("COPY") if "--from" not in line for name in line.split()[:-1]]
    assert [name for name in copied if not (CHECKOUT / name).exists()] == []
    cli(*json.loads(given("CMD")[0]), "--help")
