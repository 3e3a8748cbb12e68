"""Making runs."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gibbsdb.cli import options as o
from gibbsdb.cli.options import app
from gibbsdb.errors import GibbsdbError
from gibbsdb.ingest.assignments import assignments

if TYPE_CHECKING:
    from gibbsdb.store.connection import Connection

log = logging.getLogger(__name__)


@app.command()
def build(
    data: Annotated[Path | None, typer.Option(metavar="DIR", help="Also load every registered source in DIR.")] = None,
    download: Annotated[bool, typer.Option("--download", help="Also fetch the pinned sources.")] = False,
    accept_kegg_terms: o.AcceptKegg = False,
    dask: o.Dask = None,
) -> None:
    """Migrate, ingest, train, predict, and promote what passes the gate."""
    from gibbsdb.jobs import building, gate, loading
    from gibbsdb.jobs.reading_ahead import reading_ahead
    from gibbsdb.store.connection import connect
    from gibbsdb.store.migrate import migrate
    from gibbsdb.training import plans

    # Checked here, since starting Prefect takes longer than finding that there is nothing to do.
    located = loading.locate_for_build(data, download=download, accept_kegg_terms=accept_kegg_terms)
    if download and not any(one.source.name == "kegg" for one in located):
        log.warning("Skipping KEGG. %s", loading.ACCEPT_KEGG)
    # Dask's workers are reached only from within the flow.
    with reading_ahead({} if dask else {one.provenance: one.read for one in loading.not_yet_loaded(located)}):
        migrate()
        with connect() as connection:
            plans.require_current_readers(connection, [one.source.name for one in located])
            if run_ids := building.settled_runs(connection, located):
                gate.promote_unless_worse(connection, run_ids)  # says again which of them are held back
                log.info("Up to date with the sources: nothing to do")
                return
        log.info("Starting the build flow")
        from gibbsdb.flows.build import build as build_flow

        run_ids = build_flow(data, download, accept_kegg_terms, dask)
    with connect() as connection:
        _report_runs(connection, run_ids)


@app.command()
def train(
    models: Annotated[list[str] | None, typer.Argument(help="Default: every model that has a promoted run.")] = None,
    parameter: Annotated[list[str] | None, typer.Option("-p", "--param", metavar="NAME=VALUE")] = None,
    seed: Annotated[int | None, typer.Option(min=0, max=2**31 - 1)] = None,
    promote: Annotated[bool, typer.Option(help="Put the runs in force if they pass the gate.")] = True,
    dask: o.Dask = None,
) -> None:
    """Fit models to the loaded sources, and predict every stored reaction.

    Named models get the default parameters but for those given. With nothing given, each keeps its own.
    """
    from gibbsdb.jobs import building
    from gibbsdb.store.connection import connect

    parameters = assignments(parameter, "--param")
    if parameters and not models:
        raise GibbsdbError("name the model that the parameters are for, as in: gibbsdb train gp -p noise_scale=2")
    with connect() as connection, o.workers(dask):
        _report_runs(connection, building.train_models(connection, models, parameters, seed, promote=promote).values())


@app.command()
def summarise(file: Annotated[Path, typer.Argument(help="The CSV file to write.")], run: o.RunId = None) -> None:
    """Make the summaries of TECRDB and Du's tables that the default build trains on, from a run that has them."""
    from gibbsdb.prediction.session import Session
    from gibbsdb.presentation.tables import show
    from gibbsdb.training.summaries import summary_table

    session = Session()
    show(summary_table(session.connection, session.predictor(None, run)), None, file)


def _report_runs(connection: Connection, run_ids: Iterable[int]) -> None:
    from gibbsdb.store.runs import promoted_run_id, read_run

    for run_id in run_ids:
        model = read_run(connection, run_id).model
        log.info(
            "%s: run %d, %spromoted", model, run_id, "" if promoted_run_id(connection, model) == run_id else "not "
        )
