"""import."""

import time
from collections.abc import Iterator
from pathlib import Path

import click

from taintcrawl.api import current_user
from taintcrawl.cli.output import counted, json_option, note, print_json
from taintcrawl.cli.session import load_config, open_or_create
from taintcrawl.config import Config
from taintcrawl.errors import TaintcrawlError
from taintcrawl.importers.model import Remark
from taintcrawl.importers.recognise import read_import
from taintcrawl.store.editing import Draft, draft_page, import_pages

_BATCH_PAGES = 2000
_BATCH_CHARACTERS = 10_000_000


@click.command("import")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@json_option
def import_command(paths: tuple[Path, ...], as_json: bool) -> None:
    """Save the pages in folders of Title.wiki files, MediaWiki dumps, URL lists, urlwatch or webchanges
    job files, or changedetection.io backups.

    A page with a malformed directive is kept, and tainted.

    \b
    Example:
      taintcrawl import pages/ urls.yaml
    """
    config, database, saved = load_config(), open_or_create(), 0
    for path in paths:
        for drafts in _batches(path, config):
            with database.write() as connection:
                faults = import_pages(connection, drafts, current_user(), time.time())
            saved += len(drafts)
            for draft in drafts:
                for fault in faults.get(draft.title, ())[:10]:
                    note(f"{draft.title}: tainted bad-directive: {fault}")
                if as_json:
                    print_json(
                        {"title": draft.title, "faults": [str(f) for f in faults.get(draft.title, ())]}
                    )
    note(f"Imported {counted(saved, 'page')}.")


def _batches(path: Path, config: Config) -> Iterator[list[Draft]]:
    batch: list[Draft] = []
    size = 0
    for entry in read_import(path, max_page_bytes=config.max_page_bytes):
        if isinstance(entry, Remark):
            note(f"{entry.where}: {entry.text}")
            continue
        try:
            batch.append(draft_page(entry.title, entry.text, config))
        except TaintcrawlError as error:
            note(f"{entry.title}: skipped: {error}")
        size += len(entry.text)
        if len(batch) == _BATCH_PAGES or size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    yield batch
