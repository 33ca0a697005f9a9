"""Which parameters a page needs, and which directive fills them."""

from taintcrawl.directives.model import Directive
from taintcrawl.directives.outline import outline
from taintcrawl.directives.titles import namespace_of
from taintcrawl.directives.values import Values


def required_parameters(text: str, title: str) -> frozenset[str]:
    """The parameters without a default. One that is itself part of a default is only a fallback."""
    if "{{{" not in text and "$" not in text:
        return frozenset()
    required = set()
    position = 0
    for place in outline(text, title, transcluded=namespace_of(title) in ("Template", "MediaWiki")):
        if place.start >= position and place.parameter and place.default_start is None:
            required.add(place.parameter)
        position = max(position, place.end)
    return frozenset(name for name in required if name.rpartition(".")[2] != "*")


def provided_parameters(directive: Directive, values: Values) -> frozenset[str]:
    """What these values fill: in the directive's template if it has one, else in its target page."""
    return frozenset(values.by_parameter()) if directive.template else target_parameters(directive, values)


def target_parameters(directive: Directive, values: Values) -> frozenset[str]:
    """What these values fill in the target page. A template's whole text arrives there as one item."""
    names = ["1"] if directive.template else values.by_parameter()
    return frozenset(prefix_of(directive) + name for name in names)


def prefix_of(directive: Directive) -> str:
    return f"{directive.name}." if directive.name else ""


def claimant(parameter: str) -> str | None:
    """The `name=` of the directive that fills this parameter of a target page; None for the unnamed one."""
    name, dot, _ = parameter.partition(".")
    return name if dot else None


def clash(a: Directive, b: Directive) -> bool:
    """Whether both would fill the same parameter. Directives that show where they stand fill none."""
    return a.extracting and b.extracting and a.dst is not None and (a.dst, a.name) == (b.dst, b.name)
