"""demo."""

import tempfile
import threading
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import click

from taintcrawl.api import Store
from taintcrawl.audit import report
from taintcrawl.audit.run import Audit
from taintcrawl.config import Config
from taintcrawl.demo.site import DemoSite, serve_demo
from taintcrawl.destinations.folder import Folder
from taintcrawl.errors import TaintcrawlError
from taintcrawl.files.lock import LOCK
from taintcrawl.files.refresh import refresh_files
from taintcrawl.files.report import line_of
from taintcrawl.services.changes import page_changes
from taintcrawl.services.datasets import figure_records, open_dataset
from taintcrawl.store.database import Database
from taintcrawl.ui.cli.output import note, say
from taintcrawl.ui.cli.reports import print_changes, print_figures, print_page, print_results


@click.command("demo")
@click.option(
    "--serve",
    "port",
    type=click.IntRange(1, 65535),
    metavar="PORT",
    help="Only serve the site, to try things on.",
)
def demo_command(port: int | None) -> None:
    """Audit an article against a bundled statistics site, then watch that site publish a release.

    It needs no network, and leaves your store alone.

    \b
    Example:
      taintcrawl demo
    """
    if port:
        return _serve(port)
    config = Config(delay=0, allow_networks="127.0.0.1/32")
    with (
        tempfile.TemporaryDirectory() as folder,
        serve_demo(Path(folder)) as site,
        Database.scratch() as database,
    ):
        _show_an_audit(site, config)
        store = Store(database, config)
        site.publish(2025)
        _step("2. Two pages say where their facts come from")
        for title, text in site.wiki_pages().items():
            store.put(title, text)
            say(f"{title}: {text}")

        _step("3. The first check extracts the value; a person confirms the new watch")
        _check(store, site)
        store.clear("Residence")
        print_page(store.page("Examplia"))

        _step("4. Nothing has changed, so a check costs only HEAD requests")
        _check(store, site)

        _step("5. The office publishes a new release, and changes its method")
        site.publish(2026)
        _check(store, site)
        print_page(store.page("Examplia"))
        print_page(store.page("Residence"))

        _step("6. The diff shows the reviewer what changed")
        print_changes(page_changes(database, config, "Residence"))
        _show_a_dataset(site, config)
        return _show_a_file(site, config)


def _serve(port: int) -> None:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        try:
            site = stack.enter_context(serve_demo(Path(folder), port))
        except OSError as error:
            raise TaintcrawlError(f"cannot listen on port {port}: {error.strerror}") from None
        site.publish(2025)
        note(f"Serving {site.url} until Ctrl-C. For its next release: curl -X POST {site.url}publish")
        threading.Event().wait()


def _show_an_audit(site: DemoSite, config: Config) -> None:
    with tempfile.TemporaryDirectory() as folder, Database.scratch() as scratch:
        site.publish(2026)
        _step("1. `taintcrawl audit` checks an article that has no directives against its sources")
        (page := Path(folder, "northby.md")).write_text(site.article())
        say(site.article())
        (audited,) = Audit(scratch, config, lambda *_: None).run(Folder([page], config.max_page_bytes))
        records = report.records_of(replace(audited, title=page.name))
        for line in (*report.lines_of(records), report.tally(records)):
            say(line)


def _show_a_dataset(site: DemoSite, config: Config) -> None:
    with Database.scratch() as database:
        store = Store(database, config)
        site.publish(2025)
        _step("7. A dataset: one directive reads every town, and one template serves their pages")
        for title, text in site.dataset_pages().items():
            store.put(title, text)
            say(f"{title}: {text}")
        _check(store, site)

        _step("8. A new year comes with one cell blank; that town keeps its old figure and its old year")
        site.publish(2026)
        _check(store, site)
        print_figures(list(figure_records(open_dataset(database, "pop")[1])))
        for title in ("Northby", "Southwick"):
            say(store.page(title).text)


def _show_a_file(site: DemoSite, config: Config) -> None:
    with tempfile.TemporaryDirectory() as folder:
        page, lock = Path(folder, "examplia.md"), Path(folder, LOCK)
        site.publish(2025)
        _step("9. A Markdown file needs no store: a marker stands round its figure")
        page.write_text(site.markdown())
        say(site.markdown())
        refresh_files([page], lock, config, write=True)

        _step("10. After the next release, `taintcrawl files --write` rewrites only the figure")
        site.publish(2026)
        for finding in refresh_files([page], lock, config, write=True).findings:
            say(line_of(replace(finding, file=page.name)))
        say(page.read_text())


def _step(title: str) -> None:
    say(f"\n{title}", bold=True, fg="cyan")


def _check(store: Store, site: DemoSite) -> None:
    site.requests.clear()
    print_results(store.check())
    say(
        "The server saw: "
        + ", ".join(f"{count} {method}" for method, count in Counter(site.requests).items())
    )
