"""Opens whatever the `source` setting names."""

import re
from pathlib import Path

from edge.address import Address
from edge.capture.camera import Camera
from edge.capture.file import VideoFile
from edge.capture.frame import Source
from edge.capture.gstreamer import GStreamerCamera, jetson_pipeline
from edge.capture.live import LiveSource
from edge.capture.network import SCHEMES, NetworkCamera
from edge.capture.rpicam import PiCamera
from edge.capture.usb import UsbCamera
from edge.errors import BadInput
from edge.settings import CaptureSettings, Settings

DEMO_CLIP = Path(__file__).parents[1] / "demo.mp4"
JETSON_RELEASE = Path("/etc/nv_tegra_release")


def open_source(settings: Settings) -> Source:
    if not settings.source:
        raise BadInput("no source: name a video file or a camera, or set `source` in the settings")
    if camera := _camera(settings.source, settings.capture):
        return LiveSource(camera, settings.capture)
    return VideoFile(Path(settings.source).expanduser(), settings.capture)


def _camera(source: str, settings: CaptureSettings) -> Camera | None:
    if source.startswith("gst:"):
        return GStreamerCamera(source.removeprefix("gst:"), settings)
    if "://" in source:
        try:
            return NetworkCamera(Address.parse(source.strip(), SCHEMES), settings)
        except ValueError as error:
            raise BadInput(f"bad source: {error}") from None
    if csi := re.fullmatch(r"csi(?::(\d+))?", source):
        number = int(csi[1] or 0)
        if JETSON_RELEASE.exists():
            return GStreamerCamera(jetson_pipeline(number, settings), settings)
        return PiCamera(number, settings)
    if usb := re.fullmatch(r"(?:usb:)?(\d{1,2})", source):
        return UsbCamera(f"/dev/video{usb[1]}", settings)
    if source.startswith(("/dev/video", "/dev/v4l/")):
        return UsbCamera(source, settings)
    return None
