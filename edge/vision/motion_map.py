"""The mini motion map: what has moved lately that no track explains."""

from collections.abc import Iterable

import cv2

from edge.vision.box import Box
from edge.vision.scene import Scene

COLUMNS = 160
"""The map is at least this wide, where the scene is."""
FOREGROUND = 48
"""The BDI above which a pixel is not background."""
NEIGHBOURHOOD, NEIGHBOURS = (3, 5), 3
"""A cell counts when so many around it do. That drops noise and joins limbs."""


def moving_regions(scene: Scene, explained: Iterable[Box]) -> list[Box]:
    stride = max(scene.width // COLUMNS, 1)
    size = max(scene.width // stride, 1), max(scene.height // stride, 1)
    moved = cv2.resize(scene.mhi, size, interpolation=cv2.INTER_NEAREST)
    if cv2.countNonZero(moved) < NEIGHBOURS:
        return []
    differs = cv2.resize(scene.bdi, size, interpolation=cv2.INTER_NEAREST)
    active = cv2.threshold(cv2.min(differs, moved), FOREGROUND, 1, cv2.THRESH_BINARY)[1]
    for box in explained:
        active[box.region(1 / stride, margin=0.06)] = 0
    crowding = cv2.boxFilter(active, -1, NEIGHBOURHOOD, normalize=False)
    blobs = cv2.threshold(crowding, NEIGHBOURS - 1, 1, cv2.THRESH_BINARY)[1]
    outlines = cv2.findContours(blobs, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return [
        Box((x + w / 2) * stride, (y + h / 2) * stride, w * stride, max(h - 2, 1) * stride)
        for x, y, w, h in map(cv2.boundingRect, outlines)
    ]
