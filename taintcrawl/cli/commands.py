"""Every command: its name, its module and its line in --help. `copy-store` is `copy_store_command` there."""

SECTIONS = {
    "Pages": [
        ("demo", "demo", "Watch a bundled statistics site publish a release."),
        ("put", "pages", "Save a page."),
        ("import", "importing", "Take in many pages, another tool's watches, or WARC files."),
        ("show", "pages", "Show a page with its values and taints."),
        ("remove", "pages", "Delete a page and its directives."),
    ],
    "Checking": [
        ("check", "checking", "Check the sources once."),
        ("run", "checking", "Keep checking whatever is due."),
        ("dispatch", "dispatch", "Share the due sources among Scrapyd nodes."),
        ("status", "status", "List tainted pages, and failing or overdue sources."),
        ("sources", "status", "List the sources."),
    ],
    "Review": [
        ("serve", "serve", "Review taints in the browser, and serve the JSON API."),
        ("notify", "notify", "Send the notifications that wait, or a test."),
        ("wiki", "wiki", "Sync with a MediaWiki, or export to Wikidata."),
        ("diff", "review", "Show what changed at a page's source."),
        ("history", "review", "Show a page's values over time."),
        ("clear", "review", "Clear a page's taints."),
    ],
    "Writing directives": [
        ("try", "authoring", "Run a directive, explain each hop, and store nothing."),
        ("suggest", "authoring", "Write a directive that reads a value."),
        ("noise", "authoring", "Find the parts of a source that differ on every fetch."),
    ],
    "Whole sites": [
        ("site", "sites", "Add, crawl, validate and export sites."),
        ("search", "searching", "Search the catalogue."),
        ("sparql", "searching", "Query the catalogue's metadata."),
        ("subscribe", "subscriptions", "Match an XPath against new and changed documents."),
        ("unsubscribe", "subscriptions", "Delete a subscription."),
        ("subscriptions", "subscriptions", "List the subscriptions."),
        ("matches", "subscriptions", "List what a subscription has matched."),
    ],
    "The archive": [
        ("formats", "formats", "Say what the stored documents are, or mine signatures."),
        ("timeline", "timeline", "Show how a URL has changed over time."),
        ("similar", "timeline", "Find a document's near-duplicates."),
        ("conversations", "conversations", "Find the threads in which sites answer each other."),
    ],
    "The store": [
        ("backup", "upkeep", "Copy the store to a file."),
        ("export", "upkeep", "Write out pages, values, taints or snapshots."),
        ("prune", "upkeep", "Drop old snapshots that nothing needs."),
        ("copy-store", "upkeep", "Copy the store into another, such as PostgreSQL."),
    ],
}
