"""Writes store.db in the working folder, what its pages show and what its site answers, as data files."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.support.commands import cli_json

HERE = Path(__file__).parent


def freeze(name, site, titles, **more):
    with closing(sqlite3.connect("store.db")) as connection:
        connection.execute("VACUUM")
    (HERE / f"{name}.db.gz").write_bytes(gzip.compress(Path("store.db").read_bytes(), mtime=0))
    record = {
        "site": {
            path: [
                reply.status,
                reply.type,
                reply.etag,
                reply.headers,
                reply.body.decode("latin-1") if isinstance(reply.body, bytes) else reply.body,
            ]
            for path, reply in site.routes.items()
        },
        "pages": {title: [*cli_json("show", title), cli_json("history", title)] for title in titles},
    }
    (HERE / f"{name}.json").write_text(json.dumps(record | more, indent=1) + "\n")
