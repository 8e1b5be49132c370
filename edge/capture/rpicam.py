"""The Raspberry Pi's CSI cameras, through `rpicam-vid`."""

from contextlib import closing
from functools import partial

import cv2
import numpy as np

from edge.capture.camera import Picture, Pictures
from edge.capture.child import Child, require
from edge.errors import BadInput
from edge.settings import CaptureSettings

PROGRAM = "rpicam-vid"


class PiCamera:
    def __init__(self, number: int, settings: CaptureSettings) -> None:
        require(PROGRAM, "rpicam-apps-lite (on a Jetson, nvidia-l4t-gstreamer in its place)")
        # Other widths come with padded rows, and the padding differs between boards.
        if settings.width % 128 or settings.height % 2:
            raise BadInput("for this camera, capture.width must divide by 128 and height by 2")
        self.name, self._number, self._settings = f"csi:{number}", number, settings

    def pictures(self) -> Pictures:
        width, height = self._settings.width, self._settings.height
        command = (
            f"{PROGRAM} --camera {self._number} --timeout 0 --nopreview --flush --codec yuv420"
            f" --width {width} --height {height} --framerate {self._settings.max_fps or 30:g} -o -"
        )
        with closing(Child(command.split(), self._settings.timeout)) as child:
            while True:
                yield Picture(partial(_to_bgr, child.read(width * height * 3 // 2), width, height))


def _to_bgr(i420: bytearray, width: int, height: int) -> np.ndarray:
    """OpenCV's own I420 conversion assumes video range, and would clip this full-range picture."""
    samples = np.frombuffer(i420, np.uint8)
    luma = samples[: width * height].reshape(height, width)
    blue, red = samples[width * height :].reshape(2, height // 2, width // 2)
    planes = [luma, *(cv2.resize(plane, (width, height)) for plane in (red, blue))]
    return cv2.cvtColor(cv2.merge(planes), cv2.COLOR_YCrCb2BGR)
