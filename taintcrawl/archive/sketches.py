"""A document's smallest shingle hashes (a bottom-k sketch), from which resemblance is estimated."""

import heapq
import re
import zlib
from collections.abc import Iterable

from taintcrawl.archive.fuzzy import WINDOW, fuzzy_hash
from taintcrawl.archive.store.captures import pack_sketch, unpack_sketch
from taintcrawl.documents.model import Document, Element, Kind
from taintcrawl.documents.regions import BOILERPLATE, region_of
from taintcrawl.documents.text import TextReader, document_text, join_lines

_SKETCH_HASHES = 128
_MOST_CHARACTERS = 2_000_000
# Chinese and Japanese have no spaces, so each character counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")


class _MainReader(TextReader):
    """Leaves out what a site repeats on every page, which would make all its short pages alike."""

    def enter(self, element: Element, tag: str, parts: list[str]) -> bool:
        is_repeated = tag in ("aside", "footer") or region_of(element) in BOILERPLATE
        return not is_repeated and super().enter(element, tag, parts)


def main_text(document: Document) -> str:
    if document.kind is not Kind.HTML:
        return document_text(document)
    main = next(document.tree.iter("main"), document.tree)
    return join_lines(_MainReader().read(main)) or document_text(document)


def sketch_of_text(text: str) -> bytes:
    words = _WORD.findall(text[:_MOST_CHARACTERS].lower())
    if len(words) < 3:
        return _sketch([" ".join(words).encode()] if words else [])
    return _sketch(map(str.encode, map(" ".join, zip(words, words[1:], words[2:], strict=False))))


def sketch_of_bytes(body: bytes) -> bytes:
    """Runs of its ssdeep hash stand in for the words of a body that has none."""
    size, *parts = fuzzy_hash(body).encode().split(b":")
    runs = [
        b"%d:%s" % (int(size) << doubled, part[at : at + WINDOW])
        for doubled, part in enumerate(parts)
        for at in range(len(part) - WINDOW + 1)
    ]
    return _sketch(runs or [body])


def _sketch(shingles: Iterable[bytes]) -> bytes:
    # The multiplication scatters a CRC, which is linear and so would order similar shingles alike.
    hashes = {(crc * 0x9E3779B1) & 0xFFFFFFFF for crc in map(zlib.crc32, shingles)}
    return pack_sketch(heapq.nsmallest(_SKETCH_HASHES, hashes))


def resemblance(one: bytes, other: bytes) -> int:
    """The percentage of their shingles that both have. Exact for short documents."""
    ours, theirs = set(unpack_sketch(one)), set(unpack_sketch(other))
    sample = sorted(ours | theirs)
    if _SKETCH_HASHES in (len(ours), len(theirs)):
        del sample[_SKETCH_HASHES:]
    return 100 * len((ours & theirs).intersection(sample)) // len(sample) if sample else 0
