"""Format 3."""

from alembic.operations import Operations


def upgrade(op: Operations) -> None:
    """Nothing yet differs from format 2."""
