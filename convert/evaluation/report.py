"""`make evaluate`: every figure of the model card that concerns labels."""

from pathlib import Path

import numpy as np

from convert.data.clips import indexed_clips
from convert.data.photos import gesture_photos
from convert.data.rendered import Batch
from convert.evaluation.footage import score_clips
from convert.evaluation.stills import score_stills
from edge.inference.manifest import Manifest
from edge.options import PipelineOptions

HELD_OUT_STILLS = 1500


def evaluate(data: Path, folder: Path, out: Path) -> None:
    manifest, material = Manifest.load(folder), data / "material"
    far, close = (
        Batch(material, near, held_out=True).stills(HELD_OUT_STILLS) for near in (False, True)
    )
    photos = list(gesture_photos(material, np.random.default_rng(0), "check"))
    clips = indexed_clips(data / "check", manifest.labels)
    results = {
        "footage": score_clips(clips, PipelineOptions(models=folder)),
        "rendered-far": score_stills(far, folder, ["posture", "locomotion"]),
        "rendered-close": score_stills(close, folder, ["gesture"]),
        "photos": score_stills(photos, folder, ["gesture"]),
    }
    for name, tally in results.items():
        print(f"\n{name}\n{tally.table()}")
        tally.draw(out, name)
    print(f"\nConfusion matrices are in {out}")
