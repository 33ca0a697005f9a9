"""Ranked search. Ranking costs as much as the results asked for, and facets as much as all the matches."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import Connection, select

from taintcrawl.catalogue.facets import STORED_FACETS, Exact, Tally
from taintcrawl.catalogue.store import search_index
from taintcrawl.catalogue.store.schema import documents, site_urls
from taintcrawl.catalogue.store.search_index import Phrase
from taintcrawl.catalogue.store.sites import find_site
from taintcrawl.catalogue.terms import (
    ADDRESS,
    EVERY_DOCUMENT,
    GAP,
    TELLING,
    address_words,
    given_name_first,
    in_field,
    plain_name,
    words_of,
)
from taintcrawl.errors import LimitError, TaintcrawlError
from taintcrawl.store.database import Database
from taintcrawl.store.sql import batches, rows_among

BLOCK = 100  # so many matches are ranked against each other
LONGEST_QUERY = 1000
MOST_RESULTS = 1_000_000
_EXACT = re.compile(
    rf'(?<!\S)(-|NOT\s+)?({"|".join(STORED_FACETS)})=("(?:[^"\\]|\\["\\bfnrt]|\\u[0-9a-f]{{4}})*")'
)
_ADDRESS = re.compile(r"https?://\S|www\.\w|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}/")
_PART = re.compile(r'(-|NOT\s+)?(?:([^\W\d][\w.-]*):(?!//))?(?:"([^"]*)"?|(\S+))')
_FIELDS = ("site", *STORED_FACETS, "title", "description", "date")
# After any other word, a colon and a space are punctuation, as in a pasted title.
_SPACED_FIELD = re.compile(rf"(?<![^\s-])({'|'.join(_FIELDS)}):(?:\s+|$)")
_TYPES = {"rss": "feed", "atom": "feed", "htm": "html"}
_COLUMNS = documents.c["id", "weights", "url", "title", "summary", "kind"]
_LISTED = (site_urls.c.key == documents.c.key) & site_urls.c.listed
_ROWS = select(*_COLUMNS, site_urls.c.site).join(site_urls, _LISTED)


@dataclass(frozen=True, slots=True)
class Result:
    url: str
    title: str
    summary: str
    type: str
    site: str


@dataclass(frozen=True, slots=True)
class Found:
    results: list[Result]
    facets: dict[str, dict[str, int]]
    counted: int  # how many documents match, if the facets were asked for
    more: bool  # there are matches after these results
    hint: str | None = None  # why nothing matches, where the query is the likely cause


@dataclass(frozen=True, slots=True)
class _Query:
    free: list[Phrase]  # wanted anywhere in the document
    others: list[Phrase]
    words: list[str]
    site: str | None
    rare_fields: list[str]
    exact: list[Exact]


def _parse(text: str) -> _Query:
    if len(text) > LONGEST_QUERY:
        raise LimitError(f"a search may be {LONGEST_QUERY:,} characters long")
    free: list[Phrase] = []
    others: list[Phrase] = []
    wanted, rare_fields, site = [], [], None
    exact = [
        Exact(name, json.loads(value, strict=False), bool(minus))
        for minus, name, value in _EXACT.findall(text)
    ]
    text = _SPACED_FIELD.sub(r"\1:", re.sub("[“”„]", '"', _EXACT.sub(" ", text)))
    for minus, name, quoted, bare in _PART.findall(text):
        if not name and bare == "AND":
            continue
        if not name and bare == "OR":
            raise TaintcrawlError('a search has no OR: search for each in turn, or write "OR" for the word')
        if not name and bare.endswith(":") and bare[:-1] in _FIELDS:
            raise TaintcrawlError(f"give a value after {bare}")
        if name.lower() == "site":
            if minus or site:
                raise TaintcrawlError("a search takes one site:NAME; to leave a site out, use -host:HOST")
            site = quoted or bare
        elif name.lower() == "url" or (not name and _ADDRESS.match(bare)):
            words = address_words(quoted or bare)
            # A pasted address is whole, and url: takes any part of one.
            terms = (*in_field(ADDRESS, words), *(() if name else (GAP,)))
            others += [Phrase(terms, bool(name) and bare.endswith("*"), bool(minus))] if words else []
            wanted += [] if minus else words
        elif words := words_of(quoted or bare):
            field = plain_name(re.sub(r"(?i)^(?:(?:dc|dcterms|egms)\.)?(?:date\.)?", "", name))
            field = {"author": "creator", "lang": "language", "tag": "subject"}.get(field, field)
            if field == "creator":
                words = words_of(given_name_first(quoted or bare))
            elif field == "type":
                words = [_TYPES.get(word, word) for word in words]
            elif field and field not in _FIELDS and not minus:
                rare_fields.append(field)
            phrase = Phrase(
                tuple(in_field(field, words) if field else words), bare.endswith("*"), bool(minus)
            )
            (others if field or minus else free).append(phrase)
            wanted += [] if minus else words
    if not (wanted or exact) and site is None:
        raise TaintcrawlError("give something to search for, such as: census creator:smith")
    return _Query(free, others, wanted, site, rare_fields, exact)


def facet_term(name: str, value: str) -> str:
    """What narrows a query to the documents that a facet's count is of."""
    return f"site:{value}" if name == "site" else f"{name}={json.dumps(value, ensure_ascii=False)}"


def search(database: Database, text: str, limit: int, offset: int = 0, *, with_facets: bool = True) -> Found:
    query = _parse(text)
    if offset + limit > MOST_RESULTS:
        raise LimitError(f"a search reaches only its first {MOST_RESULTS:,} results")
    with database.read() as connection:
        if query.site is not None:
            find_site(connection, query.site)
        if search_index.is_built(connection):
            return _search(connection, query, limit, offset, with_facets)
        if connection.scalar(select(documents.c.id).limit(1)) is None:
            return Found([], {}, 0, more=False, hint="The catalogue is empty until a site is crawled.")
    with database.write() as connection:
        search_index.ensure(connection)
    return search(database, text, limit, offset, with_facets=with_facets)


def _search(connection: Connection, query: _Query, limit: int, offset: int, with_facets: bool) -> Found:
    *_, widest = all_tiers = list(_tiers(query))
    tally = Tally(query.exact)
    if with_facets or query.exact:
        for batch in search_index.facet_columns(connection, widest, query.site):
            tally.add(*batch)
    # Whole blocks, so that the order does not depend on the page that is asked for.
    wanted = max(1, -(-(offset + limit) // BLOCK)) * BLOCK
    tiers: dict[int, int] = {}
    for tier, phrases in enumerate(all_tiers):
        if len(tiers) <= wanted:
            for number in search_index.newest(
                connection, phrases, query.site, None if query.exact else wanted + 1
            ):
                if not query.exact or number in tally.ids:
                    tiers.setdefault(number, tier)
    if not tiers:
        return Found([], {}, 0, more=False, hint=_hint(connection, query))
    ids = list(tiers)[:wanted]
    by_id = {row[0]: row for row in rows_among(connection, _ROWS, documents.c.id, ids)}
    # Each word's weight is cut out of the JSON, which is several times quicker than decoding it.
    weight = re.compile(f'"(?:{"|".join(query.words)})":(\\d+)')

    def rank(number: int) -> tuple[int, int]:
        return tiers[number], -sum(map(int, weight.findall(by_id[number][1])))

    ranked = [number for block in batches(ids, BLOCK) for number in sorted(block, key=rank)]
    shown = (by_id[number] for number in ranked[offset : offset + limit])
    results = [Result(row[2], row[3], row[4], row[5], query.site or row[6]) for row in shown]
    return Found(results, tally.commonest(), len(tally.ids), len(tiers) > offset + limit)


def _hint(connection: Connection, query: _Query) -> str | None:
    for field in query.rare_fields:
        if not search_index.newest(
            connection, [Phrase(tuple(in_field(field, [""])), is_prefix=True)], None, 1
        ):
            return f"No document has the field {field}; the usual ones are {', '.join(sorted(_FIELDS))}."
    return None


def _tiers(query: _Query) -> Iterator[list[Phrase]]:
    """The best matches have every word in the title; the next best, among their telling words."""
    whole = [*query.free, *query.others]
    if query.free:
        for field in ("title", TELLING):
            yield whole + [
                Phrase((term,), phrase.is_prefix)
                for phrase in query.free
                for term in in_field(field, list(phrase.terms))
            ]
    yield whole if query.words else [*whole, Phrase((EVERY_DOCUMENT,))]
