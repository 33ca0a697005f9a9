"""The catalogue of whole sites: what to crawl, its metadata, search, and subscriptions."""
