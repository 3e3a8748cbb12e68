"""The fast algebra against slow, obvious versions."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import Lasso, Ridge

from gibbsdb.chem.equations import parse_equation
from gibbsdb.chem.participants import resolve_terms
from gibbsdb.chem.species import MEASURED, PREDICTED, Constant, overlay
from gibbsdb.memory import Memory
from gibbsdb.models import linear
from gibbsdb.models.design import Design
from gibbsdb.models.fc import ridge_leave_one_out
from gibbsdb.models.folds import family_folds, random_folds
from gibbsdb.models.gram import subtract_products, whitener_of
from gibbsdb.models.lasso import lasso_leave_one_out
from gibbsdb.models.least_squares import with_error_bars
from gibbsdb.models.linear import leave_one_out
from gibbsdb.models.pka import macroscopic
from gibbsdb.models.pm7_prior import pm7_prior
from gibbsdb.models.pm7_regression import fit_prior
from gibbsdb.models.protocols import fit_model, permutation_p_value
from gibbsdb.models.redox import fit_calibration
from gibbsdb.models.training_set import Measured, build_training_set
from gibbsdb.prediction.features import FeatureSource
from gibbsdb.prediction.predictor import Predictor
from gibbsdb.store import fingerprints, runs
from gibbsdb.store.connection import connect
from gibbsdb.store.resolver import Resolver
from gibbsdb.training.measurements import training_set_of

seeds = st.integers(0, 10**6)


def problem(seed, rows=20, columns=12):
    random = np.random.default_rng(seed)
    matrix = random.normal(size=(rows, columns)) * (random.random((rows, columns)) < 0.5)
    matrix[1:, 0] = 0  # a feature that only one row has
    return matrix, matrix @ random.normal(size=columns) + random.normal(size=rows)


def without(array, row):
    return np.delete(array, row, axis=0)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("columns", [12, 30])
def test_lasso_leave_one_out(seed, columns):
    matrix, targets = problem(seed, columns=columns)
    lasso = Lasso(0.05, fit_intercept=False, tol=1e-12, max_iter=10**6)
    slow = [lasso.fit(without(matrix, row), without(targets, row)).coef_ for row in range(len(targets))]
    np.testing.assert_allclose(lasso_leave_one_out(matrix, targets, 0.05), slow, atol=1e-3)


@given(seeds, st.sampled_from([0, 1, 500, 501, 1100]), st.sampled_from([0, 0.6, 1]))
def test_products_are_subtracted_block_by_block(seed, rows, share_used):
    random = np.random.default_rng(seed)
    vectors = random.normal(size=(rows, 3)) * (random.random((rows, 1)) < share_used)
    total = subtract_products(np.eye(rows), vectors)
    assert np.allclose(total, np.eye(rows) - vectors @ vectors.T)
    assert (total == total.T).all()


@given(seeds)
def test_ridge_and_gaussian_leave_one_out(seed):
    matrix, targets = problem(seed)
    slow = Ridge(0.3, fit_intercept=False).fit(matrix[1:], targets[1:]).predict(matrix[:1])[0]
    assert targets[0] - ridge_leave_one_out(matrix, targets, np.array([0.3]))[0, 0] == pytest.approx(slow)
    whitener = whitener_of(sparse.csr_array(matrix), np.ones(12), np.full(20, 0.3))
    assert leave_one_out(whitener, targets).mean[0] == pytest.approx(slow)


@given(seeds, st.integers(1, 7))
def test_macroscopic_pkas_against_every_microstate(seed, sites):
    random = np.random.default_rng(seed)
    pkas, charges = random.uniform(0, 12, sites), random.choice([-1, 1], sites)
    couplings = np.tril(random.uniform(0, 2, (sites, sites)), -1)
    totals = np.zeros(sites + 1)
    for charged in itertools.product((0, 1), repeat=sites):
        q = charges * charged
        totals[q.sum() + (charges < 0).sum()] += 10 ** (q @ pkas - q @ couplings @ q)
    np.testing.assert_allclose(
        macroscopic(pkas, couplings + couplings.T, charges)[0], np.diff(np.log10(totals)), atol=1e-9
    )


@given(st.lists(st.floats(0, 14), max_size=5), st.integers(-4, 4), st.floats(0, 14))
def test_a_measured_step_leaves_a_ladder_whole_and_in_order(pkas, charge, measured):
    ladder = [Constant(at - 2, 0, pka, PREDICTED) for at, pka in enumerate([None, *sorted(pkas, reverse=True)])]
    step = Constant(charge, 0, measured, MEASURED)
    merged = overlay(ladder, [step])
    assert (step in merged) == (-2 <= charge <= len(pkas) - 1)
    assert np.diff([one.charge for one in merged]).tolist() == [1] * (len(merged) - 1)
    assert (np.diff([one.log_k for one in merged[1:]]) <= 0).all()


def test_the_permutation_test():
    errors = np.arange(6.0)
    assert permutation_p_value(errors, errors >= 4) == pytest.approx(1 / 15, abs=0.002)


@pytest.fixture(scope="module")
def noor(db):
    with connect() as connection:
        run = runs.promoted_run(connection, "fc")
        yield connection, run, training_set_of(connection, Predictor(connection, run))


@pytest.mark.parametrize("model", ["rc", "gc", "cc"])
def test_closed_form_leave_one_out_equals_a_refit(noor, model):
    connection, run, training = noor
    compounds = FeatureSource(connection, fingerprints.group_set(connection, run.source_ids), None).design(
        training.compounds
    )
    whole = fit_model(model, {}, training, compounds)
    for unit in (
        np.flatnonzero(whole.in_range)[40],
        np.flatnonzero(whole.in_range)[300],
        np.flatnonzero(~whole.in_range)[5],
    ):
        rest = training.subset(without(np.arange(len(training.dg)), unit))
        design = compounds.combine(training.stoichiometry[[unit]])
        refitted = fit_model(model, {}, rest, compounds).model.predict(design, training.hydrogens[[unit]])
        assert refitted.mean[0] == pytest.approx(whole.held.mean[unit], abs=1e-4)
        assert refitted.extrapolated[0] != whole.in_range[unit]


def test_planted_leaks_stay_with_their_original(noor):
    connection, _, _ = noor
    equations = [
        "pyruvate + NADH = L-lactate + NAD",
        "L-lactate + NAD = pyruvate + NADH",
        "3 pyruvate + 3 NADH = 3 L-lactate + 3 NAD",
        "pyruvate + NADH = D-lactate + NAD",
        "ATP + H2O = ADP + Pi",
        "fumarate + H2O = malate",
    ]
    terms = [parse_equation(text) for text in equations]
    meanings = Resolver(connection).resolve({token for own in terms for _, token in own})
    values = [-25.0, 25.0, -75.0, -25.0, -30.0, -3.5]
    training = build_training_set(
        [Measured(at, resolve_terms(own, meanings), [values[at]], ["test"]) for at, own in enumerate(terms)]
    )
    assert len(training.dg) == 3
    assert training.dg[training.reaction_unit] * training.reaction_scale == pytest.approx(training.reaction_dg)
    for folds in (random_folds(3), family_folds(training)):
        of_reaction = dict(zip(training.reaction_ids, folds[training.reaction_unit], strict=True))
        assert {of_reaction[at] for at in range(4)} == {of_reaction[0]} != {of_reaction[4]}


def test_the_served_posterior_equals_gpflows(noor):
    """The stored gp run, as a GPflow regression on the same features and prior variances, with the rest as noise."""
    import gpflow

    connection, _, _ = noor
    predictor = Predictor(connection, runs.promoted_run(connection, "gp"))
    model, dual = predictor.estimator.model, predictor.arrays["dual"]
    measured = np.flatnonzero(np.diff(model.design_indptr))
    inputs, prior = model.design[measured].T.toarray(), model.prior[measured]
    inverse = np.linalg.inv(model.whitener)
    gram = inverse @ inverse.T
    # The constants and entropies tie the units' errors together, and GPR needs them independent and equal.
    unmixing = np.linalg.inv(np.linalg.cholesky(gram - inputs * prior @ inputs.T))
    reference = gpflow.models.GPR(
        (unmixing @ inputs, unmixing @ gram @ dual[:, None]), gpflow.kernels.Linear(prior), noise_variance=1.0
    )

    asked = np.array([inputs[3] - inputs[40], inputs[100], 2 * inputs[200] + inputs[300]])
    design = Design(sparse.csr_array(asked), model.ids[measured])
    mean, covariance = (array.numpy().squeeze() for array in reference.predict_f(asked, full_cov=True))
    np.testing.assert_allclose(model.covariance(design), covariance, atol=1e-3)
    np.testing.assert_allclose(model.predict(design, np.zeros(3)).sd ** 2, np.diag(covariance), atol=1e-3)
    np.testing.assert_allclose(model.influence(design) @ gram @ dual, mean, atol=1e-3)


@given(seeds)
def test_a_model_too_large_for_its_table_of_features_gives_the_same(seed):
    matrix, targets = problem(seed)
    design = Design(sparse.csr_array(matrix), np.arange(12))
    model, _ = with_error_bars(design, np.zeros(12), np.ones(12), targets, {})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(linear, "_MAX_TABLE_ENTRIES", 0)
        without_table = replace(model).covariance(design)
    np.testing.assert_allclose(without_table, model.covariance(design), atol=1e-9)


@given(seeds)
def test_predicting_without_some_units_equals_a_fit_without_them(seed):
    matrix, targets = problem(seed)
    design = Design(sparse.csr_array(matrix), np.arange(12))
    model, _ = with_error_bars(design, np.zeros(12), np.ones(12), targets, {})
    noise = np.diag(np.linalg.inv(model.whitener.T @ model.whitener)) - matrix**2 @ model.prior
    dual = model.whitener.T @ model.whitener @ targets
    model = replace(model, weights=model.prior * (matrix.T @ dual))
    shortcut = model.predict_without(design.rows(slice(0, 1)), np.zeros(1), dual, [np.arange(3)])

    rest, cross = matrix[3:], matrix[3:] @ (model.prior * matrix[0])
    solved = np.linalg.solve(rest * model.prior @ rest.T + np.diag(noise[3:]), cross)
    assert shortcut.mean[0] == pytest.approx(solved @ targets[3:], abs=1e-6)
    assert shortcut.sd[0] ** 2 == pytest.approx(matrix[0] ** 2 @ model.prior - solved @ cross, abs=1e-6)


def test_the_redox_calibration_equals_gpflows():
    import gpflow

    matrix, targets = problem(1, rows=30)
    fitted = fit_calibration(np.empty((25, 0)), sparse.csr_array(matrix[:25]), targets[:25], bits=0)
    kernel = gpflow.kernels.SquaredExponential(fitted.kernel.variance, fitted.kernel.length_scale)
    data = (matrix[:25], targets[:25, None] - fitted.intercept)
    mean, variance = gpflow.models.GPR(data, kernel, noise_variance=fitted.kernel.noise_variance).predict_y(matrix[25:])
    ours, sd = fitted.predict(np.empty((5, 0)), sparse.csr_array(matrix[25:]))
    np.testing.assert_allclose([ours - fitted.intercept, sd**2], np.hstack([mean, variance]).T, atol=1e-6)


@given(st.lists(st.lists(st.integers(0, 9), max_size=8), max_size=6))
def test_a_memory_gives_each_items_result_however_small_it_is(batches):
    memory = Memory(3)
    for batch in batches:
        assert memory.recall(batch, lambda new: [item**2 for item in new]) == [item**2 for item in batch]


def test_the_likelihood_and_its_slopes_are_those_of_gpflow():
    from gibbsdb.models.gp_hyperparameters import Blocks, Regression, gpflow, packed, tf

    random = np.random.default_rng(0)
    grams = np.array([packed(one @ one.T) for one in random.normal(size=(3, 20, 4))])
    data = np.arange(20.0)[:, None], random.normal(size=(20, 1))
    jitter, results = 1e-5, []
    # GPflow's own model adds the noise, and ours has it in the kernel.
    for model_class, known in ((Regression, 1 + jitter), (gpflow.models.GPR, 1)):
        kernel = Blocks(known * np.eye(20), grams, np.array([0.3, -1, 2]))
        with tf.GradientTape() as tape:
            value = model_class(data, kernel, noise_variance=jitter).log_marginal_likelihood()
        results.append(np.append(value, tape.gradient(value, kernel.trainable_variables)))
    np.testing.assert_allclose(*results, rtol=1e-8)


def test_the_shipped_weights_are_those_of_the_shipped_energies():
    for fitted, shipped in zip(fit_prior(), pm7_prior(), strict=True):
        np.testing.assert_allclose(fitted, shipped, rtol=0, atol=1e-3)  # far below the energies' noise of 10 kJ/mol
