"""The form that every model of reaction energies is stored and served in.

A reaction's feature vector x is the stoichiometric sum of its compounds' features, so reversal negates an
energy, scaling scales it, and cycles close. With prior variances Λ, training design X and noise N:

    mean = w·x        covariance(x, x′) = xΛx′ − (W XΛx)·(W XΛx′)        WᵀW = (XΛXᵀ + N)⁻¹
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from gibbsdb.chem.features import BLOCK_SHIFT, Features
from gibbsdb.forks import ForkSafeLock

_ROWS_PER_PASS, _FEATURES_PER_PASS = 500, 400  # so that the arrays stay in the processor's cache
_FEW_ROWS, _DENSE_SHARE = 100, 0.04
_OUT_OF_RANGE = 1e-7  # share of a vector's squared length that lies outside the row space


class Design(NamedTuple):
    matrix: sparse.csr_array  # [rows, len(ids)]
    ids: np.ndarray  # ascending

    def combine(self, stoichiometry: sparse.csr_array) -> "Design":
        matrix = sparse.csr_array(stoichiometry @ self.matrix)
        matrix.data[np.abs(matrix.data) < 1e-9] = 0  # what cancels, but for rounding
        matrix.eliminate_zeros()
        return Design(matrix, self.ids)

    def compact(self) -> "Design":
        used = np.unique(self.matrix.indices)
        return Design(self.matrix[:, used], self.ids[used])

    def rows(self, rows: np.ndarray | slice) -> "Design":
        return Design(self.matrix[rows], self.ids)


def stack(compounds: Sequence[Features]) -> Design:
    every = np.concatenate([np.empty(0, np.int64), *(f.ids for f in compounds)])
    if len(compounds) > _FEW_ROWS:  # hashing is five times faster than sorting, and then worth the import
        import pandas as pd

        columns, ids = pd.factorize(every, sort=True)
    else:
        ids, columns = np.unique(every, return_inverse=True)
    counts = np.concatenate([np.empty(0), *(f.counts for f in compounds)])
    starts = np.cumsum([0, *(len(f.ids) for f in compounds)])
    return Design(sparse.csr_array((counts, columns, starts), shape=(len(compounds), len(ids))), ids)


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

    def arrays(self) -> dict[str, np.ndarray]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "LinearModel":
        return cls(**{field.name: arrays[field.name] for field in fields(cls)})

    @cached_property
    def _design(self) -> sparse.csr_array:
        parts = (self.design_data, self.design_indices, self.design_indptr)
        return sparse.csr_array(parts, shape=(len(self.ids), self.whitener.shape[1]))

    def noise_variance(self, support: np.ndarray) -> np.ndarray:
        return self.noise[0] + self.noise[1] / support

    def _lookup(self, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """For each id: its position, and its weight, prior variance and novelty, with defaults if it is unknown."""
        at = np.minimum(np.searchsorted(self.ids, ids), len(self.ids) - 1)
        known, blocks = self.ids[at] == ids, ids >> BLOCK_SHIFT
        return (
            np.where(known, at, -1),
            self.weights[at] * known,
            np.where(known, self.prior[at], self.block_prior[blocks]),
            np.where(known, self.unconstrained[at], self.block_unconstrained[blocks]),
        )

    @cached_property
    def _whitened(self) -> "_WhitenedFeatures":
        return _WhitenedFeatures(self._design, self.whitener)

    def _explained(self, matrix: sparse.csr_array, at: np.ndarray, prior: np.ndarray) -> np.ndarray:
        """WXΛx for each row x: [rows, n]."""
        whitened = self._whitened
        slots, table = whitened.slots(at), whitened.table
        dense = np.zeros(len(at), bool)
        if matrix.shape[0] > _FEW_ROWS:  # BLAS is so much faster that it pays for a feature which few rows change
            dense = (np.bincount(matrix.indices, minlength=len(at)) > _DENSE_SHARE * matrix.shape[0]) & (slots > 0)
        kept = ((slots > 0) & ~dense)[matrix.indices]
        columns, starts = matrix.indices[kept], np.append(0, np.cumsum(kept))[matrix.indptr]
        rare = (matrix.data[kept] * prior[columns], slots[columns], starts)
        explained = sparse.csr_array(rare, shape=(matrix.shape[0], len(table))) @ table
        if dense.any():
            explained += matrix[:, np.flatnonzero(dense)].toarray() @ (prior[dense, None] * table[slots[dense]])
        return explained

    def predict(self, design: Design, hydrogens: np.ndarray) -> Estimates:
        matrix = design.matrix
        at, weights, prior, unconstrained = self._lookup(design.ids)
        row_of = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))

        def row_sums(values: np.ndarray) -> np.ndarray:
            return np.bincount(row_of, values, minlength=matrix.shape[0]).astype(float)

        variance = row_sums(matrix.data**2 * prior[matrix.indices])
        extrapolated = row_sums(unconstrained[matrix.indices]) > 0
        for start in range(0, matrix.shape[0], _ROWS_PER_PASS):
            part = slice(start, start + _ROWS_PER_PASS)
            rows = matrix[part] if matrix.shape[0] > _ROWS_PER_PASS else matrix
            explained = self._explained(rows, at, prior)
            variance[part] -= np.einsum("ij,ij->i", explained, explained)
            if len(self.row_space):
                extrapolated[part] |= self._out_of_range(rows, at)
        mean = row_sums(matrix.data * weights[matrix.indices]) + self.per_hydrogen * hydrogens
        return Estimates(mean, np.sqrt(np.maximum(variance, 0)), extrapolated)

    def _out_of_range(self, matrix: sparse.csr_array, at: np.ndarray) -> np.ndarray:
        used = np.flatnonzero((at >= 0) & (self.range_weights[at] > 0))
        vectors, metric = matrix[:, used].toarray(), self.range_weights[at[used]]
        inside = np.square(vectors * metric @ (self._design[at[used]] @ self.row_space.T)).sum(axis=1)
        return inside < (1 - _OUT_OF_RANGE) * (vectors**2 @ metric)

    def covariance(self, design: Design) -> np.ndarray:
        at, _, prior, _ = self._lookup(design.ids)
        explained = self._explained(design.matrix, at, prior)
        scaled = sparse.csr_array(design.matrix.multiply(np.sqrt(prior)))
        dense = np.bincount(scaled.indices, minlength=len(at)) > _DENSE_SHARE * scaled.shape[0]
        common, rare = scaled[:, np.flatnonzero(dense)].toarray(), scaled[:, np.flatnonzero(~dense)]
        covariance = common @ common.T
        covariance -= explained @ explained.T
        shared = (rare @ rare.T).tocoo()
        covariance[shared.row, shared.col] += shared.data
        return covariance

    def influence(self, design: Design) -> np.ndarray:
        """[rows, n]: how far each prediction moves for each kJ/mol that a training unit's value moves."""
        at, _, prior, _ = self._lookup(design.ids)
        return self._explained(design.matrix, at, prior) @ self.whitener


class _WhitenedFeatures:
    """The columns of WX, each worked out when a reaction first needs it. Slot 0 is for the unmeasured features."""

    def __init__(self, design: sparse.csr_array, whitener: np.ndarray) -> None:
        self._design, self._whitener = design, np.ascontiguousarray(whitener.T)
        self._slots = np.append(np.where(np.diff(design.indptr), -1, 0), 0)  # the last is for position -1
        self._filled = 1
        self._filling = ForkSafeLock()
        self.table = np.zeros((1 + np.count_nonzero(self._slots), len(whitener)))

    def slots(self, at: np.ndarray) -> np.ndarray:
        with self._filling:
            missing = at[self._slots[at] < 0]
            for start in range(0, len(missing), _FEATURES_PER_PASS):
                new = missing[start : start + _FEATURES_PER_PASS]
                self.table[self._filled : self._filled + len(new)] = self._design[new] @ self._whitener
                self._slots[new] = self._filled + np.arange(len(new))
                self._filled += len(new)
            return self._slots[at]


def whitener_of(design: sparse.csr_array, prior: np.ndarray, noise: np.ndarray) -> np.ndarray:
    from scipy import linalg  # only training needs it

    gram = (sparse.csr_array(design.multiply(prior)) @ design.T).toarray()
    factor = linalg.cholesky(gram + np.diag(noise), lower=True)
    return linalg.solve_triangular(factor, np.eye(len(factor)), lower=True)


def transposed(design: sparse.csr_array) -> dict[str, np.ndarray]:
    columns = sparse.csr_array(design.T)
    return {"design_data": columns.data, "design_indices": columns.indices, "design_indptr": columns.indptr}


def leave_one_out(whitener: np.ndarray, targets: np.ndarray) -> Held:
    """In closed form, for the Gaussian model whose whitener this is (Rasmussen and Williams 2006, eq. 5.12)."""
    precision = np.square(whitener).sum(axis=0)
    return Held(targets - whitener.T @ (whitener @ targets) / precision, precision**-0.5)
