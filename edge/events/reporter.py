"""Turns what is in view into the messages that say so."""

import itertools
import os
from collections import Counter
from dataclasses import dataclass
from typing import Any

from edge.capture.frame import Frame
from edge.events.alerts import Alerts
from edge.events.changes import Kind, Sighting, changes, describe
from edge.events.rules import Levels
from edge.events.visitors import Visitor, Visitors
from edge.messages import Alert, CameraFault, CameraState, Event, State, heading
from edge.person import UNKNOWN, Person
from edge.settings import Settings


@dataclass(frozen=True, slots=True)
class View:
    """What was made of one frame."""

    frame: Frame
    people: list[Person]
    camera_state: CameraState = "ok"
    fault: CameraFault | None = None
    latency: float | None = None
    """Seconds that the pipeline took, if it saw this frame."""


@dataclass(frozen=True, slots=True)
class Report:
    """All that the outputs are told about one frame."""

    view: View
    visitors: list[Visitor]
    """Empty if the site has no zones, lines or rules."""
    events: list[Event]
    alerts: list[Alert]
    state: State
    """The same object as in the last report, unless something in it changed."""


class Reporter:
    def __init__(self, settings: Settings, levels: Levels) -> None:
        self.camera, self.levels, self._zones = settings.camera, levels, settings.zones
        self.boot = os.urandom(4).hex()
        needed = settings.zones or settings.lines or settings.rules
        self._visitors = Visitors(settings.zones, settings.lines) if needed else None
        self._alerts = Alerts(settings, levels, self.heading)
        self._seq = itertools.count()
        self._sightings: list[Sighting] = []
        self._state: State | None = None
        self._aspect = 1.0

    def report(self, view: View, last: bool = False) -> Report:
        frame = view.frame
        if frame.image is not None:
            self._aspect = frame.image.shape[1] / frame.image.shape[0]
        visitors = (
            self._visitors.update(view.people, frame.t, self._aspect) if self._visitors else []
        )
        sightings = [Sighting(v.person, v.zones) for v in visitors] or [*map(Sighting, view.people)]
        events = [self._event(frame, *change) for change in changes(self._sightings, sightings)]
        self._sightings = sightings
        alerts = (
            self._alerts.finish(frame) if last else self._alerts.update(frame, visitors, view.fault)
        )
        if not self._state or events or alerts or view.camera_state != self._state.camera_state:
            self._state = self._count(frame, view.camera_state)
        return Report(view, visitors, events, alerts, self._state)

    def finish(self, last: Frame) -> Report:
        """Ends whatever is still open."""
        camera_state = self._state.camera_state if self._state else "down"
        return self.report(View(Frame(last.t, last.wall), [], camera_state), last=True)

    def heading(self, frame: Frame) -> dict[str, Any]:
        return heading(self.camera, self.boot, frame.wall)

    def _event(self, frame: Frame, kind: Kind, sighting: Sighting) -> Event:
        body = describe(sighting.person)
        if self._zones:
            body["zones"] = sighting.zones
        return Event(**self.heading(frame), seq=next(self._seq), type=kind, **body)

    def _count(self, frame: Frame, camera_state: CameraState) -> State:
        seen = Counter(pair for person, _ in self._sightings for pair in person.labels.items())
        inside = Counter(zone for _, zones in self._sightings for zone in zones)
        counts: dict[str, Any] = {
            "people": len(self._sightings),
            "labels": {
                level: {label: seen[level, label] for label in (*names, UNKNOWN)}
                for level, names in self.levels.items()
            },
            "zones": {zone: inside[zone] for zone in self._zones},
        }
        if camera_state != "ok":
            counts = dict.fromkeys(counts)
        alerts = self._alerts.open
        return State(**self.heading(frame), camera_state=camera_state, **counts, alerts=alerts)
