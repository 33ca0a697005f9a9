"""Keeping a MediaWiki and the store in step, and exporting to Wikidata."""
