"""Genome-scale models."""

import logging
from pathlib import Path
from typing import Annotated, Any

import typer

import gibbsdb
from gibbsdb.api import summaries
from gibbsdb.chem.conditions import REFERENCE
from gibbsdb.cli import modelling_options as m
from gibbsdb.cli import options as o
from gibbsdb.cli.options import app
from gibbsdb.presentation.files import opened
from gibbsdb.presentation.tables import RowFormat, show

log = logging.getLogger(__name__)


def _annotation_options(given: dict[str, Any]) -> dict[str, Any]:
    """From the parameters that annotate and tfa share."""
    from gibbsdb.ingest.metabolite_ids import read_structures

    as_given = ("preset", "ph", "ionic_strength", "pmg", "temperature", "model", "run", "potential")
    return {
        **{name: given[name] for name in as_given},
        **m.concentration_range(given["min_concentration"], given["max_concentration"]),
        "compartments": m.compartments(given["compartment"]),
        "structures": read_structures(Path(given["structures"])) if given["structures"] else None,
        "bounds": m.ranges(given["bound"], "--bound"),
        "carriers": o.potentials(given["carrier"]),
    }


@app.command()
def annotate(
    context: typer.Context,
    model_file: m.ModelFile,
    compartment: m.Compartments = None,
    preset: m.Preset = None,
    structures: m.Structures = None,
    bound: m.Bounds = None,
    min_concentration: m.Least = None,
    max_concentration: m.Greatest = None,
    covariance: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the covariance matrix as CSV.")] = None,
    metabolites: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each metabolite's match as CSV.")
    ] = None,
    formation: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each metabolite's formation energy as CSV.")
    ] = None,
    formation_covariance: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the covariance of those as CSV.")
    ] = None,
    write_model: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the model with the values.")] = None,
    carrier: o.Carriers = None,
    potential: o.Potential = None,
    model: o.Model = None,
    run: o.RunId = None,
    ph: m.Ph = None,
    ionic_strength: o.IonicStrength = REFERENCE.ionic_strength,
    pmg: o.Pmg = REFERENCE.pmg,
    temperature: o.Temperature = REFERENCE.temperature,
    row_format: o.Format = None,
    output: o.Output = None,
) -> None:
    """ΔG′°, its range and the feasible direction of every reaction of a genome-scale model."""
    import gzip

    from gibbsdb.ingest import metabolic_models

    options = _annotation_options(context.params)
    if write_model:
        metabolic_models.check_writable(write_model)
    database = gibbsdb.connect()
    cobra_model: Any = (metabolic_models.read_model if write_model else metabolic_models.read_outline)(model_file)
    result = database.annotation(cobra_model, **options)
    formed = database.model_formation_energies(cobra_model, **options) if formation or formation_covariance else None
    show(result.reactions, row_format, output)
    if covariance:
        show(result.covariance.reset_index(), RowFormat.CSV, covariance)
    if metabolites:
        show(result.metabolites, RowFormat.CSV, metabolites)
    if formed and formation:
        show(formed.metabolites, RowFormat.CSV, formation)
    if formed and formation_covariance:
        show(formed.covariance.reset_index(), RowFormat.CSV, formation_covariance)
    if write_model:
        result.write_to(cobra_model)
        text = metabolic_models.model_text(cobra_model, write_model).encode()
        with opened(write_model) as file:
            file.buffer.write(gzip.compress(text) if write_model.suffix == ".gz" else text)
    summaries.of_annotation(result)


@app.command()
def tfa(
    context: typer.Context,
    model_file: m.ModelFile,
    compartment: m.Compartments = None,
    preset: m.Preset = None,
    structures: m.Structures = None,
    bound: m.Bounds = None,
    ratio: m.Ratios = None,
    measured: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of metabolite, and concentration (mM) or min and max.")
    ] = None,
    min_concentration: m.Least = None,
    max_concentration: m.Greatest = None,
    fraction: Annotated[
        float, typer.Option(min=0, max=1, help="Of the best objective, that the fluxes must reach.")
    ] = 1,
    range_of: Annotated[
        list[str] | None, typer.Option("--range", metavar="ID", help="Find the range of this reaction or metabolite.")
    ] = None,
    ranges: Annotated[bool, typer.Option("--ranges", help="Find the ranges of all, which is slow.")] = False,
    relax: Annotated[bool, typer.Option("--relax", help="If growth is lost, apply the smallest relaxation.")] = False,
    concentrations: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the concentrations as CSV.")
    ] = None,
    relaxation: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the relaxation as CSV.")] = None,
    carrier: o.Carriers = None,
    potential: o.Potential = None,
    model: o.Model = None,
    run: o.RunId = None,
    ph: m.Ph = None,
    ionic_strength: o.IonicStrength = REFERENCE.ionic_strength,
    pmg: o.Pmg = REFERENCE.pmg,
    temperature: o.Temperature = REFERENCE.temperature,
    row_format: o.Format = None,
    output: o.Output = None,
) -> None:
    """Flux balance of a model under the second law, with each reaction's flux and ΔG′."""
    from gibbsdb.ingest.metabolic_models import read_outline

    options = _annotation_options(context.params)
    options.update(ratios=m.ranges(ratio, "--ratio"), measured=measured)
    result = gibbsdb.connect().flux_solution(
        read_outline(model_file), fraction=fraction, ranges=ranges or range_of or False, relax=relax, **options
    )
    show(result.reactions, row_format, output)
    if concentrations:
        show(result.metabolites, RowFormat.CSV, concentrations)
    elif "concentration_min_m" in result.metabolites and not ranges:
        for one in result.metabolites.dropna(subset="concentration_min_m").itertuples():
            log.info("%s: %.3g to %.3g M", one.metabolite_id, one.concentration_min_m, one.concentration_max_m)
    if relaxation:
        show(result.relaxation, RowFormat.CSV, relaxation)
    summaries.of_fluxes(result)
    if fraction < 1:
        log.info(
            "The objective is the best that can be reached. These fluxes reach at least %.3g%% of it", 100 * fraction
        )
