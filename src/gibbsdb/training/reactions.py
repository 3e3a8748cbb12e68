"""The stages of training a model of reaction energies, in their order."""

import logging
from typing import NamedTuple

from gibbsdb.chem.reactions import Reaction
from gibbsdb.chem.supported_conditions import SUPPORTED
from gibbsdb.errors import GibbsdbError, Transient
from gibbsdb.models.fit import Fit
from gibbsdb.models.linear import LinearModel
from gibbsdb.models.protocols import fit_model, reaction_scores, stored_arrays
from gibbsdb.models.registry import NOOR_GROUPS, model_spec
from gibbsdb.models.scores import Score
from gibbsdb.models.training_set import TrainingSet
from gibbsdb.prediction.estimator import Estimate, Estimator
from gibbsdb.prediction.features import FeatureSource
from gibbsdb.prediction.speciation import Speciation
from gibbsdb.store import catalogue, fingerprints, runs
from gibbsdb.store.connection import Connection
from gibbsdb.store.writing import writing
from gibbsdb.training.measurements import cc_in_range, training_set
from gibbsdb.training.plans import Plan, digest, sources_of

log = logging.getLogger(__name__)


class Inputs(NamedTuple):
    reactions: dict[int, Reaction]  # every stored reaction of the plan's sources, by id
    observation_ids: list[int]
    feature_set: str
    species_set_id: int


class Fitted(NamedTuple):
    model: LinearModel
    training: TrainingSet
    observation_ids: list[int]  # those that could be used
    checksum: str
    new_fit: Fit | None  # None if one with this checksum is stored


def speciate(connection: Connection, plan: Plan, pka_run_id: int) -> Inputs:
    """Reads what the run is made of, and stores the species of its compounds."""
    feature_set = model_spec(plan.model).feature_set
    if feature_set == NOOR_GROUPS:
        feature_set = fingerprints.group_set(connection, plan.source_ids)
    if feature_set is None:
        raise GibbsdbError(f"{plan.model} needs Noor's group vectors; run: gibbsdb ingest noor")
    with writing(connection):  # no ingest between the check and the read
        if [source.source_id for source in sources_of(connection, plan.model)] != plan.source_ids:
            raise Transient("the sources changed while training; train again")
        counting = catalogue.counting_observations(connection, noor_only=plan.parameters["measurements"] == "noor")
        reaction_ids = catalogue.reaction_ids_of(connection, plan.source_ids)
        reactions = catalogue.read_reactions(connection, reaction_ids, plan.last_source_id)
    compounds = {reactant for reaction in reactions.values() for reactant, _ in reaction.terms}
    species_set_id = Speciation(connection, pka_run_id, plan.parameters["species"]).seal(compounds)
    return Inputs(reactions, counting, feature_set, species_set_id)


def _features(connection: Connection, plan: Plan, inputs: Inputs) -> FeatureSource:
    return FeatureSource(connection, inputs.feature_set, plan.last_source_id, store=True)


def fit(connection: Connection, plan: Plan, inputs: Inputs) -> Fitted:
    """A stored fit to the same measurements is used again: a new catalogue alone needs no new one."""
    speciation = Speciation.of_set(connection, inputs.species_set_id)
    training, used = training_set(connection, inputs.observation_ids, speciation, plan.parameters, plan.last_source_id)
    checksum = digest(plan.model, plan.parameters, plan.versions, inputs.feature_set, training.contents())
    if fit_id := runs.find_fit(connection, checksum):
        stored = LinearModel.from_arrays(runs.read_arrays(connection, fit_id))
        return Fitted(stored, training, used, checksum, new_fit=None)
    compounds = _features(connection, plan, inputs).design(training.compounds)
    log.info("Fitting %s to %d measured reactions", plan.model, len(training.reaction_ids))
    new = fit_model(plan.model, plan.parameters, training, compounds)
    return Fitted(new.model, training, used, checksum, new)


def evaluate(connection: Connection, plan: Plan, fitted: Fitted) -> list[Score]:
    """The leave-one-out scores of a new fit. A stored one has its own."""
    if (new := fitted.new_fit) is None:
        return []
    subsets = cc_in_range(connection, plan.source_ids, fitted.training)
    return reaction_scores(plan.model, "loo", fitted.training, new.held, subsets, new.in_range)


def predict(connection: Connection, plan: Plan, inputs: Inputs, fitted: Fitted) -> dict[int, Estimate]:
    """By reaction id, at the reference conditions."""
    log.info("Predicting %d stored reactions with %s", len(inputs.reactions), plan.model)
    estimator = Estimator(fitted.model, _features(connection, plan, inputs))
    return dict(zip(inputs.reactions, estimator.estimate(list(inputs.reactions.values())), strict=True))


def seal(
    connection: Connection,
    plan: Plan,
    inputs: Inputs,
    fitted: Fitted,
    scores: list[Score],
    estimates: dict[int, Estimate],
) -> int:
    """Returns the id of the run."""
    stored: runs.NewFit | int | None
    if new := fitted.new_fit:
        arrays = stored_arrays(new, fitted.training)
        summary = new.summary | {"supported": [support._asdict() for support in SUPPORTED]}
        stored = runs.NewFit(fitted.checksum, summary, arrays, named_weights=new.named_weights, scores=scores)
    else:
        stored = runs.find_fit(connection, fitted.checksum)
    assert stored is not None
    run = plan.fields(
        observation_ids=fitted.observation_ids, feature_set=inputs.feature_set, species_set_id=inputs.species_set_id
    )
    answers = ({"reaction_id": reaction_id} | estimate._asdict() for reaction_id, estimate in estimates.items())
    return runs.write_run(connection, run, stored, answers)
