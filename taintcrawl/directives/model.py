"""What a directive asks for, whichever way it was written."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

from taintcrawl.directives.views import View
from taintcrawl.steps import KINDS
from taintcrawl.steps.model import Role, Step
from taintcrawl.steps.route import Route, route_of

# Editing these changes who is told what, and when, but not what is read: the baseline stays.
OUTSIDE_KEY = (
    *("every", "wikidata_item", "wikidata_property", "tags", "digest_page"),
    *("only", "keywords", "keeps", "above", "below", "view"),
)


@dataclass(frozen=True, slots=True)
class Directive:
    """Selectors and options keep their written form; the parser has checked that each is valid.

    Directives are stored as JSON under these field names.
    """

    src: str
    dst: str | None = None  # None is the page that holds the directive
    follows: tuple[str, ...] = ()  # the chain's steps, if all are follows
    extracts: tuple[str, ...] = ()
    stylesheet: str | None = None
    includes: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()
    template: str | None = None  # the full title: Template:T for template=T, MediaWiki:M for message=M
    name: str | None = None
    scope: str | None = None
    ignores: tuple[str, ...] = ()
    digest_bytes: bool = False
    date: str | None = None
    every: int | None = None  # seconds; None is auto
    expect: str | None = None  # "number", "date" or a regex
    count: int | None = None
    max_change: float | None = None  # a fraction: 10% is 0.1
    browser: bool = False
    wikidata_item: str | None = None
    wikidata_property: str | None = None
    tags: tuple[str, ...] = ()
    digest_page: bool = False  # minor changes taint too
    only: str | None = None  # "added" or "removed"
    keywords: tuple[str, ...] = ()
    keeps: tuple[str, ...] = ()
    above: str | None = None  # a decimal number, such as -1250.5
    below: str | None = None
    rows: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    table: str | None = None
    file: str | None = None  # a glob for a member of a ZIP file
    key_column: str | None = None  # makes it a dataset
    decimal_mark: str | None = None
    spider: str | None = None  # whose own callbacks find the document, for a Reading
    has_given_values: bool = False  # and find the values too
    steps: tuple[Step, ...] = ()  # the chain's steps, if not all are follows
    fragment: str = ""  # of the landing URL, for the browser
    view: View | None = None  # how its one value is shown where it stands

    @property
    def chain(self) -> tuple[Step, ...]:
        return self.steps or tuple(Step("follow", selector) for selector in self.follows)

    @property
    def route(self) -> Route:
        return route_of(self.chain)

    @property
    def last_hop(self) -> int:
        """The index of the hop that is read."""
        return len(self.route.legs) - 1 if self.steps else len(self.follows)

    def with_chain(self, steps: Sequence[Step]) -> Self:
        """Follows alone are kept as the first release kept them, so that their keys stay."""
        if all(step.name == "follow" for step in steps):
            return replace(self, follows=tuple(step.argument for step in steps), steps=())
        return replace(self, follows=(), steps=tuple(steps))

    def with_follow(self, hop: int, selector: str) -> Self:
        """With another selector for the follow that leaves that hop."""
        steps = list(self.chain)
        exits = [index for index, step in enumerate(steps) if KINDS[step.name].role is Role.EXIT]
        steps[exits[hop]] = Step("follow", selector)
        return self.with_chain(steps)

    def without_reading(self) -> "Directive":
        """Only the way to the last hop."""
        return Directive(self.src, browser=self.browser, fragment=self.fragment).with_chain(self.chain)

    def without_selectors(self) -> Self:
        """All but what names the values."""
        return replace(self, extracts=(), rows=(), columns=(), table=None)

    @property
    def follows_latest(self) -> bool:
        return "latest" in map(str.lower, (*self.rows, *self.columns))

    @property
    def names_a_cell(self) -> bool:
        return bool(self.rows or self.columns or self.table) and not self.key_column

    @property
    def extracting(self) -> bool:
        return (
            bool(self.extracts or self.stylesheet or self.has_given_values or self.key_column)
            or self.names_a_cell
        )

    @property
    def shows_values(self) -> bool:
        """Whether it puts its values where it stands."""
        return self.extracting and not (self.dst or self.key_column)

    @property
    def hides_sign(self) -> bool:
        return bool(self.view and self.view.sign)

    @property
    def has_conditions(self) -> bool:
        return bool(self.only or self.keywords or self.keeps or self.above or self.below)

    def key(self) -> str:
        """Names the directive within its page. Spelling and the options in OUTSIDE_KEY do not count."""
        return self._fingerprint(ignoring=OUTSIDE_KEY)

    def reading(self) -> tuple[object, ...]:
        """Equal for directives that would read the same list from the same source."""
        selectors = (self.chain, self.fragment, self.extracts, self.stylesheet, self.includes, self.excludes)
        labels = (self.rows, self.columns, self.table, self.file, self.key_column)
        return self.src, self.browser, *selectors, *labels

    def _fingerprint(self, *, ignoring: tuple[str, ...]) -> str:
        # Defaults are left out, so that a new option keeps the keys already in stores.
        given = sorted(
            (field.name, getattr(self, field.name))
            for field in fields(self)
            if field.name not in ignoring and getattr(self, field.name) != field.default
        )
        return hashlib.sha256(ascii(given).encode()).hexdigest()[:24]
