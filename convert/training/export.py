"""Float checkpoints to full-int8 TFLite files, and the manifest that vouches for them."""

import hashlib
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from convert.data.sample import read_sample
from convert.data.still import Still
from convert.training.examples import VerifierExamples, labelled
from convert.training.guesses import jittered
from convert.training.networks import predict
from convert.training.quantise import quantise
from convert.training.train import load_checkpoint
from edge.errors import Failure
from edge.inference.features import reader_for
from edge.inference.manifest import File, Level, Manifest, Model
from edge.inference.net import Net

MIN_AGREEMENT = 0.98
WINDOWS = 1500


@dataclass
class Conversion:
    name: str
    content: bytes
    milliseconds: float
    agreement: float


def _windows(name: str, model: Model, stills: list[Still]) -> np.ndarray:
    rng = random.Random(0)
    if not isinstance(model, Level):
        return VerifierExamples([(1, stills)], model.view, rng).batch(WINDOWS)[0]
    people = list(labelled(stills, name, model))
    # The sample has no labels for a level that a site has added.
    people = people or [(still, s) for still in stills for s in still.subjects if s.clear]
    reader, chosen = reader_for(model.view), rng.choices(people, k=WINDOWS)
    return np.stack(
        [reader.read(still.scene, jittered(s.box, 0.02, 0.05, rng), s.speed) for still, s in chosen]
    )


def convert(
    name: str, model: Model, folder: Path, calibration: list[Still], agreement: list[Still]
) -> Conversion:
    """Also notes in `model` what the int8 net says to the test pattern."""
    net = load_checkpoint(folder, name)
    content = quantise(net, _windows(name, model, calibration))
    int8 = Net(model, content, net.output_shape[-1])
    model.known_output = int8.answer_to_pattern()
    windows = _windows(name, model, agreement)
    start = time.thread_time()
    quantised = np.array([int8.run(window) for window in windows])
    milliseconds = (time.thread_time() - start) * 1000 / len(windows)
    outputs = np.array([quantised, predict(net, windows)])
    answers = outputs.argmax(axis=2) if isinstance(model, Level) else outputs[..., 0] > 0
    return Conversion(name, content, milliseconds, float(np.mean(answers[0] == answers[1])))


def export(folder: Path, site: Sequence[Still] = (), held_out: Sequence[Still] = ()) -> None:
    """The folder changes only if every model passes. A site's stills join the sample."""
    manifest = Manifest.load(folder)
    models: dict[str, Model] = {"verifier": manifest.verifier, **manifest.levels}
    samples = [*read_sample("calibration"), *site], [*read_sample("agreement"), *held_out]
    conversions = [convert(name, model, folder, *samples) for name, model in models.items()]
    print(f"{'model':12}{'KiB':>6}{'ms here':>9}{'int8 = float':>14}")
    for one in conversions:
        size = len(one.content) / 1024
        print(f"{one.name:12}{size:6.0f}{one.milliseconds:9.3f}{one.agreement:14.1%}")
    if poor := [one.name for one in conversions if one.agreement < MIN_AGREEMENT]:
        raise Failure(
            f"int8 and float agree on less than {MIN_AGREEMENT:.0%} for {', '.join(poor)}; "
            "the old models stay"
        )
    files: list[tuple[File, bytes]] = [(models[one.name], one.content) for one in conversions]
    for entry, content in [*files, (manifest.hog, (folder / "float/hog.npy").read_bytes())]:
        entry.sha256 = hashlib.sha256(content).hexdigest()
        (folder / entry.file).write_bytes(content)
    manifest.save(folder)
