"""Which stills each model learns from, and in what shares."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from convert.data import photos
from convert.data.clips import indexed_clips
from convert.data.labels import Levels
from convert.data.rendered import Batch
from convert.data.stanford import stanford_photos
from convert.data.still import CALM, Still
from edge.inference.manifest import MomentsView, View

STILLS = {"far": 20_000, "crowd": 10_000, "close": 10_000, "plain": 14_000, "active": 10_000}
FEW = 2000
"""Of a framing that is a small part of a mix, so that one model need not wait for them all."""

Mix = list[tuple[float, list[Still]]]
"""Groups of stills, each with its share of the examples."""


def shared_evenly(share: float, groups: list[list[Still]]) -> Mix:
    return [(share / len(groups), group) for group in groups]


@dataclass
class Corpus:
    data: Path
    levels: Levels
    stanford: Path | None = None

    def for_finding(self) -> Mix:
        return [
            (0.35, self._rendered("far")),
            (0.22, self._rendered("crowd")),
            (0.06, self._rendered("close", FEW)),
            (0.03, self._rendered("active", FEW)),
            (0.10, self._pedestrians),
            (0.08, list(photos.snapshots(self._material, np.random.default_rng(0)))),
            *shared_evenly(0.08, [clip for clip in self._clips if clip[0].complete]),
            *shared_evenly(0.08, [clip for clip in self._clips if not clip[0].complete]),
        ]

    def for_level(self, view: View | MomentsView) -> Mix:
        if isinstance(view, MomentsView):
            clips = indexed_clips(self.data / "train", self.levels)
            real = [clip.stills(view.seconds) for clip in clips if clip.marks]
            return [(0.88, self._rendered("active")), *shared_evenly(0.12, real)]
        if not view.close_up:
            return [
                (0.6, self._rendered("far")),
                (0.15, self._rendered("close", FEW)),
                (0.12, self._rendered("active")),
                (0.06, self._pedestrians),
                *shared_evenly(0.08, self._clips),
            ]
        by_label = defaultdict(list)
        for still in self._gesture_photos():
            by_label[still.subjects[0].labels["gesture"]].append(still)
        return [
            (0.025, self._rendered("far", FEW)),
            (0.015, self._rendered("active", FEW)),
            (0.24, self._rendered("close")),
            (0.30, self._rendered("plain")),
            (0.30 if self.stanford else 0.06, by_label.pop(CALM)),
            *shared_evenly(0.12, list(by_label.values())),
            (0.025, self._pedestrians),
            *shared_evenly(0.025, self._clips),  # few, since none of them shows an alarm
        ]

    def _gesture_photos(self) -> Iterator[Still]:
        """The third source of `gestures.zip` holds stock previews, fit for measuring only."""
        material, rng = self._material, np.random.default_rng(0)
        yield from photos.gesture_photos(material, rng, "Smoker")
        if self.stanford:
            yield from stanford_photos(self.stanford, material, rng)
        else:
            yield from photos.gesture_photos(material, rng, "Stanford")

    @property
    def _material(self) -> Path:
        return self.data / "material"

    def _rendered(self, framing: str, count: int = 0) -> list[Still]:
        return Batch(self._material, framing).stills(count or STILLS[framing])

    @cached_property
    def _pedestrians(self) -> list[Still]:
        return list(photos.pedestrians(self._material, np.random.default_rng(0)))

    @cached_property
    def _clips(self) -> list[list[Still]]:
        return [clip.stills() for clip in indexed_clips(self.data / "train", self.levels)]
