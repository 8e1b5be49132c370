"""The training loop, which carries on where it was stopped."""

import shutil
from collections.abc import Callable
from pathlib import Path

import keras
import tensorflow as tf
from tqdm import tqdm

from convert.training.examples import Examples, batch
from edge.inference.manifest import View

BATCH = 128
SAVE_EVERY = 500
Loss = Callable[[tf.Tensor, tf.Tensor], tf.Tensor]


def _relit(windows: tf.Tensor, view: View) -> tf.Tensor:
    """Another exposure for each grey plane. Black, outside the frame, stays black."""
    grey = tf.constant([float("grey" in plane) for plane in view.planes])
    contrast, lift = tf.unstack(tf.random.normal((2, BATCH, 1, 1, 1)))
    mean = tf.reduce_mean(windows, axis=(1, 2), keepdims=True)
    change = (windows - mean) * (tf.exp(0.2 + 0.25 * contrast) - 1) + 0.07 * lift
    return tf.clip_by_value(windows + change * grey * tf.sign(windows), 0, 1)


def fit(
    net: keras.Model,
    view: View,
    loss: Loss,
    examples: Examples,
    steps: int,
    rate: float,
    progress: Path,
) -> None:
    """Train in place. `progress` is a folder that holds the state until the last step."""
    warm_up = steps // 30
    schedule = keras.optimizers.schedules.CosineDecay(
        rate / 20, steps - warm_up, alpha=0.003, warmup_target=rate, warmup_steps=warm_up
    )
    optimizer = keras.optimizers.AdamW(schedule, weight_decay=0.05, global_clipnorm=5.0)
    optimizer.exclude_from_weight_decay(var_names=["bias", "beta", "gamma"])
    optimizer.build(net.trainable_variables)
    state = tf.train.Checkpoint(variables=[v.value for v in (*net.weights, *optimizer.variables)])
    saver = tf.train.CheckpointManager(state, str(progress), max_to_keep=1)
    saver.restore_or_initialize()

    @tf.function
    def step(windows: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
        pixels = _relit(tf.cast(windows, tf.float32) / 255, view)
        with tf.GradientTape() as tape:
            cost = loss(targets, net(pixels, training=True))
        optimizer.apply(tape.gradient(cost, net.trainable_variables), net.trainable_variables)
        return cost

    done, recent = int(optimizer.iterations.numpy()), 0.0
    with tqdm(range(done, steps), progress.name, steps, initial=done, mininterval=2) as bar:
        for number in bar:
            cost = float(step(*batch(examples, BATCH)))
            recent += (cost - recent) / min(number - done + 1, 200)
            bar.set_postfix(loss=f"{recent:.4f}", refresh=False)
            if number % SAVE_EVERY == SAVE_EVERY - 1:
                saver.save()
    shutil.rmtree(progress, ignore_errors=True)
