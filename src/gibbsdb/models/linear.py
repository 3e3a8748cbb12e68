"""The form that every model of reaction energies is stored and served in.

A reaction's feature vector x is the stoichiometric sum of its compounds' features, so reversal negates an
energy, scaling scales it, and cycles close. With prior variances Λ, training design X and noise N:

    mean = w·x        covariance(x, x′) = xΛx′ − (W XΛx)·(W XΛx′)        WᵀW = (XΛXᵀ + N)⁻¹
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gibbsdb.chem.feature_ids import BLOCK_SHIFT, Block
from gibbsdb.forks import ForkSafeLock
from gibbsdb.matrices import (
    compressed,
    is_dense,
    row_products,
    rows_times_table,
    scaled_columns,
    squared,
    squared_lengths,
)
from gibbsdb.models.design import Design
from gibbsdb.models.gram import add_gram, is_common, subtract_products

if TYPE_CHECKING:
    from scipy import sparse

_ROWS_PER_PASS, _FEATURES_PER_PASS = 500, 400  # so that the arrays stay in the processor's cache
_FEW_ROWS = 100
_MAX_TABLE_ENTRIES = 60_000_000
_OUT_OF_RANGE = 1e-7  # share of a vector's squared length that lies outside the row space
WHITENED = "whitened"


class Estimates(NamedTuple):
    mean: np.ndarray
    sd: np.ndarray
    extrapolated: np.ndarray


class Held(NamedTuple):
    """Predictions of units that a model did not see."""

    mean: np.ndarray
    sd: np.ndarray  # measurement noise included


@dataclass(frozen=True)
class LinearModel:
    ids: np.ndarray  # [p] ascending
    weights: np.ndarray  # [p]
    prior: np.ndarray  # [p] variances
    unconstrained: np.ndarray  # [p] bool: a reaction that changes this feature is an extrapolation
    block_prior: np.ndarray  # [blocks] variance of a feature that is not in ids
    block_unconstrained: np.ndarray  # [blocks] bool
    design_data: np.ndarray  # Xᵀ as [p, n] compressed rows
    design_indices: np.ndarray
    design_indptr: np.ndarray
    whitener: np.ndarray  # [n, n] W
    row_space: np.ndarray  # [rank, n] B with BXD^½ orthonormal; empty if the model has no notion of range
    range_weights: np.ndarray  # [p] D: zero for the features that the range ignores
    per_hydrogen: np.ndarray  # [] the known weight of a compound's hydrogen count less its charge
    noise: np.ndarray  # [2] variance of a measurement: a floor, and a part that shrinks with its support
    # The rows of (WX)ᵀ for the measured features, if they were worked out beforehand. It is not stored with a fit.
    whitened: np.ndarray | None = field(default=None, kw_only=True)

    def arrays(self) -> dict[str, np.ndarray]:
        return {one.name: getattr(self, one.name) for one in fields(self) if one.name != WHITENED}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> LinearModel:
        return cls(**{one.name: arrays[one.name] for one in fields(cls) if one.name in arrays})

    @cached_property
    def design(self) -> sparse.csr_array:
        """Xᵀ [p, n]."""
        parts = (self.design_data, self.design_indices, self.design_indptr)
        return compressed(parts, (len(self.ids), self.whitener.shape[1]))

    @cached_property
    def is_measured(self) -> np.ndarray:
        """[p]: whether any training row has the feature."""
        return np.diff(self.design_indptr) > 0

    def noise_variance(self, support: np.ndarray) -> np.ndarray:
        """In (kJ/mol)², of measured values that each rest on `support` independent measurements."""
        irreducible, of_one_measurement = self.noise
        return irreducible + of_one_measurement / support

    @cached_property
    def _block_defaults(self) -> tuple[np.ndarray, np.ndarray]:
        """`block_prior` and `block_unconstrained` for every block. A carrier's spread is counted in deviations."""
        further = (0, max(max(Block) + 1 - len(self.block_prior), 0))
        prior = np.pad(self.block_prior.astype(float), further)
        unconstrained = np.pad(self.block_unconstrained, further)
        prior[Block.CARRIER_SPREAD], unconstrained[Block.CARRIER_SPREAD] = 1, False
        return prior, unconstrained

    @cached_property
    def _by_position(self) -> _Lookup:
        """What is known of each feature, and after those of an unknown feature of each block."""
        block_prior, block_unconstrained = self._block_defaults
        return _Lookup(
            positions=np.append(np.arange(len(self.ids)), np.full(len(block_prior), -1)),
            weights=np.append(self.weights, np.zeros(len(block_prior))),
            prior=np.append(self.prior, block_prior),
            unconstrained=np.append(self.unconstrained, block_unconstrained),
        )

    def lookup(self, ids: np.ndarray) -> _Lookup:
        at = self.ids.searchsorted(ids)
        at = np.where(self.ids.take(at, mode="clip") == ids, at, len(self.ids) + (ids >> BLOCK_SHIFT))
        return _Lookup(*[values[at] for values in self._by_position])

    @cached_property
    def _whitened(self) -> _WhitenedFeatures | None:
        """None for a model so large that the table would fill the memory."""
        entries = np.count_nonzero(self.is_measured) * len(self.whitener)
        return _WhitenedFeatures(self) if entries <= _MAX_TABLE_ENTRIES else None

    def whitened_features(self) -> np.ndarray | None:
        """A value for `whitened`, unless the model is too large for one."""
        if self._whitened is None:
            return None
        slots = self._whitened.slots(np.flatnonzero(self.is_measured))
        return self._whitened.table[slots]

    def explained(self, design: Design, features: _Lookup | None = None) -> np.ndarray:
        """[rows, n]: WXΛx for each row x. The measurements take their products away from the prior covariance."""
        features = features or self.lookup(design.ids)
        matrix, whitened = scaled_columns(design.matrix, features.prior), self._whitened
        if whitened is None:
            known = np.flatnonzero(features.positions >= 0)
            return (compressed(matrix)[:, known] @ self.design[features.positions[known]]).toarray() @ self.whitener.T
        in_use = matrix.any(axis=0) if is_dense(matrix) else np.bincount(matrix.indices, minlength=matrix.shape[1]) > 0
        slots = whitened.slots(np.where(in_use, features.positions, -1))
        if is_dense(matrix) or matrix.shape[0] <= _FEW_ROWS:
            return rows_times_table(matrix, slots, whitened.table)
        common = is_common(matrix) & (slots >= 0)
        explained = rows_times_table(matrix, np.where(common, -1, slots), whitened.table)
        if common.any():
            explained += matrix[:, np.flatnonzero(common)].toarray() @ whitened.table[slots[common]]
        return explained

    def explained_alone(self, design: Design) -> np.ndarray:
        """The same, more slowly. Not even the last digit of a row depends on which rows are with it."""
        if self._whitened is None:
            return self.explained(design)
        own = design.compact()
        features = self.lookup(own.ids)
        slots = self._whitened.slots(features.positions)
        return rows_times_table(scaled_columns(own.sparse, features.prior), slots, self._whitened.table)

    def before_measurements(self, design: Design, hydrogens: np.ndarray) -> _Unexplained:
        """All of an estimate but the part of its variance that the measurements explain."""
        features, squares = self.lookup(design.ids), squared(design.matrix)
        extrapolated = squares @ features.unconstrained > 0
        for part in passes(len(hydrogens)) if len(self.row_space) else ():
            extrapolated[part] |= self._out_of_range(compressed(design.matrix[part]), features.positions)
        mean = row_products(design.matrix, features.weights) + self.per_hydrogen * hydrogens
        return _Unexplained(mean, squares @ features.prior, extrapolated, features)

    def prior_variance(self, design: Design) -> np.ndarray:
        return squared(design.matrix) @ self.lookup(design.ids).prior

    def predict(self, design: Design, hydrogens: np.ndarray) -> Estimates:
        """ΔG′° in kJ/mol at the reference conditions. `hydrogens` is each row's change in hydrogens less charge."""
        mean, variance, extrapolated, features = self.before_measurements(design, hydrogens)
        for part in passes(len(mean)):
            variance[part] -= squared_lengths(self.explained(design.rows(part), features))
        return Estimates(mean, deviation(variance), extrapolated)

    def _out_of_range(self, matrix: sparse.csr_array, at: np.ndarray) -> np.ndarray:
        used = np.flatnonzero((at >= 0) & (self.range_weights[at] > 0))
        vectors, metric = matrix[:, used].toarray(), self.range_weights[at[used]]
        inside = np.square(vectors * metric @ (self.design[at[used]] @ self.row_space.T)).sum(axis=1)
        return inside < (1 - _OUT_OF_RANGE) * (vectors**2 @ metric)

    def covariance(self, design: Design) -> np.ndarray:
        """[rows, rows] in (kJ/mol)²."""
        covariance = subtract_products(np.zeros((design.matrix.shape[0],) * 2), self.explained(design))
        return add_gram(covariance, design.matrix, self.lookup(design.ids).prior)

    def influence(self, design: Design) -> np.ndarray:
        """[rows, n]: how far each prediction moves for each kJ/mol that a training unit's value moves."""
        return self.explained(design) @ self.whitener

    def predict_without(
        self, design: Design, hydrogens: np.ndarray, dual: np.ndarray, left_out: Sequence[np.ndarray]
    ) -> Estimates:
        """Each row as the model would predict it without the training units in `left_out[row]`, and with no refit.

        `dual` is (XΛXᵀ + N)⁻¹y. The formula is that of `leave_one_out`, for a block of units.
        """
        mean, sd, extrapolated = self.predict(design, hydrogens)
        influence, variance = self.influence(design), sd**2
        for row, units in enumerate(left_out):
            precision = self.whitener[:, units].T @ self.whitener[:, units]
            lost = np.linalg.solve(precision, influence[row, units])
            mean[row] -= lost @ dual[units]
            variance[row] += lost @ influence[row, units]
        return Estimates(mean, np.sqrt(variance), extrapolated)


class _Lookup(NamedTuple):
    """What a model knows of each feature of a design, with its block's defaults for one that it has never seen."""

    positions: np.ndarray  # in the model's ids; −1 if it is not there
    weights: np.ndarray
    prior: np.ndarray
    unconstrained: np.ndarray


class _Unexplained(NamedTuple):
    mean: np.ndarray
    prior_variance: np.ndarray
    extrapolated: np.ndarray
    features: _Lookup


class _WhitenedFeatures:
    """The columns of WX, each worked out when a reaction first needs it, unless the model has them all."""

    def __init__(self, model: LinearModel) -> None:
        self._model, self._filling, self._filled = model, ForkSafeLock(), 0
        measured = np.append(model.is_measured, False)  # the last is for position −1
        if model.whitened is None:
            self.table = np.zeros((np.count_nonzero(measured), len(model.whitener)))
            self._slots, self._waiting = np.full(len(measured), -1), measured
        else:
            self.table = model.whitened
            self._slots, self._waiting = np.where(measured, measured.cumsum() - 1, -1), np.zeros_like(measured)

    @cached_property
    def _whitener(self) -> np.ndarray:
        return np.ascontiguousarray(self._model.whitener.T)

    def slots(self, at: np.ndarray) -> np.ndarray:
        """The row of the table for each of these positions; −1 for a feature that no measurement has."""
        with self._filling:
            missing = at[self._waiting[at]]
            for start in range(0, len(missing), _FEATURES_PER_PASS):
                new = missing[start : start + _FEATURES_PER_PASS]
                self.table[self._filled : self._filled + len(new)] = self._model.design[new] @ self._whitener
                self._slots[new], self._waiting[new] = self._filled + np.arange(len(new)), False
                self._filled += len(new)
            return self._slots[at]


def passes(rows: int) -> list[slice]:
    return [slice(start, start + _ROWS_PER_PASS) for start in range(0, rows, _ROWS_PER_PASS)]


def deviation(variance: np.ndarray) -> np.ndarray:
    """Rounding can leave a variance of zero just below it."""
    return np.sqrt(np.maximum(variance, 0))


def transposed(design: sparse.csr_array) -> dict[str, np.ndarray]:
    """The fields of LinearModel that hold a training design [units, features]."""
    columns = compressed(design.T)
    return {"design_data": columns.data, "design_indices": columns.indices, "design_indptr": columns.indptr}


def leave_one_out(whitener: np.ndarray, targets: np.ndarray) -> Held:
    """In closed form, for the Gaussian model whose whitener this is (Rasmussen and Williams 2006, eq. 5.12)."""
    precision = np.einsum("ij,ij->j", whitener, whitener)
    return Held(targets - whitener.T @ (whitener @ targets) / precision, precision**-0.5)
