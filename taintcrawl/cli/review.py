"""diff, history, clear and reopen."""

from dataclasses import asdict

import click

from taintcrawl.checking.model import Cause
from taintcrawl.cli.moves import likely_addresses
from taintcrawl.directives.titles import normalize_title
from taintcrawl.services.changes import page_changes
from taintcrawl.services.choices import reopen_taints
from taintcrawl.services.export import minor_record, reading_record
from taintcrawl.services.pages import current_user, minor_history, value_history
from taintcrawl.services.review import clear_matching, clear_page, get_taint
from taintcrawl.store.inbox import Filter
from taintcrawl.ui.cli.output import (
    counted,
    json_option,
    note,
    print_json,
    print_table,
    say,
    short_time,
)
from taintcrawl.ui.cli.reports import print_changes
from taintcrawl.ui.cli.session import load_config, open_or_empty
from taintcrawl.ui.cli.tags import note_unknown, tag_option


@click.command("diff")
@click.argument("title")
@json_option
def diff_command(title: str, as_json: bool) -> None:
    """Show, word by word, what changed at the source: for the page's open taints, or else its last change.

    \b
    Example:
      taintcrawl diff Oslo
    """
    database, title = open_or_empty(), normalize_title(title)
    changes = page_changes(database, load_config(), title)
    if as_json:
        for change in changes:
            print_json(asdict(change))
    else:
        print_changes(changes)
    for taint, url in likely_addresses(database, title).items():
        (note if as_json else say)(f"Taint {taint}: the source is gone; likely new address: {url}")
    if not changes:
        note("There is no change to show.")


@click.command("history")
@click.argument("title")
@json_option
def history_command(title: str, as_json: bool) -> None:
    """Show a page's values and minor changes, oldest first, each with where and when it was read.

    \b
    Example:
      taintcrawl history Oslo
    """
    database = open_or_empty()
    events = [(each.read_at, reading_record(each)) for each in value_history(database, title)]
    events += [(each.seen_at, minor_record(each)) for each in reversed(minor_history(database, title))]
    events.sort(key=lambda event: event[0])
    if as_json:
        for _, record in events:
            print_json(record)
    else:
        rows = [
            (
                short_time(at),
                r["name"],
                r.get("minor") or ", ".join(r["values"]),
                r["snapshot"][:12],
                r["url"],
            )
            for at, r in events
        ]
        print_table(["Read", "Name", "Values", "Snapshot", "From"], rows)
    if not events:
        note("The page has had no values.")


@click.command("clear")
@click.argument("title", required=False)
@click.option("--taint", type=int, metavar="ID", help="Clear only this one.")
@click.option("--all", "everything", is_flag=True, help="Clear the taints of every page.")
@click.option(
    "--cause",
    "cause",
    type=click.Choice([each.value for each in Cause], case_sensitive=False),
    metavar="CAUSE",
    help="Only taints with this cause.",
)
@tag_option
@click.option("--accept", is_flag=True, help="Also write the value that a guard held back.")
@click.option("--by", metavar="NAME", help="Who reviewed it. Default: your login name.")
@json_option
def clear_command(
    title: str | None,
    taint: int | None,
    everything: bool,
    cause: str | None,
    tags: tuple[str, ...],
    accept: bool,
    by: str | None,
    as_json: bool,
) -> None:
    """Clear a page's taints, or all with a cause or a tag, recording who and when.

    \b
    Examples:
      taintcrawl clear Oslo --taint 12 --accept
      taintcrawl clear --cause new --tag aml
    """
    if (title is not None and everything) or (title is None and not (everything or cause or tags)):
        raise click.UsageError("give a page's title, or --all, --cause or --tag")
    if title is None and (accept or taint is not None):
        raise click.UsageError("--taint and --accept need the page's title")
    database, by = open_or_empty(), by or current_user()
    note_unknown(database, tags)
    chosen = Filter(Cause(cause) if cause else None, tags=tags)
    if title is None:
        count = clear_matching(database, chosen, by)
    else:
        count = clear_page(database, title, by, taint=taint, accept=accept, chosen=chosen)
    if as_json:
        print_json({"title": title and normalize_title(title), "cleared": count})
    else:
        note(f"Cleared {counted(count, 'taint')}.")
    if taint is not None and not count and (newer := get_taint(database, taint).superseded_by):
        note(f"Taint {taint} was superseded by taint {newer}; `taintcrawl diff` shows what came later.")


@click.command("reopen")
@click.argument("ids", nargs=-1, required=True, type=int, metavar="ID...")
@click.option("--by", metavar="NAME", help="Who reopens them. Default: your login name.")
@json_option
def reopen_command(ids: tuple[int, ...], by: str | None, as_json: bool) -> None:
    """Undo clearing these taints, so that a value that they held can still be accepted.

    \b
    Example:
      taintcrawl reopen 12
    """
    count = reopen_taints(open_or_empty(), dict.fromkeys(ids), by or current_user())
    if as_json:
        print_json({"reopened": count})
    else:
        note(f"Reopened {counted(count, 'taint')}.")
