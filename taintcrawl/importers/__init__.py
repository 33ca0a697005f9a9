"""Pages from files: wikitext, MediaWiki dumps, and the job lists of other watchers."""
