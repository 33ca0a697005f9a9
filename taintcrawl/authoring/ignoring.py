"""From a passage of a diff to the `ignore=` that leaves it out."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from taintcrawl.authoring.noise import find_noise
from taintcrawl.checking.changes.diffs import Passage, compare_documents
from taintcrawl.checking.model import CheckFailedError
from taintcrawl.directives.model import Directive
from taintcrawl.documents.model import Document

_MOST_IGNORES = 10
_LONGEST_LITERAL = 2000


def ignores_for(
    old: Document, new: Document, directive: Directive, final: bool, passage: Passage
) -> tuple[str, ...]:
    """Selectors that hide the passage and no other. One that names the part beats one that quotes it."""
    wanted = changed_words([passage])
    words = {word for _, word in wanted}

    def is_in_passage(samples: Sequence[str]) -> bool:
        before, after = (set(sample.split()) for sample in samples)
        return any(
            word in words or any(word in each for each in words if each[0] == "<") for word in before ^ after
        )

    named = [noise.selector for noise in find_noise([old, new], directive, final, is_in_passage)]
    left = changed_words(compare_documents(old, new, directive, final))
    others, chosen = left - wanted, list[str]()
    for selector in [*named, *_quoted(passage)][: 4 * _MOST_IGNORES]:
        if left == others or len(chosen) == _MOST_IGNORES:
            break
        with suppress(CheckFailedError):
            trial = replace(directive, ignores=(*directive.ignores, *chosen, selector))
            rest = changed_words(compare_documents(old, new, trial, final))
            if rest.total() < left.total() and not others - rest:
                left = rest
                chosen.append(selector)
    return tuple(chosen)


def hidden_by(
    old: Document, new: Document, directive: Directive, final: bool, ignores: Sequence[str]
) -> tuple[list[Passage], bool]:
    """The passages that `ignores` would hide, whole or in part, and whether that is all of the change."""
    passages = compare_documents(old, new, directive, final)
    left = changed_words(
        compare_documents(old, new, replace(directive, ignores=(*directive.ignores, *ignores)), final)
    )
    return [passage for passage in passages if changed_words([passage]) - left], not left


def changed_words(passages: Sequence[Passage]) -> Counter[tuple[str, str]]:
    pieces = (piece for passage in passages for piece in passage if piece.change != "same")
    return Counter((piece.change, word) for piece in pieces for word in piece.text.split())


def _quoted(passage: Passage) -> Iterator[str]:
    """The old and new words themselves, tied to a word beside them where there is one."""
    lead, variants = "", list[str]()
    for piece in (*passage, None):
        if piece and piece.change != "same":
            variants += [_literal(piece.text)] * (len(piece.text) <= _LONGEST_LITERAL)
            continue
        if variants:
            tie = rf"(?<={lead}\s+)" if lead else ""
            yield rf"regex:{tie}(?:{'|'.join(sorted(variants, key=len, reverse=True))})(?!\S)"
        lead, variants = _literal(" ".join(piece.text.split()[-2:])) if piece else "", []


def _literal(text: str) -> str:
    return r"\s+".join(re.escape(word) for word in text.split() if word != "|")
