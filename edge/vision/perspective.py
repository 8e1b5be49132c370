"""How tall people look at each row of the picture, learnt from those who walk by."""

import math

from edge.vision.box import Box

MEMORY = 2000
"""Sightings. Older ones fade."""
ENOUGH = 40
LEVEL_GROUND = 0.16
"""With more scatter than this share of a height there are stairs or storeys, and no one rule."""
TALL, SHORT = 0.12, 0.2
"""Logs of the heights, over the expected one, that cost nothing."""
STEEPNESS, MOST = 20.0, 3.0
"""The penalty is capped, so that a child or someone seated still passes on a clear score."""


class Perspective:
    """On flat ground, height is a straight line in the row of the feet. This is its running fit."""

    def __init__(self) -> None:
        self._count = 0
        self._row = self._height = self._spread = self._covariance = self._scatter = 0.0

    def learn(self, box: Box, rows: int) -> None:
        if _cut_off(box, rows):
            return
        self._count += 1
        weight = 1 / min(self._count, MEMORY)
        if self._count > 5:
            self._scatter += weight * (min(self._surprise(box) ** 2, 0.25) - self._scatter)
        down, taller = box.y + box.height / 2 - self._row, box.height - self._height
        self._row += weight * down
        self._height += weight * taller
        self._spread += weight * ((1 - weight) * down * down - self._spread)
        self._covariance += weight * ((1 - weight) * down * taller - self._covariance)

    def penalty(self, box: Box, rows: int) -> float:
        """What to take from the score of a box that is too tall or too short for its place."""
        near = abs(box.y + box.height / 2 - self._row) < 3 * self._spread**0.5 + 0.1 * self._height
        known = self._count >= ENOUGH and self._scatter < LEVEL_GROUND**2
        if not near or not known or _cut_off(box, rows):
            return 0.0
        surprise = self._surprise(box)
        return min(max(surprise - TALL, -surprise - SHORT, 0) * STEEPNESS, MOST)

    def _surprise(self, box: Box) -> float:
        slope = self._covariance / (self._spread + 1)
        expected = self._height + slope * (box.y + box.height / 2 - self._row)
        return math.log(box.height / max(expected, 1))


def _cut_off(box: Box, rows: int) -> bool:
    return not 0.54 * box.height < box.y < rows - 0.54 * box.height
