"""files."""

import os
from pathlib import Path

import click

from taintcrawl.files import report
from taintcrawl.files.findings import MarkerState
from taintcrawl.files.lock import LOCK
from taintcrawl.files.refresh import refresh_files
from taintcrawl.services.runner import tune_process
from taintcrawl.ui.cli.output import counted, json_option, note, print_json, say
from taintcrawl.ui.cli.session import load_config


@click.command("files")
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--write", is_flag=True, help=f"Update stale figures, keep {LOCK}, and print a summary.")
@click.option("--accept", is_flag=True, help="With --write, take these files' held values and changes.")
@json_option
def files_command(paths: tuple[Path, ...], write: bool, accept: bool, as_json: bool) -> None:
    """Check the markers in Markdown, HTML and wikitext files. It needs no store.

    The exit status is 0 if all are current, or have been made so, and otherwise 1.

    \b
    Examples:
      taintcrawl files docs/
      taintcrawl files --write docs/ > summary.md
    """
    if accept and not write:
        raise click.UsageError("--accept goes with --write")
    tune_process()
    result = refresh_files(paths, LOCK, load_config(), write=write, accept=accept)
    waiting = [each for each in result.findings if not result.is_done(each)]
    warnings = [each for each in result.findings if each.state is MarkerState.CURRENT and each.detail]
    if as_json:
        for finding in result.findings:
            print_json(finding)
    elif write:
        stale = (each for each in result.findings if each.state is MarkerState.STALE)
        say("\n".join(report.summary([each for each in stale if result.is_done(each)], waiting)).rstrip())
    else:
        for finding in waiting:
            say(report.line_of(finding))
    for finding in warnings:
        note(report.line_of(finding))
    if os.environ.get("GITHUB_ACTIONS") == "true":
        for finding in (*waiting, *warnings):  # a runner reads both streams
            (note if as_json or write else say)(report.annotation(finding))
    states = report.tally(result.findings)
    note(f"Checked {counted(len(result.findings), 'marker')}" + (f": {states}." if states else "."))
    if waiting:
        raise click.exceptions.Exit(1)
