"""wiki setup, sync and quickstatements."""

import difflib
import re
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from taintcrawl.config import Config
from taintcrawl.errors import TaintcrawlError
from taintcrawl.text_files import decode
from taintcrawl.ui.cli.output import counted, json_option, note, print_json, print_table, say
from taintcrawl.ui.cli.session import load_config, open_or_create, open_or_empty
from taintcrawl.wiki.items import read_items
from taintcrawl.wiki.quickstatements import dataset_statements, statements

if TYPE_CHECKING:
    from taintcrawl.wiki.edits import Edit


@click.group("wiki")
def wiki_command() -> None:
    """Keep a MediaWiki's figures up to date. The bot password comes from TAINTCRAWL_WIKI_PASSWORD.

    \b
    Example:
      taintcrawl wiki sync --api https://wiki.example.org/w/api.php --user Bot@taintcrawl
    """


def account_options(command: Callable[..., Any]) -> Callable[..., Any]:
    api = click.option("--api", metavar="URL", help="Its api.php. Default: $TAINTCRAWL_WIKI_API.")
    user = click.option("--user", metavar="NAME@BOT", help="Default: $TAINTCRAWL_WIKI_USER.")
    return api(user(command))


def account(api: str | None, user: str | None, *, writes: bool) -> Config:
    config = load_config()
    config = replace(config, wiki_api=api or config.wiki_api, wiki_user=user or config.wiki_user)
    has_login = config.wiki_token or (config.wiki_user and config.wiki_password)
    if (writes or config.wiki_user) and not has_login:
        raise TaintcrawlError(
            "give a bot password (--user or TAINTCRAWL_WIKI_USER, and TAINTCRAWL_WIKI_PASSWORD), "
            "or an OAuth 2 token in TAINTCRAWL_WIKI_TOKEN"
        )
    return config


@wiki_command.command("setup")
@account_options
def setup(api: str | None, user: str | None) -> None:
    """Create the templates and the tracking categories. A page that a person has edited is left alone.

    \b
    Example:
      taintcrawl wiki setup
    """
    from taintcrawl.wiki.client import Wiki
    from taintcrawl.wiki.templates import find_figure_template, require_templates, set_up

    config = account(api, user, writes=True)
    wiki = Wiki(config)
    figure_template = find_figure_template(wiki, config)
    for title, state in set_up(wiki, figure_template):
        say(f"{title}: {state}")
    if figure_template.is_foreign:
        note(f"Datasets cannot be shown yet: {figure_template.obstacle}")
    require_templates(wiki)


@wiki_command.command("sync")
@account_options
@click.option("--write", is_flag=True, help="Make the edits. Without it they are only shown.")
@click.option(
    "--namespace", "names", multiple=True, metavar="NAME", help="Where it may write. Default: Main."
)
@click.option("--full", is_flag=True, help="Read every page, not only the recent changes.")
@click.option("--title", "titles", multiple=True, help="Read this page, and not the whole wiki.")
@click.option("--category", "categories", multiple=True, metavar="NAME", help="Likewise, its pages.")
@click.option("--search", "searches", multiple=True, metavar="WORDS", help="Likewise, what the wiki finds.")
@click.option("--max-edits", type=click.IntRange(0), metavar="N", help="Make no more edits than this.")
@json_option
def sync(
    api: str | None,
    user: str | None,
    write: bool,
    names: tuple[str, ...],
    full: bool,
    max_edits: int | None,
    as_json: bool,
    **scope: tuple[str, ...],
) -> None:
    """Pull the pages that hold directives, then push their values and taint notices.

    \b
    Example:
      taintcrawl wiki sync && taintcrawl check --due && taintcrawl wiki sync --write
    """
    from taintcrawl.wiki.client import Wiki
    from taintcrawl.wiki.destination import Scope, WikiDestination
    from taintcrawl.wiki.pull import Puller
    from taintcrawl.wiki.push import push
    from taintcrawl.wiki.templates import require_templates

    config = account(api, user, writes=write)
    wiki = Wiki(config)
    namespaces = (",".join(names) or config.wiki_namespaces).split(",")
    destination = WikiDestination(wiki, namespaces, Scope(**scope), max_edits)
    if write:
        require_templates(wiki)
    if write and not wiki.has_bot_flag:
        note(
            'Warning: edits will lack the bot flag. It needs the "High-volume editing" grant at '
            "Special:BotPasswords, and an account in the bot group."
        )
    if not (config.contact or config.wiki_user or config.wiki_token):
        note("Warning: the wiki is not told who runs this. Set TAINTCRAWL_CONTACT, or log in.")
    puller = Puller(destination, open_or_create(), config, note)
    puller.pull(full=full)
    possible = 0
    for edit in push(puller, write=write):
        possible += not edit.skipped
        if as_json:
            print_json({**asdict(edit), "written": write and not edit.skipped})
        else:
            _print_edit(edit)
    edits = counted(possible, "edit")
    note(
        f"Pulled {counted(puller.pulled, 'page')}. "
        + (f"Made {edits}." if write else f"--write would make {edits}.")
    )


@wiki_command.command("quickstatements")
@click.option("--dataset", metavar="NAME", help="Print this dataset's figures instead. It needs --items.")
@click.option(
    "--items",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A CSV file with a key and its item on each line, such as 0301,Q585.",
)
@click.option(
    "--unit", "units", multiple=True, metavar="UNIT=ITEM", help="Such as '$=Q4917'; no item for a count."
)
def quickstatements(dataset: str | None, items: Path | None, units: tuple[str, ...]) -> None:
    """Print the values of directives with item= and property= as commands for Wikidata's QuickStatements.

    \b
    Examples:
      taintcrawl wiki quickstatements > batch.tsv
      taintcrawl wiki quickstatements --dataset pop --items municipalities.csv
    """
    if (dataset is None) != (items is None):
        raise click.UsageError("--dataset and --items go together")
    if not all(re.fullmatch(r".+=(?:Q[1-9][0-9]*)?", each) for each in units):
        raise click.UsageError("--unit takes a unit and its item, such as '$=Q4917'")
    known = {unit.strip(): item for unit, _, item in (each.rpartition("=") for each in units)}
    with open_or_empty().read() as connection:
        if dataset and items:
            lines = dataset_statements(connection, note, known, dataset, _read_items(items))
        else:
            lines = statements(connection, note, known)
        for line in lines:
            say(line)


def _read_items(path: Path) -> dict[str, str]:
    try:
        return read_items(decode(path.read_bytes()))
    except TaintcrawlError as error:
        raise TaintcrawlError(f"{path}: {error}") from None


def _print_edit(edit: "Edit") -> None:
    if edit.skipped:
        say(f"{edit.title}: not edited: {edit.skipped}", fg="yellow")
        return
    say(f"{edit.title}: {edit.summary}", bold=True)
    if edit.figures is not None:
        rows = [
            (page, each.key, f"{each.old} {each.old_period}", f"{each.new} {each.new_period}", each.change)
            for each in edit.figures
            for page in each.pages
        ]
        print_table(["Page", "Key", "Old", "New", "Change"], sorted(rows))
        return
    for line in list(difflib.unified_diff(edit.old.splitlines(), edit.new.splitlines(), n=0, lineterm=""))[
        2:
    ]:
        say(line, fg={"+": "green", "-": "red"}.get(line[0]))
