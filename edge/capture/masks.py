"""Parts of the picture that the pipeline must not see."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from edge.site import Area, Point


def outline(points: Sequence[Point], image: np.ndarray) -> np.ndarray:
    """Shares of the frame, as that image's pixels."""
    return np.rint(np.array(points) * image.shape[1::-1]).astype(np.int32)


def paint_over(image: np.ndarray, masks: Iterable[Area]) -> None:
    """Flat grey never moves and holds nobody, so no time is spent there."""
    for mask in masks:
        cv2.fillPoly(image, [outline(mask.polygon, image)], (128, 128, 128))
