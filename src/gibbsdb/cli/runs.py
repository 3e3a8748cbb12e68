"""Listing, comparing, choosing and exporting runs."""

import logging
from pathlib import Path
from typing import Annotated

import typer

import gibbsdb
from gibbsdb.cli import options as o
from gibbsdb.cli.options import app
from gibbsdb.models.registry import DEFAULT_MODEL, model_spec
from gibbsdb.presentation.files import opened
from gibbsdb.presentation.tables import show, terminal_width
from gibbsdb.presentation.terminal import wrapped
from gibbsdb.store import connection as connections

log = logging.getLogger(__name__)


@app.command()
def runs(row_format: o.Format = None, output: o.Output = None) -> None:
    """Every version of every model."""
    show(gibbsdb.connect().runs(), row_format, output)


@app.command()
def cite(run: Annotated[int | None, typer.Argument(help="Default: the promoted run of gp.")] = None) -> None:
    """What to cite for a run: the software, its methods and its data."""
    for work in gibbsdb.connect().citation(run).splitlines():
        typer.echo("\n".join(wrapped(work, terminal_width(), later="    ")))


@app.command()
def promote(runs: list[int]) -> None:
    """Put runs in force together, whatever the gate found."""
    from gibbsdb.prediction.caching import cache_promoted_run
    from gibbsdb.store import promotions
    from gibbsdb.store.runs import read_run

    with connections.connect() as connection:
        promotions.promote(connection, runs, promotions.MANUAL)
        for run in runs:
            log.info("Run %d now answers for %s", run, read_run(connection, run).model)
        cache_promoted_run(connection)


@app.command()
def rollback(model: Annotated[str | None, typer.Argument(help="Default: all that were promoted last.")] = None) -> None:
    """Undo the last promotion."""
    from gibbsdb.prediction.caching import cache_promoted_run
    from gibbsdb.store import promotions

    if model:
        model_spec(model)
    with connections.connect() as connection:
        for name, run_id in promotions.roll_back(connection, model).items():
            log.info("Run %d now answers for %s", run_id, name)
        cache_promoted_run(connection)


@app.command()
def cache(run: o.RunId = None) -> None:
    """Keep a gp run in files on this machine, so that predictions start at once. A promotion does this by itself."""
    from gibbsdb.prediction.caching import write_cache
    from gibbsdb.prediction.session import Session
    from gibbsdb.store.runs import read_run

    session = Session()
    write_cache(session.connection, read_run(session.connection, session.run_id(DEFAULT_MODEL, run)))


@app.command()
def retire(runs: list[int]) -> None:
    """Delete the predictions of runs that are not promoted. This cannot be undone."""
    from gibbsdb.store import promotions

    with connections.connect() as connection:
        promotions.retire(connection, runs)
    log.info("Retired %s", ", ".join(f"run {run}" for run in runs))


@app.command()
def diff(
    before: int,
    after: int,
    min_change: Annotated[float, typer.Option(min=0, help="Leave out smaller moves; kJ/mol, or mV for redox.")] = 0,
    row_format: o.Format = None,
    output: o.Output = None,
) -> None:
    """What moved between two runs, and which directions flipped."""
    rows = gibbsdb.connect().diff(before, after, min_change=min_change)
    show(rows, row_format, output)
    moves = rows["change"].abs().dropna()
    sizes = f"; median move {moves.median():.2f}, largest {moves.max():.2f}" if len(moves) else ""
    log.info("%d reactions differ, and %d flipped%s", len(rows), rows["flipped"].sum(), sizes)


@app.command()
def export(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="A .parquet or .csv file.")],
    run: Annotated[int | None, typer.Argument(help="Default: the promoted run.")] = None,
    model: o.Model = None,
) -> None:
    """Write a run's predictions with its provenance."""
    from gibbsdb.api.runs import export as export_run
    from gibbsdb.prediction.session import Session

    session = Session()
    run_id = session.run_id(model, run)
    log.info("Wrote %d rows of run %d to %s", export_run(session.connection, run_id, output), run_id, output)


@app.command()
def report(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE")] = Path("gibbsdb-report.html"),
    model: o.Model = None,
    run: o.RunId = None,
) -> None:
    """One self-contained HTML page for a run."""
    page = gibbsdb.connect().report(model=model, run=run)
    with opened(output) as file:
        file.write(page)
    log.info("Wrote %s", output)
