"""Which stills each model learns from, and in what shares."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from convert.data import photos
from convert.data.clips import indexed_clips
from convert.data.labels import Levels
from convert.data.rendered import Batch
from convert.data.still import Still

FAR_STILLS, CLOSE_STILLS = 40_000, 18_000

Mix = list[tuple[float, list[Still]]]
"""Groups of stills, each with its share of the examples."""


def shared_evenly(share: float, groups: list[list[Still]]) -> Mix:
    return [(share / len(groups), group) for group in groups]


@dataclass
class Corpus:
    data: Path
    levels: Levels

    def for_finding(self) -> Mix:
        rng = np.random.default_rng(0)
        return [
            (0.56, self._far),
            (0.10, self._close),
            (0.10, list(photos.pedestrians(self._material, rng))),
            (0.08, list(photos.snapshots(self._material, rng))),
            *shared_evenly(0.08, [clip for clip in self._clips if clip[0].complete]),
            *shared_evenly(0.08, [clip for clip in self._clips if not clip[0].complete]),
        ]

    def for_level(self, close_up: bool) -> Mix:
        clips = shared_evenly(0.1, self._clips)
        if not close_up:
            return [(0.7, self._far), (0.2, self._close), *clips]
        gestures = photos.gesture_photos(self._material, np.random.default_rng(0))
        return [(0.1, self._far), (0.76, self._close), (0.04, list(gestures)), *clips]

    @property
    def _material(self) -> Path:
        return self.data / "material"

    @cached_property
    def _far(self) -> list[Still]:
        return Batch(self._material, close=False).stills(FAR_STILLS)

    @cached_property
    def _close(self) -> list[Still]:
        return Batch(self._material, close=True).stills(CLOSE_STILLS)

    @cached_property
    def _clips(self) -> list[list[Still]]:
        return [clip.stills() for clip in indexed_clips(self.data / "train", self.levels)]
