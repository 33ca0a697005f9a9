"""dataset list, show, history, export, accept and forget."""

import sys

import click

from taintcrawl.services import datasets
from taintcrawl.services.export import write_csv, write_json_lines
from taintcrawl.services.pages import current_user
from taintcrawl.ui.cli.output import json_option, note, print_json, print_records, print_table
from taintcrawl.ui.cli.reports import print_figures
from taintcrawl.ui.cli.session import open_existing, open_or_empty


@click.group("dataset")
def dataset_command() -> None:
    """Show, export and review the figures of a directive with key=.

    \b
    Example:
      taintcrawl dataset show pop --held
    """


@dataset_command.command("list")
@json_option
def list_datasets(as_json: bool) -> None:
    """List the datasets, each with its last release.

    \b
    Example:
      taintcrawl dataset list
    """
    found = datasets.list_datasets(open_or_empty())
    print_records(found, as_json, "name", "page", "keys", "held", "summary")
    if not found:
        note("There is no dataset. A directive with key= and name= makes one.")


@dataset_command.command("show")
@click.argument("name")
@click.option("--held", is_flag=True, help="Only the keys that are held.")
@json_option
def show(name: str, held: bool, as_json: bool) -> None:
    """Show each key's figure beside the one that it replaced.

    \b
    Example:
      taintcrawl dataset show pop
    """
    _, named = datasets.open_dataset(open_or_empty(), name)
    records = [record for record in datasets.figure_records(named) if record["hold"] or not held]
    if as_json:
        for record in records:
            print_json(record)
    else:
        print_figures(records)
    if not records:
        note("No key is held." if named.entries else "It has not been read yet; run `taintcrawl check`.")


@dataset_command.command("history")
@click.argument("name")
@click.argument("key")
@json_option
def history(name: str, key: str, as_json: bool) -> None:
    """Show one key's figures, oldest first, each as a revision or a new period.

    \b
    Example:
      taintcrawl dataset history pop 0301
    """
    records = list(datasets.history_records(datasets.key_details(open_or_empty(), name, key)))
    if as_json:
        for record in records:
            print_json(record)
    else:
        columns = ("time", "period", "value", "change", "url")
        print_table(
            ["Published", "Period", "Value", "Change", "From"], [[r[c] for c in columns] for r in records]
        )


@dataset_command.command("export")
@click.argument("name")
@click.option("--format", "form", type=click.Choice(["csv", "json"]), default="csv", show_default=True)
def export(name: str, form: str) -> None:
    """Write every key with its figure and evidence, as CSV or as JSON with one object a line.

    \b
    Example:
      taintcrawl dataset export pop > pop.csv
    """
    _, named = datasets.open_dataset(open_existing(), name)
    (write_csv if form == "csv" else write_json_lines)(datasets.figure_records(named), sys.stdout)


@dataset_command.command("accept")
@click.argument("name")
@click.argument("keys", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every key that the open taint lists.")
@click.option("--by", metavar="NAME", help="Who reviewed it. Default: your login name.")
def accept(name: str, keys: tuple[str, ...], everything: bool, by: str | None) -> None:
    """Publish the held figures of KEYS. A blank, vanished or doubled key keeps its old figure.

    \b
    Example:
      taintcrawl dataset accept pop 0301 1103
    """
    if everything == bool(keys):
        raise click.UsageError("give some keys, or --all")
    note(str(datasets.accept_keys(open_existing(), name, keys or None, by or current_user())))


@dataset_command.command("forget")
@click.argument("name")
def forget(name: str) -> None:
    """Delete the figures and history of a dataset whose directive has been removed.

    \b
    Example:
      taintcrawl dataset forget pop
    """
    datasets.forget_dataset(open_existing(), name, current_user())
    note(f"Forgot {name}.")
