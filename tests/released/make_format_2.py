"""How the store of format 2 and surface.json were made. It runs only on the code of commit 4a46538:

python -m tests.released.make_format_2, in a folder with only links to tests/, that package and its docs/.
"""

import gzip
import json
import os
import re
from pathlib import Path

import taintcrawl
from tests.datasets.releases import municipalities, workbook
from tests.reading.pages import table
from tests.released import surface
from tests.released.freezing import HERE, freeze
from tests.support.commands import cli_json
from tests.support.server import Site

PAGES = {
    "Data": "{{EXTRACT:@/pop.csv|name=pop|key=Code|column=latest|max-change=20%}}"
    "{{EXTRACT:@/pop.xlsx|name=sheet|key=Code|column=Population|column=latest}}",
    **{
        f"Town {key}": "{{FIGURE:pop|%s|format=en}} in {{FIGURE:pop|%s|show=period}}" % (key, key)
        for key in ("01", "02", "03")
    },
    "Sheet": "{{FIGURE:sheet|0301}}, {{FIGURE:sheet|0301|show=change}}",
    "Cell": "{{EXTRACT:@/towns|name=cell|row=Ash|column=latest}} {{FIGURE:cell|show=unit}} "
    "in {{FIGURE:cell|show=period}}",
    "Held cell": "{{EXTRACT:@/towns|row=Beech|column=latest|max-change=5%}}",
    "Path": "{{EXTRACT:@/towns|//tr[2]/td[last()]}}",
    "Sentence": r"{{EXTRACT:@/towns|rate was ([\d.]+)}}",
    "Record": "{{EXTRACT:@/t.json|json:[0].people}}",
    "Watch": "{{TAINT:@/news}}",
    # Regexes that later releases may take for arguments.
    "Names": " ".join(
        r"{{EXTRACT:@/log|%s=(\d+)}}" % name
        for name in ("scale", "digits", "sign", "period", "show", "format", "decimals", "top")
    ),
}
PAGES = {title: text.replace("@/", f"{surface.ORIGIN}/") for title, text in PAGES.items()}


def publish(site, later):
    rows = ["01;Ash;1000;1100", "02;Beech;2000;2100", "03;Cedar;3000;3100"]
    rows += [f"0{number};Town {number};{number}000;{number}100" for number in range(4, 9)]
    if later:
        added = ["1150", "4200", "", *(f"{number}150" for number in range(4, 9))]
        rows = [f"{row};{new}" for row, new in zip(rows, added, strict=True)]
    heading = "People by town\nCode;Name;2023;2024" + ";2025" * later
    site.serve("/pop.csv", "\n".join([heading, *rows, ""]), type="text/csv")
    site.serve(
        "/pop.xlsx", workbook(municipalities(3, ["2025K2", "2025K3", "2025K4"][: 2 + later])), type=None
    )
    towns = ("Town|2023|2024", "Ash|510|520", "Beech|610|620")
    towns = [row + new * later for row, new in zip(towns, ("|2025", "|530", "|900"), strict=True)]
    rate = f"<p>The jobless rate was {4.1 + later} per cent."
    site.serve("/towns", f"<h1>Towns</h1><h2>People (thousands)</h2>{table(*towns)}{rate}")
    records = [{"town": "Ash", "people": 41 + later}, {"town": "Beech", "people": 52}]
    site.serve("/t.json", json.dumps(records), type="application/json")
    site.serve(
        "/news", "<main><h1>News</h1><p>Apply no later than 30 days ago.<s><a href=/a>Old</a></s></main>"
    )
    site.serve("/log", "<p>scale=1 digits=2 sign=3 period=4 show=5 format=6 decimals=7 top=8")


def documented(lines):
    """Those whose last name the manual shows. It shows the API's routes, and not those of the screens."""
    manual = "".join(page.read_text() for page in Path("docs").glob("*.md"))

    def is_shown(line):
        if re.match(r"(?i)(GET|HEAD|POST|PUT|DELETE) (?!/api/)", line) or (" is " in line and "/api" in line):
            return False
        names = re.findall(
            r"[A-Za-z][\w-]*", re.sub(r"\{.*?\}| (at \d|by name|argument|repeats).*", "", line)
        )
        return bool(re.search(rf"\b{re.escape(names[-1])}\b", manual))

    return sorted(filter(is_shown, set(lines)))


def main():
    os.environ.update(
        LOGNAME="editor",
        TAINTCRAWL_STORE="store.db",
        TAINTCRAWL_DELAY="0",
        TAINTCRAWL_ALLOW_NETWORKS="127.0.0.0/8",
    )
    site = Site("127.0.0.41", port=18041)
    with taintcrawl.open_store() as store:
        publish(site, later=False)
        for title, text in PAGES.items():
            store.put(title, text)
        store.check()
        store.clear("Watch")
        publish(site, later=True)
        store.check(force=True)
        titles = store.titles()
    datasets = {name: cli_json("dataset", "show", name) for name in ("pop", "sheet")}
    freeze("format_2", site, titles, datasets=datasets)

    # The JSON fields are listed from the store of format 1, which has every kind of record.
    os.environ["TAINTCRAWL_STORE"] = "first.db"
    Path("first.db").write_bytes(gzip.decompress((HERE / "format_1.db.gz").read_bytes()))
    site.routes.clear()
    for path, (status, kind, etag, headers, body) in json.loads((HERE / "format_1.json").read_text())[
        "site"
    ].items():
        site.serve(path, body.encode("latin-1"), status=status, type=kind, etag=etag, headers=headers)
    offered = surface.STATIC | {"json": surface.json_fields}
    lines = {kind: documented(listing()) for kind, listing in offered.items()}
    (HERE / "surface.json").write_text(json.dumps(lines, indent=1) + "\n")


if __name__ == "__main__":
    main()
