"""Schemas: which properties a name such as `DC.date.issued` stands for."""

from collections.abc import Mapping

from msgspec import Struct

from taintcrawl.catalogue.iris import DC, DCTERMS, EGMS


class Schema(Struct, frozen=True, forbid_unknown_fields=True):
    namespace: str
    elements: tuple[str, ...] = ()  # gives their letter case; others are taken in lower case
    refines: dict[str, str] = {}  # a value of the key is one of this property too, such as "DC.subject"


# By element, the terms that refine it (DCMI Metadata Terms).
_REFINEMENTS = {
    "title": "alternative",
    "description": "abstract tableOfContents",
    "date": "available created dateAccepted dateCopyrighted dateSubmitted issued modified valid",
    "format": "extent medium",
    "identifier": "bibliographicCitation",
    "relation": "conformsTo hasFormat hasPart hasVersion isFormatOf isPartOf isReferencedBy isReplacedBy "
    "isRequiredBy isVersionOf references replaces requires",
    "coverage": "spatial temporal",
    "rights": "accessRights license",
} | dict.fromkeys(("creator", "subject", "publisher", "contributor", "type", "source", "language"), "")
_OTHER_TERMS = (
    "accrualMethod accrualPeriodicity accrualPolicy audience educationLevel instructionalMethod mediator "
    "provenance rightsHolder"
)
_PARENTS = {term: f"DC.{name}" for name, terms in _REFINEMENTS.items() for term in (name, *terms.split())}
_TERMS = {term.lower(): term for term in (*_PARENTS, *_OTHER_TERMS.split())}

BUILT_IN = {
    "dc": Schema(DC, tuple(_REFINEMENTS)),
    "dcterms": Schema(DCTERMS, tuple(_TERMS.values()), _PARENTS),
    "egms": Schema(EGMS, ("digitalSignature",), _PARENTS),
}
BUILT_IN["dct"], BUILT_IN["e-gms"] = BUILT_IN["dcterms"], BUILT_IN["egms"]


def properties_of(name: str, schemas: Mapping[str, Schema]) -> list[str]:
    """The property that a name stands for, then those that it refines. Empty if its prefix is unknown."""
    prefix, _, rest = name.strip().replace(":", ".").partition(".")
    schema = schemas.get(prefix.lower())
    if schema is None or not rest:
        return []
    spelling = {each.lower(): each for each in (*schema.refines, *schema.elements)}
    first, *refinements = rest.lower().split(".")
    element = spelling.get(first, first)
    found = [schema.namespace + element]
    if schema.namespace in (DC, DCTERMS):
        # Older pages write DC.date.issued, or DC.audience, for what is now a term of its own.
        term = _TERMS.get(refinements[-1] if refinements else first)
        if term and term not in _REFINEMENTS:
            found = [DCTERMS + term, *(found if refinements else ())]
            if not refinements and term in _PARENTS:
                found.append(DC + _PARENTS[term].removeprefix("DC."))
    elif refinements:
        whole = ".".join([element, *(spelling.get(each, each) for each in refinements)])
        found.insert(0, schema.namespace + spelling.get(rest.lower(), whole))
    if parent := schema.refines.get(element):
        # Without this prefix, so that schemas which refine each other come to an end.
        others = {key: each for key, each in schemas.items() if key != prefix.lower()}
        found += properties_of(parent, others | {"dc": BUILT_IN["dc"], prefix.lower(): _unrefined(schema)})
    return list(dict.fromkeys(found))


def _unrefined(schema: Schema) -> Schema:
    return Schema(schema.namespace, (*schema.refines, *schema.elements))
