"""What the spiders, middlewares and pipelines of one crawl share."""
