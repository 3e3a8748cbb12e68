"""The quantum-chemistry queue."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from gibbsdb.cli.options import RowFormat, app
from gibbsdb.cli.output import show
from gibbsdb.errors import GibbsdbError

log = logging.getLogger(__name__)


@app.command()
def qc(
    compounds: Annotated[list[str] | None, typer.Argument(help="Stored compounds, by name, id or structure.")] = None,
    prior: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Compute the metabolites behind gp's prior, and write them here."),
    ] = None,
    conformers: Annotated[int, typer.Option(min=1, max=100, help="How many to optimise and average.")] = 1,
    timeout: Annotated[float, typer.Option(min=0.001, help="Seconds for one optimisation.")] = 300,
    retry: Annotated[bool, typer.Option("--retry", help="Try again what has failed before.")] = False,
) -> None:
    """PM7 energies in water, on all cores. An interrupted run goes on where it stopped."""
    import pandas as pd

    from gibbsdb.api import quantum
    from gibbsdb.api.session import Session
    from gibbsdb.chem.mopac import Settings
    from gibbsdb.store.quantum import small_metabolites

    if bool(compounds) == bool(prior):
        raise GibbsdbError("give compounds or --prior, and not both")
    session, settings = Session(), Settings(conformers=conformers, timeout_s=timeout)
    chosen = session.predictor(None, None).compounds(compounds) if compounds else small_metabolites(session.connection)
    if unusable := next((one for one in chosen if not (one.compound_id and one.smiles)), None):
        raise GibbsdbError(f"{unusable.name} is not a stored compound with a structure")
    jobs = [quantum.Job(one.compound_id, one.smiles) for one in chosen if one.compound_id and one.smiles]
    log.info(
        "%d computed, %d failed, %d already done; %.0f CPU s",
        *quantum.work_through(session.connection, jobs, settings, retry=retry),
    )
    if prior:
        rows = quantum.prior_rows(session.connection, chosen, settings)
        show(pd.DataFrame(rows, columns=["smiles", "energy_key", "energy_kj_mol"]), RowFormat.CSV, prior)
