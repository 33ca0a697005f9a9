"""A project's own middlewares, pipelines and settings, beside ours."""

import json
from itertools import pairwise

import pytest

from taintcrawl.spiders.shortcut import record_if_unchanged
from tests.support.commands import cli, cli_json
from tests.support.server import FEBRUARY, JANUARY
from tests.support.watching import causes, check, detail, values


@pytest.fixture
def chain(project, site, store):
    site.serve("/data", "<b>5</b>", modified=JANUARY)
    store.put(
        "Page", "{{EXTRACT:%s|Data|//b}}" % site.serve("/", '<a href="/data">Data</a>', modified=JANUARY)
    )


def test_their_components_see_every_check(project, site, store, chain):
    project.write(
        "their_parts",
        """
        seen = []

        class Downloader:
            def process_request(self, request):
                request.headers["X-Theirs"] = "1"

        class Spider:
            async def process_spider_output(self, response, result):
                yield {"title": response.css("a::text, b::text").get()}
                async for output in result:
                    yield output

        class Pipeline:
            def process_item(self, item):
                seen.append(item["title"] if isinstance(item, dict) else item.outcome)
                return item
        """,
    )
    project.configure(
        DOWNLOADER_MIDDLEWARES={"their_parts.Downloader": 543},
        SPIDER_MIDDLEWARES={"their_parts.Spider": 543},
        ITEM_PIPELINES={"their_parts.Pipeline": 300},
    )
    assert [check(store), check(store)] == ["updated", "unchanged"]
    assert __import__("their_parts").seen == ["Data", "5", "updated", "Data", "5", "unchanged"]
    assert [asked.headers["X-Theirs"] for asked in site.asked] == ["1"] * 5
    assert site.take_requests()[2:] == ["HEAD /", "HEAD /data"]


def test_a_body_that_their_middleware_mends_is_the_one_that_is_read(project, store, chain):
    project.write(
        "their_parts",
        """
        class Mend:
            def process_response(self, request, response):
                return response.replace(body=response.body.replace(b"5", b"50"))
        """,
    )
    project.configure(DOWNLOADER_MIDDLEWARES={"their_parts.Mend": 543})
    assert [check(store), check(store), values(store)] == ["updated", "unchanged", ["50"]]
    assert cli_json("try", store.page("Page").wikitext)[0]["values"] == ["50"]


OUTPUT = "async def process_spider_output(self, response, result):"
DROPPERS = {
    "request": "def process_request(self, request):\n  raise scrapy.exceptions.IgnoreRequest",
    "start": "async def process_start(self, start):\n  async for _ in start:\n   if False: yield",
    "output": OUTPUT + "\n  async for _ in result:\n   if False: yield",
    "unread": OUTPUT + "\n  if False: yield",
    "raise": OUTPUT + "\n  async for _ in result:\n   yield 1 / 0",
    "input": "def process_spider_input(self, response):\n  1 / 0",
    "item": "def process_item(self, item):\n  raise scrapy.exceptions.DropItem('no')",
}


@pytest.mark.parametrize("kind", DROPPERS)
def test_a_check_that_their_code_drops_is_an_error_and_hangs_nothing(project, store, chain, kind):
    project.write("their_parts", f"class Drop:\n {DROPPERS[kind]}")
    setting = {"request": "DOWNLOADER_MIDDLEWARES", "item": "ITEM_PIPELINES"}.get(kind, "SPIDER_MIDDLEWARES")
    project.configure(**{setting: {"their_parts.Drop": 0 if kind == "item" else 543}})
    assert [check(store) for _ in range(3)] == ["error", "error", "tainted: unreachable"]


@pytest.mark.parametrize(
    "settings",
    [
        {"DOWNLOADER_MIDDLEWARES": {"scrapy.downloadermiddlewares.stats.DownloaderStats": 850}},
        {"DOWNLOADER_MIDDLEWARES_BASE": {}, "ITEM_PIPELINES": {}, "EXTENSIONS": {}},
        {"ROBOTSTXT_OBEY": False},
        {"DOWNLOAD_HANDLERS": {"http": "scrapy.core.downloader.handlers.datauri.DataURIDownloadHandler"}},
    ],
)
def test_no_ordinary_setting_removes_a_guard(project, site, store, chain, settings):
    project.configure(**settings)
    site.serve("/robots.txt", "User-agent: *\nDisallow: /data")
    assert detail(store) == "tainted: blocked: robots.txt disallows it"
    project.configure(**settings, TAINTCRAWL_ALLOW_NETWORKS="")
    assert "not a public address" in cli_json("check", "--force")[0]["detail"]


def test_their_own_requests_are_guarded_under_twisteds_reactor(project, site):
    project.write(
        "their_spiders",
        f"""
        class Plain(scrapy.Spider):
            name = "plain"
            start_urls = ["{site.redirect("/", "/open")}", "{site.serve("/private", "<b>6</b>")}"]

            def parse(self, response):
                yield {{"url": response.url, "value": response.css("b::text").get()}}
        """,
    )
    site.serve("/open", "<b>5</b>")
    site.serve("/robots.txt", "User-agent: *\nDisallow: /private")
    assert project.items("crawl", "plain") == [{"url": site.url("/open"), "value": "5"}]
    assert cli("export", "snapshots").stdout.count("WARC-Type: response") == 0
    assert project.items("crawl", "plain", "-s", "TAINTCRAWL_ALLOW_NETWORKS=") == []


def test_a_setting_that_cannot_apply_gets_a_warning(project, store, chain, caplog):
    project.configure(ROBOTSTXT_OBEY=False, RETRY_TIMES=5, JOBDIR="job")
    assert check(store) == "updated"
    assert [message.partition("=")[0] for message in caplog.messages] == [
        "ROBOTSTXT_OBEY",
        "RETRY_TIMES",
        "JOBDIR",
    ]


def test_a_cached_answer_is_no_check(project, site, store, chain):
    project.configure(HTTPCACHE_ENABLED=True)
    assert check(store) == "updated"
    before = cli("export", "values").stdout
    site.take_requests()
    store.put("Other", "{{EXTRACT:%s|//b}}" % site.url("/data"))
    items = {item["page"]: item for item in project.items("crawl", "all")}
    assert (items["Other"]["items"], items["Other"]["detail"]) == (
        ["5"],
        "not recorded: an answer came from the HTTP cache",
    )
    assert (site.take_requests(), values(store, "Other"), cli("export", "values").stdout) == ([], [], before)
    assert [result.page for result in store.check(due=True)] == ["Other"]


def test_a_close_spider_limit_leaves_the_rest_due(project, site, store):
    for n in range(40):
        store.put(f"P{n}", "{{EXTRACT:%s|//b}}" % site.serve(f"/{n}", "<b>5</b>"))
    log = project.scrapy(
        "crawl", "all", "-s", "CLOSESPIDER_PAGECOUNT=3", "-s", "CONCURRENT_REQUESTS=2"
    ).stderr
    done = len(site.take_requests())
    assert ("closespider_pagecount" in log, "ERROR" in log, 2 <= done <= 6) == (True, False, True)
    assert len(store.check(due=True)) == 40 - done


def test_autothrottle_slows_a_crawl(project, site, store, chain):
    project.configure(AUTOTHROTTLE_ENABLED=True, AUTOTHROTTLE_START_DELAY=0.6, DOWNLOAD_DELAY_JITTER=0)
    check(store)
    assert site.asked[1].at - site.asked[0].at >= 0.5  # robots.txt answers 404, which never shortens it
    assert site.asked[2].at - site.asked[1].at >= 0.2


def test_custom_settings_and_parse_apply_to_their_source_alone(project, site, store, chain):
    project.write(
        "their_spiders",
        """
        class Own(taintcrawl.SourceSpider):
            name = "own"
            directive = "{{EXTRACT:Own|%s|Data|//b}}"
            custom_settings = {"USER_AGENT": "theirs", "DOWNLOAD_DELAY": 0.2}

            def parse(self, response):
                yield {"link": response.css("a::text").get()}
        """
        % site.serve("/own", '<a href="/own/data">Data</a>'),
    )
    site.serve("/own/data", "<b>6</b>")
    items = project.items("crawl", "all")
    assert sorted(json.dumps(item.get("items") or item) for item in items) == [
        '["5"]',
        '["6"]',
        '{"link": "Data"}',
    ]
    own = [
        asked
        for asked in site.asked
        if asked.headers["User-Agent"] == "theirs" and "robots" not in asked.path
    ]
    assert [asked.path for asked in own] == ["/own", "/own/data"]
    assert all(later.at - earlier.at >= 0.2 for earlier, later in pairwise(own))


def test_their_settings_name_the_store_for_every_command(project, tmp_path):
    project.configure(TAINTCRAWL_STORE=str(tmp_path / "theirs.db"))
    cli("put", "Page", input="Text")
    assert sorted(path.name for path in tmp_path.glob("*.db")) == ["theirs.db"]


def test_an_unrelated_project_is_left_alone_and_a_broken_one_is_named(project, store, chain):
    project.configure(ADDONS={}, ITEM_PIPELINES={"none.Pipeline": 1})
    assert check(store) == "updated"
    project.write("their_settings", "import nowhere")
    assert "their_settings" in cli("status", status=2).stderr


def test_the_shortcut_changes_no_request_and_no_outcome(site, store, monkeypatch):
    async def counting(*arguments):
        taken.append(await record_if_unchanged(*arguments))
        return taken[-1]

    runs, taken = [], []
    monkeypatch.setattr("taintcrawl.spiders.many.record_if_unchanged", counting)
    for title, shortcut in (("A", "1"), ("B", "0")):
        monkeypatch.setenv("TAINTCRAWL_SHORTCUT", shortcut)
        landing = site.serve(f"/{title}/", '<a href="data">Data</a>', modified=JANUARY)
        cli("put", title, input="{{EXTRACT:%s|Data|//b}}" % landing)
        seen = []
        for body, reply in [
            (5, {}),
            (5, {}),
            (6, {"modified": FEBRUARY}),
            (6, {"status": 503}),
            (6, {"status": 404}),
        ]:
            site.serve(f"/{title}/data", f"<b>{body}</b>", **{"modified": JANUARY} | reply)
            outcome = cli_json("check", landing)[0]["outcome"]
            seen.append((outcome, [each.replace(title + "/", "") for each in site.take_requests()]))
        runs.append(seen)
    assert runs[0] == runs[1]
    assert taken == [True, False, False]  # tried while the directive was healthy, and only in the first run
    assert [outcome for outcome, _ in runs[0]] == ["updated", "unchanged", "updated", "error", "tainted"]
    assert causes(store, "A") == ["gone"]


def test_a_site_crawl_feeds_their_pipeline_and_an_export(project, site, store):
    project.write(
        "their_parts", "class Pipeline:\n def process_item(self, item):\n  print('theirs'); return item"
    )
    project.configure(ITEM_PIPELINES={"their_parts.Pipeline": 300})
    site.serve("/a", "<title>A</title>")
    cli("site", "add", "docs", site.serve("/", '<title>Home</title><a href="/a">A</a>'))
    printed = project.scrapy("crawl", "docs", "-o", "items.jsonl").stdout
    items = [json.loads(line) for line in (project.folder / "items.jsonl").read_text().splitlines()]
    assert {site.url("/"), site.url("/a")} <= {item["url"] for item in items}
    assert printed.count("theirs") == len(items)


LATER_ADDON = """
class Addon:
    def update_settings(self, settings):
        settings.set("ITEM_PIPELINES", {"their_parts.Noting": 500}, "addon")
        handler = "scrapy.core.downloader.handlers.datauri.DataURIDownloadHandler"
        settings.set("DOWNLOAD_HANDLERS", {"http": handler, "note": handler}, "addon")

class Noting:
    @classmethod
    def from_crawler(cls, crawler):
        print("handles", *sorted(crawler.settings.getdict("DOWNLOAD_HANDLERS")))
        return cls()

    def process_item(self, item):
        print("noted")
        return item
"""


@pytest.mark.parametrize("program", ["scrapy", "taintcrawl"])
def test_a_later_addon_keeps_its_components_and_we_keep_ours(project, site, store, program):
    project.write("their_parts", LATER_ADDON)
    project.configure(ADDONS={"taintcrawl.Addon": 0, "their_parts.Addon": 100})
    store.put("Page", "{{EXTRACT:%s|//b}}" % site.serve("/", "<b>5</b>"))
    done = project.scrapy("crawl", "all") if program == "scrapy" else project.taintcrawl("check")
    assert (done.stdout.splitlines()[:2], store.page("Page").text) == (
        ["handles http https note", "noted"],
        "5",
    )
    assert "cannot replace our http handler" in done.stderr
