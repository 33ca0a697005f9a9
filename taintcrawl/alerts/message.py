"""The words of a digest. Only our own words reach its subject, and so a mail header."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape

from taintcrawl.checking.changes.diffs import Passage, Piece
from taintcrawl.store.outbox import Backlog, Entry

MOST_ENTRIES = 50
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# Chat services find mentions, tags and disguised links even in plain text. An unseen space breaks each.
_CHAT_SYNTAX = re.compile(r"@(?=\S)|<(?=[^\s\d])|\](?=[(\[:])")
# The marks stand in the HTML too, because a mail's text part is made from it.
_MARKS = {"removed": ("[-", "-]", "del", "#b3261e"), "added": ("{+", "+}", "ins", "#146c2e")}


@dataclass(frozen=True, slots=True)
class Digest:
    subject: str
    body: str


@dataclass(frozen=True, slots=True)
class _Cut:
    """How much of each entry is shown."""

    context: int  # unchanged words on either side of a change
    characters: int  # of each changed run
    changes: int  # changed runs


# Unchanged words go first, then the middle of long changes, and only then whole changes.
_CUTS = (
    *(_Cut(12, 4000, 400), _Cut(4, 4000, 400), _Cut(2, 600, 400), _Cut(1, 160, 400), _Cut(0, 80, 400)),
    *(_Cut(1, 80, changes) for changes in (200, 100, 50, 24, 12, 6)),
    _Cut(0, 40, 2),
)


def write_digest(
    backlog: Backlog, diffs: Sequence[Sequence[Passage]], base_url: str, room: int, is_html: bool
) -> Digest:
    """As many entries as fit in `room` bytes, and a count of the rest. `diffs` go with the first entries."""
    counts = (f"{count:,} {kind}{'' if count == 1 else 's'}" for kind, count in backlog.counts.items())
    total, base_url = sum(backlog.counts.values()), base_url.rstrip("/")
    gap = "<br><br>\n" if is_html else "\n\n"
    room -= _size(_rest(total, base_url))
    entries = list(zip(backlog.first, diffs, strict=False))
    for cut in _CUTS:
        parts = [_describe(entry, passages, base_url, cut, is_html) for entry, passages in entries]
        if _size(gap.join(parts) + gap) <= room:
            break
    while parts and _size(gap.join(parts) + gap) > room:
        parts.pop()
    if len(parts) < total:
        parts.append(_rest(total - len(parts), base_url))
    return Digest(f"taintcrawl: {', '.join(counts)}", gap.join(parts))


def inert(text: str) -> str:
    """One line that can mention nobody and disguise no link."""
    return _CHAT_SYNTAX.sub("\\g<0>\u200b", " ".join(_CONTROLS.sub(" ", text).split()))


def _size(text: str) -> int:
    """In bytes. ntfy also limits the JSON round a message, to twice as much, and escapes can triple it."""
    return max(len(text.encode(errors="replace")), len(json.dumps(text)) // 2)


def _describe(entry: Entry, passages: Sequence[Passage], base_url: str, cut: _Cut, is_html: bool) -> str:
    steps = f" ({entry.steps:,} findings)" if entry.steps > 1 else ""
    heading = f"{entry.kind.capitalize()}: {inert(entry.title)}{steps}"
    text, link = inert(_shortened(entry.text, 2 * cut.characters)), base_url + entry.path
    diff = _diff_lines(passages, cut, is_html)
    if not is_html:
        return "\n".join((heading, text, *diff, link))
    anchor = f'<a href="{escape(link)}">{escape(link)}</a>'
    return "<br>\n".join((f"<strong>{escape(heading)}</strong>", escape(text), *diff, anchor))


def _diff_lines(passages: Sequence[Passage], cut: _Cut, is_html: bool) -> Iterator[str]:
    left = cut.changes
    for passage in passages:
        words = []
        for at, piece in enumerate(passage):
            if left > 0:
                words.append(_piece(piece, cut, is_html, at == 0, at == len(passage) - 1))
            left -= piece.change != "same"
        if words:
            yield "> " * (not is_html) + " ".join(filter(None, words))
    if left < 0:
        yield f"… and {-left:,} more added or removed"


def _piece(piece: Piece, cut: _Cut, is_html: bool, is_first: bool, is_last: bool) -> str:
    if piece.change == "same":
        words = piece.text.split()
        head, tail = (0 if is_first else cut.context), (0 if is_last else cut.context)
        if len(words) > head + tail:
            words = [*words[:head], "…", *words[len(words) - tail :]]
        text = inert(_shortened(" ".join(words), 2 * cut.characters))
        return escape(text) if is_html else text
    opening, closing, tag, colour = _MARKS[piece.change]
    text = opening + inert(_shortened(piece.text, cut.characters)) + closing
    return f'<{tag} style="color:{colour}">{escape(text)}</{tag}>' if is_html else text


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-most // 2 :]}"


def _rest(count: int, base_url: str) -> str:
    return f"{count:,} not listed here: {base_url}/"
