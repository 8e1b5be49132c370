"""The latent SVM: a template for each component, with the place of a person as the hidden part."""

import random
from collections.abc import Iterator
from itertools import islice

import numpy as np
from sklearn.svm import LinearSVC
from tqdm import trange

from convert.data.corpus import Mix
from convert.data.still import Still, Subject
from convert.training.guesses import FAR, distance, guesses, jittered
from edge.vision.box import Box
from edge.vision.hog import COMPONENTS, FEATURES, SHIFTS, describe

ROUNDS = 3
RECALL = 0.97
"""The SVM only spares the verifier work, so it lets nearly everyone through."""
SLACK = 0.27
"""In body heights, how far from a person the best place may lie."""


def _component(subject: Subject) -> int:
    if subject.labels.get("locomotion") == "bicycling":
        return list(COMPONENTS).index("cyclist")
    return list(COMPONENTS).index(
        "seated" if subject.labels.get("posture") == "sitting" else "upright"
    )


def _positives(mix: Mix, rng: random.Random) -> Iterator[tuple[int, np.ndarray]]:
    """Each person's component, and the features of the places near them, nearest first."""
    for still, _, person, found, _ in guesses(mix, rng):
        if found and person and person.labels:
            probe = jittered(person.box, 0.07, 0.13, rng)
            truth = np.subtract(person.box[:2], probe[:2]) / probe.size
            misses = np.linalg.norm(SHIFTS - truth, axis=1)
            near = np.argsort(misses)[: max(np.count_nonzero(misses < SLACK), 1)][:3]
            yield _component(person), describe(still.scene, probe)[near].astype(np.float16)


def _empty_places(still: Still, probe: Box) -> np.ndarray:
    places = [probe._replace(x=x, y=y) for x, y in probe[:2] + SHIFTS * probe.size]
    empty = [all(distance(place, s.box) > FAR for s in still.subjects) for place in places]
    return describe(still.scene, probe)[empty]


def train_svm(mix: Mix, rng: random.Random, examples: int = 24_000) -> np.ndarray:
    positives = list(islice(_positives(mix, rng), examples))
    probes = (guess for guess in guesses(mix, rng) if guess.found is False and guess.still.complete)
    weights = np.zeros((FEATURES + 1, len(COMPONENTS)), np.float32)
    negatives: list[np.ndarray] = []
    for _ in trange(ROUNDS, desc="hog"):
        for still, probe, *_ in islice(probes, examples // ROUNDS):
            if len(places := _empty_places(still, probe)):  # mine the hardest
                negatives.append(
                    places[(places @ weights[:-1] + weights[-1]).max(1).argmax()].copy()
                )
        for component in range(len(COMPONENTS)):
            template = weights[:-1, component]
            own = [near for kind, near in positives if kind == component]
            best = np.array([near[(near @ template).argmax()] for near in own], np.float32)
            labels = np.arange(len(best) + len(negatives)) < len(best)
            svm = LinearSVC(C=0.003, class_weight="balanced", dual=True, tol=0.01, random_state=0)
            svm.fit(np.concatenate([best, negatives]), labels)
            weights[:, component] = np.append(svm.coef_[0], svm.intercept_)
    fresh = islice(_positives(mix, rng), examples // 4)
    scores = [(near @ weights[:-1] + weights[-1]).max() for _, near in fresh]
    weights[-1] -= np.quantile(scores, 1 - RECALL)
    return weights
