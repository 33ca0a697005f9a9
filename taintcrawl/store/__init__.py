"""The page store: one module per kind of thing stored, each a set of functions over a connection."""
