"""Connections to the embedded server or to the one at GIBBSDB_URL."""

import os
import re
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode
from weakref import WeakSet

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from gibbsdb.errors import GibbsdbError, Transient
from gibbsdb.store import arrays, server

if TYPE_CHECKING:
    from sqlalchemy import Engine

Connection = psycopg.Connection[Any]

MIGRATIONS = Path(__file__).parents[1] / "migrations"
REVISIONS = sorted(path.name.split("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
WRITE_LOCK = 0x67696262  # an arbitrary key for pg_advisory_xact_lock
_NOT_BUILT = "there is no database yet; run: gibbsdb build"
_RECOVERY_WAIT_S = 30
_connections: WeakSet[Connection] = WeakSet()
_engines: WeakSet[Engine] = WeakSet()


def external_url(url: str | None = None) -> str | None:
    """The server that the user chose, in libpq's spelling; None for the embedded one."""
    url = url or os.environ.get("GIBBSDB_URL")
    return re.sub(r"^postgresql\+\w+://", "postgresql://", url) if url else None


def settings_of(url: str) -> dict[str, Any]:
    try:
        settings = conninfo_to_dict(url)
    except psycopg.ProgrammingError:
        settings = {}  # libpq's own message would quote the password
    # With a bare @ or / in a password, libpq takes the rest of it for a host or a port, and would print that.
    host, port, database = (str(settings.get(key, "")) for key in ("host", "port", "dbname"))
    if not settings or "@" in host[1:] + database or port.strip("0123456789,"):
        raise GibbsdbError(
            "GIBBSDB_URL is not of the form postgresql://user:password@host/database, with the password percent-encoded"
        )
    return settings


def public_url() -> str:
    """The address, without any password."""
    if not (url := external_url()):
        return server.url()
    settings = {key: value for key, value in settings_of(url).items() if "password" not in key}
    return f"postgresql:///{quote(settings.pop('dbname', ''))}?{urlencode(settings, quote_via=quote, safe='/')}"


def open_connection(url: str | None = None, *, create: bool = False) -> Connection:
    """An autocommit connection, whatever state the schema is in."""
    if url := external_url(url):
        try:
            return _connect(make_conninfo("connect_timeout=10", **settings_of(url)))
        except psycopg.OperationalError as error:
            raise Transient(f"cannot connect to the server: {str(error).splitlines()[0]}") from None
    if not create and not server.exists():
        raise GibbsdbError(_NOT_BUILT)
    deadline = time.monotonic() + _RECOVERY_WAIT_S
    while True:
        try:
            return _connect(server.url())
        except psycopg.OperationalError as error:
            if time.monotonic() > deadline:
                raise GibbsdbError(f"cannot connect to the embedded server: {error}") from error
            server.start()
            _create_database()


def conninfo_of(connection: Connection) -> str:
    """For another process of this program. It has the password."""
    return make_conninfo(connection.info.dsn, password=connection.info.password or None)


def _connect(conninfo: str) -> Connection:
    connection = psycopg.connect(conninfo, autocommit=True, client_encoding="UTF8")
    _connections.add(connection)
    return connection


def _drop_inherited_connections() -> None:
    """A forked child shares its parent's sockets, and must send nothing on them: not even the goodbye of a close."""
    for connection in [one for one in _connections if not one.closed]:
        nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(nowhere, connection.fileno(), inheritable=False)
        os.close(nowhere)
        connection.close()
    for engine in _engines:
        engine.dispose(close=False)


os.register_at_fork(after_in_child=_drop_inherited_connections)


def _create_database() -> None:
    try:
        with _connect(server.url("postgres")) as maintenance:
            maintenance.execute("SELECT pg_advisory_lock(%s)", [WRITE_LOCK])
            if not scalar(maintenance, "SELECT true FROM pg_database WHERE datname = %s", [server.DATABASE]):
                maintenance.execute(sql.SQL("CREATE DATABASE {}").format(sql.Identifier(server.DATABASE)))
    except psycopg.OperationalError:
        time.sleep(0.2)  # the server is up, and still recovering from a crash


def revision(connection: Connection) -> str | None:
    if not scalar(connection, "SELECT to_regclass('alembic_version')"):
        return None
    return scalar(connection, "SELECT version_num FROM alembic_version")


def connect(url: str | None = None) -> Connection:
    """A connection to a database that has this version's schema."""
    connection = open_connection(url)
    found = revision(connection)
    if found == REVISIONS[-1]:
        arrays.register(connection)
        return connection
    connection.close()
    raise revision_error(found)


def revision_error(found: str | None) -> GibbsdbError:
    if found is None:
        return GibbsdbError(_NOT_BUILT)
    if found in REVISIONS:
        return GibbsdbError(f"the database is at revision {found}, not {REVISIONS[-1]}; upgrade it: gibbsdb build")
    return GibbsdbError(f"the database is at revision {found}, which this gibbsdb does not know; upgrade gibbsdb")


def create_engine(url: str | None = None) -> Engine:
    import sqlalchemy

    def creator() -> Connection:
        connection = open_connection(url)
        connection.autocommit = False
        return connection

    engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=creator, pool_pre_ping=True)
    _engines.add(engine)
    return engine


def scalar(connection: Connection, query: str, parameters: Any = None, *, binary: bool = False) -> Any:
    """The first cell of the first row; None if there is no row."""
    row = connection.execute(query, parameters, binary=binary).fetchone()
    return row[0] if row else None
