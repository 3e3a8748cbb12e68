"""What fitting a model of reaction energies gives."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gibbsdb.models.linear import Held, LinearModel


@dataclass(frozen=True)
class Fit:
    model: LinearModel
    held: Held  # each unit left out in turn, with the hyperparameters and selected features fixed
    summary: dict[str, Any]
    in_range: np.ndarray | None = None  # [units] whether the other units span it, where the model has a range
    dual: np.ndarray | None = None  # [units] (XΛXᵀ + N)⁻¹y, which lets units be taken out without a refit
    named_weights: dict[str, float] = field(default_factory=dict)
