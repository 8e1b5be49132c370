"""A site's folder: videos, each with its labels beside it."""

from dataclasses import replace
from pathlib import Path

from convert.data.clips import Clip, read_frames
from convert.data.cvat import read_cvat
from convert.data.labels import Levels, read_csv
from edge.errors import BadInput

READERS = {".csv": read_csv, ".xml": read_cvat}
HELD_OUT = 0.25


def site_clips(folder: Path, levels: Levels) -> list[Clip]:
    if not folder.is_dir():
        raise BadInput(f"no such folder: {folder}")
    files = sorted(path for path in folder.iterdir() if path.is_file() and path.name[0] != ".")
    clips = []
    for labels in (path for path in files if path.suffix.lower() in READERS):
        twins = [path for path in files if path.stem == labels.stem and path != labels]
        if len(twins) != 1 or twins[0].suffix.lower() in READERS:
            found = ", ".join(path.name for path in twins) or "nothing"
            raise BadInput(
                f"{labels} needs just one video of the same name beside it; found {found}"
            )
        clips.append(Clip(twins[0], READERS[labels.suffix.lower()](labels, levels), complete=True))
    if not any(clip.marks for clip in clips):
        raise BadInput(f"{folder} holds no video with labelled people in a .csv or .xml beside it")
    return clips


def split(clip: Clip) -> tuple[Clip, Clip]:
    """To train on, and to hold out. By time, since neighbouring frames are nearly the same."""
    length = sum(1 for _ in read_frames(clip.video))
    frames = sorted({mark.frame for mark in clip.marks}) or list(range(length))
    if frames[-1] >= length:
        raise BadInput(f"{clip.video} has {length} frames, but its labels name frame {frames[-1]}")
    cut = frames[int(len(frames) * (1 - HELD_OUT))]
    return replace(clip, frames=range(cut)), replace(clip, frames=range(cut, length))
