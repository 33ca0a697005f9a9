"""From wikitext to directives, and from values back to a rendered page."""
