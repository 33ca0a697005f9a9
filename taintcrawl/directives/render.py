"""A page with its values in place. A value is put in once and never read again, so it stays text."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from taintcrawl.directives.kept import KeptRegexes
from taintcrawl.directives.model import Directive
from taintcrawl.directives.outline import Place, outline
from taintcrawl.directives.parameters import claimant, prefix_of
from taintcrawl.directives.values import Feed, Values
from taintcrawl.errors import LimitError

__all__ = ["Feed", "Rendered", "Segment", "Values", "render_page"]

# A short page can repeat a long list many times over.
MAX_RENDERED_CHARACTERS = 50_000_000
_SEGMENT_COST = 20


@dataclass(frozen=True, slots=True)
class Segment:
    """Wikitext or, with a `ref`, one value of that feed: literal text."""

    text: str
    ref: int | None = None
    path: str | None = None  # of a figure's evidence in the web interface


@dataclass(frozen=True, slots=True)
class Rendered:
    segments: tuple[Segment, ...]
    values: tuple[str, ...]  # of the page's own directives in page order, then of those aimed at it
    holds: frozenset[tuple[int, str]] = frozenset()  # each held key that it shows, after its open taint
    readers: frozenset[int] = frozenset()  # the directives whose figures its calls show
    kept: tuple[
        tuple[str, str], ...
    ] = ()  # the subjects that do not follow their sources, each with the reason

    @property
    def text(self) -> str:
        return "".join(segment.text for segment in self.segments)


_Parameters = dict[str, list[Segment]]


def render_page(
    text: str,
    title: str,
    *,
    own: Mapping[str, Feed],
    aimed: Sequence[Feed],
    templates: Mapping[str, str],
    kept: Mapping[str, KeptRegexes] | None = None,
) -> Rendered:
    """`own` is by Directive.key(), `aimed` comes from other pages, and the rest are by full title."""
    kept = kept or {}
    renderer = _Renderer(title, templates, kept)
    places = outline(text, title, transcluded=False, kept=kept.get(title, ()))

    def feed_of(directive: Directive) -> Feed | None:
        return own.get(directive.key()) if directive.dst is None and directive.extracting else None

    def show(place: Place) -> list[Segment]:
        assert place.directive
        feed, view = feed_of(place.directive), place.directive.view
        if place.value and not (feed and feed.values and not feed.claims):
            return [Segment(place.value)]  # the author's, until the source has borne it out
        if feed and feed.show and view:
            return [Segment(feed.show(view), feed.ref)]
        return renderer.show(feed) if feed else []

    awaited = {feed.directive.name for feed in aimed if feed.values is None}
    segments = renderer.fill(text, places, renderer.offered(aimed), show, awaited)
    feeds = [*(feed_of(place.directive) for place in places if place.directive), *aimed]
    lists = [feed.values.items for feed in feeds if feed and feed.values]
    renderer.spend(sum(map(len, lists)))
    return Rendered(tuple(segments), tuple(item for items in lists for item in items))


class _Renderer:
    def __init__(self, title: str, templates: Mapping[str, str], kept: Mapping[str, KeptRegexes]) -> None:
        self._kept = kept
        self._title = title
        self._templates = templates
        self._outlines: dict[str, tuple[str, list[Place]]] = {}
        self._spent = 0

    def spend(self, characters: int) -> None:
        self._spent += characters
        if self._spent > MAX_RENDERED_CHARACTERS:
            raise LimitError(f"{self._title} renders to more than {MAX_RENDERED_CHARACTERS:,} characters")

    def show(self, feed: Feed) -> list[Segment]:
        """The feed's items, through its template or else joined."""
        if feed.values is None:
            return []
        parameters = _parameters(feed.values, feed.ref)
        self.spend(len(parameters) * _SEGMENT_COST)
        title = feed.directive.template
        if title is None or title not in self._templates:
            return parameters["*"]
        if title not in self._outlines:
            text = self._templates[title].rstrip()  # as MediaWiki does when it saves a page
            self._outlines[title] = (
                text,
                outline(text, title, transcluded=True, kept=self._kept.get(title, ())),
            )
        return self.fill(*self._outlines[title], parameters, lambda _: [], set())

    def offered(self, aimed: Sequence[Feed]) -> _Parameters:
        """The parameters that other pages' directives give to this one."""
        offered: _Parameters = {}
        lists = []
        for feed in aimed:
            if feed.values is None:
                continue
            if feed.directive.template:
                parameters = dict.fromkeys(("1", "*"), self.show(feed))
            else:
                parameters = _parameters(feed.values, feed.ref)
            lists.append(parameters["*"])
            for name, segments in parameters.items():
                offered.setdefault(prefix_of(feed.directive) + name, segments)
        if lists:
            offered["*"] = _joined(lists)
        return offered

    def fill(
        self,
        text: str,
        places: list[Place],
        parameters: _Parameters,
        show: Callable[[Place], list[Segment]],
        awaited: set[str | None],
    ) -> list[Segment]:
        """`awaited` holds the names of the directives whose first values are yet to come."""
        self.spend(len(places))
        segments: list[Segment] = []
        default_ends: list[int] = []
        position = 0

        def copy_up_to(stop: int) -> None:
            nonlocal position
            while default_ends and default_ends[-1] <= stop:
                end = default_ends.pop()
                add([Segment(text[position : end - len("}}}")])])
                position = max(position, end)
            add([Segment(text[position:stop])])

        def add(more: list[Segment]) -> None:
            self.spend(sum(len(segment.text) + _SEGMENT_COST for segment in more))
            segments.extend(segment for segment in more if segment.text or segment.ref is not None)

        for place in places:
            if place.start < position:
                position = max(position, place.end)
                continue
            copy_up_to(place.start)
            position = place.end
            if place.directive:
                add(show(place))
            elif place.parameter in parameters:
                add(parameters[place.parameter])
            elif place.default_start is not None:
                position = place.default_start
                default_ends.append(place.end)
            elif place.parameter and not _is_awaited(place.parameter, awaited):
                position = place.start
        copy_up_to(len(text))
        return segments


def _is_awaited(parameter: str, awaited: set[str | None]) -> bool:
    return parameter == "*" or claimant(parameter) in awaited


def _parameters(values: Values, ref: int) -> _Parameters:
    parameters = {name: [Segment(item, ref)] for name, item in values.by_parameter().items()}
    parameters["*"] = _joined([Segment(item, ref)] for item in values.items)
    return parameters


def _joined(lists: Iterable[list[Segment]]) -> list[Segment]:
    comma = Segment(", ")
    return [segment for segments in lists for segment in (comma, *segments)][1:]
