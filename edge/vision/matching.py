"""Which sighting belongs to which track, and which new track is somebody found again."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from edge.vision.box import Box
from edge.vision.track import Track
from edge.vision.verifier import Sighting

SAME_PERSON = 0.55
"""The overlap of two boxes on one person."""
GATE, KIN = 14.0, 7.0
"""The most that a sighting may cost to match a track, and a new track to take a lost one's id."""
SLACK, GROWTH = 0.01, 0.03
"""Variances: of a place in body heights, beyond the filter's own, and of the log of a height."""
COLOUR_WEIGHT = 0.16
UNCONFIRMED = 5.0
"""An extra cost, so that known people choose first."""
WANDER, STRIDE = 0.15, 0.4
"""How far a lost person may have got: so many body heights, and so many more each second."""


def distinct(sightings: list[Sighting], taken: list[Box]) -> list[Sighting]:
    """The best sighting of each person, but for those whose boxes are taken."""
    kept = []
    for sighting in sorted(sightings, key=lambda sighting: -sighting.score):
        box = sighting.box
        if all(box.iou(other) < SAME_PERSON for other in taken):
            kept.append(sighting)
            taken.append(box)
    return kept


def match(
    tracks: Sequence[Track], boxes: Sequence[Box], colours: Sequence[np.ndarray]
) -> Iterator[tuple[Track, int]]:
    """Tracks with the numbers of their sightings, the best fits first."""
    pairs = []
    for row, track in enumerate(tracks):
        x, y, _, height = own = track.box
        spread = own.size**2 * (track.filter.variance + SLACK)
        for column, box in enumerate(boxes):
            if (cost := ((box.x - x) ** 2 + (box.y - y) ** 2) / spread) < GATE:
                cost += _unlikeness(box.height / height, colours[column], track.colours)
                if cost < GATE:
                    pairs.append((cost + UNCONFIRMED * (not track.id), row, column))
    rows, columns = set(), set()
    for _, row, column in sorted(pairs):
        if row not in rows and column not in columns:
            rows.add(row)
            columns.add(column)
            yield tracks[row], column


def former_self(new: Track, known: Sequence[Track]) -> Track | None:
    """The track that lost sight of this person, if one did."""

    def cost(old: Track) -> float:
        last, away = old.last_plain, new.born_at - old.plain_at
        stopped = math.dist(new.origin[:2], last[:2]) / (WANDER + STRIDE * away)
        went_on = math.dist(new.box[:2], old.box[:2]) / (WANDER + STRIDE * away / 2)
        unlike = _unlikeness(new.box.height / last.height, new.colours, old.colours)
        return (min(stopped, went_on) / last.size) ** 2 + unlike

    best = min((old for old in known if old.plain_at < new.born_at), key=cost, default=None)
    return best if best and not best.plain and cost(best) < KIN else None


def _unlikeness(growth: float, colours: np.ndarray, known: np.ndarray) -> float:
    difference = cv2.norm(colours, known, cv2.NORM_L1) / known.size
    return math.log(growth) ** 2 / GROWTH + difference * COLOUR_WEIGHT
