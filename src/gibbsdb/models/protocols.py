"""How models of reactions are judged."""

import numpy as np

from gibbsdb.models.linear import Held
from gibbsdb.models.scores import Score, score_subsets
from gibbsdb.models.training_set import TrainingSet


def reaction_scores(
    model: str, protocol: str, training: TrainingSet, held: Held, in_range: np.ndarray | None = None
) -> list[Score]:
    structured, formation = training.structured, training.formation
    subsets = {
        "all": np.ones(len(structured), bool),
        "reactions": ~formation,
        "formations": formation,
        "structured": structured,
        "structured_reactions": structured & ~formation,
        "structured_formations": structured & formation,
    }
    if in_range is not None:
        subsets |= {"in_range": in_range, "out_of_range": ~in_range}
    unit, scale = training.reaction_unit, training.reaction_scale
    masks = {name: mask[unit] for name, mask in subsets.items()}
    return score_subsets(
        model, protocol, masks, training.reaction_dg, held.mean[unit] * scale, held.sd[unit] * abs(scale)
    )
