"""What is believed of one person at one level, smoothed over time."""

import math

from edge.inference.manifest import Level
from edge.person import UNKNOWN

SETTLED = 0.8
"""A label this likely is refreshed less often."""
ALARM_STARTS, ALARM_HOLDS = 0.75, 0.7
"""Chances of all alarms together: a hand at the face is one, even while it is unclear which."""
TOO_SMALL_TO_TELL, TOO_SMALL_DELAY = 0.8, 3
"""Someone too small to show an alarm keeps this much confidence, and waits so many times longer."""
UNEVENTFUL = 2
"""After more readings than this that show nothing, even a change of manner does not hasten them."""


class Belief:
    def __init__(self, level: Level, t: float) -> None:
        self._level = level
        self.chances: dict[str, float] = {}
        """By label, with alarms held back until they are sustained. Empty: cannot tell."""
        self.label, self.confidence = UNKNOWN, 0.0
        self.due_at = self._read_at = self._calm_at = t
        self._smoothed = [0.0] * len(level.labels)
        self._readings = 0
        self.settled = False
        self._uneventful = 0
        """Readings in a row that were as expected of someone too small to show an alarm."""

    @property
    def is_read(self) -> bool:
        return self._readings > 0

    def add(self, logits: list[float], height: float, t: float) -> None:
        """Take a reading of someone `height` camera pixels tall."""
        level, top = self._level, max(logits)
        best = logits.index(top)
        odds = [math.exp(logit - top) for logit in logits]
        self._readings += 1
        # Capped, so that one reading after a long wait cannot overturn all the others.
        fresh = min(1 - math.exp((self._read_at - t) / level.smoothing_seconds), 0.5)
        fresh = max(fresh, 2 / (self._readings + 1))
        scale = fresh / sum(odds)
        self._smoothed = [
            old * (1 - fresh) + new * scale for old, new in zip(self._smoothed, odds, strict=True)
        ]
        self.chances = dict(zip(level.labels, self._smoothed, strict=True))
        self.settled = self._readings > 2 and self._smoothed[best] > SETTLED
        expected = level.label_if_small(height)
        self._uneventful = self._uneventful + 1 if level.labels[best] == expected else 0
        if (expected and self._readings > 1) or self._uneventful > UNEVENTFUL:
            wait = level.settled_seconds * TOO_SMALL_DELAY
        elif self.settled:
            wait = level.settled_seconds
        else:
            wait = level.refresh_seconds * min(self._readings / 4, 1)
        self._read_at, self.due_at = t, t + wait
        self._hold_back_alarms(bool(expected), t)

    def assume(self, label: str, height: float, t: float) -> None:
        """As a reading that leaves no doubt."""
        self.add([0 if one == label else -math.inf for one in self._level.labels], height, t)

    def unsettle(self) -> None:
        """The person has changed, so what was read before counts for little."""
        self._readings, self.settled = min(self._readings, 1), False
        if self._uneventful <= UNEVENTFUL:
            self.due_at = min(self.due_at, self._read_at + self._level.refresh_seconds / 2)

    def give_up(self, t: float) -> None:
        self.chances, self._readings, self.settled, self._calm_at = {}, 0, False, t
        self.due_at = t + self._level.refresh_seconds

    def _hold_back_alarms(self, small: bool, t: float) -> None:
        alarm, chances = self._level.alarm, self.chances
        if alarm is None:
            return
        needed = ALARM_HOLDS if self.label in alarm.labels else ALARM_STARTS
        alarming = sum(chances[label] for label in alarm.labels)
        if small or alarming < needed:
            self._calm_at = t
        if t - self._calm_at < alarm.min_seconds:
            for label in alarm.labels:
                del chances[label]
            if small:
                chances[alarm.otherwise] += alarming
                self.chances = {name: p * TOO_SMALL_TO_TELL for name, p in chances.items()}
