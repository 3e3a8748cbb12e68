"""Fingerprint contribution (Alazmi et al., Bioinformatics 2019): three filters, then ridge regression."""

from threading import Lock
from typing import NamedTuple

import joblib
import numpy as np
from cachetools import LRUCache, cached

from gibbsdb.chem.feature_ids import BLOCK_SHIFT, Block, feature_id
from gibbsdb.chem.fingerprints import FAMILIES, feature_name
from gibbsdb.models.design import Design
from gibbsdb.models.fit import Fit
from gibbsdb.models.lasso import lasso_leave_one_out
from gibbsdb.models.least_squares import PER_HYDROGEN, row_basis, spanned_by_others, with_error_bars, with_range
from gibbsdb.models.linear import Held
from gibbsdb.models.training_set import TrainingSet

MAX_CORRELATION = 0.99
LASSO_PENALTIES = (0.03, 0.1, 0.3)
THRESHOLDS = (1, 2, 3, 5, 7, 10, 14, 20, 30, 50, 100)
RIDGE_PENALTIES = np.logspace(-5, 1, 25)
_UNSEEN_VARIANCE = 30.0**2  # of a bit or a group count that no measured reaction changes


def uncorrelated(matrix: np.ndarray) -> np.ndarray:
    """Indices of columns of which no pair correlates above the limit; the earlier of a pair stays."""
    with np.errstate(invalid="ignore", divide="ignore"):
        close = np.corrcoef(matrix, rowvar=False) > MAX_CORRELATION
    kept: list[int] = []
    for column in range(matrix.shape[1]):
        if not close[column, kept].any():
            kept.append(column)
    return np.array(kept)


def ridge_leave_one_out(matrix: np.ndarray, targets: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """[penalties, n] held-out residuals."""
    left, values = row_basis(matrix)
    removed = penalties[:, None] / (values**2 + penalties[:, None])
    projected = left.T @ targets
    residuals = targets - left @ projected + (removed * projected) @ left.T
    return residuals / (np.maximum(1 - np.square(left).sum(axis=1), 0) + removed @ np.square(left).T)


class _Filtered(NamedTuple):
    kept: np.ndarray  # the uncorrelated columns
    zeros: np.ndarray  # [kept] how many of the leave-one-out lassos drop each
    alpha: float


# FC and FC-50 differ only in what follows this, which is most of the work.
@cached(LRUCache(1), key=lambda *arguments: joblib.hash(arguments), lock=Lock())
def _filter(matrix: np.ndarray, targets: np.ndarray, alphas: tuple[float, ...]) -> _Filtered:
    kept = uncorrelated(matrix)
    columns = matrix[:, kept]
    fits = {alpha: lasso_leave_one_out(columns, targets, alpha) for alpha in alphas}
    alpha = min(fits, key=lambda alpha: np.abs(targets - (columns * fits[alpha]).sum(axis=1)).mean())
    return _Filtered(kept, (fits[alpha] == 0).sum(axis=0), alpha)


def _selections(
    matrix: np.ndarray, targets: np.ndarray, selection: str, alphas: tuple[float, ...]
) -> tuple[dict, float | None]:
    """Candidate sets of columns by threshold, and the lasso penalty behind them."""
    if selection == "none":
        return {None: np.arange(matrix.shape[1])}, None
    kept, zeros, alpha = _filter(matrix, targets, alphas)
    thresholds = (len(targets) // 2,) if selection == "half" else THRESHOLDS
    return {threshold: kept[zeros < threshold] for threshold in thresholds if (zeros < threshold).any()}, alpha


def fit_fc(
    training: TrainingSet, compounds: Design, *, selection: str = "search", lasso_penalty: float | None = None
) -> Fit:
    """`selection` is search (FC), half (FC-50) or none (FC-orig)."""
    design = compounds.combine(training.stoichiometry).compact()
    known = PER_HYDROGEN * training.hydrogens
    targets = training.dg - known
    candidates = np.flatnonzero(design.ids >> BLOCK_SHIFT != Block.COMPOUND)
    scales = abs(design.sparse).max(axis=0).toarray().ravel()
    matrix = design.sparse[:, candidates].toarray() / scales[candidates]

    selections, alpha = _selections(matrix, targets, selection, (lasso_penalty,) if lasso_penalty else LASSO_PENALTIES)
    residuals = {
        key: ridge_leave_one_out(matrix[:, kept], targets, RIDGE_PENALTIES) for key, kept in selections.items()
    }
    threshold = min(residuals, key=lambda key: np.abs(residuals[key]).mean(axis=1).min())
    best = np.abs(residuals[threshold]).mean(axis=1).argmin()
    errors, penalty, selected = residuals[threshold][best], RIDGE_PENALTIES[best], matrix[:, selections[threshold]]

    columns = candidates[selections[threshold]]
    weights, range_weights = np.zeros((2, len(design.ids)))
    ridge = selected.T @ selected + penalty * np.eye(len(columns))
    weights[columns] = np.linalg.solve(ridge, selected.T @ targets) / scales[columns]
    range_weights[columns] = scales[columns] ** -2.0
    unseen = dict.fromkeys((*FAMILIES, Block.STRUCTURELESS), _UNSEEN_VARIANCE)
    model, sd = with_error_bars(design, weights, range_weights / penalty, errors, unseen)
    summary = {
        "features": len(candidates),
        "selected": len(columns),
        "lasso_penalty": alpha,
        "threshold": threshold,
        "ridge_penalty": float(penalty),
    }
    own = {feature_id(Block.STRUCTURELESS, c.energy_key): f"compound:{c.name} ({c.key})" for c in training.compounds}
    chosen = zip(design.ids[columns].tolist(), weights[columns].tolist(), strict=True)
    names = {own.get(feature) or feature_name(feature): weight for feature, weight in chosen}
    held = Held(training.dg - errors, sd)
    return Fit(
        with_range(model, design, range_weights), held, summary, spanned_by_others(selected), named_weights=names
    )
