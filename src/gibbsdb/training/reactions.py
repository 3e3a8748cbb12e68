"""From the stored sources to a sealed run."""

import logging

from gibbsdb.errors import GibbsdbError, Transient
from gibbsdb.models.linear import LinearModel
from gibbsdb.models.protocols import fit_model, reaction_scores, stored_arrays
from gibbsdb.models.registry import NOOR_GROUPS, REDOX, model_spec
from gibbsdb.prediction.estimator import Estimator
from gibbsdb.prediction.features import FeatureSource
from gibbsdb.prediction.speciation import Speciation
from gibbsdb.store import catalogue, fingerprints, runs
from gibbsdb.store.connection import Connection, writing
from gibbsdb.training.measurements import cc_in_range, training_set
from gibbsdb.training.plans import Plan, digest, require_current_readers, sources_of

log = logging.getLogger(__name__)


def train(connection: Connection, plan: Plan) -> int:
    """The run that the plan describes: the existing one, or a new one that is sealed and not yet promoted."""
    if existing := runs.find_run(connection, plan.checksum):
        return existing
    require_current_readers(connection)
    if plan.base is None:
        from gibbsdb.training.pka import fit_pka

        fit = fit_pka(connection, plan.source_ids, plan.parameters, plan.seed, plan.checksum)
        return runs.write_run(
            connection, plan.fields(observation_ids=[], feature_set=None, species_set_id=None), fit, []
        )
    if plan.model == REDOX:
        from gibbsdb.training.redox import train_redox

        return train_redox(connection, plan, train(connection, plan.base))
    return _train_reactions(connection, plan, train(connection, plan.base))


def _train_reactions(connection: Connection, plan: Plan, pka_run_id: int) -> int:
    spec, as_of = model_spec(plan.model), max(plan.source_ids)
    feature_set = (
        fingerprints.group_set(connection, plan.source_ids) if spec.feature_set == NOOR_GROUPS else spec.feature_set
    )
    if feature_set is None:
        raise GibbsdbError(f"{plan.model} needs Noor's group vectors; run: gibbsdb ingest noor")
    with writing(connection):  # no ingest between the check and the read
        if [source.source_id for source in sources_of(connection, plan.model)] != plan.source_ids:
            raise Transient("the sources changed while training; train again")
        counting = catalogue.counting_observations(connection, noor_only=plan.parameters["measurements"] == "noor")
        reactions = catalogue.read_reactions(connection, catalogue.reaction_ids_of(connection, plan.source_ids), as_of)
    speciation = Speciation(connection, pka_run_id, plan.parameters["species"])
    set_id = speciation.seal({reactant for reaction in reactions.values() for reactant, _ in reaction.terms})
    training, used = training_set(connection, counting, speciation, plan.parameters, as_of)
    features = FeatureSource(connection, feature_set, as_of, store=True)

    keys, matrix = [compound.energy_key for compound in training.compounds], training.stoichiometry
    data = [keys, matrix.indptr, matrix.indices, matrix.data, training.dg, training.support, training.reaction_ids]
    checksum = digest(plan.model, spec.version, plan.parameters, plan.versions, feature_set, data, training.reaction_dg)
    fit: runs.NewFit | int
    if fit_id := runs.find_fit(connection, checksum):
        fit, model = fit_id, LinearModel.from_arrays(runs.read_arrays(connection, fit_id))
    else:
        compounds = features.design(training.compounds)
        log.info("Fitting %s to %d measured reactions", plan.model, len(training.reaction_ids))
        fitted = fit_model(plan.model, plan.parameters, training, compounds)
        subsets = cc_in_range(connection, plan.source_ids, training)
        scores = reaction_scores(plan.model, "loo", training, fitted.held, subsets, fitted.in_range)
        arrays = stored_arrays(fitted, training)
        model, fit = fitted.model, runs.NewFit(checksum, fitted.summary, arrays, fitted.named_weights, scores)

    log.info("Predicting %d stored reactions with %s", len(reactions), plan.model)
    estimates = Estimator(model, features).estimate(list(reactions.values()))
    run = plan.fields(observation_ids=used, feature_set=feature_set, species_set_id=set_id)
    return runs.write_run(connection, run, fit, ((key, *row) for key, row in zip(reactions, estimates, strict=True)))
