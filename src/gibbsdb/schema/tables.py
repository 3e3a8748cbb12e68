"""All tables, for Alembic's comparison and for users of SQLAlchemy."""

from gibbsdb.schema import catalogue, evidence, network, runs
from gibbsdb.schema.columns import metadata

__all__ = ["catalogue", "evidence", "metadata", "network", "runs"]
