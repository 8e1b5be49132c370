"""A video file, read whole on its own timestamps."""

import time
from collections.abc import Iterator
from pathlib import Path

import cv2

from edge.capture.container import is_truncated
from edge.capture.decoder import open_decoder
from edge.capture.frame import Frame, RateCap
from edge.errors import BadInput
from edge.settings import CaptureSettings

_USUAL_FPS = 25.0
_MAX_BAD_FRAMES = 100


class VideoFile:
    live = False
    dropped = 0
    decode_seconds = 0.0

    def __init__(self, path: Path, settings: CaptureSettings) -> None:
        self.path, self._settings = path, settings
        if not path.is_file():
            raise BadInput(f"{path} is a folder" if path.is_dir() else f"no such file: {path}")
        if not path.stat().st_size:
            raise BadInput(f"{path} is empty")
        try:
            # By descriptor, since FFmpeg reads meaning into a name's colons and its extension.
            with path.open("rb") as file:
                self._decoder = open_decoder(f"/dev/fd/{file.fileno()}", path)
        except OSError as error:
            raise BadInput(f"cannot read {path}: {error.strerror}") from None
        if not self._grab():
            problem = "is truncated" if is_truncated(path) else "is not a video that can be decoded"
            raise BadInput(f"{path} {problem}")
        stated = self._decoder.get(cv2.CAP_PROP_FPS)
        self.fps = settings.file_fps or (stated if 0.1 <= stated <= 240 else _USUAL_FPS)
        count = self._decoder.get(cv2.CAP_PROP_FRAME_COUNT)
        self.length = int(count) if 0 < count < 1e9 else None

    def __iter__(self) -> Iterator[Frame]:
        start, cap = time.time(), RateCap(self._settings.max_fps)
        asked = time.perf_counter()
        for index, exact in enumerate(self._times()):
            t = round(exact, 3)  # what every container can hold, so that all give the same people
            image = self._decoder.retrieve()[1] if cap.admits(t) else None
            self.decode_seconds += time.perf_counter() - asked
            yield Frame(t, start + t, index, image)
            asked = time.perf_counter()
        if is_truncated(self.path):
            raise BadInput(f"{self.path} is truncated: only its first {t:.1f} s could be read")

    def close(self) -> None:
        self._decoder.release()

    def _times(self) -> Iterator[float]:
        """Grabs each frame and yields its time, bridging stamps that are missing or step back."""
        t, interval, last = 0.0, 1 / self.fps, self._stamp()
        yield t
        while self._grab():
            stamp = self._stamp()
            if stamp - last >= 0.001 and not self._settings.file_fps:
                interval = stamp - last
            t, last = t + interval, stamp
            yield t

    def _stamp(self) -> float:
        return self._decoder.get(cv2.CAP_PROP_POS_MSEC) / 1000

    def _grab(self) -> bool:
        """A damaged frame fails just as the end of the file does, so try past it."""
        return any(self._decoder.grab() for _ in range(_MAX_BAD_FRAMES))
