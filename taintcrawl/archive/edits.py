"""Where two versions of a document differ, and by how much. This runs in a worker."""

from msgspec import Struct
from rapidfuzz.distance import Postfix, Prefix

from taintcrawl.checking.changes.diffs import aligned_words, compare_documents
from taintcrawl.checking.changes.digest import hop_content
from taintcrawl.directives.model import Directive
from taintcrawl.documents.model import Document, Kind


class Edit(Struct, frozen=True):
    """From `start` to `end`, in per cent of the newer version's words, or of its bytes if it has none."""

    start: int
    end: int
    words: int  # removed and added


class Likeness(Struct, frozen=True):
    edits: list[Edit] | None  # None if either version cannot be read
    shared: int | None  # the per cent of both versions' words, or bytes, that they have in common


def compare_versions(old: Document, new: Document) -> Likeness:
    if Kind.BYTES in (old.kind, new.kind):
        if old.data == new.data:
            return Likeness([], 100)
        start = Prefix.similarity(old.data, new.data)
        end = len(new.data) - Postfix.similarity(old.data[start:], new.data[start:])
        same = len(new.data) - end + start
        return Likeness([_edit(start, end, len(new.data), 0)], 200 * same // (len(old.data) + len(new.data)))
    whole = Directive(new.url)
    blocks = aligned_words(hop_content(old, whole, True), hop_content(new, whole, True))
    total = sum(len(words) for change, words in blocks if change != "removed")
    edits: list[Edit] = []
    at = 0
    for change, words in blocks:
        start, at = at, at + (0 if change == "removed" else len(words))
        if change != "same":
            edit = _edit(start, at, total, len(words))
            if edits and edit.start <= edits[-1].end:
                last = edits.pop()
                edit = Edit(last.start, max(last.end, edit.end), last.words + edit.words)
            edits.append(edit)
    same, changed = (
        sum(len(words) for change, words in blocks if (change == "same") is kept) for kept in (True, False)
    )
    return Likeness(edits, 200 * same // (2 * same + changed) if changed else 100)


def _edit(start: int, end: int, total: int, words: int) -> Edit:
    if not total:
        return Edit(0, 100, words)
    first = min(100 * start // total, 99)
    return Edit(first, max(-(-100 * end // total), first + 1), words)


def count_changed_words(old: Document, new: Document, directive: Directive, final: bool) -> int:
    """As the taint's diff shows them."""
    passages = compare_documents(old, new, directive, final)
    return sum(len(piece.text.split()) for passage in passages for piece in passage if piece.change != "same")
