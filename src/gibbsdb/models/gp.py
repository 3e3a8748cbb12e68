"""The default model: a Gaussian process over compound energies, observed through the stoichiometric matrix.

    ΔG′° = x·(β u + δ) + noise        δ_j ~ N(0, σ²_block(j) + γ v_j)        noise ~ Student's t

x holds the substructure counts that the reaction changes, u is PM7's weight for each, and v is how much PM7
leaves open about it. The variances and γ maximise the marginal likelihood.
"""

import numpy as np
from scipy import sparse

from gibbsdb.chem.features import BLOCK_SHIFT, GP_BLOCKS, Block
from gibbsdb.models.fit import Fit
from gibbsdb.models.gp_hyperparameters import fit_variances
from gibbsdb.models.least_squares import PER_HYDROGEN
from gibbsdb.models.linear import Design, Held, LinearModel, leave_one_out, transposed, whitener_of
from gibbsdb.models.pm7_prior import BLOCK_VARIANCE, pm7_prior
from gibbsdb.models.training_set import TrainingSet

# Medians in kJ/mol of the log-normal priors on each block's standard deviation; 2 for the others.
_EXPECTED_SD = {
    Block.ELEMENT: 100,
    Block.MOLECULE: 30,
    Block.POLARITY: 50,
    Block.GEMINAL: 20,
    Block.BOND: 30,
    Block.CLASS_BOND: 30,
    Block.INORGANIC: 30,
    Block.STRUCTURELESS: 200,
}
_LOG_SPREAD = 3.0
# Too few cis/trans pairs are measured to learn how far they differ, and the likelihood would settle for zero.
_CIS_TRANS_LOG_SPREAD = 0.3
_PM7_SHARE, _PM7_SHARE_SD = 0.6, 0.2  # the prior on β
_DEGREES_OF_FREEDOM = 4
_REWEIGHTINGS = 8
_TABULATED_NOISE = (0.2, 0.03)  # formation energies of the smallest molecules are far better known than the rest
_UNMEASURED_ELEMENT_SD = 1000.0
# The likelihood sees only measured chemistry, and is too sure of the rest. With whole families and their rarer
# compounds held out, the 95% intervals of extrapolations held 92% until the variance of unmeasured features was raised.
_NOVELTY = 4.0
_MAX_ROWS_FOR_VARIANCES = 1500
# A reaction that changes one of these that no measured reaction changes is an extrapolation.
_DEFINING = (Block.ELEMENT, Block.BOND, Block.ATOM, Block.ATOM_BOND, Block.GROUP, Block.RING, Block.INORGANIC)


def _gram(matrix: sparse.csr_array) -> np.ndarray:
    return (matrix @ matrix.T).toarray()


def _noise_shapes(training: TrainingSet) -> np.ndarray:
    """[2, units]: the multipliers of the noise floor, and of the part that shrinks with more measurements."""
    carbons = np.array([2 if c.elements is None else c.elements.get("C", 0) for c in training.compounds])
    tabulated = training.formation & (abs(training.stoichiometry) @ carbons < 2)
    return np.where(tabulated, np.array(_TABULATED_NOISE)[:, None], 1) / [np.ones(len(tabulated)), training.support]


def _outlier_factors(signal: np.ndarray, noise: np.ndarray, targets: np.ndarray, support: np.ndarray) -> np.ndarray:
    """Student's t as a scale mixture: by how much each unit's noise variance is to be multiplied."""
    factors = np.ones(len(targets))
    # One value can be a blunder, and the median of many cannot. With equal tails for all, a cycle that does not
    # close puts its whole gap on one step, even one as well measured as enolase.
    freedom = _DEGREES_OF_FREEDOM * support**2
    for _ in range(_REWEIGHTINGS):
        own = noise * factors
        precision = np.linalg.inv(signal + np.diag(own))
        expected_square = (own * (precision @ targets)) ** 2 + own - own**2 * np.diag(precision)
        factors = (freedom + expected_square / noise) / (freedom + 1)
    return factors


def _fit_variances(
    parts: list[sparse.csr_array], shapes: np.ndarray, targets: np.ndarray, support: np.ndarray
) -> np.ndarray:
    """One variance for each part of the design, then the two of the noise."""
    rows = np.sort(np.random.default_rng(0).permutation(len(targets))[:_MAX_ROWS_FOR_VARIANCES])
    grams = np.array([*(_gram(part[rows]) for part in parts), *map(np.diag, shapes[:, rows])])
    expected = np.array([*(_EXPECTED_SD.get(block, 2) for block in GP_BLOCKS), 0.5, _PM7_SHARE_SD, 2, 2]) ** 2.0
    spread = np.full(len(grams), _LOG_SPREAD)
    spread[Block.CIS_TRANS] = _CIS_TRANS_LOG_SPREAD
    variances = fit_variances(grams, targets[rows], expected, spread, expected)
    signal = np.tensordot(variances[:-2], grams[:-2], 1)
    grams[-2:] *= _outlier_factors(signal, variances[-2:] @ shapes[:, rows], targets[rows], support[rows])
    return fit_variances(grams, targets[rows], expected, spread, variances)


def fit_gp(training: TrainingSet, compounds: Design, *, noise_scale: float = 1.0) -> Fit:
    """`compounds` has the substructure counts of the training set's compounds."""
    measured = compounds.combine(training.stoichiometry).compact()
    pm7 = pm7_prior()
    ids = np.union1d(measured.ids, pm7.ids)
    parts = (measured.matrix.data, np.searchsorted(ids, measured.ids)[measured.matrix.indices], measured.matrix.indptr)
    design = sparse.csr_array(parts, shape=(len(training.dg), len(ids)))
    blocks, (pm7_weights, open_variance) = ids >> BLOCK_SHIFT, pm7.at(ids)
    pm7_energies = design @ pm7_weights
    targets = training.dg - PER_HYDROGEN * training.hydrogens - _PM7_SHARE * pm7_energies

    shapes = _noise_shapes(training)
    pieces = [design[:, np.flatnonzero(blocks == block)] for block in GP_BLOCKS]
    pieces += [sparse.csr_array(design.multiply(np.sqrt(open_variance))), sparse.csr_array(pm7_energies[:, None])]
    *block_variance, gamma, share_variance, floor, shrinking = _fit_variances(pieces, shapes, targets, training.support)
    prior = np.array(block_variance)[blocks] + gamma * open_variance
    noise_parts = noise_scale**2 * np.array([floor, shrinking])
    noise = noise_parts @ shapes
    signal = _gram(sparse.csr_array(design.multiply(np.sqrt(prior))))
    with_share = signal + share_variance * np.outer(pm7_energies, pm7_energies)
    robust_noise = noise * _outlier_factors(with_share, noise, targets, training.support)
    correction = share_variance * pm7_energies @ np.linalg.solve(with_share + np.diag(robust_noise), targets)
    targets -= correction * pm7_energies

    whitener = whitener_of(design, prior, robust_noise)
    dual = whitener.T @ (whitener @ targets)
    weights = (_PM7_SHARE + correction) * pm7_weights + prior * (design.T @ dual)
    unmeasured = ~np.isin(ids, measured.ids)
    # Of a feature that PM7 has not seen either, nothing is known but its block.
    block_prior = _NOVELTY * np.array(block_variance) + BLOCK_VARIANCE
    alone = np.bincount(design.indices, minlength=len(ids)) == 1  # unmeasured, once its one unit is left out
    held_novelty = design.power(2) @ ((_NOVELTY - 1) * prior * alone)
    prior[unmeasured] *= _NOVELTY
    block_prior[Block.ELEMENT] = prior[unmeasured & (blocks == Block.ELEMENT)] = _UNMEASURED_ELEMENT_SD**2
    heavy_tails = _DEGREES_OF_FREEDOM / (_DEGREES_OF_FREEDOM - 2)
    model = LinearModel(
        ids=ids,
        weights=weights,
        prior=prior,
        unconstrained=unmeasured & np.isin(blocks, _DEFINING),
        block_prior=block_prior,
        block_unconstrained=np.isin(GP_BLOCKS, _DEFINING),
        whitener=whitener,
        row_space=np.empty((0, len(targets))),
        range_weights=np.zeros(len(ids)),
        noise=heavy_tails * noise_parts,
        per_hydrogen=np.array(PER_HYDROGEN),
        **transposed(design),
    )
    mean, sd = leave_one_out(whitener, targets)
    held = Held(
        mean + training.dg - targets, np.sqrt(np.maximum(sd**2 - robust_noise, 0) + held_novelty + heavy_tails * noise)
    )
    summary = {
        "block_sd": {block.name.lower(): round(v**0.5, 3) for block, v in zip(GP_BLOCKS, block_variance, strict=True)},
        "pm7_share": round(_PM7_SHARE + correction, 3),
        "pm7_doubt": round(gamma, 3),
        "noise_scale_kj_mol": np.sqrt(noise_parts).round(3).tolist(),
    }
    return Fit(model, held, summary, dual=dual)
