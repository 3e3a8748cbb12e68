"""The baselines of Noor et al. 2013: reactant, group and component contribution, by minimum-norm least squares."""

import numpy as np

from gibbsdb.chem.features import BLOCK_SHIFT, NOOR_GROUP_BLOCK, Block
from gibbsdb.models.fit import Fit
from gibbsdb.models.least_squares import PER_HYDROGEN, spanned_by_others, with_error_bars, with_range
from gibbsdb.models.linear import Design, Held
from gibbsdb.models.training_set import TrainingSet

_UNKNOWN_VARIANCE = 1e4**2  # of a compound that has no group vector and was never measured: it is refused
_RELATIVE_PRIOR = 1e4  # next to no prior, as in least squares


class _LeastSquares:
    def __init__(self, matrix: np.ndarray, targets: np.ndarray) -> None:
        self.inverse = np.linalg.pinv(matrix, rcond=1e-9)  # [columns, rows]
        self.weights = self.inverse @ targets
        self.spanned = spanned_by_others(matrix)
        # Without a row that the others span, the weights move along its column of the pseudo-inverse in proportion
        # to its residual. Without any other row, they lose their component along that column.
        residual = (targets - matrix @ self.weights) / np.maximum(1 - (matrix * self.inverse.T).sum(axis=1), 1e-12)
        self.lengths = np.maximum(np.square(self.inverse).sum(axis=0), 1e-300)
        step = np.where(self.spanned, residual, self.weights @ self.inverse / self.lengths)
        self.without = self.weights - step[:, None] * self.inverse.T  # [rows, columns]
        self.held = (matrix * self.without).sum(axis=1)


def _is_group(design: Design) -> np.ndarray:
    return design.ids >> BLOCK_SHIFT != Block.COMPOUND


def in_group_range(training: TrainingSet, compounds: Design) -> np.ndarray:
    """The units to which component contribution, trained on the others, gives a finite uncertainty."""
    return spanned_by_others(
        (training.stoichiometry @ compounds.matrix[:, np.flatnonzero(_is_group(compounds))]).toarray()
    )


def fit_contribution(training: TrainingSet, compounds: Design, *, method: str) -> Fit:
    """`compounds` has each compound's groups and an indicator of its own. `method` is rc, gc or cc."""
    measured = np.unique(training.stoichiometry.indices)
    compounds, stoichiometry = compounds.rows(measured).compact(), training.stoichiometry[:, measured]
    design, is_group = compounds.combine(stoichiometry), _is_group(compounds)
    own, groups = (compounds.matrix[:, np.flatnonzero(mask)].toarray() for mask in (~is_group, is_group))
    reactants, groups = stoichiometry @ own, own.T @ groups
    known = PER_HYDROGEN * training.hydrogens
    rc, gc = _LeastSquares(reactants, training.dg - known), _LeastSquares(reactants @ groups, training.dg - known)

    weights = np.zeros(len(is_group))
    if method == "rc":
        weights[~is_group], held = rc.weights, rc.held
    elif method == "gc":
        weights[is_group], held = gc.weights, gc.held
    else:
        # RC for the part of a reaction inside the row space, and GC for the rest.
        weights[is_group] = gc.weights
        weights[~is_group] = rc.weights - rc.inverse @ (reactants @ (groups @ gc.weights))
        outside = rc.inverse.T / rc.lengths[:, None] * ~rc.spanned[:, None]
        held = rc.held + (outside @ groups * gc.without).sum(axis=1)

    used, in_range = (~is_group, rc.spanned) if method == "rc" else (is_group, gc.spanned)
    unknown = (Block.COMPOUND,) if method == "rc" else (NOOR_GROUP_BLOCK, Block.STRUCTURELESS)
    errors = training.dg - known - held
    model, sd = with_error_bars(
        design, weights, _RELATIVE_PRIOR * used, errors, dict.fromkeys(unknown, _UNKNOWN_VARIANCE)
    )
    summary = {"rank": int(np.linalg.matrix_rank(reactants if method == "rc" else reactants @ groups))}
    return Fit(with_range(model, design, used.astype(float)), Held(held + known, sd), summary, in_range)
