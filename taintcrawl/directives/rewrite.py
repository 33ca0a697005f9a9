"""Changing a page's directives where they stand, and leaving the rest of its text alone."""

from collections.abc import Iterable

from taintcrawl.directives.format import format_directive, format_template_call
from taintcrawl.directives.markers import replaced
from taintcrawl.directives.marking import opening_comment
from taintcrawl.directives.model import Directive
from taintcrawl.directives.scan import Found


def rewritten(text: str, replacements: Iterable[tuple[Found, Directive | None]]) -> str:
    """None removes a directive. One that is replaced keeps its form, and the figure that stands in it."""
    return replaced(
        text,
        ((found.start, found.end, _written(text, found, new) if new else "") for found, new in replacements),
    )


def _written(text: str, found: Found, new: Directive) -> str:
    if marker := found.marker:
        return (
            opening_comment(new, in_row=marker.in_row)
            + text[marker.value[0] if marker.value else found.end : found.end]
        )
    opening = text[found.start : found.end].partition("|")[0]
    if opening.startswith("{{") and opening[2:].strip().lower() in ("extract", "taint"):
        return format_template_call(new)[:-2] + (f"|value={found.value}" if found.value else "") + "}}"
    return format_directive(new)
