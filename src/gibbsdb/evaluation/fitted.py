"""How well a run agrees with the equilibria that it was trained on, each at its own conditions.

A model that contradicts ten laboratories is wrong, whatever its held-out score.
"""

import logging

import numpy as np
import pandas as pd

from gibbsdb.models.scores import score
from gibbsdb.prediction.predictor import Predictor
from gibbsdb.store import catalogue
from gibbsdb.store.connection import Connection
from gibbsdb.store.scores import add_scores, add_statistics
from gibbsdb.training.measurements import as_measured

log = logging.getLogger(__name__)

FITTED = "fitted"
_MIN_PAPERS = 3
_WIDE_GAP_KJ_MOL = 3  # laboratories differ by about this much


def equilibrium_rows(connection: Connection, predictor: Predictor) -> pd.DataFrame:
    """`reaction_id`, `reference`, `measured` and `predicted` of each K′ that the run trained on and can answer.

    The energies are in kJ/mol, in the direction and scale of the stored reaction.
    """
    run = predictor.run
    observations = [one for one in catalogue.read_observations(connection, run.observation_ids) if one.k_prime]
    own = as_measured(connection, observations, predictor.speciation, run.parameters, run.last_source_id)
    estimates = dict(zip(own.stored, predictor.estimator.estimate(list(own.stored.values())), strict=True))
    at_reference = np.array([estimates[one.reaction_id].dg_prime_kj_mol for one in observations], float)
    rows = pd.DataFrame(
        {
            "reaction_id": [one.reaction_id for one in observations],
            "reference": [one.reference for one in observations],
            "measured": np.array([one.dg_prime_kj_mol for one in observations], float)
            / [one.scale for one in observations],
            "predicted": at_reference + own.shifts,
        }
    )
    return rows.dropna(subset="predicted")


def gaps(rows: pd.DataFrame) -> pd.Series:
    """By reaction id, for those with enough papers: the median over its papers of each paper's median residual."""
    residuals = rows.assign(residual=rows["predicted"] - rows["measured"])
    papers = residuals.groupby(["reaction_id", "reference"])["residual"].median().groupby("reaction_id")
    return papers.median()[papers.size() >= _MIN_PAPERS]


def evaluate_fitted(connection: Connection, predictor: Predictor) -> None:
    """Stores the scores `rows` and `gap`."""
    run, rows = predictor.run, equilibrium_rows(connection, predictor)
    if rows.empty:
        log.info("Run %d trained on no K′ as it was measured, so it has no scores under %s", run.run_id, FITTED)
        return
    scores = [score((run.model, FITTED, "rows"), rows["measured"].to_numpy(), rows["predicted"].to_numpy())]
    if len(gap := gaps(rows).to_numpy()):
        scores.append(score((run.model, FITTED, "gap"), np.zeros(len(gap)), gap))
        add_statistics(connection, run.run_id, {"gaps_over_3": int((np.abs(gap) > _WIDE_GAP_KJ_MOL).sum())})
    add_scores(connection, run.run_id, scores)
