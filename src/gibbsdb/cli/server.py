"""The database server, its backups and its logins."""

import logging
import os
from pathlib import Path
from typing import Annotated

import typer

from gibbsdb.cli import options as o
from gibbsdb.cli.options import app
from gibbsdb.errors import GibbsdbError
from gibbsdb.presentation.files import opened
from gibbsdb.presentation.tables import show

log = logging.getLogger(__name__)


@app.command()
def url() -> None:
    """Print the address for psql or another client, starting the embedded server. A password is left out."""
    from gibbsdb.store import connection

    connection.open_connection().close()
    typer.echo(connection.public_url())


@app.command()
def status(row_format: o.Format = None, output: o.Output = None) -> None:
    """The server, and what the database holds. Starts nothing."""
    import pandas as pd

    from gibbsdb.store.status import read_status

    show(pd.DataFrame(read_status().items(), columns=["item", "value"], dtype=object), row_format, output)


@app.command()
def stop() -> None:
    """Stop the embedded server. The next command starts it again."""
    from gibbsdb.store import connection, server

    if connection.external_url():
        raise GibbsdbError("GIBBSDB_URL is set, and gibbsdb stops only its own embedded server")
    log.info("Stopped" if server.stop() else "The server is not running")


@app.command()
def backup(file: Path) -> None:
    """Write the whole database to one file."""
    from gibbsdb.store.backup import back_up

    with opened(file) as target:
        back_up(target.buffer)
        os.fsync(target.fileno())
    log.info("Wrote %s (%.0f MB)", file, file.stat().st_size / 1e6)


@app.command()
def restore(
    file: Path, replace: Annotated[bool, typer.Option("--replace", help="Overwrite the present database.")] = False
) -> None:
    """Load a backup into an empty database."""
    from gibbsdb.prediction.caching import cache_promoted_run
    from gibbsdb.store import backup
    from gibbsdb.store.connection import connect

    backup.restore(file, replace=replace)
    log.info("Restored %s", file)
    with connect() as connection:
        cache_promoted_run(connection)


@app.command()
def role(
    name: str,
    writer: Annotated[bool, typer.Option("--writer", help="For flows: it may ingest, train and promote.")] = False,
    timeout: Annotated[int, typer.Option(min=1, max=86_400, help="Seconds for one statement of a reader.")] = 60,
) -> None:
    """Create or change a login on a shared server: read-only, or a writer.

    The password is asked for, or read from GIBBSDB_ROLE_PASSWORD.
    """
    from gibbsdb.store.connection import connect
    from gibbsdb.store.roles import set_role

    with connect() as connection:
        password = os.environ.get("GIBBSDB_ROLE_PASSWORD") or typer.prompt(
            "Password", hide_input=True, confirmation_prompt=True, err=True
        )
        set_role(connection, name, password, writer=writer, timeout_s=timeout)
    log.info("%s may %s", name, "read and write" if writer else f"read, for up to {timeout} s a statement")
