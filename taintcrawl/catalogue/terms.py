"""Words and fields, made the same way for a document and for a query."""

import re
import unicodedata
from urllib.parse import unquote

LONGEST_WORD = 40
# Terms of the index that no word can be: `_` is never part of one.
EVERY_DOCUMENT = "_all"
GAP = "_"  # keeps a phrase from running from one value into the next
ADDRESS = "_at"  # the field of a document's own URL
TELLING = "_"  # the field of the words that say most about a document

# Scripts without spaces are indexed by character, and found as phrases.
_UNSPACED = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_SYNONYMS = {
    "title": "headline alternative",
    "creator": "author",
    "subject": "keywords keyword category tag about theme section articlesection",
    "description": "abstract summary",
    "publisher": "sitename",
    "language": "inlanguage locale lang",
    "date": "issued created modified datepublished datecreated datemodified publishedtime modifiedtime "
    "createdate modifydate",
}
_FIELDS = {synonym: field for field, synonyms in _SYNONYMS.items() for synonym in synonyms.split()}


def words_of(text: str) -> list[str]:
    """Without letter case or accents."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    return [word[:LONGEST_WORD] for word in _WORD.findall(text.casefold())]


def address_words(url: str) -> list[str]:
    return words_of(unquote(re.sub(r"^(?:https?://)?(?:www\.)?|#.*", "", url)))


def given_name_first(name: str) -> str:
    """Catalogues write "Smith, John" for John Smith."""
    family, _, given = name.partition(",")
    return name if "," in given else f"{given} {family}"


def plain_name(name: str) -> str:
    return "".join(words_of(name))[:LONGEST_WORD]


def field_of(name: str) -> str:
    """The field that a property belongs to, by its name without the namespace."""
    return _FIELDS.get(plain_name(name), plain_name(name))


def in_field(field: str, words: list[str]) -> list[str]:
    return [f"{field}_{word}" for word in words]
