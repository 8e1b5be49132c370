"""One frame as the models see it, and windows cut from it."""

import math
from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from edge.vision.box import Box

PLANES = ("grey", "bdi", "mhi")
Past = Sequence[tuple[float, np.ndarray]]
"""Earlier grey pictures, each with its age in seconds."""


def halved(image: np.ndarray) -> np.ndarray:
    """Half the size. OpenCV does an exact half twenty times faster than any other ratio."""
    rows, columns = image.shape[0] // 2 or 1, image.shape[1] // 2 or 1
    even = image[: 2 * rows, : 2 * columns]
    return cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA)


class Scene:
    """The grey picture, its BDI and its MHI. Nothing more is computed until a window is cut."""

    def __init__(
        self,
        planes: Sequence[np.ndarray],
        frame: np.ndarray,
        finer: Sequence[np.ndarray] = (),
        past: Past = (),
    ) -> None:
        """`finer` is the grey picture at twice the size, and so on up to the camera's own."""
        self.grey, self.bdi, self.mhi = self.planes = planes
        self.height, self.width = self.grey.shape
        self.zoom = 2 ** len(finer)
        """Camera pixels to one of the scene's."""
        self.past, self._frame, self._finer = past, frame, finer
        self._pyramids = {"grey": [self.grey], "bdi": [self.bdi], "mhi": [self.mhi]}

    @classmethod
    def merged(cls, image: np.ndarray, past: Past = ()) -> "Scene":
        """The scene whose planes are this image's channels."""
        return cls([image[..., number] for number in range(len(PLANES))], image[..., 0], (), past)

    def window(
        self, x: float, y: float, step: float, size: tuple[int, int], names: Iterable[str] = PLANES
    ) -> list[np.ndarray]:
        """The named planes around (x, y), at `step` scene pixels to one. Black outside.

        It lies on whole pixels, since a resize costs a third of a warp.
        """
        level = math.frexp(step * 1.25)[1] - 1
        halvings, doublings = (level, 0) if level >= 0 else (0, min(-level, len(self._finer)))
        scale = 0.5**halvings
        columns, rows = round(step * scale * size[0]) or 1, round(step * scale * size[1]) or 1
        left, top = round(x * scale - columns / 2), round(y * scale - rows / 2)
        windows = []
        for name in names:
            if doublings and name == "grey":
                image, n = self._finer[doublings - 1], 2**doublings
            else:
                pyramid, n = self._pyramids[name], 1
                while len(pyramid) <= halvings:
                    pyramid.append(halved(pyramid[-1]))
                image = pyramid[halvings]
            windows.append(cv2.resize(_part(image, n * left, n * top, n * columns, n * rows), size))
        return windows

    def recall(self, ages: Sequence[float]) -> Past:
        """The present picture, then the one nearest to each age, none twice."""
        known = [*self.past, (0.0, self.grey)]
        held = np.array([age for age, _ in known])
        nearest = np.abs(np.subtract.outer((0, *ages), held)).argmin(axis=1)
        return [known[number] for number in dict.fromkeys(nearest.tolist())]

    def colours(self, box: Box) -> np.ndarray:
        """The mean colours of four bands down the middle of a box: how someone is dressed."""
        x, y, width, height = box
        n = self.zoom
        columns, rows = int(width * n / 2) + 1, int(height * n * 0.75) + 1
        middle = _part(self._frame, int(x * n - columns / 2), int(y * n - rows / 2), columns, rows)
        return cv2.resize(cv2.resize(middle, (4, 16)), (1, 4), interpolation=cv2.INTER_AREA)


def _part(image: np.ndarray, left: int, top: int, columns: int, rows: int) -> np.ndarray:
    if left >= 0 and top >= 0:
        inside = image[top : top + rows, left : left + columns]
        if inside.shape[:2] == (rows, columns):
            return inside
    inside = image[max(top, 0) : max(top + rows, 0), max(left, 0) : max(left + columns, 0)]
    padded = np.zeros((rows, columns, *image.shape[2:]), np.uint8)
    padded[max(-top, 0) :, max(-left, 0) :][: inside.shape[0], : inside.shape[1]] = inside
    return padded
