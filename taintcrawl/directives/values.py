"""The values that a directive has read, and those that a person has typed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

from msgspec import Struct

from taintcrawl.directives.markup import WIKITEXT
from taintcrawl.directives.model import Directive
from taintcrawl.directives.views import PLAIN, View


class Claim(Struct, frozen=True, omit_defaults=True):
    """What a person has typed where a figure is shown. Stored as JSON under these field names."""

    text: str
    view: View = PLAIN
    # Set if it replaced a value that was there: the last day of the source's period then, or "" for none.
    overrules: str | None = None
    item: str = ""  # the parameter of a target page that shows it
    is_promise: bool = False  # nobody typed it, but a reviewer was shown it as what a repair reads

    @classmethod
    def promise(cls, items: Iterable[str]) -> Self:
        return cls(" ".join(", ".join(items).split()), is_promise=True)


@dataclass(frozen=True, slots=True)
class Values:
    items: tuple[str, ...]
    names: tuple[str | None, ...] = ()  # of regex groups: empty, or one per item

    def by_parameter(self) -> dict[str, str]:
        """Every item by its number, and the first of each named group by its name."""
        parameters = {str(number): item for number, item in enumerate(self.items, 1)}
        for name, item in zip(self.names, self.items, strict=False):
            if name:
                parameters.setdefault(name, item)
        return parameters


@dataclass(frozen=True, slots=True)
class Feed:
    directive: Directive
    values: Values | None  # None until the first successful check
    ref: int  # the caller's id, handed back with each value shown
    show: Callable[[View], str] | None = None  # its one figure, as a view asks for it
    claims: tuple[Claim, ...] = ()  # that the source has not borne out

    def as_wikitext(self) -> str:
        """The items joined, or a call that has the wiki itself pass them through the template or message."""
        assert self.values is not None
        items, template = list(map(WIKITEXT.escape, self.values.items)), self.directive.template
        if template is None:
            return ", ".join(items).rstrip()
        if template.startswith("MediaWiki:"):
            return "{{" + "|".join([template.replace("MediaWiki:", "int:", 1), *items]) + "}}"
        named = (f"{name}={WIKITEXT.escape(item)}" for name, item in self.values.by_parameter().items())
        return "{{" + "|".join([template, *named, f"*={', '.join(items)}"]) + "}}"
