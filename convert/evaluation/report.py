"""`make evaluate`: every figure of the model card that concerns labels."""

from functools import partial
from pathlib import Path

import numpy as np

from convert.data.clips import indexed_clips
from convert.data.photos import check_photos
from convert.data.rendered import Batch
from convert.data.still import Still
from convert.evaluation.footage import score_clips
from convert.evaluation.stills import int8_net, score_stills
from convert.training.networks import predict
from convert.training.train import load_checkpoint
from edge.inference.manifest import Level, Manifest
from edge.options import PipelineOptions

HELD_OUT_STILLS = 1500


def held_out(material: Path, level: Level) -> list[Still]:
    """Renderings for a level, of bodies and motions that training never sees."""
    view = level.view
    framing = "active" if view.seconds else "close" if view.close_up else "far"
    return Batch(material, framing, held_out=True).stills(HELD_OUT_STILLS)


def evaluate(data: Path, folder: Path, out: Path) -> None:
    manifest, material = Manifest.load(folder), data / "material"
    clips = indexed_clips(data / "check", manifest.labels)
    tally = score_clips(clips, PipelineOptions(models=folder, levels=[*manifest.levels]))
    print(f"footage\n{tally.table()}\n\n{tally.calibration()}")
    tally.draw(out, "footage")
    tests = [("rendered", name, held_out(material, lv)) for name, lv in manifest.levels.items()]
    plain = Batch(material, "plain", held_out=True).stills(HELD_OUT_STILLS)
    photos = list(check_photos(material, np.random.default_rng(0)))
    for kind, name, stills in [*tests, ("plain", "gesture", plain), ("photos", "gesture", photos)]:
        level = manifest.levels[name]
        tally, exact = (
            score_stills(stills, name, level, net)
            for net in (int8_net(level, folder), partial(predict, load_checkpoint(folder, name)))
        )
        print(f"\n{kind}: {tally.balanced():.3f} in int8, {exact.balanced():.3f} in float")
        print(tally.table())
        tally.draw(out, kind)
    print(f"\nConfusion matrices are in {out}")
