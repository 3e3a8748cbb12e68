"""Backups in pg_dump's custom format, which restore onto either supported server."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import IO, Any

import psycopg
from psycopg.conninfo import make_conninfo
from sqlalchemy.exc import DBAPIError

from gibbsdb.aftermath import if_killed
from gibbsdb.errors import GibbsdbError
from gibbsdb.store import server
from gibbsdb.store.connection import (
    REVISIONS,
    Connection,
    connect,
    external_url,
    open_connection,
    revision,
    scalar,
    settings_of,
)
from gibbsdb.store.migrate import require_cartridge, upgrading
from gibbsdb.store.replacing import replacing_schema
from gibbsdb.store.scripts import run_script

_FAILED = "the restore failed, and the database is as it was"
_HAS_TABLES = "SELECT true FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema') LIMIT 1"


def _start(name: str, *arguments: str | Path, connected: bool = True, **streams: Any) -> subprocess.Popen[bytes]:
    settings = settings_of(external_url() or server.url())
    # In the environment, since anyone can read a command line.
    secret = {"PGPASSWORD": settings.pop("password")} if "password" in settings else {}
    target = ["--no-password", "--dbname", make_conninfo(**settings)] if connected else []
    return subprocess.Popen([server.program(name), *target, *arguments], env=os.environ | secret, **streams)


def _first_line(errors: IO[bytes]) -> str:
    errors.seek(0)
    return errors.read().decode(errors="replace").strip().partition("\n")[0]


def back_up(file: IO[bytes]) -> None:
    """One consistent snapshot, whatever is being written meanwhile. Any revision can be backed up."""
    with open_connection() as connection:
        if not scalar(connection, _HAS_TABLES):
            raise GibbsdbError("there is nothing to back up; run: gibbsdb build")
    with tempfile.TemporaryFile() as errors:
        dump = _start("pg_dump", "--format=custom", "--compress=1", stdout=file, stderr=errors)
        try:
            with if_killed("kill", str(dump.pid)):
                failed = dump.wait()
        finally:
            dump.terminate()
        if failed:
            raise GibbsdbError(f"the backup failed: {_first_line(errors)}")


def restore(path: Path, *, replace: bool) -> None:
    """All of the backup or none of it. One from an older gibbsdb is migrated in the same transaction."""
    path = path.resolve(strict=True)
    entries = _list_entries(path)
    with open_connection(create=True) as connection:
        require_cartridge(connection)
    try:
        with upgrading() as connection:
            if not scalar(connection, _HAS_TABLES):
                _load(connection, path, entries)
            elif replace:
                with replacing_schema(connection):
                    _load(connection, path, entries)
            else:
                raise GibbsdbError("the database is not empty; to lose what it holds, add --replace")
    except (psycopg.Error, DBAPIError) as error:
        raise GibbsdbError(f"{_FAILED}: {str(error).splitlines()[0]}") from error
    with connect() as connection:
        connection.execute("VACUUM ANALYZE")


def _list_entries(path: Path) -> list[bytes]:
    """Returns the lines of the backup's table of contents."""
    with tempfile.TemporaryFile() as errors:
        listing = _start("pg_restore", "--list", path, connected=False, stdout=subprocess.PIPE, stderr=errors)
        contents = listing.communicate()[0]
        if b" prediction_records " not in contents:
            raise GibbsdbError(f"{path} is not a backup of gibbsdb. {_first_line(errors)}".strip())
    return contents.splitlines(keepends=True)


def _without_what_is_installed(connection: Connection, entries: list[bytes]) -> list[bytes]:
    """The schema public and the extensions stay as they are, since they may belong to a superuser."""
    extensions = [name for (name,) in connection.execute("SELECT extname FROM pg_extension")]
    installed = {("SCHEMA", "public"), *(("EXTENSION", name) for name in extensions)}
    titles = [title for kind, name in installed for title in (f" {kind} - {name} ", f" COMMENT - {kind} {name} ")]
    return [entry for entry in entries if not any(title.encode() in entry for title in titles)]


def _load(connection: Connection, path: Path, entries: list[bytes]) -> None:
    with tempfile.TemporaryFile() as wanted, tempfile.TemporaryFile() as errors:
        wanted.writelines(_without_what_is_installed(connection, entries))
        wanted.seek(0)
        options = ["--single-transaction", "--clean", "--if-exists", "--no-owner", "--no-privileges"]
        options += ["--use-list=/dev/stdin", "--file=-"]
        streams = {"stdin": wanted, "stdout": subprocess.PIPE, "stderr": errors}
        with _start("pg_restore", *options, path, connected=False, **streams) as script:
            assert script.stdout
            is_whole = run_script(connection, script.stdout)
        if script.returncode or not is_whole:
            raise GibbsdbError(f"{_FAILED}: {_first_line(errors)}")
    if (found := revision(connection)) not in REVISIONS:
        raise GibbsdbError(f"{path} is at revision {found}, which this gibbsdb does not know; upgrade gibbsdb")
