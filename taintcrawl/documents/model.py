"""A fetched body, read as far as its type allows."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, cast

from lxml import etree

from taintcrawl.errors import LimitError, TaintcrawlError

if TYPE_CHECKING:
    from taintcrawl.documents.sniff import Body
    from taintcrawl.documents.tables.grid import Grid

Element: TypeAlias = etree._Element
T = TypeVar("T")


class UnreadableDocumentError(TaintcrawlError):
    """The body has a known type but is encrypted or corrupt."""


def too_large(what: str, max_bytes: int, factor: int = 1) -> LimitError:
    times = f"{factor} times " if factor > 1 else ""
    return LimitError(
        f"{what} unpacks to more than {times}TAINTCRAWL_MAX_RESPONSE_BYTES ({max_bytes:,} bytes)"
    )


class Kind(StrEnum):
    """The names of the formats that other code asks for by name."""

    HTML = "html"
    XML = "xml"
    JSON = "json"
    TEXT = "text"
    CSV = "csv"
    SPREADSHEET = "spreadsheet"
    PDF = "pdf"
    BYTES = "bytes"


@dataclass(frozen=True, kw_only=True)
class Format:
    """How one type of document is read, and the traits that selectors and digests go by."""

    kind: str
    read: "Callable[[Body], Document | None]"  # None if the body is of another type
    grids: "Callable[[Document], Iterable[Grid]]" = lambda _: ()
    # The text that a regex reads, with `text.CELL` between cells. By default it is that of the tree.
    text: "Callable[[Document], str] | None" = None
    # The source with `text.CELL` for each separator, if a regex reads the source before the text.
    delimited_source: "Callable[[Document], str] | None" = None
    browser_tree: "Callable[[Document], Element] | None" = None
    drawings: "Callable[[Document], Iterable[str]]" = lambda _: ()  # fingerprints, for a digest alone
    has_html_tree: bool = True
    has_plain_tables: bool = False  # the tree is /html/body/table/tr/td, and a cell holds only text
    has_namespaces: bool = False
    has_json: bool = False
    is_page: bool = False  # written for people, so it may be an error page or tell relative times
    is_markup: bool = False  # a regex that finds nothing in the text may read the source
    is_preformatted: bool = False
    is_opaque: bool = False
    wraps_lines: bool = False  # a line may end in the middle of a sentence
    commas_separate: bool = False


@dataclass(eq=False)
class Document:
    """One document serves many directives, so nothing may change its tree."""

    format: Format = field(repr=False)
    url: str
    data: bytes = field(repr=False)  # after any gzip is undone
    build_tree: Callable[[], Element] = field(repr=False)
    source: str = field(default="", repr=False)  # empty for a binary type
    json: Any = field(default=None, repr=False)
    charset: str = field(default="utf-8", repr=False, kw_only=True)  # which a page's forms are sent in
    is_charset_guessed: bool = field(default=False, repr=False, kw_only=True)
    parsed: Any = field(default=None, repr=False)  # whatever its format keeps beside the tree
    members: "Mapping[str, Callable[[], Document]] | None" = field(default=None, repr=False)  # of an archive
    _views: dict[object, object] = field(default_factory=dict, repr=False)

    @cached_property
    def tree(self) -> Element:
        return self.build_tree()

    @property
    def kind(self) -> str:
        return self.format.kind

    @property
    def has_html_tree(self) -> bool:
        return self.format.has_html_tree

    def view(self, derive: "Callable[[Document], T]") -> T:
        """`derive(self)`, worked out once."""
        if derive not in self._views:
            self._views[derive] = derive(self)
        return cast(T, self._views[derive])

    def with_tree(self, tree: Element) -> "Document":
        """A copy that is read from `tree` alone, which the caller may change."""
        text = self.format.text if self.parsed is None else None
        plain = replace(self.format, text=text, browser_tree=None, has_plain_tables=False)
        return replace(self, format=plain, build_tree=lambda: tree, _views={})
