"""A float net as a full-int8 TFLite file."""

import contextlib
import io
import warnings

import keras
import numpy as np
import tensorflow as tf


def quantise(net: keras.Model, windows: np.ndarray) -> bytes:
    pixels = windows / np.float32(255)
    pixels.flat[:2] = 0, 1  # pins the input's scale
    window = keras.Input(windows.shape[1:], batch_size=1)
    x, layers = window, _with_rounded_weights(net, pixels).layers[1:]
    for layer in layers:
        x = _over_pairs(layer, x) if _gains_by_pairs(layer) else layer(x)
    converter = tf.lite.TFLiteConverter.from_keras_model(keras.Model(window, x))
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([one[None]] for one in pixels)
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    # Keras lists each tensor that it saves, and the converter warns of what calibration provides.
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        return converter.convert()


def _gains_by_pairs(layer: keras.Layer) -> bool:
    """The int8 kernels take eight channels at a time, and idle on a window's few planes."""
    return (
        isinstance(layer, keras.layers.Conv2D)
        and (layer.kernel_size, layer.strides) == ((4, 4), (2, 2))
        and not any(side % 2 for side in layer.input.shape[1:3])
    )


def _over_pairs(stem: keras.layers.Conv2D, x: keras.KerasTensor) -> keras.KerasTensor:
    """The same convolution in half the time: each pair of pixels counts as one."""
    _, rows, columns, planes = x.shape
    flat = keras.ops.reshape(x, (1, rows, columns * planes))  # whole rows are padded far faster
    padded = keras.ops.pad(flat, ((0, 0), (1, 1), (planes, planes)))
    paired = keras.layers.Conv2D(stem.filters, (4, 2), (2, 1), use_bias=False, name=stem.name)
    x = paired(keras.ops.reshape(padded, (1, rows + 2, columns // 2 + 1, 2 * planes)))
    paired.kernel.assign(keras.ops.reshape(stem.kernel, paired.kernel.shape))
    return x


def _with_rounded_weights(net: keras.Model, pixels: np.ndarray) -> keras.Model:
    """A copy on int8's grid. Rounding shifts each channel's mean, and its bias takes that back."""
    copy = keras.models.clone_model(net)
    copy.set_weights(net.get_weights())
    layers, x = copy.layers[1:], pixels
    for layer, following in zip(layers, [*layers[1:], None], strict=True):
        if isinstance(layer, keras.layers.Conv2D | keras.layers.Dense):
            kernel = layer.kernel.numpy()
            step = np.abs(kernel).reshape(-1, kernel.shape[-1]).max(axis=0).clip(1e-12) / 127
            error = np.round(kernel / step) * step - kernel
            layer.kernel.assign_add(error)
            usual = np.reshape(x, (-1, kernel.shape[-2])).mean(axis=0)
            shift = (usual @ error).reshape(-1, kernel.shape[-1]).sum(axis=0)
            if isinstance(following, keras.layers.BatchNormalization):
                following.moving_mean.assign_add(shift)
            else:
                layer.bias.assign_sub(shift)
        x = layer(x)
    return copy
