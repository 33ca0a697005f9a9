"""From a list of arguments, in any of the written forms, to a Directive."""

from typing import Any

from taintcrawl.directives.braces import URL_START
from taintcrawl.directives.chains import chain_of
from taintcrawl.directives.model import Directive
from taintcrawl.directives.names import LABELS, MAX_ARGUMENTS, REPEATABLE
from taintcrawl.directives.options import READERS
from taintcrawl.directives.views import OPTIONS, PLAIN, View, read_view
from taintcrawl.directives.wikitext import Argument, MalformedError
from taintcrawl.errors import TaintcrawlError
from taintcrawl.steps import KINDS

_ABOUT_VALUES = (
    "include",
    "exclude",
    "template",
    "message",
    "expect",
    "count",
    "max-change",
    "item",
    "property",
    "decimal",
    *OPTIONS,
)
_EXCLUSIVE = (
    ("template", "message"),
    ("extract", "stylesheet"),
    *((label, other) for label in sorted(LABELS) for other in ("extract", "stylesheet")),
    *(("key", other) for other in ("extract", "stylesheet", "template", "message", "include", "exclude")),
    *(("key", other) for other in ("only", "keyword", "keep", "above", "below", "item")),
    *((other, option) for option in OPTIONS for other in ("key", "template", "message")),
)


def build_directive(
    arguments: list[Argument], *, must_extract: bool, title: str | None, offset: int, max_follows: int
) -> Directive:
    """`offset` is the directive's own, for faults that belong to no argument."""
    places: dict[str, int] = {}
    fields: dict[str, Any] = {}
    lists: dict[str, list[str]] = {}
    steps: list[Argument] = []
    options: dict[str, str] = {}
    named = sorted(_name_anonymous(arguments, must_extract), key=lambda each: each.number)
    for count, argument in enumerate(named, 1):
        if count > MAX_ARGUMENTS:
            raise MalformedError(f"more than {MAX_ARGUMENTS} arguments", argument.offset)
        name = str(argument.name)
        if name in places and name not in REPEATABLE:
            raise MalformedError(f"{name} is given twice", argument.offset)
        places.setdefault(name, argument.offset)
        if name in KINDS and len(steps) >= max_follows:
            what = "follows" if name == "follow" else "steps"
            raise MalformedError(f"more than {max_follows} {what} (TAINTCRAWL_MAX_FOLLOWS)", argument.offset)
        if not argument.value:
            raise MalformedError(f"{name} is empty", argument.offset)
        if name in OPTIONS:
            options[name] = argument.value
            fields["view"] = _view(options, argument.offset)
            continue
        field, read = READERS[name]
        try:
            value = read(argument.value)
        except TaintcrawlError as error:
            raise MalformedError(f"{name}: {error}", argument.offset) from error
        if name in KINDS:
            steps.append(argument)
        elif name in REPEATABLE:
            lists.setdefault(field, []).append(value)
        else:
            fields[field] = value
    if "src" not in fields:
        raise MalformedError("no source: give an http or https URL, first or as src=", offset)
    if fields.get("dst") == title:
        fields.pop("dst", None)
    fields.update((field, tuple(values)) for field, values in lists.items())
    if fields.get("browser"):
        fields["fragment"] = next(each for each in named if each.name == "src").value.partition("#")[2]
    digest = fields.pop("digest", None)
    fields.update(digest_bytes=digest == "bytes", digest_page=digest == "page")
    directive = Directive(**fields).with_chain(chain_of(steps, has_browser=bool(fields.get("browser"))))
    if must_extract and not directive.extracting:
        raise MalformedError("EXTRACT needs a selector after the URL; TAINT only watches a page", offset)
    _refuse_contradictions(directive, places)
    return directive


def _view(options: dict[str, str], offset: int) -> View | None:
    try:
        view = read_view(options)
    except TaintcrawlError as error:
        raise MalformedError(f"{error}. If this is a regex, start it with regex:", offset) from error
    if view.show == "rank":
        raise MalformedError("show=rank needs a dataset, and a FIGURE for one of its keys", offset)
    if view.period:
        raise MalformedError("period= needs a FIGURE; here, name the period with row= or column=", offset)
    return None if view == PLAIN else view


def _name_anonymous(arguments: list[Argument], must_extract: bool) -> list[Argument]:
    named = {argument.name for argument in arguments}
    anonymous = [argument for argument in arguments if argument.name is None]
    if len(anonymous) > 1 and URL_START.match(anonymous[1].value):
        roles = ["dst", "src"]
    elif "src" not in named or (anonymous and URL_START.match(anonymous[0].value)):
        roles = ["src"]
    else:
        roles = []
    selectors = len(anonymous) - len(roles)
    roles += ["follow"] * selectors
    if selectors > 0 and must_extract and not named & {"extract", "stylesheet", "key", *LABELS}:
        roles[-1] = "extract"
    role = iter(roles)
    return [argument if argument.name else argument._replace(name=next(role)) for argument in arguments]


def _refuse_contradictions(directive: Directive, places: dict[str, int]) -> None:
    for first, second in _EXCLUSIVE:
        if first in places and second in places:
            raise MalformedError(f"give {first} or {second}, not both", max(places[first], places[second]))
    if "key" in places and "name" not in places:
        raise MalformedError("a dataset needs a name= for FIGURE to find it by", places["key"])
    for name, offset in places.items():
        if name in _ABOUT_VALUES and not directive.extracting:
            raise MalformedError(f"{name} applies to extracted values, but there is no extract", offset)
        if (
            name in ("scope", "ignore", "only", "keyword", "keep", "above", "below")
            and directive.digest_bytes
        ):
            raise MalformedError(
                f"{name} cannot apply with digest=bytes, which covers the whole body", offset
            )
        if name in ("item", "property") and not ({"item", "key"} & places.keys() and "property" in places):
            raise MalformedError("item and property go together", offset)
