"""The whole schema: importing a module of tables adds them to `metadata`."""

from taintcrawl.store import schema_analysis, schema_catalogue, schema_review, schema_wiki  # noqa: F401
from taintcrawl.store.schema import metadata

__all__ = ["metadata"]
