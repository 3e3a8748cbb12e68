"""Scores a run on a user's measurements, without training on them or storing them."""

import logging
from collections import defaultdict
from pathlib import Path

import numpy as np

from gibbsdb.chem.conditions import FARADAY, Conditions
from gibbsdb.chem.reactions import Reaction
from gibbsdb.errors import GibbsdbError
from gibbsdb.ingest.user_files import read_measurements
from gibbsdb.models.scores import Score, score_subsets
from gibbsdb.models.training_set import unit_of
from gibbsdb.prediction.estimator import stoichiometry_of
from gibbsdb.prediction.predictor import Predictor
from gibbsdb.store import catalogue
from gibbsdb.store.connection import Connection
from gibbsdb.training.measurements import assumed_conditions

log = logging.getLogger(__name__)

_SHOWN_OMISSIONS = 5


def evaluate_file(connection: Connection, predictor: Predictor, path: Path) -> list[Score]:
    """One error for each unique reaction: that of the median of its rows, in the scale of its first."""
    release = read_measurements(path)
    omitted = [f"{rejection.place}: {rejection.reason}" for rejection in release.rejections]
    rows = [(record, record.measurement) for record in release.reactions if record.measurement]
    answers = predictor.answers([record.equation or "" for record, _ in rows])
    reported = [tuple(getattr(measurement, name) for name in Conditions._fields) for _, measurement in rows]
    conditions = assumed_conditions(reported, predictor.run.parameters)
    shifts = predictor.speciation.shifts(*stoichiometry_of([answer.reaction for answer in answers]), conditions)

    units = defaultdict(list)
    for (record, measurement), (estimate, reaction), shift in zip(rows, answers, shifts.tolist(), strict=True):
        if estimate.dg_kj_mol is None or bool(estimate.electrons) != (measurement.e_prime_mv is not None):
            omitted.append(f"{record.place}: {estimate.detail or 'e_prime_mv needs a half reaction'}")
            continue
        measured = measurement.dg_prime_kj_mol
        if measured is None:
            measured = -(estimate.electrons or 0) * FARADAY * (measurement.e_prime_mv or 0) / 1000
        unit, scale = unit_of(reaction)
        units[unit].append((scale, measured, estimate.dg_kj_mol + shift, estimate.sd_kj_mol, measurement.reference))
    for line in omitted[:_SHOWN_OMISSIONS]:
        log.warning("not scored: %s", line)
    if not units:
        raise GibbsdbError(f"no row of {path} could be scored")
    if omitted:
        log.warning("%d of %d rows are not scored", len(omitted), len(release))

    table = []
    for own in units.values():
        scales, measured_values, predicted_values, sds, references = zip(*own, strict=True)
        to_first = scales[0] / np.array(scales)
        noise = predictor.estimator.model.noise_variance(np.array(len(set(references))))
        centre = float(np.median(to_first * measured_values))
        error = float(np.median(to_first * np.subtract(predicted_values, measured_values)))
        table.append((centre, centre + error, float(np.sqrt(sds[0] ** 2 + noise))))
    observed, predicted, sd = np.array(table).T
    trained = {unit_of(reaction)[0] for reaction in _trained_reactions(connection, predictor)}
    seen = np.array([unit in trained for unit in units])
    subsets = {"all": np.ones(len(seen), bool)} | ({"unseen": ~seen} if seen.any() else {})
    scores = score_subsets(predictor.run.model, "file", subsets, observed, predicted, sd)
    return scores + score_subsets("zero", "file", subsets, observed, np.zeros(len(seen)))


def _trained_reactions(connection: Connection, predictor: Predictor) -> list[Reaction]:
    observations = catalogue.read_observations(connection, predictor.run.observation_ids)
    return list(catalogue.read_reactions(connection, {one.reaction_id for one in observations}).values())
