"""Generated statistics pages, served by nginx on a hundred loopback addresses."""

import os
import random
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

HOSTS = 100
XPATH = '//td[@id="total"]'
_WORDS = "population price index rate quarter region trade labour energy survey annual change total".split()  # noqa: SIM905
_LOCATIONS = {
    "validators": "location / { }",
    "bare": 'etag off; if_modified_since off; add_header Last-Modified ""; location / { }',
    "slow": "location / { echo_sleep 0.1; echo_exec @file; } location @file { }",
}


@dataclass(frozen=True)
class Traffic:
    requests: int  # without robots.txt
    urls: int
    body_bytes: int


def write_page(root: Path, number: int, total: int, modified: float) -> None:
    """About 50 KB: a menu, prose, a table and a script, different on every page."""
    chance = random.Random(number)

    def words(count: int) -> str:
        return " ".join(chance.choices(_WORDS, k=count))

    menu = "".join(f'<li><a href="/topic/{n}">{words(2)}</a></li>' for n in range(60))
    prose = "".join(f'<p>{words(70)} <a href="/note/{n}">{words(2)}</a></p>' for n in range(59))
    rows = "".join(
        f"<tr><th>{words(2)}</th>"
        + "".join(f"<td>{chance.randrange(10**6)}</td>" for _ in range(5))
        + "</tr>"
        for _ in range(120)
    )
    path = root / f"{number}.html"
    path.write_text(
        f'<!doctype html><html><head><meta charset="utf-8"><title>Release {number}</title>'
        f'<script>var config = "{chance.randbytes(1500).hex()}";</script></head>'
        f"<body><nav><ul>{menu}</ul></nav><main>{prose}<table>{rows}"
        f'<tr><th>Total</th><td id="total">{total}</td></tr></table></main></body></html>'
    )
    os.utime(path, (modified, modified))


def district(number: int) -> str:
    return "".join("bdfgklmnpr"[int(digit)] + "a" for digit in f"{number:03}").title()


def write_bulletin(root: Path, number: int, count: int, release: int) -> None:
    """A sentence of some 155 bytes for each district, each with a figure that moves with the release."""
    lines = (
        f"<p>The district of {district(at)} reported {5000 + 7 * at + release} visits to its libraries, "
        "counted at the doors of every branch and reading room open to the public.</p>"
        for at in range(count)
    )
    body = f"<h1>Bulletin {number}</h1>{''.join(lines)}"
    (root / f"{number}.html").write_text(f"<html><body>{body}</body></html>")


@dataclass(frozen=True)
class Server:
    root: Path
    log: Path
    ports: dict[str, int]

    def url(self, number: int, kind: str = "validators") -> str:
        return f"http://127.0.1.{number % HOSTS + 1}:{self.ports[kind]}/{number}.html"

    def take_traffic(self) -> Traffic:
        time.sleep(1.2)  # until nginx has flushed its log
        lines = [line.split() for line in self.log.read_text().splitlines() if "robots.txt" not in line]
        os.truncate(self.log, 0)
        return Traffic(len(lines), len({url for url, _ in lines}), sum(int(size) for _, size in lines))


@contextmanager
def nginx(folder: Path, pages: int) -> Iterator[Server]:
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        raise SystemExit("This benchmark needs nginx with its echo module: apt-get install nginx-light")
    server = Server(folder / "www", folder / "access.log", {kind: _free_port() for kind in _LOCATIONS})
    server.root.mkdir()
    for number in range(pages):
        write_page(server.root, number, 1, time.time() - 86400)
    sites = "\n".join(
        "server { "
        + "".join(f"listen 127.0.1.{host + 1}:{server.ports[kind]};\n" for host in range(HOSTS))
        + f"{locations} }}"
        for kind, locations in _LOCATIONS.items()
    )
    temporary = "".join(
        f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"""load_module /usr/lib/nginx/modules/ngx_http_echo_module.so;
        daemon off; master_process off; pid {folder}/nginx.pid; worker_rlimit_nofile 8192;
        events {{ worker_connections 4096; }}
        http {{ {temporary} root {server.root}; default_type text/html; charset utf-8; sendfile on;
            if_modified_since before; log_not_found off;
            log_format short "$host$request_uri $body_bytes_sent";
            access_log {server.log} short buffer=256k flush=1s; {sites} }}"""
    )
    with subprocess.Popen([program, "-c", folder / "nginx.conf", "-e", "stderr"]) as process:
        try:
            time.sleep(1)
            if process.poll() is not None:
                raise SystemExit("nginx did not start")
            yield server
        finally:
            process.terminate()


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.1.1", 0))
        return int(probe.getsockname()[1])
