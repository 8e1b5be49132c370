"""Events and object metadata in ONVIF's JSON-over-MQTT format."""

import json
from typing import Any

from edge.events.reporter import Report
from edge.messages import CAMERA_RULE, timestamp, topic_of
from edge.outputs.mqtt.publisher import Publisher
from edge.person import UNKNOWN, Person
from edge.settings import Settings

_MODULE = "people"
_POSITIONS_EVERY = 1.0
_BEHAVIOURS = {
    "smoking": ("Smoking", "Other"),
    "phoning": ("UsingMobile", "Other"),
    "texting": ("UsingMobile", "Other"),
    "sitting": ("Activity", "Sitting"),
    "standing": ("Activity", "Standing"),
    "walking": ("Activity", "Walking"),
    "running": ("Activity", "Running"),
    "bicycling": ("Activity", "Other"),
}
"""The labels that ONVIF has a word for, in its schema's order. For one key, the later wins."""


class Onvif:
    def __init__(self, settings: Settings, publisher: Publisher) -> None:
        self._camera, self._publisher = settings.camera, publisher
        self._zones, self._rules = settings.zones, [CAMERA_RULE, *settings.rules]
        self._properties: dict[tuple[str, str], dict[str, Any] | None] = {}
        self._state: object = None
        self._positions_due = 0.0

    def write(self, report: Report) -> None:
        frame = report.view.frame
        if report.state is not self._state:
            self._state = report.state
            self._update_properties(report)
        for visitor in report.visitors:
            for line in visitor.crossed:
                data = {"ObjectId": str(visitor.person.id)}
                self._publisher.send(*self._event("LineDetector/Crossed", line, frame.wall, data))
        if report.events or (report.view.people and frame.t >= self._positions_due):
            self._positions_due = frame.t + _POSITIONS_EVERY
            deliver = self._publisher.send if report.events else self._publisher.mention
            topic = topic_of(self._camera, f"onvif-mj/VideoAnalytics/{self._camera}/{_MODULE}")
            deliver(topic, _compact({"Frame": [_metadata(report)]}))

    def _update_properties(self, report: Report) -> None:
        now: dict[tuple[str, str], dict[str, Any] | None] = {}
        for zone in self._zones:
            ids = [visitor.person.id for visitor in report.visitors if zone in visitor.zones]
            inside = {"ObjectId": " ".join(map(str, ids)), "IsInside": bool(ids)}
            now["FieldDetector/ObjectsInside", zone] = inside if report.state.zones else None
        for rule in self._rules:
            alerts = [alert for alert in report.state.alerts if alert.rule == rule]
            people = " ".join(str(alert.id) for alert in alerts if alert.id is not None)
            now["ae:Alert", rule] = {"ObjectId": people, "ae:IsActive": bool(alerts)}
        for key, data in now.items():
            if data != self._properties.get(key, {}):
                topic, payload = self._event(*key, report.view.frame.wall, data)
                self._publisher.retain(topic, payload if data else "")  # empty deletes a property
        self._properties = now

    def _event(self, kind: str, rule: str, wall: float, data: object) -> tuple[str, str]:
        topic = topic_of(self._camera, f"onvif-ej/RuleEngine/{kind}/&{self._camera}/{rule}")
        source = {"VideoSource": self._camera, "Rule": rule}
        return topic, _compact({"UtcTime": timestamp(wall), "Source": source, "Data": data})


def _compact(payload: object) -> str:
    return json.dumps(payload, separators=(",", ":"))


def _metadata(report: Report) -> dict[str, Any]:
    frame: dict[str, Any] = {
        "@UtcTime": timestamp(report.view.frame.wall),
        "@Source": _MODULE,
        "@context": {"ae": "urn:actionedge"},
        "Object": [_object(person) for person in report.view.people],
    }
    if ended := [{"@ObjectId": event.id} for event in report.events if event.type == "end"]:
        frame["ObjectTree"] = {"Delete": ended}
    return frame


def _object(person: Person) -> dict[str, Any]:
    left, top, width, height = person.box
    xs = [round(2 * (left + share * width) - 1, 3) for share in (0, 0.5, 1)]
    ys = [round(1 - 2 * (top + share * height), 3) for share in (0, 0.5, 1)]  # y points up
    standard = dict(
        words for label, words in _BEHAVIOURS.items() if label in person.labels.values()
    )
    ours = {f"ae:{level}": label for level, label in person.labels.items() if label != UNKNOWN}
    appearance = {
        "Shape": {
            "BoundingBox": {"@left": xs[0], "@top": ys[0], "@right": xs[2], "@bottom": ys[2]},
            "CenterOfGravity": {"@x": xs[1], "@y": ys[1]},
        },
        "Class": {"Type": [{"#text": "Human"}]},
        "HumanBody": {"Behaviour": standard | ours},
    }
    return {"@ObjectId": person.id, "Appearance": appearance}
