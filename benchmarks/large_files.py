"""What the largest files cost when they are first read, when they change, and to suggest a directive.

Run it with `python -m benchmarks.large_files [csv|xlsx|watch|suggest]`. Each figure is a whole command with
its workers, against a server on loopback, under the default limits.
"""

import random
import sys
import tempfile
import threading
from collections.abc import Callable
from functools import partial
from http.server import ThreadingHTTPServer
from pathlib import Path

from benchmarks.checks.measure import Run, measure
from benchmarks.tables import QuietHandler, as_csv, as_xlsx
from taintcrawl import open_store

LARGE, WORKBOOK, MEDIUM = 520_000, 120_000, 60_000  # rows, of 12 columns
BY_PATH = '//tr[td[1]="Place 7"]/td[12]'
BY_LABELS = "row=Place 7|column=2025"
VALUES = (9_876_543, 9_876_601)


class Handler(QuietHandler):
    def send_header(self, keyword: str, value: str) -> None:
        if keyword != "Last-Modified":
            super().send_header(keyword, value)


def table(rows: int, value: int) -> list[list[object]]:
    dice = random.Random(1)
    body = [[f"Place {row}", *(dice.randrange(10**4, 4 * 10**5) for _ in range(11))] for row in range(rows)]
    body[7][-1] = value
    return [["Place", *range(2015, 2026)], *body]


def report(name: str, run: Run, base: Run, target: float | None) -> bool:
    ratio = run.cpu / base.cpu
    print(f"| {name} | {run.cpu:.1f} | {run.megabytes:.0f} | {ratio:.2f} | {target or ''} |", flush=True)
    return bool(target and (ratio > target or run.megabytes > 2000))


def first_and_changed(
    folder: Path, url: str, name: str, write: Callable[[int], bytes], selector: str
) -> bool:
    """A watch has no selector."""
    path = Path(tempfile.mkdtemp(dir=folder), "store.db")
    with open_store(str(path)) as store:
        store.put("Page", "{{EXTRACT:%s|%s}}" % (url, selector) if selector else "{{TAINT:%s}}" % url)
    runs = []
    for value in VALUES:
        (folder / "file").write_bytes(write(value))
        runs.append(measure(folder, "-m", "taintcrawl", "--store", path, "check"))
        with open_store(str(path)) as store:
            page = store.page("Page")
            if list(page.values) != [str(value)] if selector else not page.taints:
                raise SystemExit(f"{name} did not find {value}:\n{runs[-1].output[-1000:]}")
            if value == VALUES[0] and not selector:
                store.clear("Page")
    report(f"{name}, first check", runs[0], runs[0], None)
    if not selector:
        diff = measure(folder, "-m", "taintcrawl", "--store", path, "diff", "Page")
        if str(VALUES[1]) not in diff.output:
            raise SystemExit(f"diff does not show the change:\n{diff.output[-1000:]}")
        report(f"{name}, diff", diff, runs[0], None)
    return report(f"{name}, changed", runs[1], runs[0], 2.5)


def suggest(folder: Path, url: str, rows: int) -> bool:
    path = Path(tempfile.mkdtemp(dir=folder), "store.db")
    size = (folder / "file").write_bytes(as_csv(table(rows, VALUES[0])))
    with open_store(str(path)) as store:
        store.put("Page", "{{EXTRACT:%s|%s}}" % (url, BY_LABELS))
    check = measure(folder, "-m", "taintcrawl", "--store", path, "check")
    run = measure(folder, "-m", "taintcrawl", "--store", path, "suggest", url, str(VALUES[0]))
    if "row=Place 7" not in run.output:
        raise SystemExit(f"suggest did not name the cell:\n{run.output[-1000:]}")
    return report(f"{size / 1e6:.1f} MB of CSV, suggest", run, check, 3)


def main(wanted: list[str]) -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=name))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/file"
        large = partial(first_and_changed, folder, url, write=lambda value: as_csv(table(LARGE, value)))
        trials = {
            "csv": lambda: (
                large(name="CSV by XPath", selector=BY_PATH) | large(name="CSV by labels", selector=BY_LABELS)
            ),
            "xlsx": lambda: first_and_changed(
                folder, url, "XLSX by labels", lambda value: as_xlsx(table(WORKBOOK, value)), BY_LABELS
            ),
            "watch": lambda: large(name="CSV watch", selector=""),
            "suggest": lambda: suggest(folder, url, MEDIUM) | suggest(folder, url, LARGE),
        }
        print("| file and task | CPU s | MB | ÷ first check | at most |")
        missed = [each for each in wanted or trials if trials[each]()]
        server.shutdown()
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
