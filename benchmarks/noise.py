"""False and missed taints, beside a hash of the bytes and a hash of the text that inscriptis makes.

python benchmarks/noise.py [DATA_FOLDER]     everything
python benchmarks/noise.py --only FOLDER     one set of histories: labels.json, and series/NAME/NN.html
python benchmarks/noise.py --against CHECKOUT PAGES_FOLDER    processor time, as a ratio to another version
"""

import hashlib
import json
import random
import re
import statistics
import string
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

import lxml.html
from inscriptis import get_text
from lxml import etree

from taintcrawl.checking.changes.digest import digest_hop
from taintcrawl.checking.changes.minor import weigh_change
from taintcrawl.checking.extraction import extract
from taintcrawl.directives.model import Directive
from taintcrawl.documents.model import Document
from taintcrawl.documents.parse import parse_document

URL = "https://stats.test/page"
CONTENT_TYPE = "text/html; charset=utf-8"
WATCH = Directive(URL)
UTF_8 = lxml.html.HTMLParser(encoding="utf-8")
BESIDE = (
    "ancestor-or-self::*[self::nav or self::noscript or self::template or @role='navigation' or @hidden"
    " or contains(translate(@style, ' ', ''), 'display:none') or contains(concat(@id, @class), 'ookie')"
    " or ((self::header or self::footer or contains(concat(@id, @class), 'ooter')"
    " or contains(concat(@id, @class), 'eader')) and not(.//h1 or ancestor::main))]"
)
LINKS = "a[text()][starts-with(@href, 'http') or starts-with(@href, '/')][not(contains(@href, '#'))]"
Pair = tuple[str, bytes, bytes, bool]  # group, before, after, whether a reader gets something else


def text_hash(body: bytes) -> str:
    tree = lxml.html.document_fromstring(body)
    etree.strip_elements(tree, "script", "style", with_tail=False)
    return hashlib.sha256(" ".join(tree.text_content().split()).encode()).hexdigest()


def inscriptis_text(body: bytes) -> list[str]:
    return get_text(body.decode(errors="replace")).split()


def taints(before: bytes, after: bytes) -> bool:
    """The verdict on one pair, with nothing learned from earlier checks."""
    old, new = read(before), read(after)
    if digest_hop(old, WATCH, True) == digest_hop(new, WATCH, True):
        return False
    return not weigh_change(old, new, WATCH, 0, True, time.time()).is_minor_by_structure


@lru_cache(maxsize=4)
def read(body: bytes) -> Document:
    return parse_document(body, CONTENT_TYPE, URL)


METHODS: dict[str, Callable[[bytes, bytes], bool]] = {
    "raw bytes": lambda before, after: before != after,
    "inscriptis": lambda before, after: inscriptis_text(before) != inscriptis_text(after),
    "taintcrawl": taints,
}


def token(dice: random.Random, length: int = 24) -> str:
    return "".join(dice.choices(string.ascii_letters + string.digits, k=length))


def protected_email(dice: random.Random, address: str = "press@stats.test") -> str:
    key = dice.randrange(256)
    code = bytes([key, *(byte ^ key for byte in address.encode())]).hex()
    stand_in = f'<span data-cfemail="{code}">[email protected]</span>'
    return f'<a href="/cdn-cgi/l/email-protection#{code}">{stand_in}</a>'


def entity_email(dice: random.Random) -> str:
    address = "".join(dice.choice((letter, f"&#{ord(letter)};")) for letter in "press@stats.test")
    return f'<a href="mailto:{address}">{address}</a>'


def signed_link(dice: random.Random, name: str = "report") -> str:
    return f'<a href="/{name}.pdf?Expires={dice.randrange(10**9)}&amp;Signature={token(dice)}">Report</a>'


def banner(dice: random.Random) -> str:
    name = dice.choice(("cookie-banner", "onetrust-consent-sdk", "gdpr-notice"))
    return (
        f'<div id="{name}">We and {dice.randrange(999)} partners use cookies. <button>Accept</button></div>'
    )


def advert(dice: random.Random) -> str:
    name = dice.choice(("ad-slot", "advertisement", "adsbygoogle"))
    return (
        f'<div class="{name}"><a href="https://shop.test/{token(dice)}">Save {dice.randrange(90)}%</a></div>'
    )


NOISE: dict[str, Callable[[random.Random], str]] = {
    "session ids in links": lambda dice: (
        f'<a href="/t;jsessionid={token(dice)}?id=7&amp;sid={token(dice)}">T</a>'
    ),
    "rotating link tokens": lambda dice: f'<a href="/t.csv?token={token(dice)}">Data</a>{signed_link(dice)}',
    "tracking and cache busting": lambda dice: (
        f'<a href="/t?utm_id={token(dice)}&amp;_={dice.random()}">T</a>'
    ),
    "obfuscated e-mail": lambda dice: protected_email(dice) + entity_email(dice),
    "cookie banners": banner,
    "advert slots": advert,
    "relative times": lambda dice: (
        f"<p>Updated {dice.randrange(2, 60)} {dice.choice(('hours', 'days'))} ago</p>"
    ),
    "hidden fields and scripts": lambda dice: (
        f'<input type="hidden" value="{token(dice)}"><script>"{token(dice)}"</script>'
    ),
}
# Two versions do not tell these from a real figure or link. They are learned on a recheck; see week.py.
STUBBORN_NOISE: dict[str, Callable[[random.Random], str]] = {
    "view counter": lambda dice: f"<p>Viewed {dice.randrange(10**6)} times</p>",
    "token under an unknown name": lambda dice: f'<a href="/t?zq={token(dice)}">T</a>',
}
CHANGES: dict[str, Callable[[random.Random, int], str]] = {
    "a figure": lambda _, version: f"<p>Total 5 55{version}</p>",
    "a sign": lambda _, version: f"<p>Growth {'−' * version}0,3</p>",
    "a value in another cell": lambda _, version: (
        f"<table><tr>{'<td>' * version}<td>5{'<td>' * (1 - version)}</table>"
    ),
    "a link target": lambda dice, version: signed_link(dice, f"report-202{version}"),
    "a link parameter": lambda dice, version: f'<a href="/t?sid={version}&amp;utm_id={token(dice)}">T</a>',
    "an obfuscated address": lambda dice, version: protected_email(dice, f"desk{version}@stats.test"),
    "content named like a banner": lambda _, version: (
        f'<div class="consents">Consents issued: 1{version}</div>'
    ),
}


def with_part(page: bytes, part: str) -> bytes:
    """The page with `part` at the start of its body."""
    body = re.search(rb"<body[^>]*>", page, re.IGNORECASE)
    at = body.end() if body else len(page)
    return page[:at] + part.encode("ascii", "xmlcharrefreplace") + page[at:]


def labelled(group: str, labels: Path, folder: Path) -> Iterator[Pair]:
    for label in json.loads(labels.read_text()):
        if label["changed"] is not None:
            before, after = ((folder / label["series"] / label[end]).read_bytes() for end in ("from", "to"))
            yield group, before, after, label["changed"]


PLANTS: dict[str, tuple[str, Callable[[re.Match[str]], str]]] = {
    "a digit": (r"(?<![:\d])\d(?![:\d]*:)", lambda found: str((int(found[0]) + 1) % 10)),
    'a "not"': (r"\b(?:is|are|will|may|must|est|sont|ist|sind) ", lambda found: f"{found[0]}not "),
    "a date": (r"\b(?:19|20)\d\d\b", lambda found: str(int(found[0]) + 1)),
}


def planted(pages: list[Path], each: int) -> Iterator[Pair]:
    """Small changes at random places in the content: all that is shown, outside menus, header and footer.

    The places are chosen by the markup and by inscriptis, and not by the rules that are measured.
    """
    dice = random.Random(1)
    for path in pages:
        tree = lxml.html.document_fromstring(path.read_bytes().decode(errors="replace").encode(), UTF_8)
        before = lxml.html.tostring(tree)
        root = next(iter(tree.xpath("//main | //*[@role='main']")), tree)
        content = root.xpath(f"descendant::*[self::p or self::td or self::li or self::h2][not({BESIDE})]")
        for name, (pattern, change) in PLANTS.items():
            places = [(node, found) for node in content for found in re.finditer(pattern, node.text or "")]
            for node, found in dice.sample(places, min(each, len(places))):
                node.text = found.string[: found.start()] + change(found) + found.string[found.end() :]
                after, node.text = lxml.html.tostring(tree), found.string
                if inscriptis_text(after) != inscriptis_text(before):
                    yield f"planted: {name}", before, after, True
        links = [link for node in content for link in node.xpath(LINKS)]
        for link in dice.sample(links, min(each, len(links))):
            target = link.get("href")
            link.set("href", re.sub(r"(?=\?)|$", "/2", target, count=1))
            yield "planted: a link", before, lxml.html.tostring(tree), True
            link.set("href", target)


def pairs(data: Path) -> Iterator[Pair]:
    yield from labelled("histories", data / "histories" / "labels.json", data / "histories" / "series")
    yield from labelled("histories-2", data / "histories-2" / "labels.json", data / "histories-2" / "series")
    yield from labelled("series", data / "series" / "labels.json", data / "series")
    folders = [*sorted((data / "histories" / "series").glob("*/")), *sorted((data / "series").glob("*/"))]
    yield from planted([sorted(folder.glob("*.html"))[end] for folder in folders for end in (0, -1)], 5)
    dice = random.Random(1)
    for path in sorted((data / "pages").glob("*.html")):
        page = path.read_bytes()
        for name, make in (NOISE | STUBBORN_NOISE).items():
            yield f"noise: {name}", with_part(page, make(dice)), with_part(page, make(dice)), False
        for name, change in CHANGES.items():
            yield f"change: {name}", with_part(page, change(dice, 0)), with_part(page, change(dice, 1)), True


def report_taints(found: Iterator[Pair]) -> None:
    counts: Counter[tuple[str, str, bool]] = Counter()
    for group, before, after, changed in found:
        counts[group, "pairs", changed] += 1
        for name, method in METHODS.items():
            counts[group, name, changed] += method(before, after) != changed
    print("| pairs | fault | " + " | ".join(METHODS) + " |\n|" + "---|" * (len(METHODS) + 2))
    for group, name, changed in counts:
        if name == "pairs":
            cells = [f"{counts[group, method, changed]}/{counts[group, name, changed]}" for method in METHODS]
            print(f"| {group} | {'missed' if changed else 'false'} | {' | '.join(cells)} |")


def full_read(body: bytes) -> None:
    directive = Directive(URL, extracts=("count(//table//tr)",))
    document = parse_document(body, CONTENT_TYPE, URL)
    digest_hop(document, directive, True)
    extract(document, directive, 10)


def weighing(body: bytes) -> None:
    """What a page whose digest has changed costs on top."""
    weigh_change(read(body), read(with_part(body, "<p>Total 5</p>")), WATCH, 0, True, 0)


def report_speed(data: Path) -> None:
    pages = [path.read_bytes() for path in sorted((data / "pages").glob("*.html"))]
    costs = {}
    for name, method in (
        ("html to text", text_hash),
        ("parse, digest and extract", full_read),
        ("weighing a change", weighing),
    ):
        per_page = []
        for page in pages:
            runs = []
            for _ in range(9):
                start = time.process_time()
                method(page)
                runs.append(time.process_time() - start)
            per_page.append(min(runs) * 1000 * 50_000 / len(page))
        costs[name] = statistics.median(per_page)
        print(f"{name}: {costs[name]:.1f} ms per 50 KB, {costs[name] / costs['html to text']:.1f}x")


TIMER = """
import pathlib, sys, time
from benchmarks.noise import full_read
for line in sys.stdin:
    page = pathlib.Path(line.rstrip()).read_bytes()
    start = time.process_time()
    full_read(page)
    print(time.process_time() - start, flush=True)
"""


def report_against(checkout: Path, pages: Path) -> None:
    """The two versions take turns on each page, so that a busy machine slows both alike."""
    timers = [
        subprocess.Popen(
            [sys.executable, "-c", TIMER], cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )
        for root in (checkout, Path(__file__).resolve().parents[1])
    ]

    def seconds(timer: subprocess.Popen[bytes], page: Path) -> float:
        timer.stdin.write(bytes(page.resolve()) + b"\n")
        return float(timer.stdout.readline())

    costs = []
    for page in sorted(pages.glob("*.html")):
        turns = [[seconds(timer, page) for timer in timers] for _ in range(41)]
        costs.append([statistics.median(side) for side in zip(*turns, strict=True)])
    for timer in timers:
        timer.communicate()
    ratios = [ours / theirs for theirs, ours in costs]
    theirs, ours = map(sum, zip(*costs, strict=True))
    print(f"all {ours / theirs:.2f}x, median page {statistics.median(ratios):.2f}x, worst {max(ratios):.2f}x")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--against"]:
        report_against(*map(Path, sys.argv[2:]))
        sys.exit()
    if sys.argv[1:2] == ["--only"]:
        only = Path(sys.argv[2])
        report_taints(labelled(only.name, only / "labels.json", only / "series"))
        sys.exit()
    folder = (
        Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[2] / "shared" / "data"
    )
    report_taints(pairs(folder))
    print()
    report_speed(folder)
