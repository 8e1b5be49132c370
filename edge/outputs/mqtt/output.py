"""Which message goes to which topic, and when."""

import logging
import time
from threading import Event

import numpy as np

from edge.errors import Failure
from edge.events.health import HealthMeter
from edge.events.reporter import Report, Reporter
from edge.messages import Alert, Health, State, heading, topic_of
from edge.outputs.drawing import annotate, as_jpeg, canvas_size
from edge.outputs.mqtt import home_assistant
from edge.outputs.mqtt.onvif import Onvif
from edge.outputs.mqtt.publisher import Publisher
from edge.settings import Settings

log = logging.getLogger(__name__)

_SNAPSHOT_SIDE = 480
FILE_PATIENCE, STOP_PATIENCE = 10.0, 2.0
"""Seconds to wait for the broker after a file's end, and after a signal."""


class MqttOutput:
    def __init__(
        self, settings: Settings, reporter: Reporter, meter: HealthMeter, stop: Event
    ) -> None:
        self._camera, self._interval = settings.camera, settings.mqtt.health_interval
        self._boot, self._meter, self._stop = reporter.boot, meter, stop
        self._settings, mqtt = settings, settings.mqtt
        wake_topics = [home_assistant.STATUS_TOPIC] if mqtt.home_assistant else []
        self._publisher = Publisher(mqtt, settings.camera, reporter.boot, wake_topics)
        if mqtt.home_assistant:
            self._publisher.retain(*home_assistant.discovery(settings, reporter.levels))
        self._onvif = Onvif(settings, self._publisher) if mqtt.onvif else None
        self._image: np.ndarray | None = None
        self._state: State | None = None
        self._health_due = 0.0
        self._health_covers: object = None

    def write(self, report: Report) -> None:
        for event in report.events:
            self._publisher.send(topic_of(self._camera, "events"), event.to_json())
        if report.view.frame.image is not None:
            self._image = report.view.frame.image
        for alert in report.alerts:
            self._publisher.send(topic_of(self._camera, "alerts"), alert.to_json())
            self._send_snapshot(alert, report)
        if self._onvif:
            self._onvif.write(report)
        if report.state is not self._state:
            self._state = report.state
            self._publisher.retain(topic_of(self._camera, "state"), report.state.to_json())
        self._meter.count(report)
        news = report.state.camera_state, self._publisher.connections
        if news != self._health_covers or time.monotonic() >= self._health_due:
            self._health_covers, self._health_due = news, time.monotonic() + self._interval
            self._send_health()

    def close(self) -> None:
        """Raises a Failure if a run that ended by itself did not deliver everything."""
        publisher, stop = self._publisher, self._stop
        publisher.drain(lambda waited: waited < (STOP_PATIENCE if stop.is_set() else FILE_PATIENCE))
        self._send_health()
        publisher.close()
        losses = []
        if publisher.backlog:
            fate = "wait in the spool for the next run" if publisher.spooled else "are lost"
            losses.append(f"{publisher.backlog} undelivered messages {fate}")
        if publisher.dropped:
            losses.append(f"{publisher.dropped} messages were dropped")
        if losses:
            cause = publisher.problem or "it did not acknowledge them in time"
            summary = f"{' and '.join(losses)}; broker {publisher.address}: {cause}"
            if not stop.is_set():
                raise Failure(summary)
            log.warning("%s", summary)

    def _send_snapshot(self, alert: Alert, report: Report) -> None:
        rule, image = self._settings.rules.get(alert.rule), self._image
        if rule and rule.snapshot and alert.type == "start" and image is not None:
            picture = annotate(image, report, self._settings, canvas_size(image, _SNAPSHOT_SIDE))
            topic = topic_of(self._camera, f"snapshots/{alert.alert}")
            self._publisher.send(topic, as_jpeg(picture))

    def _send_health(self) -> None:
        assert self._state
        health = Health(
            **heading(self._camera, self._boot, time.time()),
            camera_state=self._state.camera_state,
            people=self._state.people,
            **self._meter.read(),
            backlog=self._publisher.backlog,
            dropped_events=self._publisher.dropped,
            name_conflict=self._publisher.name_conflict,
        )
        self._publisher.mention(topic_of(self._camera, "health"), health.to_json())
