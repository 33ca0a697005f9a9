"""Importing and reading a large archive, against a tenth of it: python -m benchmarks.archive [SMALL LARGE]"""

import gzip
import math
import random
import sys
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.checks.measure import Run, measure

SITES = 20
WORDS = [f"{stem}{n}" for stem in ("rate", "town", "year", "birth") for n in range(1000)]
COMMON = "the of and that people in this have been more than with their".split()  # noqa: SIM905


def address(number: int) -> str:
    return f"https://blog{number % SITES}.example/posts/{number}"


def documents(count: int) -> Iterator[tuple[str, str, bytes]]:
    """Distinct posts of about 1 KB. In every ten, two answer the one before, one nearly copies the one
    before, and one is a file of an unknown format."""
    rng, words = random.Random(1), []
    for number in range(count):
        if number % 10 == 9:
            yield address(number) + ".qqq", "", b"\x07QQ\x01" + rng.randbytes(600)
            continue
        if number % 10 != 5:
            words = [rng.choice(rng.choice((WORDS, COMMON))) for _ in range(120)]
        answer = f'See <a href="{address(number - 1)}">this</a>.' if number % 10 in (1, 2) else ""
        page = (
            f"<!DOCTYPE html><html><title>Post {number}</title><nav><a href='/'>Home</a></nav><article>"
            f"<h1>Post {number}</h1><time>{moment(number)}</time><p>{' '.join(words)} {answer}</p></article>"
            "<p>All the posts on this site may be copied freely by anyone who names their source.</p></html>"
        )
        yield address(number), "text/html", page.encode()


def moment(number: int) -> str:
    return f"{datetime.fromtimestamp(1.6e9 + 1000 * number, UTC):%Y-%m-%dT%H:%M:%SZ}"


def write_warc(path: Path, count: int) -> None:
    with path.open("wb") as file:
        for number, (url, content_type, body) in enumerate(documents(count)):
            block = f"HTTP/1.1 200 OK\r\nContent-Type: {content_type}\r\n\r\n".encode() + body
            head = (
                f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Record-ID: <urn:n:{number}>\r\n"
                f"WARC-Target-URI: {url}\r\nWARC-Date: {moment(number)}\r\n"
                f"Content-Length: {len(block)}\r\n\r\n"
            )
            file.write(gzip.compress(head.encode() + block + b"\r\n\r\n", 1))


def run_all(count: int) -> Iterator[tuple[str, Run]]:
    # Each step with the lines that it must print, so that a wrong answer cannot pass for a quick one.
    steps = [
        ("import", ["import", "all.warc.gz"], 1),
        ("formats --by host, first", ["formats", "--by", "host"], SITES),
        ("formats --documents", ["formats", "--documents"], count),
        ("formats mine", ["formats", "mine"], 1),
        ("similar", ["similar", address(4)], 1),
        ("timeline", ["timeline", address(4)], 1),
        ("conversations, first", ["conversations"], count // 10),
        ("conversations, again", ["conversations"], count // 10),
    ]
    add_sites = (
        "from taintcrawl.cli import main\n"
        f"for n in range({SITES}): main(['site', 'add', f'b{{n}}', f'https://blog{{n}}.example/'], "
        "standalone_mode=False)"
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_warc(folder / "all.warc.gz", count)
        measure(folder, "-c", add_sites)
        for title, arguments, lines in steps:
            run = measure(folder, "-m", "taintcrawl", *arguments, "--json")
            if (printed := run.output.count("\n")) != lines:
                raise SystemExit(f"{title} printed {printed} lines, not {lines}")
            yield title, run


if __name__ == "__main__":
    small, large = map(int, sys.argv[1:] or (10_000, 100_000))
    print(f"n log n allows {large * math.log(large) / (small * math.log(small)):.1f}x", flush=True)
    for (title, one), (_, other) in zip(list(run_all(small)), run_all(large), strict=True):
        print(
            f"{title:26} {one.wall:6.1f} s {other.wall:6.1f} s {other.wall / one.wall:5.1f}x "
            f"{one.megabytes:5.0f} MB {other.megabytes:5.0f} MB",
            flush=True,
        )
