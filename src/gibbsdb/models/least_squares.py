"""What the models without a probabilistic reading share: a range, and error bars scaled to their held-out errors."""

from dataclasses import replace

import numpy as np
from scipy import optimize, sparse

from gibbsdb.chem.conditions import NORMAL_95, PER_LOG_UNIT, REFERENCE
from gibbsdb.chem.feature_ids import BLOCK_SHIFT, Block
from gibbsdb.models.design import Design
from gibbsdb.models.gram import whitener_of
from gibbsdb.models.linear import LinearModel, leave_one_out, transposed

MEASUREMENT_VARIANCE = 3.0**2  # laboratories differ by about 3 kJ/mol
# What one bound hydrogen adds to ΔfG′° at the reference conditions. It is known, so it is not fitted.
_DEBYE_HUCKEL_KJ_MOL = 0.81  # for one unit of charge squared; a test holds it to the transform in SQL
PER_HYDROGEN = REFERENCE.ph * PER_LOG_UNIT + _DEBYE_HUCKEL_KJ_MOL
_BLOCKS = 64


def row_basis(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Left singular vectors [n, rank] and singular values [rank]."""
    left, values, _ = np.linalg.svd(matrix, full_matrices=False)
    kept = values > 1e-6 * values.max(initial=0)
    return left[:, kept], values[kept]


def spanned_by_others(matrix: np.ndarray) -> np.ndarray:
    """For each row, whether it lies in the row space of the rest."""
    return np.square(row_basis(matrix)[0]).sum(axis=1) < 1 - 1e-6


def with_error_bars(
    design: Design, weights: np.ndarray, prior: np.ndarray, errors: np.ndarray, unseen_prior: dict[Block, float]
) -> tuple[LinearModel, np.ndarray]:
    """A model with these weights, and the sd that it gives each held-out unit.

    The shape of the uncertainty is that of Bayesian ridge regression with the relative variances `prior`,
    plus one for each compound's own misfit. Its size is set so that 95% of the held-out `errors` are covered.
    """
    own = design.ids >> BLOCK_SHIFT == Block.COMPOUND
    prior = np.where(own & (prior == 0), 1.0, prior)
    n = design.matrix.shape[0]
    whitener = whitener_of(design.matrix, prior, np.ones(n))
    shape = np.maximum(leave_one_out(whitener, np.zeros(n)).sd ** 2 - 1, 0)

    def spread(scale: float) -> np.ndarray:
        return np.sqrt(scale * shape + MEASUREMENT_VARIANCE)

    def excess(log_scale: float) -> float:
        return float(np.quantile(np.abs(errors) / spread(np.exp(log_scale)), 0.95)) - NORMAL_95

    scale = float(np.exp(optimize.brentq(excess, -5, 15))) if excess(-5) > 0 > excess(15) else 1.0
    block_prior = np.zeros(_BLOCKS)
    block_prior[Block.COMPOUND] = scale
    block_prior[list(unseen_prior)] = list(unseen_prior.values())
    model = LinearModel(
        ids=design.ids,
        weights=weights,
        prior=scale * prior,
        unconstrained=np.zeros(len(weights), bool),
        block_prior=block_prior,
        block_unconstrained=np.isin(np.arange(_BLOCKS), list(unseen_prior)),
        whitener=whitener / np.sqrt(scale),
        row_space=np.empty((0, n)),
        range_weights=np.zeros(len(weights)),
        noise=np.array([MEASUREMENT_VARIANCE, 0]),
        per_hydrogen=np.array(PER_HYDROGEN),
        **transposed(design.matrix),
    )
    return model, spread(scale)


def with_range(model: LinearModel, design: Design, range_weights: np.ndarray) -> LinearModel:
    """Mark as extrapolated whatever lies outside the row space of the columns whose weight is not zero."""
    used = np.flatnonzero(range_weights)
    left, values = row_basis(sparse.csr_array(design.matrix[:, used]).toarray() * np.sqrt(range_weights[used]))
    return replace(model, row_space=(left / values).T, range_weights=range_weights)
