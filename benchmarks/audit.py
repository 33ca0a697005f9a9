"""Audits figures that people have labelled: python -m benchmarks.audit [tuning | held-out | all] [-v]

Each sentence becomes an article that cites its table, another report's table, and its table with the cell
revised. A loopback server serves those, and `taintcrawl audit --json` does the rest.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from html import escape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from lxml import html

from taintcrawl.authoring.suggestions import place_read
from taintcrawl.directives.scan import parse_directive
from taintcrawl.documents.parse import parse_document
from taintcrawl.figures.locate import locate
from taintcrawl.figures.mentions import quoted_figure
from taintcrawl.quantities.quotes import quotes_in

CHECKOUT = Path(__file__).resolve().parents[1]
CLAIMS = CHECKOUT.parent / "shared" / "data" / "claims"
Claim = dict[str, Any]


def claims(name: str, part: str) -> list[Claim]:
    """A third of the tables were set aside while the rules were tuned."""
    found = [json.loads(line) for line in (CLAIMS / name).read_text().splitlines()]
    is_aside = [zlib.crc32(each["source"].encode()) % 3 == 0 for each in found]
    return [
        each
        for each, aside in zip(found, is_aside, strict=True)
        if part in ("all", "held-out" if aside else "tuning")
    ]


def labelled_cell(tree: Any, claim: Claim) -> Any:
    """By its row and column with spans expanded. Nothing here uses taintcrawl's own idea of a table."""
    grid = {}
    for row, line in enumerate(tree.iter("tr")):
        column = 0
        for cell in line:
            while (row, column) in grid:
                column += 1
            rows, columns = (range(int(cell.get(name, 1))) for name in ("rowspan", "colspan"))
            grid |= {(row + down, column + right): cell for down in rows for right in columns}
    return grid[claim["cells"][0]["row"], claim["cells"][0]["column"]]


def sources_of(claim: Claim) -> dict[str, bytes]:
    made, own = claim.get("made") or {}, (CLAIMS / claim["source"]).read_bytes()
    sources = {"right": own}
    if made.get("wrong_table"):
        sources["wrong"] = (CLAIMS / made["wrong_table"]).read_bytes()
    if made.get("revised_cell"):
        tree = html.fromstring(own.decode())
        labelled_cell(tree, claim).text = made["revised_cell"]
        sources["revised"] = html.tostring(tree, encoding="utf-8")
    return sources


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def audited(wanted: list[Claim]) -> Iterator[tuple[Claim, str, dict[str, Any], bytes]]:
    """For each claim and each of its sources, the finding on its figure, or an empty one."""
    with tempfile.TemporaryDirectory() as root, serving(Path(root)) as origin:
        (articles := Path(root, "articles")).mkdir()
        cases = {}
        for number, claim in enumerate(wanted):
            for kind, body in sources_of(claim).items():
                Path(root, source := f"{zlib.crc32(body)}.html").write_bytes(body)
                title, before, sentence = (
                    escape(" ".join((claim[each] or "").splitlines()))
                    for each in ("article_title", "before", "sentence")
                )
                # The sentence has the third line to itself.
                text = f'<h1>{title}</h1>\n<p>{before}\n{sentence} <a href="{origin}{source}"></a></p>\n'
                (articles / f"{number}-{kind}.html").write_text(text)
                cases[f"articles/{number}-{kind}.html"] = claim, kind, body
        settings = {
            "TAINTCRAWL_DELAY": "0",
            "TAINTCRAWL_ALLOW_NETWORKS": "127.0.0.1/32",
            "PYTHONPATH": str(CHECKOUT),
        }
        command = [sys.executable, "-m", "taintcrawl", "audit", "--json", "articles"]
        run = subprocess.run(
            command, cwd=root, env=os.environ | settings, stdout=subprocess.PIPE, check=False
        )
    findings: dict[str, list[dict[str, Any]]] = {page: [] for page in cases}
    for finding in map(json.loads, run.stdout.splitlines()):
        findings[finding["page"]] += [finding] * (finding["kind"] == "figure" and finding["line"] == 3)
    for page, (claim, kind, body) in cases.items():
        start = len(escape(claim["sentence"][: claim["offset"]])) + 1
        end = start + len(claim["figure"])
        own = (
            each
            for each in findings[page]
            if each["column"] < end and start < each["column"] + len(each["figure"])
        )
        yield claim, kind, next(own, {}), body


def reads_labelled_cell(finding: dict[str, Any], claim: Claim, body: bytes) -> bool:
    document = parse_document(body, "text/html; charset=utf-8", finding["url"])
    place = finding["directive"] and place_read(document, parse_directive(finding["directive"]))
    return bool(place) and place.element is labelled_cell(document.tree, claim)


def measure(part: str, *, verbose: bool = False) -> dict[str, tuple[int, int]]:
    """Each figure as a count, and what it is a share of."""
    counts = Counter[str]()
    for claim, kind, finding, body in audited([*claims("tables.jsonl", part), *claims("prose.jsonl", "all")]):
        group = kind if "cells" in claim else f"prose {claim['kind']}"
        group = "derived" if (group, claim["kind"]) == ("right", "derived") else group
        verdict = {"outdated": "supported"}.get(said := finding.get("verdict", "unseen"), said)
        counts.update((group, f"{group} {verdict}"))
        if (group, said) in (("right", "supported"), ("revised", "differs")):
            is_right = reads_labelled_cell(finding, claim, body)
            counts.update([f"{group} named", *[f"{group} cell"] * is_right])
            said += " at another cell" * (not is_right)
        if verbose:
            print(
                f"{group}: {said}:", claim["id"], claim["figure"], *map(finding.get, ("detail", "directive"))
            )
    return {
        "a supported figure's directive reads the labelled cell": (
            counts["right cell"],
            counts["right named"],
        ),
        "exact, rounded and scaled figures that are found": (counts["right supported"], counts["right"]),
        "supported by a table from another report": (counts["wrong supported"], counts["wrong"]),
        "still supported once its cell is revised": (counts["revised supported"], counts["revised"]),
        "`differs` names the revised cell": (counts["revised cell"], counts["revised named"]),
        "revisions that are found": (counts["revised cell"], counts["revised"]),
        "`differs` is said of a wrong table": (counts["wrong differs"], counts["wrong"]),
        "`differs` is said of the right table": (
            counts["right differs"] + counts["derived differs"],
            counts["right"] + counts["derived"],
        ),
        "prose: found": (counts["prose exact supported"], counts["prose exact"]),
        "prose: falsely supported": (counts["prose absent supported"], counts["prose absent"]),
    }


def cost_by_size() -> Iterator[str]:
    """Of finding one figure in a table that has been read, which includes weighing every row."""
    for rows in (100, 1000, 10_000):
        names = ["".join("bdfgklmnpr"[int(digit)] + "a" for digit in f"{at:05}"[::-1]) for at in range(rows)]
        lines = [f"{name},{50_000 + 7 * at},{50_003 + 7 * at}" for at, name in enumerate(names)]
        document = parse_document(
            "\n".join(["Town,2023,2024", *lines]).encode(), "text/csv", "http://stats.test/"
        )
        sentences = [
            f"{names[at]} had {50_003 + 7 * at:,} people in 2024." for at in range(0, rows, rows // 20)
        ]
        began = time.process_time()
        for sentence in sentences:
            locate(quoted_figure(sentence, quotes_in(sentence)[0]), document)
        yield f"| CPU for a figure in {rows:,} rows | {50 * (time.process_time() - began):.1f} ms | |"


def main() -> None:
    part = next((each for each in sys.argv[1:] if each != "-v"), "held-out")
    results = measure(part, verbose="-v" in sys.argv)
    print(f"| {part} | share | of |\n|---|--:|--:|")
    for name, (count, total) in results.items():
        print(f"| {name} | {count / max(total, 1):.1%} | {total:,} |")
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    pages = sum(len(sources_of(each)) for each in claims("tables.jsonl", part)) + len(
        claims("prose.jsonl", "all")
    )
    print(f"| CPU for a whole article | {1000 * sum(used[:2]) / pages:.0f} ms | {pages:,} |")
    print(*cost_by_size(), sep="\n")


if __name__ == "__main__":
    main()
