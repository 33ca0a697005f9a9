"""Checking the figures and citations of an article that has no directives."""
