"""Stills from real, labelled video."""

import csv
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from convert.data.labels import IGNORE, Levels, Mark, read_csv
from convert.data.still import Still, Subject
from edge.capture.file import VideoFile
from edge.options import VisionOptions
from edge.settings import CaptureSettings
from edge.vision.box import Box
from edge.vision.masking import MotionMasker

MAX_BYTES = 150e6
"""Of stills from one clip. A long clip is thinned evenly."""


def read_frames(video: Path) -> Iterator[tuple[np.ndarray, float]]:
    for frame in VideoFile(video, CaptureSettings()):
        if frame.image is not None:
            yield frame.image, frame.t


@dataclass
class Clip:
    video: Path
    marks: list[Mark]
    """With none, nobody is ever there."""
    complete: bool
    """Whether a frame that has marks has one for everybody."""
    frames: range = range(10**9)
    """The part to use."""

    def marks_in(self, frame: int) -> list[Mark] | None:
        """None for a frame of which nothing is known."""
        if frame not in self.frames:
            return None
        return self._by_frame.get(frame) if self.marks else []

    def stills(self, recall: float = 0.0) -> list[Still]:
        """Each with the frames of `recall` seconds before it."""
        masker, speeds = MotionMasker(VisionOptions(), recall=recall), self._speeds()
        stills: list[Still] = []
        keep: list[Box] = []
        stride, seen, kept_at = 1 if self.marks else 3, 0, 0.0
        for number, (frame, t) in enumerate(read_frames(self.video)):
            scene = masker.update(frame, t, keep if t - kept_at < 0.5 else [])
            if (marks := self.marks_in(number)) is None:
                continue
            subjects = [
                Subject(
                    Box(*(side / scene.zoom for side in mark.box)),
                    mark.labels,
                    speeds.get((number, mark.id), math.nan),
                    clear=mark.id != IGNORE,
                )
                for mark in marks
            ]
            keep, kept_at = [subject.box for subject in subjects if subject.clear], t
            if seen % stride == 0:
                planes = cv2.merge(scene.planes)
                stills.append(Still(planes, subjects, self.complete, past=scene.past))
            seen += 1
            if len(stills) * scene.grey.nbytes * (len(scene.planes) + len(scene.past)) > MAX_BYTES:
                stills, stride = stills[::2], stride * 2
        return stills

    @cached_property
    def _by_frame(self) -> dict[int, list[Mark]]:
        by_frame = defaultdict(list)
        for mark in self.marks:
            by_frame[mark.frame].append(mark)
        return by_frame

    def _speeds(self) -> dict[tuple[int, int], float]:
        """By frame and id, from the same person's marks within a third of a second or so."""
        fps = VideoFile(self.video, CaptureSettings()).fps
        boxes = {(mark.frame, mark.id): mark.box for mark in self.marks}
        reach, speeds = max(round(fps / 3), 1), {}
        for (frame, number), box in boxes.items():
            near = [n for n in range(frame - reach, frame + reach + 1) if (n, number) in boxes]
            if len(near) > 1:
                first, last = boxes[near[0], number], boxes[near[-1], number]
                travel = math.hypot(last.x - first.x, last.y - first.y) / box.size
                speeds[frame, number] = travel * fps / (near[-1] - near[0])
        return speeds


def indexed_clips(folder: Path, levels: Levels) -> list[Clip]:
    """The clips that `index.csv` lists, each with its `NAME.csv` unless it is empty."""
    with (folder / "index.csv").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["coverage"] != "none"]
    clips = []
    for row in rows:
        video = folder / row["clip"]
        marks = [] if row["coverage"] == "empty" else read_csv(video.with_suffix(".csv"), levels)
        clips.append(Clip(video, marks, complete=row["coverage"] != "partial"))
    return clips
