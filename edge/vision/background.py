"""Models of the empty scene, in grey uint8."""

import cv2
import numpy as np


class SigmaDelta:
    """Each pixel creeps towards the picture, and so settles on its median over time."""

    def __init__(self, grey: np.ndarray) -> None:
        self.image = grey.copy()

    def learn(self, grey: np.ndarray, levels: int) -> None:
        """Move by at most so many grey levels."""
        floor = cv2.subtract(self.image, (levels,))  # type: ignore[call-overload]
        ceiling = cv2.add(self.image, (levels,))  # type: ignore[call-overload]
        cv2.min(cv2.max(grey, floor, floor), ceiling, self.image)


class Mixture:
    """A Gaussian mixture per pixel, of which the background is the weighted mean."""

    RATE_PER_LEVEL = 0.004

    def __init__(self, grey: np.ndarray) -> None:
        self._mixture = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
        self._mixture.setBackgroundRatio(0.6)
        self._mixture.apply(grey, learningRate=1)
        self.image = grey.copy()

    def learn(self, grey: np.ndarray, levels: int) -> None:
        self._mixture.apply(grey, learningRate=min(levels * self.RATE_PER_LEVEL, 1))
        self.image = self._mixture.getBackgroundImage()


BACKGROUNDS: dict[str, type[SigmaDelta | Mixture]] = {"sigma-delta": SigmaDelta, "gmm": Mixture}
