"""The parts of a document that differ on every fetch, and the `ignore=` that leaves each one out."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, pairwise, takewhile
from typing import Any

from taintcrawl.checking.changes.digest import hop_content
from taintcrawl.checking.model import CheckFailedError
from taintcrawl.directives.model import Directive
from taintcrawl.documents.content import html_content
from taintcrawl.documents.jsondata import json_text
from taintcrawl.documents.markup import local_name
from taintcrawl.documents.model import Document, Element, TreeType
from taintcrawl.documents.text import collapse, element_text
from taintcrawl.selectors.anchors import json_path, path_between
from taintcrawl.selectors.phrases import CALENDAR_WORD, escape, generalise
from taintcrawl.selectors.suggest import Anchor, as_regex, element_candidates, read

_MAX_SPOTS = 100
_MAX_CANDIDATES = 8
_CLOCK = re.compile(r"\d:\d\d")
_CLOCK_WORD = re.compile(rf"\d|{CALENDAR_WORD.pattern}|^(?:[AP]M|[ap]m|at)$")


@dataclass(frozen=True, slots=True)
class Noise:
    selector: str
    samples: tuple[str, ...]  # what the part held on each fetch


@dataclass(frozen=True, slots=True)
class _Spot:
    samples: tuple[str, ...]
    selectors: tuple[str, ...]  # the sturdiest first


def find_noise(
    documents: Sequence[Document],
    directive: Directive,
    final: bool,
    is_wanted: Callable[[Sequence[str]], bool] = lambda _: True,
    is_allowed: Callable[[str], bool] = lambda _: True,
) -> list[Noise]:
    """A part that differs between only some of the fetches may be a real change, and is not proposed."""
    if len(documents) < 2 or directive.digest_bytes or len({document.kind for document in documents}) > 1:
        return []
    found: list[Noise] = []
    difference, _ = _measure(documents, directive, final)
    spots = (spot for spot in _spots(documents) if all(one != other for one, other in pairwise(spot.samples)))
    for spot in islice((spot for spot in spots if is_wanted(spot.samples)), _MAX_SPOTS):
        if not difference:
            break
        trials = []
        for rank, selector in enumerate(spot.selectors):
            with suppress(CheckFailedError):
                left, kept = _measure(
                    documents, replace(directive, ignores=(*directive.ignores, selector)), final
                )
                # The narrowest that helps: a wider one would hide more differences, real ones too.
                if left < difference and kept and is_allowed(selector):
                    trials.append((-kept, left, rank, selector))
        if trials:
            _, difference, _, selector = min(trials)
            directive = replace(directive, ignores=(*directive.ignores, selector))
            found.append(Noise(selector, tuple(sample[:200] for sample in spot.samples)))
    return found


def _measure(documents: Sequence[Document], directive: Directive, final: bool) -> tuple[int, int]:
    """How much the fetches differ, and how many words they all share."""
    texts = [hop_content(document, directive, final).split() for document in documents]
    pairs = [Counter(pairwise(["", *words, ""])) for words in texts]
    difference = sum((one - other).total() + (other - one).total() for one, other in pairwise(pairs))
    shared = Counter(texts[0])
    for words in texts[1:]:
        shared &= Counter(words)
    return difference + sum(one != other for one, other in pairwise(texts)), shared.total()


def _spots(documents: Sequence[Document]) -> Iterator[_Spot]:
    if documents[0].tree_type is TreeType.JSON:
        yield from _merge_records(documents[0], _json_spots([document.json for document in documents], ()))
    elif documents[0].tree_type is TreeType.PRE:
        for lines in zip(*(document.source.split("\n") for document in documents), strict=False):
            texts = tuple(map(collapse, lines))
            if len(set(texts)) > 1:
                yield from _word_spots(texts) or [_Spot(texts, tuple(_regexes(texts)))]
    else:
        yield from _tree_spots(documents)


def _json_spots(values: Sequence[Any], path: tuple[str | int, ...]) -> Iterator[_Spot]:
    first = values[0]
    if all(value == first for value in values):
        return
    if all(isinstance(value, dict) for value in values):
        for key in dict.fromkeys(key for value in values for key in value):
            yield from _json_spots([value.get(key) for value in values], (*path, key))
    elif all(isinstance(value, list) and len(value) == len(first) for value in values):
        for index in range(len(first)):
            yield from _json_spots([value[index] for value in values], (*path, index))
    else:
        yield _Spot(tuple(map(json_text, values)), (f"json:{json_path(path)}",))


def _merge_records(document: Document, spots: Iterator[_Spot]) -> Iterator[_Spot]:
    """A field that varies in every record of a list needs one selector."""
    fields: dict[str, list[_Spot]] = {}
    for spot in spots:
        fields.setdefault(re.sub(r"\[\d+\]", "[*]", spot.selectors[0]), []).append(spot)
    for selector, group in fields.items():
        if len(group) > 1 and len(read(document, selector, len(group))) == len(group):
            yield _Spot(group[0].samples, (selector,))
        else:
            yield from group


def _tree_spots(documents: Sequence[Document]) -> Iterator[_Spot]:
    """Walk the trees side by side, down to the smallest elements that differ."""
    pending = [[document.tree for document in documents]]
    while pending:
        elements = pending.pop()
        if documents[0].has_html_tree and elements[0].tag in ("head", "script", "style", "nav"):
            continue
        children = [list(element.iterchildren("*")) for element in elements]
        yield from _attribute_spots(documents[0], elements)
        if len({tuple(child.tag for child in row) for row in children}) == 1:
            text_differs = len({_own_text(element) for element in elements}) > 1
            texts = _texts(documents, elements) if text_differs else ()
            if separate := _word_spots(texts):
                yield from separate
            elif text_differs or _is_rotating_list(documents, elements, children):
                yield _element_spot(documents, elements)
            pending += reversed([list(group) for group in zip(*children, strict=True)])
            continue
        # Where the children differ, those that every fetch has are paired by name.
        named = [_by_name(row) for row in children]
        common = [name for name in named[0] if all(name in row for row in named)]
        pending += reversed([[row[name] for row in named] for name in common])
        if (
            elements[0].tag not in ("html", "body", "main")
            and next(elements[0].iter("h1", "main"), None) is None
        ):
            yield _element_spot(documents, elements)


def _by_name(children: list[Element]) -> dict[object, Element]:
    names = [(child.tag, child.get("id"), child.get("class")) for child in children]
    counts = Counter(names)
    return {name: child for name, child in zip(names, children, strict=True) if counts[name] == 1}


def _own_text(element: Element) -> str:
    return collapse(" ".join(text or "" for text in (element.text, *(child.tail for child in element))))


def _is_rotating_list(
    documents: Sequence[Document], elements: list[Element], children: list[list[Element]]
) -> bool:
    """A list whose entries come in another order, or are all replaced, is one part and not many."""
    if elements[0].tag not in ("ul", "ol") or not documents[0].has_html_tree:
        return False
    entries = [[element_text(documents[0], child) for child in row] for row in children]
    shuffled = len({tuple(sorted(row)) for row in entries}) == 1
    return shuffled or all(len(set(column)) > 1 for column in zip(*entries, strict=True))


def _texts(documents: Sequence[Document], elements: list[Element]) -> tuple[str, ...]:
    return tuple(map(element_text, documents, elements))


def _word_spots(texts: tuple[str, ...]) -> list[_Spot]:
    """Figures that vary in several places of one text are taken apart, so that what lies between is kept."""
    rows = [text.split() for text in texts]
    if len({len(row) for row in rows}) != 1:
        return []
    varying = [at for at, column in enumerate(zip(*rows, strict=True)) if len(set(column)) > 1]
    if not varying or varying[-1] - varying[0] < len(varying):
        return []
    if not all(re.search(r"\d", row[at]) for row in rows for at in varying):
        return []
    spots = []
    for before, at, after in zip([-1, *varying], varying, [*varying[1:], len(rows[0])], strict=False):
        pieces = tuple(" ".join(row[max(before + 1, at - 2) : min(after, at + 2)]) for row in rows)
        spots.append(_Spot(tuple(row[at] for row in rows), tuple(_regexes(pieces))))
    return spots


def _element_spot(documents: Sequence[Document], elements: list[Element]) -> _Spot:
    texts = _texts(documents, elements)
    if len(set(texts)) == 1 and documents[0].has_html_tree:
        texts = tuple(
            html_content(document, element) for document, element in zip(documents, elements, strict=True)
        )
    candidates = sorted(element_candidates(documents[0], elements[0]), key=lambda candidate: candidate[0])
    named = [selector for anchor, selector in candidates if anchor < Anchor.COUNT][:_MAX_CANDIDATES]
    counted = [selector for anchor, selector in candidates if anchor == Anchor.COUNT]
    # On a page with a clock, the date beside it is noise too, though it holds still for today.
    if any(_CLOCK.search(text) for text in texts) and all(map(_CLOCK_WORD.search, texts[0].split())):
        return _Spot(texts, (*named, *counted))
    return _Spot(texts, (*named, *_regexes(texts), *counted))


def _attribute_spots(document: Document, elements: list[Element]) -> Iterator[_Spot]:
    first = elements[0]
    for name in ("href",) if document.has_html_tree else first.keys():
        values = tuple(element.get(name, "") for element in elements)
        if len(set(values)) == 1:
            continue
        # A link whose text changes too is dealt with as a whole.
        if document.has_html_tree and len({element_text(document, element) for element in elements}) > 1:
            continue
        attribute = local_name(name)
        paths = [selector for _, selector in element_candidates(document, first)][:_MAX_CANDIDATES]
        selectors = [
            f"{path}::attr({attribute})" if path.startswith("css:") else f"{path}/@{attribute}"
            for path in (*paths, path_between(None, first))
        ]
        yield _Spot(values, (*_parameter_regexes(values), *selectors))


def _parameter_regexes(urls: tuple[str, ...]) -> Iterator[str]:
    """The value of the one query parameter that rotates, which keeps the rest of the link watched."""
    for name in re.findall(r"[?&]([\w-]+)=", urls[0])[:10]:
        pattern = rf"(?<=[?&]{name}=)[^&>\s]*"
        if len({re.sub(pattern, "", url) for url in urls}) == 1:
            yield pattern


def _regexes(texts: tuple[str, ...]) -> Iterator[str]:
    """The words that differ, found by the steady words on either side."""
    rows = [text.split() for text in texts]
    shortest = min(map(len, rows))
    lead = next((at for at in range(shortest) if len({row[at] for row in rows}) > 1), shortest)
    trail = next(
        (at for at in range(shortest - lead) if len({row[-1 - at] for row in rows}) > 1), shortest - lead
    )
    words = rows[0]
    if any(_CLOCK.search(word) for word in words[lead : len(words) - trail]):
        while lead and _CLOCK_WORD.search(words[lead - 1]):
            lead -= 1
        while trail and _CLOCK_WORD.search(words[-trail]):
            trail -= 1
    middles = [" ".join(row[lead : len(row) - trail]) for row in rows]
    shapes = {generalise(middle, number=r"[\d.,]+") for middle in middles}
    # A figure nearby may be the one that is watched, so it is no anchor.
    before = escape(" ".join(reversed(_steady(words[:lead][::-1]))))
    after = escape(" ".join(_steady(words[len(words) - trail :])))
    if not (before or after):
        return
    single_words = all(len(middle.split()) == 1 for middle in middles)
    varying = shapes.pop() if len(shapes) == 1 else r"\S+" if single_words else ".*?" if after else ".*"
    yield as_regex((f"(?<={before} )" if before else "") + varying + (f"(?= {after})" if after else ""))


def _steady(words: list[str]) -> list[str]:
    return list(takewhile(lambda word: not re.search(r"\d", word), words[:4]))
