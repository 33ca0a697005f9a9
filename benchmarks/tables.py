"""What many cells of one large file cost, beside one cell.

Run it with `python -m benchmarks.tables`. Each figure is a whole `taintcrawl check` with its workers,
against a server on loopback.
"""

import io
import sys
import tempfile
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.checks.measure import Run, measure
from taintcrawl import open_store

ROWS, CELLS = 50_000, 350
YEARS = range(2021, 2026)
WAYS = {
    "labels": ("row=Place %d|column=2024", 2),
    "XPath": ('//tr[td[1]="Place %d"]/td[count(//tr[1]/td[.="2024"]/preceding-sibling::td)+1]', 6),
}
_OFFICE = "http://schemas.openxmlformats.org"


def figure(row: int, year: int) -> int:
    return row * 7 + year * 100


def table(rows: int) -> list[list[object]]:
    return [
        ["Place", *YEARS],
        *([f"Place {row}", *(figure(row, year) for year in YEARS)] for row in range(rows)),
    ]


def as_csv(rows: list[list[object]]) -> bytes:
    return "".join(",".join(map(str, row)) + "\n" for row in rows).encode()


def as_xlsx(rows: list[list[object]]) -> bytes:
    def cell(place: str, value: object) -> str:
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
        return f'<c r="{place}" s="1"><v>{value}</v></c>'

    def line(number: int, row: list[object]) -> str:
        cells = (cell(f"{letter}{number}", value) for letter, value in zip("ABCDEFGHIJKL", row, strict=False))
        return f'<row r="{number}">{"".join(cells)}</row>'

    lines = (line(number, row) for number, row in enumerate(rows, 1))
    main, links = f'xmlns="{_OFFICE}/spreadsheetml/2006/main"', f"{_OFFICE}/officeDocument/2006/relationships"
    relation = (
        f'<Relationships xmlns="{_OFFICE}/package/2006/relationships">'
        f'<Relationship Id="r1" Type="{links}/%s" Target="%s"/></Relationships>'
    )
    members = {
        "_rels/.rels": relation % ("officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": relation % ("worksheet", "worksheets/sheet1.xml"),
        "xl/workbook.xml": f'<workbook {main} xmlns:r="{links}"><sheets>'
        '<sheet name="Data" sheetId="1" r:id="r1"/></sheets></workbook>',
        "xl/styles.xml": f'<styleSheet {main}><cellXfs><xf numFmtId="0"/><xf numFmtId="1"/></cellXfs>'
        "</styleSheet>",
        "xl/worksheets/sheet1.xml": f"<worksheet {main}><sheetData>{''.join(lines)}</sheetData></worksheet>",
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def check(url: str, expected: dict[str, int]) -> Run:
    """A first check of a page for each selector. It stops the benchmark if a value is wrong."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "store.db")
        with open_store(str(path)) as store:
            for number, selector in enumerate(expected):
                store.put(f"Page {number}", "{{EXTRACT:%s|%s}}" % (url, selector))
        run = measure(Path(folder), "-m", "taintcrawl", "--store", path, "check")
        with open_store(str(path)) as store:
            for number, (selector, value) in enumerate(expected.items()):
                if list(found := store.page(f"Page {number}").values) != [str(value)]:
                    raise SystemExit(f"{selector} read {found}, not {value}:\n{run.output[-1000:]}")
    return run


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def main() -> int:
    missed = 0
    with tempfile.TemporaryDirectory() as folder:
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        site = f"http://127.0.0.1:{server.server_port}"
        print(f"| file | read by | one cell, CPU s | {CELLS} cells, CPU s | ratio | target |")
        for name, write in (("CSV", as_csv), ("XLSX", as_xlsx)):
            Path(folder, name).write_bytes(write(table(ROWS)))
            for way, (selector, target) in WAYS.items():
                rows = range(1, ROWS, ROWS // CELLS)[:CELLS]
                one, many = (
                    check(f"{site}/{name}", {selector % row: figure(row, 2024) for row in some})
                    for some in (rows[-1:], rows)
                )
                missed += many.cpu > target * one.cpu
                print(
                    f"| {name} | {way} | {one.cpu:.1f} | {many.cpu:.1f} "
                    f"| {many.cpu / one.cpu:.2f} | ≤ {target} |"
                )
            last = check(f"{site}/{name}", {"css:tr:last-child td:nth-child(5)": figure(ROWS - 1, 2024)})
            print(f"| {name} | css:tr:last-child | {last.cpu:.1f} | | | |", flush=True)
        long = [["Place", "Year", "People"]]
        long += [
            [f"Place {row}", year, figure(row, year)]
            for row in range(CELLS)
            for year in range(2025 - ROWS // CELLS, 2026)
        ]
        Path(folder, "long").write_bytes(as_csv(long))
        one, many = (
            check(f"{site}/long", {f"row=Place {row}|row=latest": figure(row, 2025) for row in range(count)})
            for count in (1, CELLS)
        )
        missed += many.cpu > 2 * one.cpu
        print(
            f"| CSV, a row for each year | latest | {one.cpu:.1f} | {many.cpu:.1f} "
            f"| {many.cpu / one.cpu:.2f} | ≤ 2 |"
        )
        for rows_in_file in (10, ROWS, 4 * ROWS):
            Path(folder, "sized").write_bytes(as_csv(table(rows_in_file)))
            run = check(f"{site}/sized", {WAYS["labels"][0] % 1: figure(1, 2024)})
            print(f"a CSV file of {rows_in_file:,} rows: {run.megabytes:.0f} MB, {run.cpu:.1f} s of CPU")
        server.shutdown()
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
