"""The gibbsdb command: progress and messages go to stderr, and an expected failure is one line."""

import io
import logging
import os
import sys
from copy import copy
from typing import Annotated

import psycopg
import typer

# Importing these registers their commands.
from gibbsdb.cli import (  # noqa: F401
    evaluation,
    metabolism,
    network,
    pathways,
    predictions,
    quantum,
    runs,
    schedules,
    search,
    server,
    sources,
    training,
    web,
)
from gibbsdb.cli.options import app
from gibbsdb.errors import GibbsdbError


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"gibbsdb {version('gibbsdb')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def _is_asked_for(command: typer.models.CommandInfo) -> bool:
    return sys.argv[1:2] == [command.name or getattr(command.callback, "__name__", "")]


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # as in a file of results, whatever the locale
    handler = logging.StreamHandler()
    log = logging.getLogger("gibbsdb")
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    logging.getLogger("optlang").setLevel(logging.ERROR)
    logging.getLogger("cobra").setLevel(logging.ERROR)
    # Prefect would print a traceback for every expected failure.
    if sys.argv[1:2] != ["serve"]:
        os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    # Typer would prepare the options of every command.
    asked = copy(app)
    asked.registered_commands = list(filter(_is_asked_for, app.registered_commands)) or app.registered_commands
    try:
        asked()
    except GibbsdbError as error:
        _fail(str(error))
    except psycopg.Error as error:
        _fail(f"the database failed: {error.diag.message_primary or error}")
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))


def _fail(message: str) -> None:
    sys.exit(f"error: {' '.join(message.split())}")
