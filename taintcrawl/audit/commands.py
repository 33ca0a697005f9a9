"""audit."""

import difflib
import sys
import time
from dataclasses import replace
from pathlib import Path

import click

from taintcrawl.audit import report
from taintcrawl.audit.editing import Edit, edited
from taintcrawl.audit.findings import FAULTS
from taintcrawl.audit.run import Audit
from taintcrawl.config import Config
from taintcrawl.destinations import Destination, PageText
from taintcrawl.destinations.folder import Folder, replace_file
from taintcrawl.directives.scan import Lines
from taintcrawl.errors import TaintcrawlError
from taintcrawl.files.baselines import add_baselines
from taintcrawl.files.lock import LOCK, Lock, read_lock
from taintcrawl.services.runner import tune_process
from taintcrawl.store.database import Database
from taintcrawl.ui.cli.output import json_option, note, print_json, say
from taintcrawl.ui.cli.session import load_config
from taintcrawl.wiki.commands import account, account_options
from taintcrawl.wiki.edits import summary_of

_SECONDS_BETWEEN_LINES = 10  # of progress, where there is no terminal


@click.command("audit")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("--wiki", "titles", multiple=True, metavar="TITLE", help="Read this page of a MediaWiki.")
@click.option("--category", "categories", multiple=True, metavar="NAME", help="Read this category's pages.")
@account_options
@click.option("--all", "every", is_flag=True, help="Also list what is supported, unconfirmed or ok.")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write an HTML report.")
@click.option("--write", is_flag=True, help="Put a marker round each supported figure.")
@click.option("--update", is_flag=True, help="Like --write, and rewrite outdated figures and moved links.")
@click.option("--dry-run", is_flag=True, help="Show a diff of what --write or --update would do.")
@click.option("--max-edits", type=click.IntRange(0), metavar="N", help="Edit at most N pages of the wiki.")
@json_option
def audit_command(
    paths: tuple[Path, ...],
    titles: tuple[str, ...],
    categories: tuple[str, ...],
    api: str | None,
    user: str | None,
    every: bool,
    output: Path | None,
    write: bool,
    update: bool,
    dry_run: bool,
    max_edits: int | None,
    as_json: bool,
) -> None:
    """Check the figures and citations of articles against their sources. It needs no directives and no store.

    The exit status is 1 if a figure is outdated or differs, or a citation is dead.

    \b
    Examples:
      taintcrawl audit docs/ -o report.html
      taintcrawl audit --api https://wiki.example/w/api.php --wiki Oslo
    """
    is_wiki, edits = bool(titles or categories), write or update
    if is_wiki == bool(paths):
        raise click.UsageError("give files or folders, or else --wiki or --category")
    if dry_run and not edits:
        raise click.UsageError("--dry-run goes with --write or --update")
    if output and not output.resolve().parent.is_dir():
        raise TaintcrawlError(f"there is no folder {output.parent} for the report")
    tune_process()
    config = account(api, user, writes=edits and not dry_run) if is_wiki else load_config()
    destination = (
        _wiki(config, titles, categories, max_edits) if is_wiki else Folder(paths, config.max_page_bytes)
    )
    lock = read_lock(LOCK) if edits and not is_wiki else Lock()
    with Database.scratch() as scratch:
        audits = Audit(scratch, config, _Progress(), is_wiki=is_wiki).run(destination)
    records = [record for each in audits for record in report.records_of(each)]
    if as_json:
        for record in records:
            print_json(record)
    else:
        for line in report.lines_of(records, every=every):
            say(line)
    if output:
        replace_file(output, report.as_html(audits, report.tally(records)))
    recorded = len(lock.subjects)
    for each in audits if edits else ():
        if not (page := each.page):
            continue
        edit = edited(each, update=update)
        if _apply(destination, page, edit, dry_run=dry_run, to_stdout=not as_json) and not is_wiki:
            add_baselines(lock, replace(page, text=edit.text), edit.readings)
    if len(lock.subjects) > recorded:
        replace_file(LOCK, lock.text())
    (note if as_json else say)(report.tally(records))
    if any(each["verdict"] in (*FAULTS, report.UNREADABLE) for each in records):
        raise click.exceptions.Exit(1)


def _wiki(
    config: Config, titles: tuple[str, ...], categories: tuple[str, ...], most: int | None
) -> Destination:
    from taintcrawl.wiki.client import Wiki
    from taintcrawl.wiki.destination import Scope, WikiDestination

    return WikiDestination(Wiki(config), config.wiki_namespaces.split(","), Scope(titles, categories), most)


def _apply(destination: Destination, page: PageText, edit: Edit, *, dry_run: bool, to_stdout: bool) -> bool:
    """Whether the page has been written."""
    lines = Lines(page.text)
    for claim, reason in edit.left:
        note(f"{page.title}:{lines.locate(claim.span[0])[0]}: {claim.figure.text} is left alone: {reason}")
    if edit.text == page.text:
        return False
    summary = summary_of(f"Audit: {edit.summary}", (each.src for each in edit.readings))
    if obstacle := destination.obstacle(page) if dry_run else destination.write(page, edit.text, summary):
        note(f"{page.title} is not written: {obstacle}")
    elif dry_run:
        old, new = page.text.splitlines(), edit.text.splitlines()
        for line in difflib.unified_diff(old, new, page.title, page.title, n=0, lineterm=""):
            (say if to_stdout else note)(line)
    else:
        note(f"{page.title}: {edit.summary}")
    return not (obstacle or dry_run)


class _Progress:
    def __init__(self) -> None:
        self._shown_at = time.monotonic()

    def __call__(self, what: str, done: int, total: int) -> None:
        line = f"{what}: {done:,} of {total:,}"
        if sys.stderr.isatty():
            click.echo(f"\r\x1b[K{line * (done < total)}", nl=False, err=True)
        elif time.monotonic() - self._shown_at > _SECONDS_BETWEEN_LINES or (
            done == total and "Fetch" in what
        ):
            self._shown_at = time.monotonic()
            note(line)
