"""Backups in pg_dump's custom format, which restore onto either supported server."""

import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from psycopg.conninfo import make_conninfo

from gibbsdb.errors import GibbsdbError
from gibbsdb.store import server
from gibbsdb.store.connection import connect, external_url, open_connection, scalar, settings_of
from gibbsdb.store.migrate import migrate, require_cartridge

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
        if _start("pg_dump", "--format=custom", "--compress=1", stdout=file, stderr=errors).wait():
            raise GibbsdbError(f"the backup failed: {_first_line(errors)}")


def restore(path: Path, *, replace: bool) -> None:
    """All of the backup or none of it. One from an older gibbsdb is then migrated."""
    path = path.resolve(strict=True)
    with tempfile.TemporaryFile() as errors:
        listing = _start("pg_restore", "--list", path, connected=False, stdout=subprocess.PIPE, stderr=errors)
        if b" prediction_records " not in listing.communicate()[0]:
            raise GibbsdbError(f"{path} is not a backup of gibbsdb. {_first_line(errors)}".strip())
        with open_connection(create=True) as connection:
            require_cartridge(connection)
            if scalar(connection, _HAS_TABLES) and not replace:
                raise GibbsdbError("the database is not empty; to lose what it holds, add --replace")
        # The script ends with its own COMMIT, so one that is cut short changes nothing.
        options = ["--single-transaction", "--clean", "--if-exists", "--no-owner", "--no-privileges", "--file=-"]
        script = _start("pg_restore", *options, path, connected=False, stdout=subprocess.PIPE, stderr=errors)
        options = ["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--command=SET client_min_messages = error"]
        psql = _start("psql", *options, "--file=-", stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=errors)
        with suppress(BrokenPipeError), script, psql:
            assert script.stdout and psql.stdin
            _copy_script(script.stdout, psql.stdin)
        if psql.wait() or script.wait():
            raise GibbsdbError(f"the restore failed, and the database is as it was: {_first_line(errors)}")
    migrate()
    with connect() as connection:
        connection.execute("VACUUM ANALYZE")


def _copy_script(script: IO[bytes], target: IO[bytes]) -> None:
    for line in script:
        if line.startswith(b"SET transaction_timeout"):  # PostgreSQL 15 does not have it
            break
        target.write(line)
    shutil.copyfileobj(script, target)
