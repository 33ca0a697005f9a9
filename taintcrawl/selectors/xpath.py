"""The tokens of an XPath 1.0 expression, and what can be read from them."""

import re
from collections.abc import Iterator
from functools import lru_cache

from lxml import etree

_FUNCTION_NAMES = """last position count id local-name namespace-uri name string concat starts-with contains
    substring substring-before substring-after string-length normalize-space translate boolean not true false
    lang number sum floor ceiling round re:test re:match re:replace"""
FUNCTIONS = frozenset(_FUNCTION_NAMES.split())
_TEXT_CALL = re.compile(r"(?:(?:string|number|normalize-space|translate|substring[a-z-]*)\(\s*)+")
_NODE_TYPES = frozenset({"text", "node", "comment", "processing-instruction"})
_NAME = r"[^\W\d][\w.-]*"
_TOKEN = re.compile(rf""""[^"]*"|'[^']*'|\d+(?:\.\d*)?|{_NAME}(?::(?:{_NAME}|\*))?|::|//|\.\.|\S""")
_BEFORE_OPERAND = frozenset({"", "@", "::", "(", "[", ",", "/", "//", "|", "+", "-", "=", "<", ">", "$"})


@lru_cache(maxsize=1024)
def compile_xpath(expression: str) -> etree.XPath:
    return etree.XPath(expression, namespaces={"re": "http://exslt.org/regular-expressions"})


def _roles(expression: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each token as "name", "call" or "other". `div` is a name or an operator by its place."""
    tokens = list(_TOKEN.finditer(expression))
    wants_operand = True
    for index, token in enumerate(tokens):
        following = tokens[index + 1][0] if index + 1 < len(tokens) else ""
        is_word = token[0][0].isalpha() or token[0][0] == "_"
        if is_word and wants_operand and following != "::":
            yield token, "call" if following == "(" else "name"
        else:
            yield token, "other"
        wants_operand = not wants_operand if is_word or token[0] == "*" else token[0] in _BEFORE_OPERAND


def unknown_name(expression: str) -> str | None:
    """A function or variable that does not exist. libxml2 only notices when it gets there."""
    for token, role in _roles(expression):
        if role == "call" and token[0] not in FUNCTIONS | _NODE_TYPES:
            return f"XPath 1.0 has no function {token[0]}()"
        if token[0] == "$":
            return "there are no variables"
    return None


def _rewrite_names(expression: str, *, loosely: bool, only_prefixed: bool = False) -> str:
    parts, end = [], 0
    for token, role in _roles(expression):
        prefix, _, local = token[0].rpartition(":")
        if role != "name" or (only_prefixed and not prefix):
            continue
        if local == "*":
            test = f"starts-with(name(),'{prefix}:')"
        else:
            test = f"local-name()='{local}'" if loosely else f"name()='{token[0]}'"
        parts.append(f"{expression[end : token.start()]}*[{test}]")
        end = token.end()
    return "".join(parts) + expression[end:]


@lru_cache(maxsize=1024)
def html_form(expression: str) -> str:
    """In HTML, the colon in `o:p` or `xml:lang` is part of the name."""
    return _rewrite_names(expression, loosely=False, only_prefixed=True)


@lru_cache(maxsize=1024)
def xml_forms(expression: str) -> tuple[str, str]:
    """The expression matching names as the document spells them, and then by their local part alone."""
    return _rewrite_names(expression, loosely=False), _rewrite_names(expression, loosely=True)


def prefixes(expression: str) -> list[str]:
    """Shorter paths that the expression starts with, longest first."""
    tokens = list(_TOKEN.finditer(expression))
    found, depth, opened = [], 0, [0]
    for token in tokens:
        if depth == 0 and token[0] in ("/", "//", "[", ")", ",", "|"):
            found.append(expression[opened[-1] : token.start()].strip())
        if token[0] in ("[", "]"):
            depth += 1 if token[0] == "[" else -1
        elif depth == 0 and token[0] == "(":
            opened.append(token.end())
        elif depth == 0 and token[0] == ")" and len(opened) > 1:
            opened.pop()
    return [prefix for prefix in reversed(found) if prefix and prefix != expression]


def inner_path(expression: str) -> str:
    """The path whose text `string(…)` and its like are given. Any other expression is returned as it is."""
    calls = _TEXT_CALL.match(expression)
    if calls is None:
        return expression
    depth = 0
    for token in _TOKEN.finditer(expression, calls.end()):
        if depth == 0 and token[0] in (",", ")"):
            return expression[calls.end() : token.start()] or expression
        depth += (token[0] in ("(", "[")) - (token[0] in (")", "]"))
    return expression


def steps(expression: str) -> list[tuple[str, list[str]]]:
    """The name and predicates of each step outside any predicate. `(…)[1]` is a step named `)`."""
    found: list[tuple[str, list[str]]] = []
    depth = start = 0
    for token, role in _roles(expression):
        if token[0] == "[":
            depth += 1
            start = token.end() if depth == 1 else start
        elif token[0] == "]":
            depth -= 1
            if depth == 0 and found:
                found[-1][1].append(expression[start : token.start()].strip())
        elif depth == 0 and (role == "name" or token[0] in ("*", ")")):
            found.append((token[0], []))
    return found


def literal(text: str) -> str:
    """`text` as an XPath string."""
    if '"' not in text:
        return f'"{text}"'
    if "'" not in text:
        return f"'{text}'"
    return "concat(" + ", '\"', ".join(f'"{part}"' for part in text.split('"')) + ")"
