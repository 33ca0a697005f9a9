"""From a passage of a diff to the `ignore=` that leaves it out for good, and nothing else."""

from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate

from taintcrawl.authoring.line_regexes import line_regexes
from taintcrawl.authoring.noise import find_noise
from taintcrawl.checking.changes.diffs import Passage, aligned_words, changed_lines, compare_documents
from taintcrawl.checking.changes.digest import hop_lines
from taintcrawl.checking.changes.straying import strayed
from taintcrawl.checking.model import CheckFailedError
from taintcrawl.directives.model import Directive
from taintcrawl.documents.model import Document

_MOST_IGNORES = 12


def ignores_for(
    old: Document,
    new: Document,
    directive: Directive,
    final: bool,
    passage: Passage,
    refused: Collection[str] = (),
) -> tuple[str, ...]:
    """A figure or a date is found by its own line's words, and another part by its name before its words."""
    sides = _lines_of(passage, hop_lines(old, directive, final), hop_lines(new, directive, final))
    shown = {word for piece in passage for word in piece.text.split()}
    changed = {word for _, word in changed_words([passage])}

    def is_in_passage(samples: Sequence[str]) -> bool:
        before, after = (set(sample.split()) for sample in samples)
        return any(
            word in changed or any(word in each for each in changed if each[0] == "<")
            for word in before ^ after
        )

    def covers_no_more(selector: str) -> bool:
        covered = (
            line in lines and shown.issuperset(part.split())
            for document, lines in zip((old, new), sides, strict=True)
            for line, part in covered_by(document, directive, final, [selector])
        )
        alone = replace(directive, ignores=(*directive.ignores, selector))
        return selector not in refused and all(covered) and selector not in strayed(old, new, alone, final)

    for_figures, for_words = line_regexes(*sides)
    named = (
        each.selector for each in find_noise([old, new], directive, final, is_in_passage, covers_no_more)
    )
    left, chosen = changed_words(compare_documents(old, new, directive, final)).total(), list[str]()
    for selector in [*for_figures, *named, *for_words][: 4 * _MOST_IGNORES]:
        with suppress(CheckFailedError):
            trial = replace(directive, ignores=(*directive.ignores, *chosen, selector))
            rest = changed_words(compare_documents(old, new, trial, final)).total()
            if rest < left and len(chosen) < _MOST_IGNORES and covers_no_more(selector):
                left = rest
                chosen.append(selector)
    return tuple(chosen)


def _lines_of(passage: Passage, old: list[str], new: list[str]) -> tuple[list[str], list[str]]:
    """The old and the new lines in which its changes stand."""

    def touched(lines: list[str], others: set[str], absent: str) -> list[str]:
        pieces = [each for each in passage if each.change != absent]
        start = " ".join(lines).find(" ".join(each.text for each in pieces))
        end = start + sum(len(each.text) + 1 for each in pieces)
        # Without the words on either side, but for a character, as a line may only gain words.
        start += len(passage[0].text) - 1 if passage[0].change == "same" else 0
        end -= len(passage[-1].text) if passage[-1].change == "same" else 0
        ends = accumulate(len(line) + 1 for line in lines)
        return [
            line
            for line, last in zip(lines, ends, strict=True)
            if start < last - 1 and last - len(line) - 1 < end and line not in others
        ]

    return touched(old, set(new), "added"), touched(new, set(old), "removed")


def covered_by(
    document: Document, directive: Directive, final: bool, ignores: Sequence[str]
) -> list[tuple[str, str]]:
    """All that `ignores` would take out of the document: each line that they touch, and its part."""
    trial = replace(directive, ignores=(*directive.ignores, *ignores))
    covered = []
    for hunk in changed_lines(hop_lines(document, directive, final), hop_lines(document, trial, final)):
        for line in hunk.removed:
            blocks = aligned_words(line, " ".join(hunk.added))
            covered.append(
                (line, " ".join(word for change, words in blocks if change == "removed" for word in words))
            )
    return covered


def hidden_by(
    old: Document, new: Document, directive: Directive, final: bool, ignores: Sequence[str]
) -> tuple[list[Passage], bool]:
    """The passages that `ignores` would hide, whole or in part, and whether that is all of the change."""
    passages = compare_documents(old, new, directive, final)
    left = compare_documents(old, new, replace(directive, ignores=(*directive.ignores, *ignores)), final)
    gone = changed_words(passages) - changed_words(left)
    return [each for each in passages if each not in left and changed_words([each]) & gone], not left


def changed_words(passages: Sequence[Passage]) -> Counter[tuple[str, str]]:
    pieces = (piece for passage in passages for piece in passage if piece.change != "same")
    return Counter((piece.change, word) for piece in pieces for word in piece.text.split())
