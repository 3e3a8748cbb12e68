"""Rows of features: those of compounds, and their sums, which are those of reactions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gibbsdb.chem.feature_ids import Features
from gibbsdb.matrices import Matrix, compressed, from_rows, product, side_by_side

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_FEW_ROWS, _USUAL_FEATURES = 100, 50_000
_ROUNDING = 1e-9


class Design(NamedTuple):
    matrix: Matrix  # [rows, len(ids)]
    ids: np.ndarray  # ascending

    @property
    def sparse(self) -> csr_array:
        return compressed(self.matrix)

    def combine(self, stoichiometry: Matrix) -> Design:
        """The features of reactions, from those of their compounds and a stoichiometry [reactions, compounds]."""
        return Design(product(stoichiometry, self.matrix, least=_ROUNDING), self.ids)

    def compact(self) -> Design:
        """Without the features that no row has."""
        used = np.unique(self.sparse.indices)
        return Design(self.matrix[:, used], self.ids[used])

    def rows(self, rows: np.ndarray | slice) -> Design:
        return Design(self.matrix[rows], self.ids)

    def columns(self, kept: np.ndarray) -> Design:
        """With only the features of this mask."""
        return Design(self.matrix[:, kept.nonzero()[0]], self.ids[kept])

    def over(self, ids: np.ndarray) -> Design:
        """With a column for each of these ids, which include its own."""
        own = self.sparse
        parts = (own.data, np.searchsorted(ids, self.ids)[own.indices], own.indptr)
        return Design(compressed(parts, (own.shape[0], len(ids))), ids)

    def beside(self, later: Design) -> Design:
        """With the columns of a design of the same rows, whose ids are all greater."""
        return Design(side_by_side(self.matrix, later.matrix), np.concatenate([self.ids, later.ids]))


def stack(compounds: Sequence[Features], *, dense: bool = False) -> Design:
    """One row for each compound."""
    every = np.concatenate([np.empty(0, np.int64), *(one.ids for one in compounds)])
    if len(compounds) > _FEW_ROWS:  # hashing is five times faster than sorting, and then worth the import
        import pandas as pd

        columns, ids = pd.factorize(every, sort=True, size_hint=_USUAL_FEATURES)
    else:
        ids, columns = np.unique(every, return_inverse=True)
    counts = np.concatenate([np.empty(0), *(one.counts for one in compounds)])
    sizes = np.array([len(one.ids) for one in compounds], int)
    return Design(from_rows(counts, columns, sizes, len(ids), dense=dense), ids)
