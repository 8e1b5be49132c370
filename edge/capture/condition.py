"""Tells a working camera from one that still sends frames but shows nothing of use."""

import math
import zlib

import cv2
import numpy as np

from edge.capture.frame import Frame
from edge.messages import CameraFault, CameraState

FAULT_AFTER = 10.0
_LOOK_EVERY = 0.5
_TILES, _TILE = 8, 16
_EDGE = 12
"""The Laplacian, in grey levels, that a tile of the thumbnail must reach to hold detail."""
_MIN_DETAILED_TILES = 7
"""More than a clock and a name burnt into the picture cover."""
_SAME_VIEW = 0.3
_VIEW_MEMORY = 0.02
"""The weight of each look in the usual view, which so follows dusk and parked cars."""
_ACCEPT_NEW_VIEW_AFTER = 300.0


def is_featureless(image: np.ndarray) -> bool:
    """Whether the picture is covered, dark, washed out or far out of focus."""
    return not _has_detail(_edges(image))


def _edges(image: np.ndarray) -> np.ndarray:
    side = _TILES * _TILE
    sampled = cv2.resize(image, (4 * side, 4 * side), interpolation=cv2.INTER_NEAREST)
    grey = cv2.cvtColor(sampled, cv2.COLOR_BGR2GRAY)
    thumbnail = cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA)  # averages out noise
    return np.abs(cv2.Laplacian(cv2.blur(thumbnail, (2, 2)), cv2.CV_32F))


def _has_detail(edges: np.ndarray) -> bool:
    strongest = edges.reshape(_TILES, _TILE, _TILES, _TILE).max(axis=(1, 3))
    return int(np.count_nonzero(strongest >= _EDGE)) >= _MIN_DETAILED_TILES


class _UsualView:
    """Where the picture's edges are, which a change of light leaves alone."""

    def __init__(self) -> None:
        self._layout: np.ndarray | None = None
        self._matched = 0.0

    def matches(self, edges: np.ndarray, t: float) -> bool:
        coarse = cv2.resize(np.sqrt(edges), (32, 32), interpolation=cv2.INTER_AREA)
        # The blur is taken away, or any two views with sky on top would be alike.
        layout = cv2.subtract(coarse, cv2.blur(coarse, (7, 7)))
        if self._layout is None or t - self._matched > _ACCEPT_NEW_VIEW_AFTER:
            self._layout = layout
        elif cv2.matchTemplate(layout, self._layout, cv2.TM_CCOEFF_NORMED)[0, 0] < _SAME_VIEW:
            return False
        self._layout += _VIEW_MEMORY * (layout - self._layout)
        self._matched = t
        return True


class Condition:
    """A camera's state. Either limit is in seconds, and 0 turns it off."""

    def __init__(self, frozen_after: float, blind_after: float) -> None:
        self.fault: CameraFault | None = None
        """Set once the camera has been of no use for `FAULT_AFTER` seconds, until it is again."""
        self._frozen_after = frozen_after or math.inf
        self._blind_after = blind_after or math.inf
        self._state: CameraState = "down"
        self._view, self._turned = _UsualView(), False
        self._checksum: int | None = None
        self._looked = self._changed = self._saw_detail = self._useful = 0.0

    def update(self, frame: Frame, occupied: bool) -> CameraState:
        """A camera in which people can be tracked (`occupied`) is not blind."""
        if frame.down:
            self._state = "down"
        elif frame.image is not None:
            if self._state == "down":
                self._changed = self._saw_detail = frame.t
            if self._state == "down" or frame.t - self._looked >= _LOOK_EVERY:
                self._state = self._look(frame.image, frame.t, occupied)
        if frame.t - self._useful >= FAULT_AFTER and not self.fault:
            self.fault = self._state if self._state != "ok" else "turned" if self._turned else None
        return self._state

    def _look(self, image: np.ndarray, t: float, occupied: bool) -> CameraState:
        edges = _edges(image)
        detailed = _has_detail(edges)
        seeing = detailed or occupied or self._blind_after == math.inf
        # A real sensor's noise changes some pixel even in a still scene.
        checksum = zlib.crc32(image[::4].tobytes()) if self._frozen_after < math.inf else None
        changed = checksum is None or checksum != self._checksum
        self._looked, self._checksum = t, checksum
        self._turned = detailed and not self._view.matches(edges, t)
        if seeing:
            self._saw_detail = t
        if changed:
            self._changed = t
        if seeing and changed and not self._turned:
            self._useful, self.fault = t, None
        if t - self._saw_detail >= self._blind_after:
            return "blind"
        return "frozen" if t - self._changed >= self._frozen_after else "ok"
