import errno
import gzip
import json
import os
import time
from pathlib import Path

import pytest

HERE = Path(__file__).parent
RECORDS = {number: json.loads((HERE / f"format_{number}.json").read_text()) for number in (1, 2)}


@pytest.fixture
def store_format():
    """A test of another released format overrides this."""
    return 1


@pytest.fixture
def released_file(environment, store_format):
    """The released store, still in its own format, where the command line looks for its store."""
    path = Path(os.environ["TAINTCRAWL_STORE"])
    path.write_bytes(gzip.decompress((HERE / f"format_{store_format}.db.gz").read_bytes()))
    return path


@pytest.fixture
def released_site(new_site, store_format):
    """Its sources, as they last answered. The store knows them by one port, so tests take turns."""
    deadline = time.monotonic() + 300
    while True:
        try:
            site = new_site("127.0.0.41", port=18041)
            break
        except OSError as error:
            if error.errno != errno.EADDRINUSE or time.monotonic() > deadline:
                raise
            time.sleep(0.2)
    for path, (status, kind, etag, headers, body) in RECORDS[store_format]["site"].items():
        site.serve(path, body.encode("latin-1"), status=status, type=kind, etag=etag, headers=headers)
    return site
