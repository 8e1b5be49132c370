"""USB cameras, through Video4Linux."""

import os

import cv2

from edge.capture.camera import Picture, Pictures
from edge.errors import Failure
from edge.settings import CaptureSettings


class UsbCamera:
    def __init__(self, device: str, settings: CaptureSettings) -> None:
        self.name, self._settings = device, settings

    def pictures(self) -> Pictures:
        if not os.access(self.name, os.F_OK):
            raise Failure("there is no such device: check the cable, and see /dev/v4l/by-id")
        if not os.access(self.name, os.R_OK | os.W_OK):
            raise Failure("permission denied: add this user to the group `video`")
        device = cv2.VideoCapture(self.name, cv2.CAP_V4L2)
        try:
            device.set(cv2.CAP_PROP_FRAME_WIDTH, self._settings.width)
            device.set(cv2.CAP_PROP_FRAME_HEIGHT, self._settings.height)
            while device.grab():
                yield Picture(lambda: device.retrieve()[1])
        finally:
            device.release()
        raise Failure("it gives no frames: is it in use? For a ribbon-cable camera, use csi:0")
