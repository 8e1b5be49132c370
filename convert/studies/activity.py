"""The activity level: against the published recipe, on altered video, and in two demonstrations."""

import tempfile
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from threading import Event

import cv2
import numpy as np

from convert.data.clips import Clip, indexed_clips, read_frames
from convert.evaluation.footage import score_clips
from convert.studies import recipes
from edge import cli
from edge.errors import BadInput
from edge.inference.manifest import Manifest, MomentsView
from edge.options import PipelineOptions
from edge.vision.box import Box

FPS = 25
VARIANTS = {"as-filmed": (1, 1), "half-rate": (2, 1), "twice-the-size": (1, 2)}
"""Every how many frames to keep, and how much to enlarge them."""
IN_A_ROW = ("boxing", "handclapping", "handwaving", "walking", "jogging", "running")
AT_ONCE = (("boxing", "handwaving"), ("handwaving", "handclapping"))
"""What the left and the right person do, one after the other."""
SCENE_FRAMES = 5 * FPS


def study(data: Path, folder: Path, out: Path) -> None:
    manifest = Manifest.load(folder)
    view = manifest.chosen(["activity"])["activity"].view
    if not isinstance(view, MomentsView):
        raise BadInput(f"the activity level in {folder} does not read moments")
    train, check = (
        [clip for clip in indexed_clips(data / part, manifest.labels) if "kth" in clip.video.stem]
        for part in ("train", "check")
    )
    with tempfile.TemporaryDirectory() as scratch:
        for name, variant in VARIANTS.items():
            clips = [_altered(clip, *variant, Path(scratch)) for clip in check]
            tally = score_clips(clips, PipelineOptions(models=folder, levels=["activity"]))
            print(f"shipped MLP, {name}: found times right is {tally.balanced():.3f}", flush=True)
            tally.draw(out, name)
    takes = list(recipes.kth_takes(train + check, view))
    recipes.compare("kth", list(recipes.random_splits(takes)), out)
    takes = list(recipes.weizmann_takes(data / "material", view))
    recipes.compare("weizmann", list(recipes.one_person_out(takes)), out)
    _demonstrate(data / "check", folder, out)
    print(f"Confusion matrices and videos are in {out}")


def _write(path: Path, frames: Iterable[np.ndarray], fps: float) -> Path:
    """Losslessly, so that the change under study is the only one."""
    pictures = list(frames)
    size = pictures[0].shape[1], pictures[0].shape[0]
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"FFV1"), fps, size)
    for picture in pictures:
        writer.write(picture)
    writer.release()
    return path


def _altered(clip: Clip, every: int, scale: int, folder: Path) -> Clip:
    kept = islice(read_frames(clip.video), 0, None, every)
    frames = (cv2.resize(frame, None, fx=scale, fy=scale) for frame, _ in kept)
    marks = [
        replace(mark, frame=mark.frame // every, box=Box(*(side * scale for side in mark.box)))
        for mark in clip.marks
        if mark.frame % every == 0
    ]
    return Clip(_write(folder / f"{clip.video.stem}.mkv", frames, FPS / every), marks, False)


def _demonstrate(check: Path, folder: Path, out: Path) -> None:
    def scene(action: str) -> list[np.ndarray]:
        frames = read_frames(check / f"kth_person01_{action}_d1.mp4")
        return [frame for frame, _ in islice(frames, SCENE_FRAMES)]

    videos = {
        "in-a-row": [frame for action in IN_A_ROW for frame in scene(action)],
        "at-once": [
            np.hstack(pair)
            for left, right in AT_ONCE
            for pair in zip(scene(left), scene(right), strict=True)
        ],
    }
    for name, frames in videos.items():
        print(f"\n{name}", flush=True)
        video = _write(out / f"{name}.mkv", frames, FPS)
        options = f"--camera={name}", f"--models={folder}", f"--video-out={out / name}.webm"
        cli.execute(["run", str(video), "--levels=activity", *options], Event())
