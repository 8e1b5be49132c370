"""The nets' shape and what they are trained to minimise."""

from collections.abc import Callable

import keras
import numpy as np
import tensorflow as tf

from edge.inference.features import reader_for
from edge.inference.manifest import MomentsView, View

Convolutions = tuple[tuple[int, int, int], ...]
"""Filters, kernel size and stride."""
WIDE: Convolutions = ((16, 4, 2), (32, 3, 2), (32, 3, 1), (64, 3, 2), (64, 3, 1), (96, 3, 2))
SLIM: Convolutions = ((16, 4, 2), (24, 3, 2), (48, 3, 2), (48, 3, 1), (64, 3, 2))
DEEP: Convolutions = (*WIDE[:3], (64, 3, 2), *[(64, 3, 1)] * 3, (96, 3, 2), (96, 3, 1))
LARGE = 96
"""A window with so many rows gets the deep net, and is pooled: place counts for little in it."""
HINT_CELL = 8
"""Hints are drawn from the last layer whose cells are so many pixels of the window."""
Loss = Callable[[tf.Tensor, tf.Tensor], tf.Tensor]


def build(view: View | MomentsView, outputs: int, shape: Convolutions = ()) -> keras.Model:
    """A CNN for a window, or an MLP for moments."""
    window = x = keras.Input(reader_for(view).shape)
    if isinstance(view, MomentsView):
        x = keras.layers.Dense(192, activation="relu")(keras.layers.Rescaling(8, -4)(x))
    else:
        large = view.size[1] >= LARGE
        for filters, kernel, stride in shape or (
            DEEP if large else WIDE if view.close_up else SLIM
        ):
            x = keras.layers.Conv2D(filters, kernel, stride, "same", use_bias=False)(x)
            x = keras.layers.ReLU()(keras.layers.BatchNormalization(momentum=0.95)(x))
        if large:
            x = keras.layers.GlobalAveragePooling2D()(x)
    x = keras.layers.Dense(128, activation="relu")(keras.layers.Flatten()(x))
    return keras.Model(window, keras.layers.Dense(outputs)(x))


def predict(net: keras.Model, windows: np.ndarray) -> np.ndarray:
    return net.predict(windows / np.float32(255), 250, verbose=0)


def with_fixed_statistics(net: keras.Model) -> keras.Model:
    """One site's batches must not shift the normalisation that all other views rely on."""
    for layer in net.layers:
        layer.trainable = not isinstance(layer, keras.layers.BatchNormalization)
    return net


def with_outputs(net: keras.Model, outputs: int, keep: int) -> keras.Model:
    """The same net with another last layer, whose first `keep` outputs are as before."""
    old, new = (
        net.layers[-1],
        keras.layers.Dense(outputs, kernel_initializer="zeros", name="labels"),
    )
    wider = keras.Model(net.input, new(old.input))
    weights = new.get_weights()
    for fresh, learnt in zip(weights, old.get_weights(), strict=True):
        fresh[..., :keep] = learnt[..., :keep]
    new.set_weights(weights)
    return wider


def with_hints(net: keras.Model, maps: int) -> keras.Model:
    """The same net, for training: so many maps follow its logits."""
    rows = net.input.shape[1] // HINT_CELL
    source = [layer.output for layer in net.layers if layer.output.shape[1:-2] == (rows,)][-1]
    drawn = keras.layers.Flatten()(keras.layers.Conv2D(maps, 1, kernel_initializer="zeros")(source))
    return keras.Model(net.input, keras.layers.Concatenate()([net.output, drawn]))


def verifier_loss(targets: tf.Tensor, outputs: tf.Tensor) -> tf.Tensor:
    scoring = tf.nn.sigmoid_cross_entropy_with_logits(targets[:, 0], outputs[:, 0])
    placing = tf.reduce_sum(tf.sqrt((targets[:, 1:5] - outputs[:, 1:]) ** 2 + 0.04) - 0.2, axis=1)
    return tf.reduce_mean(scoring * targets[:, 5] + 0.2 * placing * targets[:, 6])


def level_loss(targets: tf.Tensor, outputs: tf.Tensor) -> tf.Tensor:
    """Any of the marked labels is right. A little doubt keeps the logits in int8's range."""
    log_chances = tf.nn.log_softmax(outputs)
    right = tf.reduce_logsumexp(log_chances - 1e4 * (1 - targets), axis=1)
    return -tf.reduce_mean(0.98 * right + 0.02 * tf.reduce_mean(log_chances, axis=1))


def hinted_loss(labels: int, weights: np.ndarray) -> Loss:
    """For `with_hints`, given each map's weight."""

    def loss(targets: tf.Tensor, outputs: tf.Tensor) -> tf.Tensor:
        wanted, drawn = targets[:, labels:], outputs[:, labels:]
        errors = tf.where(tf.math.is_nan(wanted), drawn, wanted) - drawn
        by_map = tf.reduce_mean(tf.reshape(errors**2, (-1, len(weights))), axis=0)
        labelling = level_loss(targets[:, :labels], outputs[:, :labels])
        return labelling + tf.reduce_sum(by_map * weights)

    return loss
