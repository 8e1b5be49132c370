"""Where each person is, remembered through an occlusion or a change of track id."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import cv2
import numpy as np

from edge.person import Person
from edge.site import Area, Line, Point, side_of

GRACE = 3.5
"""Seconds for which someone unseen is still there: 3 of occlusion, and time to find them again."""
# In body heights:
_EDGE_MARGIN = 0.1
_MOVEMENT = 0.15
_HANDOVER_REACH = 0.75
_WALKING_SPEED = 0.8


@dataclass(eq=False)
class Visitor:
    """Places are in frame heights along both axes, so that distances are true."""

    person: Person
    feet: Point
    origin: Point
    """Where the feet first were."""
    first_seen: float
    last_seen: float
    moved: bool = False
    zones: tuple[str, ...] = ()
    crossed: list[str] = field(default_factory=list)
    """The lines crossed in this frame."""
    anchors: dict[str, Point] = field(default_factory=dict)
    """For each line, the last place that was clearly to one side of it."""


class Visitors:
    def __init__(self, zones: Mapping[str, Area], lines: Mapping[str, Line]) -> None:
        self._zones, self._lines = zones, lines
        self._aspect = 1.0
        self._known: dict[int, Visitor] = {}

    def update(self, people: list[Person], t: float, aspect: float) -> list[Visitor]:
        """One for each person, in order. `aspect` is the frame's width over its height."""
        self._aspect, known = aspect, self._known
        for person in people:
            left, top, width, height = person.box
            feet = self._scaled((left + width / 2, top + height))
            visitor = known.setdefault(person.id, Visitor(person, feet, feet, t, t))
            visitor.person, visitor.feet, visitor.last_seen = person, feet, t
        present = [person.id for person in people]
        for number in sorted(known.keys() - present):
            if t - known[number].last_seen > GRACE or self._hand_over(known[number], present):
                del known[number]
        visitors = [known[number] for number in present]
        for visitor in visitors:
            self._place(visitor)
        return visitors

    def _hand_over(self, lost: Visitor, present: list[int]) -> bool:
        """A track that began about when and where another ended is the same visitor."""

        def strides_away(heir: Visitor) -> float:
            unseen = heir.first_seen - lost.last_seen
            if unseen < -1 or heir.first_seen <= lost.first_seen:
                return math.inf
            reach = (_HANDOVER_REACH + _WALKING_SPEED * max(unseen, 0)) * lost.person.box[3]
            return math.dist(heir.origin, lost.feet) / max(reach, 1e-6)

        heir = min((self._known[number] for number in present), key=strides_away, default=None)
        if heir is None or strides_away(heir) > 1:
            return False
        lost.person, lost.feet, lost.last_seen = heir.person, heir.feet, heir.last_seen
        if not lost.moved:  # the step from one still thing to another is no movement
            lost.origin = heir.origin
        self._known[heir.person.id] = lost
        return True

    def _place(self, visitor: Visitor) -> None:
        height = visitor.person.box[3]
        margin = _EDGE_MARGIN * height
        visitor.moved |= math.dist(visitor.origin, visitor.feet) > _MOVEMENT * height
        visitor.zones = tuple(
            name
            for name, zone in self._zones.items()
            # Leaving takes a clear step, so that someone on the edge does not flicker.
            if self._depth(zone, visitor.feet) >= (-margin if name in visitor.zones else -1e-6)
        )
        visitor.crossed = [name for name in self._lines if self._crosses(visitor, name, margin)]

    def _depth(self, zone: Area, point: Point) -> float:
        corners = np.array([self._scaled(corner) for corner in zone.polygon], np.float32)
        return cv2.pointPolygonTest(corners, point, measureDist=True)

    def _crosses(self, visitor: Visitor, name: str, margin: float) -> bool:
        line, feet = self._lines[name], visitor.feet
        start, end = map(self._scaled, line.points)
        side = side_of(start, end, feet)
        if abs(side) < margin * math.dist(start, end):
            return False
        anchor, visitor.anchors[name] = visitor.anchors.get(name, feet), feet
        return (
            side * side_of(start, end, anchor) < 0
            and side_of(anchor, feet, start) * side_of(anchor, feet, end) <= 1e-9
            and line.direction in ("both", "right" if side > 0 else "left")
        )

    def _scaled(self, point: Point) -> Point:
        return point[0] * self._aspect, point[1]
