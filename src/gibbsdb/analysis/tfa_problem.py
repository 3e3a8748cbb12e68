"""A model, its energies and what a user knows of its concentrations, as a problem of thermodynamic flux balance."""

from collections.abc import Mapping
from typing import NamedTuple

from gibbsdb.analysis.annotation import Annotation
from gibbsdb.analysis.metabolite_names import MetaboliteNames
from gibbsdb.analysis.model_state import ModelState, model_state
from gibbsdb.analysis.networks import network_of, objective_sign
from gibbsdb.errors import GibbsdbError
from gibbsdb.ingest.measured_concentrations import Measured
from gibbsdb.ingest.model_outline import Outline
from gibbsdb.ingest.pathway_records import Bounds
from gibbsdb.models.flux_balance import Network
from gibbsdb.store.resolver import Resolver

MAX_REACTIONS = 20_000  # their covariance is dense


class Problem(NamedTuple):
    annotation: Annotation
    network: Network
    objective_sign: int  # −1 if the model minimises
    state: ModelState


def pose(
    resolver: Resolver,
    model: Outline,
    annotation: Annotation,
    ratios: Mapping[str, Bounds],
    measured: Mapping[Measured, Bounds],
) -> Problem:
    """The measured concentrations replace the bounds in the annotation's table of metabolites."""
    if not 0 < len(annotation.estimated.positions) <= MAX_REACTIONS:
        count = len(annotation.estimated.positions)
        raise GibbsdbError(f"a model needs 1 to {MAX_REACTIONS} reactions that have an energy, not {count}")
    names, metabolites = MetaboliteNames(resolver, model, annotation), annotation.metabolites
    for metabolite_id, bounds in names.measured(measured).items():
        metabolites.loc[metabolites["metabolite_id"] == metabolite_id, ["min_m", "max_m"]] = bounds
    network = network_of(model)
    state = model_state(annotation, network.stoichiometry, names.ratios(ratios))
    return Problem(annotation, network, objective_sign(model), state)
