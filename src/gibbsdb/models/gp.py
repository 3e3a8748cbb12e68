"""The default model: Gaussian processes over the energies and entropies of compounds, fitted to every measurement.

    ΔG′° = x·(β u + δ)        δ_j ~ N(0, σ²_block(j) + γ v_j)

x holds the substructure counts that the reaction changes, u is PM7's weight for each, and v is how much PM7 leaves open
about it. T·ΔS′° is another sum over x. posterior.py has the rows' own equation, and gp_variances.py the variances.
The DFT energies of small compounds are further rows, whose errors are in qc_errors.py.
"""

from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from gibbsdb.chem.feature_ids import BLOCK_SHIFT, GP_BLOCKS, Block
from gibbsdb.chem.species import CONSTANT_SD
from gibbsdb.matrices import compressed, scaled_columns, scaled_rows
from gibbsdb.models import gp_variances
from gibbsdb.models.calculations import Calculations, ComputedRows
from gibbsdb.models.design import Design
from gibbsdb.models.evidence import Evidence, Kind
from gibbsdb.models.fit import Fit, RowFit
from gibbsdb.models.gp_variances import Variances
from gibbsdb.models.held_rows import HeldRows, by_unit
from gibbsdb.models.least_squares import PER_HYDROGEN
from gibbsdb.models.leaving_out import leave_out
from gibbsdb.models.linear import LinearModel, transposed
from gibbsdb.models.noise import AS_NORMAL, BUFFER_HEAT, Noise, Scales
from gibbsdb.models.pm7_prior import BLOCK_VARIANCE, pm7_prior
from gibbsdb.models.posterior import LinearProblem, Posterior, Problem, Unknown, first_guess, settle
from gibbsdb.models.qc_errors import DFT_ERRORS
from gibbsdb.models.training_set import TrainingSet

_ROUNDS_BEFORE_VARIANCES, _ROUNDS_AFTER, _ROUNDS_WITH_CALCULATIONS = 3, 3, 3
_UNMEASURED_ELEMENT_SD = 1000.0
# The likelihood sees only measured chemistry, and is too sure of the rest. With whole families and their rarer
# compounds held out, the 95% intervals of extrapolations held 92% until the variance of unmeasured features was raised.
_NOVELTY = 4.0
# A reaction that changes one of these that no measured reaction changes is an extrapolation.
_DEFINING = (Block.ELEMENT, Block.BOND, Block.ATOM, Block.ATOM_BOND, Block.GROUP, Block.RING, Block.INORGANIC)
# A constant keeps its covariance with the rest if its prior deviation moves the measurements by this much of their
# noise. The others are served as independent, which keeps a stored reaction's covariance small.
_LEAST_BEARING, _MAX_CORRELATED_CONSTANTS = 0.3, 2000


class _Features(NamedTuple):
    """Of the evidence's units."""

    energy: Design  # with a column for each of PM7's features too
    entropy: Design
    hydrogens: np.ndarray
    pm7_weights: np.ndarray
    open_variance: np.ndarray
    computed: sparse.csr_array  # [calculations, features of the energy]


def _features(training: TrainingSet, evidence: Evidence, compounds: Design) -> _Features:
    measured, pm7 = compounds.combine(evidence.stoichiometry).compact(), pm7_prior()
    calculated = training.calculations.compounds if training.calculations else evidence.stoichiometry[:0]
    computed = compounds.combine(calculated).compact()
    energy = measured.over(reduce(np.union1d, (measured.ids, pm7.ids, computed.ids)))
    entropy = measured.columns(Variances.expected().entropy[measured.ids >> BLOCK_SHIFT] > 0)
    hydrogens = training.hydrogens_of(evidence.stoichiometry)
    return _Features(energy, entropy, hydrogens, *pm7.at(energy.ids), computed.over(energy.ids).matrix)


def _constant_variances() -> np.ndarray:
    """[blocks]."""
    return np.array([CONSTANT_SD.get(block, 0.0) for block in range(max(Block) + 1)]) ** 2  # type: ignore[call-overload]


def _problem(evidence: Evidence, features: _Features, variances: Variances) -> Problem:
    known = PER_HYDROGEN * features.hydrogens  # all of it is entropy
    energy = Unknown(
        features.energy,
        mean=known + variances.pm7_share * (features.energy.matrix @ features.pm7_weights),
        prior=variances.energy[features.energy.ids >> BLOCK_SHIFT] + variances.pm7_doubt * features.open_variance,
    )
    entropy = Unknown(features.entropy, mean=-known, prior=variances.entropy[features.entropy.ids >> BLOCK_SHIFT])
    constants = _constant_variances()[evidence.questions.mixtures.constant_ids >> BLOCK_SHIFT]
    noise = Noise.usual(evidence, variances.noise)
    return Problem(evidence, energy, entropy, constants, noise, ComputedRows.none(len(energy.prior)))


def _computed_rows(calculations: Calculations, features: _Features, variances: Variances) -> ComputedRows:
    differences = calculations.energies - variances.pm7_share * (features.computed @ features.pm7_weights)
    return ComputedRows(
        features.computed,
        differences - calculations.species.offsets(differences),
        DFT_ERRORS.bias_covariance(calculations.species),
        DFT_ERRORS.chance_variance(calculations.species) + calculations.ionisation_variance,
    )


def fit_gp(training: TrainingSet, compounds: Design, *, noise_scale: float = 1.0) -> Fit:
    """`compounds` has the substructure counts of the training set's compounds."""
    evidence = training.evidence
    assert evidence is not None
    features, variances = _features(training, evidence, compounds), Variances.expected()
    problem = _problem(evidence, features, variances)
    guess = settle(problem, first_guess(problem), _ROUNDS_BEFORE_VARIANCES)

    linear = LinearProblem.around(problem, guess)
    pm7_energies = features.energy.matrix @ features.pm7_weights
    variances = gp_variances.fit_noise(linear, variances)
    variances = gp_variances.fit_entropy(linear, variances)
    variances = gp_variances.fit_energy(linear, variances, len(training.dg), pm7_energies, features.open_variance)
    variances = replace(variances, noise=Scales(*(noise_scale**2 * scales for scales in variances.noise)))

    problem = _problem(evidence, features, variances)
    guess = settle(problem, guess, _ROUNDS_AFTER)
    if training.calculations:  # they double the time of a round, so they come in last
        problem = problem._replace(computed=_computed_rows(training.calculations, features, variances))
        guess = guess._replace(computed_variance=problem.computed.usual_variance)
    posterior = Posterior(LinearProblem.around(problem, settle(problem, guess, _ROUNDS_WITH_CALCULATIONS)))
    rows, held = _rows(posterior)
    scale = _row_scales(posterior.linear)
    posterior.whitener *= scale  # in place, and shared by both models, since it is most of a large fit's memory
    conditions = _conditions_model(posterior, variances, scale)
    reference, dual = _reference_model(posterior, variances, features, len(training.dg), scale)
    summary = _summary(variances)
    return Fit(
        reference,
        by_unit(training, evidence, held),
        summary,
        dual=dual,
        conditions=conditions,
        rows=rows,
        scales=variances.noise,
    )


def _rows(posterior: Posterior) -> tuple[RowFit, HeldRows]:
    problem, left_out = posterior.linear.problem, leave_out(posterior)
    evidence, design = problem.evidence, problem.energy.design.sparse
    rows_with = np.bincount(np.append(design.indices, problem.computed.design.indices), minlength=design.shape[1])
    alone = rows_with == 1  # unknown, once its one unit is left out
    novelty = design.power(2) @ ((_NOVELTY - 1) * problem.energy.prior * alone)
    unbuffered = evidence.values - BUFFER_HEAT * evidence.buffer_protons
    held = HeldRows(
        unbuffered - left_out.without_unit, left_out.variance_without_unit + novelty[evidence.unit], problem.usual_noise
    )
    rows = RowFit(
        fitted=unbuffered - posterior.residuals,
        without_unit=held.mean,
        without_paper=unbuffered - left_out.without_paper,
        usual_sd=problem.usual_noise.row_sd,
        paper_variance=posterior.linear.noise.of_paper[evidence.paper],
        row_variance=posterior.linear.noise.of_row,
    )
    return rows, held


def _row_scales(linear: LinearProblem) -> np.ndarray:
    """[rows of the posterior]: what each is divided by to be served, which makes a primary row one of its unit."""
    secondaries, calculations = np.ones(linear.compression.secondaries), np.ones(len(linear.computed_variance))
    return np.concatenate([secondaries, linear.energy_weights, calculations])


def _reference_model(
    posterior: Posterior, variances: Variances, features: _Features, units: int, row_scales: np.ndarray
) -> tuple[LinearModel, np.ndarray]:
    """The model of the energy, and its dual."""
    linear, first = posterior.linear, posterior.linear.compression.secondaries
    ids, scale = features.energy.ids, row_scales[first:]
    design, blocks = compressed(scaled_rows(linear.energy_and_computed_design, 1 / scale)), ids >> BLOCK_SHIFT
    whitener = posterior.whitener[first:, first:]
    unseen = np.bincount(design.indices, minlength=len(ids)) == 0
    prior = np.where(unseen, _NOVELTY, 1) * linear.problem.energy.prior
    # Of a feature that PM7 has not seen either, nothing is known but its block.
    block_prior = _NOVELTY * variances.energy + BLOCK_VARIANCE
    block_prior[Block.ELEMENT] = prior[unseen & (blocks == Block.ELEMENT)] = _UNMEASURED_ELEMENT_SD**2
    without_energy = np.bincount(design[:units].indices, minlength=len(ids)) == 0
    of_a_paper = variances.noise.of_paper[Kind.UNGRADED] + variances.noise.of_row[Kind.UNGRADED]
    model = LinearModel(
        ids=ids,
        weights=variances.pm7_share * features.pm7_weights + posterior.energy_weights,
        prior=prior,
        unconstrained=without_energy & np.isin(blocks, _DEFINING),
        block_prior=block_prior,
        block_unconstrained=np.isin(GP_BLOCKS, _DEFINING),
        whitener=whitener,
        row_space=np.empty((0, len(whitener))),
        range_weights=np.zeros(len(ids)),
        noise=np.array([0, AS_NORMAL * of_a_paper]),
        per_hydrogen=np.array(PER_HYDROGEN),
        **transposed(design),
    )
    return model, posterior.dual[first:] * scale


def _conditions_model(posterior: Posterior, variances: Variances, row_scales: np.ndarray) -> LinearModel:
    """The model of the entropy and the constants."""
    linear, problem = posterior.linear, posterior.linear.problem
    features, design = len(problem.entropy.prior), linear.conditions_design
    bearing = np.sqrt(np.bincount(design.indices, design.data**2, design.shape[1]) * problem.conditions_prior)
    strongest = np.sort(bearing[features:])[::-1][:_MAX_CORRELATED_CONSTANTS]
    correlated = bearing >= max(_LEAST_BEARING, strongest.min(initial=np.inf))
    correlated[:features] = True
    kept = bearing > 0
    scaled = scaled_rows(design, 1 / row_scales[: design.shape[0]])
    served = compressed(scaled_columns(scaled, correlated)[:, np.flatnonzero(kept)])
    served.eliminate_zeros()

    block_prior = _constant_variances()
    block_prior[GP_BLOCKS] = _NOVELTY * variances.entropy
    return LinearModel(
        ids=np.concatenate([problem.entropy.design.ids, problem.evidence.questions.mixtures.constant_ids])[kept],
        weights=np.concatenate([posterior.entropy_weights, posterior.corrections])[kept],
        prior=problem.conditions_prior[kept],
        unconstrained=np.zeros(kept.sum(), bool),
        block_prior=block_prior,
        block_unconstrained=np.zeros(len(block_prior), bool),
        whitener=posterior.whitener,
        row_space=np.empty((0, len(posterior.whitener))),
        range_weights=np.zeros(kept.sum()),
        noise=np.zeros(2),
        per_hydrogen=np.array(-PER_HYDROGEN),
        **transposed(served),
    )


def _summary(variances: Variances) -> dict[str, Any]:
    def deviations(names: Any, values: np.ndarray) -> dict[str, float]:
        return {one.name.lower(): round(value**0.5, 3) for one, value in zip(names, values, strict=True) if value > 0}

    return {
        "block_sd": deviations(GP_BLOCKS, variances.energy),
        "entropy_sd": deviations(GP_BLOCKS, variances.entropy),
        "paper_sd": deviations(Kind, variances.noise.of_paper),
        "row_sd": deviations(Kind, variances.noise.of_row),
        "pm7_share": round(variances.pm7_share, 3),
        "pm7_doubt": round(variances.pm7_doubt, 3),
    }
