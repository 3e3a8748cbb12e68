"""Covariances XΛXᵀ of sparse designs, and their whiteners."""

from typing import TYPE_CHECKING

import numpy as np

from gibbsdb.matrices import Matrix, compressed, scaled_columns

if TYPE_CHECKING:
    from scipy import sparse

_DENSE_SHARE = 0.04
_GRAM_ROWS_PER_PASS = 500


def is_common(matrix: sparse.csr_array) -> np.ndarray:
    """[columns]: whether enough rows have an entry that dense multiplication is the faster."""
    return np.bincount(matrix.indices, minlength=matrix.shape[1]) > _DENSE_SHARE * matrix.shape[0]


def add_gram(total: np.ndarray, design: Matrix, prior: np.ndarray, *, upper: bool = False) -> np.ndarray:
    """Adds XΛXᵀ to `total` [rows, rows] in place, and returns it. With `upper`, only that triangle is sure to be."""
    scaled = compressed(scaled_columns(design, np.sqrt(prior)))
    dense = is_common(scaled)
    common, rare = scaled[:, np.flatnonzero(dense)].toarray(), scaled[:, np.flatnonzero(~dense)]
    for start in range(0, len(total), _GRAM_ROWS_PER_PASS):
        part, later = slice(start, start + _GRAM_ROWS_PER_PASS), slice(start + _GRAM_ROWS_PER_PASS, None)
        block = common[part] @ common[start:].T
        block += (rare[part] @ compressed(rare[start:].T)).toarray()
        total[part, start:] += block
        if not upper:
            total[later, part] += block[:, _GRAM_ROWS_PER_PASS:].T
    return total


def subtract_products(total: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Takes VVᵀ from `total` [rows, rows] in place, and returns it. Rows of zeros cost nothing."""
    used = np.flatnonzero(vectors.any(axis=1))
    vectors = vectors[used]
    for start in range(0, len(used), _GRAM_ROWS_PER_PASS):
        part, later = slice(start, start + _GRAM_ROWS_PER_PASS), slice(start + _GRAM_ROWS_PER_PASS, None)
        total[np.ix_(used[part], used[part])] -= vectors[part] @ vectors[part].T
        block = vectors[part] @ vectors[later].T
        total[np.ix_(used[part], used[later])] -= block
        total[np.ix_(used[later], used[part])] -= block.T
    return total


def cross_gram(one: sparse.csr_array, other: sparse.csr_array, prior: np.ndarray) -> np.ndarray:
    """[rows of one, rows of the other]: XΛYᵀ."""
    scaled, is_dense = compressed(scaled_columns(one, prior)), is_common(other)
    common, rare = np.flatnonzero(is_dense), np.flatnonzero(~is_dense)
    return scaled[:, common].toarray() @ other[:, common].toarray().T + (scaled[:, rare] @ other[:, rare].T).toarray()


def cholesky(covariance: np.ndarray) -> np.ndarray:
    """The lower factor, from the lower triangle and in its place."""
    from scipy.linalg import lapack

    factor, failure = lapack.dpotrf(covariance, lower=True, overwrite_a=True)
    if failure:
        raise np.linalg.LinAlgError("a covariance is not positive definite")
    return factor


def whiten(covariance: np.ndarray) -> np.ndarray:
    """[n, n]: the lower triangular W with WᵀW = covariance⁻¹. It reads the upper triangle, and takes its memory."""
    from scipy.linalg import lapack  # only training needs it

    # The transpose is the same matrix, in the order in which LAPACK can work in place.
    whitener, _ = lapack.dtrtri(cholesky(covariance.T), lower=True, overwrite_c=True)
    return whitener


def whitener_of(design: sparse.csr_array, prior: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """[n, n]: W of a design [n, p] with these prior variances [p] and noise variances [n]."""
    return whiten(add_gram(np.diag(noise).astype(float, copy=False), design, prior))
