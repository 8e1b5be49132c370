"""One person over time: where they are, how they look, and how sure that is."""

import math

import cv2
import numpy as np

from edge.vision.box import Box
from edge.vision.kalman import BoxFilter
from edge.vision.scene import Scene
from edge.vision.verifier import Sighting

NOISE, CROWDED_NOISE = 0.025**2, 0.06**2
"""Variance of a sighting, in body heights, for someone alone and someone partly hidden."""
SURE = 3.0
"""The score of a sighting that leaves no doubt."""
FIRM = 2.0
"""A track that lives on lower scores than this, in the open, is slowly given up."""
LOOK_INTERVAL, STEADY_INTERVAL, RESTING_INTERVAL = 0.06, 0.12, 0.25
RESTING_SPEED = 0.1

EVIDENCE_COST, EVIDENCE_NEEDED = 1.5, 5.0
"""A track is shown once its scores, less the cost of each, add up to this."""
STIRS_NEEDED, STIRRING = 3, 0.0005
"""Someone who has not gone anywhere must be seen so often with this share of them moving."""
TRAVELLED = 0.25

COLOUR_WEIGHT = 0.12
GATE = 9.0


class Track:
    def __init__(self, sighting: Sighting, colours: np.ndarray, t: float) -> None:
        self.filter = BoxFilter(sighting.box, t, NOISE)
        self.id = 0
        """0 until the track is confirmed."""
        self.score, self.colours = sighting.score, colours
        self.seen_at = self.looked_at = self.stirred_at = self.born_at = t
        self.due_at = t
        self.stirs, self.evidence = 0, sighting.score - EVIDENCE_COST
        self.origin, self.travelled = sighting.box, False
        self.crowded = False
        """Whether another track overlaps it."""
        self.exposure = 0.0
        """Seconds for which it has been missed or doubtful with nobody in the way."""

    @property
    def box(self) -> Box:
        return self.filter.box

    @property
    def missed(self) -> bool:
        return self.seen_at < self.looked_at

    @property
    def solid(self) -> bool:
        """Whether it can hide others."""
        return self.id > 0 and not self.missed

    @property
    def proven(self) -> bool:
        return self.evidence >= EVIDENCE_NEEDED and (self.travelled or self.stirs >= STIRS_NEEDED)

    @property
    def presence(self) -> float:
        """The chance that its box is on a person."""
        return math.exp(self.seen_at - self.looked_at) / (1 + math.exp(-self.score))

    def cost(self, box: Box, colours: np.ndarray) -> float:
        """How badly a sighting fits, up to `GATE`."""
        own = self.box
        shift = ((box.x - own.x) ** 2 + (box.y - own.y) ** 2) / own.size**2
        if (far := shift / (self.filter.variance + 0.01)) > GATE:
            return far
        growth = math.log(box.height / own.height)
        unlike = cv2.norm(colours, self.colours, cv2.NORM_L1) / colours.size
        return far + growth**2 / 0.03 + unlike * COLOUR_WEIGHT

    def hit(self, sighting: Sighting, colours: np.ndarray, scene: Scene, t: float) -> None:
        box, score = sighting
        plain = score > SURE and not self.crowded
        self.filter.correct(box, NOISE if plain else CROWDED_NOISE, 1 if plain else 0.4)
        if plain:
            self.colours = cv2.addWeighted(self.colours, 0.8, colours, 0.2, 0)
        self.score += (score - self.score) * 0.4
        self.evidence += score - EVIDENCE_COST
        if score > FIRM:
            self.exposure = max(self.exposure - 2 * (t - self.looked_at), 0)
        elif not self.crowded:
            self.exposure += (t - self.looked_at) / 2
        self.seen_at = self.looked_at = t
        if not self.travelled:
            way = math.hypot(box.x - self.origin.x, box.y - self.origin.y)
            self.travelled = way > TRAVELLED * box.size
        resting = self.filter.speed < RESTING_SPEED
        moving = scene.mhi[box.region()]
        if not resting or (not self.crowded and cv2.countNonZero(moving) > STIRRING * box.area):
            self.stirred_at = t
            self.stirs += 1
        steady = plain and self.id
        self.due_at = t + (
            LOOK_INTERVAL if not steady else RESTING_INTERVAL if resting else STEADY_INTERVAL
        ) * bool(self.id)

    def miss(self, t: float) -> None:
        if not self.crowded:
            self.exposure += t - self.looked_at
        self.looked_at, self.due_at = t, t + LOOK_INTERVAL
        self.evidence -= EVIDENCE_COST
