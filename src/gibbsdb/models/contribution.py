"""The baselines of Noor et al. 2013: reactant, group and component contribution, by minimum-norm least squares.

    rc: one unknown for each compound        gc: one for each group
    cc: rc for the part of a reaction that the measured reactions span, and gc for the rest

In `compounds`, each compound has its groups and an indicator of its own.
"""

from typing import NamedTuple

import numpy as np

from gibbsdb.chem.feature_ids import BLOCK_SHIFT, Block
from gibbsdb.models.design import Design
from gibbsdb.models.fit import Fit
from gibbsdb.models.least_squares import PER_HYDROGEN, spanned_by_others, with_error_bars, with_range
from gibbsdb.models.linear import Held
from gibbsdb.models.training_set import TrainingSet

_UNKNOWN_VARIANCE = 1e4**2  # of a compound that has no group vector and was never measured: it is refused
_RELATIVE_PRIOR = 1e4  # next to no prior, as in least squares
_GROUP_BLOCKS = (Block.NOOR_GROUP, Block.STRUCTURELESS)  # a compound that has no groups is a group of its own


class _Solution(NamedTuple):
    """A least-squares fit, and what it would be without each unit."""

    weights: np.ndarray  # [columns]
    pseudo_inverse: np.ndarray  # [columns, units]
    spanned: np.ndarray  # [units] whether the other units span this one
    weights_without: np.ndarray  # [units, columns]
    held_out: np.ndarray  # [units] each unit's prediction from those weights


def _solve(matrix: np.ndarray, targets: np.ndarray) -> _Solution:
    pseudo_inverse = np.linalg.pinv(matrix, rcond=1e-9)
    weights, spanned = pseudo_inverse @ targets, spanned_by_others(matrix)
    # Leaving a unit out moves the weights along its column of the pseudo-inverse. If the others span it, they move
    # by its held-out residual. If not, they lose their whole component in that direction.
    leverage = (matrix * pseudo_inverse.T).sum(axis=1)
    held_out_residual = (targets - matrix @ weights) / np.maximum(1 - leverage, 1e-12)
    weights_along_unit = weights @ pseudo_inverse / _squared_lengths(pseudo_inverse)
    move = np.where(spanned, held_out_residual, weights_along_unit)
    weights_without = weights - move[:, None] * pseudo_inverse.T
    return _Solution(weights, pseudo_inverse, spanned, weights_without, (matrix * weights_without).sum(axis=1))


def _squared_lengths(columns: np.ndarray) -> np.ndarray:
    return np.maximum(np.square(columns).sum(axis=0), 1e-300)


def _is_group(design: Design) -> np.ndarray:
    return np.isin(design.ids >> BLOCK_SHIFT, _GROUP_BLOCKS)


class _Problem:
    """The measured reactions in terms of compounds and of groups."""

    def __init__(self, training: TrainingSet, compounds: Design) -> None:
        measured = np.unique(training.stoichiometry.indices)
        compounds, stoichiometry = compounds.rows(measured).compact(), training.stoichiometry[:, measured]
        self.design, self.is_group = compounds.combine(stoichiometry), _is_group(compounds)
        indicators = compounds.sparse[:, np.flatnonzero(~self.is_group)].toarray()
        self.by_compound = stoichiometry @ indicators  # [units, compounds]
        self.groups = indicators.T @ compounds.sparse[:, np.flatnonzero(self.is_group)].toarray()  # [compounds, groups]
        self.by_group = self.by_compound @ self.groups  # [units, groups]
        self._hydrogen_energy = PER_HYDROGEN * training.hydrogens
        self.targets = training.dg - self._hydrogen_energy

    def as_fit(
        self, weights: np.ndarray, held_out: np.ndarray, range_solution: _Solution, *, range_is_of_groups: bool
    ) -> Fit:
        """`weights` are for the columns of the design. `range_solution` says what is in range."""
        in_range_columns = self.is_group if range_is_of_groups else ~self.is_group
        unknown = dict.fromkeys(_GROUP_BLOCKS if range_is_of_groups else (Block.COMPOUND,), _UNKNOWN_VARIANCE)
        errors = self.targets - held_out
        model, sd = with_error_bars(self.design, weights, _RELATIVE_PRIOR * in_range_columns, errors, unknown)
        model = with_range(model, self.design, in_range_columns.astype(float))
        rank = np.linalg.matrix_rank(self.by_group if range_is_of_groups else self.by_compound)
        return Fit(model, Held(held_out + self._hydrogen_energy, sd), {"rank": int(rank)}, range_solution.spanned)

    def weights(self, *, of_compounds: np.ndarray | float = 0, of_groups: np.ndarray | float = 0) -> np.ndarray:
        weights = np.zeros(len(self.is_group))
        weights[~self.is_group], weights[self.is_group] = of_compounds, of_groups
        return weights


def fit_reactant_contribution(training: TrainingSet, compounds: Design) -> Fit:
    """One energy for each measured compound. Only a sum of measured reactions is in range."""
    problem = _Problem(training, compounds)
    rc = _solve(problem.by_compound, problem.targets)
    return problem.as_fit(problem.weights(of_compounds=rc.weights), rc.held_out, rc, range_is_of_groups=False)


def fit_group_contribution(training: TrainingSet, compounds: Design) -> Fit:
    """One energy for each group. A reaction is in range if its change of groups is a sum of measured ones."""
    problem = _Problem(training, compounds)
    gc = _solve(problem.by_group, problem.targets)
    return problem.as_fit(problem.weights(of_groups=gc.weights), gc.held_out, gc, range_is_of_groups=True)


def fit_component_contribution(training: TrainingSet, compounds: Design) -> Fit:
    """The energies of the groups, and a correction for each measured compound. The range is that of the groups."""
    problem = _Problem(training, compounds)
    rc, gc = _solve(problem.by_compound, problem.targets), _solve(problem.by_group, problem.targets)
    # Each compound's own weight puts right what the groups get wrong within the span of the measured reactions.
    corrections = rc.weights - rc.pseudo_inverse @ (problem.by_group @ gc.weights)
    # [units, compounds]: the part of a unit that the others do not span, and that so falls to the groups.
    unspanned = rc.pseudo_inverse.T / _squared_lengths(rc.pseudo_inverse)[:, None]
    unspanned[rc.spanned] = 0
    held_out = rc.held_out + (unspanned @ problem.groups * gc.weights_without).sum(axis=1)
    weights = problem.weights(of_compounds=corrections, of_groups=gc.weights)
    return problem.as_fit(weights, held_out, gc, range_is_of_groups=True)


def in_group_range(training: TrainingSet, compounds: Design) -> np.ndarray:
    """[units]: whether component contribution, trained on the other units, gives this one a finite uncertainty."""
    changes = compounds.columns(_is_group(compounds)).combine(training.stoichiometry).compact().sparse
    # A unit that alone has some group is out of range, and so is of no use to the others.
    is_alone = abs(changes) @ (np.bincount(changes.indices, minlength=changes.shape[1]) == 1) > 0
    others = Design(changes[np.flatnonzero(~is_alone)], np.arange(changes.shape[1])).compact()
    in_range = np.zeros(len(is_alone), bool)
    in_range[~is_alone] = spanned_by_others(others.sparse.toarray())
    return in_range
