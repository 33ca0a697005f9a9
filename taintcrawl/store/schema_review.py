"""Tags, minor changes, the outbox of notifications, and the indexes that keep the inbox quick."""

from sqlalchemy import Column, Double, Index, Integer, Table, Text

from taintcrawl.store.schema import Id, metadata, taints

Index("ix_taints_newest", taints.c.cleared_at, taints.c.id)
Index("ix_taints_waiting", taints.c.cleared_at, taints.c.directive)
Index("ix_taints_group", taints.c.cleared_at, taints.c.change, taints.c.id)
Index("ix_taints_cause", taints.c.cleared_at, taints.c.cause, taints.c.id)

tags = Table(
    "tags",
    metadata,
    Column("directive", Id, primary_key=True, autoincrement=False),
    Column("tag", Text, primary_key=True, index=True),
)

minor_changes = Table(
    "minor_changes",
    metadata,
    Column("id", Id, primary_key=True),
    Column("directive", Id, nullable=False),
    Column("page", Text, nullable=False, index=True),
    Column("detail", Text, nullable=False),
    Column("evidence", Text, nullable=False),
    Column("seen_at", Double, nullable=False, index=True),
    sqlite_autoincrement=True,
)

heartbeats = Table(
    "heartbeats",
    metadata,
    Column("name", Text, primary_key=True),
    Column("at", Double, nullable=False),
)

# The pages that `apply` has made, and the watch file that lists each.
applied_pages = Table(
    "applied_pages",
    metadata,
    Column("title", Text, primary_key=True),
    Column("file", Text, nullable=False),
)

outbox = Table(
    "outbox",
    metadata,
    Column("id", Id, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("path", Text, nullable=False),
    Column("tags", Text, nullable=False, server_default=""),  # with a space on either side of each
    Column("matter", Id),  # entries about one matter are sent as one
    Column("evidence", Text),  # what the message's diff is made from
    Column("posted_at", Double, nullable=False, server_default="0"),
    sqlite_autoincrement=True,
)

# Writers take turns, so outbox ids are committed in order and one id marks an endpoint's progress.
endpoints = Table(
    "endpoints",
    metadata,
    Column("key", Text, primary_key=True),  # a hash: the URL holds secrets
    Column("configured_at", Double, nullable=False),
    Column("sent_through", Id, nullable=False, server_default="0"),
    Column("wanted_through", Id, nullable=False, server_default="0"),
    Column("sender", Text),
    Column("claimed_at", Double),
)

# How many words changed behind an open taint, for sorting the inbox.
change_sizes = Table(
    "change_sizes",
    metadata,
    Column("taint", Id, primary_key=True, autoincrement=False),
    Column("words", Integer, nullable=False),
    Index("ix_change_sizes_largest", "words", "taint"),
)

reopenings = Table(
    "reopenings",
    metadata,
    Column("id", Id, primary_key=True),
    Column("taint", Id, nullable=False, index=True),
    Column("cleared_by", Text, nullable=False),
    Column("cleared_at", Double, nullable=False),
    Column("reopened_by", Text, nullable=False),
    Column("reopened_at", Double, nullable=False),
    sqlite_autoincrement=True,
)

# A page that is made again goes on from its last revision, so that an old tab cannot pass for a current one.
removed_pages = Table(
    "removed_pages",
    metadata,
    Column("title", Text, primary_key=True),
    Column("revision", Integer, nullable=False),
)
