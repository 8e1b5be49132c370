"""Wide, repeated swings of the arms, for the activity level."""

from collections.abc import Callable

import numpy as np

from convert.render.skeleton import ARM, CHEST, LEFT, RIGHT, Pose

Swing = Callable[[np.ndarray, np.random.Generator], np.ndarray]
"""From how far through the stroke an arm is, 0 to 1, to where its wrist is from its shoulder:
outwards, up and forwards, in cm."""


def _wave(stroke: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    low, high = rng.uniform(-55, 25), rng.uniform(75, 115)
    angle, reach = np.radians(low + (high - low) * stroke), rng.uniform(44, 58)
    return np.column_stack([np.cos(angle), np.sin(angle), 0 * angle + rng.uniform(0, 0.3)]) * reach


def _clap(stroke: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    wide, reach, drop = rng.uniform(-5, 65), rng.uniform(32, 52), rng.uniform(0, 28)
    angle = np.radians(wide + (90 + np.degrees(np.arcsin(14 / reach)) - wide) * stroke)
    return np.column_stack([np.cos(angle) * reach, 0 * angle - drop, np.sin(angle) * reach])


def _punch(stroke: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    guard = np.array([-4, rng.uniform(-24, 5), rng.uniform(10, 24)])
    blow = np.array([-12, rng.uniform(-14, 12), rng.uniform(38, 58)])
    return guard + np.outer(stroke ** rng.uniform(1, 2), blow - guard)


EXERCISES: dict[str, tuple[Swing, tuple[float, float], float]] = {
    "handwaving": (_wave, (0.5, 1.4), 0),
    "handclapping": (_clap, (0.6, 2.0), 0),
    "boxing": (_punch, (0.6, 2.0), np.pi),
}
"""The swing, its range of strokes a second, and how far one arm lags the other."""


def exercise(name: str, pose: Pose, times: np.ndarray, rng: np.random.Generator) -> None:
    swing, hertz, lag = EXERCISES[name]
    phase = rng.uniform(0, 2 * np.pi) + times * 2 * np.pi * rng.uniform(*hertz)
    chest, seed = pose.rotations[:, CHEST], rng.integers(2**32)
    lead = int(rng.choice([LEFT, RIGHT]))
    one_handed = name == "handwaving" and rng.random() < 0.15
    for number, side in enumerate([lead] if one_handed else [lead, -lead]):
        stroke = (1 + np.sin(phase + number * lag)) / 2
        wrist = swing(stroke, np.random.default_rng(seed)) * (side, 1, 1)  # both arms alike
        outwards = np.einsum("fab,fb->fa", chest, wrist)
        target = pose.positions()[:, ARM[side]] + outwards
        pose.reach(ARM[side], target, chest @ (0.5 * side, -1, -0.2), outwards)
