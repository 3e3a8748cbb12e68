"""The errors of measurements: one that a paper's rows share, and one of each row's own. Both are Student's t.

Student's t is a normal distribution whose variance is itself uncertain. So the fit works with normal errors, and
revises each variance by how large that error turned out to be.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from gibbsdb.matrices import scaled_rows
from gibbsdb.models.evidence import NEVER_BLUNDERS, Evidence

DEGREES_OF_FREEDOM = 3
# Times a squared scale, the variance of the normal distribution that has the same 80% interval.
AS_NORMAL = (1.638 / 1.282) ** 2
# The heat of a buffer's ionisation, in kJ/mol: phosphate has 4, HEPES 20 and Tris 47.
BUFFER_HEAT, BUFFER_HEAT_SD = 22.0, 22.0

type Rows = np.ndarray | sparse.csr_array


class Scales(NamedTuple):
    """[kinds]: the squared scales of the two errors, in (kJ/mol)²."""

    of_paper: np.ndarray
    of_row: np.ndarray


@dataclass(frozen=True)
class Noise:
    paper: np.ndarray  # [rows]
    of_paper: np.ndarray  # [papers] variances
    of_row: np.ndarray  # [rows] variances

    @classmethod
    def usual(cls, evidence: Evidence, scales: Scales) -> Noise:
        """What is expected before any value is seen. A stated deviation is shared evenly between the two errors."""
        is_stated, half = ~np.isnan(evidence.stated_sd), evidence.stated_sd**2 / 2
        shared = np.where(is_stated, half, scales.of_paper[evidence.kind])
        of_paper = np.minimum.reduceat(shared, evidence.paper_starts)
        buffer = np.maximum.reduceat((BUFFER_HEAT_SD * evidence.buffer_protons) ** 2, evidence.paper_starts)
        of_row = np.where(is_stated, 2 * half - of_paper[evidence.paper], scales.of_row[evidence.kind])
        return cls(evidence.paper, of_paper + buffer, of_row)

    @property
    def row_sd(self) -> np.ndarray:
        """[rows]: of both errors together."""
        return np.sqrt(self.of_paper[self.paper] + self.of_row)

    @cached_property
    def precision(self) -> np.ndarray:
        """[papers]: that of the weighted mean of a paper's rows, but for the error that they share."""
        return np.bincount(self.paper, 1 / self.of_row)

    @cached_property
    def members(self) -> sparse.csr_array:
        """[rows, papers]."""
        return sparse.csr_array((np.ones(len(self.paper)), self.paper, np.arange(len(self.paper) + 1)))

    @cached_property
    def averaging(self) -> sparse.csr_array:
        """[papers, rows]: the weighted mean of each paper."""
        return sparse.csr_array(scaled_rows(self.members, 1 / self.of_row / self.precision[self.paper]).T)

    @property
    def _kept(self) -> np.ndarray:
        """[papers]: the share of its mean that whitening leaves in a paper's rows."""
        return (1 + self.of_paper * self.precision) ** -0.5

    def _plus_mean[R: Rows](self, rows: R, share: np.ndarray) -> R:
        return rows + self.members @ (scaled_rows(self.averaging, share) @ rows)

    def whiten[R: Rows](self, rows: R) -> R:
        """Combinations of the rows whose errors are independent, with variance 1."""
        return _diagonal(self.of_row**-0.5) @ self._plus_mean(rows, self._kept - 1)

    def unwhiten[R: Rows](self, rows: R) -> R:
        return self._plus_mean(_diagonal(self.of_row**0.5) @ rows, 1 / self._kept - 1)

    def revised(self, usual: Noise, kinds: np.ndarray, residuals: np.ndarray, doubt: sparse.csr_array) -> Noise:
        """The variances that these residuals call for. The fit's own covariance at the rows is doubt·doubtᵀ."""
        to_paper = scaled_rows(self.averaging, 1 - self._kept**2)
        unresolved = self.of_paper * self._kept**2
        shared, shared_doubt = to_paper @ residuals, to_paper @ doubt
        shared_square = shared**2 + unresolved + _row_squares(shared_doubt)
        own_doubt = doubt - self.members @ shared_doubt
        own_square = (residuals - shared[self.paper]) ** 2 + unresolved[self.paper] + _row_squares(own_doubt)

        can_blunder = ~np.isin(kinds, NEVER_BLUNDERS)
        of_row = np.where(can_blunder, heavy_tailed(usual.of_row, own_square), usual.of_row)
        paper_can_blunder = np.bincount(self.paper, can_blunder) > 0
        of_paper = np.where(paper_can_blunder, heavy_tailed(usual.of_paper, shared_square), usual.of_paper)
        return Noise(self.paper, of_paper, of_row)


def _diagonal(values: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array(sparse.diags(values))


def _row_squares(matrix: sparse.csr_array) -> np.ndarray:
    return matrix.power(2) @ np.ones(matrix.shape[1])


def heavy_tailed(usual: np.ndarray, expected_square: np.ndarray) -> np.ndarray:
    return (DEGREES_OF_FREEDOM * usual + expected_square) / (DEGREES_OF_FREEDOM + 1)
