"""The lock file: a line of JSON for each record, sorted, and with a blank line between them.

Git merges changes to two lines only if another stands between them.
"""

import re
from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from msgspec import Struct

from taintcrawl.checking.model import Extraction
from taintcrawl.checking.state import State
from taintcrawl.compat import zstd
from taintcrawl.errors import TaintcrawlError
from taintcrawl.figures.releases import Entry, Origin
from taintcrawl.quoting.quotes import Quote
from taintcrawl.store.snapshots import snapshot_hash
from taintcrawl.text_files import decode

LOCK = Path("taintcrawl.lock")
LARGEST_PAGE = 2_000_000  # bytes, of which a copy is kept
NO_COPY = "0"  # in place of the hash of a page that the lock has no copy of
_FORMAT = 1
_HEADING = (
    f"# taintcrawl lock, format {_FORMAT}. `taintcrawl files --write` keeps it; commit it with the files."
)
_CONFLICT = re.compile(r"<{7}|={7}|>{7}|\|{7}")
_ADVICE = "Take either side's lines, or restore the file from git"


class Record(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="kind"):
    @property
    def place(self) -> tuple[str, str, str]:
        """Where it is sorted. No two records share one."""
        raise NotImplementedError


class Subject(Record, frozen=True, tag="marker"):
    """The markers of one file that show one figure, or watch one source."""

    file: str
    subject: str
    shown: tuple[tuple[str, str], ...] = ()
    url: str = ""  # of a directive, for a person who reads the lock
    dataset: str = ""  # the name of the dataset that the directive reads
    read_at: int = 0
    state: State | None = None
    earlier: Extraction | None = None  # the reading before, for show=change
    quote: Quote | None = None

    @property
    def place(self) -> tuple[str, str, str]:
        return "1", self.file, self.subject


class Key(Record, frozen=True, tag="key"):
    dataset: str
    key: str
    entry: Entry

    @property
    def place(self) -> tuple[str, str, str]:
        return "2", self.dataset, f"key {self.key}"


class Release(Record, frozen=True, tag="release"):
    dataset: str
    number: int
    origin: Origin

    @property
    def place(self) -> tuple[str, str, str]:
        return "2", self.dataset, f"release {self.number:09}"


class Page(Record, frozen=True, tag="page"):
    """A copy of a public page, where a rule has to compare the next version with it."""

    snapshot: str
    zstd: str

    @classmethod
    def of(cls, body: bytes) -> "Page":
        return cls(snapshot_hash(body), b64encode(zstd.compress(body, 19)).decode())

    def body(self) -> bytes:
        body = zstd.ZstdDecompressor().decompress(b64decode(self.zstd, validate=True), LARGEST_PAGE + 1)
        if snapshot_hash(body) != self.snapshot:
            raise ValueError("the page does not match its hash")
        return body

    @property
    def place(self) -> tuple[str, str, str]:
        return "3", self.snapshot, ""


@dataclass(slots=True)
class Lock:
    subjects: list[Subject] = field(default_factory=list)
    keys: list[Key] = field(default_factory=list)
    releases: list[Release] = field(default_factory=list)
    pages: list[Page] = field(default_factory=list)

    def text(self) -> str:
        records: list[Record] = [*self.subjects, *self.keys, *self.releases, *self.pages]
        lines = (_encode(each).decode() for each in sorted(records, key=lambda each: each.place))
        return "\n\n".join([_HEADING, *lines]) + "\n"


_encode = msgspec.json.Encoder(order="deterministic").encode
_decode = msgspec.json.Decoder(Subject | Key | Release | Page).decode


def read_lock(path: Path) -> Lock:
    """Empty if there is no such file. Raises TaintcrawlError for the first line that is at fault."""
    try:
        return parse_lock(decode(path.read_bytes())) if path.exists() else Lock()
    except TaintcrawlError as error:
        raise TaintcrawlError(f"{path}: {error}") from None


def parse_lock(text: str) -> Lock:
    lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if conflict := next((number for number, line in lines if _CONFLICT.match(line)), None):
        raise TaintcrawlError(f"line {conflict} has a merge conflict. {_ADVICE}")
    first, heading = lines[0] if lines else (1, "")
    if not (version := re.match(r"# taintcrawl lock, format (\d{1,9})\b", heading)):
        raise TaintcrawlError(f"line {first} is not the heading of a lock. Restore the file from git")
    if int(version[1]) > _FORMAT:
        raise TaintcrawlError(
            f"line {first} names format {version[1]}, of a newer release. Upgrade taintcrawl"
        )
    lock, numbers = Lock(), dict[tuple[str, str, str], int]()
    for number, line in lines[1:]:
        try:
            _add(lock, record := _decode(line))
        except (msgspec.MsgspecError, ValueError, zstd.ZstdError, RecursionError) as error:
            raise TaintcrawlError(f"line {number} is damaged: {error}. Restore the file from git") from None
        if (earlier := numbers.setdefault(record.place, number)) != number:
            raise TaintcrawlError(f"line {number} repeats the record of line {earlier}. {_ADVICE}")
    releases = {(each.dataset, each.number) for each in lock.releases}
    for key in lock.keys:
        if key.entry.figure and (key.dataset, key.entry.figure.release) not in releases:
            raise TaintcrawlError(f"line {numbers[key.place]} is of a release that is missing. {_ADVICE}")
    return lock


def _add(lock: Lock, record: Record) -> None:
    match record:
        case Subject():
            lock.subjects.append(record)
        case Key():
            lock.keys.append(record)
        case Release():
            lock.releases.append(record)
        case Page():
            record.body()
            lock.pages.append(record)
