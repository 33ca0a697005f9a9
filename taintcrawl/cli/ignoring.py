"""ignore and learned."""

import click

from taintcrawl.directives.titles import normalize_title
from taintcrawl.errors import NotFoundError
from taintcrawl.services.changes import page_changes
from taintcrawl.services.ignoring import add_ignore, learned_parts, propose_ignore, unlearn
from taintcrawl.services.pages import current_user
from taintcrawl.ui.cli.output import counted, json_option, note, print_records, say, short_time
from taintcrawl.ui.cli.reports import marked
from taintcrawl.ui.cli.session import load_config, open_or_empty


@click.command("ignore")
@click.argument("title")
@click.argument("number", type=click.IntRange(1), required=False)
@click.option(
    "--only", type=click.IntRange(1), metavar="N", help="Of several ignore= lines, take the Nth alone."
)
@click.option("--dry-run", is_flag=True, help="Only show the ignore= and what it would have hidden.")
def ignore_command(title: str, number: int | None, only: int | None, dry_run: bool) -> None:
    """Write an ignore= for one passage of a page's diff. Without NUMBER, list the passages.

    \b
    Example:
      taintcrawl ignore Oslo 2 --dry-run
    """
    database, config = open_or_empty(), load_config()
    changes = page_changes(database, config, normalize_title(title))
    passages = [
        (each.taint, each.hop, at, passage)
        for each in changes
        if each.taint
        for at, passage in enumerate(each.passages)
    ]
    if not passages:
        raise NotFoundError(f"{title} has no taint with a diff")
    if number is None:
        for count, (*_, passage) in enumerate(passages, 1):
            click.echo(f"{count:>3}  {marked(passage)}")
        return
    if number > len(passages):
        raise NotFoundError(f"the diff has only {counted(len(passages), 'passage')}")
    proposal = propose_ignore(database, config, *passages[number - 1][:3], only and only - 1)
    for selector in proposal.ignores:
        say(f"ignore={selector}", bold=True)
    if len(proposal.ignores) > 1 and dry_run:
        note("--only N takes the Nth of these alone.")
    say("All that it covers today:" if proposal.covered else "It covers nothing today.")
    for part in proposal.covered:
        say(f"  {part}")
    replayed = counted(proposal.replayed, "stored change")
    say(f"It would have hidden something in {len(proposal.hidden):,} of {replayed}:")
    for hidden in proposal.hidden:
        say(f"  {short_time(hidden.at)}, {'all' if hidden.is_whole else 'part'} of the change")
        for passage in hidden.passages:
            click.echo(f"    {marked(passage)}")
    if not dry_run:
        add_ignore(database, config, proposal, current_user())
        note(
            "Saved, and the taint is cleared." if proposal.settles else "Saved. The rest of the taint stays."
        )


@click.command("learned")
@click.argument("title", required=False)
@click.option("--undo", metavar="ID", help="Let this part of the page count again, for good.")
@json_option
def learned_command(title: str | None, undo: str | None, as_json: bool) -> None:
    """List the parts that were found to vary by themselves, and so open no taint.

    \b
    Example:
      taintcrawl learned Oslo --undo 3fa85f64
    """
    title = title and normalize_title(title)
    if undo is None:
        parts = learned_parts(open_or_empty(), title)
        print_records(parts, as_json, "id", "page", "why", "part")
        if not parts:
            note("Nothing has been learned.")
    elif title:
        unlearn(open_or_empty(), title, undo)
        note("That part counts again.")
    else:
        raise click.UsageError("--undo needs the page's title")
