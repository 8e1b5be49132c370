"""Fine-tunes the checkpoints on a site's clips, and says what that changed."""

import random
import shutil
import tempfile
from pathlib import Path

import keras

from convert.data.sample import read_sample
from convert.data.still import Still
from convert.evaluation.footage import score_clips
from convert.site.additions import TEMPLATE
from convert.site.footage import site_clips, split
from convert.training import networks
from convert.training.examples import LevelExamples, VerifierExamples, labelled
from convert.training.export import export
from convert.training.fit import fit
from convert.training.train import checkpoint, load_checkpoint
from edge.errors import BadInput
from edge.inference.manifest import Manifest
from edge.options import PipelineOptions

RATE, NEW_LABELS_RATE = 1e-4, 5e-4
SITE_SHARE = 0.4
"""The rest rehearses the committed renderings, so that labels the site lacks are not forgotten."""


def tune(site: Path, base: Path, manifest: Manifest, out: Path, steps: int) -> None:
    """`manifest` is the base folder's, with any additions."""
    if out.exists():
        raise BadInput(f"{out} exists: name a new folder for the tuned models")
    training, held_out = zip(*map(split, site_clips(site, manifest.labels)), strict=True)
    taught = {name for clip in training for mark in clip.marks for name in mark.labels}
    recall = max((manifest.levels[name].view.seconds for name in taught), default=0.0)
    stills = [still for clip in training for still in clip.stills(recall)]
    _require_examples(manifest, Manifest.load(base), stills)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "models")
        shutil.copytree(base / "float", folder / "float")
        _fit_all(manifest, base, folder, stills, steps)
        manifest.save(folder)
        export(folder, stills, [still for clip in held_out for still in clip.stills(recall)])
        shutil.move(folder, out)
    for name, models in (("before", base), ("after", out)):
        tally = score_clips(held_out, PipelineOptions(models=models))
        print(
            f"\n{name}, on the held-out part, with {tally.false_boxes} false boxes\n{tally.table()}"
        )
        tally.draw(out / "report", name)
    print(f"\nConfusion matrices are in {out / 'report'}. Use: actionedge run --models {out}")


def _require_examples(manifest: Manifest, before: Manifest, stills: list[Still]) -> None:
    for name, level in manifest.levels.items():
        shown = {subject.labels[name] for _, subject in labelled(stills, name, level)}
        for label in level.labels:
            if label not in shown and label not in before.labels.get(name, ()):
                raise BadInput(f"nobody has {name} = {label} in the first three quarters of a clip")


def _fit_all(manifest: Manifest, base: Path, folder: Path, stills: list[Still], steps: int) -> None:
    keras.utils.set_random_seed(0)
    rng, before = random.Random(0), Manifest.load(base).labels
    mix = [(SITE_SHARE, stills), (1 - SITE_SHARE, read_sample("calibration"))]
    view, net = (
        manifest.verifier.view,
        networks.with_fixed_statistics(load_checkpoint(base, "verifier")),
    )
    fit(
        net,
        networks.verifier_loss,
        VerifierExamples(mix, view, rng),
        steps,
        RATE,
        folder / "verifier",
    )
    net.save(checkpoint(folder, "verifier"))
    for name, level in manifest.levels.items():
        if not any(labelled(stills, name, level)):
            continue
        known = len(before.get(name, ()))
        net = networks.with_fixed_statistics(load_checkpoint(base, name if known else TEMPLATE))
        net = networks.with_outputs(net, len(level.labels), keep=known)
        rate = RATE if known == len(level.labels) else NEW_LABELS_RATE
        fit(
            net,
            networks.level_loss,
            LevelExamples(mix, name, level, rng),
            steps,
            rate,
            folder / name,
        )
        net.save(checkpoint(folder, name))
