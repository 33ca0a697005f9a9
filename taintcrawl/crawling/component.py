"""The base of our middlewares and pipelines."""

from typing import Self

from scrapy.crawler import Crawler

from taintcrawl.crawling.context import CrawlContext, context_of


class Component:
    def __init__(self, context: CrawlContext) -> None:
        self.context = context

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(context_of(crawler))
