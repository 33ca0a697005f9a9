"""The item that a site's spider hands to its pipelines: one per URL."""

from dataclasses import dataclass

from taintcrawl.catalogue.crawl.predecessors import Predecessors
from taintcrawl.catalogue.store.visits import Findings, Visited
from taintcrawl.checking.state import Hop
from taintcrawl.spiders.bounded import Work


@dataclass(init=False)
class SiteItem:
    """Only the fields are exported. The last pipeline fills in `purged` and `problem`."""

    site: str
    url: str
    kind: str | None
    is_changed: bool  # rather than as before, or read again under other schemas
    purged: str | None = None
    problem: str | None = None

    def __init__(
        self,
        visited: Visited,
        findings: Findings,
        *,
        needs_describing: bool = False,
        is_changed: bool = False,
        earlier: Hop | None = None,
        predecessors: Predecessors | None = None,
    ) -> None:
        self.site, self.url, self.is_changed = findings.site.name, visited.url, is_changed
        self.kind = visited.outline.kind if visited.outline else None
        self.visited = visited
        self.findings = findings  # where it goes once it has been read
        self.needs_describing = needs_describing
        self.earlier = earlier  # the document as it was catalogued before
        self.predecessors = predecessors
        self.checker: Work | None = None

    @property
    def snapshot(self) -> str:
        return self.visited.outline.snapshot if self.visited.outline else ""

    @property
    def content_type(self) -> str:
        return self.visited.outline.content_type if self.visited.outline else ""
