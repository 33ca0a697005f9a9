"""Putting markers round an article's figures, and updating its outdated figures and moved links."""

import re
from collections import defaultdict
from typing import NamedTuple

from taintcrawl.audit.claims import Claim
from taintcrawl.audit.findings import Answer, CitationVerdict, FigureVerdict
from taintcrawl.audit.run import Audited
from taintcrawl.authoring.spelling import Rewrite
from taintcrawl.checking.model import Extraction
from taintcrawl.destinations import PageText
from taintcrawl.directives.markers import line_before, replaced
from taintcrawl.directives.marking import marker_round
from taintcrawl.directives.markup import Span, Spans
from taintcrawl.directives.model import Directive
from taintcrawl.directives.slots import marked_slots
from taintcrawl.ui.cli.output import counted

_PLAIN = re.compile(r"(?:[\w\s.,'’/+−–-]|&#?\w+;)+")


class Edit(NamedTuple):
    text: str
    summary: str
    readings: dict[Directive, Extraction]  # behind its markers
    left: list[tuple[Claim, str]]  # the figures that stay as they are, each with the reason


def edited(audited: Audited, *, update: bool) -> Edit:
    page = audited.page
    assert page
    structure = page.markup.structure(page.text)
    taken = Spans((each.start, each.end) for each in marked_slots(page.text, page.markup, len(page.text)))
    wanted: dict[Span, Rewrite] = {}
    left, updates, marked = [], [], 0
    dated = _by_period(audited)
    for claim, answer in zip(audited.claims, audited.answers, strict=True):
        is_due = answer.verdict is FigureVerdict.SUPPORTED or (
            update and answer.verdict is FigureVerdict.OUTDATED
        )
        if not is_due or claim.digits[0] in taken:
            continue
        if obstacle := _obstacle(page, claim, answer) or _period_obstacle(page, claim, answer, dated, taken):
            left.append((claim, obstacle))
            continue
        assert answer.figure
        wanted[claim.digits] = answer.figure
        if answer.verdict is FigureVerdict.SUPPORTED:
            marked += 1
            continue
        updates.append(f"{page.text[slice(*claim.digits)]} → {answer.figure.text}")
        if answer.dating and (span := claim.periods[0]):
            wanted.setdefault(span, answer.dating)
    changes = [
        (
            *span,
            marker_round(page.text, page.markup, structure, span, each.directive, _written(page, span, each)),
        )
        for span, each in wanted.items()
    ]
    moved = [
        (*citation.span, page.markup.url(state.moved_to))
        for citation, state in audited.links
        if update and state.verdict is CitationVerdict.MOVED and citation.span[0] not in taken
    ]
    parts = (
        f"mark {counted(marked, 'figure')}" * bool(marked),
        *updates,
        f"update {counted(len(moved), 'link')}" * bool(moved),
    )
    summary = "; ".join(filter(None, parts))
    readings = {each.directive: each.values for each in wanted.values()}
    return Edit(replaced(page.text, [*changes, *moved]), summary, readings, left)


def _written(page: PageText, span: Span, rewrite: Rewrite) -> str:
    old = page.text[slice(*span)]
    is_same = page.markup.plain(old).split() == rewrite.text.split()
    return old if is_same else page.markup.escape(rewrite.text, line_before(page.text, span[0]))


def _is_markable(page: PageText, span: Span | None) -> bool:
    return span is not None and bool(_PLAIN.fullmatch(page.text, *span))


def _obstacle(page: PageText, claim: Claim, answer: Answer) -> str | None:
    if not answer.directive:
        return "no one cell or passage gives it"
    if not _is_markable(page, claim.digits):
        return "markup stands within its digits"
    return None if answer.figure else "no options show it as it is written"


def _by_period(audited: Audited) -> dict[Span, list[tuple[Claim, Answer]]]:
    """The figures that each period's words date."""
    groups = defaultdict(list)
    for claim, answer in zip(audited.claims, audited.answers, strict=True):
        for key in filter(None, claim.periods):
            groups[key].append((claim, answer))
    return groups


def _period_obstacle(
    page: PageText, claim: Claim, answer: Answer, groups: dict[Span, list[tuple[Claim, Answer]]], taken: Spans
) -> str | None:
    """A new figure beside an old period would be wrong, and so would an old figure beside a new period."""
    if answer.verdict is FigureVerdict.SUPPORTED or not claim.periods:
        return None
    span = claim.periods[0]
    if (
        len(claim.periods) > 1
        or not (span and answer.dating and _is_markable(page, span))
        or span[0] in taken
    ):
        return "the words for its period cannot be marked too"
    for other, its in groups[span]:
        is_ready = its.verdict is FigureVerdict.OUTDATED and not _obstacle(page, other, its)
        if not (is_ready and its.period == answer.period and its.dating and other.periods == claim.periods):
            return f"its period also dates {other.figure.text}, which cannot be updated with it"
    return None
