"""The variances of the gp model, by maximum marginal likelihood in GPflow."""

import numpy as np

import gibbsdb.models.tensorflow_setup  # noqa: F401

# isort: split
import gpflow
import tensorflow as tf

_ITERATIONS = 60


class _Blocks(gpflow.kernels.Kernel):
    """k = Σ_b exp(θ_b) G_b over precomputed Gram matrices [blocks, n, n]. The inputs are only row numbers."""

    def __init__(self, grams: np.ndarray, log_variances: np.ndarray) -> None:
        super().__init__()
        self.grams = tf.constant(grams.reshape(len(grams), -1))
        self.log_variances = gpflow.Parameter(log_variances)

    def K(self, X: tf.Tensor, X2: tf.Tensor | None = None) -> tf.Tensor:
        return tf.reshape(tf.exp(self.log_variances)[None] @ self.grams, [X.shape[0], X.shape[0]])

    def K_diag(self, X: tf.Tensor) -> tf.Tensor:
        return tf.linalg.diag_part(self.K(X))


def fit_variances(
    grams: np.ndarray, targets: np.ndarray, expected: np.ndarray, spread: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """One variance for each Gram matrix, under log-normal priors with these medians and log-scale spreads."""
    centre = np.log(expected)
    kernel = _Blocks(grams, np.log(start))
    model = gpflow.models.GPR(
        (np.arange(len(targets), dtype=float)[:, None], targets[:, None]), kernel, noise_variance=1e-3
    )
    gpflow.set_trainable(model.likelihood, False)  # noise is among the blocks

    def loss() -> tf.Tensor:
        return model.training_loss() + 0.5 * tf.reduce_sum(((kernel.log_variances - centre) / spread) ** 2)

    gpflow.optimizers.Scipy().minimize(
        loss,
        model.trainable_variables,
        bounds=[(value - 10, value + 8) for value in centre],
        options={"maxiter": _ITERATIONS, "ftol": 1e-6},
        tf_fun_args={"autograph": False},
    )
    return np.exp(kernel.log_variances.numpy())
