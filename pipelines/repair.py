"""Proposes a repair for a selector that has broken, found from the last good snapshot."""

from contextlib import suppress

from taintcrawl.checking.model import Cause, CheckFailedError
from taintcrawl.checking.repair import propose_repair
from taintcrawl.checking.verdict import BROKEN_SELECTOR
from taintcrawl.crawling.component import Component
from taintcrawl.items import CheckItem


class RepairPipeline(Component):
    async def process_item(self, item: CheckItem) -> CheckItem:
        failure, baseline = item.failure, item.job.state.baseline
        # Only a second look opens such a taint, so the first need not pay for this.
        if item.second_look and baseline and failure and failure.cause in (*BROKEN_SELECTOR, Cause.GUARD):
            documents = [baseline[failure.hop], item.hops[failure.hop]]
            with suppress(CheckFailedError):
                item.repair = await self.context.sandbox.run(
                    propose_repair, documents, item.job.directive, failure.hop
                )
        return item
