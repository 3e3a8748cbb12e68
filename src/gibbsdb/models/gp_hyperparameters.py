"""The variances of the gp model, by maximum marginal likelihood in GPflow."""

import numpy as np
from scipy.spatial import distance

import gibbsdb.models.tensorflow_setup  # noqa: F401
from gibbsdb.models.gram import whiten

# isort: split
import gpflow
import tensorflow as tf

_ITERATIONS = 60
_JITTER = 1e-3


class _Blocks(gpflow.kernels.Kernel):
    """k = known + Σ_b exp(θ_b) G_b over precomputed Gram matrices [blocks, n, n]. The inputs are only row numbers."""

    def __init__(self, known: np.ndarray, grams: np.ndarray, log_variances: np.ndarray) -> None:
        super().__init__()
        self.known = tf.constant(known)
        self.grams = tf.constant(grams.reshape(len(grams), -1))
        self.log_variances = gpflow.Parameter(log_variances)

    def K(self, X: tf.Tensor, X2: tf.Tensor | None = None) -> tf.Tensor:
        return self.known + tf.reshape(tf.exp(self.log_variances)[None] @ self.grams, [X.shape[0], X.shape[0]])

    def K_diag(self, X: tf.Tensor) -> tf.Tensor:
        return tf.linalg.diag_part(self.K(X))


class _Regression(gpflow.models.GPR):
    """With ∂L/∂K = ½(ααᵀ − K⁻¹) given outright, which is thrice as fast as differentiating a Cholesky factor."""

    def log_marginal_likelihood(self) -> tf.Tensor:
        inputs, targets = self.data
        covariance = self.kernel(inputs)
        whitener = whiten(covariance.numpy())
        precision = whitener.T @ whitener
        dual = precision @ targets.numpy()
        value = np.log(whitener.diagonal()).sum() - 0.5 * np.vdot(dual, targets) - 0.5 * len(dual) * np.log(2 * np.pi)
        linear = tf.reduce_sum(covariance * (0.5 * (dual @ dual.T - precision)))
        return value + (linear - tf.stop_gradient(linear))


def fit_variances(
    known: np.ndarray, grams: np.ndarray, targets: np.ndarray, expected: np.ndarray, spread: np.ndarray
) -> np.ndarray:
    """One variance for each Gram matrix, under log-normal priors with these medians and log-scale spreads."""
    centre = np.log(expected)
    kernel = _Blocks(known + _JITTER * np.eye(len(known)), grams, centre)
    model = _Regression((np.arange(len(targets), dtype=float)[:, None], targets[:, None]), kernel)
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
