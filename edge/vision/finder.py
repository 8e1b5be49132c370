"""Finds new people: motion suggests, HOG proposes, the verifier confirms."""

import math
import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

from edge.vision.box import Box
from edge.vision.hog import Svm
from edge.vision.motion_map import moving_regions
from edge.vision.scene import Scene
from edge.vision.verifier import Sighting, Verifier

PROBES_PER_SECOND, PROBES_PER_FRAME = 24, 3
BUSY, IDLE_PROBES = 2, 40
"""With fewer people than this in view there is time for so many probes a second."""
MIN_SIZE = 22
"""Pixels at the analysis width. Nobody smaller can be told from a post."""
WORTH_A_SECOND_LOOK = -0.5


class Rest(NamedTuple):
    """Leaves and flags move for ever, so a spot that yields nobody is probed ever less often."""

    until: float
    seconds: float


Spot = tuple[int, int, int]
FRESH = Rest(-math.inf, 0.0)
REST_STEP, LONGEST_REST, FORGIVEN_SECONDS = 0.05, 0.6, 2.0
"""Each vain probe lengthens a spot's rest, and a spot that was quiet for long starts anew."""
CELL = 24
"""A spot's side, in pixels."""


def _spot(region: Box) -> Spot:
    return int(region.x / CELL), int(region.y / CELL), int(region.size).bit_length()


class Finder:
    def __init__(self, svm: Svm, verifier: Verifier, width: int) -> None:
        self._svm, self._verifier, self._width = svm, verifier, width
        self._random = random.Random(0)
        self._rests: dict[Spot, Rest] = {}
        self._probes, self._last = float(PROBES_PER_FRAME), 0.0

    def find(
        self, scene: Scene, known: Sequence[Box], t: float, in_time: Callable[[], bool]
    ) -> list[Sighting]:
        idle = len(known) < BUSY
        earned = max(t - self._last, 0) * (IDLE_PROBES if idle else PROBES_PER_SECOND)
        self._probes, self._last = min(self._probes + earned, PROBES_PER_FRAME), t
        if self._probes < 1 or not in_time():
            return []
        regions = [
            r
            for r in moving_regions(scene, known)
            if idle or self._rests.get(_spot(r), FRESH).until <= t
        ]
        sightings = []
        while regions and self._probes >= 1 and in_time():
            self._probes -= 1
            (region,) = self._random.choices(regions, [region.area for region in regions])
            if sighting := self._probe(scene, self._guess(region, scene), known):
                sightings.append(sighting)
                regions = [r for r in regions if r.shared(sighting.box) < 0.5 * r.area]
            else:
                if not idle:
                    regions.remove(region)
                self._rest(_spot(region), t)
        return sightings

    def _rest(self, spot: Spot, t: float) -> None:
        until, seconds = self._rests.get(spot, FRESH)
        seconds = min(seconds + REST_STEP, LONGEST_REST) if t - until < FORGIVEN_SECONDS else 0
        self._rests[spot] = Rest(t + seconds, seconds)

    def _smallest(self, scene: Scene) -> float:
        return MIN_SIZE * max(scene.width / self._width, 1 / scene.zoom)

    def _guess(self, region: Box, scene: Scene) -> Box:
        """A region is one person, part of a group or a shadow, or the hand of someone seated."""
        draw, kind = self._random.uniform, self._random.random()
        (x, y, width, size), smallest = region, self._smallest(scene)
        if size >= smallest and kind < 0.75:
            if kind > 0.5:
                size *= draw(0.45, 0.9)
            x += draw(-0.5, 0.5) * max(width - 0.8 * size, 0)
            y += draw(-0.5, 0.5) * (region.height - size)
        else:
            least = max(1.3 * size, smallest)
            size = least * max(scene.height / least, 1) ** draw(0, 1) ** 0.7
            y += draw(-0.1, 0.45) * (size - region.height)
            y = min(max(y, size / 2), scene.height - size / 2)
        size = max(size, smallest)
        return Box(x, y, size / 2, size)

    def _probe(self, scene: Scene, guess: Box, known: Sequence[Box]) -> Sighting | None:
        proposal = self._svm.propose(scene, guess)
        if proposal is None:
            return None
        rough = self._verifier.look(scene, proposal, known)
        if rough.score < WORTH_A_SECOND_LOOK or any(rough.box.iou(box) > 0.5 for box in known):
            return None
        sighting = self._verifier.look(scene, rough.box, known)
        return (
            sighting
            if sighting.score > 0 and sighting.box.size >= 0.9 * self._smallest(scene)
            else None
        )
