"""Logins for a shared server."""

from collections.abc import Sequence

import psycopg
from psycopg import sql

from gibbsdb.errors import GibbsdbError
from gibbsdb.store.connection import Connection, scalar

_MAX_NAME_BYTES = 63
_READER_PRIVILEGES = ("SELECT",)
_WRITER_PRIVILEGES = ("SELECT", "INSERT", "UPDATE", "DELETE")
# `grant` records a role's privileges as defaults, which outlive the tables. One that has since been revoked is over.
_RIGHTS = """
    SELECT rolname, array_agg(DISTINCT privilege_type)
    FROM pg_default_acl, aclexplode(defaclacl) JOIN pg_roles r ON r.oid = grantee
    WHERE defaclnamespace = 'public'::regnamespace AND defaclobjtype = 'r'
      AND coalesce(has_table_privilege(r.oid, to_regclass('public.runs'), privilege_type), true)
      AND r.oid NOT IN (SELECT relowner FROM pg_class WHERE oid = to_regclass('public.runs'))
      AND rolname <> current_user
    GROUP BY rolname"""


def set_role(connection: Connection, name: str, password: str, *, writer: bool, timeout_s: int) -> None:
    """Create a login or change one. A writer owns nothing, so it cannot remove the triggers that seal runs."""
    if not 0 < len(name.encode()) <= _MAX_NAME_BYTES or not password:
        raise GibbsdbError(f"a role needs a password, and a name of 1 to {_MAX_NAME_BYTES} bytes")
    owner, user = table_owner(connection), connection.info.user
    is_owner = scalar(
        connection, "SELECT pg_has_role(oid, %s, 'MEMBER') FROM pg_roles WHERE rolname = %s", [owner, name]
    )
    if is_owner:
        raise GibbsdbError(f"{name} owns the database, and cannot be limited; choose another name")
    if not scalar(connection, "SELECT pg_has_role(%s, 'USAGE')", [owner]):
        raise GibbsdbError(f"{user} does not own the tables; make roles as {owner} or as a superuser")
    statements = ["CREATE ROLE {role}"] if is_owner is None else []
    statements += [
        "ALTER ROLE {role} LOGIN PASSWORD {verifier}",
        "ALTER ROLE {role} IN DATABASE {database} SET statement_timeout = {timeout}",
        "ALTER ROLE {role} IN DATABASE {database} SET default_transaction_read_only = {read_only}",
    ]
    parts = {
        "role": sql.Identifier(name),
        "database": sql.Identifier(connection.info.dbname),
        "verifier": password_verifier(connection, name, password),
        "timeout": 0 if writer else 1000 * timeout_s,
        "read_only": not writer,
    }
    try:
        with connection.transaction():
            for statement in statements:
                connection.execute(sql.SQL(statement).format(**parts))
            grant(connection, name, _WRITER_PRIVILEGES if writer else _READER_PRIVILEGES)
    except psycopg.errors.InsufficientPrivilege as error:
        raise _missing_right(connection, name, error) from error


def _missing_right(connection: Connection, name: str, error: psycopg.Error) -> GibbsdbError:
    user = connection.info.user
    role, grantee = sql.Identifier(name).as_string(), sql.Identifier(user).as_string()
    if not scalar(connection, "SELECT rolcreaterole FROM pg_roles WHERE rolname = current_user"):
        return GibbsdbError(
            f"{user} may not make or change roles; as a superuser, run: ALTER ROLE {grantee} CREATEROLE"
        )
    if connection.info.server_version >= 160000 and scalar(connection, "SELECT to_regrole(%s)", [role]):
        return GibbsdbError(
            f"{user} may not change {name}, which another role made; "
            f"as a superuser, run: GRANT {role} TO {grantee} WITH ADMIN OPTION"
        )
    return GibbsdbError(f"{user} may not set up {name}: {error.diag.message_primary}")


def password_verifier(connection: Connection, name: str, password: str) -> str:
    """Returns the hash to send in the password's place, so that the server's log never sees the password."""
    return connection.pgconn.encrypt_password(password.encode(), name.encode(), b"scram-sha-256").decode()


def table_owner(connection: Connection) -> str | None:
    """Returns the role that owns gibbsdb's tables; None if there are none."""
    return scalar(connection, "SELECT tableowner FROM pg_tables WHERE schemaname = 'public' AND tablename = 'runs'")


def read_rights(connection: Connection) -> dict[str, list[str]]:
    """Returns the privileges of each role that `set_role` has set up in this database."""
    return dict(connection.execute(_RIGHTS).fetchall())


def grant(connection: Connection, name: str, privileges: Sequence[str]) -> None:
    """Give the role these privileges and no others, on every table and on those that later migrations make."""
    statements = [
        "REVOKE ALL ON ALL TABLES IN SCHEMA public FROM {role}",
        "GRANT {privileges} ON ALL TABLES IN SCHEMA public TO {role}",
        "ALTER DEFAULT PRIVILEGES FOR ROLE {makers} IN SCHEMA public REVOKE ALL ON TABLES FROM {role}",
        "ALTER DEFAULT PRIVILEGES FOR ROLE {makers} IN SCHEMA public GRANT {privileges} ON TABLES TO {role}",
    ]
    parts = {
        "role": sql.Identifier(name),
        "privileges": sql.SQL(", ").join(map(sql.SQL, privileges)),
        "makers": sql.SQL("CURRENT_USER, {}").format(sql.Identifier(str(table_owner(connection)))),
    }
    for statement in statements:
        connection.execute(sql.SQL(statement).format(**parts))
