"""Format 1: the first tables."""

import sqlalchemy as sa
from alembic.operations import Operations

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade(op: Operations) -> None:
    op.create_table(
        "body_facts",
        sa.Column("id", _ID, nullable=False),
        sa.Column("snapshot", sa.Text(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("head", sa.Text(), nullable=False),
        sa.Column("detected_type", sa.Text()),
        sa.Column("pronom", sa.Text()),
        sa.Column("format", sa.Text()),
        sa.Column("format_version", sa.Text()),
        sa.Column("charset", sa.Text()),
        sa.Column("language", sa.Text()),
        sa.Column("error", sa.Text()),
        sa.Column("encrypted", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("snapshot"),
    )
    op.create_table(
        "captures",
        sa.Column("version", _ID, autoincrement=False, nullable=False),
        sa.Column("body", _ID, nullable=False),
        sa.Column("url_key", sa.Text(), nullable=False),
        sa.Column("fetched_at", sa.Double(), nullable=False),
        sa.Column("is_latest", sa.Boolean(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("year", sa.Integer(), nullable=False),
        sa.Column("served_type", sa.Text()),
        sa.Column("extension", sa.Text()),
        sa.Column("disagreement", sa.Text()),
        sa.PrimaryKeyConstraint("version"),
    )
    op.create_index("ix_captures_body", "captures", ["body"])
    op.create_index("ix_captures_latest", "captures", ["url_key", "is_latest"])
    op.create_table(
        "change_sizes",
        sa.Column("taint", _ID, autoincrement=False, nullable=False),
        sa.Column("words", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("taint"),
    )
    op.create_index("ix_change_sizes_largest", "change_sizes", ["words", "taint"])
    op.create_table(
        "directives",
        sa.Column("id", _ID, nullable=False),
        sa.Column("holder", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("page", sa.Text(), nullable=False),
        sa.Column("name", sa.Text()),
        sa.Column("template", sa.Text()),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("spec", sa.Text(), nullable=False),
        sa.Column("needs", sa.Text(), server_default="[]", nullable=False),
        sa.Column("lacks_template", sa.Boolean(), nullable=False),
        sa.Column("state", sa.Text(), server_default="{}", nullable=False),
        sa.Column("version", sa.Integer(), server_default="0", nullable=False),
        sa.Column("problem", sa.Text()),
        sa.Column("checked_at", sa.Double()),
        sa.Column("due_at", sa.Double()),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_directives_due", "directives", ["due_at", "checked_at"])
    op.create_index(
        "ix_directives_failing",
        "directives",
        ["source"],
        sqlite_where=sa.text("problem IS NOT NULL"),
        postgresql_where=sa.text("problem IS NOT NULL"),
    )
    op.create_index("ix_directives_holder", "directives", ["holder"])
    op.create_index("ix_directives_page", "directives", ["page"])
    op.create_index("ix_directives_source", "directives", ["source"])
    op.create_index(
        "ix_directives_template",
        "directives",
        ["template"],
        sqlite_where=sa.text("template IS NOT NULL"),
        postgresql_where=sa.text("template IS NOT NULL"),
    )
    op.create_table(
        "document_contents",
        sa.Column("document", _ID, autoincrement=False, nullable=False),
        sa.Column("triples", sa.Text(), nullable=False),
        sa.Column("terms", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("document"),
    )
    op.create_table(
        "documents",
        sa.Column("id", _ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("facets", sa.Text(), nullable=False),
        sa.Column("weights", sa.Text(), nullable=False),
        sa.Column("snapshot", sa.Text(), nullable=False),
        sa.Column("content_type", sa.Text(), nullable=False),
        sa.Column("rules", sa.Text(), nullable=False),
        sa.Column("catalogued_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("key"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "edit_places",
        sa.Column("snapshot", sa.Text(), nullable=False),
        sa.Column("earlier", sa.Text(), nullable=False),
        sa.Column("edits", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("snapshot", "earlier"),
    )
    op.create_table(
        "endpoints",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("configured_at", sa.Double(), nullable=False),
        sa.Column("sent_through", _ID, server_default="0", nullable=False),
        sa.Column("wanted_through", _ID, server_default="0", nullable=False),
        sa.Column("sender", sa.Text()),
        sa.Column("claimed_at", sa.Double()),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "fuzzy_hashes",
        sa.Column("snapshot", sa.Text(), nullable=False),
        sa.Column("ssdeep", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("snapshot"),
    )
    op.create_table(
        "imported_bodies",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("snapshot", sa.Text(), nullable=False),
        sa.Column("content_type", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "imported_redirects",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("fetched_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "matches",
        sa.Column("id", _ID, nullable=False),
        sa.Column("subscription", _ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("link", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("matched_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_matches_newest", "matches", ["subscription", "id"])
    op.create_index("ix_matches_once", "matches", ["subscription", "key"], unique=True)
    op.create_table(
        "outbox",
        sa.Column("id", _ID, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "pages",
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("complaints", sa.Text(), server_default="[]", nullable=False),
        sa.PrimaryKeyConstraint("title"),
    )
    op.create_table(
        "profiles",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "purges",
        sa.Column("id", _ID, nullable=False),
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("purged_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_purges_site", "purges", ["site"])
    op.create_table(
        "readings",
        sa.Column("id", _ID, nullable=False),
        sa.Column("directive", _ID, nullable=False),
        sa.Column("page", sa.Text(), nullable=False),
        sa.Column("name", sa.Text()),
        sa.Column("extraction", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("snapshot", sa.Text(), nullable=False),
        sa.Column("content_type", sa.Text(), nullable=False),
        sa.Column("read_at", sa.Double(), nullable=False),
        sa.Column("released_at", sa.Double()),
        sa.Column("accepted_by", sa.Text()),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_readings_directive", "readings", ["directive"])
    op.create_index("ix_readings_page", "readings", ["page"])
    op.create_table(
        "redirects",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("target", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "revisions",
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("saved_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("title", "number"),
    )
    op.create_table(
        "robots",
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.Column("fetched_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("origin"),
    )
    op.create_table(
        "site_urls",
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("crawl", sa.Text(), nullable=False),
        sa.Column("depth", sa.Integer(), nullable=False),
        sa.Column("pending", sa.Boolean(), nullable=False),
        sa.Column("is_sitemap", sa.Boolean(), nullable=False),
        sa.Column("outline", sa.Text()),
        sa.Column("is_copy", sa.Boolean()),
        sa.Column("listed", sa.Boolean()),
        sa.Column("problem", sa.Text()),
        sa.Column("failing_since", sa.Double()),
        sa.PrimaryKeyConstraint("site", "key"),
    )
    op.create_index("ix_site_urls_key", "site_urls", ["key", "listed"])
    op.create_table(
        "sites",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("spec", sa.Text(), nullable=False),
        sa.Column("linked", sa.Boolean(), nullable=False),
        sa.Column("crawl", sa.Text()),
        sa.Column("unfinished", sa.Boolean(), nullable=False),
        sa.Column("shortfall", sa.Text()),
        sa.Column("crawled_at", sa.Double()),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "sketch_keys",
        sa.Column("key", sa.BigInteger(), nullable=False),
        sa.Column("version", _ID, nullable=False),
        sa.PrimaryKeyConstraint("key", "version"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "sketches",
        sa.Column("body", _ID, autoincrement=False, nullable=False),
        sa.Column("sketch", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("body"),
    )
    op.create_table(
        "snapshots",
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("hash"),
    )
    op.create_table(
        "sources",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("url_key", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
        sa.UniqueConstraint("url_key"),
    )
    op.create_table("store_format", sa.Column("version", sa.Integer(), nullable=False))
    op.create_table(
        "subscriptions",
        sa.Column("id", _ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("xpath", sa.Text(), nullable=False),
        sa.Column("stylesheet", sa.Text()),
        sa.Column("taint_page", sa.Text()),
        sa.Column("notify", sa.Boolean(), nullable=False),
        sa.Column("problem", sa.Text()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "taints",
        sa.Column("id", _ID, nullable=False),
        sa.Column("page", sa.Text(), nullable=False),
        sa.Column("directive", _ID),
        sa.Column("source", sa.Text()),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("url", sa.Text()),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("snapshot", sa.Text()),
        sa.Column("evidence", sa.Text(), nullable=False),
        sa.Column("opened_at", sa.Double(), nullable=False),
        sa.Column("cleared_at", sa.Double()),
        sa.Column("cleared_by", sa.Text()),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_taints_directive", "taints", ["directive"])
    op.create_index("ix_taints_group", "taints", ["cleared_at", "cause", "source", "snapshot", "id"])
    op.create_index("ix_taints_newest", "taints", ["cleared_at", "id"])
    op.create_index("ix_taints_open", "taints", ["cleared_at", "page", "cause"])
    op.create_index("ix_taints_page", "taints", ["page"])
    op.create_table(
        "urls",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("snapshot", sa.Text(), nullable=False),
        sa.Column("known", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "versions",
        sa.Column("id", _ID, nullable=False),
        sa.Column("url_key", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("snapshot", sa.Text(), nullable=False),
        sa.Column("content_type", sa.Text(), nullable=False),
        sa.Column("fetched_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_versions_snapshot", "versions", ["snapshot"])
    op.create_index("ix_versions_url_key", "versions", ["url_key"])
    op.create_table(
        "weblog_pages",
        sa.Column("snapshot", sa.Text(), nullable=False),
        sa.Column("page", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("snapshot"),
    )
    op.create_table(
        "wiki_cursor",
        sa.Column("wiki", sa.Text(), nullable=False),
        sa.Column("api", sa.Text(), nullable=False),
        sa.Column("pulled_at", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("wiki"),
    )
    op.create_table(
        "wiki_pages",
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("page_id", sa.BigInteger()),
        sa.Column("namespace", sa.Integer(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("title"),
    )
    op.create_index("ix_wiki_pages_page_id", "wiki_pages", ["page_id"])
