"""`make bench`: the pipeline against the stock recipe, side by side, one thread each."""

import argparse
import os
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

from edge.cli import LIBRARY_ENVIRONMENT

os.environ.update(LIBRARY_ENVIRONMENT)  # before OpenCV loads

import cv2
import numpy as np
import psutil

from edge.budget import Budget
from edge.capture.file import VideoFile
from edge.capture.sources import DEMO_CLIP
from edge.options import PipelineOptions
from edge.pipeline import Pipeline
from edge.settings import CaptureSettings

Frames = Iterable[tuple[np.ndarray, float]]
Step = Callable[[np.ndarray, float], Sized]
TURN = 40
"""Frames: enough that a case runs on caches that it has warmed itself."""
STAND_IN_SHARE = 1 / 5
"""Of the baseline's mean: what stands in for 40 ms on a box ten times slower."""


@dataclass
class Timing:
    milliseconds: np.ndarray
    people: float

    @property
    def mean(self) -> float:
        return float(self.milliseconds.mean())

    @property
    def p99(self) -> float:
        return float(np.percentile(self.milliseconds, 99))

    def __str__(self) -> str:
        return f"mean {self.mean:6.3f}  p99 {self.p99:6.2f} ms  {self.people:4.1f} people"


def read(video: Path, change: Callable[[np.ndarray], np.ndarray] = np.asarray) -> Frames:
    frames = VideoFile(video, CaptureSettings())
    return ((change(frame.image), frame.t) for frame in frames if frame.image is not None)


def timed(cases: Mapping[str, tuple[Step, Frames]]) -> dict[str, Timing]:
    """The cases take turns, since a shared machine's speed drifts. Decoding is not counted."""
    running = {name: (step, iter(frames)) for name, (step, frames) in cases.items()}
    records: dict[str, list[tuple[float, int]]] = {name: [] for name in cases}
    while running:
        for name, (step, frames) in list(running.items()):
            before = len(records[name])
            for frame, t in islice(frames, TURN):
                start = time.thread_time()
                people = len(step(frame, t))
                records[name].append((1000 * (time.thread_time() - start), people))
            if len(records[name]) == before:
                del running[name]
    columns = {name: np.transpose(record) for name, record in records.items()}
    return {name: Timing(spent, people.mean()) for name, (spent, people) in columns.items()}


def without_clock(step: Callable[[np.ndarray], Sized]) -> Step:
    """The baseline counts frames, and is told no times."""
    return lambda frame, _: step(frame)


def still_scene(video: Path) -> Iterator[tuple[np.ndarray, float]]:
    """The clip's median picture, with sensor noise, at the clip's own times."""
    some = [frame for frame, _ in islice(read(video), 0, None, 25)]
    empty, rng = np.median(some, axis=0), np.random.default_rng(0)
    noisy = [cv2.convertScaleAbs(empty + rng.normal(0, 2, empty.shape)) for _ in range(8)]
    return ((frame, t) for frame, (_, t) in zip(cycle(noisy), read(video)))


def compare(shared: Path) -> None:
    baseline = runpy.run_path(str(shared / "tools/baseline.py"))["Baseline"]
    pets, crowd = shared / "data/check/pets09.mp4", shared / "data/check/crowd.mp4"
    stock = {}
    for name in ("pets09", "adl_rundle", "one_by_one"):
        video = pets.with_stem(name)
        steps = {"ours": Pipeline().step, "theirs": without_clock(baseline().step)}
        ours, theirs = timed({who: (step, read(video)) for who, step in steps.items()}).values()
        stock[name] = theirs
        print(f"{name:22}{ours}\n{'  baseline':22}{theirs}")
        print(
            f"{'':22}{theirs.mean / ours.mean:.1f} times faster, {theirs.p99 / ours.p99:.1f} at p99"
        )
    loads = {
        "pets09": read(pets),
        "crowd": read(crowd),
        "still and empty": still_scene(pets),
        "pets09 at 320x240": read(pets, lambda frame: cv2.resize(frame, (320, 240))),
        "pets09 at 1080p": read(pets, lambda frame: cv2.resize(frame, (1920, 1080))),
        "pets09 at 4K": islice(read(pets, lambda frame: cv2.resize(frame, (3840, 2160))), 300),
        "pets09, 3 by 3": islice(read(pets, lambda frame: cv2.repeat(frame, 3, 3)), 300),
    }
    every_level = Pipeline(PipelineOptions(levels=[*Pipeline().levels, "activity"]))
    timings = timed(
        {name: (Pipeline().step, frames) for name, frames in loads.items()}
        | {"pets09 with activity": (every_level.step, read(pets))}
    )
    for name, timing in timings.items():
        print(f"{name:22}{timing}  {timing.mean / timings['pets09'].mean:.2f} of pets09")
    limit = stock["pets09"].mean * STAND_IN_SHARE
    cases = {video.stem: (on_a_budget(limit).step, read(video)) for video in (crowd, pets)}
    for name, timing in timed(cases).items():
        within = np.mean(timing.milliseconds <= limit)
        print(f"{name + ' on a budget':22}{timing}  {within:.1%} within {limit:.2f} ms")
    for name, pipeline in {"no budget": Pipeline(), "on a budget": on_a_budget(limit)}.items():
        print(f"{'pets09, ' + name:22}{accuracy(pipeline, pets, shared)}")
    with tempfile.TemporaryDirectory() as folder:
        for extra in ([], ["--frames", f"{folder}/f.jsonl"], ["--video-out", f"{folder}/v.mp4"]):
            command_line(pets, extra)


def on_a_budget(milliseconds: float) -> Pipeline:
    return Pipeline(budget=Budget(time.thread_time, milliseconds / 1000))


def accuracy(pipeline: Pipeline, video: Path, shared: Path) -> str:
    scorer = runpy.run_path(str(shared / "tools/score.py"))
    frames = {
        number: [
            {"id": one.id, "box": one.box, "confidence": one.confidence, **one.labels}
            for one in pipeline.step(frame, t)
        ]
        for number, (frame, t) in enumerate(read(video))
    }
    labels = scorer["Labels"]()
    figures = scorer["score_clip"](video, True, frames, labels) | labels.report()
    return "MOTA {mota:.3f}  IDF1 {idf1:.3f}  frame mAP {frame_map:.3f}".format(**figures)


def command_line(video: Path, extra: list[str]) -> None:
    """The whole command, with start-up and decoding."""
    start, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "edge", "run", str(video), *extra]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            # The kernel's own high-water mark. A child's rusage would start from our size.
            for line in Path(f"/proc/{run.pid}/status").read_text().splitlines():
                peak = int(line.split()[1]) if line.startswith("VmHWM") else peak
            time.sleep(0.01)
    if run.returncode:
        raise SystemExit(run.returncode)
    name = " ".join(["run", *extra[:1]])
    print(f"{name:22}{time.perf_counter() - start:.2f} s in all, {peak / 1024:.0f} MiB at most")


def endure(count: int) -> None:
    """Memory over the demo clip played again and again, with people coming and going."""
    frames, pipeline, sizes = [frame for frame, _ in read(DEMO_CLIP)], Pipeline(), []
    last_id = 0
    for number, frame in enumerate(islice(cycle(frames), count), 1):
        last_id = max([last_id, *(person.id for person in pipeline.step(frame, number / 15))])
        if number in (count // 50, count):
            sizes.append(psutil.Process().memory_info().rss / 2**20)
    print(f"{count} frames, {last_id} people: memory grew by {sizes[1] - sizes[0]:.2f} MiB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"), metavar="DIR")
    parser.add_argument("--endure", type=int, metavar="FRAMES", help="measure memory growth")
    arguments = parser.parse_args()
    if arguments.endure:
        endure(arguments.endure)
    elif (arguments.shared / "tools/baseline.py").exists():
        compare(arguments.shared)
    else:
        parser.exit(2, f"{arguments.shared} has no tools/baseline.py; try actionedge selftest\n")
