"""The tables. Times are seconds since 1970. A change here needs a step in migrations/."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)

metadata = MetaData()
Id = BigInteger().with_variant(Integer, "sqlite")

store_format = Table("store_format", metadata, Column("version", Integer, nullable=False))

pages = Table(
    "pages",
    metadata,
    Column("title", Text, primary_key=True),
    Column("revision", Integer, nullable=False),
    # Fingerprints of the faults that its text was tainted for, so that saving it again adds none.
    Column("complaints", Text, nullable=False, server_default="[]"),
)

revisions = Table(
    "revisions",
    metadata,
    Column("title", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("text", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("saved_at", Double, nullable=False),
)

# See directives/kept.py. A row outlives its page, so that text which is removed and put back means the same.
kept_regexes = Table(
    "kept_regexes",
    metadata,
    Column("title", Text, primary_key=True),
    Column("regexes", Text, nullable=False),  # a JSON list
)

sources = Table(
    "sources",
    metadata,
    Column("name", Text, primary_key=True),
    Column("url_key", Text, nullable=False, unique=True),
    Column("url", Text, nullable=False),
)

source_notes = Table(
    "source_notes",
    metadata,
    Column("source", Text, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("key", Text, primary_key=True),  # of the URL
    Column("url", Text, nullable=False),
    Column("noted_at", Double, nullable=False),
)

directives = Table(
    "directives",
    metadata,
    Column("id", Id, primary_key=True),
    Column("holder", Text, nullable=False, index=True),
    Column("key", Text, nullable=False),
    Column("page", Text, nullable=False, index=True),
    Column("name", Text),
    Column("template", Text),
    Column("source", Text, nullable=False, index=True),
    Column("host", Text, nullable=False),
    Column("spec", Text, nullable=False),
    Column("needs", Text, nullable=False, server_default="[]"),
    Column("lacks_template", Boolean, nullable=False, default=False),
    Column("state", Text, nullable=False, server_default="{}"),
    # Raised by every write of spec or state: a crawl that read an older version must not write.
    Column("version", Integer, nullable=False, server_default="0"),
    Column("problem", Text),  # why the latest check did not work
    Column("checked_at", Double),
    Column("due_at", Double),  # null if it runs only when asked for by name
    Index("ix_directives_due", "due_at", "checked_at"),
    Index("ix_directives_checked", "checked_at", "due_at"),
    Index(
        "ix_directives_template",
        "template",
        sqlite_where=text("template IS NOT NULL"),
        postgresql_where=text("template IS NOT NULL"),
    ),
    Index(
        "ix_directives_failing",
        "source",
        sqlite_where=text("problem IS NOT NULL"),
        postgresql_where=text("problem IS NOT NULL"),
    ),
    sqlite_autoincrement=True,  # readings and taints outlive their directive, so its id is never reused
)

readings = Table(
    "readings",
    metadata,
    Column("id", Id, primary_key=True),
    Column("directive", Id, nullable=False, index=True),
    Column("page", Text, nullable=False, index=True),
    Column("name", Text),
    Column("extraction", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("snapshot", Text, nullable=False),
    Column("content_type", Text, nullable=False),
    Column("read_at", Double, nullable=False),
    Column("released_at", Double),
    Column("accepted_by", Text),
    Column("spec", Text),  # its directive as it was then; null before format 3
    sqlite_autoincrement=True,
)

taints = Table(
    "taints",
    metadata,
    Column("id", Id, primary_key=True),
    Column("page", Text, nullable=False, index=True),
    Column("directive", Id, index=True),
    Column("source", Text),
    Column("cause", Text, nullable=False),
    Column("url", Text),
    Column("detail", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("snapshot", Text),  # of the hop that it is about
    Column("evidence", Text, nullable=False),
    Column("opened_at", Double, nullable=False),
    Column("cleared_at", Double),
    Column("cleared_by", Text),
    # A superseded taint is closed, so it has `cleared_at`, but nobody has cleared it.
    Column("superseded_by", Id),
    Column("matter", Id),  # the first of the taints that this one has superseded, directly or not
    Column("alerted_at", Double),  # null if that was when it opened
    Column("change", Text),  # the same for all that show one change; null for one that stands alone
    Column("resolution", Text),  # what its reviewer did; null if the first release recorded it
    Index("ix_taints_open", "cleared_at", "page", "cause"),
    sqlite_autoincrement=True,
)

snapshots = Table(
    "snapshots",
    metadata,
    Column("hash", Text, primary_key=True),  # SHA-256 of the body
    Column("size", BigInteger, nullable=False),
    Column("body", LargeBinary, nullable=False),  # Zstandard
)

# URLs are keyed by a hash: PostgreSQL cannot index a long one.
urls = Table(
    "urls",
    metadata,
    Column("key", Text, primary_key=True),
    Column("url", Text, nullable=False),
    Column("snapshot", Text, nullable=False),
    Column("known", Text, nullable=False),
)

# A row for each time that a URL answered with other bytes, or another type, than the time before.
versions = Table(
    "versions",
    metadata,
    Column("id", Id, primary_key=True),
    Column("url_key", Text, nullable=False, index=True),
    Column("url", Text, nullable=False),
    Column("snapshot", Text, nullable=False, index=True),
    Column("content_type", Text, nullable=False),
    Column("fetched_at", Double, nullable=False),
    Column("modified", Double),  # Last-Modified, so that a replay holds what a check held
    sqlite_autoincrement=True,
)

# Where a URL last redirected to. Checks ask again every time; this is for reading the archive.
redirects = Table(
    "redirects",
    metadata,
    Column("key", Text, primary_key=True),
    Column("url", Text, nullable=False),
    Column("target", Text, nullable=False),
)

robots = Table(
    "robots",
    metadata,
    Column("origin", Text, primary_key=True),
    Column("body", LargeBinary, nullable=False),
    Column("fetched_at", Double, nullable=False),
)
