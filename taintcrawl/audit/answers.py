"""What a source says of the figures that cite it. All of this runs in a worker."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import NamedTuple

from taintcrawl.audit.findings import Answer, Excerpt, FigureVerdict
from taintcrawl.authoring.spelling import dating_for, rewrite_for
from taintcrawl.authoring.suggestions import directives_for
from taintcrawl.directives.model import Directive
from taintcrawl.documents.formats.zip import readable_members
from taintcrawl.documents.model import Document
from taintcrawl.documents.tables.columns import Role
from taintcrawl.figures.locate import locate
from taintcrawl.figures.mentions import Zone, mentions_of
from taintcrawl.figures.model import Figure
from taintcrawl.figures.outcomes import Ambiguous, Derived, Found, Missing, Other
from taintcrawl.figures.places import Located, Places

_NEAR = 2  # rows and columns on each side, in an excerpt


class Question(NamedTuple):
    figure: Figure
    is_present: bool
    accessed: date | None
    digits: str  # as they stand in the article
    period: str  # the words that date it, if they can be marked


def answer_all(document: Document, url: str, questions: Sequence[Question]) -> list[Answer]:
    members = list(readable_members(document))
    return [
        best_of([_answer(member, Directive(url, file=name), each) for name, member in members], url)
        for each in questions
    ]


def best_of(answers: Sequence[Answer], url: str | None = None) -> Answer:
    nothing = Answer(FigureVerdict.UNCONFIRMED, "the source holds nothing that can be read", url)
    return min(answers, key=lambda each: list(FigureVerdict).index(each.verdict), default=nothing)


def _answer(document: Document, chain: Directive, question: Question) -> Answer:
    match locate(question.figure, document):
        case Found(place):
            if newer := _successor(document, place, question):
                return _outdated(document, chain, question, place, newer)
            answer = _reading(document, chain, question, place, FigureVerdict.SUPPORTED)
            return replace(
                answer, figure=rewrite_for(document, answer.directive, question.figure, question.digits)
            )
        case Other(place):
            return _reading(document, chain, question, place, FigureVerdict.DIFFERS)
        case Derived(operation, first, second):
            detail = f"it is the {operation} from {_described(first.figure)} to {_described(second.figure)}"
            return Answer(FigureVerdict.SUPPORTED, detail, chain.src, excerpt=_excerpt(second))
        case Ambiguous(places):
            listed = "; ".join(" · ".join(each.figure.labels) for each in places)
            return Answer(FigureVerdict.UNCONFIRMED, f"several cells have that number: {listed}", chain.src)
        case Missing(reason):
            return Answer(FigureVerdict.UNCONFIRMED, reason, chain.src)


def _successor(document: Document, place: Located, question: Question) -> Located | None:
    """The newest figure of its series, if the author meant the newest."""
    if not (cell := place.cell):
        return None
    places, today = document.view(Places), datetime.now(UTC).date()
    later = [each for each in places.figures_of(cell.table).later_cells(cell) if each[0].first <= today]
    was_newest = bool(later and question.accessed and later[0][0].last > question.accessed)
    return places.of_cell(later[-1][1]) if later and (question.is_present or was_newest) else None


def _reading(
    document: Document, chain: Directive, question: Question, place: Located, verdict: FigureVerdict
) -> Answer:
    figure, periods = place.figure, mentions_of(question.figure).periods
    names_period = any(
        each.zone is not Zone.CONTEXT or str(period.last) == figure.period_end
        for period, each in periods.items()
    )
    directives = _directives(document, chain, place)
    directive = next(
        (
            each
            for each in directives
            if not each.follows_latest or (question.is_present and not names_period)
        ),
        None,
    )
    is_dated = verdict is FigureVerdict.OUTDATED
    detail = f"the source gives {_described(figure, is_dated=is_dated)}"
    return Answer(verdict, detail, chain.src, figure.text, figure.period or None, directive, _excerpt(place))


def _directives(document: Document, chain: Directive, place: Located) -> Iterator[Directive]:
    whole = document.view(Places).in_whole_page(place)
    return (
        replace(each, file=chain.file) for each in directives_for(document, replace(chain, file=None), whole)
    )


def _outdated(document: Document, chain: Directive, question: Question, old: Located, new: Located) -> Answer:
    """The old cell shows which options spell the figure and its period. `latest` then reads the new one."""
    answer = _reading(document, chain, question, new, FigureVerdict.OUTDATED)
    pinned = next((each for each in _directives(document, chain, old) if not each.follows_latest), None)
    latest = next((each for each in _directives(document, chain, new) if each.follows_latest), None)
    if not (pinned and latest):
        return answer
    return replace(
        answer,
        figure=rewrite_for(document, pinned, question.figure, question.digits, latest),
        dating=dating_for(document, pinned, question.period, latest),
    )


def _described(figure: Figure, *, is_dated: bool = False) -> str:
    labels = [each for each in figure.labels if not (is_dated and each in figure.period)]
    where = " · ".join(labels) if figure.columns or not any(figure.around) else figure.describe()
    return figure.text + f" for {figure.period}" * is_dated + f" ({where})" * bool(where)


def _excerpt(place: Located) -> Excerpt:
    figure, cell = place.figure, place.cell
    title = next(iter(figure.titles), "")
    if not cell:
        before, after = figure.around if any(figure.around) else (" · ".join(figure.labels) + ": ", "")
        return Excerpt(title, [[before, figure.text, after]], (0, 1))
    table = cell.table
    rows = range(max(cell.row - _NEAR, 0), min(cell.row + _NEAR + 1, len(table.rows)))
    near = range(max(cell.column - _NEAR, 0), min(cell.column + _NEAR + 1, len(table.columns)))
    columns = [at for at in near if table.columns[at].role is Role.VALUE or at == cell.column]
    lines = [["Row", *(" · ".join(table.columns[at].headings) or "Value" for at in columns)]]
    for row in rows:
        labels = " · ".join(filter(None, (*table.rows[row].groups, *table.rows[row].labels)))
        lines.append([labels[:300] or "(no label)", *(table.text(row, at)[:100] for at in columns)])
    return Excerpt(title, lines, (1 + cell.row - rows.start, 1 + columns.index(cell.column)))
