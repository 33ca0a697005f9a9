"""The arguments of a directive written in braces: {{EXTRACT:…}} or {{Extract|…}}."""

import re
from collections.abc import Iterator

from taintcrawl.directives.kept import KeptRegexes, kept_warning
from taintcrawl.directives.names import (
    FIRST_NAMES,
    SELECTING,
    is_argument,
    refuse_misspelt,
    unknown_name_warning,
)
from taintcrawl.directives.wikitext import INERT_START, KEYWORD_FLAGS, Argument, MalformedError, Wikitext

OPENING = (
    r"\{\{\s*+(?:(?P<function>taint|extract)\s*+:"
    r"|(?<!\{\{\{)(?:template\s*+:\s*+)?(?P<call>taint|extract)\s*+\|)"
)
URL_START = re.compile(r"(?!(?:xpath|css|regex|json|latest|fixed):)[a-z][a-z0-9+.-]{0,30}://", KEYWORD_FLAGS)
_MAGIC_WORD = r"\{\{[!=]\}\}"
_BRACES = re.compile(
    rf"{INERT_START}|(?P<opening>{OPENING})|{_MAGIC_WORD}|\\(?!{_MAGIC_WORD})[\\{{}}]"
    r"|(?<!\{)\{\d*+,?\d*+\}|(?P<left>\{)|(?P<right>\}+)",
    KEYWORD_FLAGS,
)
_ESCAPE = re.compile(rf"{INERT_START}|(?P<magic>{_MAGIC_WORD})|<nowiki\s*/>", KEYWORD_FLAGS)
_LITERAL = "\x7f"  # stands for a character that has no say in where an argument ends
_SPACE = re.compile(r"\s*")
_NAME = re.compile(r"([A-Za-z][A-Za-z_ -]{0,20}?)(\d{0,4})\s*+=")
_NAMED_SOURCE = re.compile(r"(?:^|\|)\s*+src\s*+=", KEYWORD_FLAGS)
_EARLY_URL = re.compile(r"(?:^|\|)\s*+(?:<nowiki>)?https?://", KEYWORD_FLAGS)
_PATH_START = re.compile(
    r"\s*(?:(?:latest|fixed):\s*)?"
    r"(?:xpath:|css:|json:|(?:\(\s*)*+\.{0,2}/|(?:string|normalize-space|concat|substring[a-z-]*|translate)\()",
    KEYWORD_FLAGS,
)
_JSON_START = re.compile(r"""\{\s*"|\[\s*[{"\d[]""")
_PATH_TOKEN = re.compile(r""""[^"]*"|'[^']*'|`[^`]*`|[][(){}|]""")
_REGEX_TOKEN = re.compile(r"""\\.|\[\^?\]?(?:\\.|[^]\\])*+\]?|[()|]|(?<!\w)["']""", re.DOTALL)
# In a regex a quote is often just a character, so it never hides a named argument. Later names do not
# count, as they would split regexes that are whole today.
_NEXT_NAMED = rf"\|\s*+(?:{'|'.join(FIRST_NAMES)})\d*+\s*+="
_QUOTED = re.compile(
    rf"""(["'])(?:\\.|\[[^][|]*+\]|(?!\1|{_NEXT_NAMED})[^[])*+\1(?!\w)""",
    re.DOTALL | re.IGNORECASE,
)
_WIKI_TOKEN = re.compile(r"\{\{|\}\}|\[\[|\]\]|\|")


def find_closing(page: Wikitext, start: int) -> tuple[int | None, int]:
    """Where the closing braces of the body at `start` stand, if anywhere, and how far the search went."""
    depth = 0
    first_pair = None
    nested_template = False
    position = start
    while token := _BRACES.search(page.text, position):
        if token["opening"]:
            return first_pair, token.start()
        position = token.end()
        if token[0].startswith("<"):
            position = page.inert_end(token)
        elif token["left"]:
            depth += 1
            nested_template = nested_template or page.text.startswith("{", position)
        elif run := len(token["right"] or ""):
            if run >= 2 and run > depth:
                closing = token.start() + min(depth, run - 2)
                return closing, closing
            # A regex may open braces that it never closes.
            if run >= 2 and first_pair is None and not nested_template:
                first_pair = position - 2
            depth = max(0, depth - run)
    return first_pair, len(page.text)


def names_a_source(body: str) -> bool:
    """Whether a call of Template:Extract or Template:Taint is ours rather than a wiki's own template."""
    return bool(_NAMED_SOURCE.search(body) or _EARLY_URL.search(body))


def split_arguments(
    body: str, offset: int, *, template_call: bool, kept: KeptRegexes = ()
) -> Iterator[Argument]:
    """Split at each pipe that is neither escaped nor within a selector's brackets or quotes."""
    mask = _mask(body)
    starts_with_selector = bool(_NAMED_SOURCE.search(mask))
    start = 0
    while start <= len(mask):
        first = start == 0
        start = _skip_space(mask, start)
        place = offset + start
        name, number, warning = None, 1, None
        if named := _NAME.match(mask, start):
            word = named[1].lower().rstrip()
            known = is_argument(word, named[2], mask[named.end() : _end_of_plain(mask, named.end())])
            if known and kept and (regex := _regex_at(body, mask, start)) in kept:
                warning = kept_warning(regex)
            elif known or (template_call and word == "value"):
                name, number = word, int(named[2] or 1)
                start = _skip_space(mask, named.end())
            else:
                refuse_misspelt(word, mask[named.end() : named.end() + 40].strip(), place)
                warning = unknown_name_warning(word, _regex_at(body, mask, named.end()).strip())
        if name == "value":
            end = _end_of_wikitext(mask, start)
            yield Argument(name, body[named.end() if named else start : end].strip(), place)
            start = end + 1
            continue
        plain = name not in SELECTING if name else URL_START.match(mask, start)
        if name == "post" and _JSON_START.match(mask, start):
            end = _end_of_path(mask, start)
        elif plain or (first and not name and not starts_with_selector):
            end = _end_of_plain(mask, start)
            if "{{" in mask[start:end] and name != "stylesheet":
                raise MalformedError("templates and parameters are not expanded inside a directive", place)
        else:
            end = (_end_of_path if _PATH_START.match(mask, start) else _end_of_regex)(mask, start)
        value = _unescape(body[start : start + len(mask[start:end].rstrip())])
        # Wiki editors leave a template's unused fields blank.
        if value or not template_call:
            yield Argument(name, value, place, number, warning)
        start = end + 1


def _regex_at(body: str, mask: str, start: int) -> str:
    return _unescape(body[start : start + len(mask[start : _end_of_regex(mask, start)].rstrip())])


def _skip_space(mask: str, start: int) -> int:
    space = _SPACE.match(mask, start)
    return space.end() if space else start


def _escapes(text: str) -> Iterator[tuple[int, int, str | None]]:
    """Each escape's span and the text that it stands for, which is None for a comment."""
    page = Wikitext(text)
    position = 0
    while match := _ESCAPE.search(text, position):
        position = match.end()
        if match["magic"]:
            yield match.start(), position, "|" if "!" in match[0] else "="
        elif match[0].endswith("/>"):
            yield match.start(), position, ""
        elif not match["inert"]:
            position = page.inert_end(match)
            yield match.start(), position, None
        elif match["inert"].lower() == "nowiki" and (position := page.inert_end(match)) > match.end():
            yield match.start(), position, text[match.end() : text.rindex("<", 0, position)]


def _mask(body: str) -> str:
    """A text as long as `body`, with its escapes and comments blanked out."""
    parts = []
    position = 0
    for start, end, meaning in _escapes(body):
        parts += [body[position:start], (" " if meaning is None else _LITERAL) * (end - start)]
        position = end
    return "".join(parts) + body[position:]


def _unescape(written: str) -> str:
    parts = []
    position = 0
    for start, end, meaning in _escapes(written):
        parts += [written[position:start], meaning or ""]
        position = end
    return "".join(parts) + written[position:]


def _end_of_plain(mask: str, start: int) -> int:
    end = mask.find("|", start)
    return len(mask) if end < 0 else end


def _end_of_wikitext(mask: str, start: int) -> int:
    return _first_bare_pipe(_WIKI_TOKEN.finditer(mask, start), len(mask))


def _end_of_path(mask: str, start: int) -> int:
    return _first_bare_pipe(_PATH_TOKEN.finditer(mask, start), len(mask))


def _first_bare_pipe(tokens: Iterator[re.Match[str]], otherwise: int) -> int:
    depth = 0
    for token in tokens:
        if token[0] == "|" and depth <= 0:
            return token.start()
        depth += (token[0][0] in "([{") - (token[0][0] in ")]}")
    return otherwise


def _end_of_regex(mask: str, start: int) -> int:
    depth = 0
    while token := _REGEX_TOKEN.search(mask, start):
        start = token.end()
        if depth <= 0 and token[0] == "|":
            return token.start()
        if depth <= 0 and token[0] in "\"'" and (quoted := _QUOTED.match(mask, token.start())):
            start = quoted.end()
        depth += (token[0] == "(") - (token[0] == ")")
    return len(mask)
