"""put, show and remove."""

from dataclasses import asdict
from typing import BinaryIO

import click

from taintcrawl.api import Store
from taintcrawl.cli.moves import likely_addresses
from taintcrawl.cli.output import json_option, note, print_json, say
from taintcrawl.cli.session import load_config, open_existing, open_or_create, open_or_empty
from taintcrawl.directives.titles import normalize_title
from taintcrawl.errors import LimitError
from taintcrawl.importers.reading import decode
from taintcrawl.records import Page


@click.command("put")
@click.argument("title")
@click.argument("file", type=click.File("rb"), default="-")
@json_option
def put_command(title: str, file: BinaryIO, as_json: bool) -> None:
    """Save a page from FILE, or from standard input.

    \b
    Example:
      taintcrawl put Oslo oslo.wiki
    """
    config = load_config()
    data = file.read(config.max_page_bytes + 1)
    if len(data) > config.max_page_bytes:
        raise LimitError(f"the page is over {config.max_page_bytes:,} bytes (TAINTCRAWL_MAX_PAGE_BYTES)")
    store = Store(open_or_create(), config)
    revision = store.put(title, decode(data))
    if as_json:
        print_json({"title": normalize_title(title), "revision": revision})
    else:
        note(f"Saved {normalize_title(title)}, revision {revision}.")


@click.command("show")
@click.argument("title")
@click.option("--raw", is_flag=True, help="Print the wikitext as its author wrote it.")
@json_option
def show_command(title: str, raw: bool, as_json: bool) -> None:
    """Show a page with its values, and its open taints.

    \b
    Example:
      taintcrawl show Oslo --json
    """
    database = open_or_empty()
    page = Store(database, load_config()).page(title)
    is_gone = not raw and any(taint.cause == "gone" for taint in page.taints)
    moves = likely_addresses(database, page.title) if is_gone else {}
    if as_json:
        record = asdict(page)
        for taint in record["taints"]:
            if taint["cause"] == "gone":
                taint["likely_address"] = moves.get(taint["id"])
        print_json(record)
    elif raw:
        click.echo(page.wikitext, nl=False)
    else:
        print_page(page, moves)


@click.command("remove")
@click.argument("title")
def remove_command(title: str) -> None:
    """Delete a page, its revisions and its directives.

    \b
    Example:
      taintcrawl remove Oslo
    """
    Store(open_existing(), load_config()).remove(title)
    note(f"Removed {title}.")


def print_page(page: Page, moves: dict[int, str] | None = None) -> None:
    say(page.text.rstrip("\n"))
    for taint in page.taints:
        say(f"\nTaint {taint.id}, {taint.cause}: {taint.detail}", fg="yellow")
        if taint.url:
            say(f"  at {taint.url}")
        if moves and taint.id in moves:
            say(f"  likely new address: {moves[taint.id]}")
        if taint.held:
            say(f"  held: {', '.join(taint.held)}  (clear --accept writes it)")
        if taint.repair:
            say(f"  proposed repair: {taint.repair}")
