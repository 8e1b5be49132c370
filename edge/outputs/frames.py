"""The frames file: one line of JSON for every frame."""

import json
from pathlib import Path

from edge.events.changes import describe
from edge.events.reporter import Report


class FramesFile:
    def __init__(self, path: Path) -> None:
        self._file = path.open("w", encoding="utf-8", buffering=1)

    def write(self, report: Report) -> None:
        frame = report.view.frame
        if frame.index is not None:
            people = [describe(person) for person in report.view.people]
            line = {"frame": frame.index, "t": round(frame.t, 3), "people": people}
            self._file.write(json.dumps(line, separators=(",", ":")) + "\n")

    def close(self) -> None:
        self._file.close()
