"""White figures that cross a textured ground, and a pipeline that needs no model to find them."""

import itertools
from types import SimpleNamespace

import cv2
import numpy as np

from edge.budget import Budget
from edge.errors import BadInput
from edge.person import Person

FPS, FRAMES, SIZE = 10, 30, (192, 128)
CROSSING = 15
"""Frames from one figure to the next. Each is in view for all but the first 3."""
LEVELS = {
    "posture": ("sitting", "standing"),
    "locomotion": ("stationary", "walking", "running", "bicycling"),
    "gesture": ("nothing", "texting", "smoking", "phoning", "others"),
}


def ground(size=SIZE):
    patches = np.random.default_rng(0).integers(30, 150, (16, 24, 3), np.uint8)
    return cv2.resize(patches, size, interpolation=cv2.INTER_NEAREST)


def figure_left(index):
    step = index % CROSSING - 3
    return None if step < 0 else 0.1 + step * 0.0625


def picture(index, size=SIZE, left=figure_left):
    width, height = size
    image = ground(size) + np.random.default_rng(index).integers(0, 4, (height, width, 1), np.uint8)
    if (x := left(index)) is not None:
        image[height // 4 : height * 3 // 4, round(x * width) : round((x + 0.125) * width)] = 255
    return image


def write_clip(path, frames=FRAMES, draw=picture):
    size = draw(0).shape[1::-1]
    writer = cv2.VideoWriter(str(path), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"MJPG"), FPS, size)
    for index in range(frames):
        writer.write(draw(index))
    writer.release()
    return path


class ScriptedPipeline:
    """The white patch is a person, who phones in the right half of the frame."""

    def __init__(self, options, budget=None):
        self.budget = budget or Budget()
        if unknown := set(options.levels or ()) - LEVELS.keys():
            raise BadInput(f"unknown level {unknown.pop()}")
        self.levels = {level: LEVELS[level] for level in options.levels or LEVELS}
        self.scene = None
        self._ids, self._id = itertools.count(1), None

    def step(self, image, t):
        self.budget.start()
        white = cv2.inRange(image[..., 1], 215, 255)
        x, y, w, h = cv2.boundingRect(white)
        height, width = white.shape
        self.scene = SimpleNamespace(bdi=white, mhi=white // 2, width=width, height=height)
        self.budget.lap("find")
        self.budget.allows(1)
        if not w:
            self.reset()
            return []
        self._id = self._id or next(self._ids)
        gesture = "phoning" if x / width > 0.5 else "nothing"
        every = {"posture": "standing", "locomotion": "walking", "gesture": gesture}
        labels = {level: every[level] for level in self.levels}
        box = x / width, y / height, w / width, h / height
        return [Person(self._id, box, labels, dict.fromkeys(labels, 0.9))]

    def reset(self):
        self._id = None

    def check_models(self):
        pass
