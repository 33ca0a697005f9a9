"""The state of each marker."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from taintcrawl.checking.model import Cause
from taintcrawl.checking.state import StoredDirective
from taintcrawl.directives.slots import Slot
from taintcrawl.figures.releases import Doubt
from taintcrawl.quoting.quoted import Quoted
from taintcrawl.quoting.writing import Answer
from taintcrawl.store.taints import StoredTaint


class MarkerState(StrEnum):
    """From the worst."""

    BROKEN = "broken"
    UNCHECKED = "unchecked"
    HELD = "held"
    CHANGED = "changed"
    STALE = "stale"
    CURRENT = "current"


@dataclass(frozen=True, slots=True)
class Finding:
    """Its fields are those of the JSON output."""

    file: str
    line: int
    state: MarkerState
    old: str | None = None
    new: str | None = None
    url: str | None = None
    detail: str | None = None

    def words(self) -> str:
        """What follows the state in a line of the report."""
        if self.state is MarkerState.STALE:
            change = f"{self.old} is now {self.new}" if self.old else f"it is empty, and is now {self.new}"
        else:
            is_shown = not self.new or self.new == self.old or self.new in (self.detail or "")
            change = "" if is_shown else f"{self.old or 'nothing'} would be {self.new}"
        return " ".join(": ".join(filter(None, (change, self.detail))).split())


Trouble = tuple[MarkerState, str]
_STATES = {
    Cause.GUARD: MarkerState.HELD,
    Cause.CHANGED: MarkerState.CHANGED,
    Cause.BLOCKED: MarkerState.UNCHECKED,
    Cause.UNREACHABLE: MarkerState.UNCHECKED,
}


def trouble_of(stored: StoredDirective, taints: Sequence[StoredTaint], problem: str | None) -> Trouble | None:
    """What is wrong with a directive's run as a whole, and not only with some keys of a dataset."""
    for taint in taints:
        if taint.cause is not Cause.NEW and not taint.dataset:
            return _STATES.get(taint.cause, MarkerState.BROKEN), taint.detail
    if stored.state.failures or not stored.checked_at:
        return MarkerState.UNCHECKED, problem or "the run ended before it was checked"
    return None


def finding_for(
    title: str,
    slot: Slot,
    answer: Answer | None,
    given: Quoted,
    troubles: list[Trouble],
    reasons: dict[tuple[str, str], str],
) -> Finding:
    """`troubles` are those of its sources, and `reasons` say why the keys that files show are held."""
    url = given.readers[0].directive.src if given.readers else None
    finding = Finding(title, slot.line, MarkerState.CURRENT, slot.shown if slot.has_room else None, url=url)
    dataset = slot.directive.name if slot.directive and slot.directive.key_column else None
    held = (
        [reason for (name, key), reason in reasons.items() if name == dataset]
        if dataset
        else [
            reasons[each.name, each.key] for each in sorted(given.waiting) if (each.name, each.key) in reasons
        ]
    )
    found = [*troubles]
    if fault := slot.fault or (answer and answer.fault):
        found.append((MarkerState.BROKEN, fault))
    if given.passed_over and given.entry and given.entry.hold and given.entry.hold.doubt is Doubt.VANISHED:
        found.append((MarkerState.BROKEN, given.passed_over))
    if hold := "; ".join(held[:3]) or given.hold:
        found.append((MarkerState.HELD, hold))
    if trouble := min(found, key=lambda each: list(MarkerState).index(each[0]), default=None):
        return replace(finding, state=trouble[0], detail=trouble[1])
    if answer and answer.text is None:
        return replace(finding, state=MarkerState.BROKEN, detail="the source has no figure for it")
    state = MarkerState.STALE if answer and answer.markup is not None else MarkerState.CURRENT
    remarks = "; ".join(filter(None, (*slot.warnings, given.passed_over if given.entry else "")))
    return replace(finding, state=state, new=answer.text if answer else None, detail=remarks or None)
