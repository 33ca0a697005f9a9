"""False and missed taints of the content digest, beside a hash of the bytes and a hash of the plain text.

python benchmarks/noise.py [DATA_FOLDER]
"""

import hashlib
import json
import random
import re
import statistics
import string
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import lxml.html
from lxml import etree

from taintcrawl.checking.digest import digest_hop
from taintcrawl.checking.extraction import extract
from taintcrawl.directives.model import Directive
from taintcrawl.documents.parse import parse_document

URL = "https://stats.test/page"
CONTENT_TYPE = "text/html; charset=utf-8"
Pair = tuple[str, bytes, bytes, bool]  # group, before, after, whether a reader gets something else


def raw_hash(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()


def text_hash(body: bytes) -> str:
    tree = lxml.html.document_fromstring(body)
    etree.strip_elements(tree, "script", "style", with_tail=False)
    return hashlib.sha256(" ".join(tree.text_content().split()).encode()).hexdigest()


def content_digest(body: bytes) -> str:
    return digest_hop(parse_document(body, CONTENT_TYPE, URL), Directive(URL), True)


METHODS = {"raw bytes": raw_hash, "html to text": text_hash, "taintcrawl": content_digest}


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
# Nothing tells these from a real figure or link, so they need an ignore=.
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


def pairs(data: Path) -> Iterator[Pair]:
    for label in json.loads((data / "series" / "labels.json").read_text()):
        before, after = (
            (data / "series" / label["series"] / label[end]).read_bytes() for end in ("from", "to")
        )
        yield "saved series", before, after, label["changed"]
    dice = random.Random(1)
    for path in sorted((data / "pages").glob("*.html")):
        page = path.read_bytes()
        for name, make in (NOISE | STUBBORN_NOISE).items():
            yield f"noise: {name}", with_part(page, make(dice)), with_part(page, make(dice)), False
        for name, change in CHANGES.items():
            yield f"change: {name}", with_part(page, change(dice, 0)), with_part(page, change(dice, 1)), True


def report_taints(data: Path) -> None:
    counts: Counter[tuple[str, str, bool]] = Counter()
    for group, before, after, changed in pairs(data):
        counts[group, "pairs", changed] += 1
        for name, method in METHODS.items():
            counts[group, name, changed] += (method(before) != method(after)) != changed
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


def report_speed(data: Path) -> None:
    pages = [path.read_bytes() for path in sorted((data / "pages").glob("*.html"))]
    costs = {}
    for name, method in (("html to text", text_hash), ("parse, digest and extract", full_read)):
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


if __name__ == "__main__":
    folder = (
        Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[2] / "shared" / "data"
    )
    report_taints(folder)
    print()
    report_speed(folder)
