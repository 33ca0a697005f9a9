"""conversations."""

import sys

import click

from taintcrawl.archive.commands.progress import now_and_then
from taintcrawl.archive.conversations import Conversation, between, check_pair, find_conversations
from taintcrawl.archive.graphml import graphml
from taintcrawl.archive.weblog_archive import WeblogArchive
from taintcrawl.ui.cli.output import counted, json_option, note, print_json, print_table, say
from taintcrawl.ui.cli.session import load_config, open_or_empty


@click.command("conversations")
@click.option("--between", "pair", nargs=2, metavar="SITE SITE", help="Only those in which both take part.")
@click.option("--graphml", "as_graphml", is_flag=True, help="Print GraphML.")
@json_option
def conversations_command(pair: tuple[str, str] | None, as_graphml: bool, as_json: bool) -> None:
    """List the threads in which the configured sites answer each other, the liveliest first.

    \b
    Examples:
      taintcrawl conversations --between alice bob
      taintcrawl conversations --graphml > threads.graphml
    """
    if as_graphml and as_json:
        raise click.UsageError("give --graphml or --json, not both")
    archive = WeblogArchive(open_or_empty(), load_config())
    check_pair(pair or (), archive.sites)
    archive.read_new(progress=now_and_then())
    findings = find_conversations(archive.posts())
    found = between(findings.conversations, pair or ())
    if as_graphml:
        sys.stdout.buffer.writelines(map(str.encode, graphml(found)))
    else:
        for conversation in found:
            (print_json if as_json else _print_conversation)(conversation)
    note(
        f"{counted(len(found), 'conversation')} among {counted(findings.posts, 'post')}. "
        f"Skipped {counted(findings.malformed_links, 'malformed link')}."
    )
    if len(archive.sites) < 2:
        note("A conversation takes two sites; `taintcrawl site add` configures one.")


def _print_conversation(conversation: Conversation) -> None:
    say(
        f"{conversation.title} ({', '.join(conversation.sites)}; {counted(conversation.turns, 'turn')})",
        bold=True,
    )
    cited: list[list[str]] = [[] for _ in conversation.nodes]
    for source, target in conversation.links:
        cited[source].append(str(target + 1))
    rows = [
        (
            place + 1,
            node.local[:10] if node.dated else "undated",
            node.site,
            ", ".join(cited[place]),
            node.title,
            node.url,
        )
        for place, node in enumerate(conversation.nodes)
    ]
    print_table(["", "Date", "Site", "Links to", "Title", "URL"], rows)
    say()
