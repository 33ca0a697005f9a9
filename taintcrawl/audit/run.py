"""One audit: the articles are read, each source is fetched once, and each figure is put to its sources."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TypeVar
from urllib.parse import urldefrag

from scrapy.signals import item_scraped

from taintcrawl.audit.answers import Question, answer_all, best_of
from taintcrawl.audit.articles.model import Article, Citation
from taintcrawl.audit.claims import Claim, read_claims
from taintcrawl.audit.findings import Answer, CitationVerdict, FigureVerdict, LinkState
from taintcrawl.audit.links import failed_link, link_state
from taintcrawl.checking.model import CheckFailedError
from taintcrawl.checking.state import Hop
from taintcrawl.config import Config
from taintcrawl.destinations import Destination, PageText
from taintcrawl.directives.model import Directive
from taintcrawl.documents.error_pages import recognise_error_page
from taintcrawl.documents.urls import resolve_url
from taintcrawl.errors import LimitError, TaintcrawlError
from taintcrawl.items import CheckItem
from taintcrawl.sandbox.pool import Sandbox
from taintcrawl.services.trial import check_scratch
from taintcrawl.store.database import Database
from taintcrawl.store.directives import replace_directives
from taintcrawl.store.offline import with_sandbox
from taintcrawl.store.sql import batches

T = TypeVar("T")
Progress = Callable[[str, int, int], None]  # what is being done, how many are, and how many there are

LARGEST_ARTICLE = 2_500_000  # characters, which is more than MediaWiki saves
_QUESTIONS_AT_ONCE = 50
_JOBS_AT_ONCE = 4
_NO_RESULT = LinkState(CitationVerdict.UNCHECKED, "the run ended before it was fetched")


@dataclass(slots=True)
class Audited:
    """One article. With a `fault` it could not be read."""

    title: str
    page: PageText | None = None
    article: Article | None = None
    claims: list[Claim] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)  # one for each claim
    links: list[tuple[Citation, LinkState]] = field(default_factory=list)
    fault: str = ""


class Audit:
    def __init__(
        self, scratch: Database, config: Config, progress: Progress, *, is_wiki: bool = False
    ) -> None:
        """`scratch` is from Database.scratch(). A wiki's links are strangers', and get no secrets."""
        self._scratch, self._config, self._progress, self._is_wiki = scratch, config, progress, is_wiki
        self._states: dict[str, LinkState] = {}
        self._hops: dict[str, Hop] = {}

    def run(self, destination: Destination) -> list[Audited]:
        audited = self._in_workers(
            "Reading articles", [self._reader(destination, each) for each in destination.titles()]
        )
        citations = [citation for each in audited if each.article for citation in each.article.citations]
        self._fetch({_address(each.url) for each in citations})
        self._fetch(
            {_address(each.archive_url) for each in citations if self._is_dead(each) and each.archive_url}
        )
        for each in audited:
            each.links = [
                (link, self._state_of(link)) for link in (each.article.citations if each.article else ())
            ]
        self._answer(audited)
        return audited

    def _in_workers(self, what: str, jobs: Sequence[Callable[[Sandbox], Awaitable[T]]]) -> list[T]:
        async def work(sandbox: Sandbox) -> list[T]:
            room, done = asyncio.Semaphore(_JOBS_AT_ONCE), []

            async def one(job: Callable[[Sandbox], Awaitable[T]]) -> T:
                async with room:
                    result = await job(sandbox)
                done.append(job)
                self._progress(what, len(done), len(jobs))
                return result

            return await asyncio.gather(*map(one, jobs))

        return with_sandbox(self._scratch, self._config, work) if jobs else []

    def _reader(self, destination: Destination, title: str) -> Callable[[Sandbox], Awaitable[Audited]]:
        async def read(sandbox: Sandbox) -> Audited:
            try:
                page = destination.read(title)
                if len(page.text) > LARGEST_ARTICLE:
                    raise LimitError(f"it has more than {LARGEST_ARTICLE:,} characters")
                return Audited(page.title, page, *await sandbox.run(read_claims, [], page))
            except CheckFailedError as error:
                return Audited(title, fault=error.detail)
            except (TaintcrawlError, OSError) as error:
                return Audited(title, fault=str(error))

        return read

    def _fetch(self, addresses: Collection[str]) -> None:
        wanted: dict[str, list[Directive]] = {}
        for url in sorted(set(addresses) - self._states.keys()):
            if address := resolve_url(url):
                wanted[url] = [Directive(address, digest_bytes=True)]
            self._states[url] = (
                _NO_RESULT if address else LinkState(CitationVerdict.UNCHECKED, "it is no valid address")
            )
        if not wanted:
            return
        with self._scratch.write() as connection:
            replace_directives(connection, {url: wanted.get(url, []) for url in self._states}, time.time())
        fetched: dict[str, Hop | None] = {}

        def take(item: CheckItem) -> None:
            assert item.checker
            check = item.checker.check
            fetched[check.stored.page] = None if check.failure else check.hops[-1]
            if check.failure:
                self._states[check.stored.page] = failed_link(check.failure)
            self._progress("Fetching sources", len(fetched), len(wanted))

        check_scratch(
            self._scratch, self._config, {item_scraped: take}, once=True, is_from_wiki=self._is_wiki
        )
        self._in_workers(
            "Looking at sources", [self._looker(url, hop) for url, hop in fetched.items() if hop]
        )

    def _looker(self, url: str, hop: Hop) -> Callable[[Sandbox], Awaitable[None]]:
        async def look(sandbox: Sandbox) -> None:
            error_page = None
            with suppress(CheckFailedError):  # it answers, and its figures will say that it cannot be read
                error_page = await sandbox.run(recognise_error_page, [hop])
            self._states[url] = state = link_state(resolve_url(url) or url, hop, error_page)
            if state.verdict in (CitationVerdict.OK, CitationVerdict.MOVED):
                self._hops[url] = hop

        return look

    def _is_dead(self, citation: Citation) -> bool:
        return self._states[_address(citation.url)].verdict is CitationVerdict.DEAD

    def _source_of(self, citation: Citation) -> str:
        """The address that is read for it: its own, or that of the archived copy of a dead one."""
        is_archived = citation.archive_url and self._is_dead(citation)
        return _address(citation.archive_url if is_archived else citation.url)

    def _state_of(self, citation: Citation) -> LinkState:
        state = self._states[_address(citation.url)]
        if (source := self._source_of(citation)) != _address(citation.url):
            copy = (
                "is read in its place"
                if source in self._hops
                else f"fails too: {self._states[source].detail}"
            )
            return state._replace(detail=f"{state.detail}; its archived copy {copy}")
        fragment = urldefrag(citation.url).fragment
        return (
            state._replace(moved_to=f"{state.moved_to}#{fragment}") if state.moved_to and fragment else state
        )

    def _answer(self, audited: Iterable[Audited]) -> None:
        asked: dict[str, list[tuple[Question, list[Answer], int]]] = defaultdict(list)
        collected: list[tuple[Audited, list[Answer]]] = []
        for each in audited:
            for claim in each.claims:
                answers = [self._without_reading(citation) for citation in claim.citations]
                collected.append((each, answers))
                for at, citation in enumerate(claim.citations):
                    if citation.url and (source := self._source_of(citation)) in self._hops:
                        asked[source].append((_question(each, claim, citation), answers, at))
        self._in_workers("Finding figures", [self._asker(url, questions) for url, questions in asked.items()])
        for each, answers in collected:
            each.answers.append(best_of(answers or [Answer(FigureVerdict.UNCONFIRMED, "it has no citation")]))

    def _without_reading(self, citation: Citation) -> Answer:
        if not citation.url:
            return Answer(FigureVerdict.UNCONFIRMED, "its citation has no web address")
        state = self._state_of(citation)
        return Answer(
            FigureVerdict.UNCONFIRMED, f"its source is {state.verdict}: {state.detail}", citation.url
        )

    def _asker(
        self, url: str, asked: list[tuple[Question, list[Answer], int]]
    ) -> Callable[[Sandbox], Awaitable[None]]:
        async def ask(sandbox: Sandbox) -> None:
            address = self._states[url].moved_to or resolve_url(url)
            try:
                for batch in batches(asked, _QUESTIONS_AT_ONCE):
                    found = await sandbox.run(
                        answer_all, [self._hops[url]], address, [each[0] for each in batch]
                    )
                    for (_, answers, at), answer in zip(batch, found, strict=True):
                        answers[at] = replace(answer, url=url)
            except CheckFailedError as error:
                for _, answers, at in asked:
                    answers[at] = Answer(
                        FigureVerdict.UNCONFIRMED, f"its source cannot be read: {error.detail}", url
                    )

        return ask


def _address(url: str) -> str:
    return url.partition("#")[0]


def _question(audited: Audited, claim: Claim, citation: Citation) -> Question:
    assert audited.page
    text, markup = audited.page.text, audited.page.markup
    period = claim.periods[0] if len(claim.periods) == 1 else None
    digits, dating = (
        " ".join(markup.plain(text[slice(*each)]).split()) for each in (claim.digits, period or (0, 0))
    )
    return Question(claim.figure, claim.is_present, citation.accessed, digits, dating)
