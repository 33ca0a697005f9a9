"""status and sources."""

import json
import sys
from json.encoder import encode_basestring_ascii as quoted

import click

from taintcrawl.records import optional_time
from taintcrawl.services import status
from taintcrawl.services.sources import all_sources
from taintcrawl.store.database import Database
from taintcrawl.store.sql import batches
from taintcrawl.ui.cli.output import counted, json_option, print_json, print_table, say, short_time
from taintcrawl.ui.cli.session import open_or_empty
from taintcrawl.ui.cli.tags import note_unknown, tag_option

_SHOWN = 20


@click.command("status")
@click.option("--all", "everything", is_flag=True, help=f"List all of each kind, not the first {_SHOWN}.")
@tag_option
@json_option
def status_command(everything: bool, tags: tuple[str, ...], as_json: bool) -> None:
    """List the tainted pages, and the sources that are failing or overdue.

    With --json, print a line for every page.

    \b
    Example:
      taintcrawl status --json | jq -r 'select(.tainted).title'
    """
    database = open_or_empty()
    note_unknown(database, tags)
    if as_json:
        with status.page_states(database, tags) as states:
            _print_every_page(states)
    else:
        _print_summary(database, None if everything else _SHOWN, tags)


@click.command("sources")
@json_option
def sources_command(as_json: bool) -> None:
    """List the sources. A name works with `taintcrawl check` and `scrapy crawl`.

    \b
    Example:
      taintcrawl sources
    """
    sources = all_sources(open_or_empty())
    if not as_json:
        listed = list(sources)
        notes = [f"{source.name}: {note}" for source in listed for note in source.notes]
        rows = [(s.name, s.directives, short_time(s.checked_at), short_time(s.due_at), s.url) for s in listed]
        print_table(["Name", "Directives", "Checked", "Due", "URL"], rows)
        for note in notes:
            say(note)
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
                "notes": source.notes,
            }
        )


def _print_every_page(states: status.PageStates) -> None:
    tainted, failing, overdue = states.tainted, states.failing, states.overdue
    # Formatted by hand: json.dumps for each page would take most of the command's time on a large store.
    endings = {
        title: json.dumps(
            {"tainted": title in tainted, "failing": title in failing, "overdue": title in overdue}
        )[1:]
        for title in ("", *tainted, *failing, *overdue)
    }
    usual = endings[""]
    for titles in batches(states.titles):
        sys.stdout.write(
            "".join([f'{{"title": {quoted(each)}, {endings.get(each, usual)}\n' for each in titles])
        )


def _print_summary(database: Database, limit: int | None, tags: tuple[str, ...]) -> None:
    summary = status.summary(database, limit, tags)
    tainted, causes = summary.tainted
    failing, failing_sources = summary.failing
    overdue, overdue_sources = summary.overdue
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
