"""How the store of format 1 was made, from made-up pages. It runs only on the code of commit a01f496:

python -m tests.released.make_format_1, in a folder with only a link to tests/ and one to that package.
"""

import os
from pathlib import Path

from taintcrawl.analysis.sizes import measure_changes

import taintcrawl
from taintcrawl.store import wiki as mirror
from tests.archive.archive import capture, page, prose, redirect, write
from tests.documents.files import pdf, xlsx
from tests.released import surface
from tests.released.freezing import freeze
from tests.support.commands import cli
from tests.support.server import Site

PAGES = {
    "Chain": "It has {{EXTRACT:@/list|Latest|//b|name=people|expect=number|every=6h}} people.",
    "Watches": "".join("{{TAINT:@/%s}}" % path for path in ("news", "t.csv", "t.json", "t.pdf", "t.xlsx"))
    + "{{TAINT:@/list|Latest}}{{TAINT:@/news|scope=css:main|ignore=//time}}{{TAINT:@/t.csv|digest=bytes}}",
    "Csv": '{{EXTRACT:@/t.csv|//tr[td[1]="North"]/td[2]}}',
    "Json": "{{EXTRACT:@/t.json|json:regions[].people|include=^4|count=1}}",
    "Pdf": r"{{EXTRACT:@/t.pdf|Total (\d+)}}",
    "Sheet": "{{EXTRACT:@/t.xlsx|//tr[2]/td[2]}}",
    "Tag": '<extract src="@/moved" template="Box"><extract css="b"/></extract>',
    "Template:Box": "[{{{1}}}]",
    "Feeder": "{{EXTRACT:Target|@/r2|//b|date=//time}}",
    "Held": "{{EXTRACT:@/held|//b|max-change=10%}}",
    "Changed": "{{TAINT:@/changed}}",
    "Gone": "{{TAINT:@/gone}}",
    "Old names": r"{{EXTRACT:@/log|row=(\d+)}} {{EXTRACT:@/log|tag=aml|key=(\w+)}} "
    r'{{EXTRACT:@/log|"a|row=7" (\d+)}} {{EXTRACT:@/log|rows=(\d+)}} {{EXTRACT:@/log|future=(\d+)}}',
    "Old prefixes": r"{{EXTRACT:@/log|latest: (\d+)}} {{EXTRACT:@/log|follow=Latest:Report|//b}} "
    r"{{EXTRACT:@/log|future: (\d+)}}{{TAINT:@/log|follow=Latest:Report}}",
    "Broken": "{{EXTRACT:@/log2|follow=Latest:Report|//p[@id='old']/b}}",
    "Synced": r"{{Extract|src=@/log|follow=Latest:Report|extract=//b|value=120}} {{EXTRACT:@/log|row=(\d+)}}",
    "Spider:old": r"{{EXTRACT:@/log|column=(\d+)}}",
}
PAGES = {title: text.replace("@/", f"{surface.ORIGIN}/") for title, text in PAGES.items()}


def publish(site):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /private", type="text/plain")
    site.serve("/list", '<h1>Releases</h1><a href="/r1">Latest release</a>')
    site.serve("/r1", "<h1>Census</h1><time>2024-03-01</time><p>People: <b>110</b>", etag='"1"')
    site.serve("/r2", "<h1>Census</h1><time>2025-03-01</time><p>People: <b>120</b>", etag='"2"')
    site.redirect("/moved", "/r2")
    site.serve(
        "/news",
        '<nav><a href="/">Home</a></nav>'
        "<main><h1>News</h1><time>1 May 2025</time><p>Calm."
        '<img src="a.png" alt="Chart">'
        "<table><tr><th>Year<td colspan=2>2025</table></main><footer>Us</footer>",
    )
    site.serve("/t.csv", "Region,People\nNorth,41\nSouth,52\n", type="text/csv")
    site.serve("/t.json", '{"regions": [{"people": 41}, {"people": 52}]}', type="application/json")
    site.serve("/t.pdf", pdf("Census", "Total 93"), type="application/pdf")
    site.serve("/t.xlsx", xlsx({"A1": "Region", "B1": "Share", "A2": "North", "B2": 0.44}), type=None)
    site.serve("/held", "<p>People: <b>100</b>")
    site.serve("/changed", page(prose(1, 4)))
    site.serve("/gone", "<p>A leaflet")
    site.serve(
        "/log",
        '<p>row=12 rows=13 column=14 future=15 latest: 16 future: 17 "a" row=7" 18</p>'
        '<a href="/r1">Report 2030</a> <a href="/r2">Latest:Report</a> <a href="/tagged">tag=aml</a>',
    )
    site.serve("/tagged", "<p>key=blue")
    site.serve("/log2", '<a href="/report">Latest:Report</a>')
    site.serve("/report", '<h1>Report</h1><p id="old">Households: <b>77</b></p>')
    site.serve("/s/", '<title>Census</title><h1>Census</h1><a href="a">A</a> <a href="b">B</a>')
    site.serve("/s/a", '<title>A</title><meta name="DC.creator" content="Office"><h1>The census</h1>')
    site.serve("/s/b", "<title>B</title><h1>Withdrawn</h1>")


def change(site):
    site.serve("/list", '<h1>Releases</h1><a href="/r2">Latest release</a>')
    site.serve("/held", "<p>People: <b>900</b>")
    site.serve("/changed", page([*prose(1, 4), "Something was added."]))
    site.serve("/report", '<h1>Report</h1><p id="new">Households: <b>77</b></p>')
    del site.routes["/gone"], site.routes["/s/b"]


def fill(store, site):
    publish(site)
    for title, text in PAGES.items():
        store.put(title, text)
    Path("pages").mkdir()
    Path("pages/Malformed.wiki").write_text("{{EXTRACT:nowhere}}")
    Path("council.toml").write_text('[properties]\n"dc:title" = { required = true }\n')
    old = "http://archive.example/"
    warc = write(Path(), capture(old, page(prose(2, 3))), redirect(old + "from", old))
    cli("import", "pages", warc)
    cli("site", "profile", "council.toml")
    cli("site", "add", "office", site.url("/s/"))
    cli("subscribe", "headings", "//h1")
    store.check()
    for title in set(store.titles()) - {"Malformed"}:
        store.clear(title)
    cli("site", "crawl")
    change(site)
    store.check(force=True)
    cli("site", "crawl")
    for command in (["formats"], ["timeline", site.url("/changed")], ["conversations"]):
        cli(*command)
    measure_changes(store._database, store._config, 10)
    with store._database.write() as connection:
        mirror.save_cursor(connection, mirror.Cursor("wiki", site.url("/api.php"), "2025-01-01T00:00:00Z"))
        mirror.save_mirrored(connection, [mirror.Mirrored("Synced", 1, 0, 1, PAGES["Synced"])])


def main():
    os.environ.update(
        LOGNAME="editor",
        TAINTCRAWL_STORE="store.db",
        TAINTCRAWL_DELAY="0",
        TAINTCRAWL_ALLOW_NETWORKS="127.0.0.0/8",
        TAINTCRAWL_NOTIFY=surface.ORIGIN.replace("http", "json") + "/refuses",
    )
    site = Site("127.0.0.41", port=18041)
    with taintcrawl.open_store() as store:
        fill(store, site)
        titles = store.titles()
    del os.environ["TAINTCRAWL_NOTIFY"]
    freeze("format_1", site, titles)


if __name__ == "__main__":
    main()
