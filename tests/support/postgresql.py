"""A PostgreSQL server of our own, on loopback."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.processes import free_port


def _program(name):
    installed = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    found = shutil.which(name) or (installed and str(installed[-1]))
    assert found, "PostgreSQL is not installed"
    return found


class Server(str):
    """Its URL, without a database name. `stop` and `start` are set on it."""


@contextmanager
def postgresql_server():
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(name, *arguments):
            subprocess.run(
                [_program(name), *arguments], user=user, cwd=folder, check=True, capture_output=True
            )

        port = free_port()
        run("initdb", "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync")
        options = f"-p {port} -h 127.0.0.1 -k {folder} -c fsync=off"
        server = Server(f"postgresql://postgres@127.0.0.1:{port}")
        server.start = lambda: run("pg_ctl", "-D", "data", "-l", "log", "-o", options, "-w", "start")
        server.stop = lambda: run("pg_ctl", "-D", "data", "-m", "fast", "stop")
        server.start()
        try:
            yield server
        finally:
            run("pg_ctl", "-D", "data", "-m", "immediate", "stop")
