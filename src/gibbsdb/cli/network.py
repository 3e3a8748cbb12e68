"""The redox network and the quantum-chemistry queue."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from gibbsdb.cli import options as o
from gibbsdb.cli.options import app
from gibbsdb.errors import GibbsdbError
from gibbsdb.presentation.tables import RowFormat, show

log = logging.getLogger(__name__)


Train = Annotated[bool, typer.Option(help="Then make and promote runs that have the results.")]


@app.command()
def expand(
    seeds: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Compounds to start from. Default: KEGG's.")
    ] = None,
    max_carbons: Annotated[int, typer.Option(min=1, max=400, help="Leave out larger seeds.")] = 21,
    max_reactions: Annotated[int, typer.Option(min=1, help="Refuse a larger network.")] = 1_000_000,
    train: Train = True,
    dask: o.Dask = None,
) -> None:
    """Reduce and oxidise the seeds' carbonyls, alcohols and amines to exhaustion, and predict every potential."""
    from gibbsdb.jobs import building, network
    from gibbsdb.store.connection import connect

    with connect() as connection, o.workers(dask):
        log.info("%s", network.expand(connection, seeds, max_carbons, max_reactions))
        if train:
            building.update_network_models(connection)


@app.command()
def qc(
    compounds: Annotated[list[str] | None, typer.Argument(help="Stored compounds. Default: the network's.")] = None,
    matching: Annotated[str | None, typer.Option(help="Only the pairs whose carbonyl has this substructure.")] = None,
    limit: Annotated[int | None, typer.Option(min=0, help="Only this many of the network's, drawn at random.")] = None,
    prior: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Instead, compute the energies behind gp's prior into FILE.")
    ] = None,
    conformers: Annotated[int, typer.Option(min=1, max=100, help="How many to optimise and average.")] = 1,
    timeout: Annotated[float, typer.Option(min=0.001, help="Seconds for one optimisation.")] = 300,
    retry: Annotated[bool, typer.Option("--retry", help="Try again what has failed before.")] = False,
    train: Train = True,
    dask: o.Dask = None,
) -> None:
    """PM7 energies of pH 0 species in water, on all cores. An interrupted run goes on where it stopped."""
    import pandas as pd

    from gibbsdb.chem.mopac import Settings
    from gibbsdb.jobs import building, quantum
    from gibbsdb.prediction.session import Session

    if sum(map(bool, (compounds, prior, matching or limit is not None))) > 1:
        raise GibbsdbError("give compounds, or --prior, or a selection of the network")
    session, settings = (
        Session(),
        Settings(quick=conformers == 1 and not prior, conformers=conformers, timeout_s=timeout),
    )
    connection, predictor = session.connection, session.predictor(None, None)
    with o.workers(dask):
        if prior:
            rows = quantum.compute_prior(connection, settings, retry=retry)
            show(pd.DataFrame(rows, columns=["smiles", "energy_key", "energy_kj_mol"]), RowFormat.CSV, prior)
        elif compounds:
            quantum.compute_at_ph_0(connection, predictor, predictor.compounds(compounds), settings, retry=retry)
        else:
            chosen = quantum.redox_compounds(connection, predictor, matching, limit)
            quantum.compute_at_ph_0(connection, predictor, chosen, settings, retry=retry)
            if train:
                building.update_network_models(connection)
