"""Stored measurements as a training set."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gibbsdb.chem.condition_rows import ConditionRows, condition_rows
from gibbsdb.chem.conditions import Conditions
from gibbsdb.chem.reactions import Reaction
from gibbsdb.chem.species import without_magnesium
from gibbsdb.errors import GibbsdbError
from gibbsdb.models.contribution import in_group_range
from gibbsdb.models.registry import model_spec
from gibbsdb.models.training_set import Measured, TrainingSet, build_training_set
from gibbsdb.prediction.features import FeatureSource
from gibbsdb.prediction.predictor import Predictor
from gibbsdb.prediction.shifts import plain_shifts
from gibbsdb.prediction.speciation import Speciation
from gibbsdb.store import catalogue, fingerprints
from gibbsdb.store.catalogue import Observation
from gibbsdb.store.connection import Connection
from gibbsdb.store.quantum import Computed
from gibbsdb.store.records import Measurement
from gibbsdb.training.calculations import gather_calculations
from gibbsdb.training.evidence import gather_evidence
from gibbsdb.training.plans import dft_energies

MAX_MEASURED_REACTIONS = 13_000  # the models hold a dense matrix of this many squared
_MAX_UNITS_FOR_RANGE = 3000  # finding cc's range takes a dense SVD, which for 10,000 needs gigabytes and many minutes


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
    shifts: np.ndarray  # in kJ/mol, from the reference conditions to the observation's, as the papers' methods have it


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
    return AsMeasured(stored, reactions, conditions, plain_shifts(speciation, reactions, conditions))


def training_set(
    connection: Connection,
    model: str,
    observation_ids: list[int],
    speciation: Speciation,
    parameters: Mapping[str, Any],
    as_of: int | None = None,
    computed: Sequence[Computed] = (),
) -> tuple[TrainingSet, list[int]]:
    """The measurements as this model takes them, and the ids of those that can be used."""
    every = catalogue.read_observations(connection, observation_ids)
    measured = as_measured(connection, every, speciation, parameters, as_of)
    usable, values, biochemical = [], defaultdict(list), set()
    for at, (one, reaction, shift) in enumerate(zip(every, measured.reactions, measured.shifts.tolist(), strict=True)):
        value = None if one.dg_prime_kj_mol is None else one.dg_prime_kj_mol / one.scale - shift
        if one.species_charge is not None:
            # A value for one species fixes that of the compound, if the compound has that species.
            free = without_magnesium(*speciation.species([compound for compound, _ in reaction.terms]))
            if not len(relative := free["dg_kj_mol"][free["charge"] == one.species_charge]):
                continue
            value = None if one.species_dg_kj_mol is None else one.species_dg_kj_mol - relative.item()
        usable.append(at)
        if value is not None:
            values[one.reaction_id].append((value, one.reference))
            if one.source not in catalogue.SOLUTE_SOURCES:
                biochemical.add(one.reaction_id)
    observations = [every[at] for at in usable]
    reactions = {one.reaction_id: measured.stored[one.reaction_id] for one in observations}
    if len(values) < 10 or len(reactions) > MAX_MEASURED_REACTIONS:
        count = len(values) if len(values) < 10 else len(reactions)
        raise GibbsdbError(f"training needs 10 to {MAX_MEASURED_REACTIONS} measured reactions, not {count}")

    medians = [
        Measured(key, reactions[key], [value for value, _ in own], [paper for _, paper in own], key not in biochemical)
        for key, own in values.items()
    ]
    of_computed = (Reaction(((one.compound, 1),)) for one in computed)
    training = build_training_set(medians, [*of_computed, *reactions.values()])
    if model_spec(model).fits_rows:
        evidence = gather_evidence(speciation, observations, reactions, measured.conditions[usable], training.compounds)
        calculations = gather_calculations(speciation, computed, training.compounds)
        training = replace(training, evidence=evidence, calculations=calculations)
    return training, [one.observation_id for one in observations]


def training_set_of(connection: Connection, predictor: Predictor) -> TrainingSet:
    """What a stored run was trained on."""
    run = predictor.run
    computed = dft_energies(connection, run.source_ids, run.versions)
    training, _ = training_set(
        connection, run.model, run.observation_ids, predictor.speciation, run.parameters, run.last_source_id, computed
    )
    return training


def further_subsets(connection: Connection, source_ids: list[int], training: TrainingSet) -> dict[str, np.ndarray]:
    """Masks over the units: where eQuilibrator's method is at its best, and TECRDB's structured reactions."""
    in_tecrdb = np.isin(training.reaction_ids, catalogue.measured_by(connection, source_ids, "tecrdb"))
    subsets = {"tecrdb": training.structured & (np.bincount(training.reaction_unit, in_tecrdb) > 0)}
    feature_set = fingerprints.group_set(connection, source_ids)
    if feature_set is not None and len(training.dg) <= _MAX_UNITS_FOR_RANGE:
        groups = FeatureSource(connection, feature_set, max(source_ids)).design(training.compounds)
        subsets["cc_in_range"] = training.structured & in_group_range(training, groups)
    return subsets
