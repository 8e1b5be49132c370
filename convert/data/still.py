"""The one form of training data: a scene as the box would see it, and who is in it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from edge.options import VisionOptions
from edge.vision.box import Box
from edge.vision.masking import MotionMasker
from edge.vision.scene import Past, Scene

CALM = "nothing|others"
"""The gesture of someone who is only known to raise no alarm."""
EVERYWHERE = Box(0, 0, 1e5, 1e5)
UNSCALED = VisionOptions(width=3840)

Landmarks = dict[str, tuple[float, float]]
"""The column and row of each part of a body that shows."""


@dataclass
class Subject:
    box: Box
    labels: dict[str, str] = field(default_factory=dict)
    """Level to label, or to several with `|` between where it is one of them. Blank: not known."""
    speed: float = 0.0
    """Body heights a second."""
    clear: bool = True
    """Whether enough shows to teach from. If not, the box is neither a person nor empty."""
    landmarks: Landmarks = field(default_factory=dict)
    rendered: bool = False


@dataclass
class Still:
    planes: np.ndarray
    """Rows by columns by grey, BDI and MHI."""
    subjects: list[Subject]
    complete: bool = True
    """Whether there is nobody outside the subjects' boxes."""
    decoys: list[Box] = field(default_factory=list)
    """Places worth a look that may hold nobody: ghosts in the background, and things."""
    past: Past = ()

    @cached_property
    def scene(self) -> Scene:
        return Scene.merged(self.planes, self.past)


def watch(
    background: np.ndarray,
    frames: Iterable[np.ndarray],
    times: Iterable[float],
    recall: float = 0.0,
) -> Scene:
    """The last scene, from the runtime's own masking, given what it had learnt long before."""
    masker = MotionMasker(UNSCALED, recall=recall)
    scene = masker.update(background, -1000.0)
    for frame, t in zip(frames, times, strict=True):
        scene = masker.update(frame, t, keep=[EVERYWHERE])
    return scene
