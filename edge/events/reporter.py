"""Turns what is in view into the messages that say so."""

import itertools
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from edge.capture.frame import Frame
from edge.errors import BadInput
from edge.events.changes import changes, describe
from edge.messages import CameraState, Event, State, timestamp
from edge.person import UNKNOWN, Person
from edge.settings import Settings

Levels = Mapping[str, Sequence[str]]


@dataclass(frozen=True, slots=True)
class Report:
    """All that the outputs are told about one frame."""

    frame: Frame
    people: list[Person]
    events: list[Event]
    state: State
    """The same object as in the last report, unless something in it changed."""
    latency: float | None
    """Seconds that the pipeline took, if it saw this frame."""


class Reporter:
    def __init__(self, settings: Settings, levels: Levels) -> None:
        if taken := levels.keys() & Event.model_fields.keys():
            raise BadInput(f"a level cannot be named {taken.pop()}: events have such a key")
        self.camera, self.levels = settings.camera, levels
        self.boot = os.urandom(4).hex()
        self._seq = itertools.count()
        self._people: list[Person] = []
        self._state: State | None = None

    def report(
        self,
        frame: Frame,
        people: list[Person],
        camera_state: CameraState,
        latency: float | None = None,
    ) -> Report:
        events = [
            Event(**self.heading(frame), seq=next(self._seq), type=kind, **describe(person))
            for kind, person in changes(self._people, people)
        ]
        self._people = people
        if not self._state or events or camera_state != self._state.camera_state:
            self._state = self._count(frame, camera_state)
        return Report(frame, people, events, self._state, latency)

    def finish(self, last: Frame) -> Report:
        """Ends whatever is still open."""
        camera_state = self._state.camera_state if self._state else "down"
        return self.report(Frame(last.t, last.wall), [], camera_state)

    def heading(self, frame: Frame) -> dict[str, Any]:
        """What every message starts with."""
        return {"v": 1, "camera": self.camera, "boot": self.boot, "ts": timestamp(frame.wall)}

    def _count(self, frame: Frame, camera_state: CameraState) -> State:
        seen = Counter(pair for person in self._people for pair in person.labels.items())
        labels = {
            level: {label: seen[level, label] for label in (*names, UNKNOWN)}
            for level, names in self.levels.items()
        }
        counts: dict[str, Any] = {"people": len(self._people), "labels": labels}
        if camera_state != "ok":
            counts = dict.fromkeys(counts)
        return State(**self.heading(frame), camera_state=camera_state, **counts)
