"""An audit's findings as records, as lines, and as one HTML file."""

from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files
from typing import Any

from taintcrawl.audit.findings import Answer, CitationVerdict, Excerpt, FigureVerdict
from taintcrawl.audit.run import Audited
from taintcrawl.directives.format import format_directive
from taintcrawl.directives.scan import Lines

Record = dict[str, Any]
UNREADABLE = "unreadable"
_QUIET = (FigureVerdict.SUPPORTED, FigureVerdict.UNCONFIRMED, CitationVerdict.OK)
_FIGURE_ORDER = (
    FigureVerdict.SUPPORTED,
    FigureVerdict.OUTDATED,
    FigureVerdict.DIFFERS,
    FigureVerdict.UNCONFIRMED,
)


def records_of(audited: Audited) -> list[Record]:
    """In the order of the article."""
    lines = Lines(audited.page.text if audited.page else "")

    def record(kind: str, position: int, url: str | None, verdict: str, detail: str) -> Record:
        line, column = lines.locate(position)
        place = {"kind": kind, "page": audited.title, "line": line, "column": column}
        return place | {"url": url, "verdict": verdict, "detail": detail}

    if audited.fault:
        return [record("article", 0, None, UNREADABLE, audited.fault)]
    found = [
        record("figure", claim.span[0], answer.url, answer.verdict, answer.detail)
        | {"figure": claim.figure.text, "found": answer.found, "period": answer.period}
        | {"directive": answer.directive and format_directive(answer.directive)}
        for claim, answer in zip(audited.claims, audited.answers, strict=True)
    ]
    found += (
        record("citation", citation.span[0], citation.url, state.verdict, state.detail)
        | ({"moved_to": state.moved_to} if state.moved_to else {})
        for citation, state in audited.links
    )
    return sorted(found, key=lambda each: (each["line"], each["column"]))


def lines_of(records: Sequence[Record], *, every: bool = False) -> Iterator[str]:
    """Of those that need a person, unless `every` is given."""
    for each in records:
        if every or each["verdict"] not in _QUIET:
            subject = each.get("figure") or each["url"] or ""
            place = f"{each['page']}:{each['line']}"
            yield f"{place}  {each['verdict']:<10} {subject:<12}  {each['detail']}".rstrip()


def tally(records: Sequence[Record]) -> str:
    """Such as "41 figures: 28 supported, 1 outdated, 12 unconfirmed. 19 citations: 1 dead."."""

    def part(kind: str, verdicts: Sequence[str]) -> str:
        counts = Counter(each["verdict"] for each in records if each["kind"] == kind)
        listed = ", ".join(f"{counts[each]:,} {each}" for each in verdicts if counts[each])
        return f"{counts.total():,} {kind}{'s' * (counts.total() != 1)}" + f": {listed}" * bool(listed) + "."

    return f"{part('figure', _FIGURE_ORDER)} {part('citation', list(CitationVerdict)[1:])}"


def as_html(audits: Sequence[Audited], summary: str) -> str:
    style = files(__package__).joinpath("report.css").read_text("utf-8")
    policy = "default-src 'none'; style-src 'unsafe-inline'"
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Audit</title>'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        f'<meta name="viewport" content="width=device-width, initial-scale=1"><style>{style}</style></head>'
        f"<body><main><h1>Audit</h1><p>{escape(summary)}</p>"
        + "".join(part for number, each in enumerate(audits) for part in _article(each, number))
        + "</main></body></html>\n"
    )


def _article(audited: Audited, number: int) -> Iterator[str]:
    yield f"<h2>{escape(audited.title)}</h2>"
    if not audited.article:
        yield f"<p>It cannot be read: {escape(audited.fault)}</p>"
        return
    by_passage: dict[int, list[int]] = {}
    for at, claim in enumerate(audited.claims):
        by_passage.setdefault(claim.passage, []).append(at)
    for index, passage in enumerate(audited.article.passages):
        if 0 < passage.rank < 7 and passage.text:
            yield f"<h3>{escape(passage.text)}</h3>"
        elif passage.text and (index in by_passage or (not passage.labels and not passage.rank)):
            parts, position = [f"<b>{escape(' · '.join(passage.labels))}:</b> " * bool(passage.labels)], 0
            for at in by_passage.get(index, ()):
                (start, end), verdict = audited.claims[at].within, audited.answers[at].verdict
                figure = f'<mark class="{verdict}">{escape(passage.text[start:end])}</mark>'
                parts += (escape(passage.text[position:start]), f'<a href="#f{number}-{at}">{figure}</a>')
                position = end
            notes = (
                _note(f"f{number}-{at}", audited.claims[at].figure.text, audited.answers[at])
                for at in by_passage.get(index, ())
            )
            text = "".join(parts) + escape(passage.text[position:])
            yield f'<div class="passage"><p>{text}</p><div>{"".join(notes)}</div></div>'
    if troubled := [(link, state) for link, state in audited.links if state.verdict not in _QUIET]:
        yield "<h3>Citations that need a look</h3><ul>"
        yield from (
            f"<li>{_verdict(state.verdict)} {_link(link.url)} {escape(state.detail)}</li>"
            for link, state in troubled
        )
        yield "</ul>"


def _note(name: str, figure: str, answer: Answer) -> str:
    words = f"{_verdict(answer.verdict)} <b>{escape(figure)}</b>: {escape(answer.detail)}"
    source = f"<br>{_link(answer.url)}" if answer.url else ""
    excerpt = _excerpt(answer.excerpt) if answer.excerpt else ""
    return f'<div class="note" id="{name}"><p>{words}{source}</p>{excerpt}</div>'


def _verdict(verdict: str) -> str:
    return f'<mark class="{verdict}">{verdict}</mark>'


def _link(url: str) -> str:
    """A citation's address starts with http or https."""
    return f'<a href="{escape(url)}" rel="noreferrer">{escape(url)}</a>'


def _excerpt(excerpt: Excerpt) -> str:
    rows = [[escape(text) for text in row] for row in excerpt.rows]
    row, column = excerpt.marked
    rows[row][column] = f"<mark>{rows[row][column]}</mark>"
    if len(rows) == 1:
        return f"<blockquote>{''.join(rows[0])}</blockquote>"
    head = "".join(f'<th scope="col">{each}</th>' for each in rows[0])
    body = (
        f'<tr><th scope="row">{label}</th><td>{"</td><td>".join(cells)}</td></tr>'
        for label, *cells in rows[1:]
    )
    caption = f"<caption>{escape(excerpt.title)}</caption>" * bool(excerpt.title)
    return f"<table>{caption}<tr>{head}</tr>{''.join(body)}</table>"
