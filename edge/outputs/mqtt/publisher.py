"""Delivers one camera's messages from a thread of its own, so that no caller waits for a broker."""

import logging
import math
import re
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from edge.errors import Failure
from edge.messages import topic_of
from edge.outputs.mqtt.link import Acknowledged, Connected, Link, Lost, Received
from edge.outputs.mqtt.outbox import Outbox
from edge.outputs.mqtt.spool import Letter, Spool
from edge.settings import MqttSettings

log = logging.getLogger(__name__)

_TICK, _IDLE_TICK = 0.2, 5.0
_GOODBYE_SECONDS = 0.7
_CONFLICT_SECONDS = 60


def spool_path(settings: MqttSettings, camera: str) -> Path:
    """One for each broker too, or a trial run's events would later reach the real VMS."""
    broker = re.sub(r"[^\w.-]", "_", settings.address.endpoint)
    return settings.spool_folder.expanduser() / f"{camera}@{broker}.sqlite"


@dataclass
class _InFlight:
    topic: str
    number: int | None
    """In the outbox. A retained message has none."""
    acknowledged: bool = False


class Publisher:
    """`wake_topics` are those on which `online` means that a reader wants the retained messages."""

    def __init__(
        self, settings: MqttSettings, camera: str, boot: str, wake_topics: Sequence[str] = ()
    ) -> None:
        self.problem = ""
        """The latest reason why something could not be delivered."""
        self.connections = 0
        self.spooled = False
        """After `close`, whether all that was left is on disk."""
        self._camera, self._boot, self._wake_topics = camera, boot, wake_topics
        self._status, self._health = topic_of(camera, "status"), topic_of(camera, "health")
        # An id for each run: boxes cloned from one image then cannot evict each other.
        self._link = Link(settings, f"actionedge-{camera}-{boot}", will=(self._status, "offline"))
        self.address = self._link.address
        spool = Spool(spool_path(settings, camera), int(settings.spool_mb * 2**20))
        self._outbox = Outbox(spool)
        self._retained = {self._status: "online"}
        self._stale: dict[str, None] = {}
        """The retained topics to send, as an ordered set."""
        self._in_flight: dict[int, _InFlight] = {}
        self._window = self._next_number = self._refused = 0
        self._conflict_until = 0.0
        self._stop_at = math.inf
        # By then the broker has published the will of any run that died just before this one.
        self._reassert_at = time.monotonic() + 2 * settings.keepalive
        self._thread = threading.Thread(target=self._work, name="publisher", daemon=True)
        self._thread.start()

    @property
    def backlog(self) -> int:
        return len(self._outbox)

    @property
    def dropped(self) -> int:
        return self._outbox.dropped + self._refused

    @property
    def name_conflict(self) -> bool:
        return time.monotonic() < self._conflict_until

    def send(self, topic: str, payload: str | bytes) -> None:
        """At least once and in order, through any outage."""
        self._hand_over(self._outbox.put, Letter(topic, payload), time.monotonic())

    def retain(self, topic: str, payload: str) -> None:
        """Only the newest counts, and it is sent again on every connect."""
        self._hand_over(self._retain, topic, payload)

    def mention(self, topic: str, payload: str) -> None:
        """Only if the broker is there now."""
        self._hand_over(self._mention, topic, payload)

    def drain(self, keep_waiting: Callable[[float], bool]) -> None:
        """Waits until all is delivered, but only while `keep_waiting(seconds so far)`."""
        start, all_handed_over = time.monotonic(), threading.Event()
        self._hand_over(all_handed_over.set)
        while keep_waiting(time.monotonic() - start):
            if all_handed_over.is_set() and self._settled():
                break
            time.sleep(0.05)

    def close(self) -> None:
        """Says `offline`, and spools what is left."""
        self._hand_over(self._say_goodbye)
        self._thread.join()

    def _hand_over(self, job: Callable[..., None], *arguments: object) -> None:
        if not self._thread.is_alive():
            raise Failure("the MQTT publisher has stopped")
        self._link.post(partial(job, *arguments))

    def _settled(self) -> bool:
        return self._link.connected and not (self._stale or self._in_flight or self.backlog)

    # The rest runs on the publisher's thread.

    def _work(self) -> None:
        try:
            while (now := time.monotonic()) < self._stop_at:
                if now >= self._reassert_at:
                    self._reassert_at = math.inf
                    self._resend_retained()
                self._outbox.tend(now)
                self._handle(self._link.poll(_IDLE_TICK if self._settled() else _TICK))
                self._fill_window()
                if self._stop_at < math.inf and (self._settled() or not self._link.connected):
                    break
        finally:
            self.spooled = self._outbox.close()
            self._link.close(cleanly=self._settled())

    def _handle(self, notice: object) -> None:
        match notice:
            case partial():
                notice()
            case Connected(window):
                log.info("connected to %s", self.address)
                self._window, self._next_number, self.problem = window, 0, ""
                self._resend_retained()
                self._fill_window()
                for topic in (self._status, self._health, *self._wake_topics):
                    self._link.subscribe(topic)
                self.connections += 1
            case Lost(reason):
                self._in_flight.clear()
                self._complain(reason)
            case Acknowledged(mid, refusal) if mid in self._in_flight:
                self._acknowledged(self._in_flight[mid], refusal)
            case Received(topic, payload, retained=False):
                self._overheard(topic, payload)

    def _acknowledged(self, message: _InFlight, refusal: str | None) -> None:
        message.acknowledged = True
        if refusal:  # sending it again would only block those behind it
            self._refused += message.number is not None
            self._complain(explain_refused_topic(message.topic, refusal))
        for mid, oldest in list(self._in_flight.items()):
            if not oldest.acknowledged:
                break
            if oldest.number is not None:
                self._outbox.acknowledge(oldest.number)
            del self._in_flight[mid]

    def _overheard(self, topic: str, payload: bytes) -> None:
        if topic == self._health and payload and self._boot.encode() not in payload:
            if not self.name_conflict:
                log.warning("another box is also named %s: give each its own name", self._camera)
            self._conflict_until = time.monotonic() + _CONFLICT_SECONDS
        elif topic == self._status and payload == b"offline" and self._stop_at == math.inf:
            self._resend_retained()  # the will of an earlier run, or of a namesake
        elif topic in self._wake_topics and payload == b"online":
            self._resend_retained()

    def _fill_window(self) -> None:
        if not self._link.connected:
            return
        for topic in list(self._stale)[: self._window - len(self._in_flight)]:
            mid = self._link.publish(topic, self._retained[topic], retain=True)
            self._in_flight[mid] = _InFlight(topic, None)
            del self._stale[topic]
        room = self._window - len(self._in_flight)
        if room and self._stop_at == math.inf:
            for number, letter in self._outbox.starting_at(self._next_number, room):
                self._in_flight[self._link.publish(*letter)] = _InFlight(letter.topic, number)
                self._next_number = number + 1

    def _retain(self, topic: str, payload: str) -> None:
        if self._retained.get(topic) != payload:
            self._retained[topic], self._stale[topic] = payload, None

    def _resend_retained(self) -> None:
        self._stale = dict.fromkeys(self._retained)

    def _mention(self, topic: str, payload: str) -> None:
        if self._link.connected:
            self._link.publish(topic, payload, qos=0)

    def _say_goodbye(self) -> None:
        self._stop_at = time.monotonic() + _GOODBYE_SECONDS
        self._retain(self._status, "offline")

    def _complain(self, problem: str) -> None:
        if problem != self.problem:
            log.warning("broker %s: %s", self.address, problem)
        self.problem = problem


def explain_refused_topic(topic: str, refusal: str) -> str:
    return f"it refused the topic {topic} ({refusal}): check its access control list"
