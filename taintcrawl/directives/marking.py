"""Writing markers that every parser takes for a comment, and that read back as what was asked for."""

import re

from taintcrawl.directives.format import format_directive, format_protected
from taintcrawl.directives.markers import CLOSING, OPENING, line_before
from taintcrawl.directives.markup import Markup, Span, Structure
from taintcrawl.directives.markup.model import as_entities
from taintcrawl.directives.model import Directive
from taintcrawl.directives.scan import find_directives
from taintcrawl.errors import TaintcrawlError

_VERBATIM = re.compile(r"<nowiki>(.*?)</nowiki>|\{\{!\}\}", re.DOTALL)
# "--" and a last "-" are no comment to XML and older parsers, and site generators run braces.
_UNSAFE = r"[{}<>`\x00-\x1f]|(?<=-)-|-\Z|&(?=#)"
_UNSAFE_IN_MARKER = re.compile(_UNSAFE)
_UNSAFE_IN_VERBATIM = re.compile(rf"""{_UNSAFE}|\A[\s-]|[\s\\&]\Z|[|()\[\]"']""")


def marker_round(
    text: str, markup: Markup, structure: Structure, span: Span, call: Directive | str, value: str
) -> str:
    """What takes the place of `span`: a marker that holds `value`, which is markup.

    The marker is for a directive, or for a call in braces such as `{{FIGURE:pop|0301|show=period}}`.
    """
    start, end = span
    if start in structure.code or max(start, end - 1) in structure.code:
        raise TaintcrawlError(f"{text[start:end]!r} is code, where a comment would show")
    prefix = "" if start in structure.raw else markup.comment_prefix(line_before(text, start))
    return prefix + opening_comment(call, in_row=start in structure.rows) + value + CLOSING


def opening_comment(call: Directive | str, *, in_row: bool = False) -> str:
    """`in_row` says that it is to stand in a row of a Markdown table."""
    if isinstance(call, str):
        comment = _as_comment(call)
    else:
        comment = "" if call.stylesheet else _as_comment(format_directive(call))
        read_back = find_directives(comment + CLOSING * call.shows_values, "", max_follows=len(call.chain))
        if [each.directive for each in read_back] != [call]:
            comment = _as_comment(format_protected(call))
    return comment.replace("|", r"\|") if in_row else comment


def _as_comment(call: str) -> str:
    body = call.removeprefix("{{").removesuffix("}}").strip()
    if not OPENING.match(f"<!--{body}"):
        raise TaintcrawlError("only {{EXTRACT:…}}, {{FIGURE:…}} and their like can become a marker")
    parts, position = [], 0
    for found in _VERBATIM.finditer(body):
        parts.append(as_entities(_UNSAFE_IN_MARKER, body[position : found.start()]))
        parts.append(as_entities(_UNSAFE_IN_VERBATIM, "|" if found[1] is None else found[1]))
        position = found.end()
    return f"<!--{''.join(parts)}{as_entities(_UNSAFE_IN_MARKER, body[position:])}-->"
