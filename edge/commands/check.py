"""`actionedge check`: tries each part in turn, and says what is wrong and how to mend it."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from threading import Event

import numpy as np

from edge import board
from edge.capture.condition import is_featureless
from edge.capture.sources import open_source
from edge.errors import Failure
from edge.events.reporter import Reporter
from edge.inference import interpreter
from edge.logs import printable
from edge.messages import topic_of
from edge.outputs.mqtt.link import Acknowledged, Connected, Link, Lost, Received
from edge.outputs.mqtt.publisher import explain_refused_topic, spool_path
from edge.pipeline import Pipeline
from edge.settings import Settings

Findings = Iterator[tuple[str, str]]
"""Verdicts, `ok` or `warn`, with their text. A Failure is the third verdict."""

_LOOK_SECONDS = 2.0


def check(settings: Settings, stop: Event) -> None:
    parts: dict[str, Callable[[], Findings]] = {
        "settings": lambda: iter([("ok", f"valid, for the camera named {settings.camera}")]),
        "models": lambda: _models(settings),
        "camera": lambda: _camera(settings, stop),
        "broker": lambda: _broker(settings, stop),
        "spool": lambda: _spool(settings),
        "board": _board,
    }
    failures = []
    for part, findings in parts.items():
        try:
            for verdict, text in findings():
                _say(verdict, part, text)
        except Failure as failure:
            _say("FAIL", part, str(failure))
            failures.append(f"{part}: {failure}")
        if stop.is_set():
            raise Failure("stopped before the check was done")
    if failures:
        raise Failure("; ".join(failures))


def _say(verdict: str, part: str, text: str) -> None:
    print(f"{verdict:<5} {part:<9} {printable(text)}", flush=True)


def _models(settings: Settings) -> Findings:
    pipeline = Pipeline(settings)
    pipeline.check_models()
    yield "ok", f"{', '.join(pipeline.levels)} give their known outputs on {interpreter.NAME}"
    Reporter(settings, pipeline.levels)


def _camera(settings: Settings, stop: Event) -> Findings:
    with closing(open_source(settings)) as source:
        frozen_after = settings.capture.frozen_after if source.live else 0
        first, moved, seen = None, not frozen_after, False
        for frame in source:
            if stop.is_set():
                return
            if frame.problem or (frame.down and first):
                raise Failure(frame.problem or "its video stalled")
            if frame.image is None:
                continue
            start, image = first = first or (frame.t, frame.image)
            moved = moved or not np.array_equal(frame.image, image)
            seen = seen or not settings.capture.blind_after or not is_featureless(frame.image)
            if frame.t - start >= (_LOOK_SECONDS if moved or not seen else frozen_after):
                break
    if not seen:
        raise Failure("it is blind: the picture is covered, dark or out of focus")
    if not moved:
        raise Failure(f"it is frozen: no pixel changed in {frozen_after:g} s; restart the camera")
    height, width = image.shape[:2]
    yield "ok", f"gives {width}x{height} video"
    if source.live and width > 2 * settings.vision.width:
        yield "warn", f"it is analysed {settings.vision.width} wide: its sub-stream would save CPU"


def _broker(settings: Settings, stop: Event) -> Findings:
    if not settings.mqtt.url:
        yield "ok", "none is set, so events go to standard output"
        return
    link = Link(settings.mqtt, f"actionedge-check-{os.urandom(4).hex()}")
    # Not `events`, where a reader would take it for one.
    topic, trial = topic_of(settings.camera, "check"), None
    deadline = time.monotonic() + 10 + 2 * settings.mqtt.keepalive
    with closing(link):
        while time.monotonic() < deadline and not stop.is_set():
            match link.poll(0.2):
                case Lost(reason):
                    raise Failure(f"{link.address}: {reason}")
                case Connected():
                    link.subscribe(topic_of(settings.camera, "status"))
                    trial = link.publish(topic, "{}")
                case Received(payload=b"online"):
                    yield (
                        "warn",
                        f"a box named {settings.camera} is online; if not this one, rename",
                    )
                case Acknowledged(mid, refusal) if mid == trial:
                    if refusal:
                        raise Failure(f"{link.address}: {explain_refused_topic(topic, refusal)}")
                    yield (
                        "ok",
                        f"{link.address} accepts messages under {topic_of(settings.camera, '')}",
                    )
                    return
    raise Failure(f"{link.address}: it does not acknowledge messages")


def _spool(settings: Settings) -> Findings:
    if not settings.mqtt.url:
        return
    path = spool_path(settings.mqtt, settings.camera).absolute()
    folder = next(parent for parent in path.parents if os.access(parent, os.F_OK))
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise Failure(f"cannot write in {folder}: set mqtt.spool_folder to a writable folder")
    free_mb = shutil.disk_usage(folder).free / 2**20
    verdict = "ok" if free_mb >= settings.mqtt.spool_mb else "warn"
    yield verdict, f"{path.parent} has {free_mb:.0f} MiB free for {settings.mqtt.spool_mb:g} MiB"
    for waiting in sorted(path.parent.glob(f"{settings.camera}@*.sqlite")):
        if waiting != path:
            yield "warn", f"{waiting.name} is for another broker: to send it, name it {path.name}"


def _board() -> Findings:
    yield "ok", board.model()
    if board.clock_synced() is False:
        yield "warn", "the clock is not synchronised, so `ts` may be wrong: give it a time server"
    if flags := board.throttling():
        yield "warn", f"{', '.join(flags)}: check the power supply and the cooling"
