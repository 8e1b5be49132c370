"""Endless streams of windows with their targets, cut by the runtime's own reader."""

import math
import random
from collections.abc import Iterator
from itertools import islice

import numpy as np

from convert.data.corpus import Mix
from convert.data.still import Still, Subject
from convert.training.guesses import guesses, jittered
from edge.inference.features import Reader
from edge.inference.manifest import Level, View
from edge.vision.verifier import offsets

Examples = Iterator[tuple[np.ndarray, list[float]]]


def verifier_examples(mix: Mix, view: View, rng: random.Random) -> Examples:
    """Targets are whether it is a person, four offsets, and whether each of the two parts counts."""
    reader = Reader(view)
    for still, box, person, found in guesses(mix, rng):
        window = reader.read(still.scene, box)
        dx, *rest = offsets(box, person.box) if person else (0, 0, 0, 0)
        if rng.random() < 0.5:
            window, dx = window[:, ::-1], -dx
        yield window, [bool(found), dx, *rest, found is not None, person is not None]


def labelled(stills: list[Still], name: str, level: Level) -> Iterator[tuple[Still, Subject]]:
    """Everyone that a level can learn from."""
    needs_speed = any("speed" in plane for plane in level.view.planes)
    alarms = level.alarm.labels if level.alarm else []
    for still in stills:
        for subject in still.subjects:
            label = subject.labels.get(name)
            too_small = label in alarms and subject.box.size < MIN_ALARM_PIXELS
            if subject.clear and label and not too_small:
                if not (needs_speed and math.isnan(subject.speed)):
                    yield still, subject


MIN_ALARM_PIXELS = 64


def level_examples(mix: Mix, name: str, level: Level, rng: random.Random) -> Examples:
    """Targets mark the labels that are right. Rare labels come up more often than they occur."""
    pools: list[tuple[str, float, list[tuple[Still, Subject]]]] = []
    for share, stills in mix:
        people = list(labelled(stills, name, level))
        for label in sorted({subject.labels[name] for _, subject in people}):
            pool = [pair for pair in people if pair[1].labels[name] == label]
            pools.append((label, share * len(pool) / len(people), pool))
    totals = {label: sum(w for other, w, _ in pools if other == label) for label, _, _ in pools}
    cumulative = np.cumsum([weight / totals[label] ** 0.6 for label, weight, _ in pools]).tolist()
    reader = Reader(level.view)
    while True:
        label, _, pool = rng.choices(pools, cum_weights=cumulative)[0]
        still, subject = rng.choice(pool)
        # A track's speed is noisy, and a new track has none yet.
        speed = subject.speed * (rng.gauss(1, 0.15) if rng.random() < 0.94 else rng.random())
        speed = 0 if math.isnan(speed) else math.hypot(speed, rng.gauss(0, 0.05))
        window = reader.read(still.scene, jittered(subject.box, 0.028, 0.06, rng), speed)
        right = label.split("|")
        yield window[:, :: rng.choice((1, -1))], [name in right for name in level.labels]


def batch(examples: Examples, size: int) -> tuple[np.ndarray, np.ndarray]:
    windows, targets = zip(*islice(examples, size), strict=True)
    return np.stack(windows), np.array(targets, np.float32)
