"""Stored measurements as a training set."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from gibbsdb.chem.condition_rows import ConditionRows, condition_rows
from gibbsdb.chem.conditions import Conditions
from gibbsdb.chem.reactions import Reaction
from gibbsdb.chem.species import without_magnesium
from gibbsdb.errors import GibbsdbError
from gibbsdb.models.contribution import in_group_range
from gibbsdb.models.training_set import Measured, TrainingSet, build_training_set
from gibbsdb.prediction.features import FeatureSource
from gibbsdb.prediction.predictor import Predictor
from gibbsdb.prediction.speciation import Speciation
from gibbsdb.store import catalogue, fingerprints
from gibbsdb.store.catalogue import Observation
from gibbsdb.store.connection import Connection
from gibbsdb.store.records import Measurement

MAX_MEASURED_REACTIONS = 5000  # the models hold a dense matrix of this many squared


def assumed_conditions(
    measurements: Iterable[Observation | Measurement], parameters: Mapping[str, Any]
) -> ConditionRows:
    """One row for each measurement, with a run's assumptions in the place of what was not reported."""
    return condition_rows(
        [
            parameters[f"assumed_{name}"] if (value := getattr(one, name)) is None else value
            for name in Conditions._fields
        ]
        for one in measurements
    )


class AsMeasured(NamedTuple):
    stored: dict[int, Reaction]  # by reaction id
    reactions: list[Reaction]  # for each observation, with total CO₂ if that was measured
    conditions: ConditionRows
    shifts: np.ndarray  # in kJ/mol, from the reference conditions to the observation's, in the stored scale


def as_measured(
    connection: Connection,
    observations: Sequence[Observation],
    speciation: Speciation,
    parameters: Mapping[str, Any],
    as_of: int | None,
) -> AsMeasured:
    """What each observation measured, and at which conditions, under a run's species and assumptions."""
    stored = catalogue.read_reactions(connection, {one.reaction_id for one in observations}, as_of)
    reactions = [one.as_measured(stored[one.reaction_id]) for one in observations]
    conditions = assumed_conditions(observations, parameters)
    return AsMeasured(stored, reactions, conditions, speciation.shifts(reactions, conditions))


def training_set(
    connection: Connection,
    observation_ids: list[int],
    speciation: Speciation,
    parameters: Mapping[str, Any],
    as_of: int | None = None,
) -> tuple[TrainingSet, list[int]]:
    """The measurements brought to the reference conditions, and the ids of those that could be."""
    observations = catalogue.read_observations(connection, observation_ids)
    measured = as_measured(connection, observations, speciation, parameters, as_of)
    values = defaultdict(list)
    for observation, reaction, shift in zip(observations, measured.reactions, measured.shifts.tolist(), strict=True):
        if observation.dg_prime_kj_mol is not None:
            values[observation.reaction_id].append(
                (observation, observation.dg_prime_kj_mol / observation.scale - shift)
            )
            continue
        # The energy of one species fixes that of the compound, if the compound has that species.
        ((compound, _),) = reaction.terms
        free = without_magnesium(*speciation.species([compound]))
        for relative in free["dg_kj_mol"][free["charge"] == observation.species_charge].tolist():
            values[observation.reaction_id].append((observation, observation.species_dg_kj_mol - relative))
    if not 10 <= len(values) <= MAX_MEASURED_REACTIONS:
        raise GibbsdbError(f"training needs 10 to {MAX_MEASURED_REACTIONS} measured reactions, not {len(values)}")
    rows = [
        Measured(
            key, measured.stored[key], [value for _, value in own], [observation.reference for observation, _ in own]
        )
        for key, own in values.items()
    ]
    return build_training_set(rows), sorted(one.observation_id for own in values.values() for one, _ in own)


def training_set_of(connection: Connection, predictor: Predictor) -> TrainingSet:
    """What a stored run was trained on."""
    run = predictor.run
    training, _ = training_set(
        connection, run.observation_ids, predictor.speciation, run.parameters, run.last_source_id
    )
    return training


def cc_in_range(connection: Connection, source_ids: list[int], training: TrainingSet) -> dict[str, np.ndarray]:
    """The subset on which eQuilibrator's method is at its best, if Noor's group vectors are loaded."""
    if (feature_set := fingerprints.group_set(connection, source_ids)) is None:
        return {}
    groups = FeatureSource(connection, feature_set, max(source_ids)).design(training.compounds)
    return {"cc_in_range": training.structured & in_group_range(training, groups)}
