"""Pages, check results and changes, as a terminal shows them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from taintcrawl.records import CheckResult, Page
from taintcrawl.ui.cli.output import harmless, print_table, say

if TYPE_CHECKING:
    from taintcrawl.checking.changes.diffs import Passage
    from taintcrawl.services.changes import HopChange

_MARKS = {"removed": ("[-", "-]", "red"), "added": ("{+", "+}", "green")}


def print_page(page: Page, moves: dict[int, str] | None = None) -> None:
    say(page.text.rstrip("\n"))
    if page.waiting:
        say(f"\nWaiting for a check since an edit: {', '.join(page.waiting)}", fg="yellow")
    for each in page.frozen:
        say(f"\nNo longer updated: {each}", fg="yellow")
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
        if taint.repair_values:
            say(f"  which reads: {', '.join(taint.repair_values)}")


def print_figures(records: Sequence[dict[str, Any]]) -> None:
    """A dataset's keys, as the export has them."""
    rows = [
        (
            *(record[name] for name in ("key", "label", "old_value", "value", "period", "unit")),
            f"{'held' if record['taint'] else 'reviewed'}: {record['hold_reason']}"
            if record["hold"]
            else record["change"],
        )
        for record in records
    ]
    print_table(["Key", "Name", "Old", "Value", "Period", "Unit", "State"], rows)


def print_results(results: Sequence[CheckResult]) -> None:
    print_table(
        ["Page", "Source", "Outcome", "Why"],
        [
            (
                result.page,
                result.source,
                result.outcome,
                ": ".join(filter(None, (result.cause, result.detail))),
            )
            for result in sorted(results, key=lambda result: (result.page, result.source))
        ],
    )


def print_changes(changes: Sequence["HopChange"]) -> None:
    for change in changes:
        taint = f"Taint {change.taint}, hop" if change.taint else "Hop"
        say(f"{taint} {change.hop + 1}: {change.url}", bold=True)
        if change.old_url != change.url:
            say(f"  was {change.old_url}")
        if change.unavailable:
            say(f"  no diff: {change.unavailable}")
        if change.minor:
            say(f"  {change.minor}")
        for passage in change.passages:
            click.echo("  " + marked(passage))
        if change.steps:
            say(f"  In {len(change.steps):,} steps since the last review:")
        for step in change.steps:
            say(f"    {step.time}  {step.detail}")
            for passage in step.passages:
                click.echo("      " + marked(passage))


def marked(passage: "Passage") -> str:
    words = []
    for piece in passage:
        opening, closing, colour = _MARKS.get(piece.change, ("", "", None))
        words.append(click.style(opening + harmless(piece.text) + closing, fg=colour))
    return " ".join(words)
