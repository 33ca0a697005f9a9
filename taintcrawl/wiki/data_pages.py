"""A dataset as wikitext that a stock MediaWiki can look a figure up in.

Such a wiki has no #switch. But a template can return the argument that another of its arguments names, and
the wiki expands only that one:

    {{Figure/pick|?=k0301|k0301=724,290|k1103=150,123|!=no such key}}

A page picks a view (see directives/views.py) and then a key. All of a key's views stand in one page, so one
edit changes its value, period and citation together.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import unescape
from urllib.parse import quote_plus

from taintcrawl.directives.figure_calls import plain_key
from taintcrawl.directives.markup import WIKITEXT
from taintcrawl.directives.markup.model import as_entities
from taintcrawl.directives.views import View
from taintcrawl.figures.showing import NoNumberError
from taintcrawl.quoting.named import Named
from taintcrawl.quoting.quoted import Quoted
from taintcrawl.quoting.writing import UNDER_REVIEW, markup_of

SHOWS = ("value", "period", "unit", "status", "raw", "previous", "change", "cite")
MARK = "taintcrawl writes this page"
REVIEW_CATEGORY = "Category:Pages with a figure under review"
KEYS_PER_PAGE = 2000
_MOST_BYTES = 1_500_000  # a wiki takes 2 MiB by default
_FEWEST_KEYS = 20  # in a page that is split
_SHORT_TEXT = 16
_KEYS_PER_PICK, _LEVELS_OF_PICKS = 40, 3
_ESCAPED_IN_PAGE_NAME = re.compile(r"""["&'=;]|\A\*""")
_UNKNOWN = "{{{none}}}"  # an error that the figure template passes in
_VIEW_START = re.compile(r"\|([\w-]+/[\w-]*/\d*(?:/[^=]*)?)=\{\{")
_LINE = re.compile(r"\|(k[^=]*|\d+)=(.*)")

Texts = dict[str, dict[str, str]]  # wikitext by view, then by a key's code


@dataclass(frozen=True, slots=True)
class DataPage:
    title: str
    text: str
    codes: Sequence[str] = ()  # none if it only leads on to other pages


def key_code(key: str) -> str:
    """What `k{{urlencode:key}}` gives."""
    return "k" + quote_plus(plain_key(key), safe="").replace("~", "%7E")


def _as_page_name(key: str) -> str:
    """As {{PAGENAME}} gives it."""
    return key if key.isalnum() else as_entities(_ESCAPED_IN_PAGE_NAME, key)


def data_pages(template: str, named: Named, views: Sequence[View]) -> list[DataPage]:
    """A page comes after those that it leads to, so that no key is ever missing between two edits."""
    keys = {
        key_code(spelt): key for key in sorted({"", *named.entries}) for spelt in (key, _as_page_name(key))
    }
    texts = {str(view): {code: _text(named, key, view) for code, key in keys.items()} for view in views}
    writer = _Writer(template, named.name, texts)
    return list(writer.pages("", list(keys)))


def usual_views() -> list[View]:
    return [View(show) for show in SHOWS]


def read_texts(page_text: str) -> Texts:
    """What a data page shows, as plain text."""
    texts: Texts = {}
    by_code: dict[str, str] = {}
    for line in page_text.splitlines():
        if start := _VIEW_START.match(line):
            by_code = texts[start[1]] = {}
        elif found := _LINE.fullmatch(line):
            by_code[found[1]] = found[2]
        elif line == "|raw=":  # in the pages of an earlier release, the held keys follow
            break
    return {view: _resolved(found) for view, found in texts.items()}


def _resolved(found: dict[str, str]) -> dict[str, str]:
    shared = {number: text for number, text in found.items() if number.isdecimal()}
    return {code: unescape(shared.get(text, text)) for code, text in found.items() if code not in shared}


def _text(named: Named, key: str, view: View) -> str:
    if fault := named.fault(key):
        # An infobox whose caller gives no key shows nothing.
        return error_text(fault.detail) if key or named.singles else ""
    if view.show == "notice":
        return f"<sup>[{UNDER_REVIEW}]</sup>[[{REVIEW_CATEGORY}]]" if key in named.waiting else ""
    if not (entry := named.entry_at(key, view.period)):
        return error_text(f"no figure for {view.period}") if view.period else ""
    assert entry.figure
    rank = named.rank(entry.figure, view.period) if view.show == "rank" else None
    try:
        # After the pipe of a table's cell, - would start a row. But arithmetic needs the sign itself.
        before = "" if view.show == "raw" else "|"
        return markup_of(Quoted(entry, named.origin(entry), rank), view, None, WIKITEXT, before)
    except NoNumberError as error:
        return error_text(str(error))


def error_text(words: str) -> str:
    return f'<strong class="error">Figure: {WIKITEXT.escape(words)}</strong>[[{REVIEW_CATEGORY}]]'


def _split(codes: list[str]) -> tuple[int, dict[str, list[str]]]:
    """By the shortest start that tells some apart, and its length."""
    length, groups = 1, dict[str, list[str]]()
    while len(groups) < 2:
        length, groups = length + 1, {}
        for code in codes:
            groups.setdefault((code * length)[:length], []).append(code)  # padleft repeats a short one
    return length, groups


def _start_of_key(length: int) -> str:
    return "{{padleft:|" + str(length) + "|{{{key}}}}}"


class _Writer:
    def __init__(self, template: str, name: str, texts: Texts) -> None:
        self._pick = f"{template}/pick"
        self._root = f"{template}/data/{name}"
        self._texts = texts

    def pages(self, prefix: str, codes: list[str]) -> Iterator[DataPage]:
        body = self._figures(codes) if len(codes) <= KEYS_PER_PAGE + 1 else None
        if body and (len(body.encode()) <= _MOST_BYTES or len(codes) <= _FEWEST_KEYS):
            yield self._page(prefix, body, codes)
            return
        length, groups = _split(codes)
        for start, group in groups.items():
            yield from self.pages(start, group)
        onward = "|key={{{key}}}|show={{{show}}}|view={{{view}}}|none={{{none}}}}}"
        choices = {start: "{{" + self._name(start) + onward for start in groups}
        yield self._page(prefix, self._choose(_start_of_key(length), choices, _UNKNOWN))

    def _name(self, prefix: str) -> str:
        return self._root + "/" * bool(prefix) + re.sub(r"[\W_]", lambda each: f"-{ord(each[0]):X}", prefix)

    def _page(self, prefix: str, body: str, codes: Sequence[str] = ()) -> DataPage:
        text = f"<noinclude>{MARK}, and replaces any edit.</noinclude><includeonly>{body}</includeonly>"
        return DataPage(f"Template:{self._name(prefix)}", text, codes)

    def _choose(self, which: str, choices: Mapping[str, str], otherwise: str) -> str:
        lines = "".join(f"\n|{name}={text}" for name, text in choices.items())
        return "{{" + f"{self._pick}|?={which}{lines}\n|!={otherwise}" + "}}"

    def _by_key(self, texts: Mapping[str, str], otherwise: str, levels: int = _LEVELS_OF_PICKS) -> str:
        """The wiki counts every argument against a page's limit, so a long list is looked up in steps."""
        if len(texts) <= _KEYS_PER_PICK or not levels:
            return self._choose("{{{key}}}", texts, otherwise)
        length, groups = _split(list(texts))
        choices = {
            f"p{start}": self._by_key({code: texts[code] for code in group}, otherwise, levels - 1)
            for start, group in groups.items()
        }
        return self._choose("p" + _start_of_key(length), choices, otherwise)

    def _figures(self, codes: list[str]) -> str:
        # A view that no page used at the last sync is shown as published until the next, if that is safe.
        view = self._choose("{{{view}}}", {view: view for view in self._texts}, "{{{show}}}//")
        by_view = {
            view: self._lookup({code: texts[code] for code in codes}) for view, texts in self._texts.items()
        }
        return self._choose(view, by_view, error_text("these options are unknown, or wait for the next sync"))

    def _lookup(self, texts: dict[str, str]) -> str:
        """A long text that many keys share, such as a citation, is written once."""
        numbers = {text: str(number) for number, text in enumerate(dict.fromkeys(texts.values()), 1)}
        if 2 * len(numbers) > len(texts) or max(map(len, numbers)) <= _SHORT_TEXT:
            return self._by_key(texts, _UNKNOWN)
        number = self._by_key({code: numbers[text] for code, text in texts.items()}, "0")
        return self._choose(number, {number: text for text, number in numbers.items()}, _UNKNOWN)
