"""A report as Markdown or as one HTML file. Text from pages and sources stays text in both."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import Protocol
from urllib.parse import quote

from taintcrawl.checking.changes.diffs import Passage
from taintcrawl.services.report import Change, Report
from taintcrawl.store.readings import Reading
from taintcrawl.ui.cli.output import counted, harmless, short_time

_MOST_PASSAGES = 50
_LONGEST_TEXT = 2000
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])")
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60em; margin: 2em auto; padding: 0 1em }
body { overflow-wrap: break-word }
table { border-collapse: collapse }
td, th { border-bottom: 1px solid #ccc; padding: .3em .8em; text-align: left }
blockquote { border-left: 3px solid #ccc; margin: .5em 0; padding-left: 1em }
del { background: #fdd }
ins { background: #dfd }
"""


class _Markup(Protocol):
    """`text` escapes. The others take what has been escaped."""

    def text(self, text: str) -> str: ...
    def link(self, label: str, url: str) -> str: ...
    def block(self, tag: str, content: str) -> str: ...
    def table(self, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str: ...
    def mark(self, change: str, content: str) -> str: ...


class _Markdown:
    def text(self, text: str) -> str:
        return escape(_MARKDOWN_SYNTAX.sub(r"\\\g<0>", _one_line(text)), quote=False)

    def link(self, label: str, url: str) -> str:
        return f"[{label}]({quote(url, safe=':/?&=%#+,;@')})"

    def block(self, tag: str, content: str) -> str:
        opening = {"h1": "# ", "h2": "## ", "h3": "### ", "p": "", "blockquote": "> … "}[tag]
        return f"{opening}{content}\n"

    def table(self, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
        return "".join(f"| {' | '.join(row)} |\n" for row in (headings, ["---"] * len(headings), *rows))

    def mark(self, change: str, content: str) -> str:
        mark = "~~" if change == "removed" else "**"
        return f"{mark}{content}{mark}"


class _Html:
    def text(self, text: str) -> str:
        return escape(_one_line(text))

    def link(self, label: str, url: str) -> str:
        return f'<a href="{escape(url)}">{label}</a>'

    def block(self, tag: str, content: str) -> str:
        return f"<{tag}>{content}</{tag}>"

    def table(self, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
        cells = [[self.block("th", each) for each in headings]]
        cells += ([self.block("td", each) for each in row] for row in rows)
        return self.block("table", "\n".join(self.block("tr", "".join(row)) for row in cells))

    def mark(self, change: str, content: str) -> str:
        return self.block("del" if change == "removed" else "ins", content)


def as_markdown(report: Report, base_url: str) -> str:
    return "\n".join(_blocks(report, _Markdown(), base_url.rstrip("/")))


def as_html(report: Report, base_url: str) -> str:
    head = '<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>Changes</title>'
    blocks = _blocks(report, _Html(), base_url.rstrip("/"))
    return "\n".join((head, f"<style>{_STYLE}</style>", *blocks, "</html>\n"))


def _blocks(report: Report, markup: _Markup, base_url: str) -> Iterator[str]:
    def section(title: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
        yield markup.block("h2", title)
        escaped = [[markup.text(cell) for cell in row] for row in rows]
        yield markup.table(headings, escaped) if rows else markup.block("p", "None.")

    def changes(title: str, found: Sequence[Change]) -> Iterator[str]:
        yield markup.block("h2", title)
        for change in found:
            yield from _change(change, markup, base_url)
        if not found:
            yield markup.block("p", "None.")

    tagged = f", tagged {' or '.join(report.tags)}" if report.tags else ""
    yield markup.block(
        "h1", markup.text(f"Changes from {short_time(report.since)} to {short_time(report.until)}{tagged}")
    )
    yield from changes("What changed", report.changes)
    yield from section(
        "Figures",
        ("Page", "Name", "Old", "New", "Read", "From"),
        [
            (new.page, new.name or "", _values(old), _values(new), short_time(new.read_at), new.url)
            for old, new in report.figures
        ],
    )
    yield from section(
        "Reviews",
        ("Page", "Taint", "Reviewed by", "When"),
        [
            (
                each.page,
                f"{each.id}, {each.cause}: {each.detail}",
                each.cleared_by or "",
                short_time(each.cleared_at),
            )
            for each in report.reviews
        ],
    )
    yield from section(
        "Failing sources",
        ("Source", "Problem", "Last check"),
        [(each.url, each.problem or "", short_time(each.checked_at)) for each in report.failing],
    )
    yield from changes("Minor changes", report.minor)


def _change(change: Change, markup: _Markup, base_url: str) -> Iterator[str]:
    yield markup.block("h3", markup.text(change.page))
    latest = f", the latest of {change.count:,}" if change.count > 1 else ""
    if taint := change.taint:
        state = (
            f"reviewed by {taint.cleared_by}: {taint.decision}" if taint.cleared_by else "not yet reviewed"
        )
        held = f"; held: {', '.join(taint.held)}" if taint.held else ""
        link = markup.link(f"Taint {taint.id}", f"{base_url}/taints/{taint.id}")
        words = f"at {short_time(change.at)}{latest}, {state}. {taint.cause}: {change.detail}{held}"
        yield markup.block("p", f"{link} {markup.text(words)}")
    else:
        yield markup.block("p", markup.text(f"At {short_time(change.at)}{latest}, {change.detail}"))
    for diff in change.diffs:
        missing = markup.text(f" There is no diff: {diff.unavailable}") if diff.unavailable else ""
        yield markup.block("p", f"In {markup.link(markup.text(diff.url), diff.url)}: {missing}".rstrip())
        for passage in diff.passages[:_MOST_PASSAGES]:
            yield markup.block("blockquote", _marked(passage, markup))
        if (rest := len(diff.passages) - _MOST_PASSAGES) > 0:
            yield markup.block("p", f"Not shown: {counted(rest, 'further passage')}.")


def _marked(passage: Passage, markup: _Markup) -> str:
    texts = ((piece.change, markup.text(piece.text)) for piece in passage)
    return " ".join(text if change == "same" else markup.mark(change, text) for change, text in texts)


def _values(reading: Reading | None) -> str:
    return ", ".join(reading.extraction.items) if reading else ""


def _one_line(text: str) -> str:
    return " ".join(harmless(text[:_LONGEST_TEXT]).split()) + "…" * (len(text) > _LONGEST_TEXT)
