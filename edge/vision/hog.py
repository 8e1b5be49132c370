"""A latent SVM on HOG features: where, around a guess, something person-like stands."""

import cv2
import numpy as np

from edge.vision.box import Box
from edge.vision.scene import Scene

COMPONENTS = {"upright": 0.4, "seated": 0.65, "cyclist": 0.9}
"""Each has its own template, and its width in heights."""
BLOCK, BLOCK_FEATURES = 8, 36
PERSON = 32
"""Pixels tall, in the probe."""
WINDOW, PROBE = (4, 5), (7, 6)
"""Columns and rows of blocks."""
PLACES = [(x, y) for x in range(PROBE[0] - WINDOW[0] + 1) for y in range(PROBE[1] - WINDOW[1] + 1)]
SHIFTS = (np.array(PLACES) - np.mean(PLACES, axis=0)) * BLOCK / PERSON
"""Each place's offset from the probe's centre, in body heights."""
FEATURES = 2 * WINDOW[0] * WINDOW[1] * BLOCK_FEATURES

_SIZE = PROBE[0] * BLOCK, PROBE[1] * BLOCK
_HOG = cv2.HOGDescriptor(
    (2 * _SIZE[0], _SIZE[1]), (BLOCK, BLOCK), (BLOCK, BLOCK), (BLOCK // 2, BLOCK // 2), 9
)
_GRID = np.arange(2 * PROBE[0] * PROBE[1]).reshape(2, *PROBE)  # OpenCV lists blocks by column
_BLOCKS = np.array([_GRID[:, x : x + WINDOW[0], y : y + WINDOW[1]].ravel() for x, y in PLACES])


def describe(scene: Scene, guess: Box) -> np.ndarray:
    """For each place, the HOG of the grey picture and of the BDI."""
    planes = scene.window(guess.x, guess.y, guess.size / PERSON, _SIZE, ("grey", "bdi"))
    blocks = np.reshape(_HOG.compute(cv2.hconcat(planes)), (-1, BLOCK_FEATURES))
    return blocks.take(_BLOCKS, axis=0).reshape(len(PLACES), FEATURES)


class Svm:
    def __init__(self, weights: np.ndarray) -> None:
        """A column for each component, with the bias as its last row."""
        self._templates, self._bias = weights[:-1], weights[-1]
        self._aspects = list(COMPONENTS.values())

    def propose(self, scene: Scene, guess: Box) -> Box | None:
        scores = describe(scene, guess) @ self._templates + self._bias
        place, component = divmod(int(scores.argmax()), len(COMPONENTS))
        if scores[place, component] < 0:
            return None
        dx, dy = SHIFTS[place].tolist()
        size = guess.size
        return Box(guess.x + dx * size, guess.y + dy * size, size * self._aspects[component], size)
