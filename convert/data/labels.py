"""Label files: CSV, with a row for each person in each labelled frame."""

import csv
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from edge.errors import BadInput
from edge.person import UNKNOWN
from edge.vision.box import Box

COLUMNS = ("frame", "id", "x", "y", "w", "h")
IGNORE = -1
"""The id of a region in which nothing counts."""
Levels = Mapping[str, Sequence[str]]


@dataclass
class Mark:
    frame: int
    id: int
    box: Box
    """In the video's own pixels."""
    labels: dict[str, str]


def make_mark(cells: Mapping[str, str], levels: Levels, where: str) -> Mark:
    """From lower-case text. A level that is blank, `unknown` or missing is not known."""
    numbers = []
    for column in COLUMNS:
        try:
            numbers.append(float(cells[column].replace(",", ".")))
        except ValueError:
            numbers.append(math.nan)
        if not math.isfinite(numbers[-1]):
            raise BadInput(f"{where}: {column} is {cells[column]!r}, not a number")
    frame, number, x, y, width, height = numbers
    if frame < 0 or frame % 1 or number % 1:
        raise BadInput(f"{where}: frame and id must be whole numbers, and frames count from 0")
    if min(width, height) <= 0:
        raise BadInput(f"{where}: the box is {width:g} by {height:g}; both must be above 0")
    labels = {level: cells[level] for level in levels if cells.get(level, "") not in ("", UNKNOWN)}
    for level, label in labels.items():
        if label not in levels[level]:
            raise BadInput(f"{where}: {level} is {label!r}, not one of {', '.join(levels[level])}")
    return Mark(int(frame), int(number), Box.between(x, y, x + width, y + height), labels)


def read_csv(path: Path, levels: Levels) -> list[Mark]:
    try:
        lines = path.read_text("utf-8-sig").lower().splitlines()
    except UnicodeDecodeError as error:
        raise BadInput(f"{path}: not UTF-8 text; save it as CSV in UTF-8") from error
    starts = [n for n, line in enumerate(lines) if set(COLUMNS) <= set(re.findall(r"\w+", line))]
    if not starts:
        raise BadInput(f"{path}, line 1: no header with the columns {','.join(COLUMNS)}")
    rows = csv.reader(lines[starts[0] :], delimiter=max(",;\t", key=lines[starts[0]].count))
    header = [name.strip() for name in next(rows)]
    if missing := [name for name in COLUMNS if header.count(name) != 1]:
        raise BadInput(f"{path}, line {starts[0] + 1}: the header needs one column {missing[0]}")
    marks: dict[tuple[int, int], Mark] = {}
    for row in rows:
        cells, line = [cell.strip() for cell in row], starts[0] + rows.line_num
        where = f"{path}, line {line}"
        if any(cells[len(header) :]):
            raise BadInput(f"{where}: {len(cells)} cells under {len(header)} columns")
        if any(cells):
            mark = make_mark(
                dict(zip(header, cells + [""] * len(header), strict=False)), levels, where
            )
            key = (mark.frame, -line if mark.id == IGNORE else mark.id)
            if marks.setdefault(key, mark) is not mark:
                raise BadInput(f"{where}: id {mark.id} is in frame {mark.frame} twice")
    return list(marks.values())


def write_csv(path: Path, marks: Iterable[Mark], levels: Levels) -> None:
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*COLUMNS, *levels])
        for mark in marks:
            box = map(round, (*mark.box.edges[:2], mark.box.width, mark.box.height))
            writer.writerow([mark.frame, mark.id, *box, *(mark.labels.get(n, "") for n in levels)])
