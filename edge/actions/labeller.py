"""Runs the action nets on whoever's labels are stalest."""

import math
from collections.abc import Callable, Mapping

from edge.actions.belief import Belief
from edge.actions.conflicts import Conflicts
from edge.inference.manifest import Level
from edge.inference.net import Net
from edge.vision.scene import Scene
from edge.vision.track import Track

NEW_MANNER = 0.22
"""A change this large, in a box's aspect or the root of its speed, may be a new action."""
PASSING = 0.3
"""Body heights a second. The hands of someone small who goes faster are not worth a reading."""
READINGS_PER_FRAME = 4
"""Spreads the refreshes over frames. A new person's first readings come on top."""


class Labeller:
    def __init__(self, levels: Mapping[str, Level], nets: Mapping[str, Net]) -> None:
        self._levels, self._nets, self._conflicts = levels, nets, Conflicts(levels)
        self.beliefs: dict[int, dict[str, Belief]] = {}
        """By track id and level."""
        self._manners: dict[int, tuple[float, float]] = {}

    def refresh(
        self, tracks: list[Track], scene: Scene, t: float, in_time: Callable[[], bool]
    ) -> None:
        self.beliefs = {
            track.id: self.beliefs.get(track.id)
            or {name: Belief(level, t) for name, level in self._levels.items()}
            for track in tracks
        }
        self._manners = {track.id: self._manner(track) for track in tracks}
        due = sorted(
            (belief.is_read, belief.due_at, number, name)
            for number, track in enumerate(tracks)
            if not track.missed
            for name, belief in self.beliefs[track.id].items()
            if belief.due_at <= t and not self._conflicts.implied(name, self.beliefs[track.id])
        )
        for done, (is_read, _, number, name) in enumerate(due):
            # One reading always runs, so that nobody starves on a slow box.
            if done and ((is_read and done >= READINGS_PER_FRAME) or not in_time()):
                break
            self._read(name, tracks[number], scene, t)

    def _manner(self, track: Track) -> tuple[float, float]:
        """Speed and shape, as of their last change. A change makes settled labels due again."""
        now = track.filter.speed**0.5, track.box.width / track.box.height
        before = self._manners.get(track.id, now)
        if math.dist(now, before) < NEW_MANNER:
            return before
        for belief in self.beliefs[track.id].values():
            belief.unsettle()
        return now

    def _read(self, name: str, track: Track, scene: Scene, t: float) -> None:
        level, beliefs, box = self._levels[name], self.beliefs[track.id], track.box
        height, speed = box.size * scene.zoom, track.filter.speed
        if level.max_aspect and box.width > level.max_aspect * box.height:
            beliefs[name].give_up(t)
        elif speed > PASSING and (label := level.label_if_small(height)):
            beliefs[name].assume(label, height, t)
        else:
            beliefs[name].add(self._nets[name].read(scene, box, speed), height, t)
        self._conflicts.settle(name, beliefs)
