"""The names of a directive's arguments."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from taintcrawl.directives.views import OPTIONS
from taintcrawl.directives.wikitext import MalformedError, quote
from taintcrawl.steps import KINDS

MAX_ARGUMENTS = 1000
STEPS = tuple(KINDS)
REPEATABLE = (*STEPS, "extract", "include", "exclude", "ignore", "row", "column", "tag", "keyword", "keep")
SINGLE = (
    *("src", "dst", "stylesheet", "template", "message", "name", "scope", "digest", "date", "every"),
    *("expect", "count", "max-change", "render", "item", "property", "table", "file"),
    *("only", "above", "below"),
    *("key", "decimal"),
    *OPTIONS,
)
LABELS = frozenset({"row", "column", "table"})  # together they name a cell
_PLAIN_STEPS = {name for name, kind in KINDS.items() if not kind.is_selector}
SELECTING = frozenset((*REPEATABLE, "scope", "date", "expect")) - LABELS - _PLAIN_STEPS - {"tag"}
REGEXES = ("include", "exclude", "keyword", "keep")
SELECTOR_KINDS = ("xpath", "regex", "css", "json")
# The names of the first release, which never grow: what only resembles a later name was a valid regex then.
FIRST_NAMES = (
    *("follow", "extract", "include", "exclude", "ignore", "src", "dst", "stylesheet", "template", "message"),
    *("name", "scope", "digest", "date", "every", "expect", "count", "max-change", "render", "item"),
    "property",
)
_OPENING = re.compile(r"\{\{\s*([A-Za-z]{4,9})\s*(?::|\|\s*(?:src\s*=\s*)?https?://)")
_KINDS = ("extract", "taint", "figure")
_REGEX_SYNTAX = re.compile(r"[\\(\[]|\.[*+]")


def nearest_name(word: str, names: Iterable[str]) -> str | None:
    """The name of which `word` is probably a slip of the keyboard."""
    from rapidfuzz.distance import OSA

    close = [
        (distance, name)
        for name in names
        if (distance := OSA.distance(word, name)) <= (2 if len(name) > 6 else 1)
        # rate= and mount= are words in their own right, not slips for date= and count=.
        and (len(name) > 5 or word[:1] == name[0] or sorted(word) == sorted(name))
    ]
    return min(close)[1] if close else None


def misspelt_directives(text: str) -> Iterator[str]:
    """A warning for each of the first few calls that look meant as a directive, but are only text."""
    slips = (each for each in _OPENING.finditer(text) if each[1].lower() not in _KINDS)
    for slip, meant in islice(
        ((each, name) for each in slips if (name := nearest_name(each[1].lower(), _KINDS))), 10
    ):
        line = text.count("\n", 0, slip.start()) + 1
        yield f"line {line}: {slip[1]} is no directive, so nothing is watched: did you mean {meant.upper()}?"


def refuse_misspelt(word: str, value: str, offset: int) -> None:
    """An unknown `word=value` is a regex, unless it looks meant as a named argument."""
    if word in (*SELECTOR_KINDS, "selector"):
        meant: str | None = "extract"
    elif word in ("url", "source") and value.startswith(("http://", "https://")):
        meant = "src"
    else:
        meant = nearest_name(word, FIRST_NAMES)
    if meant:
        raise MalformedError(
            f"unknown argument '{word}': did you mean '{meant}'? If this is a regex, start it with regex:",
            offset,
        )


def is_argument(word: str, number: str, value: str) -> bool:
    """Whether `word=value` is a named argument. `scale=(\\d+)` was a regex before there was a `scale`."""
    if word in OPTIONS and _REGEX_SYNTAX.search(value):
        return False
    return word in REPEATABLE or (word in SINGLE and not number)


def unknown_name_warning(word: str, value: str) -> str | None:
    """What to tell the author of an unknown `word=value` that is read as a regex, if anything."""
    meant = None if word in OPTIONS else nearest_name(word, (*REPEATABLE, *SINGLE))
    if not meant and (" " in word or _REGEX_SYNTAX.search(value)):
        return None
    guess = f": did you mean '{meant}'?" if meant else "."
    return (
        f"there is no argument '{word}', so {quote(f'{word}={value}')} is read as a regex{guess} "
        "If it is one, start it with regex:"
    )
