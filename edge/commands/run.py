"""`actionedge run`: frames in, reports out, until the file ends or a signal says stop."""

import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from threading import Event

from edge.budget import Budget
from edge.capture.condition import Condition
from edge.capture.frame import Frame, Source
from edge.capture.live import LiveSource
from edge.capture.masks import paint_over
from edge.capture.sources import open_source
from edge.errors import BadInput
from edge.events.reporter import Report, Reporter, View
from edge.outputs.console import CameraLog, Console, Progress
from edge.outputs.frames import FramesFile
from edge.outputs.output import Output
from edge.outputs.systemd import Watchdog
from edge.outputs.video import AnnotatedVideo
from edge.person import Person
from edge.pipeline import Pipeline
from edge.settings import Settings

log = logging.getLogger(__name__)


def run(
    settings: Settings, stop: Event, frames: Path | None = None, video_out: Path | None = None
) -> None:
    _refuse_to_overwrite(settings.source, frames, video_out)
    with ExitStack() as stack:
        source = stack.enter_context(closing(open_source(settings)))
        pipeline = make_pipeline(settings, source)
        reporter = Reporter(settings, pipeline.levels)
        outputs = [
            stack.enter_context(closing(output))
            for output in _outputs(settings, source, pipeline, reporter, stop, frames, video_out)
        ]

        def publish(report: Report) -> None:
            for output in outputs:
                output.write(report)

        frame = Frame(0, time.time())
        try:
            for report in map(reporter.report, views(settings, source, pipeline)):
                frame = report.view.frame
                publish(report)
                if stop.is_set():
                    log.info("stopped by a signal after %.1f s of video", frame.t)
                    break
        finally:
            publish(reporter.finish(frame))


def make_pipeline(settings: Settings, source: Source) -> Pipeline:
    """Only a live source has a deadline, so that a file gives the same result on any machine."""
    clock = time.perf_counter
    return Pipeline(settings, Budget(clock, settings.budget) if source.live else Budget(clock))


def views(settings: Settings, source: Source, pipeline: Pipeline) -> Iterator[View]:
    capture = settings.capture
    condition = Condition(capture.frozen_after if source.live else 0, capture.blind_after)
    people: list[Person] = []
    tracking = False
    for frame in source:
        state, latency = condition.update(frame, occupied=bool(people)), None
        if state in ("down", "frozen"):
            if tracking:
                pipeline.reset()
                # OpenCV up to 4.11 repeats its last frame for ever once a stream changes size.
                if state == "frozen" and isinstance(source, LiveSource):
                    source.reopen()
            people, tracking = [], False
        elif frame.image is not None:  # also when blind, in case someone can be made out
            paint_over(frame.image, settings.masks.values())
            start = time.perf_counter()
            people, tracking = pipeline.step(frame.image, frame.t), True
            latency = time.perf_counter() - start
        yield View(frame, people, "ok" if people else state, condition.fault, latency)


def _outputs(
    settings: Settings,
    source: Source,
    pipeline: Pipeline,
    reporter: Reporter,
    stop: Event,
    frames: Path | None,
    video_out: Path | None,
) -> Iterator[Output]:
    """Those that cost memory are imported only when they are asked for."""
    yield CameraLog(source.live)
    if not source.live and sys.stderr.isatty():
        yield Progress(source.length)
    if settings.preview.enabled:
        from edge.outputs.preview import Preview

        yield Preview(settings, pipeline)
    try:
        if video_out:
            yield AnnotatedVideo(video_out, source.fps, settings)
        if frames:
            yield FramesFile(frames)
    except OSError as error:
        raise BadInput(f"cannot write {error.filename}: {error.strerror}") from None
    if settings.mqtt.url:
        from edge.events.health import HealthMeter
        from edge.outputs.mqtt.output import MqttOutput

        yield MqttOutput(settings, reporter, HealthMeter(source, pipeline.budget), stop)
    else:
        yield Console(with_alerts=bool(settings.rules))
    if address := os.environ.get("NOTIFY_SOCKET"):
        yield Watchdog(address)


def _refuse_to_overwrite(*files: str | Path | None) -> None:
    paths = [Path(file).resolve() for file in files if file]
    if len(set(paths)) < len(paths):
        raise BadInput("the source, --frames and --video-out must be different files")
