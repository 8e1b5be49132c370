"""Maps that a close-up net learns to draw besides its labels.

A label says little of where to look, and a thousand photos are soon learnt by heart. So the net
also learns where a rendered figure's hands are, and what the teacher sees in a real person.
"""

import math
import random
from collections.abc import Callable, Sequence

import cv2
import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression

from convert.data.corpus import Mix
from convert.data.still import Still, Subject
from convert.training.examples import LevelExamples, labelled
from convert.training.networks import HINT_CELL
from convert.training.teacher import PATCH
from convert.training.variations import Variations
from edge.inference.features import WindowReader
from edge.inference.manifest import Level, View

PARTS = ("head", "elbow", "hand")
FEATURES = 48
"""The teacher's vectors are reduced to so many numbers."""
PATCHES, MARGIN = (10, 13), 1.12
"""The teacher's columns and rows of patches, which span so many times the net's window."""
TAUGHT = 13_000
"""Of real people, a group of stills has at most its share of this many described."""
PART_WEIGHT, FEATURE_WEIGHT = 100.0, 10.0
UNLABELLED = 0.85
"""So often a real person who is calm teaches nothing against an alarm.

Few photos and no clip show one, so being real would otherwise count against it.
"""

Describe = Callable[[Sequence[np.ndarray]], np.ndarray]


def _onto(columns: int, rows: int, x: float, y: float, step: float) -> np.ndarray:
    """From scene pixels to the cells of a grid around (x, y), each `step` pixels wide."""
    left, top = (columns - 1) / 2 - x / step, (rows - 1) / 2 - y / step
    return np.array([[1 / step, 0, left], [0, 1 / step, top], [0, 0, 1]])


def _reduced(seen: np.ndarray, labels: list[str]) -> np.ndarray:
    """The teacher's maps as `FEATURES` channels: what varies most, and what tells the labels."""
    seen -= seen.mean(axis=0)  # that tells only the place in the picture
    patches = seen.reshape(-1, seen.shape[-1])
    # `C`, since its successor `alpha` needs a scikit-learn that Python 3.10 and 3.11 lack.
    judge = LogisticRegression(C=1 / 30, class_weight="balanced", max_iter=500)
    evidence = patches @ judge.fit(seen.mean(axis=(1, 2)), labels).coef_.T
    pca = PCA(FEATURES - evidence.shape[1], random_state=0)
    looks = pca.fit_transform(patches) / pca.explained_variance_**0.25
    maps = np.hstack([looks / looks.std(), 2 * evidence / evidence.std()], dtype=np.float32)
    return maps.reshape(*seen.shape[:-1], FEATURES)


class HintedExamples(LevelExamples):
    """Targets: the labels, then the maps, which are NaN where nothing is known."""

    _reader: WindowReader

    def __init__(
        self, mix: Mix, name: str, level: Level, rng: random.Random, describe: Describe
    ) -> None:
        super().__init__(mix, name, level, rng)
        assert isinstance(level.view, View)
        self._name, self._size = name, level.view.size
        self._cells = self._size[0] // HINT_CELL, self._size[1] // HINT_CELL
        self._parts = [*PARTS, *(level.alarm.labels if level.alarm else [])]
        """An alarm's map shows the hand that raises it."""
        self._alarms = np.isin(level.labels, self._parts)
        counts = len(self._parts), FEATURES
        self.weights = np.repeat(np.divide((PART_WEIGHT, FEATURE_WEIGHT), counts), counts)
        """Of each map, in the loss."""
        real: list[tuple[Still, Subject]] = []
        for share, stills in mix:
            people = {id(s): (still, s) for still, s in labelled(stills, name, level)}
            group = [(still, s) for still, s in people.values() if not s.rendered]
            spread = np.linspace(0, len(group) - 1, min(len(group), math.ceil(share * TAUGHT)))
            real += [group[int(number)] for number in spread]
        self._variations = Variations(self._reader.shape, rng)
        self._features = self._taught(real, describe)

    def _patches(self, subject: Subject) -> tuple[float, float, float]:
        """The centre of what the teacher sees, and a patch's side, in scene pixels."""
        x, y, step = self._reader.place(subject.box)
        return x, y, MARGIN * step * self._size[1] / PATCHES[1]

    def _taught(
        self, people: list[tuple[Still, Subject]], describe: Describe
    ) -> dict[int, np.ndarray]:
        size, pictures = (PATCHES[0] * PATCH, PATCHES[1] * PATCH), []
        for still, subject in people:
            x, y, side = self._patches(subject)
            pictures += still.scene.window(x, y, side / PATCH, size, ["grey"])
        labels = [subject.labels[self._name] for _, subject in people]
        maps = _reduced(describe(pictures), labels)
        return {id(subject): one for (_, subject), one in zip(people, maps, strict=True)}

    def _example(self, still: Still, subject: Subject, right: list[bool]) -> tuple[np.ndarray, ...]:
        box, turn = self._variations.framing(subject)
        centred = _onto(*self._size, 0, 0, 1)
        window = cv2.warpAffine(
            self._reader.read(still.scene, box),
            (centred @ turn @ np.linalg.inv(centred))[:2],
            self._size,
            borderMode=cv2.BORDER_REPLICATE,
        )
        if not subject.rendered and self._may_be_alarming(subject, right):
            right = (self._alarms | right).tolist()
        to_cells = _onto(*self._cells, 0, 0, HINT_CELL) @ turn
        maps = self._maps(subject, to_cells @ _onto(1, 1, *self._reader.place(box)))
        targets = np.concatenate([right, maps.ravel()], dtype=np.float32)
        return self._variations.looks(window, subject.rendered), targets

    def _may_be_alarming(self, subject: Subject, right: list[bool]) -> bool:
        """Backs and pedestrians, who are calm and have no landmarks, always teach that."""
        if self._alarms[right].any() or (sum(right) > 1 and not subject.landmarks):
            return False
        return self._rng.random() < UNLABELLED

    def _maps(self, subject: Subject, to_cells: np.ndarray) -> np.ndarray:
        (columns, rows), count = self._cells, len(self._parts)
        maps = np.full((rows, columns, count + FEATURES), np.nan, np.float32)
        if (features := self._features.get(id(subject))) is not None:
            warp = to_cells @ np.linalg.inv(_onto(*PATCHES, *self._patches(subject)))
            maps[..., count:] = cv2.warpAffine(
                features, warp[:2], self._cells, borderMode=cv2.BORDER_REPLICATE
            )
        if subject.landmarks:
            maps[..., :count] = 0
        spots = np.reshape([(*spot, 1) for spot in subject.landmarks.values()], (-1, 3))
        x, y, _ = (to_cells @ spots.T)[..., None, None]
        blobs = np.exp(-((np.arange(columns) - x) ** 2) - (np.arange(rows)[:, None] - y) ** 2)
        for name, blob in zip(subject.landmarks, blobs, strict=True):
            label = subject.labels[self._name] if name == "lead hand" else None
            for number, part in enumerate(self._parts):
                if name.endswith(part) or part == label:
                    maps[..., number] += blob
        return maps
