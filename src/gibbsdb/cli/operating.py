"""Commands for the database server."""

import logging

import typer

from gibbsdb.cli import options as o
from gibbsdb.cli.options import app
from gibbsdb.cli.output import show
from gibbsdb.errors import GibbsdbError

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
