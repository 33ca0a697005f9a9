"""`scrapy crawl`, with one clear message and a failing exit status when the crawl could not do its work."""

import argparse
import logging
import sys

from scrapy.commands import crawl
from scrapy.crawler import Crawler
from scrapy.spiders import Spider

from taintcrawl.crawling.context import CrawlContext, context_of
from taintcrawl.crawling.runner import tune_process
from taintcrawl.errors import TaintcrawlError


class Command(crawl.Command):
    _context: CrawlContext | None = None

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        tune_process()
        try:
            super().run(args, opts)
            if self._context and self._context.fault:
                raise self._context.fault
        except TaintcrawlError as error:
            print(f"Error: {error}", file=sys.stderr)
            if self.settings and self.settings["LOG_FILE"]:  # as under Scrapyd
                logging.getLogger(__name__).error("%s", error)
            self.exitcode = 2

    def _create_crawler(self, spidercls: type[Spider] | str) -> Crawler:
        crawler = super()._create_crawler(spidercls)
        self._context = context_of(crawler)
        return crawler
