"""Scores a run on a user's measurements, without training on them or storing them."""

import logging
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gibbsdb.chem.conditions import energy_from_potential
from gibbsdb.chem.reactions import Reaction
from gibbsdb.errors import GibbsdbError
from gibbsdb.ingest.user_files import read_measurements
from gibbsdb.models.linear import LinearModel
from gibbsdb.models.scores import Score, score_subsets
from gibbsdb.models.training_set import Unit, unit_of
from gibbsdb.prediction.predictor import Predictor
from gibbsdb.store import catalogue
from gibbsdb.store.connection import Connection
from gibbsdb.training.measurements import assumed_conditions

log = logging.getLogger(__name__)

_SHOWN_OMISSIONS = 5


class _Row(NamedTuple):
    """In kJ/mol, in the direction and scale that the file writes."""

    scale: float  # its multiple of its unit
    measured: float
    predicted: float
    sd: float
    reference: str


def _scorable_rows(predictor: Predictor, path: Path) -> dict[Unit, list[_Row]]:
    """Logs the rows that cannot be scored."""
    release = read_measurements(path)
    omitted = [f"{rejection.place}: {rejection.reason}" for rejection in release.rejections]
    records = [(record, record.measurement) for record in release.reactions if record.measurement]
    conditions = assumed_conditions([measurement for _, measurement in records], predictor.run.parameters)
    answers, (means, sds) = predictor.answer([record.equation or "" for record, _ in records], conditions)
    values = zip(means, sds, strict=True)

    units = defaultdict(list)
    for (record, measurement), (estimate, reaction, _), (predicted, sd) in zip(records, answers, values, strict=True):
        if measurement.kind == "enthalpy":
            omitted.append(f"{record.place}: it gives only an enthalpy")
            continue
        is_potential = measurement.e_prime_mv is not None
        if estimate.dg_prime_kj_mol is None or bool(estimate.electrons) != is_potential:
            omitted.append(f"{record.place}: {estimate.detail or 'e_prime_mv needs a half reaction'}")
            continue
        measured = measurement.dg_prime_kj_mol
        if measured is None:
            measured = energy_from_potential(measurement.e_prime_mv, estimate.electrons)
        unit, scale = unit_of(reaction)
        units[unit].append(_Row(scale, measured, predicted, sd, measurement.reference))
    for line in omitted[:_SHOWN_OMISSIONS]:
        log.warning("not scored: %s", line)
    if not units:
        raise GibbsdbError(f"no row of {path} could be scored")
    if omitted:
        log.warning("%d of %d rows are not scored", len(omitted), len(release))
    return units


def _as_one(rows: list[_Row], model: LinearModel) -> tuple[float, float, float]:
    """The median measured value, that plus the median error, and the deviation with noise: in the first row's scale."""
    first = rows[0]
    measured = float(np.median([row.measured * first.scale / row.scale for row in rows]))
    error = float(np.median([(row.predicted - row.measured) * first.scale / row.scale for row in rows]))
    noise = model.noise_variance(np.array(len({row.reference for row in rows})))
    return measured, measured + error, float(np.sqrt(first.sd**2 + noise))


def evaluate_file(connection: Connection, predictor: Predictor, path: Path) -> list[Score]:
    """The run's scores in kJ/mol, and those of answering zero, with one error for each unique reaction."""
    units = _scorable_rows(predictor, path)
    observed, predicted, sd = np.array([_as_one(rows, predictor.estimator.model) for rows in units.values()]).T
    trained = {unit for unit, _ in map(unit_of, _trained_reactions(connection, predictor))}
    seen = np.array([unit in trained for unit in units])
    subsets = {"all": np.ones(len(seen), bool)} | ({"unseen": ~seen} if seen.any() else {})
    scores = score_subsets(predictor.run.model, "file", subsets, observed, predicted, sd)
    return scores + score_subsets("zero", "file", subsets, observed, np.zeros(len(seen)))


def _trained_reactions(connection: Connection, predictor: Predictor) -> list[Reaction]:
    observations = catalogue.read_observations(connection, predictor.run.observation_ids)
    return list(catalogue.read_reactions(connection, {one.reaction_id for one in observations}).values())
