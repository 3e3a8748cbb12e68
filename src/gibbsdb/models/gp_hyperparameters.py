"""The variances of the gp model, by maximum marginal likelihood in GPflow."""

import numpy as np
from scipy import linalg
from scipy.linalg import lapack
from scipy.spatial import distance

import gibbsdb.models.tensorflow_setup  # noqa: F401
from gibbsdb.models.gram import cholesky

# isort: split
import gpflow
import tensorflow as tf

_ITERATIONS = 60
_JITTER = 1e-3


def packed(symmetric: np.ndarray) -> np.ndarray:
    """One triangle, as LAPACK packs it. Reading the Gram matrices takes most of a step, and this halves them."""
    triangle, _ = lapack.dtrttp(symmetric.T, uplo="L")
    return triangle


class Blocks(gpflow.kernels.Kernel):
    """k = known + Σ_b exp(θ_b) G_b over packed Gram matrices [blocks, n(n+1)/2]. The inputs are only row numbers."""

    def __init__(self, known: np.ndarray, grams: np.ndarray, log_variances: np.ndarray) -> None:
        super().__init__()
        self.known, self.grams = packed(known), grams
        self.log_variances = gpflow.Parameter(log_variances)

    def K(self, X: tf.Tensor, X2: tf.Tensor | None = None) -> tf.Tensor:
        places, _ = lapack.dtpttr(X.shape[0], np.arange(len(self.known), dtype=float), uplo="L")
        triangle = self.known + tf.linalg.matvec(self.grams, tf.exp(self.log_variances), transpose_a=True)
        return tf.gather(triangle, np.maximum(places, places.T).astype(int))

    def K_diag(self, X: tf.Tensor) -> tf.Tensor:
        return tf.linalg.diag_part(self.K(X))


class Regression(gpflow.models.GPR):
    """With ∂L/∂K = ½(ααᵀ − K⁻¹) given outright, which is far faster than differentiating a Cholesky factor."""

    def log_marginal_likelihood(self) -> tf.Tensor:
        kernel, targets = self.kernel, self.data[1].numpy().ravel()
        variances = tf.exp(kernel.log_variances)
        covariance, _ = lapack.dtpttr(len(targets), kernel.known + variances.numpy() @ kernel.grams, uplo="L")
        factor = cholesky(covariance)
        dual = linalg.cho_solve((factor, True), targets, check_finite=False)
        value = -np.log(factor.diagonal()).sum() - 0.5 * dual @ targets - 0.5 * len(dual) * np.log(2 * np.pi)

        precision, _ = lapack.dpotri(factor, lower=True, overwrite_c=True)
        slopes = np.outer(dual, dual) - precision.T
        slopes[np.diag_indices(len(dual))] /= 2  # each entry of a triangle stands for two, but for these
        linear = tf.reduce_sum(variances * (kernel.grams @ packed(slopes)))
        return value + (linear - tf.stop_gradient(linear))


def fit_variances(
    known: np.ndarray, grams: np.ndarray, targets: np.ndarray, expected: np.ndarray, spread: np.ndarray
) -> np.ndarray:
    """One variance for each packed Gram matrix, under log-normal priors with these medians and log-scale spreads."""
    centre = np.log(expected)
    kernel = Blocks(known + _JITTER * np.eye(len(known)), grams, centre)
    model = Regression((np.arange(len(targets), dtype=float)[:, None], targets[:, None]), kernel)
    gpflow.set_trainable(model.likelihood, False)  # the noise is in the kernel

    def loss() -> tf.Tensor:
        return model.training_loss() + 0.5 * tf.reduce_sum(((kernel.log_variances - centre) / spread) ** 2)

    gpflow.optimizers.Scipy().minimize(
        loss,
        model.trainable_variables,
        bounds=[(value - 10, value + 8) for value in centre],
        options={"maxiter": _ITERATIONS, "ftol": 1e-6},
        compile=False,  # the likelihood calls NumPy
    )
    return np.exp(kernel.log_variances.numpy())


def fit_squared_exponential(inputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Variance, length scale and noise variance. The search starts at the median distance between the inputs."""
    scale = targets.std() or 1.0
    length = float(np.median(distance.pdist(inputs))) or 1.0
    kernel = gpflow.kernels.SquaredExponential(variance=0.5, lengthscales=length)
    model = gpflow.models.GPR((inputs.astype(float), targets[:, None] / scale), kernel, noise_variance=0.5)
    gpflow.optimizers.Scipy().minimize(
        model.training_loss,
        model.trainable_variables,
        bounds=[(length / 10, length * 10), (-7, 10), (-3, 2)],  # on the softplus scale
        options={"maxiter": _ITERATIONS},
        compile=False,  # tracing takes longer than the fit
    )
    return np.array([kernel.variance * scale**2, kernel.lengthscales + 0, model.likelihood.variance * scale**2])
