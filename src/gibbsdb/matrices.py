"""Matrices that are SciPy's compressed rows when they are large, and plain arrays when they are small.

Each call of SciPy takes longer than all the arithmetic of one reaction, and its import longer than a whole command.
Both kinds share `@`, `abs` and slicing. What they do not share is here, so that a formula is written once for both.
"""

from typing import TYPE_CHECKING, Any, TypeIs

import numpy as np

if TYPE_CHECKING:
    from scipy import sparse

type Matrix = np.ndarray | sparse.csr_array


def is_dense(matrix: Matrix) -> TypeIs[np.ndarray]:
    return isinstance(matrix, np.ndarray)


def compressed(parts: Any, shape: tuple[int, int] | None = None) -> sparse.csr_array:
    """From whatever `csr_array` takes."""
    from scipy import sparse

    return sparse.csr_array(parts, shape=shape)


def from_entries(
    values: np.ndarray, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int], *, dense: bool = False
) -> Matrix:
    """Values in the same place add up."""
    if not dense:
        return compressed((values, (rows, columns)), shape)
    return np.bincount(rows * shape[1] + columns, values, shape[0] * shape[1]).astype(float, copy=False).reshape(shape)


def from_rows(values: np.ndarray, columns: np.ndarray, sizes: np.ndarray, width: int, *, dense: bool = False) -> Matrix:
    """The entries of each row in turn, where `sizes` has how many each row has."""
    if dense:
        return from_entries(values, np.arange(len(sizes)).repeat(sizes), columns, (len(sizes), width), dense=True)
    return compressed((values, columns, np.append(0, sizes.cumsum())), (len(sizes), width))


def entries(matrix: Matrix) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values, rows and columns of the entries, row by row."""
    if is_dense(matrix):
        rows, columns = matrix.nonzero()
        return matrix[rows, columns], rows, columns
    return matrix.data, np.arange(matrix.shape[0]).repeat(np.diff(matrix.indptr)), matrix.indices


def _with_values(matrix: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    return compressed((values, matrix.indices, matrix.indptr), matrix.shape)


def scaled_rows(matrix: Matrix, factors: np.ndarray) -> Matrix:
    if is_dense(matrix):
        return matrix * factors[:, None]
    return _with_values(matrix, matrix.data * np.repeat(factors, np.diff(matrix.indptr)))


def scaled_columns(matrix: Matrix, factors: np.ndarray) -> Matrix:
    return matrix * factors if is_dense(matrix) else _with_values(matrix, matrix.data * factors[matrix.indices])


def squared(matrix: Matrix) -> Matrix:
    """Entry by entry."""
    return matrix * matrix if is_dense(matrix) else _with_values(matrix, matrix.data**2)


def product(left: Matrix, right: Matrix, *, least: float) -> Matrix:
    """Of the same kind as `right`, without the entries that are smaller than `least`."""
    result = left @ right
    if is_dense(right):
        result[np.abs(result) < least] = 0
        return result
    result = compressed(result)
    result.data[np.abs(result.data) < least] = 0
    result.eliminate_zeros()
    return result


def row_products(matrix: Matrix, vector: np.ndarray) -> np.ndarray:
    """`matrix @ vector`. BLAS would give two equal rows different last digits."""
    return np.vecdot(matrix, vector) if is_dense(matrix) else matrix @ vector


def side_by_side(left: Matrix, right: Matrix) -> Matrix:
    if is_dense(left) and is_dense(right):
        return np.concatenate([left, right], axis=1)
    from scipy import sparse

    return compressed(sparse.hstack([compressed(left), compressed(right)], format="csr"))


def rows_times_table(matrix: Matrix, slots: np.ndarray, table: np.ndarray) -> np.ndarray:
    """`matrix @ table[slots]`, where a slot of −1 stands for a row of zeros. Only the rows in use are read."""
    if is_dense(matrix):
        used = ((slots >= 0) & matrix.any(axis=0)).nonzero()[0]
        return matrix[:, used] @ table[slots[used]]
    places = slots[matrix.indices]
    kept = places >= 0
    starts = np.append(0, kept.cumsum())[matrix.indptr]
    return compressed((matrix.data[kept], places[kept], starts), (matrix.shape[0], len(table))) @ table


def squared_lengths(vectors: np.ndarray) -> np.ndarray:
    """Of each row."""
    return np.vecdot(vectors, vectors)
