"""A user's TOML file: schemas to read, and an application profile that documents should keep to."""

import hashlib
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from sqlalchemy import Connection, select

from taintcrawl.catalogue.iris import PREFIXES
from taintcrawl.catalogue.schemas import BUILT_IN, Schema, properties_of
from taintcrawl.catalogue.store.schema import profiles
from taintcrawl.errors import NotFoundError, TaintcrawlError
from taintcrawl.selectors.patterns import SelectorError, compile_regex
from taintcrawl.store.sql import to_json, upsert

READING_RULES = 2  # raise it when documents read differently, and the next crawl reads them again
_IRI = re.compile(r"(?:https?://|urn:)[^\s<>\"{}|\\^`]+")


class Rule(Struct, frozen=True, forbid_unknown_fields=True):
    required: bool = False
    max: Annotated[int, Meta(ge=0)] | None = None
    pattern: str | None = None
    values: tuple[str, ...] = ()
    scheme: str | None = None


class Profile(Struct, frozen=True, forbid_unknown_fields=True):
    types: tuple[str, ...] = ("html",)
    schemas: dict[str, Schema] = {}
    properties: dict[str, Rule] = {}


@dataclass(frozen=True, slots=True)
class Vocabulary:
    schemas: dict[str, Schema]  # by prefix in lower case
    fingerprint: str


def vocabulary_of(added: Iterable[Profile]) -> Vocabulary:
    own = {prefix.lower(): schema for profile in added for prefix, schema in profile.schemas.items()}
    fingerprint = hashlib.sha256(to_json([READING_RULES, sorted(own.items())]).encode()).hexdigest()[:12]
    return Vocabulary(BUILT_IN | own, fingerprint)


def read_profile(text: str, label: str, others: Iterable[Profile] = ()) -> Profile:
    """Its rules may use the schemas of `others`."""
    try:
        profile = _convert(tomllib.loads(text))
        schemas = vocabulary_of([*others, profile]).schemas
        for prefix, schema in profile.schemas.items():
            if not re.fullmatch(r"[\w-]+", prefix) or not _IRI.fullmatch(schema.namespace):
                raise ValueError(f"[schemas.{prefix}] needs a one-word prefix, and a URL as its namespace")
            for parent in schema.refines.values():
                property_named(parent, schemas)
        for name, rule in profile.properties.items():
            property_named(name, schemas)
            compile_regex(rule.pattern or "")
        if unknown := set(profile.types) - {"html", "xml", "feed", "pdf"}:
            raise ValueError(f"types are html, xml, feed and pdf, not {min(unknown)!r}")
        if not (profile.schemas or profile.properties):
            raise ValueError('it has neither [schemas.PREFIX] nor [properties."DC.title"]')
    except (ValueError, SelectorError) as error:
        raise TaintcrawlError(f"{label}: {error}") from None
    return profile


def _convert(tables: object) -> Profile:
    try:
        return msgspec.convert(tables, Profile)
    except msgspec.ValidationError as error:
        hint = (
            '. A name with a dot goes in quotes: [properties."DC.title"]'
            if re.search(r"unknown field.*\$\.properties", str(error))
            else ""
        )
        raise ValueError(f"{error}{hint}") from None


def property_named(name: str, schemas: Mapping[str, Schema]) -> str:
    """`DC.title` as in a page, `schema:author` as in a query, or a whole IRI."""
    if _IRI.fullmatch(name):
        return name
    prefix, _, local = name.partition(":")
    if found := properties_of(name, schemas):
        return found[0]
    if local and prefix.lower() in PREFIXES:
        return PREFIXES[prefix.lower()] + local
    raise ValueError(f"the property {name!r} has no known prefix; declare one under [schemas.PREFIX]")


def stored_profiles(connection: Connection) -> dict[str, Profile]:
    rows = connection.execute(select(profiles).order_by(profiles.c.name))
    return {name: _convert(tomllib.loads(text)) for name, text in rows}


def stored_vocabulary(connection: Connection) -> Vocabulary:
    return vocabulary_of(stored_profiles(connection).values())


def save_profile(connection: Connection, name: str, text: str, label: str) -> None:
    others = {other: each for other, each in stored_profiles(connection).items() if other != name}
    own = {
        prefix.lower(): each for prefix, each in read_profile(text, label, others.values()).schemas.items()
    }
    for other, profile in others.items():
        for prefix, schema in profile.schemas.items():
            if own.get(prefix.lower(), schema) != schema:
                raise TaintcrawlError(f"{label}: the profile {other} defines the schema {prefix} differently")
    upsert(connection, profiles, [{"name": name, "text": text}])


def remove_profile(connection: Connection, name: str) -> None:
    if not connection.execute(profiles.delete().where(profiles.c.name == name)).rowcount:
        raise NotFoundError(f"there is no profile {name!r}; `taintcrawl site profile` lists them")
