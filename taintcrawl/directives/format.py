"""Writing a Directive as wikitext that reads back as the same Directive."""

import re
from collections.abc import Iterator
from decimal import Decimal
from html import escape

from taintcrawl.directives.markup.wiki import escape_wikitext
from taintcrawl.directives.model import Directive
from taintcrawl.directives.names import LABELS, REGEXES, REPEATABLE, SELECTING, SELECTOR_KINDS, STEPS
from taintcrawl.directives.options import REGEX_PREFIX, SECONDS_IN
from taintcrawl.directives.scan import parse_directive
from taintcrawl.directives.titles import namespace_of
from taintcrawl.errors import DirectiveError

_UNSAFE_IN_CALL = re.compile(r"[|{}\[\]<>\\\n\x7f]|~~~|''|__|\A\s|\s\Z")
_UNSAFE_IN_ANY_FORM = re.compile(r"<|~~~|\{\{|\}\}|\n")
_NOWIKI_END = re.compile(r"<(?=/nowiki)", re.IGNORECASE)
_WHOLE_STYLESHEET = re.compile(r"<(?:[\w-]+:)?(?:stylesheet|transform)\b")


def format_directive(directive: Directive) -> str:
    """The colon form, as plainly as it can be written, or the tag if there is a stylesheet."""
    arguments = list(arguments_of(directive))
    written = _tag(arguments) if directive.stylesheet else _colon_form(directive, _shortened(arguments))
    if (directive.stylesheet or not any(_UNSAFE_IN_ANY_FORM.search(value) for _, value in arguments)) and (
        _reads_as(written, directive)
    ):
        return written
    return format_protected(directive)


def format_protected(directive: Directive) -> str:
    """The colon form, with every argument named and no character that could be taken for syntax."""
    arguments = arguments_of(directive)
    return _colon_form(directive, [f"{name}={_protect(name, value)}" for name, value in arguments])


def format_selector(directive: Directive) -> str:
    """What reads the value: the first extract, or the arguments that name a cell."""
    if not directive.names_a_cell:
        return directive.extracts[0]
    cell = ((name, value) for name, value in arguments_of(directive) if name in LABELS or name == "file")
    return "|".join(f"{name}={value.replace('|', '{{!}}')}" for name, value in cell)


def format_template_call(directive: Directive, value: str | None = None) -> str:
    """An ordinary call of Template:Extract or Template:Taint, inert on a wiki with no extension."""
    parts = ["Extract" if directive.extracting else "Taint"]
    seen: dict[str, int] = {}
    for name, text in arguments_of(directive):
        counter = (
            "step" if name in STEPS else name
        )  # the wiki may reorder arguments, so steps share one count
        number = seen[counter] = seen.get(counter, 0) + 1
        # MediaWiki keeps only the last of two arguments with one name, and flags the page.
        parts.append(f"{name}{number if number > 1 else ''}={_protect(name, text)}")
    if value is not None:
        parts.append(f"value={escape_wikitext(value)}")
    return "{{" + "|".join(parts) + "}}"


def arguments_of(directive: Directive) -> Iterator[tuple[str, str]]:
    template = directive.template or ""
    namespace, _, short_title = template.partition(":")
    given: list[tuple[str, str | None]] = [
        ("src", directive.src + (f"#{directive.fragment}" if directive.fragment else "")),
        ("dst", directive.dst),
        *((step.name, step.argument) for step in directive.chain),
        ("file", directive.file),
        ("table", directive.table),
        ("key", directive.key_column),
        ("decimal", directive.decimal_mark),
        *(("row", label) for label in directive.rows),
        *(("column", label) for label in directive.columns),
        *(("extract", selector) for selector in directive.extracts),
        *(("include", _prefixed(pattern)) for pattern in directive.includes),
        *(("exclude", _prefixed(pattern)) for pattern in directive.excludes),
        (
            "message" if namespace == "MediaWiki" else "template",
            template if namespace_of(short_title) else short_title,
        ),
        ("name", directive.name),
        ("scope", directive.scope),
        *(("ignore", selector) for selector in directive.ignores),
        ("digest", "bytes" if directive.digest_bytes else "page" if directive.digest_page else None),
        ("only", directive.only),
        *(("keyword", _prefixed(pattern)) for pattern in directive.keywords),
        *(("keep", _prefixed(pattern)) for pattern in directive.keeps),
        ("above", directive.above),
        ("below", directive.below),
        *(("tag", tag) for tag in directive.tags),
        ("date", directive.date),
        ("every", _interval(directive.every) if directive.every else None),
        ("expect", directive.expect),
        ("count", str(directive.count or "")),
        ("max-change", None if directive.max_change is None else _percentage(directive.max_change)),
        ("render", "browser" if directive.browser else None),
        ("item", directive.wikidata_item),
        ("property", directive.wikidata_property),
        *(directive.view.arguments() if directive.view else ()),
        ("stylesheet", directive.stylesheet),
    ]
    return ((name, value) for name, value in given if value)


def _prefixed(pattern: str) -> str:
    return f"regex:{pattern}" if REGEX_PREFIX.match(pattern) else pattern


def _interval(seconds: int) -> str:
    return next(f"{seconds // size}{unit}" for unit, size in SECONDS_IN.items() if seconds % size == 0)


def _percentage(fraction: float) -> str:
    return f"{round(Decimal(repr(fraction)) * 100, 12).normalize():f}%"


def _protect(name: str, value: str) -> str:
    # A lone quote or bracket in a selector could pair up with one in a later argument.
    if not _UNSAFE_IN_CALL.search(value) and (name == "src" or not re.search("[()\"'`]", value)):
        return value
    return "<nowiki>" + _NOWIKI_END.sub("<</nowiki><nowiki>", value) + "</nowiki>"


def _shortened(arguments: list[tuple[str, str]]) -> list[str]:
    """The source, and a lone extract, need no name."""
    names = [name for name, _ in arguments]
    anonymous = {"src", "extract"} if names.count("extract") == 1 else {"src"}
    return [value if name in anonymous else f"{name}={value}" for name, value in arguments]


def _colon_form(directive: Directive, arguments: list[str]) -> str:
    return "{{" + ("EXTRACT:" if directive.extracting else "TAINT:") + "|".join(arguments) + "}}"


def _tag(arguments: list[tuple[str, str]]) -> str:
    attributes, children = [], []
    for name, value in arguments:
        if name == "stylesheet" and _WHOLE_STYLESHEET.match(value):
            children.append(value)
        elif name == "tag":
            children.append(f'<tag name="{escape(value)}"/>')
        elif name in REGEXES:
            children.append(f'<{name} regex="{escape(REGEX_PREFIX.sub("", value))}"/>')
        elif name in STEPS and name not in SELECTING:
            children.append(f'<{name} value="{escape(value)}"/>')
        elif name in REPEATABLE and name not in LABELS:
            kind, _, selector = value.partition(":")
            if kind not in SELECTOR_KINDS or not selector:
                kind, selector = "selector", value
            children.append(f'<{name} {kind}="{escape(selector)}"/>')
        else:
            attributes.append(f'{name}="{escape(value)}"')
    return "\n".join((f"<extract {' '.join(attributes)}>", *children, "</extract>"))


def _reads_as(written: str, directive: Directive) -> bool:
    try:
        return parse_directive(written, max_follows=len(directive.chain)) == directive
    except DirectiveError:
        return False
