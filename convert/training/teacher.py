"""DINOv2-small, which has seen far more real people than we hold. It teaches, and never ships."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tqdm import trange

MODEL, REVISION = "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056"
PATCH, WIDTH, HEADS, BLOCKS, TRAINED_GRID = 14, 384, 6, 12, 37
MEAN, DEVIATION = (123.7, 116.3, 103.5), (58.4, 57.1, 57.4)
BATCH = 8


class Teacher:
    """Its forward pass in TensorFlow, which spares the toolchain a second framework."""

    def __init__(self) -> None:
        self._weights = load_file(hf_hub_download(MODEL, "model.safetensors", revision=REVISION))

    def describe(self, pictures: Sequence[np.ndarray]) -> np.ndarray:
        """For grey pictures of one size in whole patches, a vector for each patch."""
        forward = tf.function(self._forward)
        starts = trange(0, len(pictures), BATCH, desc="teacher", mininterval=2)
        return np.concatenate([forward(np.stack(pictures[n : n + BATCH])) for n in starts])

    def _forward(self, pictures: tf.Tensor) -> tf.Tensor:
        weights = self._weights
        pixels = (tf.cast(pictures, tf.float32)[..., None] - MEAN) / DEVIATION
        kernel, bias = self._layer("embeddings.patch_embeddings.projection")
        patches = tf.nn.conv2d(pixels, kernel.transpose(2, 3, 1, 0), PATCH, "VALID") + bias
        places = weights["embeddings.position_embeddings"][0]
        grid = places[1:].reshape(TRAINED_GRID, TRAINED_GRID, WIDTH)
        patches += tf.image.resize(grid, patches.shape[1:3], "bicubic")
        summary = (weights["embeddings.cls_token"] + places[0]).repeat(len(pictures), axis=0)
        x = tf.concat([summary, tf.reshape(patches, (len(pictures), -1, WIDTH))], axis=1)
        for block in (f"encoder.layer.{number}" for number in range(BLOCKS)):
            heard = self._attend(self._normal(x, f"{block}.norm1"), f"{block}.attention")
            x += heard * weights[f"{block}.layer_scale1.lambda1"]
            hidden = tf.nn.gelu(self._dense(self._normal(x, f"{block}.norm2"), f"{block}.mlp.fc1"))
            x += self._dense(hidden, f"{block}.mlp.fc2") * weights[f"{block}.layer_scale2.lambda1"]
        return tf.reshape(self._normal(x, "layernorm")[:, 1:], patches.shape)

    def _attend(self, x: tf.Tensor, name: str) -> tf.Tensor:
        query, key, value = (
            tf.reshape(self._dense(x, f"{name}.attention.{part}"), (*x.shape[:2], HEADS, -1))
            for part in ("query", "key", "value")
        )
        heed = tf.nn.softmax(tf.einsum("bqhd,bkhd->bhqk", query, key) / (WIDTH / HEADS) ** 0.5)
        heard = tf.einsum("bhqk,bkhd->bqhd", heed, value)
        return self._dense(tf.reshape(heard, x.shape), f"{name}.output.dense")

    def _dense(self, x: tf.Tensor, name: str) -> tf.Tensor:
        weight, bias = self._layer(name)
        return x @ weight.T + bias

    def _normal(self, x: tf.Tensor, name: str) -> tf.Tensor:
        gain, bias = self._layer(name)
        mean, variance = tf.nn.moments(x, -1, keepdims=True)
        return (x - mean) * tf.math.rsqrt(variance + 1e-6) * gain + bias

    def _layer(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
