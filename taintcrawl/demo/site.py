"""The statistics office of an invented country."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

_DAY = 24 * 3600
_POPULATION = {2025: "5 550 203", 2026: "5 594 340"}
_METHOD = {
    2025: "Residents are people who mean to stay for at least six months.",
    2026: "Residents are people who mean to stay for at least twelve months.",
}
_TOWNS = {
    2025: "Code,Town,2025\n0301,Northby,717710\n1103,Southwick,150123\n4601,Westport,293709\n",
    2026: "Code,Town,2025,2026\n0301,Northby,717710,724290\n1103,Southwick,150123,\n"
    "4601,Westport,293709,294860\n",
}


@dataclass(slots=True)
class DemoSite:
    folder: Path
    url: str = ""
    requests: list[str] = field(default_factory=list)  # the method of each

    def publish(self, year: int) -> None:
        releases = "".join(
            f'<li><a href="population-{each}.html">Population, 1 January {each}</a></li>'
            for each in sorted(_POPULATION, reverse=True)
            if each <= year
        )
        pages = {
            "index.html": f"<h1>Statistics Examplia</h1><ul>{releases}</ul>",
            f"population-{year}.html": (
                f"<h1>Population, 1 January {year}</h1>"
                "<table><tr><th>Area</th><th>Residents</th></tr>"
                f"<tr><th>Whole country</th><td>{_POPULATION[year]}</td></tr></table>"
            ),
            "method.html": f"<h1>How we count</h1><p>{_METHOD[year]}</p>",
        }
        files = {
            name: f"<!doctype html><title>Statistics Examplia</title>{body}" for name, body in pages.items()
        }
        files["towns.csv"] = "Population by town\n" + _TOWNS[year]
        # A page written this very second would give a Last-Modified that proves nothing.
        written = time.time() - _DAY * (max(_POPULATION) - year + 1)
        for name, text in files.items():
            (self.folder / name).write_text(text)
            os.utime(self.folder / name, (written, written))

    def wiki_pages(self) -> dict[str, str]:
        return {
            "Examplia": (
                f"Examplia has {{{{EXTRACT:{self.url}|latest:Population|row=Whole country}}}} inhabitants."
            ),
            "Residence": f"Six months make you a resident.{{{{TAINT:{self.url}method.html}}}}",
        }

    def article(self) -> str:
        return (
            "# Northby\n\n"
            f"As of 2025, Northby has 718,000 inhabitants ([towns]({self.url}towns.csv)).\n"
            f"In 2025, Westport had 283,709 inhabitants ([towns]({self.url}towns.csv)).\n"
            f"In 2026 the whole country had [5.59 million residents]({self.url}population-2026.html).\n"
            f"The first count is in [an old report]({self.url}reports/1990.html).\n"
        )

    def markdown(self) -> str:
        marker = f"<!--EXTRACT:{self.url}|latest:Population|row=Whole country|scale=million|decimals=2-->"
        return f"Examplia has {marker}5.55<!--/--> million inhabitants."

    def dataset_pages(self) -> dict[str, str]:
        return {
            "Towns": "{{EXTRACT:" + self.url + "towns.csv|name=pop|key=Code|column=latest|max-change=5%}}",
            "Template:Town": "{{FIGURE:pop|{{{1}}}|format=en}} people in {{FIGURE:pop|{{{1}}}|show=period}}",
            "Northby": "Northby had {{Town|0301}}.",
            "Southwick": "Southwick had {{Town|1103}}.",
        }


@contextmanager
def serve_demo(folder: Path, port: int = 0) -> Iterator[DemoSite]:
    site = DemoSite(folder)

    class Handler(SimpleHTTPRequestHandler):
        def do_POST(self) -> None:
            if self.path != "/publish":
                return self.send_error(404)
            site.publish(max(_POPULATION))
            self.send_response(204)
            return self.end_headers()

        def log_request(self, *_: Any) -> None:
            site.requests.append(self.command)

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", port), partial(Handler, directory=str(folder))) as server:
        site.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield site
        finally:
            server.shutdown()
