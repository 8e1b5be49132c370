"""Endless batches of windows with their targets, cut by the runtime's own reader."""

import math
import random
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Protocol

import numpy as np

from convert.data.corpus import Mix
from convert.data.still import Still, Subject
from convert.training.guesses import Guess, guesses, jittered
from edge.inference.features import reader_for
from edge.inference.manifest import Level, MomentsView, View
from edge.vision.verifier import offsets

MIN_ALARM_PIXELS = 70
TEMPTED = -1.0
"""A score above this for an empty place makes it a hard negative."""


class Examples(Protocol):
    view: View | MomentsView

    def batch(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        """Windows and targets."""

    def review(self, outputs: np.ndarray) -> None:
        """Hear what the net said to the oldest batch that is not reviewed yet."""


class VerifierExamples:
    """Targets: whether it is a person, four offsets, and whether each of those two counts."""

    def __init__(self, mix: Mix, view: View | MomentsView, rng: random.Random) -> None:
        self.view, self._reader, self._rng = view, reader_for(view), rng
        self._mistakes: deque[Guess] = deque(maxlen=12_000)
        self._guesses = guesses(mix, rng, self._mistakes, marking=view.reads("taken"))
        self._unreviewed: deque[list[Guess]] = deque()

    def batch(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        self._unreviewed.append(list(islice(self._guesses, size)))
        windows, targets = [], []
        for still, box, person, found, marks in self._unreviewed[-1]:
            dx, *rest = offsets(box, person.box) if person else (0, 0, 0, 0)
            mirror = self._rng.choice((1, -1))
            window = self._reader.read(still.scene, box, taken=marks.taken)
            windows.append(window if mirror > 0 else self._reader.mirrored(window))
            targets.append([bool(found), dx * mirror, *rest, found is not None, bool(person)])
        return np.stack(windows), np.array(targets, np.float32)

    def review(self, outputs: np.ndarray) -> None:
        for guess, score in zip(self._unreviewed.popleft(), outputs[:, 0].tolist(), strict=True):
            if guess.found is False and score > TEMPTED:
                self._mistakes.append(guess)


class LevelExamples:
    """Targets mark the labels that are right. Rare labels come up more often than they occur."""

    def __init__(self, mix: Mix, name: str, level: Level, rng: random.Random) -> None:
        self.view, self._reader, self._rng = level.view, reader_for(level.view), rng
        self._pools: list[tuple[list[bool], list[tuple[Still, Subject]]]] = []
        shares: list[tuple[str, float]] = []
        for share, stills in mix:
            people = list(labelled(stills, name, level))
            for label in sorted({subject.labels[name] for _, subject in people}):
                pool = [pair for pair in people if pair[1].labels[name] == label]
                self._pools.append(([one in label.split("|") for one in level.labels], pool))
                shares.append((label, share * len(pool) / len(people)))
        totals = {label: sum(s for other, s in shares if other == label) for label, _ in shares}
        self._weights = [share / totals[label] ** 0.6 for label, share in shares]

    def batch(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        chosen = self._rng.choices(self._pools, self._weights, k=size)
        examples = [self._example(*self._rng.choice(pool), right) for right, pool in chosen]
        windows, targets = zip(*examples, strict=True)
        return np.stack(windows), np.stack(targets)

    def review(self, outputs: np.ndarray) -> None:
        """Labels are not mined: the hardest examples are mostly those that nobody could tell."""

    def _example(self, still: Still, subject: Subject, right: list[bool]) -> tuple[np.ndarray, ...]:
        rng = self._rng
        # A track's speed is noisy, and a new track has none yet.
        speed = subject.speed * (rng.gauss(0.97, 0.12) if rng.random() < 0.96 else rng.random())
        speed = 0 if math.isnan(speed) else math.hypot(speed, rng.gauss(0, 0.05))
        window = self._reader.read(still.scene, jittered(subject.box, 0.028, 0.06, rng), speed)
        window = window if rng.random() < 0.5 else self._reader.mirrored(window)
        return window, np.array(right, np.float32)


def labelled(stills: list[Still], name: str, level: Level) -> Iterator[tuple[Still, Subject]]:
    """Everyone that a level can learn from."""
    view = level.view
    alarms = level.alarm.labels if level.alarm else []
    for still in stills:
        if view.seconds and not still.past:
            continue
        for subject in still.subjects:
            label = subject.labels.get(name)
            too_small = label in alarms and subject.box.size < MIN_ALARM_PIXELS
            speedless = view.reads("speed") and math.isnan(subject.speed)
            if subject.clear and label and not (too_small or speedless):
                yield still, subject
