"""Ways to show a close-up anew each time. None depends on the label, or it would give that away."""

import math
import random

import cv2
import numpy as np

from convert.data.still import Subject
from convert.training.guesses import jittered
from edge.vision.box import Box

CUT_OFF, EXPOSED = 0.3, 0.5
"""The shares of renderings that lose their legs, and that get a real camera's full contrast."""
PHOTO_SPREAD = 1.6
"""Real people are few, so their framing varies so many times more."""
SOFTENED = 0.25
"""So often it is blurred, or sharpness would tell a photo from a video."""
STILLED = 0.3
"""So often the motion is faded or gone, so that the grey picture must tell what the hands do."""


class Variations:
    def __init__(self, shape: tuple[int, ...], rng: random.Random) -> None:
        self._rng = rng
        self._last_real: np.ndarray = np.zeros(shape, np.uint8)

    def framing(self, subject: Subject) -> tuple[Box, np.ndarray]:
        """A box to read, and a matrix that tilts, stretches or mirrors it about its centre."""
        rng, box = self._rng, subject.box
        upright = subject.rendered and subject.labels.get("posture") == "standing"
        if upright and rng.random() < CUT_OFF:
            left, top, right, _ = box.edges
            box = Box.between(left, top, right, top + box.height * rng.uniform(0.62, 0.9))
        spread = 1 if subject.rendered else PHOTO_SPREAD
        tilt = math.radians(rng.gauss(0, 5 * spread))
        stretch = rng.choice((1, -1)) * math.exp(rng.gauss(0, 0.05 * spread))
        cos, sin = math.cos(tilt), math.sin(tilt)
        turn = np.array([[stretch * cos, -stretch * sin, 0], [sin, cos, 0], [0, 0, 1]])
        return jittered(box, 0.025 * spread, 0.07 * spread, rng), turn

    def looks(self, window: np.ndarray, rendered: bool) -> np.ndarray:
        """Of a window whose first plane is grey, and whose others are motion."""
        rng = self._rng
        if not rendered:
            window, self._last_real = self._disguised(window), window
        elif rng.random() < EXPOSED:
            grey = window[..., 0].copy()
            window[..., 0] = cv2.normalize(grey, grey, 1, 255, cv2.NORM_MINMAX)
        if rng.random() < SOFTENED:
            window = cv2.GaussianBlur(window, (5, 5), rng.uniform(0.5, 1.1)).reshape(window.shape)
        if rng.random() < STILLED:
            window[..., 1:] = window[..., 1:] * np.float32(max(rng.uniform(-0.5, 0.7), 0))
        return window

    def _disguised(self, window: np.ndarray) -> np.ndarray:
        """Veiled and patched with the last real window, so that a photo is hard to know again."""
        rng, other, (rows, columns, _) = self._rng, self._last_real, window.shape
        veil = max(rng.uniform(-0.15, 0.3), 0)
        window = cv2.addWeighted(window, 1 - veil, other, veil, 0).reshape(window.shape)
        if rng.random() < 0.5:
            width, height = (rng.uniform(0.15, 0.4) * rows for _ in range(2))
            patch = Box(rng.uniform(0, columns), rng.uniform(0, rows), width, height).region()
            window[patch] = other[patch]
        return window
