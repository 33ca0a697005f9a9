"""The features, and all that the core knows of them: dotted paths, imported only when they are used.

A new feature is a folder and an entry here.
"""

from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, Literal, NamedTuple

Hook = Literal[
    "needed_snapshots",  # a table whose `snapshot` column names what prune must keep
    "imported_snapshots",  # the same, but prune may be asked to drop these too
    "forget_snapshots",  # (connection, hashes): drop what was derived from pruned snapshots
    "spider_names",  # a table whose `name` column holds names that no source may take
    "stored_spiders",  # (connection) -> {name: the spider class that crawls it}
    "likely_move",  # (database, config, taint) -> Move: where a source that is gone may be now
    "measure_changes",  # (database, config, seconds) -> how many are left: fill `change_sizes`
    "refuse_edit",  # (connection, title): raise if the page is not the store's to change
    "strangers_pages",  # a table whose `title` column names pages that others than the operator may edit
    "due_commands",  # (connection, now) -> the arguments of each command that `run` should start
]


class Command(NamedTuple):
    name: str
    module: str  # `copy-store` is `copy_store_command` there
    summary: str  # its line in --help


class Nav(NamedTuple):
    """An entry in the web interface's menu."""

    label: str
    path: str
    key: str  # pressed after g
    also: tuple[str, ...] = ()  # other paths that belong to it


@dataclass(frozen=True, slots=True)
class Feature:
    """Paths are `module` or `module:name`, within the package `taintcrawl`."""

    tables: str | None = None  # a module that adds them to the store's `metadata`
    commands: dict[str, list[Command]] = field(default_factory=dict)  # by their heading in --help
    routers: tuple[str, ...] = ()
    templates: str | None = None  # a package that has a folder `templates`
    nav: tuple[Nav, ...] = ()
    hooks: dict[Hook, str] = field(default_factory=dict)


_SEARCHING, _SUBSCRIPTIONS = "catalogue.commands.searching", "catalogue.commands.subscriptions"
FEATURES = (
    Feature(
        commands={
            "Pages": [
                Command("audit", "audit.commands", "Find stale figures and dead citations in articles.")
            ]
        }
    ),
    Feature(
        commands={"Pages": [Command("files", "files.commands", "Check or update the figures in files.")]}
    ),
    Feature(
        commands={
            "Pages": [Command("demo", "demo.commands", "Watch a bundled statistics site publish a release.")]
        }
    ),
    Feature(
        commands={
            "Pages": [
                Command(
                    "import",
                    "importers.commands",
                    "Take in many pages, another tool's watches, or WARC files.",
                )
            ]
        }
    ),
    Feature(
        tables="wiki.schema",
        commands={
            "Review": [Command("wiki", "wiki.commands", "Sync with a MediaWiki, or export to Wikidata.")]
        },
        hooks={"refuse_edit": "wiki.store:refuse_edit", "strangers_pages": "wiki.schema:wiki_pages"},
    ),
    Feature(
        tables="catalogue.store.schema",
        commands={
            "Whole sites": [
                Command("site", "catalogue.commands.sites", "Add, crawl, validate and export sites."),
                Command("search", _SEARCHING, "Search the catalogue."),
                Command("sparql", _SEARCHING, "Query the catalogue's metadata."),
                Command("subscribe", _SUBSCRIPTIONS, "Match an XPath against new and changed documents."),
                Command("unsubscribe", _SUBSCRIPTIONS, "Delete a subscription."),
                Command("subscriptions", _SUBSCRIPTIONS, "List the subscriptions."),
                Command("matches", _SUBSCRIPTIONS, "List what a subscription has matched."),
            ]
        },
        routers=(
            "catalogue.routers.catalogue:router",
            "catalogue.routers.subscriptions:router",
            "catalogue.routers.api:router",
        ),
        templates="catalogue",
        nav=(Nav("Catalogue", "/catalogue", "d"), Nav("Subscriptions", "/subscriptions", "u")),
        hooks={
            "needed_snapshots": "catalogue.store.schema:documents",
            "spider_names": "catalogue.store.schema:sites",
            "due_commands": "catalogue.store.sites:due_crawls",
            "stored_spiders": "catalogue.crawl.loading:stored_spiders",
        },
    ),
    Feature(
        tables="archive.store.schema",
        commands={
            "The archive": [
                Command(
                    "formats",
                    "archive.commands.formats",
                    "Say what the stored documents are, or mine signatures.",
                ),
                Command("timeline", "archive.commands.timeline", "Show how a URL has changed over time."),
                Command("similar", "archive.commands.timeline", "Find a document's near-duplicates."),
                Command(
                    "conversations",
                    "archive.commands.conversations",
                    "Find the threads in which sites answer each other.",
                ),
            ]
        },
        routers=(
            "archive.routers.formats:router",
            "archive.routers.formats:api",
            "archive.routers.timeline:router",
            "archive.routers.timeline:api",
            "archive.routers.conversations:router",
            "archive.routers.conversations:api",
        ),
        templates="archive",
        nav=(Nav("Archive", "/formats", "r", ("/timeline", "/conversations")),),
        hooks={
            # A WARC collection is old by nature, and cannot be fetched again.
            "imported_snapshots": "archive.store.schema:imported_bodies",
            "forget_snapshots": "archive.store.captures:forget_snapshots",
            "likely_move": "archive.similar:likely_move",
            "measure_changes": "archive.sizes:measure_changes",
        },
    ),
)


def load(path: str) -> Any:
    return resolve_name(f"taintcrawl.{path}" if ":" in path else f"taintcrawl.{path}:")


def hooks(name: Hook) -> list[Any]:
    return [load(feature.hooks[name]) for feature in FEATURES if name in feature.hooks]
