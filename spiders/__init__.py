"""Spiders: each source is one, and `all` and `due` run many in one engine."""
