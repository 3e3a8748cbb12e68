"""From the stored sources to a sealed run."""

import hashlib
import json
import logging
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib import metadata
from typing import Any

import numpy as np

from gibbsdb.api.estimator import Estimator, stoichiometry_of
from gibbsdb.api.features import FeatureSource
from gibbsdb.api.speciation import Speciation
from gibbsdb.chem import identity
from gibbsdb.chem.conditions import Conditions
from gibbsdb.chem.reactions import Reaction
from gibbsdb.errors import GibbsdbError
from gibbsdb.models.fit import Fit
from gibbsdb.models.linear import Design, LinearModel
from gibbsdb.models.protocols import reaction_scores
from gibbsdb.models.registry import PKA, SHARED, model_spec, with_defaults
from gibbsdb.models.training_set import Measured, TrainingSet, build_training_set
from gibbsdb.store import catalogue, runs, sources
from gibbsdb.store.connection import Connection, writing

log = logging.getLogger(__name__)

MAX_MEASURED_REACTIONS = 5000  # the models hold a dense matrix of this many squared
_LIBRARIES = ("gibbsdb", "rdkit", "numpy", "scipy", "tensorflow", "gpflow", "scikit-fingerprints", "openbabel")


def digest(*parts: Any) -> str:
    def plain(value: np.ndarray) -> Any:
        return value.round(6).tolist()

    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=plain).encode()).hexdigest()


@dataclass(frozen=True)
class Plan:
    """All that decides a run. It is quick to make, so that a build can see that there is nothing to do."""

    model: str
    parameters: dict[str, Any]
    seed: int
    source_ids: list[int]
    versions: dict[str, str]
    releases: list[tuple[str, str]]  # name and checksum
    pka: "Plan | None"

    @property
    def checksum(self) -> str:
        version = model_spec(self.model).version
        return digest(
            self.model,
            version,
            self.parameters,
            self.seed,
            self.releases,
            self.versions,
            self.pka and self.pka.checksum,
        )

    def on(self, pka: "Plan") -> "Plan":
        return replace(self, pka=pka)

    def fields(self, **more: Any) -> dict[str, Any]:
        names = ("model", "parameters", "seed", "source_ids", "versions", "checksum")
        return {name: getattr(self, name) for name in names} | more


def plan_run(connection: Connection, model: str, parameters: Mapping[str, Any] | None = None, seed: int = 0) -> Plan:
    settings = with_defaults(model, parameters or {})
    active = sources.active_sources(connection, with_constants=model == PKA)
    if not active:
        raise GibbsdbError("there is nothing to train on; run: gibbsdb build")
    versions = {name: metadata.version(name) for name in _LIBRARIES} | {"standardisation": identity.RECIPE}
    pka = None if model == PKA else current_plan(connection, PKA)
    releases = sorted((name, sha256) for _, name, sha256 in active)
    return Plan(model, settings, seed, [source_id for source_id, _, _ in active], versions, releases, pka)


def current_plan(connection: Connection, model: str, seed: int | None = None) -> Plan:
    """A run on today's sources with the settings of the promoted one."""
    run_id = runs.promoted_run_id(connection, model)
    promoted = runs.read_run(connection, run_id) if run_id else None
    if promoted is None:
        return plan_run(connection, model, seed=seed or 0)
    return plan_run(connection, model, promoted.parameters, promoted.seed if seed is None else seed)


def train(connection: Connection, plan: Plan) -> int:
    """The run that the plan describes: the existing one, or a new one that is sealed and not yet promoted."""
    if existing := runs.find_run(connection, plan.checksum):
        return existing
    if plan.pka is None:
        from gibbsdb.api.pka_training import fit_pka

        fit = fit_pka(connection, plan.source_ids, plan.parameters, plan.seed, plan.checksum)
        return runs.write_run(
            connection, plan.fields(observation_ids=[], feature_set=None, species_set_id=None), fit, []
        )
    return _train_reactions(connection, plan, train(connection, plan.pka))


def _train_reactions(connection: Connection, plan: Plan, pka_run_id: int) -> int:
    spec = model_spec(plan.model)
    assert spec.feature_set
    with writing(connection):  # no ingest between the check and the read
        if [source_id for source_id, _, _ in sources.active_sources(connection)] != plan.source_ids:
            raise GibbsdbError("the sources changed while training; train again")
        observations = catalogue.read_observations(connection)
        reactions = catalogue.read_reactions(connection, catalogue.reaction_ids_of(connection, plan.source_ids))
    speciation = Speciation(connection, pka_run_id, plan.parameters["species"])
    set_id = speciation.seal({reactant for reaction in reactions.values() for reactant, _ in reaction.terms})
    training, used = training_set(observations, reactions, speciation, plan.parameters)
    features = FeatureSource(connection, spec.feature_set, store=True)

    keys, matrix = [compound.energy_key for compound in training.compounds], training.stoichiometry
    data = [keys, matrix.indptr, matrix.indices, matrix.data, training.dg, training.support, training.reaction_ids]
    checksum = digest(plan.model, spec.version, plan.parameters, plan.seed, plan.versions, data, training.reaction_dg)
    fit: runs.NewFit | int
    if fit_id := runs.find_fit(connection, checksum):
        fit, model = fit_id, LinearModel.from_arrays(runs.read_arrays(connection, fit_id))
    else:
        compounds = features.design(training.compounds)
        log.info("Fitting %s to %d measured reactions", plan.model, len(training.reaction_ids))
        fitted = fit_model(plan.model, plan.parameters, training, compounds)
        scores = reaction_scores(plan.model, "loo", training, fitted.held, fitted.in_range)
        model = fitted.model
        fit = runs.NewFit(checksum, fitted.summary, model.arrays(), fitted.named_weights, scores)

    log.info("Predicting %d stored reactions with %s", len(reactions), plan.model)
    estimates = Estimator(model, features).estimate(list(reactions.values()))
    run = plan.fields(observation_ids=used, feature_set=spec.feature_set, species_set_id=set_id)
    return runs.write_run(connection, run, fit, ((key, *row) for key, row in zip(reactions, estimates, strict=True)))


def fit_model(model: str, parameters: Mapping[str, Any], training: TrainingSet, compounds: Design) -> Fit:
    spec = model_spec(model)
    own = {name: value for name, value in parameters.items() if name not in SHARED}
    return spec.fit_function()(training, compounds, **spec.fixed, **own)


def training_set(
    observations: list[catalogue.Observation],
    reactions: Mapping[int, Reaction],
    speciation: Speciation,
    parameters: Mapping[str, Any],
) -> tuple[TrainingSet, list[int]]:
    """The measurements brought to the reference conditions, and the ids of those that could be."""
    assumed = [parameters[f"assumed_{name}"] for name in Conditions._fields]
    conditions = np.array([observation.conditions for observation in observations], float).reshape(-1, 4)
    measured = [reactions[observation.reaction_id] for observation in observations]
    shifts = speciation.shifts(*stoichiometry_of(measured), np.where(np.isnan(conditions), assumed, conditions))
    values = defaultdict(list)
    for observation, reaction, shift in zip(observations, measured, shifts.tolist(), strict=True):
        if observation.dg_prime_kj_mol is not None:
            values[observation.reaction_id].append(
                (observation, observation.dg_prime_kj_mol / observation.scale - shift)
            )
            continue
        # The energy of one species fixes that of the compound, if the compound has that species.
        for _, charge, magnesiums, relative in speciation.species([reaction.terms[0][0]])[0].tolist():
            if (charge, magnesiums) == (observation.species_charge, 0):
                values[observation.reaction_id].append((observation, observation.species_dg_kj_mol - relative))
    if not 10 <= len(values) <= MAX_MEASURED_REACTIONS:
        raise GibbsdbError(f"training needs 10 to {MAX_MEASURED_REACTIONS} measured reactions, not {len(values)}")
    rows = [
        Measured(key, reactions[key], [value for _, value in own], [observation.reference for observation, _ in own])
        for key, own in values.items()
    ]
    return build_training_set(rows), sorted(one.observation_id for own in values.values() for one, _ in own)
