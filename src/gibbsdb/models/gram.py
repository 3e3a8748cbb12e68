"""Covariances XΛXᵀ of sparse designs, and their whiteners."""

from typing import TYPE_CHECKING

import numpy as np

from gibbsdb.matrices import Matrix, compressed, scaled_columns

if TYPE_CHECKING:
    from scipy import sparse

_DENSE_SHARE = 0.04
_GRAM_ROWS_PER_PASS = 1000


def is_common(matrix: sparse.csr_array) -> np.ndarray:
    """[columns]: whether enough rows have an entry that dense multiplication is the faster."""
    return np.bincount(matrix.indices, minlength=matrix.shape[1]) > _DENSE_SHARE * matrix.shape[0]


def add_gram(total: np.ndarray, design: Matrix, prior: np.ndarray) -> np.ndarray:
    """Adds XΛXᵀ to `total` [rows, rows] in place, and returns it."""
    scaled = compressed(scaled_columns(design, np.sqrt(prior)))
    dense = is_common(scaled)
    common, rare = scaled[:, np.flatnonzero(dense)].toarray(), scaled[:, np.flatnonzero(~dense)]
    rare_transposed = compressed(rare.T)
    for start in range(0, len(total), _GRAM_ROWS_PER_PASS):
        part = slice(start, start + _GRAM_ROWS_PER_PASS)
        total[part] += common[part] @ common.T
        total[part] += (rare[part] @ rare_transposed).toarray()
    return total


def cross_gram(one: sparse.csr_array, other: sparse.csr_array, prior: np.ndarray) -> np.ndarray:
    """[rows of one, rows of the other]: XΛYᵀ."""
    scaled, is_dense = compressed(scaled_columns(one, prior)), is_common(other)
    common, rare = np.flatnonzero(is_dense), np.flatnonzero(~is_dense)
    return scaled[:, common].toarray() @ other[:, common].toarray().T + (scaled[:, rare] @ other[:, rare].T).toarray()


def whiten(covariance: np.ndarray) -> np.ndarray:
    """[n, n]: the lower triangular W with WᵀW = covariance⁻¹. It takes the memory of the covariance."""
    from scipy import linalg  # only training needs it

    # The transpose is the same matrix, in the order in which LAPACK can work in place.
    factor = linalg.cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)
    whitener, _ = linalg.lapack.dtrtri(factor, lower=True, overwrite_c=True)
    return whitener


def whitener_of(design: sparse.csr_array, prior: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """[n, n]: W of a design [n, p] with these prior variances [p] and noise variances [n]."""
    return whiten(add_gram(np.diag(noise).astype(float, copy=False), design, prior))
