"""The values that a directive has read, as rendering needs them."""

from dataclasses import dataclass

from taintcrawl.directives.model import Directive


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
