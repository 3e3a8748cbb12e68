"""Max-min driving force (Noor et al. 2014): the concentrations that keep the worst step furthest from equilibrium."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog

from gibbsdb.errors import GibbsdbError

_DRAWS = 400


class Solution(NamedTuple):
    driving_force: float  # kJ/mol
    log_concentrations: np.ndarray  # [compounds]
    shadow_prices: np.ndarray  # [reactions] each one's share in limiting the driving force


def max_min_driving_force(
    stoichiometry: np.ndarray, energies: np.ndarray, log_bounds: np.ndarray, rt: float
) -> Solution:
    """Maximise B subject to −(ΔG′° + RT·S·ln c) ≥ B. `stoichiometry` is [reactions, compounds], along the flux."""
    objective = np.append(np.zeros(stoichiometry.shape[1]), -1)
    constraints = np.column_stack([rt * stoichiometry, np.ones(len(energies))])
    result = linprog(objective, constraints, -energies, bounds=[*log_bounds, (None, None)])
    if not result.success:
        raise GibbsdbError(f"the driving force could not be found: {result.message}")
    return Solution(result.x[-1], result.x[:-1], 0.0 - result.ineqlin.marginals)


def sampled_driving_forces(
    stoichiometry: np.ndarray, energies: np.ndarray, covariance: np.ndarray, log_bounds: np.ndarray, rt: float
) -> np.ndarray:
    """The optimum for each of many draws of the true energies."""
    draws = np.random.default_rng(0).multivariate_normal(
        energies, covariance, _DRAWS, method="eigh", check_valid="ignore"
    )
    return np.array([max_min_driving_force(stoichiometry, draw, log_bounds, rt).driving_force for draw in draws])
