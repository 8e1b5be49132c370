"""Muon (Jordan et al. 2024) for convolutions, which Keras's own Muon leaves to AdamW."""

import keras
import tensorflow as tf

MOMENTUM = 0.95
QUINTIC, ROUNDS = (3.4445, -4.775, 2.0315), 5
"""Applied so often, the polynomial takes every singular value near to 1."""
ADAM_STEP = 0.2
"""The root mean square of AdamW's usual step, so that one rate serves both."""


def orthogonalised(matrix: tf.Tensor) -> tf.Tensor:
    """Nearly U V', of the matrix U S V'."""
    x, (a, b, c) = matrix / (tf.norm(matrix) + 1e-12), QUINTIC
    for _ in range(ROUNDS):
        gram = tf.matmul(x, x, transpose_a=True)
        x = a * x + x @ (b * gram + c * gram @ gram)
    return x


class Muon(keras.optimizers.AdamW):
    """A convolution moves as far along its weak directions as along its strong ones."""

    def update_step(self, gradient: tf.Tensor, variable: tf.Variable, rate: tf.Tensor) -> None:
        if len(variable.shape) < 4 or variable.shape[0] == 1:
            super().update_step(gradient, variable, rate)
            return
        drift = self._momentums[self._get_variable_index(variable)]
        self.assign(drift, MOMENTUM * drift + gradient)
        step = orthogonalised(tf.reshape(gradient + MOMENTUM * drift, (-1, variable.shape[-1])))
        step *= rate * ADAM_STEP * max(step.shape) ** 0.5
        self.assign_sub(variable, tf.reshape(step, variable.shape))
