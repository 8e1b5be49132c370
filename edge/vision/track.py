"""One person over time: where they are, how they look, and how sure that is."""

import math

import cv2
import numpy as np

from edge.vision.box import Box
from edge.vision.kalman import BoxFilter
from edge.vision.scene import Scene
from edge.vision.verifier import Sighting

NOISE = 0.02
"""The error of a plain sighting, in body heights. Doubt multiplies it."""
CROWDED_DOUBT, DOUBT_PER_POINT, DOUBT_PER_GROWTH = 1.0, 0.35, 8.0
"""A sighting is doubted when somebody overlaps, its score falls, or its height jumps."""
USUAL_SPREAD, USUAL_GROWTH = 3.0, 0.08
"""Falls and jumps up to these are nothing."""
USUAL_SECONDS = 3.0
"""How slowly a lower score becomes the usual one."""
PLAIN = 0.8
"""A sighting with less doubt teaches the person's colours."""
COLOUR_MEMORY = 0.12

LOOK_INTERVAL, STEADY_INTERVAL, RESTING_INTERVAL = 0.06, 0.18, 0.25
"""Seconds between looks at someone in doubt, in plain view, and in plain view and still."""
RESTING_SPEED = 0.1

FIRM = 3.0
"""A track that lives on lower scores than this, in the open, is slowly given up."""
EVIDENCE_COST = 1.2
"""A new track's evidence is the sum of its scores, less this for each look."""
STIRRING = 0.0005
"""The share of a box that must move to show life."""
TRAVELLED = 0.25
"""Body heights from where it began."""


class Track:
    def __init__(self, sighting: Sighting, colours: np.ndarray, t: float) -> None:
        self.filter = BoxFilter(sighting.box, t, NOISE**2)
        self.id = 0
        """0 until the track is confirmed."""
        self.colours = colours
        self.score = self._usual_score = sighting.score
        self.origin = self.last_plain = sighting.box
        self.born_at = self.looked_at = self.seen_at = self.plain_at = self.stirred_at = t
        self.due_at = t
        self.evidence = sighting.score - EVIDENCE_COST
        self.stirs, self.travelled = 0, False
        self.crowded = False
        """Whether another track overlaps it."""
        self.neighbours: list[Track] = []
        """The confirmed tracks in sight that touch it."""
        self.exposure = 0.0
        """Seconds for which it has been missed or doubtful with nobody in the way."""

    @property
    def box(self) -> Box:
        return self.filter.box

    @property
    def missed(self) -> bool:
        return self.seen_at < self.looked_at

    @property
    def plain(self) -> bool:
        return self.plain_at == self.looked_at

    @property
    def presence(self) -> float:
        """The chance that its box is on a person."""
        return math.exp(self.seen_at - self.looked_at) / (1 + math.exp(-self.score))

    def hit(self, sighting: Sighting, colours: np.ndarray, scene: Scene, t: float) -> None:
        box, score = sighting
        elapsed, self.looked_at, self.seen_at = t - self.looked_at, t, t
        doubt = (
            CROWDED_DOUBT * self.crowded
            + DOUBT_PER_POINT * max(self._usual_score - score - USUAL_SPREAD, 0)
            + DOUBT_PER_GROWTH * max(abs(math.log(box.height / self.box.height)) - USUAL_GROWTH, 0)
        )
        self.filter.correct(box, (NOISE * (1 + doubt)) ** 2, 1 / (1 + doubt))
        if doubt < PLAIN:
            self.last_plain, self.plain_at = box, t
            self.colours = cv2.addWeighted(
                self.colours, 1 - COLOUR_MEMORY, colours, COLOUR_MEMORY, 0
            )
        self._weigh(score, elapsed)
        resting = self.filter.speed < RESTING_SPEED
        self._note_life(box, resting, scene)
        steady = RESTING_INTERVAL if resting else STEADY_INTERVAL
        self.due_at = t + (0 if not self.id else steady if doubt < PLAIN else LOOK_INTERVAL)

    def miss(self, t: float) -> None:
        if not self.crowded:
            self.exposure += t - self.looked_at
        self.looked_at, self.due_at = t, t + LOOK_INTERVAL
        self.evidence -= EVIDENCE_COST

    def _weigh(self, score: float, elapsed: float) -> None:
        follow = 0.3 if score > self._usual_score else min(elapsed / USUAL_SECONDS, 1)
        self._usual_score += (score - self._usual_score) * follow
        self.score += (score - self.score) * 0.4
        self.evidence += score - EVIDENCE_COST
        if score > FIRM:
            self.exposure = max(self.exposure - 2 * elapsed, 0)
        elif not self.crowded:
            self.exposure += elapsed / 2

    def _note_life(self, box: Box, resting: bool, scene: Scene) -> None:
        if not self.travelled:
            self.travelled = math.dist(box[:2], self.origin[:2]) > TRAVELLED * box.size
        if not resting or (
            not self.crowded and cv2.countNonZero(scene.mhi[box.region()]) > STIRRING * box.area
        ):
            self.stirred_at = self.seen_at
            self.stirs += 1
