"""What `taintcrawl files` costs, beside `check` on the same directives.

Run it with `python -m benchmarks.files`. Each figure is the processor time of a whole command with its
workers, against a server on loopback. Every source has a new release, so every figure is rewritten.
"""

import os
import sys
import tempfile
import threading
import time
from functools import partial
from http.server import ThreadingHTTPServer
from pathlib import Path

from benchmarks.checks.measure import Run, measure
from benchmarks.tables import QuietHandler
from taintcrawl.config import Config
from taintcrawl.store.database import Database
from taintcrawl.store.editing import draft_page, import_pages

FILES, MARKERS_PER_FILE, SOURCES, ROWS = 1000, 5, 100, 50
PROSE = "This sentence stands for the *prose* round a figure, with a [link](other.md) and `code`. " * 6


def value(source: int, row: int, year: int) -> str:
    return f"{(source + 10) * 1000 + row * 17 + (year - 2020) * (row % 7 + 3):,}"


def publish(site: Path, year: int) -> None:
    written = time.time() - 86400 * (2030 - year)
    for source in range(SOURCES):
        rows = (
            f"<tr><th>Area {row}<td>{value(source, row, year - 1)}<td>{value(source, row, year)}"
            for row in range(ROWS)
        )
        page = site / f"{source}.html"
        page.write_text(f"<h1>People</h1><table><tr><th>Area<th>{year - 1}<th>{year}{''.join(rows)}</table>")
        os.utime(page, (written, written))


def texts(url: str, files: int, year: int) -> dict[str, str]:
    def sentence(number: int) -> str:
        source, row = number % SOURCES, number // SOURCES % ROWS
        marker = f"<!--EXTRACT:{url}{source}.html|row=Area {row}|column=latest-->"
        return f"It has {marker}{value(source, row, year)}<!--/--> people. {PROSE}\n\n"

    return {
        f"Page{page}.md": "".join(
            sentence(page * MARKERS_PER_FILE + each) for each in range(MARKERS_PER_FILE)
        )
        for page in range(files)
    }


def with_files(folder: Path, site: Path, url: str, files: int) -> tuple[Run, Run]:
    """The first write, and the one after a release. A wrong file stops the benchmark."""
    folder.mkdir()
    for name, text in texts(url, files, 2025).items():
        (folder / name).write_text(text)
    runs = []
    for year in (2025, 2026):
        publish(site, year)
        runs.append(measure(folder, "-m", "taintcrawl", "files", "--write", "."))
        if any((folder / name).read_text() != text for name, text in texts(url, files, year).items()):
            raise SystemExit(f"the files are not right for {year}:\n{runs[-1].output[:1000]}")
    return runs[0], runs[1]


def with_store(folder: Path, site: Path, url: str) -> tuple[Run, Run]:
    with Database.open(str(folder / "taintcrawl.db")) as database, database.write() as connection:
        drafts = [draft_page(title, text, Config()) for title, text in texts(url, FILES, 2025).items()]
        import_pages(connection, drafts, "benchmark", time.time())
    runs = []
    for year in (2025, 2026):
        publish(site, year)
        runs.append(measure(folder, "-m", "taintcrawl", "check", "--fail-on-taint"))
    return runs[0], runs[1]


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (site := folder / "site").mkdir()
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=str(site)))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        check, small = with_store(folder, site, url), with_files(folder / "small", site, url, FILES)
        comparisons = [(f"{FILES:,} files", small, "check", check, 2)]
        if "--quick" not in sys.argv:
            large = with_files(folder / "large", site, url, 10 * FILES)
            comparisons.append((f"{10 * FILES:,} files", large, f"{FILES:,} files", small, 12))
        server.shutdown()
    missed = 0
    print("| files --write | run | s | MB | against | s | ratio | target |")
    for what, runs, against, peers, target in comparisons:
        for kind, run, peer in zip(("first", "new release"), runs, peers, strict=True):
            missed += run.cpu > target * peer.cpu
            ratio = f"{peer.cpu:.1f} | {run.cpu / peer.cpu:.2f} | ≤ {target}"
            print(f"| {what} | {kind} | {run.cpu:.1f} | {run.megabytes:.0f} | {against} | {ratio} |")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
