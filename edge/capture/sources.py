"""Opens whatever the `source` setting names."""

from pathlib import Path

from edge.capture.file import VideoFile
from edge.capture.frame import Source
from edge.errors import BadInput
from edge.settings import Settings

DEMO_CLIP = Path(__file__).parents[1] / "demo.mp4"


def open_source(settings: Settings) -> Source:
    if not settings.source:
        raise BadInput("no source: name a video file or a camera, or set `source` in the settings")
    return VideoFile(Path(settings.source), settings.capture)
