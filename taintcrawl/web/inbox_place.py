"""Where a reviewer is in the inbox. Links and forms carry it, so that a decision leads back there."""

from dataclasses import asdict, dataclass
from typing import Annotated, Literal

from fastapi import Depends, Response

from taintcrawl.checking.model import Cause
from taintcrawl.directives.options import read_tag
from taintcrawl.errors import TaintcrawlError
from taintcrawl.services.review import Selection
from taintcrawl.store.inbox import Filter, Moment
from taintcrawl.ui.web.state import LARGEST_ID, Fields, Search, Through
from taintcrawl.ui.web.views import go_to, link, page_path

Sort = Literal["newest", "size"]


def read_tags(text: str) -> tuple[str, ...]:
    """One tag, or several with commas between them."""
    return tuple(map(read_tag, text.replace(",", " ").split()))


def read_filter(cause: str, text: str, tag: str) -> Filter:
    try:
        return Filter(Cause(cause) if cause else None, text.strip(), read_tags(tag))
    except ValueError:
        raise TaintcrawlError(f"there is no cause {cause!r}; the causes are {', '.join(Cause)}") from None


@dataclass(frozen=True, slots=True)
class Place:
    cause: str = ""
    q: Search = ""
    tag: Search = ""
    sort: Sort = "newest"
    through: Through = LARGEST_ID

    @property
    def chosen(self) -> Filter:
        return read_filter(self.cause, self.q, self.tag)

    def fields(self, **changes: object) -> dict[str, object]:
        """Those that differ from their defaults."""
        defaults, given = asdict(Place()), asdict(self) | changes
        return {name: value for name, value in given.items() if value not in (None, defaults.get(name))}

    def link(self, path: str, **changes: object) -> str:
        return link(path, **self.fields(**changes))


def place_in(form: Fields) -> Place:
    through = form.number("through") if "through" in form else LARGEST_ID
    sort: Sort = "size" if form.text("sort") == "size" else "newest"
    return Place(form.text("cause"), form.text("q"), form.text("tag"), sort, through)


def selection_in(form: Fields) -> Selection:
    """Every field is bounded by what the reviewer was shown, so a later taint is never reached."""
    all_through = form.number("all_through") if "all_through" in form else None
    seen = Moment(form.number("seen_taint"), form.number("seen_reopening")) if "seen_taint" in form else None
    return Selection(place_in(form).chosen, form.numbers("taint"), form.numbers("group"), all_through, seen)


def onward(form: Fields, title: str, **news: object) -> Response:
    """Somebody who is working through the inbox goes back to their place in it. Others see the page."""
    fields = place_in(form).fields()
    return go_to("/" if fields else page_path(title), **fields, **news)


CurrentPlace = Annotated[Place, Depends()]
