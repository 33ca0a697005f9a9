"""`serve --check` and `run` outlast a store that goes away for a while."""

import random
import resource
import signal
import subprocess
from contextlib import contextmanager

import httpx
import pytest

from tests.support.commands import TAINTCRAWL, cli, cli_json
from tests.support.processes import free_port, is_listening, started, wait_until

COMMANDS = pytest.mark.parametrize("command", ["serve", "run"])


def outlasts(command, site, outage):
    def publish(figure):
        site.serve(
            "/", f"<p>Total: <b>{figure}</b></p><!--{random.Random(figure).randbytes(300_000).hex()}-->"
        )

    def shows(figure):
        return cli_json("show", "Page")[0]["values"] == [str(figure)]

    def health():
        return httpx.get(f"http://127.0.0.1:{port}/healthz", trust_env=False).status_code

    publish(100)
    cli("put", "Page", input="{{EXTRACT:%s|//b|every=1s}}" % site.url("/"))
    port = free_port()
    options = ["--check", "--port", str(port)] if command == "serve" else []
    with started(
        [*TAINTCRAWL, command, *options], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as service:
        wait_until(lambda: shows(100) and (not options or is_listening(port)))
        with outage(service):
            publish(101)
            assert any("Checks wait" in line for line in service.stderr)
            if options:
                wait_until(lambda: health() == 503)
        wait_until(lambda: shows(101))
        assert not options or health() == 200
        service.send_signal(signal.SIGTERM)
        log = service.communicate(timeout=60)[1]
    assert (service.returncode, log.splitlines()[-1]) == (0, "Stopped.")


@pytest.mark.slow
@COMMANDS
def test_a_full_disk(site, command):
    @contextmanager
    def full(service):
        resource.prlimit(service.pid, resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))
        yield
        resource.prlimit(service.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)

    outlasts(command, site, full)


@pytest.mark.services
@COMMANDS
def test_a_restart_of_postgresql(site, command, postgresql, postgresql_url, monkeypatch):
    @contextmanager
    def stopped(_):
        postgresql.stop()
        try:
            yield
        finally:
            postgresql.start()

    monkeypatch.setenv("TAINTCRAWL_STORE", postgresql_url)
    outlasts(command, site, stopped)
