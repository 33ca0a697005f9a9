"""A MediaWiki XML dump, read a piece at a time: memory holds two revisions, however long the history."""

from collections.abc import Iterator
from typing import IO, NamedTuple
from xml.parsers import expat

from taintcrawl.directives.titles import normalize_title
from taintcrawl.errors import TaintcrawlError
from taintcrawl.importers.model import Entry, ImportedPage, Remark
from taintcrawl.importers.reading import too_large

_CHUNK_BYTES = 1 << 16
_LONGEST_FIELD = 4096
_LONGEST_MARKUP = 1 << 20
_PAGE = ["mediawiki", "page"]
_REVISION = [*_PAGE, "revision"]
# template= and message= look for these names, whatever the wiki's language calls them.
_CANONICAL_NAMESPACES = {"8": "MediaWiki", "10": "Template"}


class _Revision(NamedTuple):
    timestamp: str
    text: str
    problem: str | None


def read_dump(stream: IO[bytes], where: str, max_page_bytes: int) -> Iterator[Entry]:
    reader = _DumpReader(where, max_page_bytes)
    parser = expat.ParserCreate(namespace_separator=" ")
    parser.buffer_text = True
    parser.StartElementHandler = reader.start
    parser.EndElementHandler = reader.end
    parser.CharacterDataHandler = reader.characters
    parser.StartDoctypeDeclHandler = _refuse_doctype
    fed = 0
    try:
        while chunk := stream.read(_CHUNK_BYTES):
            parser.Parse(chunk)
            yield from reader.take()
            fed += len(chunk)
            # expat holds an unfinished tag or comment in memory. Its index may wrap at 32 bits.
            if (fed - parser.CurrentByteIndex) % (1 << 32) > _LONGEST_MARKUP:
                raise TaintcrawlError(f"line {parser.CurrentLineNumber} has a tag or comment of over 1 MB")
        parser.Parse(b"", True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        yield from reader.take()
        raise TaintcrawlError(f"the dump is damaged or cut short: {error}") from error
    yield from reader.take()


def _refuse_doctype(*_: object) -> None:
    raise TaintcrawlError("a MediaWiki dump has no DOCTYPE, and its entities would not be read")


class _DumpReader:
    def __init__(self, where: str, max_page_bytes: int) -> None:
        self._where = where
        self._max_page_bytes = max_page_bytes
        self._entries: list[Entry] = []
        self._path: list[str] = []
        self._pieces: list[str] = []
        self._room = 0
        self._fields: dict[str, str] = {}
        self._text_withheld = False
        self._latest: _Revision | None = None

    def take(self) -> list[Entry]:
        entries, self._entries = self._entries, []
        return entries

    def start(self, name: str, attributes: dict[str, str]) -> None:
        name = name.rpartition(" ")[2]
        is_text = name == "text" and self._path == _REVISION
        if is_text:
            self._text_withheld = "deleted" in attributes or attributes.get("bytes", "0") != "0"
        self._path.append(name)
        if len(self._path) > 20:
            raise TaintcrawlError("the elements are nested too deeply for a MediaWiki dump")
        self._pieces = []
        self._room = self._max_page_bytes if is_text else _LONGEST_FIELD

    def characters(self, data: str) -> None:
        if self._room >= 0:
            self._pieces.append(data)
            self._room -= len(data)

    def end(self, _name: str) -> None:
        if self._path == _REVISION:
            self._end_revision()
        elif self._path == _PAGE:
            self._entries.append(self._page())
            self._fields, self._latest = {}, None
        name = self._path.pop()
        if self._path in (_PAGE, _REVISION) and name in ("title", "ns", "timestamp", "model", "text"):
            self._fields[name] = "".join(self._pieces)

    def _end_revision(self) -> None:
        timestamp, model = self._fields.pop("timestamp", ""), self._fields.pop("model", "wikitext").strip()
        text = self._fields.pop("text", None)
        problem = None
        if model != "wikitext":
            problem = f"its content is {model}, not wikitext"
        elif text is None or (not text and self._text_withheld):
            problem = "the dump leaves out the text of its latest revision"
        elif len(text.encode()) > self._max_page_bytes:
            problem = too_large(self._max_page_bytes)
        if self._latest is None or timestamp >= self._latest.timestamp:
            self._latest = _Revision(timestamp, text or "", problem)

    def _page(self) -> Entry:
        title = self._fields.get("title", "")
        where = f"{self._where}, page {title!r}"
        if self._latest is None:
            return Remark(where, "skipped: it has no revision")
        if self._latest.problem:
            return Remark(where, f"skipped: {self._latest.problem}")
        if namespace := _CANONICAL_NAMESPACES.get(self._fields.get("ns", "").strip()):
            title = f"{namespace}:{title.split(':', 1)[-1]}"
        try:
            return ImportedPage(normalize_title(title), self._latest.text)
        except TaintcrawlError as error:
            return Remark(where, f"skipped: {error}")
