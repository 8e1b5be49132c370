"""`actionedge watch`: the boxes on a broker, and their events as they come."""

import json
import logging
import os
import shutil
import sys
import time
from collections import deque
from contextlib import closing
from threading import Event

from edge import messages
from edge.errors import BadInput, Failure
from edge.fleet import Box, Fleet, News
from edge.logs import printable
from edge.outputs.mqtt.link import Acknowledged, Connected, Link, Lost, Received
from edge.settings import Settings

log = logging.getLogger(__name__)

_REDRAW_SECONDS = 0.5
_HOME, _CLEAR_LINE, _CLEAR_BELOW = "\x1b[H", "\x1b[K", "\x1b[J"
_COLUMNS = "{:<25}{:<9}{:<8}{:>7}{:>7}{:>8}{:>7}{:>7}  {}"


def watch(settings: Settings, stop: Event, as_json: bool) -> None:
    if not settings.mqtt.url:
        raise BadInput("no broker: give --broker, or set mqtt.url in the settings")
    link = Link(settings.mqtt, f"actionedge-watch-{os.urandom(4).hex()}")
    fleet, feed = Fleet(), deque[str](maxlen=100)
    on_screen, drawn, ever_connected = sys.stdout.isatty() and not as_json, 0.0, False
    with closing(link):
        while not stop.is_set():
            match link.poll(0.2):
                case Connected():
                    ever_connected = True
                    link.subscribe(messages.topic_of("+", "+"), qos=1)
                case Acknowledged(refusal=None):
                    log.info("watching %s", link.address)
                case Acknowledged(refusal=refusal):
                    raise Failure(f"broker {link.address}: it refused the subscription ({refusal})")
                case Lost(reason) if not ever_connected:
                    raise Failure(f"broker {link.address}: {reason}")
                case Lost(reason):
                    log.warning("broker %s: %s", link.address, reason)
                case Received(topic, payload) if news := fleet.hear(topic, payload):
                    if not on_screen:
                        print(_json_line(news) if as_json else printable(_line(news)), flush=True)
                    elif not isinstance(news.message, messages.State | messages.Health):
                        feed.append(_line(news))
            if on_screen and time.monotonic() - drawn >= _REDRAW_SECONDS:
                drawn = time.monotonic()
                _draw(fleet, feed, f"{link.address}{'' if link.connected else ' is unreachable'}")


def _json_line(news: News) -> str:
    message = news.message
    payload = json.loads(message.to_json()) if isinstance(message, messages.Message) else message
    flags = {"gap": news.gap, "repeat": news.repeat, "malformed": message is None}
    line = {"camera": news.camera, "topic": news.kind, "payload": payload}
    return json.dumps(line | {flag: value for flag, value in flags.items() if value})


def _line(news: News) -> str:
    match message := news.message:
        case messages.Event():
            labels = " ".join((message.model_extra or {}).values())
            text = f"{message.ts[11:19]} {message.type:<6} #{message.id} {labels}"
        case messages.Alert():
            subject = message.reason or ("TEST" if message.test else f"#{message.id}")
            text = f"{message.ts[11:19]} {message.type.upper():<6} {message.rule} {subject}"
        case messages.State():
            text = f"camera {message.camera_state}, people {_shown(message.people)}"
        case messages.Health():
            text = (
                f"{message.fps} fps, {_shown(message.latency_ms)} ms,"
                f" {_shown(message.temperature_c)} C {_troubles(message)}"
            )
        case _:
            text = str(message or "a malformed message")
    flag = f"GAP of {news.gap} before " if news.gap else "repeat of " if news.repeat else ""
    return f"{news.camera:<24} {news.kind:<7} {flag}{text}".rstrip()


def _shown(value: object) -> str:
    return "-" if value is None else str(value)


def _troubles(health: messages.Health) -> str:
    found = {
        "name conflict": health.name_conflict,
        f"{health.dropped_events} dropped": health.dropped_events,
        "shedding work": health.shed,
        "clock not synchronised": health.clock_synced is False,
    }
    return ", ".join([*(text for text, true in found.items() if true), *(health.throttling or [])])


def _row(name: str, box: Box) -> str:
    # What an offline box last said is no longer true.
    state, health = (None, None) if box.status == "offline" else (box.state, box.health)
    cells = [
        *(getattr(state, key, None) for key in ("camera_state", "people")),
        *(getattr(health, key, None) for key in ("fps", "latency_ms", "temperature_c")),
    ]
    notes = _troubles(health) if health else ""
    return _COLUMNS.format(name, box.status, *map(_shown, cells), box.missed, notes)


def _is_well(box: Box) -> bool:
    return box.status == "online" and box.state is not None and box.state.camera_state == "ok"


def _draw(fleet: Fleet, feed: deque[str], broker: str) -> None:
    """Boxes in trouble come first, since a large fleet does not fit."""
    width, height = shutil.get_terminal_size()
    boxes = sorted(fleet.boxes.items(), key=lambda item: (_is_well(item[1]), item[0]))
    online = sum(box.status == "online" for _, box in boxes)
    lines = [
        f"{broker}: {online} of {len(boxes)} boxes online",
        _COLUMNS.format("name", "status", "camera", "people", "fps", "ms", "C", "missed", ""),
        *(_row(name, box) for name, box in boxes[: height // 2]),
        "",
    ]
    lines += list(feed)[-max(height - 1 - len(lines), 1) :]
    text = "".join(f"{printable(line)[: width - 1]}{_CLEAR_LINE}\n" for line in lines)
    print(_HOME + text + _CLEAR_BELOW, end="", flush=True)
