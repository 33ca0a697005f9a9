"""Whether `taintcrawl run` grows, over 100 rounds of 200 changing pages: python -m benchmarks.run_memory"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.checks.server import nginx, write_page
from benchmarks.checks.tools import Taintcrawl

PAGES, ROUNDS = 200, 100

with tempfile.TemporaryDirectory() as folder, nginx(Path(folder), PAGES) as server:
    Taintcrawl(Path(folder), [server.url(n) for n in range(PAGES)], ['//td[@id="total"]|every=1s'] * PAGES)
    environment = os.environ | {"TAINTCRAWL_DELAY": "0", "TAINTCRAWL_ALLOW_NETWORKS": "127.0.0.0/8"}
    command = [sys.executable, "-m", "taintcrawl", "--store", "taintcrawl.db", "run", "--json"]
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE) as run:
        for done in range(1, ROUNDS + 1):
            for _ in range(PAGES):
                run.stdout.readline()
            for number in range(done % 10, PAGES, 10):
                write_page(server.root, number, done, time.time())
            if done % 20 == 0:
                process = psutil.Process(run.pid)
                print(
                    f"round {done}: {process.memory_info().rss / 1e6:.1f} MB, {process.num_fds()} files open"
                )
        run.terminate()
