"""Any GStreamer pipeline, the Jetson's CSI cameras among them, through `gst-launch-1.0`."""

import re
import shlex
from contextlib import closing
from functools import partial

import cv2
import numpy as np

from edge.capture.camera import Picture, Pictures
from edge.capture.child import Child, require
from edge.capture.frame import refuse_absurd_size
from edge.errors import BadInput, Failure
from edge.settings import CaptureSettings

PROGRAM = "gst-launch-1.0"
# YUV4MPEG states the picture's size. At these steps of width and height, rows have no padding.
_TAIL = (
    "! videoconvert ! videoscale ! video/x-raw,format=I420,width=[8,32768,8],height=[2,32768,2]"
    " ! y4menc ! fdsink sync=true"
)
_CREDENTIALS = re.compile(r"://[^!]*@|(pass\w*|pwd?|secret[\w-]*|token|user-id)\s*=", re.IGNORECASE)


class GStreamerCamera:
    name = "the GStreamer pipeline"

    def __init__(self, pipeline: str, settings: CaptureSettings) -> None:
        if _CREDENTIALS.search(pipeline):
            raise BadInput(
                "a GStreamer pipeline with a login would show it in the process list:"
                " use an rtsp:// source with capture.username and capture.password"
            )
        require(PROGRAM, "gstreamer1.0-tools, with gstreamer1.0-plugins-good")
        try:
            self._command = [PROGRAM, "-q", *shlex.split(pipeline), *_TAIL.split()]
        except ValueError as error:
            raise BadInput(f"cannot read the GStreamer pipeline: {error}") from None
        self._timeout = settings.timeout

    def pictures(self) -> Pictures:
        # Not standard output, on which NVIDIA's plugins print their status.
        with closing(Child(self._command, self._timeout, descriptor_option="fd=")) as child:
            size = re.search(rb" W(\d+) H(\d+)", child.read_line())
            if not size:
                raise Failure("its output is not video")
            width, height = int(size[1]), int(size[2])
            refuse_absurd_size("its picture", width, height)
            while child.read_line().startswith(b"FRAME"):
                planes = np.frombuffer(child.read(width * height * 3 // 2), np.uint8)
                yield Picture(
                    partial(cv2.cvtColor, planes.reshape(-1, width), cv2.COLOR_YUV2BGR_I420)
                )


def jetson_pipeline(number: int, settings: CaptureSettings) -> str:
    return (
        f"nvarguscamerasrc sensor-id={number}"
        f" ! video/x-raw(memory:NVMM),width={settings.width},height={settings.height}"
        " ! nvvidconv ! video/x-raw,format=I420"
    )
