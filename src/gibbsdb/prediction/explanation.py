"""The measurements that a prediction leans on most."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gibbsdb.errors import GibbsdbError, quoted
from gibbsdb.models.registry import DEFAULT_MODEL
from gibbsdb.prediction.predictor import Predictor
from gibbsdb.store import catalogue
from gibbsdb.store.connection import Connection

COLUMNS = ["reaction", "measured_reaction", "weight", "measurements", "references", "reaction_id"]


def explain(connection: Connection, predictor: Predictor, equations: Sequence[str], top: int) -> list[tuple[Any, ...]]:
    """`weight` is how far the prediction moves for each kJ/mol that the measured reaction's value moves."""
    if predictor.run.model != DEFAULT_MODEL:
        raise GibbsdbError(f"only {DEFAULT_MODEL} predictions can be explained; feature_weights has the weights of fc")
    answers = predictor.answers(equations)
    for text, answer in zip(equations, answers, strict=True):
        if answer.estimate.dg_prime_kj_mol is None:
            raise GibbsdbError(f"{quoted(text)} is refused ({answer.estimate.status}): {answer.estimate.detail}")
    influence = predictor.estimator.model.influence(
        predictor.estimator.design([answer.reaction for answer in answers])[0]
    )
    reaction_ids, units, scales = (predictor.arrays[f"reaction_{name}"] for name in ("ids", "unit", "scale"))
    citations = catalogue.read_citations(connection, predictor.run.observation_ids)
    rows = []
    for text, weights in zip(equations, influence[:, units] / scales, strict=True):
        for at in np.argsort(-np.abs(weights), kind="stable")[:top]:
            if weights[at]:
                equation, count, references = citations[reaction_ids[at]]
                rows.append((text, equation, float(weights[at]), count, references, int(reaction_ids[at])))
    return rows
