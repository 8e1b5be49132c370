"""Labels from the present models, for a person to correct."""

import json
from pathlib import Path

from tqdm import tqdm

from convert.data.cvat import label_setup, write_cvat
from convert.data.labels import Levels, Mark, write_csv
from convert.evaluation.footage import watched
from edge.errors import BadInput
from edge.options import PipelineOptions
from edge.person import UNKNOWN
from edge.pipeline import Pipeline


def prefill(video: Path, folder: Path, levels: Levels, cvat: bool, every: int) -> None:
    """Writes `NAME.csv` or `NAME.xml` beside the video, with every so-manieth frame."""
    path = video.with_suffix(".xml" if cvat else ".csv")
    if path.exists():
        raise BadInput(f"{path} exists, and may hold your corrections: move it away first")
    frames = list(tqdm(watched(video, Pipeline(PipelineOptions(models=folder))), unit=" frames"))
    last = {person.id: number for number, seen in enumerate(frames) for _, person in seen}
    marks = [
        Mark(number, person.id, box, {k: v for k, v in person.labels.items() if v != UNKNOWN})
        for number, seen in enumerate(frames)
        for box, person in seen
        # CVAT draws straight lines between key frames, so there a track needs its last one.
        if number % every == 0 or (cvat and number == last[person.id])
    ]
    if cvat:
        write_cvat(path, marks, levels, len(frames))
        setup = path.with_name("cvat-labels.json")
        setup.write_text(json.dumps(label_setup(levels), indent=1))
        print(f"Wrote {setup}: paste it as the task's labels")
    else:
        write_csv(path, marks, levels)
    print(f"Wrote {path}: {len(marks)} boxes of {len(last)} people")
