"""The whole schema: importing a module of tables adds them to `metadata`."""

from taintcrawl.store.schema import metadata

__all__ = ["metadata"]
