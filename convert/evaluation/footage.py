"""The whole pipeline against labelled video."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from scipy.optimize import linear_sum_assignment

from convert.data.clips import Clip, read_frames
from convert.data.labels import IGNORE, Mark
from convert.evaluation.tally import MISSED, Tally
from edge.options import PipelineOptions
from edge.person import Person
from edge.pipeline import Pipeline
from edge.vision.box import Box

MATCH = 0.5
"""The overlap at which a box is on a person."""
EXCUSED = 0.4
"""The share of a box that lies in ignored regions, if it is not to count."""


def watched(video: Path, pipeline: Pipeline) -> Iterator[list[tuple[Box, Person]]]:
    """The people in each frame, with their boxes in its pixels."""
    pipeline.reset()
    for frame, t in read_frames(video):
        rows, columns = frame.shape[:2]
        yield [
            (Box.between(x * columns, y * rows, (x + w) * columns, (y + h) * rows), person)
            for person in pipeline.step(frame, t)
            for x, y, w, h in [person.box]
        ]


def count_frame(
    tally: Tally, marks: list[Mark], seen: list[tuple[Box, Person]], complete: bool
) -> None:
    people = [mark for mark in marks if mark.id != IGNORE]
    overlaps = [[mark.box.iou(box) for box, _ in seen] for mark in people]
    pairs = zip(*linear_sum_assignment(overlaps or [[]], maximize=True), strict=True)
    matches = {row: column for row, column in pairs if overlaps[row][column] >= MATCH}
    for row, mark in enumerate(people):
        for level in mark.labels.keys() & tally.levels.keys():
            if row in matches:
                person = seen[matches[row]][1]
                tally.add(level, mark.labels[level], person.labels[level], person.confidence[level])
            else:
                tally.add(level, mark.labels[level], MISSED)
    for column, (box, person) in enumerate(seen):
        ignored = sum(box.shared(mark.box) for mark in marks if mark.id == IGNORE)
        if complete and column not in matches.values() and ignored <= EXCUSED * box.area:
            tally.false_boxes += 1
            for level, label in person.labels.items():
                tally.add(level, None, label, person.confidence[level])


def score_clips(clips: Iterable[Clip], options: PipelineOptions) -> Tally:
    pipeline = Pipeline(options)
    tally = Tally(pipeline.levels)
    for clip in clips:
        for number, seen in enumerate(watched(clip.video, pipeline)):
            if (marks := clip.marks_in(number)) is not None:
                count_frame(tally, marks, seen, clip.complete)
    return tally
