"""The two floors, which only send HEADs and print each URL's Last-Modified."""

import asyncio
import sys
from pathlib import Path


def with_scrapy(urls: list[str]) -> None:
    import scrapy
    from scrapy.crawler import AsyncCrawlerProcess

    class Heads(scrapy.Spider):
        name = "heads"

        async def start(self):  # type: ignore[no-untyped-def]
            for url in urls:
                yield scrapy.Request(url, method="HEAD")

        def parse(self, response):  # type: ignore[no-untyped-def]
            print(response.url, response.headers.get("Last-Modified"))

    # Its defaults, less what is not crawling: a log line for each request, and two listening ports.
    process = AsyncCrawlerProcess(
        {"LOG_LEVEL": "INFO", "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
    )
    process.crawl(Heads)
    process.start()


async def with_aiohttp(urls: list[str]) -> None:
    import aiohttp

    waiting = iter(urls)

    async def work(session: aiohttp.ClientSession) -> None:
        for url in waiting:
            async with session.head(url) as response:
                print(url, response.headers.get("Last-Modified"))

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        await asyncio.gather(*(work(session) for _ in range(256)))


if __name__ == "__main__":
    listed = Path(sys.argv[2]).read_text().split()
    with_scrapy(listed) if sys.argv[1] == "scrapy" else asyncio.run(with_aiohttp(listed))
