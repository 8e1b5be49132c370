"""The real command on the real pipeline."""

import json

import cv2
import pytest

from edge.capture.sources import DEMO_CLIP
from tests.support.cameras import RtspCamera
from tests.support.process import eventually
from tests.support.scene import ground, write_clip
from tests.support.truth import assert_whole


def test_the_demo_clip_gives_the_same_people_every_time(start, tmp_path):
    runs = [start("run", DEMO_CLIP, "--frames", tmp_path / name, real=True) for name in "ab"]
    assert [(run.wait(), run.err) for run in runs] == [(0, "")] * 2
    assert (tmp_path / "a").read_text() == (tmp_path / "b").read_text()
    frames = [json.loads(line) for line in (tmp_path / "a").read_text().splitlines()]
    assert len(frames) == cv2.VideoCapture(str(DEMO_CLIP)).get(cv2.CAP_PROP_FRAME_COUNT)
    assert_whole(runs[0].lines)
    ids = {person["id"] for frame in frames for person in frame["people"]}
    assert ids == {event["id"] for event in runs[0].lines}
    assert max(map(len, runs[0].out.splitlines())) <= 300


def test_people_on_rtsp_reach_the_broker(start, own, broker, reader, tmp_path):
    camera = own(RtspCamera(tmp_path / "camera", DEMO_CLIP)).start()
    run = start("run", camera.url, "--broker", broker.url, "--camera", "gate", real=True)
    eventually(lambda: len(reader.on("events")) >= 3)
    assert run.terminate() == 0
    eventually(lambda: "offline" in reader.on("status"))
    assert_whole(reader.on("events"))


@pytest.mark.parametrize("size", [(2, 2), (16, 8), (8, 600), (2000, 8)])
def test_a_tiny_frame_crashes_nothing(start, tmp_path, size):
    clip = write_clip(tmp_path / "tiny.avi", frames=8, draw=lambda i: ground(size) + 10 * i)
    run = start("run", clip, "--video-out", tmp_path / "out.mp4", real=True)
    assert (run.wait(), run.err) == (0, "")
