"""Trains any one model from a corpus, and writes its float checkpoint."""

import random
from pathlib import Path

import keras
import numpy as np

from convert.data.corpus import Corpus
from convert.training import networks
from convert.training.examples import Examples, LevelExamples, VerifierExamples
from convert.training.fit import BATCH, fit
from convert.training.hints import HintedExamples
from convert.training.svm import train_svm
from convert.training.teacher import Teacher
from edge.errors import BadInput
from edge.inference.features import reader_for
from edge.inference.manifest import Manifest
from edge.vision.verifier import OUTPUTS

PROGRESS = Path(".cache/progress")
STEPS = {"verifier": 15_000, "gesture": 6_000, "activity": 4_000}
USUAL_STEPS = 9_000
"""Each fits in 45 minutes on two cores, with its rendering."""
CLOSE_UP_BATCH = 64
RATE, FURTHER_RATE = 3e-3, 1e-3
SEED = 0


def checkpoint(folder: Path, name: str) -> Path:
    return folder / "float" / f"{name}.keras"


def load_checkpoint(folder: Path, name: str) -> keras.Model:
    if not checkpoint(folder, name).exists():
        raise BadInput(f"{checkpoint(folder, name)} is missing: train {name} first")
    return keras.saving.load_model(checkpoint(folder, name))


def train(
    name: str, corpus: Corpus, folder: Path, steps: int | None = None, further: bool = False
) -> None:
    """`further` starts a net from the weights of its checkpoint."""
    manifest, rng = Manifest.load(folder), random.Random(SEED)
    keras.utils.set_random_seed(SEED)
    if name == "hog":
        np.save(folder / "float/hog.npy", train_svm(corpus.for_finding(), rng))
        return
    examples: Examples
    loss: networks.Loss
    net = learner = _start(name, manifest, folder, further)
    batch = BATCH
    if name == "verifier":
        loss = networks.verifier_loss
        examples = VerifierExamples(corpus.for_finding(), manifest.verifier.view, rng)
    else:
        level, loss = manifest.levels[name], networks.level_loss
        mix = corpus.for_level(level.view)
        if level.view.close_up:
            examples = hinted = HintedExamples(mix, name, level, rng, Teacher().describe)
            loss = networks.hinted_loss(len(level.labels), hinted.weights)
            learner, batch = networks.with_hints(net, len(hinted.weights)), CLOSE_UP_BATCH
        else:
            examples = LevelExamples(mix, name, level, rng)
    steps = steps or STEPS.get(name, USUAL_STEPS)
    fit(learner, loss, examples, steps, FURTHER_RATE if further else RATE, PROGRESS / name, batch)
    net.save(checkpoint(folder, name))


def _start(name: str, manifest: Manifest, folder: Path, further: bool) -> keras.Model:
    if name == "verifier":
        view, outputs, shape = manifest.verifier.view, OUTPUTS, networks.WIDE
    else:
        view, outputs, shape = manifest.levels[name].view, len(manifest.labels[name]), ()
    if not further:
        return networks.build(view, outputs, shape)
    net = load_checkpoint(folder, name)
    if (net.input_shape[1:], net.output_shape[-1]) != (reader_for(view).shape, outputs):
        raise BadInput(f"{checkpoint(folder, name)} has another view or labels than its manifest")
    return net
