"""Stored measurements as a training set."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from gibbsdb.chem.conditions import Conditions
from gibbsdb.errors import GibbsdbError
from gibbsdb.models.contribution import in_group_range
from gibbsdb.models.training_set import Measured, TrainingSet, build_training_set
from gibbsdb.prediction.estimator import stoichiometry_of
from gibbsdb.prediction.features import FeatureSource
from gibbsdb.prediction.speciation import Speciation
from gibbsdb.store import catalogue, fingerprints
from gibbsdb.store.connection import Connection

MAX_MEASURED_REACTIONS = 5000  # the models hold a dense matrix of this many squared


def assumed_conditions(reported: list[tuple[float | None, ...]], parameters: Mapping[str, Any]) -> np.ndarray:
    """[rows, 4], with a run's assumptions in the place of what was not reported."""
    conditions = np.array(reported, float).reshape(-1, 4)
    return np.where(np.isnan(conditions), [parameters[f"assumed_{name}"] for name in Conditions._fields], conditions)


def training_set(
    connection: Connection,
    observation_ids: list[int],
    speciation: Speciation,
    parameters: Mapping[str, Any],
    as_of: int | None = None,
) -> tuple[TrainingSet, list[int]]:
    """The measurements brought to the reference conditions, and the ids of those that could be."""
    observations = catalogue.read_observations(connection, observation_ids)
    reactions = catalogue.read_reactions(connection, {observation.reaction_id for observation in observations}, as_of)
    conditions = assumed_conditions([observation.conditions for observation in observations], parameters)
    measured = [observation.as_measured(reactions[observation.reaction_id]) for observation in observations]
    shifts = speciation.shifts(*stoichiometry_of(measured), conditions)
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


def cc_in_range(connection: Connection, source_ids: list[int], training: TrainingSet) -> dict[str, np.ndarray]:
    """The subset on which eQuilibrator's method is at its best, if Noor's group vectors are loaded."""
    if (feature_set := fingerprints.group_set(connection, source_ids)) is None:
        return {}
    groups = FeatureSource(connection, feature_set, max(source_ids)).design(training.compounds)
    return {"cc_in_range": training.structured & in_group_range(training, groups)}
