"""A document's entry in the catalogue: its triples, and what a search needs of them. Runs in a worker."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from taintcrawl.catalogue.iris import RDF, XHTML, local_part
from taintcrawl.catalogue.outline import kind_of
from taintcrawl.catalogue.schemas import Schema
from taintcrawl.catalogue.scope import site_host
from taintcrawl.catalogue.store.documents import Description
from taintcrawl.catalogue.terms import (
    ADDRESS,
    EVERY_DOCUMENT,
    GAP,
    TELLING,
    address_words,
    field_of,
    given_name_first,
    in_field,
    plain_name,
    words_of,
)
from taintcrawl.documents.model import Document, Kind
from taintcrawl.documents.text import collapse, document_text

if TYPE_CHECKING:
    from taintcrawl.catalogue.metadata.graph import Graph

Fields = dict[str, list[str]]
WORDS_IN_ORDER = 12_000  # later words are found, but not as phrases
_MOST_FIELD_TERMS = 4000
_MOST_TERM_BYTES = 500_000  # PostgreSQL's limit is twice this
_MOST_WEIGHTS = 48
_MOST_FACET_VALUES = 500
_WEIGHTS = {"title": 20, "subject": 10, "creator": 8, "description": 6}
_NAMES = ("name", "label", "preflabel", "value", "fn")


def describe(document: Document, schemas: Mapping[str, Schema]) -> Description:
    from taintcrawl.catalogue.metadata.read import read_metadata

    graph = read_metadata(document, schemas)
    fields, text = _fields(graph), document.view(document_text)
    if document.kind is Kind.XML and "title" not in fields:
        title = next(document.tree.iter("{*}title"), None)
        fields["title"] = [] if title is None else [collapse("".join(title.itertext()))]
    own = {"type": [kind_of(document)], "host": [site_host(document.url)]}
    return summarise(fields, own, text, "".join(f"{triple} .\n" for triple in graph.triples), document.url)


def summarise(fields: Fields, own: Fields, text: str, triples: str, url: str = "") -> Description:
    """`own` holds the facets that come from the crawl, not from the metadata."""
    years = (re.search(r"\b(?:1[5-9]|20)\d\d\b", date) for date in fields.get("date", ()))
    facets = own | {
        "creator": fields.get("creator", []),
        "subject": [part.strip() for value in fields.get("subject", ()) for part in re.split("[;,]", value)],
        "publisher": fields.get("publisher", []),
        "language": [re.split("[-_]", value.lower())[0] for value in fields.get("language", ())],
        "year": [year[0] for year in years if year],
    }
    body = words_of(text)
    words = {ADDRESS: [address_words(url)]}  # first, as only so many terms are kept in order
    words |= {field: list(map(words_of, values)) for field, values in fields.items()}
    weights = _weights(words, body)
    for name in fields.get("creator", ()):
        if "," in name:
            words["creator"].append(words_of(given_name_first(name)))
    for field in (*own, "year"):
        words[field] = [*map(words_of, facets[field]), *words.get(field, ())]
    return Description(
        title=next(iter(fields.get("title", ())), "")[:500],
        summary=next(iter(fields.get("description", ())), collapse(text[:1000]))[:300],
        facets={
            name: _distinct(collapse(v[:100]) for v in values)
            for name, values in facets.items()
            if any(values)
        },
        weights=dict(weights.most_common(_MOST_WEIGHTS)),
        terms=_terms(words, [word for word, weight in weights.most_common(500) if weight > 2], body, fields),
        triples=triples,
    )


def _distinct(values: Iterable[str]) -> list[str]:
    spellings: dict[str, str] = {}
    for value in filter(None, values):
        spellings.setdefault(value.casefold(), value)
    return list(spellings.values())[:_MOST_FACET_VALUES]


def _fields(graph: "Graph") -> Fields:
    """Every value by its field, those about the document itself first. A person stands as their name."""
    from pyoxigraph import Literal, NamedNode

    triples = sorted(
        graph.triples, key=lambda t: (t.subject != graph.document, t.predicate.value != XHTML + "title")
    )
    names: dict[object, object] = {
        t.subject: t.object for t in reversed(triples) if plain_name(local_part(t.predicate.value)) in _NAMES
    }
    mentioned = {triple.object for triple in triples}
    fields: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for triple in triples:
        name, value = local_part(triple.predicate.value), names.get(triple.object, triple.object)
        if not isinstance(value, Literal | NamedNode):
            continue
        is_link = isinstance(value, NamedNode)
        text = local_part(value.value) if is_link and triple.predicate.value == RDF + "type" else value.value
        is_title = name == "name" and triple.subject not in mentioned
        for field in (field_of("title" if is_title else name), plain_name(name)):
            fields[field][text] = None
    return {field: list(values) for field, values in fields.items() if field}


def _weights(words: Mapping[str, list[list[str]]], body: list[str]) -> Counter[str]:
    """Repeating a word counts for less and less, and never for as much as the title."""
    weights = Counter({word: min(count, 2 + count.bit_length()) for word, count in Counter(body).items()})
    for field, weight in _WEIGHTS.items():
        for word in dict.fromkeys(word for value in words.get(field, ()) for word in value):
            weights[word] += weight
    if title := next(iter(words.get("title", ())), None):
        for word in dict.fromkeys(title):
            weights[word] += 12 // len(title)  # a short title is more about each of its words
    return weights


def _terms(words: Mapping[str, list[list[str]]], telling: list[str], body: list[str], stated: Fields) -> str:
    """Each field has terms of its own, so a word that is common elsewhere does not slow a search in it."""
    fielded: list[str] = []
    plain: dict[tuple[str, ...], None] = {}
    for field, values in words.items():
        for value in values:
            fielded += [*in_field(field, value), GAP]
            if field in stated:
                plain[(*value, GAP)] = None
    described = [word for value in plain for word in value]
    ordered = [*fielded[:_MOST_FIELD_TERMS], *described[:_MOST_FIELD_TERMS], *body[:WORDS_IN_ORDER]]
    rest = dict.fromkeys(
        [*fielded[_MOST_FIELD_TERMS:], *described[_MOST_FIELD_TERMS:], *body[WORDS_IN_ORDER:]]
    )
    terms = " ".join([EVERY_DOCUMENT, *in_field(TELLING, telling), *ordered, *rest]).encode()
    return (
        terms if len(terms) <= _MOST_TERM_BYTES else terms[:_MOST_TERM_BYTES].rpartition(b" ")[0]
    ).decode()
