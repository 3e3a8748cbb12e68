"""The fit to every row, against one dense Gaussian model of the same rows."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, sparse

from gibbsdb.chem.condition_rows import condition_rows
from gibbsdb.chem.conditions import REFERENCE
from gibbsdb.chem.mixtures import Mixtures
from gibbsdb.models import compression
from gibbsdb.models.calculations import ComputedRows
from gibbsdb.models.design import Design
from gibbsdb.models.evidence import Evidence, Kind, group_medians
from gibbsdb.models.joint import Questions
from gibbsdb.models.leaving_out import leave_out
from gibbsdb.models.noise import Noise, Scales
from gibbsdb.models.posterior import LinearProblem, Posterior, Problem, Unknown, first_guess, settle

seeds = st.integers(0, 10**6)
UNITS, CONSTANTS = 5, 3


@pytest.fixture(autouse=True, scope="module")
def nothing_is_dropped():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compression, "_LEAST_SIGNAL", 1e-6)
        yield


def mixtures_of(random, rows):
    """Each row is one compound of two species, of which the second rests on a constant."""
    rests_on = np.zeros((2 * rows, CONSTANTS))
    rests_on[np.arange(1, 2 * rows, 2), random.integers(CONSTANTS, size=rows)] = 1
    weights, starts = sparse.csr_array(np.eye(rows)), np.arange(0, 2 * rows + 1, 2)
    energies = random.normal(0, 3, 2 * rows)
    return Mixtures(weights, starts, np.full(rows, 2.5), energies, sparse.csr_array(rests_on), np.arange(CONSTANTS))


def problem_of(seed):
    random = np.random.default_rng(seed)
    unit_of_paper = np.repeat(np.arange(UNITS), random.integers(1, 4, UNITS))
    paper = np.repeat(np.arange(len(unit_of_paper)), random.integers(1, 5, len(unit_of_paper)))
    rows = len(paper)
    evidence = Evidence(
        stoichiometry=sparse.csr_array(np.eye(UNITS)),
        questions=Questions(
            unit_of_paper[paper], np.ones(rows), random.normal(0, 0.1, rows), mixtures_of(random, rows)
        ),
        values=random.normal(0, 5, rows),
        quantity=np.zeros(rows, int),
        conditions=condition_rows([REFERENCE] * rows),
        paper=paper,
        kind=np.full(rows, Kind.UNGRADED),
        stated_sd=np.full(rows, np.nan),
        buffer_protons=np.zeros(rows),
        observation_ids=np.arange(rows),
        multiple=np.ones(rows),
    )
    energy, entropy = (
        Unknown(
            Design(sparse.csr_array(random.normal(size=(UNITS, 7))), np.arange(7)), np.zeros(UNITS), np.full(7, 9.0)
        )
        for _ in range(2)
    )
    scales = Scales(np.full(len(Kind), 1.5**2), np.full(len(Kind), 0.6**2))
    noise = Noise.usual(evidence, scales)
    return Problem(evidence, energy, entropy, np.full(CONSTANTS, 2.0), noise, ComputedRows.none(7))


def noise_covariance(noise):
    return np.equal.outer(noise.paper, noise.paper) * noise.of_paper[noise.paper] + np.diag(noise.of_row)


def dense_fit(linear, trained):
    """The mean and variance at every row, given the rows of a mask."""
    problem, questions = linear.problem, linear.problem.evidence.questions
    design = np.hstack(
        [
            questions.gibbs[:, None] * problem.energy.design.matrix.toarray()[questions.reaction],
            questions.entropy[:, None] * problem.entropy.design.matrix.toarray()[questions.reaction],
            linear.sensitivities.toarray(),
        ]
    )
    prior = design * np.concatenate([problem.energy.prior, problem.conditions_prior]) @ design.T
    gain = np.linalg.solve((prior + noise_covariance(linear.noise))[trained][:, trained], prior[trained]).T
    return gain @ linear.targets[trained], np.diag(prior - gain @ prior[trained])


@given(seeds)
def test_whitening_makes_the_errors_independent_and_can_be_undone(seed):
    noise = problem_of(seed).usual_noise
    noise = replace(noise, of_row=np.random.default_rng(seed).uniform(0.1, 9, len(noise.paper)))
    identity = np.eye(len(noise.paper))
    whitening = noise.whiten(identity)
    np.testing.assert_allclose(whitening @ noise_covariance(noise) @ whitening.T, identity, atol=1e-9)
    np.testing.assert_allclose(noise.unwhiten(whitening), identity, atol=1e-9)


@given(seeds)
def test_a_sensitivity_is_the_slope_of_the_energy(seed):
    random = np.random.default_rng(seed)
    mixtures, corrections, step = mixtures_of(random, 6), random.normal(size=CONSTANTS), 1e-6 * np.eye(CONSTANTS)
    slopes = [(mixtures.pool(corrections + h).energies - mixtures.pool(corrections - h).energies) / 2e-6 for h in step]
    np.testing.assert_allclose(mixtures.pool(corrections).sensitivities.toarray(), np.transpose(slopes), atol=1e-5)


@given(seeds)
def test_the_compressed_fit_and_its_leaving_out_equal_dense_fits(seed):
    problem = problem_of(seed)
    linear = LinearProblem.around(problem, first_guess(problem))
    posterior, evidence = Posterior(linear), problem.evidence
    whole, _ = dense_fit(linear, np.ones(len(evidence.paper), bool))
    np.testing.assert_allclose(linear.targets - posterior.residuals, whole, atol=1e-5)

    left_out, in_unit, in_paper = leave_out(posterior), evidence.unit == 2, evidence.paper == 3
    mean, variance = dense_fit(linear, ~in_unit)
    np.testing.assert_allclose(left_out.without_unit[in_unit], (linear.targets - mean)[in_unit], atol=1e-4)
    np.testing.assert_allclose(left_out.variance_without_unit[in_unit], variance[in_unit], atol=1e-4)
    mean, _ = dense_fit(linear, ~in_paper)
    np.testing.assert_allclose(left_out.without_paper[in_paper], (linear.targets - mean)[in_paper], atol=1e-4)


@given(seeds)
def test_a_fit_with_calculations_equals_the_dense_one(seed):
    random, problem = np.random.default_rng(seed), problem_of(seed)
    design, bias = random.normal(size=(2, 4, 7))
    computed = ComputedRows(sparse.csr_array(design), random.normal(0, 9, 4), bias @ bias.T, random.uniform(1, 9, 4))
    with_calculations = problem._replace(computed=computed)
    linear = LinearProblem.around(with_calculations, first_guess(with_calculations))

    questions = problem.evidence.questions
    of_energy = np.vstack(
        [questions.gibbs[:, None] * problem.energy.design.matrix.toarray()[questions.reaction], design]
    )
    of_entropy = questions.entropy[:, None] * problem.entropy.design.matrix.toarray()[questions.reaction]
    others = np.hstack([of_entropy, linear.sensitivities.toarray()])
    covariance = of_energy * problem.energy.prior @ of_energy.T + linalg.block_diag(
        others * problem.conditions_prior @ others.T + noise_covariance(linear.noise),
        computed.bias_covariance + np.diag(computed.usual_variance),
    )
    dual = np.linalg.solve(covariance, np.append(linear.targets, computed.targets))
    np.testing.assert_allclose(Posterior(linear).energy_weights, problem.energy.prior * (dual @ of_energy), atol=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_a_paper_that_is_far_off_is_all_but_ignored(seed):
    problem = problem_of(seed)
    evidence = problem.evidence
    papers = np.bincount(evidence.unit[evidence.paper_starts])
    blunder = evidence.paper == evidence.paper[evidence.unit == papers.argmax()][0]
    sound = evidence.questions.mixtures.uncorrected()
    problem = problem._replace(evidence=replace(evidence, values=sound + 60 * blunder))
    residuals = Posterior(LinearProblem.around(problem, settle(problem, first_guess(problem), 9))).residuals
    assert residuals[blunder].min() > 57  # a normal model would share the 60 among the papers


@given(st.lists(st.tuples(st.integers(0, 3), st.floats(-9, 9)), min_size=1, max_size=20))
def test_group_medians(pairs):
    groups, values = map(np.array, zip(*pairs, strict=True))
    assert group_medians(values, groups) == pytest.approx([np.median(values[groups == g]) for g in np.unique(groups)])
