"""The libraries of the `catalogue` extra."""

from importlib.util import find_spec

from taintcrawl.errors import MissingExtraError


def require_libraries() -> None:
    if not all(map(find_spec, ("extruct", "feedparser", "pyoxigraph", "pypdf"))):
        raise MissingExtraError("The catalogue", "catalogue")
