"""The mini motion map: what has moved lately that no track explains."""

from collections.abc import Iterable

import cv2

from edge.vision.box import Box
from edge.vision.scene import Scene, halved

COLUMNS = 200
"""The map is at most this wide."""
FOREGROUND = 64
"""The BDI above which a pixel is not background."""
NEIGHBOURHOOD, NEIGHBOURS = (3, 5), 3
"""A cell counts when so many around it do. That drops noise and joins limbs."""
CORE = 0.7
"""The share of its width that a known box explains: a companion may show beside that."""
FULL = 16
"""A cell whose every pixel moves."""


def moving_regions(scene: Scene, explained: Iterable[Box]) -> list[Box]:
    active = cv2.min(scene.bdi, scene.mhi)
    cv2.threshold(active, FOREGROUND, FULL, cv2.THRESH_BINARY, active)
    stride = 1
    while active.shape[1] > COLUMNS:
        active, stride = halved(active), 2 * stride
    for box in explained:
        core = Box(box.x, box.y, box.width * CORE, box.height)
        active[core.region(1 / stride, margin=0.06)] = 0
    if cv2.countNonZero(active) < NEIGHBOURS:
        return []
    blobs = cv2.boxFilter(active, -1, NEIGHBOURHOOD, normalize=False)
    cv2.threshold(blobs, NEIGHBOURS * FULL - 1, 1, cv2.THRESH_BINARY, blobs)
    outlines = cv2.findContours(blobs, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return [
        Box((x + w / 2) * stride, (y + h / 2) * stride, w * stride, max(h - 2, 1) * stride)
        for x, y, w, h in map(cv2.boundingRect, outlines)
    ]
