"""One person's motion-energy and motion-history images, described by their moments."""

import math

import cv2
import numpy as np

from edge.inference.manifest import MomentsView
from edge.vision.box import Box
from edge.vision.scene import Scene

PIXELS = 36
"""To a body height, so that the opening removes the same detail at any size."""
BESIDE, ABOVE, BELOW = 0.9, 0.7, 0.42
"""The window's reach from the box's centre, in body heights. It ends above the floor's shadows."""
MOVED = 10
OPENING = np.ones((2, 2), np.uint8)
ARMS_REACH = 0.06
"""Motion that comes no nearer to the box than this is a shadow's, or somebody else's."""

SCALE_INVARIANT = ("nu20", "nu11", "nu02", "nu30", "nu21", "nu12", "nu03")
_GAINS, _ROOTS, _MIRROR = np.array(
    [
        *((1.2, 2, 1), (1.5, 1, -1), (1.5, 1, 1)),  # mass, and its centre
        *((0.8, 2, 1), (1, 2, -1), (0.8, 2, 1), (1, 3, -1), (1, 3, 1), (1, 3, -1), (1, 3, 1)),
        *((0.6, 2, 1), (0.7, 4, 1), (0.8, 6, 1), (0.9, 6, 1), (1, 12, 1), (1, 8, 1), (1, 12, -1)),
        (1, 8, -1),
    ]
).T
"""For each feature: the gain and root that bring it near to 1, and its sign in a mirror."""
_WHITE = 255 ** np.array([-0.5, 0, 0, *[0.5] * (len(_GAINS) - 3)])
"""Undoes, after the roots, that white is 255 in an MHI and 1 in an MEI."""
FULL_SPEED = 4.0
"""Body heights a second that fill the range of an input."""


def invariants(moments: dict[str, float]) -> list[float]:
    """Hu's seven, and Flusser's third-order one that completes them."""
    across, down = moments["nu30"] + moments["nu12"], moments["nu03"] + moments["nu21"]
    stretch = moments["nu20"] - moments["nu02"]
    flusser = moments["nu11"] * (across**2 - down**2) - stretch * across * down
    return [*cv2.HuMoments(moments).ravel().tolist(), flusser]  # type: ignore[call-overload]


def changes(frames: list[np.ndarray]) -> np.ndarray:
    """Where each picture differs from the next, 255 or 0: rows by pictures by columns."""
    rows, columns = frames[0].shape
    smooth = cv2.GaussianBlur(cv2.hconcat(frames), (3, 3), 0)  # one wide image filters fastest
    moved = cv2.absdiff(smooth[:, :-columns], smooth[:, columns:])
    cv2.threshold(moved, MOVED, 255, cv2.THRESH_BINARY, moved)
    moved[:, ::columns] = moved[:, columns - 1 :: columns] = 0  # where the blur mixed two pictures
    # An even kernel has no centre: with one anchor for both steps, the result would shift.
    opened = cv2.dilate(cv2.erode(moved, OPENING, anchor=(0, 0)), OPENING, anchor=(1, 1))
    return opened.reshape(rows, -1, columns)


def describe(image: np.ndarray, binary: bool, x: float, y: float) -> list[float]:
    """Of an MHI, or of its MEI if `binary`, around a person whose centre is at (x, y)."""
    moments = cv2.moments(image, binary)
    mass = moments["m00"]
    if not mass:
        return [0.0] * len(_GAINS)
    centre = (moments["m10"] / mass - x) / PIXELS, (moments["m01"] / mass - y) / PIXELS
    return [
        mass / PIXELS**2,
        *centre,
        *map(moments.__getitem__, SCALE_INVARIANT),
        *invariants(moments),
    ]


class MomentReader:
    def __init__(self, view: MomentsView) -> None:
        self._view, images = view, 2 * len(view.windows)
        self._gains = np.tile([*_GAINS, *_GAINS * _WHITE], len(view.windows))
        self._powers = np.tile(1 / _ROOTS, images)
        self._flips = np.append(np.tile(_MIRROR, images) < 0, False)
        self.shape: tuple[int, ...] = (len(self._flips),)

    def read(self, scene: Scene, box: Box, speed: float = 0.0, taken: object = ()) -> np.ndarray:
        """The moments of each window's MEI and MHI, and the speed. 128 stands for 0."""
        history, x, y = self.history(scene, box)
        features = []
        for seconds in self._view.windows:
            forgotten = 255 * (1 - seconds / self._view.seconds)
            recent = cv2.subtract(history, (forgotten,))  # type: ignore[call-overload]
            features += describe(recent, True, x, y) + describe(recent, False, x, y)
        values = np.array(features)
        squashed = np.tanh(np.copysign(np.abs(values) ** self._powers * self._gains, values))
        pace = 2 * min(speed / FULL_SPEED, 1) - 1
        return (np.append(squashed, pace) * 127 + 128.5).astype(np.uint8)

    def mirrored(self, features: np.ndarray) -> np.ndarray:
        return np.where(self._flips, ~features + 1, features)

    def history(self, scene: Scene, box: Box) -> tuple[np.ndarray, float, float]:
        """The person's own MHI over the longest window, and where their centre lies in it."""
        size = box.size
        left, top, right, bottom = (
            Box.between(
                box.x - BESIDE * size,
                box.y - ABOVE * size,
                box.x + BESIDE * size,
                box.y + BELOW * box.height,
            )
            .clipped(scene.width, scene.height)
            .edges
        )
        left, top = min(int(left), scene.width - 1), min(int(top), scene.height - 1)
        right, bottom = max(math.ceil(right), left + 1), max(math.ceil(bottom), top + 1)
        scale = PIXELS / size
        shape = math.ceil((right - left) * scale), math.ceil((bottom - top) * scale)
        past = scene.recall(self._view.ages)
        past = past if len(past) > 1 else [*past, *past]  # in the first frame nothing has moved
        moved = changes([cv2.resize(grey[top:bottom, left:right], shape) for _, grey in past])
        fading = [255 * max(1 - age / self._view.seconds, 0) for age, _ in past[:-1]]
        history = (moved & np.array(fading, np.uint8).repeat(shape[0]).reshape(-1, shape[0])).max(1)
        x, y = (box.x - left) * shape[0] / (right - left), (box.y - top) * shape[1] / (bottom - top)
        reach = 2 * ARMS_REACH * PIXELS
        _erase_detached(history, Box(x, y, box.width * scale + reach, box.height * scale + reach))
        return history, x - 0.5, y - 0.5


def _erase_detached(history: np.ndarray, person: Box) -> None:
    for outline in cv2.findContours(history, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(outline)
        if not person.shared(Box(x + width / 2, y + height / 2, width, height)):
            cv2.fillPoly(history, [outline], (0,))
