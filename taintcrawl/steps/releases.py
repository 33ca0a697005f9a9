"""Links as releases: the period that each names, which is the newest, and which belong to one family."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from taintcrawl.documents.links import PageLink, document_links
from taintcrawl.documents.markup import local_name
from taintcrawl.documents.model import Document, Element
from taintcrawl.documents.text import collapse
from taintcrawl.documents.urls import stable_url
from taintcrawl.errors import TaintcrawlError
from taintcrawl.quantities import words
from taintcrawl.quantities.periods import Period, PeriodLabel, named_parts, read_period
from taintcrawl.quantities.succession import is_later, moved_on

_FILE_SIZE = re.compile(r"\d[\d.,]* ?(?:[kmg]i?[bo]|bytes|pages)\b", re.IGNORECASE)
_ASIDE = re.compile(r"[(\[（][^][()（）]*[)\]）]")
_PACKED_DATE = re.compile(r"(?<![\d])((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)?(?!\d)")
_CURRENT = re.compile(f"(?i){words.phrases('current_release')}")
_EDITION_WORDS = frozenset(
    {"provisional", "preliminary", "revised", "final", "flash", "advance", "estimate", "new", "latest"}
).union(words.ORDINALS, words.SEASONS)
# "Table 3" and "Part 3" are no releases.
_NUMBERED = re.compile(
    r"(?i)(?:\b(?:n[or]\.|n°|issue|edition|release|ausgabe) ?|第(?=\d+[号期]))(\d{1,6})(?![\d.,]\d)"
)
_ROWS = frozenset({"tr", "li", "dd", "article", "item", "entry"})
_LONGEST_ROW = 600
_MOST_SIBLINGS = 200
_MOST_EDITIONS = 30


class UndecidedError(TaintcrawlError):
    """Which link is the newest cannot be told."""


class Stamp(NamedTuple):
    """The period that a text names, and its other words, which the releases of one family share."""

    label: PeriodLabel
    wording: str


class Release:
    """A link, with what its name, its row and its address each say about its period."""

    def __init__(self, link: PageLink) -> None:
        self.link = link
        self.name = link.title if link.text == link.url else link.text or link.title

    @cached_property
    def address(self) -> str:
        return stable_url(self.link.url)

    @cached_property
    def by_name(self) -> Stamp | None:
        return _stamp(self.name) or _stamp(self.link.title)

    @cached_property
    def by_row(self) -> Stamp | None:
        for texts in _surroundings(self.link.element):
            if found := next(filter(None, map(_stamp, texts)), None):
                return Stamp(found.label, " ".join(filter(None, map(wording, texts))))
        return None

    @cached_property
    def by_address(self) -> Stamp | None:
        parts = urlsplit(self.address)
        path = _PACKED_DATE.sub(
            lambda date: "-".join(filter(None, date.groups())), unquote(f"{parts.path} {parts.query}")
        )
        path = re.sub(r"(?<=\d)_(?=\d)", "-", path).replace("=", " ")
        # The folder often says only when the file was uploaded.
        name = _stamp(path.rstrip("/ ").rpartition("/")[2].replace("_", " "))
        found = name or _stamp(path[-200:].replace("_", " "))
        return found and Stamp(found.label, re.sub(r"\d+ ?", "", wording(path)) + found.wording)


_Source = Callable[[Release], Stamp | None]
_SOURCES: tuple[_Source, ...] = (
    lambda release: release.by_name,
    lambda release: release.by_row,
    lambda release: release.by_address,
)


def wording(text: str) -> str:
    """The words of a text that its next release would share."""
    text = _FILE_SIZE.sub(" ", text)
    found = read_period(text)
    rest = found.rest if found else named_parts(words.fold_periods(text[:_LONGEST_ROW]))[1]
    return " ".join(word for word in rest.split() if word not in _EDITION_WORDS)


def _stamp(text: str) -> Stamp | None:
    plain = _FILE_SIZE.sub(" ", text)
    # In "GDP 2024 (revised 3 May 2026)" the period stands outside the brackets.
    if found := read_period(outside := _ASIDE.sub(" ", plain).strip()):
        asides = (aside for aside in _ASIDE.findall(plain) if not read_period(aside))
        return Stamp(found, " ".join(filter(None, map(wording, (outside, *asides)))))
    found = read_period(plain)
    return found and Stamp(found, wording(plain))


def _surroundings(link: Element | None) -> Iterator[list[str]]:
    """The texts beside a link, from the nearest, up to its row, list item or record."""
    if link is None:
        return
    for holder in islice(link.iterancestors(), 4):
        is_row = local_name(str(holder.tag)) in _ROWS
        if not is_row and any(
            other is not link and other.text == link.text for other in islice(holder.iter("a"), 50)
        ):
            break
        texts = list(islice(filter(None, map(collapse, _texts_outside_links(holder))), 30))
        if holder.tag in ("body", "html") or sum(map(len, texts)) > _LONGEST_ROW:
            break
        yield texts
        if is_row:
            break
    for holder in islice((link, *link.iterancestors()), 4):
        for heading in islice(holder.itersiblings("dt", "h2", "h3", "h4", "h5", preceding=True), 1):
            yield [collapse("".join(heading.itertext()))]
            return


def _texts_outside_links(holder: Element) -> Iterator[str]:
    yield holder.text or ""
    for part in holder.iterdescendants("*"):
        if part.tag not in ("a", "script", "style") and "://" not in (part.text or ""):
            yield part.get("datetime") or part.text or ""
        yield part.tail or ""


def _follows(new: Period, old: Period) -> bool:
    # A bare year beside one of its months may be a month whose name was not understood.
    holds_it = new.first <= old.first and new.frequency == 5 and old.frequency < 5
    return new.last > old.last and not holds_it


def _newest_by(source: _Source, releases: Sequence[Release]) -> list[Release]:
    """Those that no other follows. One date such as 25/03/2025 settles how all are read."""
    labels = [stamp.label for release in releases if (stamp := source(release))]
    ways = [way for way in (0, 1) if all(label.readings[way] for label in labels)]
    if len(labels) < len(releases) or not ways:
        return list(releases)
    unbeaten: set[int] = set()
    for way in ways:
        periods = [label.readings[way] or label.period for label in labels]
        ends = {each.frequency: each for each in sorted(periods, key=lambda each: each.last)}.values()
        unbeaten.update(at for at, own in enumerate(periods) if not any(_follows(end, own) for end in ends))
    return [releases[at] for at in sorted(unbeaten)]


def _narrowed(releases: Sequence[Release]) -> Sequence[Release]:
    """By name; among equals by row, then by an edition such as "second estimate", then by address."""
    for source in _SOURCES:
        if source is _SOURCES[-1] and len(releases) <= _MOST_EDITIONS and releases[0].by_name:
            releases = [
                own for own in releases if not any(_is_later_edition(other, own) for other in releases)
            ] or releases
        releases = _newest_by(source, releases) if len(releases) > 1 else releases
    return releases


def _is_later_edition(new: Release, old: Release) -> bool:
    def numbered(release: Release) -> str:
        text = words.fold(_FILE_SIZE.sub("", release.name))
        return re.sub(r"[^\W\d]+", lambda word: str(words.ORDINALS.get(word[0], word[0])), text)

    return wording(new.name) == wording(old.name) and is_later(numbered(new), numbered(old))


def newest_link(links: Sequence[PageLink]) -> PageLink:
    """Raises UndecidedError unless one address is newer than all the others."""
    by_address: dict[str, Release] = {}
    for release in map(Release, links):
        if release.address not in by_address or (release.by_name and not by_address[release.address].by_name):
            by_address[release.address] = release
    releases = list(by_address.values())
    dated = next(filter(None, (list(filter(source, releases)) for source in _SOURCES)), None)
    if not dated:
        raise UndecidedError(f"no link that matches names a period: {_listed(releases)}")
    best = _narrowed(dated)
    if len(best) > 1:
        raise UndecidedError(f"{_listed(best)} are equally new, or periods of different kinds")
    winner, compared = best[0], set(dated)
    for other in (release for release in releases if release not in compared):
        winner = _against_less_dated(winner, other)
    return winner.link


def _against_less_dated(winner: Release, other: Release) -> Release:
    """`other` matches too, but does not give its period where the winner does."""
    own, theirs = (
        next(filter(None, (source(each) for source in _SOURCES)), None) for each in (winner, other)
    )
    if own and theirs:
        if not _follows(theirs.label.period, own.label.period):
            return winner
        if wording(other.name) == wording(winner.name) or _is_newer_sibling(other, winner):
            return other
    elif not (_CURRENT.search(other.name) or named_parts(words.fold_periods(other.name))[0]):
        return winner  # such as "About the survey"
    raise UndecidedError(f"{_listed([other])} may be newer than {_listed([winner])}")


def _listed(releases: Sequence[Release]) -> str:
    is_distinct = len({release.name for release in releases}) == len(releases)
    names = [each.name if is_distinct and each.name else each.link.url for each in releases[:4]]
    return ", ".join(f'"{name[:120]}"' for name in names) + (" and more" if len(releases) > 4 else "")


def _releases(document: Document) -> list[Release]:
    return list(map(Release, document.view(document_links)))


def _is_sibling(other: Release, chosen: Release) -> bool:
    if other.address == chosen.address:
        return False
    if chosen.by_name and other.by_name:
        return other.by_name.wording == chosen.by_name.wording
    if wording(other.name) == wording(chosen.name) and chosen.by_row and other.by_row:
        return other.by_row.wording == chosen.by_row.wording
    mine = chosen.by_address
    return bool(mine and other.by_address and other.by_address.wording == mine.wording)


def _is_newer_sibling(other: Release, chosen: Release) -> bool:
    return _is_sibling(other, chosen) and list(_narrowed([chosen, other])) == [other]


def family(document: Document, link: PageLink) -> list[PageLink]:
    """The other links of the page that are releases of the same thing."""
    chosen = Release(link)
    return [other.link for other in document.view(_releases) if _is_sibling(other, chosen)]


def newer_siblings(document: Document, link: PageLink) -> list[PageLink]:
    """The links, anywhere on the page, to later releases of the same thing."""
    chosen = Release(link)
    if any(source(chosen) for source in _SOURCES):
        found = (other for other in document.view(_releases) if _is_newer_sibling(other, chosen))
    elif named_parts(words.fold_periods(chosen.name))[0]:  # a month or quarter without its year
        found = (other for other in document.view(_releases) if moved_on(chosen.name, other.name))
    elif _NUMBERED.search(chosen.name):
        found = (other for other in document.view(_releases) if _has_higher_number(other.name, chosen.name))
    else:
        return []
    return [other.link for other in found if other.address != chosen.address][:_MOST_SIBLINGS]


def _has_higher_number(new: str, old: str) -> bool:
    now, was = (_NUMBERED.split(_FILE_SIZE.sub("", each), maxsplit=1) for each in (new, old))
    return now[::2] == was[::2] and len(was) > 1 and int(now[1]) > int(was[1])


def is_dated(link: PageLink) -> bool:
    return any(source(Release(link)) for source in _SOURCES)
