"""A fetched body, read as far as its type allows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, TypeAlias, TypeVar, cast

from lxml import etree

from taintcrawl.errors import TaintcrawlError

Element: TypeAlias = etree._Element
T = TypeVar("T")


class UnreadableDocumentError(TaintcrawlError):
    """The body has a known type but is encrypted or corrupt."""


class Kind(StrEnum):
    HTML = "html"
    XML = "xml"
    JSON = "json"
    TEXT = "text"
    CSV = "csv"
    SPREADSHEET = "spreadsheet"
    PDF = "pdf"
    BYTES = "bytes"


@dataclass(eq=False)
class Document:
    """One document serves many directives, so nothing may change its tree."""

    kind: Kind
    url: str
    data: bytes = field(repr=False)  # after any gzip is undone
    build_tree: Callable[[], Element] = field(repr=False)
    source: str = field(default="", repr=False)  # empty for a binary type
    json: Any = field(default=None, repr=False)
    _views: dict[object, object] = field(default_factory=dict, repr=False)

    @cached_property
    def tree(self) -> Element:
        return self.build_tree()

    @property
    def has_html_tree(self) -> bool:
        return self.kind not in (Kind.XML, Kind.JSON)

    def view(self, derive: "Callable[[Document], T]") -> T:
        """`derive(self)`, worked out once."""
        if derive not in self._views:
            self._views[derive] = derive(self)
        return cast(T, self._views[derive])
