"""Directives for a person: suggestions for a value, and repairs for one that has broken."""
