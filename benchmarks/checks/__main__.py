"""Runs the scenarios one after the other, verifies what each tool found, and prints two Markdown tables."""

import argparse
import os
import re
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.checks.measure import CHECKOUT, Run
from benchmarks.checks.server import Server, Traffic, district, nginx, write_bulletin, write_page
from benchmarks.checks.tools import BareAiohttp, BareScrapy, CallbacksAlone, Taintcrawl, Tool, Urlwatch

REAL_PAGE = CHECKOUT.parent / "shared/data/pages/undp-under-five-mortality.html"
REAL_XPATH = '//table[@id="MainTable"]//tr[normalize-space(td[2])="Norway"]/td[3]'


class Bench:
    def __init__(self, server: Server, scratch: Path, pages: int) -> None:
        self.server = server
        self.scratch = scratch
        self.pages = pages
        self.targets: list[str] = []
        self.traffic: dict[str, Traffic] = {}

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def urls(self, kind: str) -> list[str]:
        return [self.server.url(number, kind) for number in range(self.pages)]

    def run(self, scenario: str | None, tools: Sequence[Tool], changed: Sequence[str]) -> list[Run]:
        runs = []
        for tool in tools:
            run, found = tool.check()
            traffic = self.traffic[tool.name] = self.server.take_traffic()
            if found != set(changed):
                raise SystemExit(
                    f"{scenario}: {tool.name} reported {len(found)} changes, not the {len(changed)} made"
                )
            if scenario:
                figures = f"{run.wall:.1f} | {run.cpu:.1f} | {run.megabytes:.0f} | {traffic.requests:,}"
                print(
                    f"| {scenario} | {tool.name} | {figures} | {traffic.body_bytes / 1e6:.1f} |", flush=True
                )
            runs.append(run)
        return runs

    def at_least(self, what: str, measured: float, target: float) -> None:
        self.targets.append(
            f"| {what} | ≥ {target:g} | {measured:.2f} | {'met' if measured >= target else 'missed'} |"
        )

    def at_most(self, what: str, measured: float, target: float) -> None:
        self.targets.append(
            f"| {what} | ≤ {target:g} | {measured:.2f} | {'met' if measured <= target else 'missed'} |"
        )


def validators(bench: Bench) -> None:
    urls = bench.urls("validators")
    tools: list[Tool] = [
        kind(bench.folder(), urls) for kind in (Taintcrawl, Urlwatch, BareScrapy, BareAiohttp, CallbacksAlone)
    ]
    ours, peer, *_ = bench.run("first check", tools, urls)
    bench.at_most("first check: CPU ÷ urlwatch's", ours.cpu / peer.cpu, 0.8)

    ours, peer, scrapy, _, callbacks = bench.run("nothing changed", tools, [])
    bench.at_most("nothing changed: CPU ÷ bare Scrapy's", ours.cpu / scrapy.cpu, 0.5)
    bench.at_least("nothing changed: checks per CPU second ÷ urlwatch's", peer.cpu / ours.cpu, 3)
    bench.at_least("the same, through callbacks alone", peer.cpu / callbacks.cpu, 2)
    bench.at_most("nothing changed: body bytes", bench.traffic["taintcrawl"].body_bytes, 0)

    changed = range(0, bench.pages, 101)[: bench.pages // 100]
    for number in changed:
        write_page(bench.server.root, number, 2, time.time())
    time.sleep(1.1)
    ours, peer, *_ = bench.run("1 % changed", tools, [urls[number] for number in changed])
    bench.at_most("1 % changed: wall time ÷ urlwatch's", ours.wall / peer.wall, 1)


def real_page(bench: Bench) -> None:
    """Copies of a saved page, each with a comment of its own so that no work can be shared."""
    saved, first = REAL_PAGE.read_bytes(), 2_000_000
    numbers = range(first, first + bench.pages // 2)
    for number in numbers:
        (bench.server.root / f"{number}.html").write_bytes(saved + b"<!-- %d -->" % number)
    urls = [bench.server.url(number) for number in numbers]
    tools: list[Tool] = [
        Taintcrawl(bench.folder(), urls, [REAL_XPATH] * len(urls)),
        Urlwatch(bench.folder(), urls, REAL_XPATH),
    ]
    ours, peer = bench.run("first check of a real page", tools, urls)
    bench.at_most("first check of a real page: CPU ÷ urlwatch's", ours.cpu / peer.cpu, 0.8)


def changed_real_page(bench: Bench) -> None:
    """Every copy has a new figure, so each check goes through all the guards."""
    saved, first = REAL_PAGE.read_bytes(), 3_000_000
    numbers = range(first, first + bench.pages // 10)
    urls = [bench.server.url(number) for number in numbers]
    tools: list[Tool] = [
        Taintcrawl(bench.folder(), urls, [REAL_XPATH] * len(urls)),
        Urlwatch(bench.folder(), urls, REAL_XPATH),
    ]
    revised = re.sub(rb"(Norway</a>.*?<td[^>]*>\s*)9\b", rb"\g<1>10", saved, count=1, flags=re.DOTALL)
    for scenario, body in ((None, saved), ("every real page has changed", revised)):
        time.sleep(1.1)  # so that Last-Modified moves on
        for number in numbers:
            (bench.server.root / f"{number}.html").write_bytes(body + b"<!-- %d -->" % number)
        ours, peer = bench.run(scenario, tools, urls)
    bench.at_most("every real page has changed: CPU ÷ urlwatch's", ours.cpu / peer.cpu, 2)


def many_regexes(bench: Bench) -> None:
    """Twenty pages with a directive for each sentence. The extra is what a change adds to a check."""
    extra = []
    for count in (30, 300):
        pages = range(4_000_000 + 1000 * count, 4_000_020 + 1000 * count)
        urls = [bench.server.url(number) for number in pages for _ in range(count)]
        regexes = [rf"{district(at)} reported (\d+)" for _ in pages for at in range(count)]
        tool, runs = Taintcrawl(bench.folder(), urls, regexes), []
        for release in (0, 1):
            time.sleep(1.1)
            for number in pages:
                write_bulletin(bench.server.root, number, count, release)
            runs += bench.run(f"{count} regexes a page, release {release + 1}", [tool], urls)
        runs += bench.run(f"{count} regexes a page, nothing changed", [tool], [])
        extra.append(runs[1].cpu - runs[2].cpu)
    bench.at_most("300 regexes on 47 KB ÷ 30 on 4.6 KB: extra CPU of a change", extra[1] / extra[0], 12)


def no_validators(bench: Bench) -> None:
    urls = bench.urls("bare")
    tools: list[Tool] = [Taintcrawl(bench.folder(), urls), Urlwatch(bench.folder(), urls)]
    bench.run(None, tools, urls)
    ours, peer = bench.run("nothing changed, no validators", tools, [])
    bench.at_least("no validators: checks per CPU second ÷ urlwatch's", peer.cpu / ours.cpu, 3)


def shared_chains(bench: Bench) -> None:
    for chain in range(10):
        (bench.server.root / f"{1_000_000 + chain}.html").write_text(f'<a href="/{chain}.html">Latest</a>')
    urls = [bench.server.url(1_000_000 + number % 10) for number in range(1000)]
    selectors = [f"Latest|(//td)[{number // 10 + 1}]" for number in range(1000)]
    bench.run("1,000 directives on 10 chains", [Taintcrawl(bench.folder(), urls, selectors)], urls)
    traffic = bench.traffic["taintcrawl"]
    bench.at_most("shared chains: requests per distinct URL", traffic.requests / traffic.urls, 1)


def latency(bench: Bench) -> None:
    urls = bench.urls("slow")
    tools: list[Tool] = [Taintcrawl(bench.folder(), urls), Urlwatch(bench.folder(), urls)]
    bench.run(None, tools, urls)
    ours, peer = bench.run("nothing changed, 100 ms latency", tools, [])
    bench.at_least("100 ms latency: throughput ÷ urlwatch's", peer.wall / ours.wall, 10)


def ten_times_the_sources(bench: Bench) -> None:
    runs = []
    for copies in (1, 10):
        urls = [f"{url}?table={copy}" for copy in range(copies) for url in bench.urls("validators")]
        tool = Taintcrawl(bench.folder(), urls)
        runs += bench.run(f"{len(urls):,} sources, first check", [tool], urls)
        runs += bench.run(f"{len(urls):,} sources, nothing changed", [tool], [])
    bench.at_most("10 × the sources: time per check ÷ that at 1 ×", runs[3].wall / 10 / runs[1].wall, 1.2)
    bench.at_most("10 × the sources: peak MB, first check or later", max(run.megabytes for run in runs), 300)

    nearly_empty = Taintcrawl(bench.folder(), urls[:1])
    for command in (["show", "Page 0"], ["status"], ["status", "--json"], ["--help"]):
        pairs = [(tool.command(*command).wall, nearly_empty.command(*command).wall) for _ in range(7)]
        large, small = map(min, zip(*pairs, strict=True))
        bench.at_most(f"`{' '.join(command)}` on that store ÷ on a store of one page", large / small, 1.5)


SCENARIOS = {
    each.__name__: each
    for each in (
        *(validators, real_page, changed_real_page, many_regexes),
        *(no_validators, shared_chains, latency, ten_times_the_sources),
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--only", choices=SCENARIOS, nargs="+", default=list(SCENARIOS))
    options = parser.parse_args()
    # Both tools' stores are kept in memory where that is possible, as the peer syncs once per job.
    in_memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    with (
        tempfile.TemporaryDirectory() as served,
        tempfile.TemporaryDirectory(dir=in_memory) as scratch,
        nginx(Path(served), options.pages) as server,
    ):
        bench = Bench(server, Path(scratch), options.pages)
        print(
            "| scenario | tool | wall s | CPU s | peak MB | requests | body MB |\n"
            "|---|---|--:|--:|--:|--:|--:|"
        )
        for name in options.only:
            SCENARIOS[name](bench)
    print("\n| target | wanted | measured | |\n|---|--:|--:|---|", *bench.targets, sep="\n")


main()
