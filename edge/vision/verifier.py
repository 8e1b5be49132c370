"""The CNN that says whether a person is near a box, and exactly where."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from edge.inference.net import Net
from edge.vision.box import Box
from edge.vision.scene import Scene

OUTPUTS = 5
OFFSET_GAIN = 16
"""The offsets share one int8 scale with the score, so the net gives them enlarged."""


class Sighting(NamedTuple):
    box: Box
    score: float
    """The log odds that it is a person."""


def offsets(guess: Box, person: Box) -> tuple[float, ...]:
    """What the net should say after its score. `Verifier.look` undoes it."""
    size = guess.size
    shift = (person.x - guess.x) / size, (person.y - guess.y) / size
    scale = math.log(2 * person.width / size) / 2, math.log(person.height / size)
    return tuple(OFFSET_GAIN * value for value in (*shift, *scale))


class Verifier:
    def __init__(self, net: Net) -> None:
        self._net = net

    def look(self, scene: Scene, guess: Box, taken: Iterable[Box]) -> Sighting:
        """For the person nearest to the guess, but for those in the taken boxes."""
        score, dx, dy, width, height = self._net.read(scene, guess, taken=taken)
        size = guess.size
        box = Box(
            guess.x + dx * size / OFFSET_GAIN,
            guess.y + dy * size / OFFSET_GAIN,
            size * math.exp(2 * width / OFFSET_GAIN) / 2,
            size * math.exp(height / OFFSET_GAIN),
        )
        return Sighting(box, score)
