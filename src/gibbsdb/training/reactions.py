"""The stages of training a model of reaction energies, in their order."""

import logging
from collections.abc import Iterator
from itertools import batched
from typing import Any, NamedTuple

from gibbsdb.chem.reactions import Reaction
from gibbsdb.chem.supported_conditions import supported_by
from gibbsdb.errors import GibbsdbError, Transient
from gibbsdb.models.fit import ROWS, Fit, RowFit
from gibbsdb.models.joint import CONDITIONS, JointModel, Spread
from gibbsdb.models.linear import LinearModel
from gibbsdb.models.protocols import fit_model, reaction_scores, stored_arrays
from gibbsdb.models.registry import NOOR_GROUPS, model_spec
from gibbsdb.models.row_scores import row_scores
from gibbsdb.models.scores import Score
from gibbsdb.models.training_set import TrainingSet
from gibbsdb.prediction.estimator import Balanced, Estimate, Estimator, balanced
from gibbsdb.prediction.features import FeatureSource
from gibbsdb.prediction.shifts import constants_of_reactions
from gibbsdb.prediction.speciation import Speciation
from gibbsdb.prediction.stoichiometry import stoichiometry_of
from gibbsdb.store import catalogue, fingerprints, runs
from gibbsdb.store.connection import Connection
from gibbsdb.store.quantum import Computed
from gibbsdb.store.writing import writing
from gibbsdb.training.conflicts import notes_on_reactions, overruled_lines, residual_rows
from gibbsdb.training.measurements import further_subsets, training_set
from gibbsdb.training.plans import Plan, dft_energies, digest, sources_of

log = logging.getLogger(__name__)

_REACTIONS_PER_PASS = 20_000


class Inputs(NamedTuple):
    reactions: dict[int, Reaction]  # every stored reaction of the plan's sources, by id
    observation_ids: list[int]
    feature_set: str
    species_set_id: int
    computed: list[Computed]


class Fitted(NamedTuple):
    model: JointModel
    rows: RowFit | None
    training: TrainingSet
    observation_ids: list[int]  # those that could be used
    checksum: str
    new_fit: Fit | None  # None if one with this checksum is stored


class Answers(NamedTuple):
    """By reaction id."""

    estimates: dict[int, Estimate]
    spreads: dict[int, Spread]  # of those that balance, if the model has entropies

    def rows(self) -> Iterator[dict[str, Any]]:
        """Those of prediction_records."""
        for key, estimate in self.estimates.items():
            has_spread = key in self.spreads and estimate.dg_prime_kj_mol is not None
            spread = self.spreads[key]._asdict() if has_spread else dict.fromkeys(Spread._fields)
            yield {"reaction_id": key} | estimate._asdict() | spread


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
        counting = catalogue.counting_observations(
            connection, noor_only=plan.parameters["measurements"] == "noor", as_rows=model_spec(plan.model).fits_rows
        )
        reaction_ids = catalogue.reaction_ids_of(connection, plan.source_ids)
        reactions = catalogue.read_reactions(connection, reaction_ids, plan.last_source_id)
        computed = dft_energies(connection, plan.source_ids, plan.versions)
    compounds = {reactant for reaction in reactions.values() for reactant, _ in reaction.terms}
    compounds |= {one.compound for one in computed}
    species_set_id = Speciation(connection, pka_run_id, plan.parameters["species"]).seal(compounds)
    return Inputs(reactions, counting, feature_set, species_set_id, computed)


def _features(connection: Connection, plan: Plan, inputs: Inputs) -> FeatureSource:
    return FeatureSource(connection, inputs.feature_set, plan.last_source_id, store=True)


def fit(connection: Connection, plan: Plan, inputs: Inputs) -> Fitted:
    """A stored fit to the same measurements is used again: a new catalogue alone needs no new one."""
    speciation = Speciation.of_set(connection, inputs.species_set_id)
    training, used = training_set(
        connection,
        plan.model,
        inputs.observation_ids,
        speciation,
        plan.parameters,
        plan.last_source_id,
        inputs.computed,
    )
    checksum = digest(plan.model, plan.parameters, plan.versions, inputs.feature_set, training.contents())
    if fit_id := runs.find_fit(connection, checksum):
        own, further, rows = (runs.read_arrays(connection, fit_id, group) for group in ("", CONDITIONS, ROWS))
        stored = JointModel.beside(LinearModel.from_arrays(own), further)
        return Fitted(stored, RowFit(**rows) if rows else None, training, used, checksum, new_fit=None)
    compounds = _features(connection, plan, inputs).design(training.compounds)
    log.info("Fitting %s to %d measured reactions", plan.model, len(training.reaction_ids))
    new = fit_model(plan.model, plan.parameters, training, compounds)
    return Fitted(new.joint, new.rows, training, used, checksum, new)


def evaluate(connection: Connection, plan: Plan, fitted: Fitted) -> list[Score]:
    """The leave-one-out scores of a new fit. A stored one has its own."""
    if (new := fitted.new_fit) is None:
        return []
    subsets, evidence = further_subsets(connection, plan.source_ids, fitted.training), fitted.training.evidence
    scores = reaction_scores(plan.model, "loo", fitted.training, new.held, subsets, new.in_range)
    return scores + (row_scores(plan.model, evidence, new.rows) if evidence and new.rows else [])


def _notes(fitted: Fitted) -> list[dict[str, Any]]:
    training = fitted.training
    return (
        notes_on_reactions(training.evidence, fitted.rows, training.compounds)
        if training.evidence and fitted.rows
        else []
    )


def predict(connection: Connection, plan: Plan, inputs: Inputs, fitted: Fitted) -> Answers:
    """At the reference conditions."""
    log.info("Predicting %d stored reactions with %s", len(inputs.reactions), plan.model)
    estimator = Estimator(fitted.model.reference, _features(connection, plan, inputs), _notes(fitted))
    if fitted.model.conditions is None:
        estimates = estimator.estimate(list(inputs.reactions.values()))
        return Answers(dict(zip(inputs.reactions, estimates, strict=True)), {})
    speciation, answers = Speciation.of_set(connection, inputs.species_set_id), Answers({}, {})
    for keys in batched(inputs.reactions, _REACTIONS_PER_PASS, strict=False):
        checked = {key: balanced(inputs.reactions[key], None) for key in keys}
        whole = {key: one.rest for key, one in checked.items() if isinstance(one, Balanced)}
        reactions = stoichiometry_of(list(whole.values()))
        predicted, spreads = fitted.model.spreads(
            estimator.design(reactions), constants_of_reactions(speciation, reactions)
        )
        answers.estimates.update(zip(keys, estimator.judge(list(checked.values()), predicted), strict=True))
        answers.spreads.update(zip(whole, spreads, strict=True))
    return answers


def _new_fit(plan: Plan, fitted: Fitted, new: Fit, scores: list[Score]) -> runs.NewFit:
    supported = [one._asdict() for one in supported_by(has_entropies=model_spec(plan.model).fits_rows)]
    return runs.NewFit(
        fitted.checksum,
        new.summary | {"supported": supported, "overruled": _notes(fitted)},
        stored_arrays(new, fitted.training),
        named_weights=new.named_weights,
        scores=scores,
        corrections=new.joint.fitted_constants(),
    )


def seal(
    connection: Connection, plan: Plan, inputs: Inputs, fitted: Fitted, scores: list[Score], answers: Answers
) -> int:
    """Returns the id of the run."""
    new, evidence = fitted.new_fit, fitted.training.evidence
    stored = _new_fit(plan, fitted, new, scores) if new else runs.find_fit(connection, fitted.checksum)
    assert stored is not None
    run = plan.fields(
        observation_ids=fitted.observation_ids, feature_set=inputs.feature_set, species_set_id=inputs.species_set_id
    )
    residuals = residual_rows(evidence, fitted.rows) if evidence and fitted.rows else ()
    run_id = runs.write_run(connection, run, stored, answers.rows(), residuals=residuals)
    for line in overruled_lines(connection, run_id):
        log.warning("%s", line)
    return run_id
