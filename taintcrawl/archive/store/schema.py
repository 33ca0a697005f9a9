"""The tables of imported WARC files, and those that analysis derives from snapshots."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, Table, Text

from taintcrawl.store.schema import Id, metadata

# The names by which a revisit record may refer to an imported body. Prune keeps these by default.
imported_bodies = Table(
    "imported_bodies",
    metadata,
    Column("key", Text, primary_key=True),
    Column("snapshot", Text, nullable=False),
    Column("content_type", Text, nullable=False),
)

# Dated, so that files may be imported in any order.
imported_redirects = Table(
    "imported_redirects",
    metadata,
    Column("key", Text, primary_key=True),
    Column("url", Text, nullable=False),
    Column("target", Text, nullable=False),
    Column("fetched_at", Double, nullable=False),
)

body_facts = Table(
    "body_facts",
    metadata,
    Column("id", Id, primary_key=True),
    Column("snapshot", Text, nullable=False, unique=True),
    Column("size", BigInteger, nullable=False),
    Column("head", Text, nullable=False),  # its first 32 bytes, in hex
    Column("detected_type", Text),
    Column("pronom", Text),
    Column("format", Text),
    Column("format_version", Text),
    Column("charset", Text),
    Column("language", Text),
    Column("error", Text),
    Column("encrypted", Boolean, nullable=False),
)

# Apart from `body_facts`, so that counting facets reads short rows.
sketches = Table(
    "sketches",
    metadata,
    Column("body", Id, primary_key=True, autoincrement=False),
    Column("sketch", LargeBinary, nullable=False),
)

# A row for each analysed version. Versions are committed in order of id, so the highest marks the progress.
captures = Table(
    "captures",
    metadata,
    Column("version", Id, primary_key=True, autoincrement=False),
    Column("body", Id, nullable=False, index=True),
    Column("url_key", Text, nullable=False),
    Column("fetched_at", Double, nullable=False),
    Column("is_latest", Boolean, nullable=False),
    Column("host", Text, nullable=False),
    Column("year", Integer, nullable=False),
    Column("served_type", Text),
    Column("extension", Text),
    Column("disagreement", Text),
    Index("ix_captures_latest", "url_key", "is_latest"),
)

# The index of near-duplicates. It holds only each URL's latest version, or one busy page would crowd it.
sketch_keys = Table(
    "sketch_keys",
    metadata,
    Column("key", BigInteger, primary_key=True),
    Column("version", Id, primary_key=True),
    sqlite_with_rowid=False,
)

fuzzy_hashes = Table(
    "fuzzy_hashes",
    metadata,
    Column("snapshot", Text, primary_key=True),
    Column("ssdeep", Text, nullable=False),
)

edit_places = Table(
    "edit_places",
    metadata,
    Column("snapshot", Text, primary_key=True),
    Column("earlier", Text, primary_key=True),
    Column("edits", Text, nullable=False),
)

weblog_pages = Table(
    "weblog_pages",
    metadata,
    Column("snapshot", Text, primary_key=True),
    Column("page", Text, nullable=False),
    Column("rules", Integer),  # a page that was read by other rules than today's is read again
)
