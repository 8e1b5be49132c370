"""Where a frame's time goes, and whether any is left."""

import math
from collections.abc import Callable


class Budget:
    """Times the stages of one frame on a clock that the caller lends.

    The default has no clock and no limit, so a file gives the same result on any machine.
    """

    def __init__(self, clock: Callable[[], float] = float, seconds: float = math.inf) -> None:
        self.clock, self.seconds = clock, seconds
        self.stages: dict[str, float] = {}
        """Seconds that each stage took in the last frame."""
        self.shed = False
        """Whether the last frame put off work for lack of time."""
        self._start = self._lap = 0.0

    def start(self) -> None:
        self._start = self._lap = self.clock()
        self.stages, self.shed = {}, False

    def lap(self, stage: str) -> None:
        now = self.clock()
        self.stages[stage] = self.stages.get(stage, 0.0) + now - self._lap
        self._lap = now

    def allows(self, share: float) -> bool:
        """Whether less than `share` of the frame's time is spent."""
        allowed = self.clock() - self._start < share * self.seconds
        self.shed |= not allowed
        return allowed
