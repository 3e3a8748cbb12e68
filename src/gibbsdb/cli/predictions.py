"""Energies of reactions, and pKa values."""

import gc
import logging
from pathlib import Path
from typing import Annotated, Any

import typer

import gibbsdb
from gibbsdb.chem.conditions import REFERENCE
from gibbsdb.chem.reactions import ANSWERED
from gibbsdb.chem.sweeps import read_conditions, swept_condition
from gibbsdb.cli import options as o
from gibbsdb.cli.options import app
from gibbsdb.collector import collector_paused
from gibbsdb.errors import GibbsdbError, quoted
from gibbsdb.ingest.assignments import numbers_by_name
from gibbsdb.presentation.files import check_plot_name, save_plot
from gibbsdb.presentation.tables import show

log = logging.getLogger(__name__)

_RANGE = "VALUE|FROM:TO:STEP"


def _one_input(items: list[str] | None, file: Path | None, what: str) -> None:
    if bool(items) == bool(file):
        raise GibbsdbError(f"give {what} or --file, and not both")


def _fail_if_refused(texts: list[str], statuses: list[str], details: list[str]) -> None:
    for text, status, detail in zip(texts, statuses, details, strict=True):
        if status not in ANSWERED:
            raise GibbsdbError(f"{quoted(text)} is refused ({status}): {detail}")


@app.command()
def predict(
    equations: Annotated[
        list[str] | None, typer.Argument(help="Such as 'ATP + H2O = ADP + Pi', or a reaction id.")
    ] = None,
    file: Annotated[
        Path | None, typer.Option(help="A table with a reaction column, and optionally conditions.")
    ] = None,
    model: o.Model = None,
    run: o.RunId = None,
    ph: Annotated[
        str, typer.Option("--ph", metavar=_RANGE, help="One condition may be a range.")
    ] = f"{REFERENCE.ph:g}",
    ionic_strength: Annotated[str, typer.Option(metavar=_RANGE, help="In M.")] = f"{REFERENCE.ionic_strength:g}",
    pmg: Annotated[str, typer.Option("--pmg", metavar=_RANGE, help="−log10 of free Mg²⁺ in M.")] = f"{REFERENCE.pmg:g}",
    temperature: Annotated[str, typer.Option(metavar=_RANGE, help="In K.")] = f"{REFERENCE.temperature:g}",
    plot: o.Plot = None,
    k_prime: Annotated[bool, typer.Option("--k-prime", help="Add the equilibrium constant.")] = False,
    millimolar: Annotated[bool, typer.Option("--millimolar", help="Add ΔG′m and E′m, at 1 mM.")] = False,
    enthalpy: Annotated[bool, typer.Option("--enthalpy", help="Add ΔH′° and its deviation.")] = False,
    concentration: Annotated[
        list[str] | None, typer.Option("-c", "--concentration", metavar="COMPOUND=M", help="Add ΔG′; others are 1 mM.")
    ] = None,
    carrier: o.Carriers = None,
    potential: o.Potential = None,
    column: o.Column = None,
    compute: Annotated[
        bool, typer.Option("--compute", help="Run quantum chemistry on the compounds that would gain from it.")
    ] = False,
    explain: Annotated[bool, typer.Option("--explain", help="List the measurements that it leans on most.")] = False,
    row_format: o.Format = None,
    output: o.Output = None,
) -> None:
    """ΔG′° of any reaction, stored or not."""
    _one_input(equations, file, "equations")
    sweep = read_conditions({"ph": ph, "ionic_strength": ionic_strength, "pmg": pmg, "temperature": temperature})
    conditions, swept = sweep[0], swept_condition(sweep)
    if swept and (file or explain):
        raise GibbsdbError("a range is for equations, and not for --file or --explain")
    if plot and not swept:
        raise GibbsdbError("--plot needs a range of one condition, such as --ph 5:9:0.5")
    check_plot_name(plot)
    levels = numbers_by_name(concentration, "--concentration", "M")
    with collector_paused():
        from gibbsdb.chem.condition_rows import condition_rows
        from gibbsdb.prediction.potentials import Potentials
        from gibbsdb.prediction.predictor import Extras
        from gibbsdb.prediction.session import Session

        gc.freeze()  # nor is what they made searched later, or at exit

    extras = Extras(k_prime, millimolar, levels, enthalpy, Potentials(o.potentials(carrier), potential), compute)
    if explain and (file or compute or extras.potentials):
        raise GibbsdbError("--explain takes equations, and not --file, --compute, --carrier or --potential")
    if column and not file:
        raise GibbsdbError("--column is for a --file")
    if file:
        from gibbsdb.prediction.files import predict_file

        show(predict_file(Session().predictor(model, run), file, conditions, extras, column), row_format, output)
    elif explain:
        database = gibbsdb.connect()
        rows = database.predict(equations or [], model=model, run=run, **conditions._asdict())
        for detail in rows["detail"][rows["status"] == "extrapolated"].unique():
            log.warning("extrapolated: %s", detail)
        leaned_on = database.explain(
            rows["reaction"].unique(), each_measurement=True, model=model, run=run, **conditions._asdict()
        )
        rows = rows[["reaction", "dg_prime_kj_mol", "sd_kj_mol", "status"]].merge(leaned_on, how="left", on="reaction")
        show(rows, row_format, output)
    else:
        predictor, texts = Session().predictor(model, run), [text for text in equations or [] for _ in sweep]
        each = condition_rows(sweep * len(equations or []) if swept else sweep)
        rows = predictor.columns(texts, predictor.answer(texts, each, extras.potentials), each, extras)
        show(rows, row_format, output)
        _fail_if_refused(rows["reaction"], rows["status"], rows["detail"])
        if plot and swept:
            _plot(rows, swept, plot, with_measurements=not extras.potentials)


def _plot(columns: dict[str, Any], condition: str, path: Path, *, with_measurements: bool) -> None:
    import pandas as pd

    from gibbsdb.presentation.curves import sweep_figure

    rows = pd.DataFrame(columns)
    is_alone = with_measurements and rows["reaction"].nunique() == 1
    measured = gibbsdb.connect().measurements(rows["reaction"][0], run=int(rows["run_id"][0])) if is_alone else None
    save_plot(sweep_figure(rows, condition, measured), path)


@app.command()
def balance(
    equations: Annotated[list[str], typer.Argument(help="Such as 'glucose + O2 = CO2'.")],
    row_format: o.Format = None,
    output: o.Output = None,
) -> None:
    """Propose the water, coefficients or electrons that an equation lacks."""
    rows = gibbsdb.connect().balance(equations)
    show(rows, row_format, output)
    refused = rows[rows["proposal"].isna()]
    _fail_if_refused(refused["reaction"], refused["status"], refused["detail"])


@app.command()
def pka(
    compounds: Annotated[list[str] | None, typer.Argument(help="Names, ids or structures.")] = None,
    file: Annotated[Path | None, typer.Option(help="A table with a compound column.")] = None,
    predicted: Annotated[bool, typer.Option("--predicted", help="Ignore the stored constants.")] = False,
    temperature: o.Temperature = REFERENCE.temperature,
    run: o.RunId = None,
    row_format: o.Format = None,
    output: o.Output = None,
) -> None:
    """pKa values of any compound, with their source."""
    _one_input(compounds, file, "compounds")
    if file:
        from gibbsdb.prediction.files import pka_file
        from gibbsdb.prediction.session import Session

        show(pka_file(Session().predictor(None, run), file, predicted, temperature), row_format, output)
        return
    rows = gibbsdb.connect().pka(compounds or [], predicted=predicted, temperature=temperature, run=run)
    show(rows, row_format, output)
    _fail_if_refused(rows["compound"], rows["status"], rows["detail"])
