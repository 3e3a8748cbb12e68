"""Brings a database to this version's schema."""

import logging
from typing import TYPE_CHECKING, Any, cast

import psycopg

from gibbsdb.errors import GibbsdbError
from gibbsdb.store import connection as connections
from gibbsdb.store.compounds import correct_parent_forms
from gibbsdb.store.groups import index_groups

if TYPE_CHECKING:
    from alembic.config import Config

log = logging.getLogger(__name__)


def alembic_config(**attributes: Any) -> "Config":
    from alembic.config import Config

    config = Config(attributes=attributes)
    config.set_main_option("script_location", str(connections.MIGRATIONS).replace("%", "%%"))
    return config


def require_cartridge(connection: connections.Connection) -> None:
    if not connections.scalar(connection, "SELECT true FROM pg_available_extensions WHERE name = 'rdkit'"):
        raise GibbsdbError("the server has no RDKit cartridge; install it there (Debian: postgresql-15-rdkit)")
    try:
        with connection.transaction(force_rollback=True):
            connections.lock_for_writing(connection)
            connection.execute("CREATE EXTENSION IF NOT EXISTS rdkit")
    except psycopg.errors.InsufficientPrivilege:
        raise GibbsdbError("this role may not add the cartridge; as a superuser, run: CREATE EXTENSION rdkit") from None


def migrate(url: str | None = None) -> None:
    """Create or upgrade the schema in one transaction, creating the embedded database if need be."""
    with connections.open_connection(url, create=True) as connection:
        found = connections.revision(connection)
        if found == connections.REVISIONS[-1]:
            return
        if found and found not in connections.REVISIONS:
            raise connections.revision_error(found)
        require_cartridge(connection)
    from alembic import command

    log.info("Upgrading the schema" if found else "Creating the schema")
    engine = connections.create_engine(url)
    with engine.begin() as transaction:
        driver = cast(connections.Connection, transaction.connection.driver_connection)
        connections.lock_for_writing(driver)
        command.upgrade(alembic_config(connection=transaction), "head")
        correct_parent_forms(driver)
    engine.dispose()
    with connections.connect(url) as connection:
        index_groups(connection)
