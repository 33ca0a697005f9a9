"""A fetched body, read as far as its type allows."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum, auto
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, cast

from lxml import etree

from taintcrawl.errors import LimitError, TaintcrawlError

if TYPE_CHECKING:
    from taintcrawl.documents.links import PageLink
    from taintcrawl.documents.plain_tables import PlainTable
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


class TreeType(Enum):
    """What the tree that selectors read is made of."""

    PAGE = auto()  # the document's own HTML
    XML = auto()  # its own elements, in their namespaces
    JSON = auto()  # an element for each value of `Document.json`
    CELLS = auto()  # /html/body/table/tr/td, in which a cell holds only text
    PRE = auto()  # its whole source
    LINES = auto()  # HTML that we have made of its text
    EMPTY = auto()


@dataclass(frozen=True, kw_only=True)
class Format:
    """How one type of document is read, and how its text, links and tables are found."""

    kind: str
    tree_type: TreeType
    read: "Callable[[Body], Document | None]"  # None if the body is of another type
    grids: "Callable[[Document], Iterable[Grid]]" = lambda _: ()
    links: "Callable[[Document], Iterable[PageLink]] | None" = None  # by default, the URLs in its text
    plain_tables: "Callable[[Document], list[PlainTable]] | None" = None  # that a tree of cells is made of
    # The text that a regex reads, with `text.CELL` between cells. By default it is that of the tree.
    text: "Callable[[Document], str] | None" = None
    # The source with `text.CELL` for each separator, if a regex reads the source before the text.
    delimited_source: "Callable[[Document], str] | None" = None
    browser_tree: "Callable[[Document], Element] | None" = None
    drawings: "Callable[[Document], Iterable[str]]" = lambda _: ()  # fingerprints, for a digest alone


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
        return self.format.tree_type not in (TreeType.XML, TreeType.JSON)

    @property
    def tree_type(self) -> TreeType:
        return self.format.tree_type

    @property
    def is_page(self) -> bool:
        """Whether it is served to people, so that it may be an error page or tell relative times."""
        return self.kind in (Kind.HTML, Kind.TEXT)

    def view(self, derive: "Callable[[Document], T]") -> T:
        """`derive(self)`, worked out once."""
        if derive not in self._views:
            self._views[derive] = derive(self)
        return cast(T, self._views[derive])

    def forget_views(self) -> None:
        """A view that points back at it keeps its tree, whose size the garbage collector does not see."""
        self._views.clear()

    def with_tree(self, tree: Element) -> "Document":
        """A copy that is read from `tree` alone, which the caller may change."""
        text = self.format.text if self.parsed is None else None
        tree_type = TreeType.LINES if self.tree_type is TreeType.CELLS else self.tree_type
        plain = replace(self.format, text=text, browser_tree=None, tree_type=tree_type)
        return replace(self, format=plain, build_tree=lambda: tree, _views={})
