"""What every source yields."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from edge.errors import BadInput

MAX_SIDE = 8192
MAX_PIXELS = 7680 * 4320


@dataclass(frozen=True, slots=True)
class Frame:
    t: float
    """Seconds on a clock that never steps back."""
    wall: float
    """Seconds since 1970. It may jump, so it is only for stamping messages."""
    index: int | None = None
    """Counts from 0. None when time has passed with no frame."""
    image: np.ndarray | None = None
    """Upright BGR. None when there is no frame, or the rate cap passes over it."""
    down: bool = False
    problem: str = ""
    """Why the last connection to the camera failed, until a new one gives a picture."""


class Source(Protocol):
    live: bool
    fps: float
    length: int | None
    """Frames, if known."""
    dropped: int
    """Frames that a newer one replaced before they were read."""
    decode_seconds: float
    """The time spent so far on reading and decoding."""

    def __iter__(self) -> Iterator[Frame]: ...

    def close(self) -> None: ...


class RateCap:
    """Says which frames to analyse so that their rate stays at or under `fps`."""

    def __init__(self, fps: float | None) -> None:
        self._interval = 1 / fps if fps else 0.0
        self._due = 0.0

    def admits(self, t: float) -> bool:
        if t < self._due - self._interval / 10:  # timestamps jitter
            return False
        on_time = t < self._due + self._interval
        self._due = (self._due if on_time else t) + self._interval
        return True


def refuse_absurd_size(name: object, width: float, height: float) -> None:
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise BadInput(f"{name} is {width:.0f}x{height:.0f}; the limit is 8K (7680x4320)")
