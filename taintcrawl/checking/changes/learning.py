"""Learning which parts of a page vary by themselves: view counters, tokens in links, rotating teasers.

A part is a figure or token in a line that otherwise stays, or whatever stands between two lines that stay.
"""

import hashlib
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from taintcrawl.checking.changes.diffs import Hunk
from taintcrawl.checking.state import Part
from taintcrawl.quantities.words import phrases

MOST_PARTS = 8  # that may vary at once; more is a page that has changed
_REMEMBERED = 24
_CHECKS_BEFORE_FORGETTING = {"recheck": 3, "often": 12, "": 3}
_SLOT = re.compile(
    r"(?<=[?&;])([\w.%\[\]-]{1,60}=)[^&;<>\s]*|(?<!\d)\d+(?:[,. ']\d{3})+(?!\w)|(?<![\w-])(?=[\w-]*\d)[\w-]++"
    r"|(?<!\w)[A-Za-z]{20,}"
)
_FIGURE = re.compile(r"-?\d[\d,. '-]{0,14}[^\W\d]{0,4}")
_COUNTER = re.compile(phrases("counters"), re.IGNORECASE)
_OWN_COUNTER = re.compile(phrases("own_counters"), re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Spot:
    """A part that differs between two versions."""

    key: str
    label: str
    kind: Literal["figure", "token", "parameter", "text"]
    value: str
    template: str = ""
    is_main: bool = True
    is_notice: bool = False

    @property
    def is_plainly_noise(self) -> bool:
        """Enough to believe that it varies by itself, once it has differed on a recheck."""
        if self.kind == "figure":
            return not self.is_main or bool(_COUNTER.search(self.template))
        return self.kind != "text" or not (
            self.is_main and re.search(r"\d", re.sub(r"<\S*>", "", self.value))
        )

    @property
    def may_be_learned_slowly(self) -> bool:
        """From differing on nearly every check, which a figure that is published daily does too."""
        if self.is_notice:
            return False
        if self.kind == "parameter":
            return not self.is_main or _looks_random(self.value)
        return not self.is_main or (self.kind == "figure" and bool(_OWN_COUNTER.search(self.template)))


def spots_in(hunk: Hunk, hop: int, outside: Collection[str], notices: Collection[str]) -> Iterator[Spot]:
    """`outside` are the lines that are not main content."""
    lines = (*hunk.removed, *hunk.added)
    is_main, is_notice = any(line not in outside for line in lines), any(line in notices for line in lines)
    above, below = _template(hunk.above)[-60:], _template(hunk.below)[:60]
    if len(hunk.removed) != 1 or len(hunk.added) != 1 or _template(lines[0]) != _template(lines[1]):
        label = f'the text between "{above[-40:]}" and "{below[:40]}"'
        yield Spot(_key(hop, above, below), label, "text", "\n".join(hunk.added), "", is_main, is_notice)
        return
    template = _template(lines[1])
    if not re.search(r"[^\W\d]{3}", template):  # a bare figure is known by the line above
        template = f"{above} {template}"
    slots = zip(_SLOT.finditer(lines[0]), _SLOT.finditer(lines[1]), strict=False)
    room = MOST_PARTS + 1  # enough to show that too much has changed
    for index, (old, new) in enumerate(slots):
        if old[0] != new[0] and room:
            value = new[0][len(new[1] or "") :]
            # A parameter is one part in all the links that have it.
            if new[1] and _looks_random(value):
                yield Spot(
                    _key(hop, new[1]), f"{new[1]}… in links", "parameter", value, "", is_main, is_notice
                )
                continue
            room -= 1
            label = f"{lines[1][: new.start()][-40:]}{new[1] or ''}…{lines[1][new.end() :][:40]}"
            kind: Literal["token", "figure"] = (
                "token" if _looks_random(value) and not _FIGURE.fullmatch(value) else "figure"
            )
            yield Spot(_key(hop, template, index), label, kind, value, template, is_main, is_notice)


def learn(
    known: Sequence[Part], spots: Sequence[Spot], restless: Collection[str]
) -> tuple[tuple[Part, ...], bool]:
    """The parts that have differed in this check, and whether they account for all of the change.

    `restless` are the keys of those that differed again on the recheck.
    """
    by_key, varying, unexplained = {part.key: part for part in known}, [], []
    for spot in {spot.key: spot for spot in spots}.values():
        part = by_key.get(spot.key) or Part(spot.key, spot.label)
        if part.how == "undone":
            unexplained.append((spot, part))
        elif spot.key in restless:
            # A figure in the main content has to show it twice running, and then anew at every check.
            if spot.is_plainly_noise or (part.history & 1 and part.needs_recheck):
                is_doubtful = (
                    spot.is_main
                    and spot.kind in ("figure", "text")
                    and not _OWN_COUNTER.search(spot.template)
                )
                varying.append(replace(part, how="recheck", needs_recheck=is_doubtful))
            else:
                varying.append(replace(part, needs_recheck=True))
                unexplained.append((spot, part))
        elif part.how and not part.needs_recheck and (part.how == "recheck" or spot.may_be_learned_slowly):
            varying.append(part)
        else:
            unexplained.append((spot, part))
    is_rest_still = all(spot.may_be_learned_slowly and part.how != "undone" for spot, part in unexplained)
    if not is_rest_still or len(unexplained) > MOST_PARTS:
        return tuple(varying[:_REMEMBERED]), False
    # With this check, three in a row or four of five.
    often = [part.history & 3 == 3 or (part.history & 15).bit_count() >= 3 for _, part in unexplained]
    varying += (
        replace(part, how="often" if is_often else "")
        for (_, part), is_often in zip(unexplained, often, strict=True)
    )
    return tuple(varying[:_REMEMBERED]), all(often)


def remember(known: Sequence[Part], varying: Sequence[Part]) -> tuple[Part, ...]:
    """The parts after one more check. One that has come to stand still is forgotten."""
    moved = {part.key: replace(part, history=(part.history << 1 | 1) & 0xFFF) for part in varying}
    parts = [moved.pop(part.key, replace(part, history=part.history << 1 & 0xFFF)) for part in known]
    parts += moved.values()
    kept = [
        part
        for part in parts
        if part.how == "undone" or part.history % (1 << _CHECKS_BEFORE_FORGETTING[part.how])
    ]
    return tuple(sorted(kept, key=lambda part: (part.how != "undone", not part.how))[:_REMEMBERED])


def _template(line: str) -> str:
    return _SLOT.sub(r"\1#", line)


def _key(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:8]


def _looks_random(value: str) -> bool:
    """Letters and digits that keep alternating, or a Unix time, and not a name such as report-2025-03."""
    turns = len(re.findall(r"[a-z](?=[A-Z0-9])|[0-9](?=[A-Za-z])|[A-Z](?=[0-9])", value))
    return (len(value) >= 6 and turns >= 3) or bool(
        re.fullmatch(r"1\d{9}(?:\d{3})?|0\.\d{9,}|[0-9a-f]{16,}", value)
    )
