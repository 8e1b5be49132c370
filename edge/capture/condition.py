"""Tells a working camera from one that still sends frames but shows nothing."""

import math
import zlib

import cv2
import numpy as np

from edge.capture.frame import Frame
from edge.messages import CameraState

_LOOK_EVERY = 0.5
_TILES, _TILE = 8, 16
_EDGE = 12
"""The Laplacian, in grey levels, that a tile of the thumbnail must reach to hold detail."""
_MIN_DETAILED_TILES = 7
"""More than a clock and a name burnt into the picture cover."""


def is_featureless(image: np.ndarray) -> bool:
    """Whether the picture is covered, dark, washed out or far out of focus."""
    side = _TILES * _TILE
    sampled = cv2.resize(image, (4 * side, 4 * side), interpolation=cv2.INTER_NEAREST)
    grey = cv2.cvtColor(sampled, cv2.COLOR_BGR2GRAY)
    thumbnail = cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA)  # averages out noise
    edges = np.abs(cv2.Laplacian(cv2.blur(thumbnail, (2, 2)), cv2.CV_16S))
    strongest = edges.reshape(_TILES, _TILE, _TILES, _TILE).max(axis=(1, 3))
    return int(np.count_nonzero(strongest >= _EDGE)) < _MIN_DETAILED_TILES


class Condition:
    """A camera's state. Either limit is in seconds, and 0 turns it off."""

    def __init__(self, frozen_after: float, blind_after: float) -> None:
        self._frozen_after = frozen_after or math.inf
        self._blind_after = blind_after or math.inf
        self._state: CameraState = "down"
        self._checksum: int | None = None
        self._looked = self._changed = self._saw_detail = 0.0

    def update(self, frame: Frame, occupied: bool) -> CameraState:
        """A camera in which people can be tracked (`occupied`) is not blind."""
        if frame.down:
            self._state = "down"
        elif frame.image is not None:
            if self._state == "down":
                self._changed = self._saw_detail = frame.t
            if self._state == "down" or frame.t - self._looked >= _LOOK_EVERY:
                self._state = self._look(frame.image, frame.t, occupied)
        return self._state

    def _look(self, image: np.ndarray, t: float, occupied: bool) -> CameraState:
        self._looked = t
        if self._blind_after == math.inf or occupied or not is_featureless(image):
            self._saw_detail = t
        if t - self._saw_detail >= self._blind_after:
            return "blind"
        if self._frozen_after < math.inf:
            # A real sensor's noise changes some pixel even in a still scene.
            checksum = zlib.crc32(image[::4].tobytes())
            if checksum != self._checksum:
                self._checksum, self._changed = checksum, t
        return "frozen" if t - self._changed >= self._frozen_after else "ok"
