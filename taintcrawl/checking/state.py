"""What a directive remembers between checks. Stored as JSON under these field names.

These are msgspec structs because every check decodes and compares them.
"""

from msgspec import Struct, field

from taintcrawl.checking.model import Cause, Extraction
from taintcrawl.checking.validators import FailedRequest
from taintcrawl.directives.model import Directive
from taintcrawl.directives.values import Claim
from taintcrawl.steps.model import Followed


class Hop(Struct, frozen=True, omit_defaults=True):
    """One fetched document on a chain."""

    url: str  # after redirects
    snapshot: str
    content_type: str = ""
    modified: float | None = None  # Last-Modified
    validators: int = 0  # see validators_mark
    moved_to: str = ""  # where a landing page has been redirected for good
    digest: str | None = None  # only taken where it can decide something
    left_out: int = 0  # a checksum of what the digest leaves out of the main content, if that is known
    followed: Followed | None = None
    pages: tuple["Hop", ...] = ()  # that were joined into it, each with its link to the next
    failed_requests: tuple[FailedRequest, ...] = ()  # of the page's scripts, in the browser
    has_no_length: bool = False  # it came without a Content-Length

    def differs_in_noise(self, other: "Hop") -> bool:
        return bool(self.left_out and other.left_out) and self.left_out != other.left_out

    def has_same_bytes(self, other: "Hop") -> bool:
        return (self.snapshot, self.url, self.content_type) == (other.snapshot, other.url, other.content_type)


class Failure(Struct, frozen=True, omit_defaults=True):
    cause: Cause
    detail: str
    url: str
    hop: int
    retry_at: float | None = None  # from Retry-After
    limits: tuple[float, ...] = ()  # on reading, if one of them was hit
    status: int | None = None  # if an HTTP status is the failure
    repair_reads: tuple[str, ...] = ()  # the values that the proposed repair reads


class Part(Struct, frozen=True, omit_defaults=True):
    """A part of a page that has been seen to vary by itself."""

    key: str
    label: str
    # How it was learned: "recheck" or "often". Empty while it is only suspected, and "undone" by a person.
    how: str = ""
    history: int = 0  # a bit for each check, the latest lowest, set if it differed
    needs_recheck: bool = False  # it is in the main content, so each check must see it vary


class HeldKeys(Struct, frozen=True):
    """The keys of a dataset that a run holds, while it publishes the others."""

    detail: str
    lines: tuple[str, ...]  # the first of them, each with its reason


class Observation(Struct, frozen=True, omit_defaults=True):
    """One run of a chain: how far it came, and what it read. Values beside a failure are held."""

    hops: tuple[Hop, ...] = ()
    values: Extraction | None = None
    failure: Failure | None = None
    # How the first changed hop differs from the baseline.
    change_summary: str | None = field(default=None, name="gist")
    minor: str | None = None  # why the change is too small to taint or alert for
    varying: tuple[Part, ...] = ()  # the learned and suspected parts that differed
    held_keys: HeldKeys | None = None

    def failure_at_end(self, cause: Cause, detail: str) -> Failure:
        return Failure(cause, detail, self.hops[-1].url, len(self.hops) - 1)


class State(Struct, frozen=True, omit_defaults=True):
    baseline: tuple[Hop, ...] = ()  # the last run that worked
    values: Extraction | None = None  # read from the baseline's last hop
    dated: float | None = None  # the latest date seen with these values
    rules: int = 0  # the version of the rules behind the digests
    # The run that is failing now, so that its bytes are not read twice.
    last_failed_run: Observation | None = field(default=None, name="setback")
    findings: dict[Cause, str] = {}  # fingerprints of what has been reported and still holds
    failures: int = 0  # transient errors in a row
    since: float | None = None  # the first check
    changes: tuple[float, ...] = ()  # when the latest changes were seen
    starts_reviewed: bool = False  # the first check opens no taint
    parts: tuple[Part, ...] = ()
    claims: tuple[Claim, ...] = ()  # what its page shows, until the source has borne that out
    series: tuple[str, ...] = ()  # the keys of a dataset whose earlier periods are wanted
    must_read: bool = False  # more is wanted of the source than the last check read


class StoredDirective(Struct, frozen=True):
    """A stored directive, with all that its check needs."""

    id: int
    version: int
    page: str  # the page that gets the values and the taints
    source: str
    directive: Directive
    state: State
    required_parameters: tuple[str, ...] = ()  # that its values must fill
    lacks_template: bool = False
    scheduled: bool = True
    checked_at: float = 0


class Evidence(Struct, frozen=True, omit_defaults=True):
    """What a taint shows its reviewer."""

    directive: Directive | None = None
    before: Observation = Observation()
    after: Observation = Observation()
    hop: int | None = None
    repair: Directive | None = None


def values_differ(old: Extraction | None, new: Extraction | None) -> bool:
    return new is not None and (
        old is None or (old.items, old.names, old.release) != (new.items, new.names, new.release)
    )


def is_new_figure(directive: Directive, old: Extraction | None, new: Extraction | None) -> bool:
    """FIGURE shows a named cell's period, unit and status too, so a change in those is an update."""
    if directive.name and old and new and old.cell and new.cell:
        before, after = ((cell.period_end, cell.unit, cell.status) for cell in (old.cell, new.cell))
        if before != after:
            return True
    return values_differ(old, new)
