"""Integer motion masking: from each frame to its BDI and MHI."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.options import VisionOptions
from edge.vision.background import BACKGROUNDS
from edge.vision.box import Box
from edge.vision.scene import Scene, halved

HISTORY_SECONDS = 0.5
HISTORY_INTERVAL = 0.06
"""The MHI skips frames that come sooner, so that it looks alike from 15 fps upwards."""
MOVED = 12
"""The change in grey levels that counts as movement."""

LEVELS_PER_SECOND = 8
LEARNING_INTERVAL = 0.24
WARM_UP_SECONDS, WARM_UP_HASTE = 3.0, 4

UPSET_BDI, UPSET_SHARE = 64, 0.5
"""With this much of the picture changed, it was the light or the camera, not people."""
UPSET_STRIDE = 16


class MotionMasker:
    """Keeps the background and the motion history of one camera."""

    def __init__(
        self, options: VisionOptions, history: float = HISTORY_SECONDS, recall: float = 0.0
    ) -> None:
        """The MHI spans `history` seconds, and scenes hold the frames of `recall` seconds."""
        self._options, self._history, self._recall = options, history, recall
        self._past: list[tuple[float, np.ndarray]] = []
        self._shape: tuple[int, ...] = ()
        self.settled_at = 0.0
        """When the background was last taken afresh."""

    def update(self, frame: np.ndarray, t: float, keep: Sequence[Box] = ()) -> Scene:
        """The scene of a BGR or grey frame. The background under `keep` stays as it is."""
        grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) if frame.ndim == 3 else frame.copy()
        finer: list[np.ndarray] = []
        while grey.shape[1] > self._options.width:
            finer.insert(0, grey)
            grey = halved(grey)
        if grey.shape != self._shape:
            self._start(grey, t)
        bdi = self._difference(grey)
        if self._upset(bdi, keep):
            self._start(grey, t)
            bdi = self._difference(grey)
        self._remember(grey, t)
        self._learn(grey, t, keep)
        past = [(t - then, old) for then, old in self._past]
        return Scene((grey, bdi, self._mhi), frame, finer, past)

    def _start(self, grey: np.ndarray, t: float) -> None:
        self._shape = grey.shape
        self._background = BACKGROUNDS[self._options.background](grey)
        self._mhi, self._previous, self._past = np.zeros_like(grey), grey, []
        self.settled_at = self._learnt_at = self._remembered_at = t

    def _difference(self, grey: np.ndarray) -> np.ndarray:
        """Four times the difference, saturated: a BDI that keeps faint people, and fades noise."""
        bdi = cv2.absdiff(grey, self._background.image)
        return cv2.add(cv2.add(bdi, bdi, bdi), bdi, bdi)

    def _upset(self, bdi: np.ndarray, keep: Sequence[Box]) -> bool:
        changed = bdi[::UPSET_STRIDE, ::UPSET_STRIDE] > UPSET_BDI
        if np.count_nonzero(changed) <= UPSET_SHARE * changed.size:
            return False
        for box in keep:
            changed[box.region(1 / UPSET_STRIDE)] = False
        return bool(np.count_nonzero(changed) > UPSET_SHARE * changed.size)

    def _remember(self, grey: np.ndarray, t: float) -> None:
        elapsed = t - self._remembered_at
        if elapsed < HISTORY_INTERVAL:
            return
        fade = round(255 * min(elapsed / self._history, 1))
        self._mhi = cv2.subtract(self._mhi, (fade,))  # type: ignore[call-overload]
        if elapsed < 4 * self._history:  # across a longer gap, change says nothing of motion
            moved = cv2.absdiff(grey, self._previous)
            cv2.threshold(moved, MOVED, 255, cv2.THRESH_BINARY, moved)
            cv2.max(self._mhi, moved, self._mhi)
        if self._recall:
            kept = [*self._past, (self._remembered_at, self._previous)]
            self._past = [(then, old) for then, old in kept if t - then <= self._recall]
        self._previous, self._remembered_at = grey, t

    def _learn(self, grey: np.ndarray, t: float, keep: Sequence[Box]) -> None:
        elapsed = t - self._learnt_at
        if elapsed < LEARNING_INTERVAL:
            return
        haste = WARM_UP_HASTE if t - self.settled_at < WARM_UP_SECONDS else 1
        lesson = grey.copy() if keep else grey
        for box in keep:
            region = box.region(margin=0.04)
            lesson[region] = self._background.image[region]
        self._background.learn(lesson, round(min(elapsed, 1) * LEVELS_PER_SECOND * haste))
        self._learnt_at = t
