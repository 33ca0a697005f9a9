"""status and sources."""

import json
import sys
import time
from json.encoder import encode_basestring_ascii as quoted

import click
from sqlalchemy import Connection

from taintcrawl.cli.output import counted, json_option, print_json, print_table, say, short_time
from taintcrawl.cli.session import open_or_empty
from taintcrawl.records import optional_time
from taintcrawl.store.pages import all_titles
from taintcrawl.store.sources import is_failing, is_overdue, list_sources, pages_where, sources_where
from taintcrawl.store.sql import batches
from taintcrawl.store.taints import tainted_pages

_SHOWN = 20


@click.command("status")
@click.option("--all", "everything", is_flag=True, help=f"List all of each kind, not the first {_SHOWN}.")
@json_option
def status_command(everything: bool, as_json: bool) -> None:
    """List the tainted pages, and the sources that are failing or overdue.

    With --json, print a line for every page.

    \b
    Example:
      taintcrawl status --json | jq -r 'select(.tainted).title'
    """
    with open_or_empty().read() as connection:
        if as_json:
            _print_every_page(connection)
        else:
            _print_summary(connection, None if everything else _SHOWN)


@click.command("sources")
@json_option
def sources_command(as_json: bool) -> None:
    """List the sources. A name works with `taintcrawl check` and `scrapy crawl`.

    \b
    Example:
      taintcrawl sources
    """
    with open_or_empty().read() as connection:
        sources = list_sources(connection)
        if not as_json:
            rows = [
                (s.name, s.directives, short_time(s.checked_at), short_time(s.due_at), s.url) for s in sources
            ]
            print_table(["Name", "Directives", "Checked", "Due", "URL"], rows)
            return
        for source in sources:
            checked, due = optional_time(source.checked_at), optional_time(source.due_at)
            print_json(
                {
                    "name": source.name,
                    "url": source.url,
                    "checked": checked,
                    "due": due,
                    "problem": source.problem,
                }
            )


def _print_every_page(connection: Connection) -> None:
    tainted = tainted_pages(connection, None)[1]
    failing, overdue = pages_where(connection, is_failing()), pages_where(connection, is_overdue(time.time()))
    # Formatted by hand: json.dumps for each page would take most of the command's time on a large store.
    endings = {
        title: json.dumps(
            {"tainted": title in tainted, "failing": title in failing, "overdue": title in overdue}
        )[1:]
        for title in ("", *tainted, *failing, *overdue)
    }
    usual = endings[""]
    for titles in batches(all_titles(connection)):
        sys.stdout.write(
            "".join([f'{{"title": {quoted(each)}, {endings.get(each, usual)}\n' for each in titles])
        )


def _print_summary(connection: Connection, limit: int | None) -> None:
    tainted, causes = tainted_pages(connection, limit)
    failing, failing_sources = sources_where(connection, is_failing(), limit)
    overdue, overdue_sources = sources_where(connection, is_overdue(time.time()), limit)
    if tainted:
        say(f"{counted(tainted, 'page')} tainted", fg="yellow")
        print_table(
            ["Page", "Causes"], [(title, ", ".join(dict.fromkeys(each))) for title, each in causes.items()]
        )
    if failing:
        say(f"{counted(failing, 'directive')} failing", fg="red")
        print_table(["Source", "Problem"], [(source.name, source.problem) for source in failing_sources])
    if overdue:
        say(f"{counted(overdue, 'directive')} overdue", fg="red")
        rows = [
            (source.name, short_time(source.checked_at), short_time(source.due_at))
            for source in overdue_sources
        ]
        print_table(["Source", "Checked", "Due"], rows)
    if limit and max(tainted, failing, overdue) > limit:
        say("There are more; --all lists them.")
    if not (tainted or failing or overdue):
        say("Nothing needs attention.")
