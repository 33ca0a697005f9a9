"""The triples of one document, as they are gathered."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from taintcrawl.catalogue.iris import as_iri
from taintcrawl.documents.text import collapse
from taintcrawl.store.sql import storable, url_key

MOST_TRIPLES = 100_000
Resource = NamedNode | BlankNode


class Graph:
    def __init__(self, url: str) -> None:
        self.url = url
        self.document = NamedNode(as_iri(url))
        self.triples: dict[Triple, None] = {}
        self._blanks = 0

    def blank(self) -> BlankNode:
        """Named after the document, so that no two graphs share one and the same body reads the same."""
        self._blanks += 1
        return BlankNode(f"b{url_key(self.url)[:16]}n{self._blanks}")

    def resource(self, reference: str, base: str | None = None) -> NamedNode | None:
        try:
            return (
                NamedNode(as_iri(urljoin(base or self.url, reference.strip()))) if reference.strip() else None
            )
        except ValueError:
            return None

    def add(self, subject: Resource, predicate: str, value: Resource | Literal | None) -> None:
        if value is not None and len(self.triples) < MOST_TRIPLES:
            with suppress(ValueError):  # the page has made up a name that is no IRI
                self.triples[Triple(subject, NamedNode(as_iri(predicate)), value)] = None

    def merge(self, parsed: Iterable[Any]) -> None:
        """Add a parser's statements, whatever graph they name. What precedes a syntax error is kept."""
        blanks: dict[BlankNode, BlankNode] = {}

        def own(term: Any) -> Any:
            if isinstance(term, BlankNode):
                return blanks.get(term) or blanks.setdefault(term, self.blank())
            if isinstance(term, NamedNode):
                return self.resource(_one_schema_org(term.value)) if ":" in term.value else None
            if isinstance(term, Literal):
                return literal(term.value, term.language, None if term.language else term.datatype.value)
            return None

        with suppress(SyntaxError, ValueError):
            for quad in parsed:
                if (subject := own(quad.subject)) is not None:
                    self.add(subject, _one_schema_org(quad.predicate.value), own(quad.object))


def _one_schema_org(iri: str) -> str:
    return re.sub(r"^https?://(?:www\.)?schema\.org/", "http://schema.org/", iri)


def literal(text: str | None, language: str | None = None, datatype: str | None = None) -> Literal | None:
    """None for an empty text. A malformed language or datatype costs only itself."""
    if not (text := storable(collapse(text or ""))):
        return None
    with suppress(ValueError):
        if datatype:
            return Literal(text, datatype=NamedNode(as_iri(datatype)))
        if language:
            return Literal(text, language=language.strip().replace("_", "-"))
    return Literal(text)
