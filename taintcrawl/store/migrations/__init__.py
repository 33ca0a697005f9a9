"""Store formats. Step N turns format N - 1 into format N, inside one transaction.

A released step never changes. A new store is made from the schema directly, which a test holds equal to
the result of all the steps.
"""

from importlib import import_module

from sqlalchemy import Connection, inspect, select

from taintcrawl.errors import StoreError
from taintcrawl.store.schema import store_format

STEPS = [f"taintcrawl.store.migrations.format_{number}" for number in (1, 2, 3)]


def current_format() -> int:
    return len(STEPS)


def stored_format(connection: Connection, label: str) -> int:
    """0 for an empty database. Refuses one that this release must not touch."""
    tables = inspect(connection).get_table_names()
    if not tables:
        return 0
    if store_format.name not in tables:
        raise StoreError(f"{label} is a database, but not a taintcrawl store")
    version: int = connection.execute(select(store_format.c.version)).scalar_one()
    if version > current_format():
        raise StoreError(
            f"the store {label} has format {version}, from a newer release; "
            f"this one reads up to format {current_format()}. Upgrade taintcrawl"
        )
    return version


def upgrade(connection: Connection, label: str) -> None:
    version = stored_format(connection, label)
    if version == 0:
        from taintcrawl.store.tables import metadata  # opening a store that exists needs no feature's tables

        metadata.create_all(connection, checkfirst=False)
    elif version < current_format():
        run_steps(connection, version)
    connection.execute(store_format.delete())
    connection.execute(store_format.insert().values(version=current_format()))


def run_steps(connection: Connection, after: int) -> None:
    from alembic.migration import MigrationContext
    from alembic.operations import Operations

    operations = Operations(MigrationContext.configure(connection))
    for step in STEPS[after:]:
        import_module(step).upgrade(operations)
