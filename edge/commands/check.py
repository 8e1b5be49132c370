"""`actionedge check`: tries each part in turn, and says what is wrong and how to mend it."""

import os
import shutil
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from threading import Event

import numpy as np

from edge import board
from edge.capture.condition import is_featureless
from edge.capture.sources import open_source
from edge.commands.run import views
from edge.errors import Failure
from edge.events.reporter import Reporter
from edge.inference import interpreter
from edge.inference.manifest import BUNDLED, Manifest
from edge.logs import printable
from edge.messages import Alert, heading, topic_of
from edge.outputs.mqtt.link import Acknowledged, Connected, Link, Lost, Received
from edge.outputs.mqtt.publisher import explain_refused_topic, spool_path
from edge.pipeline import Pipeline
from edge.settings import Settings

Findings = Iterator[tuple[str, str]]
"""Verdicts, `ok` or `warn`, with their text. A Failure is the third verdict."""

_LOOK_SECONDS, _MEASURE_SECONDS = 2.0, 10.0


def check(settings: Settings, stop: Event, test_alert: bool) -> None:
    parts: dict[str, Callable[[], Findings]] = {
        "settings": lambda: iter([("ok", f"valid, for the camera named {settings.camera}")]),
        "models": lambda: _models(settings),
        "camera": lambda: _camera(settings, stop),
        "rules": lambda: _rules(settings, stop),
        "broker": lambda: _broker(settings, stop, test_alert),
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


def _rules(settings: Settings, stop: Event) -> Findings:
    """Some labels are given only to people who are large enough, so watch who is there."""
    if not settings.rules:
        return
    pipeline, levels = Pipeline(settings), Manifest.load(settings.models or BUNDLED).levels
    reporter = Reporter(settings, pipeline.levels)
    yield "ok", ", ".join(settings.rules)
    needed = {
        name: alarm.min_height
        for name, rule in settings.rules.items()
        for level, labels in rule.labels.items()
        if (alarm := levels[level].alarm) and any(label in alarm.labels for label in labels)
    }
    seen = _heights_seen(settings, pipeline, reporter, stop) if needed else []
    for name, pixels in needed.items():
        heights = [height for height, zones in seen if settings.rules[name].zone in (None, *zones)]
        need = f"{name} needs people {pixels:.0f} pixels tall"
        if not heights:
            yield "warn", f"{need}, and nobody was there to measure: run this while someone is"
        elif (typical := statistics.median(heights)) < pixels:
            yield "warn", f"{need}, and they are {typical:.0f}: zoom in, or use a larger stream"


def _heights_seen(
    settings: Settings, pipeline: Pipeline, reporter: Reporter, stop: Event
) -> list[tuple[float, tuple[str, ...]]]:
    """In pixels, each with its zones."""
    seen = []
    with closing(open_source(settings)) as source:
        for view in views(settings, source, pipeline):
            if stop.is_set() or view.frame.down or view.frame.t > _MEASURE_SECONDS:
                break
            if (image := view.frame.image) is not None:
                visitors = reporter.report(view).visitors
                seen += [(v.person.box[3] * len(image), v.zones) for v in visitors]
    return seen


def _broker(settings: Settings, stop: Event, test_alert: bool) -> Findings:
    if not settings.mqtt.url:
        if test_alert:
            raise Failure("none is set, so a test alert has nowhere to go: give --broker")
        yield "ok", "none is set, so events go to standard output"
        return
    boot, camera = os.urandom(4).hex(), settings.camera
    link = Link(settings.mqtt, f"actionedge-check-{boot}")
    # Not `events`, where a reader would take the trial for one.
    topic = topic_of(camera, "alerts" if test_alert else "check")
    payloads, last = _test_alert(camera, boot) if test_alert else ["{}"], None
    deadline = time.monotonic() + 10 + 2 * settings.mqtt.keepalive
    with closing(link):
        while time.monotonic() < deadline and not stop.is_set():
            match link.poll(0.2):
                case Lost(reason):
                    raise Failure(f"{link.address}: {reason}")
                case Connected():
                    link.subscribe(topic_of(camera, "status"))
                    for payload in payloads:
                        last = link.publish(topic, payload)
                case Received(payload=b"online"):
                    yield "warn", f"a box named {camera} is online; if it is another, rename one"
                case Acknowledged(mid, refusal) if mid == last:
                    if refusal:
                        raise Failure(f"{link.address}: {explain_refused_topic(topic, refusal)}")
                    yield "ok", f"{link.address} took a message on {topic}"
                    return
    raise Failure(f"{link.address}: it does not acknowledge messages")


def _test_alert(camera: str, boot: str) -> list[str]:
    now = heading(camera, boot, time.time())
    alert = partial(Alert, **now, alert=f"{boot}-0", rule="test", id=None, seconds=0, test=True)
    return [alert(seq=0, type="start").to_json(), alert(seq=1, type="end").to_json()]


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
