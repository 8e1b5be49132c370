"""The training loop, which carries on where it was stopped."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import keras
import numpy as np
import tensorflow as tf
from tqdm import tqdm

from convert.training.examples import Examples
from convert.training.muon import Muon
from convert.training.networks import Loss
from edge.inference.manifest import View

BATCH = 128
SAVE_EVERY = 500


def _relight(windows: np.ndarray, view: View, rng: np.random.Generator) -> None:
    """Another exposure for each grey plane. Black, outside the frame, stays black."""
    for number in (n for n, plane in enumerate(view.planes) if "grey" in plane):
        means = windows[:, ::4, ::4, number].mean(axis=(1, 2))[:, None]
        contrast, lift = rng.normal(size=(2, *means.shape))
        curves = (np.arange(256) - means) * np.exp(0.15 + 0.25 * contrast) + means + 18 * lift
        curves[:, 0] = 0
        for window, curve in zip(windows, curves.clip(0, 255).astype(np.uint8), strict=True):
            window[..., number] = cv2.LUT(cv2.extractChannel(window, number), curve)


def _coarsen(windows: np.ndarray, view: View, rng: np.random.Generator) -> None:
    """For a wide frame, the box makes the BDI and the MHI at a fraction of the grey's size."""
    masks = [n for n, plane in enumerate(view.planes) if "grey" not in plane]
    for window in windows[: len(windows) // 4]:
        scale = rng.uniform(0.28, 0.7)
        small = cv2.resize(window, None, fx=scale, fy=scale)
        window[..., masks] = cv2.resize(small, view.size).reshape(window.shape)[..., masks]


def _varied_batch(examples: Examples, size: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    windows, targets = examples.batch(size)
    if isinstance(examples.view, View):
        rng = np.random.default_rng(seed)
        _relight(windows, examples.view, rng)
        _coarsen(windows, examples.view, rng)
    return windows, targets


class _Fused(keras.layers.Wrapper):
    """A normalisation in training, by TensorFlow's fused kernel: a third less for each step."""

    def call(self, x: tf.Tensor) -> tf.Tensor:
        layer = self.layer
        gamma, beta, *moving = (weight.value for weight in layer.weights)
        x, *statistics = tf.compat.v1.nn.fused_batch_norm(x, gamma, beta, epsilon=layer.epsilon)
        for average, statistic in zip(moving, statistics, strict=True):
            average.assign_add((statistic - average) * (1 - layer.momentum))
        return x

    def compute_output_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        return shape


def _in_training(layer: keras.Layer) -> keras.Layer:
    learns = isinstance(layer, keras.layers.BatchNormalization) and layer.trainable
    return _Fused(layer) if learns else layer


def fit(
    net: keras.Model,
    loss: Loss,
    examples: Examples,
    steps: int,
    rate: float,
    progress: Path,
    batch: int = BATCH,
) -> None:
    """Train in place. `progress` is a folder that holds the state until the last step."""
    warm_up = steps // 30
    schedule = keras.optimizers.schedules.CosineDecay(
        rate / 20, steps - warm_up, alpha=0.003, warmup_target=rate, warmup_steps=warm_up
    )
    optimizer = Muon(schedule, weight_decay=0.05, global_clipnorm=5.0)
    optimizer.exclude_from_weight_decay(var_names=["bias", "beta", "gamma"])
    optimizer.build(net.trainable_variables)
    state = tf.train.Checkpoint(variables=[v.value for v in (*net.weights, *optimizer.variables)])
    saver = tf.train.CheckpointManager(state, str(progress), max_to_keep=1)
    saver.restore_or_initialize()

    learner = keras.models.clone_model(net, clone_function=_in_training)

    @tf.function
    def step(windows: tf.Tensor, targets: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        pixels = tf.cast(windows, tf.float32) * (1 / 255)
        with tf.GradientTape() as tape:
            outputs = learner(pixels)
            cost = loss(targets, outputs)
        optimizer.apply(tape.gradient(cost, net.trainable_variables), net.trainable_variables)
        return cost, outputs

    done, recent = int(optimizer.iterations.numpy()), 0.0
    upcoming = _varied_batch(examples, batch, done)
    with (
        ThreadPoolExecutor(1) as worker,
        tqdm(range(done, steps), progress.name, steps, initial=done, mininterval=2) as bar,
    ):
        for number in bar:
            running = worker.submit(step, *upcoming)
            upcoming = _varied_batch(examples, batch, number + 1)
            cost, outputs = running.result()
            examples.review(outputs.numpy())
            recent += (float(cost) - recent) / min(number - done + 1, 200)
            bar.set_postfix(loss=f"{recent:.4f}", refresh=False)
            if number % SAVE_EVERY == SAVE_EVERY - 1:
                saver.save()
    shutil.rmtree(progress, ignore_errors=True)
