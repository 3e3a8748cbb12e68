"""Each unit's rows, as the few combinations of them that say anything.

However often a reaction was measured, its rows depend only on its energy, its entropy and its compounds' constants.
With independent errors of variance 1, any rotation of them is the same evidence. So they are rotated into one *primary*
row, which holds all that they say of the energy, and *secondary* rows, of which those that are all noise are dropped.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from gibbsdb.chem.mixtures import ranges

_LEAST_SIGNAL = 0.25  # prior deviation of a secondary row, in units of its noise
# The fit holds a dense matrix of the rows squared, so with many units only the strongest secondary rows are kept.
_ROOMY, _ALWAYS_ROOM_FOR = 10_000, 1000


class Compression(NamedTuple):
    """The secondary rows come first. Each kind is in order of unit."""

    rotation: sparse.csr_array  # [combinations, rows] orthonormal
    unit: np.ndarray  # [combinations]
    secondaries: int

    def by_unit(self, units: int) -> list[np.ndarray]:
        """The combinations of each unit."""
        order = np.argsort(self.unit, kind="stable")
        return np.split(order, np.searchsorted(self.unit[order], np.arange(1, units)))


class _Combinations(NamedTuple):
    units: np.ndarray
    weights: np.ndarray  # of the rows of each one's unit, one combination after the other


def compress(energy: np.ndarray, others: sparse.csr_array, unit_starts: np.ndarray) -> Compression:
    """Each whitened row is its `energy` times its unit's energy, plus `others` times unknowns of prior deviation 1."""
    sizes = np.diff(unit_starts)
    unit_of_row = np.repeat(np.arange(len(sizes)), sizes)
    lengths = np.sqrt(np.bincount(unit_of_row, energy**2, len(sizes)))
    has_energy = lengths > 0
    direction = energy / np.where(has_energy, lengths, 1)[unit_of_row]
    primary = _Combinations(np.flatnonzero(has_energy), direction[has_energy[unit_of_row]])
    secondary = _secondary(direction, others, unit_starts, np.flatnonzero(sizes > has_energy), len(primary.units))

    units, weights = (np.concatenate(both) for both in zip(secondary, primary, strict=True))
    parts = weights, ranges(unit_starts[units], sizes[units]), np.append(0, np.cumsum(sizes[units]))
    return Compression(sparse.csr_array(parts, shape=(len(units), len(energy))), units, len(secondary.units))


def _secondary(
    direction: np.ndarray, others: sparse.csr_array, unit_starts: np.ndarray, candidates: np.ndarray, primaries: int
) -> _Combinations:
    """The strongest of what the candidate units' rows say besides their primary `direction`."""
    units, weights, strengths = [], [], []
    for unit in candidates.tolist():
        start, end = unit_starts[unit : unit + 2].tolist()
        rest, own = dense_rows(others, start, end), direction[start:end]
        rest -= np.outer(own, own @ rest)
        if np.square(rest).sum() > _LEAST_SIGNAL**2:
            directions, signals, _ = np.linalg.svd(rest, full_matrices=False)
            for at in np.flatnonzero(signals > _LEAST_SIGNAL):
                units.append(unit)
                weights.append(directions[:, at])
                strengths.append(signals[at])
    room = max(_ROOMY - primaries, _ALWAYS_ROOM_FOR)
    kept = np.sort(np.argsort(-np.array(strengths), kind="stable")[:room])
    return _Combinations(np.array(units, int)[kept], np.concatenate([np.empty(0), *(weights[at] for at in kept)]))


def dense_rows(matrix: sparse.csr_array, start: int, end: int, columns: np.ndarray | None = None) -> np.ndarray:
    """These rows, with these columns (ascending) or else those that they use. SciPy's slicing is far slower."""
    entries = slice(matrix.indptr[start], matrix.indptr[end])
    columns = np.unique(matrix.indices[entries]) if columns is None else columns
    dense = np.zeros((end - start, len(columns)))
    rows = np.repeat(np.arange(end - start), np.diff(matrix.indptr[start : end + 1]))
    dense[rows, np.searchsorted(columns, matrix.indices[entries])] = matrix.data[entries]
    return dense
