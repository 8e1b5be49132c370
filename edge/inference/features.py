"""A net's input, cut from the scene. Training and the box both come through here."""

import cv2
import numpy as np

from edge.inference.manifest import Source, View
from edge.vision.box import Box
from edge.vision.scene import Scene

SOURCES: tuple[Source, ...] = ("grey", "bdi", "mhi", "speed")
FULL_SPEED = 4.0
"""Body heights a second that make the speed plane white."""


class Reader:
    def __init__(self, view: View) -> None:
        self._view = view
        self._mix = np.array([[plane.get(name, 0.0) for name in SOURCES] for plane in view.planes])
        self._speed_weights = self._mix[:, -1].copy()
        self._plain = np.array_equal(self._mix, np.eye(3, 4))
        self.shape = (view.size[1], view.size[0], len(view.planes))

    def read(self, scene: Scene, box: Box, speed: float = 0.0) -> np.ndarray:
        view = self._view
        y = box.y + (view.centre - 0.5) * box.height
        window = scene.window(box.x, y, view.span * box.size / view.size[1], view.size)
        if self._plain:
            return window
        # The root spreads out the low speeds, where standing and strolling part.
        self._mix[:, -1] = self._speed_weights * (255 * min(speed / FULL_SPEED, 1) ** 0.5)
        return cv2.transform(window, self._mix).reshape(self.shape)
