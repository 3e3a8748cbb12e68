"""Empties gibbsdb's schema for a restore, and gives what is restored the owner and the rights of what was there."""

from collections.abc import Iterator
from contextlib import contextmanager

from psycopg import sql

from gibbsdb.errors import GibbsdbError
from gibbsdb.store import roles
from gibbsdb.store.connection import Connection, scalar

# Whatever revision made them, but not an extension or the parts of another object.
# Readers lock alembic_version first, so they wait there and cannot deadlock with the restore.
_OWN_OBJECTS = """
    SELECT type, identity FROM pg_depend own, pg_identify_object(classid, objid, 0)
    WHERE refclassid = 'pg_namespace'::regclass AND refobjid = 'public'::regnamespace
      AND classid <> 'pg_extension'::regclass AND NOT EXISTS (
          SELECT FROM pg_depend part
          WHERE (part.classid, part.objid, part.objsubid) = (own.classid, own.objid, 0)
            AND part.deptype IN ('a', 'e', 'i'))
    ORDER BY identity <> 'public.alembic_version'"""
# What DROP … CASCADE could take with it from other schemas.
_OTHER_OBJECTS = """
    SELECT identity FROM (
        SELECT tableoid, oid, 0, pronamespace FROM pg_proc
        UNION ALL SELECT tableoid, oid, 0, connamespace FROM pg_constraint
        UNION ALL SELECT c.tableoid, c.oid, attnum, relnamespace FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
                  WHERE relkind IN ('r', 'p', 'v', 'm') AND attnum > 0 AND NOT attisdropped
    ) AS item (catalogue, id, part, namespace) JOIN pg_namespace n ON n.oid = namespace,
        pg_identify_object(catalogue, id, part)
    WHERE nspname !~ '^(pg_.*|information_schema|public)$'"""


@contextmanager
def replacing_schema(connection: Connection) -> Iterator[None]:
    """Drops what the schema public holds, for the block to fill it again. Needs a transaction."""
    owner, rights, others = roles.table_owner(connection), roles.read_rights(connection), _other_objects(connection)
    _for_own_objects(connection, "DROP {kind} IF EXISTS {name} CASCADE")
    yield
    if lost := others - _other_objects(connection):
        raise GibbsdbError(f"{min(lost)} depends on gibbsdb's schema and is not in the backup; drop it first")
    if owner and scalar(connection, "SELECT current_setting('is_superuser')::bool"):
        _for_own_objects(connection, "ALTER {kind} {name} OWNER TO {owner}", owner=sql.Identifier(owner))
    for role, privileges in rights.items():
        roles.grant(connection, role, privileges)


def _for_own_objects(connection: Connection, statement: str, **parts: sql.Composable) -> None:
    for kind, quoted_name in connection.execute(_OWN_OBJECTS).fetchall():
        connection.execute(sql.SQL(statement).format(kind=sql.SQL(kind), name=sql.SQL(quoted_name), **parts))


def _other_objects(connection: Connection) -> set[str]:
    return {name for (name,) in connection.execute(_OTHER_OBJECTS)}
