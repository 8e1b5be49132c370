"""Follows people from frame to frame: adds, updates and deletes their tracks."""

from collections.abc import Callable, Iterator
from itertools import count

from edge.vision.box import Box
from edge.vision.scene import Scene
from edge.vision.track import GATE, Track
from edge.vision.verifier import Sighting, Verifier

KEEP, START = -0.5, 2.0
"""The scores that keep a track, and that start one."""
SAME_PERSON = 0.5
"""The overlap of two boxes on one person."""
CROWDED = 0.15
"""The share of a box that another must cover to disturb it."""
MISSED_SECONDS, HIDDEN_SECONDS = 0.9, 3.0
"""How long a track outlives its last sighting in the open, and behind somebody."""
LIFELESS_SECONDS, STILL_SECONDS = 20.0, 900.0
"""With no pixel moving for so long it is a thing: sooner if it never went anywhere."""
AGE, CLEAR, LEAVING = 2.0, 5.0, 0.8
MAX_TRACKS = 200


class Tracker:
    def __init__(self, verifier: Verifier, ids: Iterator[int] | None = None) -> None:
        self._verifier, self._ids = verifier, ids or count(1)
        self.tracks: list[Track] = []
        self._looked: list[Track] = []

    @property
    def confirmed(self) -> list[Track]:
        return [track for track in self.tracks if track.id]

    def follow(self, scene: Scene, t: float, in_time: Callable[[], bool]) -> list[Sighting]:
        """Look for each person who is due where they should be, the longest unseen first."""
        for track in self.tracks:
            track.filter.predict(t)
        self._mark_crowded()
        sightings, self._looked = [], []
        for track in sorted(self.tracks, key=lambda track: track.due_at):
            if track.due_at > t or (self._looked and not in_time()):
                break
            self._looked.append(track)
            guess = track.box.clipped(scene.width, scene.height)
            if guess.area < 1:
                continue
            sighting = self._verifier.look(scene, guess)
            if sighting.score > KEEP - 2 and sighting.box.iou(guess) < 0.5:
                sighting = self._verifier.look(scene, sighting.box)
            if sighting.score > KEEP:
                sightings.append(sighting)
        return sightings

    def explained(self, sightings: list[Sighting]) -> list[Box]:
        """Where people are known to be in this frame."""
        return [sighting.box for sighting in sightings] + [track.box for track in self._resting()]

    def update(self, sightings: list[Sighting], scene: Scene, t: float) -> None:
        resting = self._resting()
        sightings = _distinct(sightings, [track.box for track in resting])
        colours = [scene.colours(sighting.box) for sighting in sightings]
        seeking = [track for track in self.tracks if track not in resting]
        pairs = [
            (cost + 3 * (not track.id), row, column)
            for row, track in enumerate(seeking)
            for x, reach in [(track.box.x, 1.5 * track.box.size)]
            for column, (box, _) in enumerate(sightings)
            if abs(box.x - x) < reach and (cost := track.cost(box, colours[column])) < GATE
        ]
        unmatched, unclaimed = set(range(len(seeking))), set(range(len(sightings)))
        for _, row, column in sorted(pairs):
            if row in unmatched and column in unclaimed:
                unmatched.remove(row)
                unclaimed.remove(column)
                seeking[row].hit(sightings[column], colours[column], scene, t)
        for row in unmatched:
            if seeking[row] in self._looked:
                seeking[row].miss(t)
        self.tracks = [track for track in self.tracks if not _gone(track, scene, t)]
        for column in sorted(unclaimed):
            if sightings[column].score > START and self._has_room_for(sightings[column].box):
                self.tracks.append(Track(sightings[column], colours[column], t))
        for track in self.tracks:
            if not track.id and track.proven:
                track.id = next(self._ids)

    def _resting(self) -> list[Track]:
        """Those taken on trust in this frame."""
        return [track for track in self.tracks if not track.missed and track not in self._looked]

    def _has_room_for(self, box: Box) -> bool:
        """A box mostly in or around somebody's is a part of them, or them and their shadow."""
        others = (track.box for track in self.tracks if not track.missed)
        nested = any(box.shared(other) > 0.75 * min(box.area, other.area) for other in others)
        return not nested and len(self.tracks) < MAX_TRACKS

    def _mark_crowded(self) -> None:
        ordered = sorted(self.tracks, key=lambda track: track.box.x - track.box.width / 2)
        for track in ordered:
            track.crowded = False
        for number, track in enumerate(ordered, 1):
            box = track.box
            for other in ordered[number:]:
                if other.box.x - other.box.width / 2 > box.x + box.width / 2:
                    break
                shared = box.shared(other.box)
                track.crowded |= other.solid and shared > CROWDED * box.area
                other.crowded |= track.solid and shared > CROWDED * other.box.area


def _distinct(sightings: list[Sighting], taken: list[Box]) -> list[Sighting]:
    kept = []
    for sighting in sorted(sightings, key=lambda sighting: -sighting.score):
        if all(sighting.box.iou(box) < SAME_PERSON for box in taken):
            kept.append(sighting)
            taken.append(sighting.box)
    return kept


def _gone(track: Track, scene: Scene, t: float) -> bool:
    box = track.box
    inside = box.clipped(scene.width, scene.height).area / box.area
    if inside < 0.3 or t - track.stirred_at > (
        STILL_SECONDS if track.travelled else LIFELESS_SECONDS
    ):
        return True
    if not track.id:
        return track.evidence < 0 or t - track.born_at > HIDDEN_SECONDS
    # Patience is earned, by a long life and clear sightings.
    earned = min((track.seen_at - track.born_at) / AGE, track.score / CLEAR, 1)
    patience = max(earned, 0.2)
    leaving = track.missed and inside < LEAVING
    lost = t - track.seen_at > HIDDEN_SECONDS * patience and track.missed
    return leaving or lost or track.exposure > MISSED_SECONDS * patience
