"""The promotion gate: a run that nobody has looked at is promoted unless the evidence is against it."""

import logging
import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from gibbsdb.api.estimator import stoichiometry_of
from gibbsdb.api.measurements import assumed_conditions
from gibbsdb.api.predictor import Predictor
from gibbsdb.models.registry import DEFAULT_MODEL, REACTION_MODELS
from gibbsdb.models.scores import bootstrap_interval, log_odds_of_inversion
from gibbsdb.store import catalogue, promotions, runs, sources
from gibbsdb.store.connection import Connection, writing

log = logging.getLogger(__name__)

_NEGLIGIBLE_KJ_MOL = 0.05  # in mean error; laboratories differ by 3
_DECISIVE_ODDS = 100


class Verdict(NamedTuple):
    passed: bool
    reason: str


def judge(connection: Connection, run: runs.Run, current: runs.Run) -> Verdict:
    if run.model not in REACTION_MODELS:
        return Verdict(True, f"it follows {DEFAULT_MODEL}")
    if run.fit_id == current.fit_id:
        return Verdict(True, f"it has the same fit as run {current.run_id}")
    predictor = Predictor(connection, current)
    # Leaving a reaction out also leaves out its new values, so the bootstrap alone cannot see these.
    for source_id, path in sources.measurement_files(connection, set(run.source_ids) - set(current.source_ids)):
        if run.model == DEFAULT_MODEL and _looks_inverted(connection, predictor, source_id):
            cause = f"the values in {path} fit run {current.run_id} far better with each K′ inverted"
            return Verdict(False, f"{cause}; correct the file, or run: gibbsdb withdraw {source_id}")
    return _compare(runs.read_arrays(connection, run.fit_id), predictor.arrays, current.run_id)


def _compare(new: Mapping[str, np.ndarray], old: Mapping[str, np.ndarray], old_id: int) -> Verdict:
    """Both runs' leave-one-out predictions, against the values that the current run had."""
    _, in_new, in_old = np.intersect1d(new["reaction_ids"], old["reaction_ids"], return_indices=True)
    in_new, in_old = (rows[old["held_structured"][in_old]] for rows in (in_new, in_old))
    if not len(in_old):
        return Verdict(False, f"it shares no measured reaction with run {old_id}")
    measured = old["reaction_dg"][in_old]
    differences = np.abs(new["held_mean"][in_new] - measured) - np.abs(old["held_mean"][in_old] - measured)
    low, high = bootstrap_interval(differences)
    worse = low > 0 and differences.mean() > _NEGLIGIBLE_KJ_MOL
    return Verdict(
        not worse,
        f"{'worse' if worse else 'no worse'} than run {old_id} on {len(measured)} held-out reactions: "
        f"MAE {differences.mean():+.2f} kJ/mol (95%: {low:+.2f} to {high:+.2f})",
    )


def _looks_inverted(connection: Connection, predictor: Predictor, source_id: int) -> bool:
    observations = catalogue.read_observations(connection, catalogue.observation_ids_of(connection, source_id))
    stored = catalogue.read_reactions(connection, {one.reaction_id for one in observations})
    reactions = [stored[one.reaction_id] for one in observations]
    conditions = assumed_conditions([one.conditions for one in observations], predictor.run.parameters)
    mean, sd = np.array([one[:2] for one in predictor.estimator.estimate(reactions)], float).reshape(-1, 2).T
    mean += predictor.speciation.shifts(*stoichiometry_of(reactions), conditions)
    measured = np.array([(one.dg_prime_kj_mol or 0) / one.scale for one in observations])
    spread = np.sqrt(sd**2 + predictor.estimator.model.noise_variance(np.ones(1)))
    reaction_ids = np.array([one.reaction_id for one in observations], int)
    return log_odds_of_inversion(measured, mean, spread, reaction_ids) > math.log(_DECISIVE_ODDS)


def promote_unless_worse(connection: Connection, run_ids: list[int]) -> list[tuple[runs.Run, Verdict]]:
    """Judge each run that is new. If gp's is not put in force, none is: they rest on the same sources."""
    with writing(connection):
        candidates = sorted((runs.read_run(connection, key) for key in run_ids), key=lambda r: r.model != DEFAULT_MODEL)
        decided, veto = [], None
        for run in candidates:
            current = runs.promoted_run_id(connection, run.model)
            if current == run.run_id:
                continue
            if promotions.passed_over(connection, run.run_id):
                verdict = Verdict(False, f"run {current} was preferred to it before")
            elif current is None:
                verdict = Verdict(True, "it is the model's first run")
            else:
                verdict = veto or judge(connection, run, runs.read_run(connection, current))
                promotions.record_decision(connection, run.run_id, current, *verdict)
            if verdict.passed:
                promotions.promote(connection, [run.run_id], verdict.reason)
            else:
                log.warning("Run %d (%s) is held back: %s", run.run_id, run.model, verdict.reason)
                if run.model == DEFAULT_MODEL:
                    veto = Verdict(False, f"{DEFAULT_MODEL}'s run {run.run_id} is held back")
            decided.append((run, verdict))
    return decided
