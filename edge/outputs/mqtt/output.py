"""Which message goes to which topic, and when."""

import logging
import time
from threading import Event

from edge.errors import Failure
from edge.events.health import HealthMeter
from edge.events.reporter import Report, Reporter
from edge.messages import Health, State, topic_of
from edge.outputs.mqtt.publisher import Publisher
from edge.settings import Settings

log = logging.getLogger(__name__)

FILE_PATIENCE, STOP_PATIENCE = 10.0, 2.0
"""Seconds to wait for the broker after a file's end, and after a signal."""


class MqttOutput:
    def __init__(
        self, settings: Settings, reporter: Reporter, meter: HealthMeter, stop: Event
    ) -> None:
        self._camera, self._interval = settings.camera, settings.mqtt.health_interval
        self._reporter, self._meter, self._stop = reporter, meter, stop
        self._publisher = Publisher(settings.mqtt, settings.camera, reporter.boot)
        self._state: State | None = None
        self._health_due = 0.0
        self._health_covers: object = None

    def write(self, report: Report) -> None:
        for event in report.events:
            self._publisher.send(topic_of(self._camera, "events"), event.to_json())
        if report.state is not self._state:
            self._state = report.state
            self._publisher.retain(topic_of(self._camera, "state"), report.state.to_json())
        self._meter.count(report)
        news = report.state.camera_state, self._publisher.connections
        if news != self._health_covers or time.monotonic() >= self._health_due:
            self._health_covers, self._health_due = news, time.monotonic() + self._interval
            self._publisher.mention(
                topic_of(self._camera, "health"), self._health(report).to_json()
            )

    def close(self) -> None:
        """Raises a Failure if a run that ended by itself did not deliver everything."""
        publisher, stop = self._publisher, self._stop
        publisher.close(lambda waited: waited < (STOP_PATIENCE if stop.is_set() else FILE_PATIENCE))
        losses = []
        if publisher.backlog:
            fate = "wait in the spool for the next run" if publisher.spooled else "are lost"
            losses.append(f"{publisher.backlog} undelivered messages {fate}")
        if publisher.dropped:
            losses.append(f"{publisher.dropped} messages were dropped")
        if losses:
            cause = publisher.problem or "it was too slow"
            summary = f"{' and '.join(losses)}; broker {publisher.address}: {cause}"
            if not stop.is_set():
                raise Failure(summary)
            log.warning("%s", summary)

    def _health(self, report: Report) -> Health:
        return Health(
            **self._reporter.heading(report.frame),
            camera_state=report.state.camera_state,
            people=report.state.people,
            **self._meter.read(),
            backlog=self._publisher.backlog,
            dropped_events=self._publisher.dropped,
            name_conflict=self._publisher.name_conflict,
        )
