"""The item that a spider hands to the pipelines: one per directive."""

from dataclasses import dataclass, field

from taintcrawl.checking.model import Extraction
from taintcrawl.checking.state import Failure, Hop, Job, Observation
from taintcrawl.directives.model import Directive


@dataclass(slots=True)
class CheckItem:
    job: Job = field(repr=False)
    hops: list[Hop] = field(default_factory=list)
    values: Extraction | None = None
    failure: Failure | None = None
    repair: Directive | None = None
    settled: bool = False  # the last hop's bytes were read by an earlier check, with the result above
    second_look: bool = False

    @property
    def needs_reading(self) -> bool:
        return not self.settled and self.failure is None

    def observation(self) -> Observation:
        return Observation(tuple(self.hops), self.values, self.failure)
