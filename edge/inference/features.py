"""A net's input, cut from the scene. Training and the box both come through here."""

from collections.abc import Iterable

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
        order = [*self._cut, "speed", "taken"]
        self._sums = [
            [(order.index(name), weight) for name, weight in plane.items()] for plane in view.planes
        ]
        self._reads_speed = view.reads("speed")
        self._speed, self._blank = np.zeros((2, *self.shape[:2]), np.uint8)

    def place(self, box: Box) -> tuple[float, float, float]:
        """The window's centre, and the scene pixels to one of its own."""
        view = self._view
        return box.x, box.y + (view.centre - 0.5) * box.height, view.span * box.size / view.size[1]

    def read(
        self, scene: Scene, box: Box, speed: float = 0.0, taken: Iterable[Box] = ()
    ) -> np.ndarray:
        if self._reads_speed:
            # The root spreads out the low speeds, where standing and strolling part.
            self._speed.fill(int(255 * min(speed / FULL_SPEED, 1) ** 0.5))
        place = self.place(box)
        cut = scene.window(*place, self._view.size, self._cut)
        sources = [*cut, self._speed, self._marked(taken, *place)]
        planes = []
        for (first, weight), *others in self._sums:
            plane = sources[first]
            for other, share in others:
                plane, weight = cv2.addWeighted(plane, weight, sources[other], share, 0), 1
            planes.append(plane if weight == 1 else cv2.convertScaleAbs(plane, alpha=weight))
        return cv2.merge(planes).reshape(self.shape)

    def _marked(self, boxes: Iterable[Box], x: float, y: float, step: float) -> np.ndarray:
        """A bar down the middle of each box, so that neighbours' marks stay apart."""
        columns, rows = self._view.size
        plane: np.ndarray = self._blank
        for box in boxes:
            across, reach = (box.x - x) / step + columns / 2, box.width / step / 4
            if -reach < across < columns + reach:
                down, drop = (box.y - y) / step + rows / 2, box.height / step / 2
                corners = (
                    (int(across - reach), int(down - drop)),
                    (int(across + reach), int(down + drop)),
                )
                plane = cv2.rectangle(plane.copy(), *corners, (255,), cv2.FILLED)
        return plane

    def mirrored(self, window: np.ndarray) -> np.ndarray:
        return cv2.flip(window, 1).reshape(self.shape)


def reader_for(view: View | MomentsView) -> WindowReader | MomentReader:
    return WindowReader(view) if isinstance(view, View) else MomentReader(view)
