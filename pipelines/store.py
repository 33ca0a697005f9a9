"""Decides the outcome and has it written, unless a finding must be rechecked first."""

import time
from typing import Self, TypeVar

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from taintcrawl.checking.datasets import settle_check
from taintcrawl.checking.stages import hops_to_recheck
from taintcrawl.checking.verdict import judge
from taintcrawl.extensions import extension
from taintcrawl.extensions.store import StoreExtension
from taintcrawl.items import SourceItem, outcome_fields
from taintcrawl.store.database import Database
from taintcrawl.store.figures import load_dataset
from taintcrawl.store.results import Checked, expected_result

T = TypeVar("T")


class StorePipeline:
    def __init__(self, database: Database) -> None:
        self._database = database

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(extension(crawler, StoreExtension).database)

    def process_item(self, item: T) -> T:
        if not (isinstance(item, SourceItem) and item.checker):
            return item
        check = item.checker.check
        settlement = None
        if check.release:
            with self._database.read() as connection:
                dataset = load_dataset(connection, str(check.stored.directive.name))
            settlement = settle_check(check, dataset)
        seen = check.observation()
        verdict = judge(check.stored, seen, time.time())
        if hops := hops_to_recheck(check, verdict):
            item.checker.recheck(hops)
            raise DropItem("its finding will be rechecked", log_level="DEBUG")
        checked = Checked(check.stored, seen, verdict, check.repair, check.is_from_cache, settlement)
        ItemAdapter(item).update(outcome_fields(item, checked, expected_result(self._database, checked)))
        item.checker.record(checked)
        return item
