"""Rules that are run together in a worker, to save a round trip or a second parse."""

from typing import Any

from taintcrawl.checking.digest import digest_hop
from taintcrawl.checking.follow import follow_link
from taintcrawl.checking.model import Followed
from taintcrawl.checking.noise import Noise, find_noise
from taintcrawl.directives.model import Directive
from taintcrawl.documents.model import Document


def read_link(document: Document, directive: Directive, index: int) -> tuple[Followed, str | None]:
    """Where a hop leads, and its digest if the directive is a watch."""
    followed = follow_link(document, directive.follows[index])
    return followed, None if directive.extracting else digest_hop(document, directive, False)


def noise_in(*arguments: Any) -> list[Noise]:
    """find_noise, for a worker's way of calling: the documents, then the directive and `final`."""
    *documents, directive, final = arguments
    return find_noise(documents, directive, final)
