"""One frame as the models see it, and windows cut from it."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from edge.vision.box import Box

PLANES = ("grey", "bdi", "mhi")


def halved(image: np.ndarray) -> np.ndarray:
    """Half the size. OpenCV does an exact half twenty times faster than any other ratio."""
    rows, columns = max(image.shape[0] // 2, 1), max(image.shape[1] // 2, 1)
    even = image[: 2 * rows, : 2 * columns]
    return cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA)


class Scene:
    """The grey picture, its BDI and its MHI. Nothing more is computed until a window is cut."""

    def __init__(
        self, planes: Sequence[np.ndarray], frame: np.ndarray, finer: Sequence[np.ndarray] = ()
    ) -> None:
        self.grey, self.bdi, self.mhi = self.planes = planes
        self.height, self.width = self.grey.shape
        self.zoom = 2 ** len(finer)
        """Camera pixels to one of the scene's."""
        self._frame, self._finer = frame, finer
        """The grey picture at twice the size, four times, and so on up to the camera's own."""
        self._pyramid = [planes]
        self._merged: dict[int, np.ndarray] = {}

    @classmethod
    def merged(cls, image: np.ndarray) -> "Scene":
        """The scene whose planes are this image's channels."""
        scene = cls([image[..., number] for number in range(len(PLANES))], image[..., 0])
        scene._merged[0] = image
        return scene

    def window(self, x: float, y: float, step: float, size: tuple[int, int]) -> np.ndarray:
        """The three planes around (x, y), at `step` scene pixels to one. Black outside."""
        level = math.floor(math.log2(step * 1.25))
        window = _cut(self._level(max(level, 0)), 0.5 ** max(level, 0), x, y, step, size)
        if level < 0 and self._finer:
            doublings = min(-level, len(self._finer))
            window[..., 0] = _cut(self._finer[doublings - 1], 2**doublings, x, y, step, size)
        return window

    def colours(self, box: Box) -> np.ndarray:
        """The mean colours of four bands down the middle of a box: how someone is dressed."""
        x, y, width, height = (side * self.zoom for side in box)
        across, down = width / 2 / 4, height * 0.75 / 16
        to_frame = np.array(((across, 0.0, x - 1.5 * across), (0.0, down, y - 7.5 * down)))
        spots = cv2.warpAffine(self._frame, to_frame, (4, 16), flags=cv2.WARP_INVERSE_MAP)
        return cv2.resize(spots, (1, 4), interpolation=cv2.INTER_AREA)

    def _level(self, halvings: int) -> np.ndarray:
        """Planes are halved apart and cut together: each is several times faster that way."""
        if halvings not in self._merged:
            while len(self._pyramid) <= halvings:
                self._pyramid.append([halved(plane) for plane in self._pyramid[-1]])
            self._merged[halvings] = cv2.merge(self._pyramid[halvings])
        return self._merged[halvings]


def _cut(
    image: np.ndarray, scale: float, x: float, y: float, step: float, size: tuple[int, int]
) -> np.ndarray:
    step *= scale
    left = x * scale - step * (size[0] - 1) / 2 - 0.5
    top = y * scale - step * (size[1] - 1) / 2 - 0.5
    to_source = np.array(((step, 0.0, left), (0.0, step, top)))
    return cv2.warpAffine(image, to_source, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
