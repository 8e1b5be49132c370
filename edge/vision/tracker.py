"""Follows people from frame to frame: adds, updates and deletes their tracks."""

from collections.abc import Callable, Iterator
from itertools import count

from edge.vision import lifespan, matching
from edge.vision.box import Box
from edge.vision.perspective import Perspective
from edge.vision.scene import Scene
from edge.vision.track import Track
from edge.vision.verifier import Sighting, Verifier

KEEP, START = 1.0, 2.5
"""The scores that keep a track, and that start one."""
OFF_CENTRE = 0.55
"""A sighting that overlaps its guess by less is looked at again, from where it lies."""
CROWDED = 0.15
"""The share of a box that another must cover to disturb it."""
NESTED = 0.75
"""The share of the smaller of two boxes that the other must cover to hold it."""
TWINS = 0.5
"""Of two tracks that overlap more, only one gives way: both may be on one person."""
STRIDE, STEADYING = 0.45, 0.7
"""A walker's width, in heights, and how far a narrower box is filled out to it."""
MAX_TRACKS = 200


class Tracker:
    def __init__(self, verifier: Verifier, ids: Iterator[int] | None = None) -> None:
        self._verifier, self._ids = verifier, ids or count(1)
        self.tracks: list[Track] = []
        self._perspective = Perspective()
        self._looked: list[Track] = []
        self._trusted: list[Track] = []
        """Seen at their last look, and not looked at in this frame."""

    @property
    def confirmed(self) -> list[Track]:
        return [track for track in self.tracks if track.id]

    def follow(self, scene: Scene, t: float, in_time: Callable[[], bool]) -> list[Sighting]:
        """Look for each person who is due where they should be, the longest unseen first."""
        for track in self.tracks:
            track.filter.predict(t)
        self._mark_crowded()
        sightings, self._looked, self._trusted = [], [], []
        for track in sorted(self.tracks, key=lambda track: track.due_at):
            if track.due_at <= t and (not self._looked or in_time()):
                self._looked.append(track)
                if sighting := self._look(scene, track):
                    sightings.append(sighting)
            elif not track.missed:
                self._trusted.append(track)
        return sightings

    def explained(self, sightings: list[Sighting]) -> list[Box]:
        """Where people are known to be in this frame."""
        return [sighting.box for sighting in sightings] + [track.box for track in self._trusted]

    def update(self, sightings: list[Sighting], scene: Scene, t: float) -> None:
        weighed = [
            Sighting(_completed(box, scene), worth)
            for box, score in sightings
            if (worth := score - self._perspective.penalty(box, scene.height)) > KEEP
        ]
        sightings = matching.distinct(weighed, [track.box for track in self._trusted])
        boxes = [sighting.box for sighting in sightings]
        colours, unclaimed = [scene.colours(box) for box in boxes], list(range(len(boxes)))
        seeking = [track for track in self.tracks if track.missed or track in self._looked]
        for track, number in matching.match(seeking, boxes, colours):
            unclaimed.remove(number)
            track.hit(sightings[number], colours[number], scene, t)
            if track.id and track.plain and track.travelled and track.filter.speed > 0.2:
                self._perspective.learn(boxes[number], scene.height)
        for track in self._looked:
            if track.seen_at < t:
                track.miss(t)
        self.tracks = [track for track in self.tracks if not lifespan.gone(track, scene, t)]
        for number in unclaimed:
            if sightings[number].score > START and self._has_room_for(boxes[number]):
                self.tracks.append(Track(sightings[number], colours[number], t))
        for track in [track for track in self.tracks if not track.id and lifespan.proven(track)]:
            self._confirm(track)

    def _look(self, scene: Scene, track: Track) -> Sighting | None:
        guess = track.box.clipped(scene.width, scene.height)
        if guess.area < 1:
            return None
        taken = [
            other.box
            for other in track.neighbours
            if other.box.iou(track.box) < TWINS or _claim(other) > _claim(track)
        ]
        sighting = self._verifier.look(scene, guess, taken)
        if sighting.score > KEEP - 2 and sighting.box.iou(guess) < OFF_CENTRE:
            sighting = self._verifier.look(scene, sighting.box, taken)
        return sighting if sighting.score > KEEP else None

    def _confirm(self, track: Track) -> None:
        if lost := matching.former_self(track, self.confirmed):
            track.id, track.born_at, track.travelled = lost.id, lost.born_at, lost.travelled
            self.tracks.remove(lost)
        else:
            track.id = next(self._ids)

    def _has_room_for(self, box: Box) -> bool:
        """A box mostly in or around somebody's is a part of them, or them and their shadow."""
        others = (track.box for track in self.tracks if not track.missed)
        nested = any(box.shared(other) > NESTED * min(box.area, other.area) for other in others)
        return not nested and len(self.tracks) < MAX_TRACKS

    def _mark_crowded(self) -> None:
        """A sweep from left to right, so that a crowd does not cost its square."""
        passed: list[tuple[float, Track]] = []
        for track in sorted(self.tracks, key=lambda track: track.box.edges[0]):
            box, track.crowded, track.neighbours = track.box, False, []
            left = box.x - box.width / 2
            passed = [(right, other) for right, other in passed if right > left]
            for _, other in passed:
                shared = box.shared(other.box)
                for hidden, front in ((track, other), (other, track)):
                    if shared and front.id and not front.missed:
                        hidden.neighbours.append(front)
                        hidden.crowded |= shared > CROWDED * hidden.box.area
            passed.append((left + box.width, track))


def _claim(track: Track) -> tuple[bool, float]:
    """Who has the better right to a person. The lower feet are the nearer."""
    return bool(track.id) and not track.missed, track.box.edges[3]


def _completed(box: Box, scene: Scene) -> Box:
    """With room for the next stride, and with the part that is past a side of the frame.

    Without that part, whoever enters would seem slow.
    """
    x, y, width, height = box
    reach = width / 2 + 0.02 * height
    side = (x > scene.width - reach) - (x < reach)
    more = (1 if side else STEADYING) * max(STRIDE * height - width, 0)
    return Box(x + side * more / 2, y, width + more, height)
