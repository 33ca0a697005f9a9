"""Telling a minor change from a real one. A doubt makes it real."""

import copy
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from taintcrawl.checking.changes.clocks import is_bare_time, same_but_for
from taintcrawl.checking.changes.conditions import Ruling, rule_on_text
from taintcrawl.checking.changes.diffs import AMONG_OTHERS, Hunk, changed_lines, summarise
from taintcrawl.checking.changes.digest import hop_lines
from taintcrawl.checking.changes.learning import MOST_PARTS, Spot, spots_in
from taintcrawl.directives.model import Directive
from taintcrawl.documents.content import html_content
from taintcrawl.documents.model import Document, Kind, TreeType
from taintcrawl.documents.site_parts import controls, main_of, notices, site_parts
from taintcrawl.quantities.words import phrases

_MOST_NOTICES = 30
_LONGEST_PAGE = 50_000  # lines
_MOST_HUNKS = 400  # that are examined one by one
_TARGET = re.compile(r" ?<[a-z]+:[^<>]*>")
_WARNING = re.compile(rf"\b(?:{phrases('warnings')})(?!\w)", re.IGNORECASE)
_SENTENCE = re.compile(r"(?<!\S)(?:\S+ ){4}\S*[a-z][.!](?: |$)")
_PHRASE = re.compile(r"(?<!\S)(?:\S+ ){3}\S")
_SMALL_PRINT = re.compile(phrases("small_print"), re.IGNORECASE)
_AMOUNT = re.compile(r"[$€£¥] ?\d[\d.,]*|(?<![\d.,])\d[\d.,]* ?[%€]")
_COUNT = re.compile(r"[^\W\d]{3}:? \d[\d,]*$|^\d[\d,]* [^\W\d]{3}")
_SITE_COUNT = re.compile(phrases("site_counts"), re.IGNORECASE)


@dataclass(slots=True)
class Weighed:
    """How two versions of a hop differ."""

    summary: str | None = None
    reasons: list[str] = field(default_factory=list)  # for the differences that are minor by their structure
    spots: list[Spot] = field(default_factory=list)  # the other differences, unless there are too many
    is_large: bool = False  # too much has changed for any of it to be learned
    ruling: Ruling = field(default_factory=lambda: Ruling(True))

    @property
    def is_minor_by_structure(self) -> bool:
        return not (self.spots or self.is_large)


def weigh_change(
    old: Document, new: Document, directive: Directive, hop: int, final: bool, now: float
) -> Weighed:
    if directive.digest_page or directive.digest_bytes or old.kind != new.kind or new.kind == Kind.BYTES:
        lines = [hop_lines(each, directive, final) for each in (old, new)]
        weighed = Weighed(summarise(*lines), is_large=True)
        if directive.has_conditions and not (directive.digest_page or new.kind == Kind.BYTES):
            weighed.ruling = rule_on_text(directive, *lines)
        return weighed
    before, after = whole = [hop_lines(each, directive, final) for each in (old, new)]
    is_scoped = final and bool(directive.scope)
    weighed = Weighed()
    # A scope that names nothing but a clock or a counter is there to watch it.
    is_one_fact = is_scoped and len(after) == 1 and len(after[0]) <= 80
    hunks = (
        list(_without_clocks(before, after, now, weighed))
        if not is_one_fact
        else changed_lines(before, after)
    )
    is_page = not is_scoped and new.kind == Kind.HTML
    if hunks and is_page:
        own = [hop_lines(each, directive, final, site_parts) for each in (old, new)]

        def outside_controls() -> list[Hunk]:
            was, has = (hop_lines(each, directive, final, controls) for each in (old, new))
            return list(_without_clocks(was, has, now, Weighed()))

        if all(own) and own != whole and not _says_something(hunks, own, outside_controls):
            before, after = own
            earlier, hunks = hunks, list(_without_clocks(before, after, now, Weighed()))
            weighed.reasons += ["the site's header, footer or menus"] * (
                not hunks or len(hunks) < len(earlier)
            )
    if not hunks:
        weighed.summary = summarise(*whole)
        return weighed
    weighed.summary = summarise(*_with_only(hunks, after))
    if directive.has_conditions:
        if directive.keeps and old.tree_type is TreeType.PAGE:
            whole = [hop_lines(_broken_at_br(each), directive, final) for each in (old, new)]
        weighed.ruling = rule_on_text(
            directive, *(whole if directive.keeps or directive.keywords else _with_only(hunks, after))
        )
        if weighed.ruling.is_met and len(hunks) > 1 and (met := _first_to_meet(directive, hunks)):
            gist = summarise(*_with_only([met], after)) or ""
            weighed.summary = gist.removesuffix(AMONG_OTHERS) + AMONG_OTHERS
    _find_spots(weighed, hunks, after, hop, (old, new) if is_page else ())
    weighed.is_large |= is_one_fact and any(spot.kind != "parameter" for spot in weighed.spots)
    return weighed


def _broken_at_br(document: Document) -> Document:
    """For keep=, a <br> outside a table ends a line. A block goes inside it, where no path is shifted."""
    tree = copy.deepcopy(document.tree)
    for element in list(tree.iter("br")):
        if next(element.iterancestors("td", "th"), None) is None:
            element.append(element.makeelement("hr"))
    return document.with_tree(tree)


def _first_to_meet(directive: Directive, hunks: Sequence[Hunk]) -> Hunk | None:
    """The change that the conditions were waiting for, which is the one to name."""
    moved = {line for hunk in hunks for line in hunk.removed} & {
        line for hunk in hunks for line in hunk.added
    }
    for hunk in hunks[:_MOST_HUNKS]:
        removed, added = ([line for line in side if line not in moved] for side in (hunk.removed, hunk.added))
        if rule_on_text(directive, removed, added).is_met:
            return hunk
    return None


def _without_clocks(old: list[str], new: list[str], now: float, weighed: Weighed) -> Iterator[Hunk]:
    hunks = changed_lines(old, new)
    is_alone = len(hunks) <= _MOST_HUNKS and len(new) <= _LONGEST_PAGE and sum(map(is_bare_time, new)) <= 2
    reasons = [
        same_but_for(hunk.removed[0], hunk.added[0], hunk.above, now, is_alone=is_alone)
        if len(hunk.removed) == len(hunk.added) == 1 and len(hunks) <= _MOST_HUNKS
        else None
        for hunk in hunks
    ]
    for hunk, reason in zip(hunks, reasons, strict=True):
        if reason:
            weighed.reasons.append(reason)
        else:
            yield hunk


def _with_only(hunks: Sequence[Hunk], new: list[str]) -> tuple[list[str], list[str]]:
    """The old version as it would be had only these lines changed, and the new one."""
    old, at = [], 0
    for hunk in hunks:
        old += [*new[at : hunk.start], *hunk.removed]
        at = hunk.start + len(hunk.added)
    return old + new[at:], new


def _says_something(
    hunks: Sequence[Hunk], own: Sequence[list[str]], outside_controls: Callable[[], list[Hunk]]
) -> bool:
    """Whether what changed in the header or footer is a notice that is not marked as one, or a figure."""
    content = {*own[0], *own[1]}
    sides = _texts_beside(content, hunks)
    for pattern in (_WARNING, _AMOUNT):
        was, now = (Counter(found for text, _ in side for found in pattern.findall(text)) for side in sides)
        if was != now:
            return True
    return _has_message(*sides) and _has_message(*_texts_beside(content, outside_controls()))


def _texts_beside(content: set[str], hunks: Sequence[Hunk]) -> list[set[tuple[str, bool]]]:
    """The removed and the added lines that are not content: the words of each, and whether it has a link."""
    return [
        {(_TARGET.sub("", line), "<" in line) for lines in side for line in lines if line not in content}
        for side in ([hunk.removed for hunk in hunks], [hunk.added for hunk in hunks])
    ]


def _has_message(removed: set[tuple[str, bool]], added: set[tuple[str, bool]]) -> bool:
    return any(_is_message(text, has_link) for text, has_link in removed ^ added)


def _is_message(text: str, has_link: bool) -> bool:
    if _WARNING.search(text) and not has_link:
        return True
    if _SMALL_PRINT.search(text):
        return False
    if _SENTENCE.search(text):
        return True
    return not has_link and bool(_PHRASE.search(text) or _COUNT.search(text)) and not _SITE_COUNT.search(text)


def _find_spots(
    weighed: Weighed, hunks: Sequence[Hunk], lines: list[str], hop: int, pages: Sequence[Document]
) -> None:
    if len(hunks) > _MOST_HUNKS:
        weighed.is_large = True
        return
    changed = {line for hunk in hunks for line in (*hunk.removed, *hunk.added)}
    outside: set[str] = set()
    marked = {line for line in changed if _WARNING.search(line)}
    mains = [main_of(page.tree) for page in pages]
    if pages and all(main is not None for main in mains):
        # By their words, as ignores and relative times may have altered the lines.
        inside, beside = set[str](), set[str]()
        for page, main in zip(pages, mains, strict=True):
            assert main is not None
            beside.update(_plain(html_content(page, page.tree, {main})))
            inside.update(_plain(html_content(page, main)))
        outside = changed & beside - inside
    if outside:
        for page in pages:
            for notice in islice(notices(page.tree), _MOST_NOTICES):
                texts = [_TARGET.sub("", each) for each in _plain(html_content(page, notice))]
                marked.update(line for line in outside if any(text and text in line for text in texts))
    weighed.spots = [spot for hunk in hunks for spot in spots_in(hunk, hop, outside, marked)]
    rewritten = sum(len(spot.value) for spot in weighed.spots if spot.kind == "text" and spot.is_main)
    is_rewritten = rewritten > min(600, sum(map(len, lines)) / 2)
    weighed.is_large = (
        is_rewritten or not weighed.spots or len({spot.key for spot in weighed.spots}) > MOST_PARTS
    )


def _plain(content: str) -> list[str]:
    return [" ".join(line.replace("\t", " | ").split()) for line in content.split("\n")]
