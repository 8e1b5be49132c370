"""A net's input, cut from the scene. Training and the box both come through here."""

import cv2
import numpy as np

from edge.inference.manifest import MomentsView, View
from edge.inference.moments import FULL_SPEED, MomentReader
from edge.vision.box import Box
from edge.vision.scene import PLANES, Scene


class WindowReader:
    def __init__(self, view: View) -> None:
        self._view = view
        self.shape: tuple[int, ...] = (view.size[1], view.size[0], len(view.planes))
        self._cut = [name for name in PLANES if any(name in plane for plane in view.planes)]
        order = [*self._cut, "speed"]
        self._sums = [
            [(order.index(name), weight) for name, weight in plane.items()] for plane in view.planes
        ]
        self._reads_speed = view.reads_speed
        self._speed = np.zeros(self.shape[:2], np.uint8)

    def read(self, scene: Scene, box: Box, speed: float = 0.0) -> np.ndarray:
        view = self._view
        y, step = box.y + (view.centre - 0.5) * box.height, view.span * box.size / view.size[1]
        if self._reads_speed:
            # The root spreads out the low speeds, where standing and strolling part.
            self._speed.fill(int(255 * min(speed / FULL_SPEED, 1) ** 0.5))
        sources = [*scene.window(box.x, y, step, view.size, self._cut), self._speed]
        planes = []
        for (first, weight), *others in self._sums:
            plane = sources[first]
            for other, share in others:
                plane, weight = cv2.addWeighted(plane, weight, sources[other], share, 0), 1
            planes.append(plane if weight == 1 else cv2.convertScaleAbs(plane, alpha=weight))
        return cv2.merge(planes).reshape(self.shape)

    def mirrored(self, window: np.ndarray) -> np.ndarray:
        return cv2.flip(window, 1).reshape(self.shape)


def reader_for(view: View | MomentsView) -> WindowReader | MomentReader:
    return WindowReader(view) if isinstance(view, View) else MomentReader(view)
