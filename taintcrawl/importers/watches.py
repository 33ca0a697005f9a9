"""Another watcher's jobs as pages, each with one TAINT."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote

from taintcrawl.directives.format import format_directive
from taintcrawl.directives.markup.wiki import escape_wikitext
from taintcrawl.directives.model import Directive
from taintcrawl.directives.options import read_source
from taintcrawl.directives.titles import ILLEGAL_IN_TITLE, MAX_TITLE_BYTES, namespace_of, normalize_title
from taintcrawl.documents.urls import host_of
from taintcrawl.errors import TaintcrawlError
from taintcrawl.importers.model import Entry, ImportedPage, Remark
from taintcrawl.importers.reading import too_large
from taintcrawl.selectors.syntax import compile_regex, parse_selector
from taintcrawl.steps import KINDS
from taintcrawl.steps.model import Step

_LOOK_ALIKES = str.maketrans("[]{}<>|", "()()()-")
_ROOM_FOR_A_NUMBER = 12
_SECRET = re.compile(r"(?<=//)[^/?#]*@")
_SIMPLE_JSON_PATH = re.compile(
    r"\$?\.?((?:[A-Za-z_]\w*+|\[\d*+\*?\])(?:\.[A-Za-z_]\w*+|\[\d*+\*?\])*+)", re.ASCII
)


@dataclass(slots=True)
class Watch:
    where: str
    url: str
    name: str = ""
    note: str = ""
    scope: str | None = None
    ignores: list[str] = field(default_factory=list)
    every: int | None = None
    browser: bool = False
    steps: list[Step] = field(default_factory=list)
    only: str | None = None
    keywords: list[str] = field(default_factory=list)
    keeps: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    # Settings that were not carried over. Names only: a header or cookie may be a secret.
    dropped: list[str] = field(default_factory=list)


def as_text(value: object) -> str:
    """A scalar from YAML or JSON. A list or mapping could be an alias bomb, and is never spelt out."""
    return "" if value is None or isinstance(value, list | dict | set | tuple) else str(value).strip()


def literal(text: str) -> str:
    """A regex for `text`, with any run of white space as one space, which is how a page's lines read."""
    return " ".join(map(re.escape, text.split()))


def whole_line(pattern: str) -> str:
    """A selector for each line in which `pattern` is found."""
    flags = re.match(r"\(\?([a-zA-Z]+)\)", pattern)
    letters = "".join(sorted({"m", *(flags[1] if flags else "")} - {"s"}, reverse=True))
    return f"regex:(?{letters})^.*(?:{pattern[flags.end() if flags else 0 :]}).*$"


def json_selector(path: str) -> str | None:
    """A plain jq or JSONPath path, which JMESPath spells the same."""
    simple = _SIMPLE_JSON_PATH.fullmatch(path)
    return f"json:{simple[1]}" if simple else None


def pages_for(watches: Iterable[Watch | Remark], max_page_bytes: int) -> Iterator[Entry]:
    uses: dict[str, int] = {}
    for watch in watches:
        if isinstance(watch, Remark):
            yield watch
            continue
        try:
            directive = _directive(watch)
            text = (
                "\n\n".join(filter(None, (escape_wikitext(watch.note), format_directive(directive)))) + "\n"
            )
            if len(text.encode()) > max_page_bytes:
                raise TaintcrawlError(too_large(max_page_bytes))
        except (TaintcrawlError, UnicodeError) as error:
            yield Remark(watch.where, f"skipped: {_SECRET.sub('', str(error))}")
            continue
        address = unquote(directive.src.partition("://")[2]).rstrip("/")
        title = wanted = _legal_title(watch.name) or _legal_title(address) or "Watch"
        while title in uses:
            uses[wanted] += 1
            title = f"{wanted} ({uses[wanted]})"
        uses[title] = 1
        yield ImportedPage(title, text)
        if title != wanted:
            yield Remark(watch.where, f"saved as {title}, because an earlier entry has the title {wanted}")
        if any(KINDS[step.name].changes_session for step in watch.steps):
            yield Remark(watch.where, f"needs {host_of(directive.src)} in TAINTCRAWL_ALLOW_POST")
        for setting in watch.dropped:
            yield Remark(watch.where, f"not carried over: {setting}")


def _directive(watch: Watch) -> Directive:
    def is_valid(selector: str) -> bool:
        try:
            parse_selector(selector)
        except TaintcrawlError as error:
            watch.dropped.append(f"a selector: {error}")
            return False
        return True

    def if_all_valid(name: str, patterns: list[str]) -> tuple[str, ...]:
        """Some of them alone would hide the changes that the others were there for."""
        try:
            for pattern in patterns:
                compile_regex(pattern)
        except TaintcrawlError as error:
            watch.dropped.append(f"{name}: {error}")
            return ()
        return tuple(patterns)

    tags = (re.sub(r"[^\w-]+", "-", name.lower()).strip("-")[:60] for name in watch.tags)
    return Directive(
        only=watch.only,
        keywords=if_all_valid("the text that triggers it", watch.keywords),
        keeps=if_all_valid("the lines to keep", watch.keeps),
        tags=tuple(dict.fromkeys(filter(None, tags))),
        src=read_source(watch.url),
        scope=watch.scope if watch.scope and is_valid(watch.scope) else None,
        ignores=tuple(filter(is_valid, watch.ignores)),
        every=watch.every,
        browser=watch.browser,
        fragment=watch.url.partition("#")[2] if watch.browser else "",
    ).with_chain(watch.steps)


def _legal_title(name: str) -> str | None:
    name = " ".join(name[:1000].translate(_LOOK_ALIKES).replace("_", " ").split()).lstrip(": ")
    if namespace_of(name):
        name = name.replace(":", " -", 1)  # a job called "Template:X" must not replace that template
    name = (
        ILLEGAL_IN_TITLE.sub(" ", name)
        .encode()[: MAX_TITLE_BYTES - _ROOM_FOR_A_NUMBER]
        .decode(errors="ignore")
    )
    try:
        title = normalize_title(name)
    except TaintcrawlError:
        return None
    return None if namespace_of(title) else title
