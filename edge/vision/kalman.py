"""A constant-velocity Kalman filter for a box, in body heights so that one tuning fits all."""

import math

from edge.vision.box import Box

ACCELERATION = 0.12
"""Variance that the velocity gains in a second."""
FIRST_VELOCITY = 1.5**2
WIDTH_SECONDS, HEIGHT_SECONDS = 0.2, 0.08
"""How slowly they follow. The width swings with each stride."""


class BoxFilter:
    """Both axes share one covariance, which makes it a dozen scalar operations."""

    def __init__(self, box: Box, t: float, variance: float) -> None:
        self.box, self._t, self._corrected_at = box, t, t
        self.vx = self.vy = 0.0
        self.variance, self._covariance, self._velocity_variance = variance, 0.0, FIRST_VELOCITY

    @property
    def speed(self) -> float:
        """Body heights a second."""
        return math.hypot(self.vx, self.vy) / self.box.size

    def predict(self, t: float) -> None:
        dt, self._t = t - self._t, t
        x, y, width, height = self.box
        self.box = Box(x + self.vx * dt, y + self.vy * dt, width, height)
        spread, noise = self._velocity_variance * dt, ACCELERATION * dt
        self.variance += dt * (2 * self._covariance + spread + noise * dt / 3)
        self._covariance += spread + noise * dt / 2
        self._velocity_variance += noise

    def correct(self, seen: Box, variance: float, trust: float) -> None:
        """`trust`, up to 1, is how far the seen width and height count."""
        x, y, width, height = self.box
        gain = self.variance / (self.variance + variance)
        velocity_gain = self._covariance / (self.variance + variance)
        dx, dy = seen.x - x, seen.y - y
        self.vx += velocity_gain * dx
        self.vy += velocity_gain * dy
        self._velocity_variance -= velocity_gain * self._covariance
        self._covariance *= 1 - gain
        self.variance *= 1 - gain
        elapsed, self._corrected_at = self._t - self._corrected_at, self._t
        self.box = Box(
            x + gain * dx,
            y + gain * dy,
            width + (seen.width - width) * trust * elapsed / (elapsed + WIDTH_SECONDS),
            height + (seen.height - height) * trust * elapsed / (elapsed + HEIGHT_SECONDS),
        )
