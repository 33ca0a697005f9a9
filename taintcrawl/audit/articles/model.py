"""What the readers of the three markups make of an article."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from html import unescape

from taintcrawl.directives.markup import Span
from taintcrawl.quantities.dates import parse_date

_PIECE = re.compile(r"\s+|&#?\w{1,10};|[^\s&]+|&")
_WEB_ADDRESS = re.compile(r"(?i)(?:https?:)?//[^\s/]")


@dataclass(frozen=True, slots=True)
class Citation:
    url: str  # empty for a book or a note
    span: Span  # of the address in the article's source
    archive_url: str = ""
    accessed: date | None = None


def citation_of(written: str, start: int, archive_url: str = "", accessed: str = "") -> Citation:
    """Only a web address counts as one."""

    def address(text: str) -> str:
        text = re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), text.strip())
        return "https:" * text.startswith("//") + text if _WEB_ADDRESS.match(text) else ""

    day = None
    with suppress(ValueError):
        day = parse_date(accessed).date() if accessed else None
    start += len(written) - len(written.lstrip())
    return Citation(address(written), (start, start + len(written.strip())), address(archive_url), day)


@dataclass(slots=True)
class Passage:
    """A paragraph, a list item, a table's cell or an infobox's field, as a reader sees it."""

    text: str = ""
    spans: list[Span] = field(default_factory=list)  # where each character stands in the source
    marks: list[tuple[int, Citation | str]] = field(default_factory=list)  # each a citation or a note's name
    headings: tuple[str, ...] = ()  # from the nearest
    labels: tuple[str, ...] = ()  # of its field, or of its row and column
    fallbacks: Sequence[Sequence["Passage"]] = ()  # whose citations are its own if it has none, by preference
    dated_by: "Passage | None" = None  # an infobox's field that gives its period
    is_infobox: bool = False
    rank: int = 0  # of a heading

    def span_of(self, start: int, end: int) -> Span:
        return self.spans[start][0], self.spans[end - 1][1]


@dataclass(slots=True)
class Article:
    title: str
    passages: list[Passage]
    citations: list[Citation]  # each once, in order
    notes: dict[str, list[Citation]]  # by the name of a footnote or a <ref>

    def cited(self, marks: Iterable[tuple[int, Citation | str]]) -> list[Citation]:
        found = (self.notes.get(each, []) if isinstance(each, str) else [each] for _, each in marks)
        return list(dict.fromkeys(citation for each in found for citation in each))


class ArticleBuilder:
    def __init__(self, source: str, title: str) -> None:
        self.source, self.title = source, title
        self.passages: list[Passage] = []
        self._citations: dict[Citation, None] = {}
        self._notes: dict[str, list[Citation]] = {}
        self._headings: list[tuple[int, str]] = []
        self._parts: list[str] = []
        self._open = Passage()
        self._is_joined = False

    def write(self, start: int, end: int) -> None:
        """Text of the source, with its entities and white space."""
        for piece in _PIECE.finditer(self.source, start, end):
            if piece[0].isspace() and piece[0] not in "\xa0\u202f\u2009":
                self.insert(" ", piece.span())
            elif piece[0][0] == "&":
                self.insert(unescape(piece[0]), piece.span())
            else:
                self._parts.append(piece[0])
                self._open.spans += ((at, at + 1) for at in range(*piece.span()))

    def insert(self, text: str, span: Span) -> None:
        """Text that the markup at `span` stands for."""
        if text and not (text == " " and (not self._parts or self._parts[-1][-1] == " ")):
            self._parts.append(text)
            self._open.spans += [span] * len(text)

    def cite(self, mark: Citation | str) -> None:
        self._open.marks.append((len(self._open.spans), mark))
        if isinstance(mark, Citation) and mark.url:
            self._citations[mark] = None

    def define(self, name: str, passage: Passage) -> None:
        """A note without a link still is its sentence's citation."""
        links = [each for _, each in passage.marks if isinstance(each, Citation)]
        self._notes.setdefault(name, links or [Citation("", (0, 0))])

    def end(self) -> None:
        """Of a paragraph. Within a cell, a field or a note it is only a space."""
        if self._is_joined:
            return self.insert(". " if self._parts and self._parts[-1][-1].isalnum() else " ", (0, 0))
        if (passage := self._close()).text or passage.marks:
            self.passages.append(passage)
        return None

    def _close(self) -> Passage:
        passage, self._open = self._open, Passage()
        passage.text, self._parts = "".join(self._parts).rstrip(), []
        passage.headings = tuple(text for _, text in reversed(self._headings))
        return passage

    @contextmanager
    def apart(self) -> Iterator[Passage]:
        """Collects one passage, which is no part of the article until the caller adds it."""
        outer = self._open, self._parts, self._is_joined
        self._open, self._parts, self._is_joined = Passage(), [], True
        yield self._open
        self._close()
        self._open, self._parts, self._is_joined = outer

    def add_heading(self, rank: int, passage: Passage) -> None:
        self.end()
        if rank == 1 and not any(each.rank == 1 for each in self.passages):
            self.title = passage.text
        passage.rank = rank
        self.passages.append(passage)
        self._headings = [*(each for each in self._headings if each[0] < rank), (rank, passage.text)]

    def add_table(
        self, rows: Sequence[Sequence[Passage]], header_rows: int, captions: Sequence[Passage]
    ) -> None:
        """A cell that spans columns stands once for each."""
        self.end()
        self.passages += captions
        for number, row in enumerate(rows):
            stub = next((each.text for each in row if re.search(r"[^\W\d]|^\d{4}$", each.text)), "")
            for at, cell in enumerate(row):
                above = [each[at] for each in rows[: min(header_rows, number)] if at < len(each)]
                if at and cell is row[at - 1]:
                    continue
                cell.labels = tuple(
                    each for each in (stub, *(head.text for head in above)) if each != cell.text
                )
                cell.headings = (*(each.text for each in captions), *cell.headings)
                cell.fallbacks = (row, captions, above)
                cell.rank = 7 * (number < header_rows)
                self.passages.append(cell)

    def finish(self) -> Article:
        self.end()
        return Article(
            self.title, self.passages, sorted(self._citations, key=lambda each: each.span), self._notes
        )
