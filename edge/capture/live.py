"""A camera as a source that never hangs, never ends and always gives its newest frame."""

import threading
import time
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from edge.capture.camera import Camera
from edge.capture.frame import Frame, RateCap
from edge.errors import Failure
from edge.settings import CaptureSettings

_TICK = 0.25
_FIRST_RETRY, _LAST_RETRY = 0.25, 2.0
_MAX_DRIFT = 0.001
"""How much slower than ours a camera's clock may run without looking like lag."""


class StreamClock:
    """When each picture was taken, on our clock, from the camera's stamps.

    The picture that came soonest after its stamp is taken to have come at once. This keeps the
    network's jitter out of people's speeds, and shows when decoding has fallen behind.
    """

    def __init__(self) -> None:
        self._stamp: float | None = None
        self._taken = 0.0

    def taken(self, stamp: float | None, now: float) -> float:
        step = 0.0 if stamp is None or self._stamp is None else stamp - self._stamp
        self._taken = min(self._taken + step * (1 + _MAX_DRIFT), now) if step > 0 else now
        self._stamp = stamp
        return self._taken


class LiveSource:
    """A thread drains the camera and reopens it, so that only that thread can ever block."""

    live = True
    fps = 15.0
    length: int | None = None

    def __init__(self, camera: Camera, settings: CaptureSettings) -> None:
        self.dropped = 0
        self.problem = ""
        self.decode_seconds = 0.0
        self._camera, self._settings = camera, settings
        self._start = self._last_picture = time.monotonic()
        self._newest: tuple[float, np.ndarray] | None = None
        self._news = threading.Condition()
        self._closed = self._unwanted = False
        self._thread = threading.Thread(target=self._keep_reading, name="camera", daemon=True)
        self._thread.start()

    def __iter__(self) -> Iterator[Frame]:
        """Yields a frame without an image a few times a second while the camera sends none."""
        index, t = 0, 0.0
        while True:
            with self._news:
                if self._newest is None:
                    self._news.wait(_TICK)
                newest, self._newest = self._newest, None
            now = time.monotonic()
            if newest is None:
                down = now - self._last_picture >= self._settings.timeout
                t = max(t, now - self._start) if down else t
                yield Frame(t, time.time(), down=down, problem=self.problem)
            else:
                taken, image = newest
                t = max(taken - self._start, t + 0.001)
                yield Frame(t, time.time() - (now - taken), index, image)
                index += 1

    def reopen(self) -> None:
        self._unwanted = True

    def close(self) -> None:
        self._closed = True
        self._thread.join(0.5)  # time to end a child program, but not to wait for a dead camera

    def _keep_reading(self) -> None:
        delay = _FIRST_RETRY
        while not self._closed:
            opened = time.monotonic()
            try:
                self._read()
            except Exception as error:  # whatever a camera's data does to a decoder, try again
                cause = str(error) if isinstance(error, Failure) else repr(error)
                self.problem = f"{self._camera.name}: {cause}"
                with self._news:  # Python 3.10 times waits by the wall clock, which may step back
                    self._news.notify()
                delay = _FIRST_RETRY if self._last_picture > opened else min(2 * delay, _LAST_RETRY)
                time.sleep(delay)

    def _read(self) -> None:
        clock, cap = StreamClock(), RateCap(self._settings.max_fps)
        max_lag = self._settings.max_lag
        with closing(self._camera.pictures()) as pictures:
            for number, picture in enumerate(pictures):
                now = time.monotonic()
                if self._unwanted:
                    self._unwanted = False
                    return
                # A decoder that times out hands over the frames it still held, which are stale.
                if self._closed or (number and now - self._last_picture >= self._settings.timeout):
                    break
                self._last_picture, self.problem = now, ""
                taken = clock.taken(picture.stamp, now) if max_lag else now
                if now - taken > max_lag:
                    raise Failure(
                        "its video is late; if often, use its sub-stream, or see capture.max_lag"
                    )
                if cap.admits(taken) and (image := picture.convert()) is not None:
                    self.decode_seconds = time.thread_time()  # which leaves out the waiting
                    with self._news:
                        self.dropped += self._newest is not None
                        self._newest = taken, image
                        self._news.notify()
        raise Failure("its video stopped")
