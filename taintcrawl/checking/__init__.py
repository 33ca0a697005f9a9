"""The rules of a check, as plain functions over frozen data."""
