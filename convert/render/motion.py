"""The motion-capture library, and which of its moments show which way of moving."""

import csv
import io
import zipfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from convert.render.skeleton import CHEST, HIPS, LEG, PARENTS, Pose, turn

FPS = 30
LEAD_FRAMES = 16
"""A moment needs this many frames before it, to fill the motion history."""


@dataclass
class Motion:
    name: str
    rotations: np.ndarray
    root: np.ndarray
    gesture: str
    """`nothing`, `others`, or blank where the capture's own hands must not be labelled."""

    def pose(self, rest: np.ndarray, times: np.ndarray, loop: bool = False) -> Pose:
        """The motion on a figure's own bones, with its lowest point on the ground."""
        last = len(self.root) - 1
        laps, at = np.divmod(times * FPS, last) if loop else (0 * times, times * FPS)
        at = at.clip(0, last - 1e-3)
        before, part = at.astype(int), at % 1

        def blend(values: np.ndarray) -> np.ndarray:
            return (values[before].T * (1 - part) + values[before + 1].T * part).T

        root = blend(self.root) + laps[:, None] * (self.root[-1] - self.root[0])
        pose = Pose(rest, blend(self.rotations), root)
        ankle_height = rest[LEG[1] + 2, 1]
        pose.root[:, 1] += ankle_height - pose.positions()[..., 1].min(axis=1)
        return pose


def read_bvh(text: str) -> tuple[np.ndarray, np.ndarray]:
    """World rotations and root positions. All the files share one skeleton and ZXY order."""
    values = np.loadtxt(text[text.index("Frame Time") :].splitlines()[1:])
    z, x, y = values[:, 3:].reshape(len(values), -1, 3).transpose(2, 0, 1)
    rotations = turn(2, z) @ turn(0, x) @ turn(1, y)
    for joint, parent in enumerate(PARENTS[1:], 1):
        rotations[:, joint] = rotations[:, parent] @ rotations[:, joint]
    return rotations.astype(np.float32), values[:, :3]


def _moments(row: dict[str, str], motion: Motion) -> dict[str, np.ndarray]:
    frames = np.arange(len(motion.root))
    travel = motion.root[:, ::2] - motion.root[np.maximum(frames - 12, 0), ::2]
    speed = np.linalg.norm(travel, axis=1) * FPS / 12 / 100
    seated = np.zeros(len(frames), bool)
    for window in row["sitting_windows_s"].split():
        start, end = map(float, window.split("-"))
        seated |= (frames > (start + 0.4) * FPS) & (frames < (end - 0.3) * FPS)
    hips, kind = motion.root[:, 1], row["category"]
    upright = (row["posture"] == "standing") & (hips > 0.8 * np.percentile(hips, 90)) & ~seated
    flat = np.abs(motion.rotations[:, [HIPS, CHEST], 1, 1]).max(axis=1) < 0.35
    busy = row["gesture"] == "others"
    shows = {
        "walk": (kind == "walk") & (speed > 0.45),
        "run": (kind == "run") & (speed > 1.8),
        "stand": upright & (speed < 0.22) & (kind in ("idle", "walk")),
        "busy": upright & (speed < 0.35) & busy,
        "sit": seated & (speed < 0.3),
        "lie": (kind == "fall_lie") & flat & (hips < 40) & (speed < 0.3),
    }
    return {way: frames[mask & (frames >= LEAD_FRAMES)] for way, mask in shows.items()}


class MotionLibrary:
    def __init__(self, archive: Path, held_out: bool) -> None:
        """Every eighth file is held out of training, to test on."""
        self.motions: dict[str, Motion] = {}
        self._ways: dict[str, list[tuple[Motion, np.ndarray]]] = defaultdict(list)
        with zipfile.ZipFile(archive) as files:
            rows = csv.DictReader(io.TextIOWrapper(files.open("index.csv")))
            for number, row in enumerate(rows):
                if (number % 8 == 3) != held_out:
                    continue
                gesture = row["gesture"] if row["gesture"] in ("nothing", "others") else ""
                motion = Motion(row["file"], *read_bvh(files.read(row["file"]).decode()), gesture)
                self.motions[motion.name] = motion
                for way, frames in _moments(row, motion).items():
                    if len(frames):
                        self._ways[way].append((motion, frames))

    def pick(self, way: str, rng: np.random.Generator) -> tuple[Motion, float]:
        """A motion, and a time in it that shows this way of moving."""
        choices = self._ways[way] or self._ways["sit"]
        motion, frames = choices[rng.integers(len(choices))]
        return motion, frames[rng.integers(len(frames))] / FPS
