"""What every kind of camera can do."""

from collections.abc import Callable, Generator
from typing import NamedTuple, Protocol

import numpy as np


class Picture(NamedTuple):
    convert: Callable[[], np.ndarray | None]
    """Makes the BGR image, which is wasted work for a frame that will not be analysed."""
    stamp: float | None = None
    """Seconds on the camera's own clock, where it sends one."""


Pictures = Generator[Picture, None, None]


class Camera(Protocol):
    name: str
    """Safe to log."""

    def pictures(self) -> Pictures:
        """Connects and yields pictures until there are no more. A `Failure` may say why."""
