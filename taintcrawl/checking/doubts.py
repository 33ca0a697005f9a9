"""Why a value may not be what a reader sees, even on a first check.

A doubt names its cause and not the figure, so that once it is accepted it holds no later figure.
"""

from collections.abc import Iterator, Sequence

from taintcrawl.documents.looks import is_struck
from taintcrawl.documents.model import Document, TreeType
from taintcrawl.documents.text import seamed_numbers
from taintcrawl.quantities.cells import unknown_sign
from taintcrawl.selectors.items import Item


def doubts_about(document: Document, items: Sequence[Item]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(doubt for item in items for doubt in _doubts(document, item)))


def _doubts(document: Document, item: Item) -> Iterator[str]:
    if document.is_charset_guessed and (sign := unknown_sign(item.text)):
        yield f'the sign "{sign}" beside a figure may be misread: the charset was guessed'
    if document.tree_type is not TreeType.PAGE or not any(map(str.isdecimal, item.text)):
        return
    is_one_run = item.element is not None and not len(item.element)
    if not is_one_run and any(number in item.text for number in document.view(seamed_numbers)):
        yield "a figure's digits stand in several elements, and a style sheet may hide or part them"
    if item.element is not None and any(map(is_struck, (item.element, *item.element.iterancestors()))):
        yield "the figure is struck out"
