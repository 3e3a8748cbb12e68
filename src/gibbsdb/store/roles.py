"""Logins for a shared server."""

from psycopg import sql

from gibbsdb.errors import GibbsdbError
from gibbsdb.store.connection import Connection, scalar

_MAX_NAME_BYTES = 63


def set_role(connection: Connection, name: str, password: str, *, writer: bool, timeout_s: int) -> None:
    """Create a login or change one. A writer owns nothing, so it cannot remove the triggers that seal runs."""
    if not 0 < len(name.encode()) <= _MAX_NAME_BYTES or not password:
        raise GibbsdbError(f"a role needs a password, and a name of 1 to {_MAX_NAME_BYTES} bytes")
    query = """SELECT pg_has_role(r.oid, relowner, 'MEMBER') FROM pg_roles r, pg_class c
               WHERE rolname = %s AND c.oid = 'runs'::regclass"""
    if is_owner := scalar(connection, query, [name]):
        raise GibbsdbError(f"{name} owns the database, and cannot be limited; choose another name")
    statements = ["CREATE ROLE {role}"] if is_owner is None else []
    statements += [
        "ALTER ROLE {role} LOGIN PASSWORD {verifier}",
        "ALTER ROLE {role} IN DATABASE {database} SET statement_timeout = {timeout}",
        "ALTER ROLE {role} IN DATABASE {database} SET default_transaction_read_only = {read_only}",
        "REVOKE ALL ON ALL TABLES IN SCHEMA public FROM {role}",
        "GRANT {rights} ON ALL TABLES IN SCHEMA public TO {role}",
        # For the tables of later migrations, and of a restore.
        "ALTER DEFAULT PRIVILEGES IN SCHEMA public REVOKE ALL ON TABLES FROM {role}",
        "ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT {rights} ON TABLES TO {role}",
    ]
    parts = {
        "role": sql.Identifier(name),
        "database": sql.Identifier(connection.info.dbname),
        # Hashed here, so that the server's log never sees the password.
        "verifier": connection.pgconn.encrypt_password(password.encode(), name.encode(), b"scram-sha-256").decode(),
        "timeout": 0 if writer else 1000 * timeout_s,
        "read_only": not writer,
        "rights": sql.SQL("SELECT, INSERT, UPDATE, DELETE" if writer else "SELECT"),
    }
    with connection.transaction():
        for statement in statements:
            connection.execute(sql.SQL(statement).format(**parts))
