"""The published recipe for moments against ours, with a KNN and an MLP on each."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.io import loadmat
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from convert.data.clips import Clip, read_frames
from convert.evaluation.tally import Tally
from edge.inference.manifest import MomentsView
from edge.inference.moments import MomentReader, changes, describe
from edge.options import VisionOptions
from edge.vision.box import Box
from edge.vision.masking import MotionMasker

TAU = 300
"""The paper's window, in frames."""
TAKES, SPLITS = 4, 10
"""A KTH clip holds four takes."""
CLASSIFIERS: dict[str, tuple[Callable[[float], object], Sequence[float]]] = {
    "KNN": (lambda k: KNeighborsClassifier(int(k), weights="distance"), (3, 1, 7)),
    "MLP": (
        lambda a: MLPClassifier(128, alpha=a, max_iter=400, tol=0.003, random_state=0),
        (1, 0.1),
    ),
}
"""Each with the settings to choose from, the usual one first."""


@dataclass
class Take:
    label: str
    actor: str
    features: dict[str, np.ndarray]
    """By recipe: one row for the paper's, and one for each moment in ours."""


def _take(
    label: str, actor: str, frames: list[np.ndarray], boxes: dict[int, Box], view: MomentsView
) -> Take:
    """Of grey frames at 25 a second."""
    moved = changes(frames[-TAU:])
    fading = np.arange(TAU - moved.shape[1], TAU, dtype=np.float32) + 1
    history = (moved * (fading / TAU)[:, None]).max(axis=1).astype(np.uint8)
    whole = [describe(history, binary, 0, 0)[3:] for binary in (True, False)]
    masker, reader, ours = (
        MotionMasker(VisionOptions(), recall=view.seconds),
        MomentReader(view),
        [],
    )
    for number, frame in enumerate(frames):
        scene = masker.update(frame, number / 25)
        near = [n for n in range(number - 8, number + 1) if n in boxes]
        if number in boxes and len(near) > 1 and scene.past:
            box, first = boxes[number], boxes[near[0]]
            speed = math.dist(box[:2], first[:2]) / box.size * 25 / (number - near[0])
            features = reader.read(scene, box, speed)
            ours += [features, reader.mirrored(features)]
    return Take(label, actor, {"paper": np.cbrt(whole).reshape(1, -1), "ours": np.array(ours)})


def kth_takes(clips: list[Clip], view: MomentsView) -> Iterator[Take]:
    for clip in clips:
        frames = [cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame, _ in read_frames(clip.video)]
        marks = [mark for mark in clip.marks if "activity" in mark.labels]
        length = len(frames) // TAKES
        for start in range(0, TAKES * length, length):
            boxes = {mark.frame - start: mark.box for mark in marks}
            label = marks[0].labels["activity"]
            take = _take(label, clip.video.stem, frames[start : start + length], boxes, view)
            if len(take.features["ours"]):
                yield take


def weizmann_takes(material: Path, view: MomentsView) -> Iterator[Take]:
    masks = loadmat(material / "weizmann_masks.mat")["original_masks"][0, 0]
    for name in masks.dtype.names:
        actor, _, action = name.partition("_")
        frames = list((masks[name].transpose(2, 0, 1) > 0).astype(np.uint8, order="C") * 255)
        outlines = enumerate(map(cv2.boundingRect, frames))
        boxes = {n: Box.between(x, y, x + w, y + h) for n, (x, y, w, h) in outlines if h}
        label = action if action.startswith("wave") else action.rstrip("12")
        yield _take(label, actor, frames, boxes, view)


def _fitted(classifier: object, takes: Sequence[Take], recipe: str) -> Pipeline:
    rows = np.vstack([take.features[recipe] for take in takes])
    labels = [take.label for take in takes for _ in take.features[recipe]]
    return make_pipeline(StandardScaler(), classifier).fit(rows, labels)


def _verdict(model: Pipeline, take: Take, recipe: str) -> str:
    return str(model.classes_[model.predict_proba(take.features[recipe]).mean(axis=0).argmax()])


Split = tuple[Sequence[Take], Sequence[Take], Sequence[Take]]
"""To train on, to choose a setting on, and to test on."""


def random_splits(takes: list[Take]) -> Iterator[Split]:
    """50, 25 and 25 in a hundred, as in the paper: one person may be in all three."""
    for seed in range(SPLITS):
        train, rest = train_test_split(
            takes, test_size=0.5, random_state=seed, stratify=[take.label for take in takes]
        )
        rest.sort(key=lambda take: take.label)
        yield train, rest[seed % 2 :: 2], rest[1 - seed % 2 :: 2]


def one_person_out(takes: list[Take]) -> Iterator[Split]:
    for actor in sorted({take.actor for take in takes}):
        yield [t for t in takes if t.actor != actor], [], [t for t in takes if t.actor == actor]


def compare(title: str, splits: list[Split], out: Path) -> None:
    labels = sorted({take.label for take in splits[0][0]})
    for recipe in ("paper", "ours"):
        for kind, (make, settings) in CLASSIFIERS.items():
            tally, hits = Tally({kind: labels}), []
            for train, choose, test in splits:
                models = [
                    _fitted(make(s), train, recipe) for s in settings[: None if choose else 1]
                ]
                right = [sum(_verdict(m, t, recipe) == t.label for t in choose) for m in models]
                for take in test:
                    said = _verdict(models[int(np.argmax(right))], take, recipe)
                    tally.add(kind, take.label, said)
                    hits.append(said == take.label)
            figures = f"{np.mean(hits):.3f} of takes, {tally.balanced():.3f} balanced"
            print(f"{title:10}{recipe:7}{kind:5}{figures}", flush=True)
            tally.draw(out, f"{title}-{recipe}")
