"""Format 3."""

from alembic.operations import Operations
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, Text, text

from taintcrawl.directives.names import FIRST_NAMES
from taintcrawl.store.migrations.cells import cells_to_figures
from taintcrawl.store.migrations.regexes import keep_regexes

_NAMES_OF_FORMAT_2 = (
    *FIRST_NAMES,
    *("post", "submit", "pages", "click", "fill", "wait", "row", "column", "table", "file", "key", "decimal"),
    *("tag", "keyword", "keep", "only", "above", "below"),
)


def upgrade(op: Operations) -> None:
    op.create_table(
        "source_notes",
        Column("source", Text, primary_key=True),
        Column("kind", Text, primary_key=True),
        Column("key", Text, primary_key=True),
        Column("url", Text, nullable=False),
        Column("noted_at", Double, nullable=False),
    )
    op.add_column("readings", Column("spec", Text))
    op.add_column("weblog_pages", Column("rules", Integer))
    prefixes = ("xpath", "css", "regex", "json", "latest", "fixed")
    keep_regexes(op.get_bind(), names=_NAMES_OF_FORMAT_2, prefixes=prefixes)
    cells_to_figures(op.get_bind())
    op.create_table(
        "quotes",
        Column("page", Text, primary_key=True),
        Column("subject", Text, primary_key=True),
        Column("quote", Text, nullable=False),
        Column("waits", Boolean, nullable=False),
        Column("is_told", Boolean, nullable=False),
    )
    _add_review_tables(op)


def _add_review_tables(op: Operations) -> None:
    number = BigInteger().with_variant(Integer, "sqlite")
    op.create_table(
        "reopenings",
        Column("id", number, primary_key=True),
        Column("taint", number, nullable=False, index=True),
        Column("cleared_by", Text, nullable=False),
        Column("cleared_at", Double, nullable=False),
        Column("reopened_by", Text, nullable=False),
        Column("reopened_at", Double, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "removed_pages", Column("title", Text, primary_key=True), Column("revision", Integer, nullable=False)
    )
    is_held = text("matter IS NOT NULL")
    op.create_index("ix_figures_held", "figures", ["matter"], sqlite_where=is_held, postgresql_where=is_held)
