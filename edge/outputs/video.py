"""The annotated video."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from edge.errors import BadInput
from edge.events.reporter import Report
from edge.outputs.drawing import annotate, canvas_size
from edge.settings import Settings

_CODECS = {".webm": "VP80", ".mp4": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}  # the wheel lacks H.264
_LONGEST_GAP = 2.0


class AnnotatedVideo:
    """Repeats or skips frames as needed, so that it plays at the speed of life."""

    def __init__(self, path: Path, fps: float, settings: Settings) -> None:
        if path.suffix.lower() not in _CODECS:
            raise BadInput(f"cannot write {path}: its name must end in {', '.join(_CODECS)}")
        path.touch()  # OpenCV would not say why it cannot write there
        self._path, self._fps = path, round(min(fps, settings.capture.max_fps or 60, 60), 2)
        self._settings = settings
        self._writer: cv2.VideoWriter | None = None
        self._size = (0, 0)
        self._written_until = 0.0

    def write(self, report: Report) -> None:
        image, t = report.view.frame.image, report.view.frame.t
        if image is None:
            return
        if self._writer is None:
            self._size, self._written_until = canvas_size(image), t
            self._writer = self._open()
        picture = annotate(image, report, self._settings, self._size)
        self._written_until = max(self._written_until, t - _LONGEST_GAP)
        while self._written_until < t + 0.5 / self._fps:
            self._writer.write(picture)
            self._written_until += 1 / self._fps

    def close(self) -> None:
        if self._writer is not None:
            self._writer.release()

    def _open(self) -> cv2.VideoWriter:
        codec = cv2.VideoWriter.fourcc(*_CODECS[self._path.suffix.lower()])
        name = str(self._path.absolute())
        with _stderr_muted():  # OpenCV complains about every WebM file, and then writes it well
            writer = cv2.VideoWriter(name, cv2.CAP_FFMPEG, codec, self._fps, self._size)
        if not writer.isOpened():
            raise BadInput(f"cannot write video to {self._path}")
        return writer


@contextmanager
def _stderr_muted() -> Iterator[None]:
    saved, null = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(null, 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(null)
