"""A run's findings as lines, as annotations for GitHub Actions, and as the text of a pull request."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from taintcrawl.directives.markup import MARKDOWN
from taintcrawl.files.findings import Finding, MarkerState

_LONGEST_TEXT = 300
_MOST_LISTED = 100  # GitHub takes 65,536 characters


def line_of(finding: Finding) -> str:
    state = "warning" if finding.state is MarkerState.CURRENT else finding.state
    # A runner would take this for a command, wherever it stands in a line.
    return f"{finding.file}:{finding.line}: {state}: {finding.words()}".replace("##[", "## [")


def annotation(finding: Finding) -> str:
    def escaped(pattern: str, text: str) -> str:
        return re.sub(pattern, lambda found: f"%{ord(found[0]):02X}", text)

    level = "warning" if finding.state is MarkerState.CURRENT else "error"
    where = "file={},line={}".format(escaped(r"[%\r\n:,]", finding.file), finding.line)
    return f"::{level} {where},title={finding.state}::" + escaped(r"[%\r\n]", finding.words())


def tally(findings: Sequence[Finding]) -> str:
    counts = Counter(each.state for each in findings)
    return ", ".join(f"{counts[state]:,} {state}" for state in reversed(MarkerState) if counts[state])


def summary(updated: Sequence[Finding], waiting: Sequence[Finding]) -> Iterator[str]:
    """In Markdown. Whatever a source has said stands in code, where it is neither markup nor a mention."""
    for heading, findings in (("Updated", updated), ("Needs a look", waiting)):
        if findings:
            yield from (f"### {heading}: {len(findings):,}", "")
            yield from map(_item, findings[:_MOST_LISTED])
            yield from [f"- and {len(findings) - _MOST_LISTED:,} more"] * (len(findings) > _MOST_LISTED)
            yield ""
    if not (updated or waiting):
        yield "All figures are current."


def _item(finding: Finding) -> str:
    source = f" ({MARKDOWN.link(finding.url, 'source')})" if finding.url else ""
    if finding.state is MarkerState.STALE and not finding.detail:
        words = f"{_code(finding.old)} → {_code(finding.new)}" if finding.old else _code(finding.new)
    else:
        words = f"**{finding.state}**: {_code(finding.words())}"
    return f"- {_code(f'{finding.file}:{finding.line}')}: {words}{source}"


def _code(text: str | None) -> str:
    plain = " ".join((text or "nothing").replace("`", "'").replace("##[", "## [").split())
    return f"`{plain[:_LONGEST_TEXT]}{'…' * (len(plain) > _LONGEST_TEXT)}`"
