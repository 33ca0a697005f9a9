"""Datasets. They go by name, so that figures and their history outlast an edit of the directive."""

from sqlalchemy import Boolean, Column, Double, Index, Integer, Table, Text, text

from taintcrawl.store.schema import Id, directives, metadata

Index(
    "ix_directives_name",
    directives.c.name,
    sqlite_where=text("name IS NOT NULL"),
    postgresql_where=text("name IS NOT NULL"),
)

releases = Table(
    "releases",
    metadata,
    Column("dataset", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("origin", Text, nullable=False),
    Column("snapshot", Text, nullable=False),
    Column("summary", Text, nullable=False),
    Column("published", Integer, nullable=False),  # how many of its figures, then or by a person since
)

figures = Table(
    "figures",
    metadata,
    Column("dataset", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("entry", Text, nullable=False),
    Column("release", Integer),  # of the figure that pages show
    Column("held_release", Integer),
    Column("matter", Id),  # of the taint that lists it as held; 0 once the key alone has been reviewed
    Index(
        "ix_figures_held",
        "matter",
        sqlite_where=text("matter IS NOT NULL"),
        postgresql_where=text("matter IS NOT NULL"),
    ),
)

figure_history = Table(
    "figure_history",
    metadata,
    Column("dataset", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("release", Integer, primary_key=True),
    Column("figure", Text, nullable=False),
    Column("change", Text, nullable=False),
    Column("published_at", Double, nullable=False),
    Column("accepted_by", Text),
)

# The FIGURE calls of each page, with its templates expanded.
figure_uses = Table(
    "figure_uses",
    metadata,
    Column("page", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("key", Text, primary_key=True),  # empty for a directive without key=
    Column("view", Text, primary_key=True),
    Column("fault", Text),  # that the page has been tainted for
    Index("ix_figure_uses_name", "name", "key"),
)

# See quoting/quotes.py.
quotes = Table(
    "quotes",
    metadata,
    Column("page", Text, primary_key=True),
    Column("subject", Text, primary_key=True),  # its fingerprint
    Column("quote", Text, nullable=False),
    Column("waits", Boolean, nullable=False),  # for a check, before its hold opens a taint
    Column("is_told", Boolean, nullable=False),  # it is held, and has opened one
)
