"""Compiling a stranger's regex within a bound."""

import re
from functools import lru_cache

import regex

from taintcrawl.errors import TaintcrawlError

MAX_SELECTOR_CHARACTERS = 10_000
_MAX_UNROLLED = 100_000
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]|\{(\d*)(?:,\d*)?\}|.", re.DOTALL)
# Under these, brackets and counts are not where they seem to be.
_OTHER_SYNTAX = re.compile(r"\(\?(?:#|[\w-]*(?:x|V1))|\[:(?!\^?\w+:\])")


class SelectorError(TaintcrawlError):
    """A selector or stylesheet does not compile, or cannot run."""


@lru_cache(maxsize=512)
def compile_regex(text: str) -> regex.Pattern[str]:
    check_length(text)
    if _unrolled_size(text) > _MAX_UNROLLED:
        raise SelectorError(
            f"the regex {text!r} repeats too much: its counts multiply to over {_MAX_UNROLLED:,}"
        )
    try:
        return regex.compile(text, cache_pattern=False)
    except RecursionError:
        raise SelectorError(f"the regex {text[:60]!r}… is nested too deeply") from None
    except (regex.error, ValueError, OverflowError, KeyError, AttributeError, RuntimeError) as error:
        raise SelectorError(f"the regex {text!r} does not compile: {error}") from None


def check_length(text: str) -> None:
    if len(text) > MAX_SELECTOR_CHARACTERS:
        raise SelectorError(
            f"a selector may be {MAX_SELECTOR_CHARACTERS:,} characters long; this has {len(text):,}"
        )


def _unrolled_size(text: str) -> int:
    """The regex module compiles `x{n}` as n copies of `x` and `x+` as two, so nested repeats multiply."""
    if _OTHER_SYNTAX.search(text):
        return _size_if_all_nested(text)
    groups = [0]
    last = 0
    for token in _TOKEN.finditer(text):
        if token[0] == "(":
            groups.append(0)
            last = 0
        elif token[0] == ")" and len(groups) > 1:
            last = groups.pop()
            groups[-1] += last
        elif token[0] == "+" or token[1] is not None:
            copies = 1 if token[0] == "+" else int(token[1].lstrip("0")[:12] or 0)
            groups[-1] += last * copies
            last += last * copies
        else:
            last = 1
            groups[-1] += 1
        if groups[-1] > _MAX_UNROLLED:
            break
    return sum(groups)


def _size_if_all_nested(text: str) -> int:
    size = len(text)
    for written in re.findall(r"\{((?:\d|\s|#[^\n]*+)++)", text):
        digits = re.sub(r"\s|#[^\n]*", "", written)
        size *= int(digits.lstrip("0")[:12] or 0) + 1
    doublings: int = 2 ** len(re.findall(r"\)(?:\s|#[^\n]*+)*+\+", text))
    return size * doublings
