"""Pages for the catalogue's tests, and short ways to crawl them."""

from tests.support.commands import cli, cli_json


def page(title, *links, head="", body=""):
    anchors = "".join(f'<a href="{link}">link</a> ' for link in links)
    return f"<!doctype html><head><title>{title}</title>{head}</head><body><p>{body}</p>{anchors}</body>"


def meta(name, content, attributes=""):
    return f'<meta name="{name}" content="{content}" {attributes}>'


def rss(*items):
    entries = "".join(
        f"<item><guid>{guid}</guid><title>{title}</title><link>https://news.example/{guid}</link></item>"
        for guid, title in items
    )
    return f'<rss version="2.0"><channel><title>News</title>{entries}</channel></rss>'


def crawl(*arguments):
    return cli_json("site", "crawl", *arguments)


def add_and_crawl(site, *options, name="main", start="/"):
    cli("site", "add", name, site.url(start), *options)
    return crawl(name)


def paths(site, *command):
    """The paths that a command lists; without one, those of the site's documents."""
    rows = cli_json(*(command or ("site", "documents")))
    return [row["url"].removeprefix(site.origin) for row in rows if row["url"].startswith(site.origin)]


def purges(site):
    return {row["url"].removeprefix(site.origin): row["reason"] for row in cli_json("site", "purges")}
