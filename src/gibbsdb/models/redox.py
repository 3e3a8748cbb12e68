"""Calibration of an estimate of E′m (Jinich et al. 2019): a line, then a Gaussian process on what remains.

The process reads the product-minus-substrate fingerprint. Everything here is in mV.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from gibbsdb.models.gram import whiten
from gibbsdb.models.linear import Held, leave_one_out

_ROWS_PER_PASS = 50_000


class Kernel(NamedTuple):
    """A squared exponential, and noise."""

    variance: float
    length_scale: float
    noise_variance: float


@dataclass(frozen=True)
class Calibration:
    intercept: float
    slopes: np.ndarray  # [baselines]
    bits: np.ndarray  # [b] the fingerprint's columns that are read
    inputs: np.ndarray  # [n, b]
    dual: np.ndarray  # [n]
    whitener: np.ndarray  # [n, n]
    kernel: Kernel
    held: Held  # each row left out as the paper does it: the line, the bits and the kernel are those of all rows

    @property
    def variance(self) -> float:
        """Of what the line leaves. The noise is counted in, since it is mostly the model's own misfit."""
        return self.kernel.variance + self.kernel.noise_variance

    def predict(self, baselines: np.ndarray, fingerprints: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
        """Mean and standard deviation [rows], from baselines [rows, k] and fingerprints [rows, all bits]."""
        mean, variance = self.intercept + baselines @ self.slopes, np.full(len(baselines), self.variance)
        chosen = fingerprints[:, self.bits]
        for start in range(0, len(baselines), _ROWS_PER_PASS):
            part = slice(start, start + _ROWS_PER_PASS)
            cross = _covariance(chosen[part], self.inputs, self.kernel)
            mean[part] += cross @ self.dual
            variance[part] -= np.square(cross @ self.whitener.T).sum(axis=1)
        return mean, np.sqrt(variance)


def _covariance(rows: sparse.csr_array, inputs: np.ndarray, kernel: Kernel) -> np.ndarray:
    squares = rows.power(2).sum(axis=1)[:, None] + np.square(inputs).sum(axis=1) - 2 * (rows @ inputs.T)
    return kernel.variance * np.exp(-0.5 * np.maximum(squares, 0) / kernel.length_scale**2)


def _important_bits(fingerprints: np.ndarray, residuals: np.ndarray, count: int, seed: int) -> np.ndarray:
    from sklearn.ensemble import GradientBoostingRegressor

    varying = np.flatnonzero(fingerprints.any(axis=0))
    if not count or count >= len(varying):
        return np.arange(fingerprints.shape[1])
    trees = GradientBoostingRegressor(n_estimators=200, subsample=0.8, max_features=0.3, random_state=seed)
    importance = trees.fit(fingerprints[:, varying], residuals).feature_importances_
    return np.sort(varying[np.argsort(-importance, kind="stable")[:count]])


def fit_calibration(
    baselines: np.ndarray,
    fingerprints: sparse.csr_array,
    measured: np.ndarray,
    *,
    bits: int,
    process: bool = True,
    seed: int = 0,
) -> Calibration:
    """`baselines` is [n, k]; k may be zero. `bits` is how many a boosted tree keeps, or 0 for all."""
    regressors = np.column_stack([np.ones(len(measured)), baselines])
    line = np.linalg.lstsq(regressors, measured, rcond=None)[0]
    residuals = measured - regressors @ line
    chosen = _important_bits(fingerprints.toarray(), residuals, bits, seed) if process else np.empty(0, int)
    inputs = fingerprints[:, chosen].toarray()
    kernel = Kernel(0, 1, residuals.var())
    if process:
        from gibbsdb.models.gp_hyperparameters import fit_squared_exponential

        kernel = Kernel(*fit_squared_exponential(inputs[:, inputs.any(axis=0)], residuals))
    gram = _covariance(sparse.csr_array(inputs), inputs, kernel) + kernel.noise_variance * np.eye(len(measured))
    whitener = whiten(gram)
    held_residuals, held_sd = leave_one_out(whitener, residuals)
    held = Held(measured - residuals + held_residuals, held_sd)
    intercept, *slopes = line
    dual = whitener.T @ (whitener @ residuals)
    return Calibration(intercept, np.array(slopes), chosen, inputs, dual, whitener, kernel, held)
