"""What each input is worth: a small net is trained briefly on each choice of planes."""

import random
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import keras

from convert.data.clips import indexed_clips
from convert.data.corpus import Corpus, Mix
from convert.data.rendered import Batch
from convert.data.still import Still
from convert.evaluation.report import HELD_OUT_STILLS, held_out
from convert.evaluation.stills import score_stills
from convert.training import networks
from convert.training.examples import LevelExamples
from convert.training.fit import fit
from convert.training.train import RATE
from edge.inference.manifest import Level, Manifest, Source
from edge.options import VisionOptions
from edge.vision.masking import MotionMasker

Planes = list[dict[Source, float]]
GREY: dict[Source, float] = {"grey": 1}
CHOICES: dict[str, list[Planes]] = {
    "posture": [[{"bdi": 1}], [GREY, {"bdi": 1}]],
    "locomotion": [[{"mhi": 1}], [{"mhi": 1}, {"speed": 1}], [GREY, {"mhi": 1}, {"speed": 1}]],
    "gesture": [
        [{"bdi": 1}],
        [{"bdi": 0.8, "mhi": 0.2}],
        [{"bdi": 0.6, "mhi": 0.4}],
        [{"bdi": 0.4, "mhi": 0.6}],
        [{"mhi": 1}],
        [GREY, {"bdi": 0.6, "mhi": 0.4}],
    ],
}
HISTORIES = (0.125, 0.25, 0.5, 1.0)
STEPS = 1000


def study(data: Path, folder: Path, _: Path) -> None:
    manifest, material = Manifest.load(folder), data / "material"
    corpus, clips = Corpus(data, manifest.labels), indexed_clips(data / "check", manifest.labels)
    real = [still for clip in clips if clip.marks for still in clip.stills()]
    print(f"{'balanced accuracy':52}{'rendered':>9}{'real':>6}")
    for name, choices in CHOICES.items():
        level = manifest.levels[name]
        tests = held_out(material, level), real
        mix = corpus.for_level(level.view)
        for planes in choices:
            words = ("+".join(f"{w:g} {source}" for source, w in p.items()) for p in planes)
            _trial(f"{name}: {', '.join(words)}", name, _reading(level, planes), mix, tests)
    # Only the active renderings keep the frames from which another MHI can be made.
    level = _reading(manifest.levels["locomotion"], [{"mhi": 1}])
    real = [still for clip in clips if clip.marks for still in clip.stills(max(HISTORIES))]
    parts = (
        Batch(material, "active").stills(6000),
        Batch(material, "active", True).stills(HELD_OUT_STILLS),
    )
    for seconds in HISTORIES:
        stills, *others = ([_remasked(s, seconds) for s in part] for part in (*parts, real))
        _trial(f"locomotion: mhi of {seconds} s", "locomotion", level, [(1, stills)], (*others,))


def _reading(level: Level, planes: Planes) -> Level:
    return level.model_copy(update={"view": level.view.model_copy(update={"planes": planes})})


def _remasked(still: Still, seconds: float) -> Still:
    grey, bdi, _ = cv2.split(still.planes)
    masker = MotionMasker(VisionOptions(), history=seconds)
    for age, frame in [*still.past, (0, grey)]:
        mhi = masker.update(frame, -age).mhi
    return replace(still, planes=cv2.merge((grey, bdi, mhi)))


def _trial(title: str, name: str, level: Level, mix: Mix, tests: tuple[list[Still], ...]) -> None:
    keras.utils.set_random_seed(0)
    net = networks.build(level.view, len(level.labels), networks.SLIM)
    examples = LevelExamples(mix, name, level, random.Random(0))
    with tempfile.TemporaryDirectory() as scratch:
        fit(net, networks.level_loss, examples, STEPS, RATE, Path(scratch, name))
    logits = partial(networks.predict, net)
    rendered, real = (score_stills(stills, name, level, logits).balanced() for stills in tests)
    print(f"{title:52}{rendered:9.2f}{real:6.2f}", flush=True)
