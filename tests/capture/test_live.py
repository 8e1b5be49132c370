import os
import socket
import sys
import threading

import numpy as np
import psutil
import pytest

from edge.capture import sources
from edge.capture.camera import Picture
from edge.capture.live import LiveSource, StreamClock
from edge.capture.sources import open_source
from edge.errors import BadInput
from edge.settings import CaptureSettings, Settings
from tests.support.cameras import MjpegCamera, RtspCamera
from tests.support.needs import program
from tests.support.process import eventually, free_port
from tests.support.scene import picture
from tests.support.truth import assert_whole

AWKWARD_PASSWORD = "a@b#/:%41 ü"


def first_image(source):
    frames = iter(source)
    return eventually(lambda: [f for f in [next(frames)] if f.image is not None])[0].image


def problem_of(own, source, **capture):
    live = own(open_source(Settings(source=source, capture=capture)))
    return eventually(lambda: live.problem)


def install(tmp_path, monkeypatch, name, code):
    (script := tmp_path / name).write_text(f"#!{sys.executable}\n{code}")
    script.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)


class Watched:
    """A run on a live camera, as a reader of the broker sees it."""

    def __init__(self, start, broker, reader, url, **settings):
        self.reader = reader
        self.run = start("run", url, camera="gate", mqtt__url=broker.url, **settings)

    def becomes(self, camera_state):
        state = self.reader.newest("state", camera_state=camera_state)
        self.reader.newest("health", camera_state=camera_state)
        if camera_state == "ok":
            heard = len(self.reader.on("events"))
            eventually(lambda: len(self.reader.on("events")) > heard)
        else:
            assert (state["people"], state["labels"]) == (None, None)
            eventually(lambda: all(e["type"] == "end" for e in self.reader.on("events")[-1:]))

    def ends_well(self):
        assert self.run.terminate() == 0
        eventually(lambda: self.reader.on("status")[-1] == "offline")
        assert_whole(self.reader.on("events"))


def test_rtsp_that_is_late_stalls_and_reboots_at_another_size(
    start, own, broker, reader, clip, tmp_path
):
    camera = own(RtspCamera(tmp_path / "camera", clip))
    box = Watched(start, broker, reader, camera.url, capture__timeout=3)
    box.becomes("down")
    camera.start()
    box.becomes("ok")
    camera.process.freeze()
    box.becomes("down")
    camera.process.thaw()
    box.becomes("ok")
    camera.close()
    box.becomes("down")
    camera.show(clip, "-s 320x180")
    camera.start()
    box.becomes("ok")
    box.ends_well()


def test_mjpeg_that_freezes_goes_blind_and_stalls(start, own, broker, reader):
    camera = own(MjpegCamera())
    limits = {"capture__timeout": 2, "capture__frozen_after": 1.5, "capture__blind_after": 1}
    box = Watched(start, broker, reader, camera.url, **limits)
    for state, image in {"frozen": picture(5), "blind": picture(0) // 32, "down": None}.items():
        camera.draw = picture
        box.becomes("ok")
        camera.draw = lambda _, image=image: image
        box.becomes(state)
    box.ends_well()  # while its thread is stuck in the decoder


def test_a_frozen_stream_is_reopened(start, own):
    camera = own(MjpegCamera(lambda index: picture(min(index, 5))))
    run = start("run", camera.url, capture__frozen_after=1)
    eventually(lambda: [event["type"] for event in run.lines][:3] == ["new", "end", "new"])
    assert "the camera is frozen" in run.err


def test_a_password_with_punctuation_works_and_is_never_shown(start, own):
    camera = own(MjpegCamera(login=f"admin:{AWKWARD_PASSWORD}"))
    good = start("run", camera.url, capture__username="admin", capture__password=AWKWARD_PASSWORD)
    bad = start("run", camera.url.replace("//", "//admin:wr@ng#/%zz@"))
    eventually(lambda: good.lines and "refused the login" in bad.err)
    assert good.terminate() == bad.terminate() == 0
    assert "process list" in bad.err
    assert not [
        part
        for part in ("a@b", "a%40b", "wr", "zz@")
        if part in good.err + bad.err.replace("wrong", "")
    ]


def test_an_rtsp_login_works_and_its_absence_is_named(own, clip, tmp_path):
    camera = own(RtspCamera(tmp_path / "camera", clip, login=("admin", "a@b#$&+"))).start()
    assert "demands a login" in problem_of(own, camera.url)
    settings = Settings(source=camera.url.replace("//", "//admin:a@b#$&+@"))
    assert first_image(own(open_source(settings))).shape == picture(0).shape


def test_each_fault_of_a_camera_is_named(own):
    silent = own(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
    assert "does not answer" in problem_of(own, f"rtsp://127.0.0.1:{silent}/a", timeout=0.5)
    assert "refused the connection" in problem_of(own, f"rtsp://127.0.0.1:{free_port()}/a")
    assert "no stream at that path" in problem_of(own, own(MjpegCamera()).url + "x")
    assert "no such device" in problem_of(own, "usb:99")


def test_a_slow_reader_gets_the_newest_frame(own):
    sent, done = threading.Event(), threading.Event()

    class Burst:
        name = "burst"

        def pictures(self):
            for number in range(50):
                yield Picture(lambda number=number: np.full((2, 2, 3), number, np.uint8))
            sent.set()
            done.wait()

    source = own(LiveSource(Burst(), CaptureSettings()))
    eventually(sent.is_set)
    assert (first_image(source).max(), source.dropped) == (49, 49)
    done.set()


@pytest.mark.parametrize(("timeout", "problem"), [(60, "is late"), (0.5, "stopped")])
def test_video_that_falls_behind_or_stalls_is_reopened(own, timeout, problem):
    class Late:
        name = "late"

        def pictures(self):
            yield Picture(lambda: picture(0), stamp=0.0)
            threading.Event().wait(0.6)
            yield Picture(lambda: picture(1), stamp=0.01)

    source = own(LiveSource(Late(), CaptureSettings(timeout=timeout, max_lag=0.1)))
    assert problem in eventually(lambda: source.problem)
    assert first_image(source).tobytes() == picture(0).tobytes()


def test_the_stream_clock_removes_jitter_and_forgives_drift():
    clock, delays = StreamClock(), np.random.default_rng(0).uniform(0, 0.08, 100_000)
    arrivals = [0.1 * i * 1.0003 + delay for i, delay in enumerate(delays)]
    taken = np.array([clock.taken(0.1 * i, now) for i, now in enumerate(arrivals)])
    assert np.abs(np.diff(taken[200:]) - 0.1).max() < 0.03
    assert (arrivals - taken).max() < 0.1


def test_gstreamer_gives_true_colours_at_an_odd_size_and_leaves_no_child(own):
    program("gst-launch-1.0")
    pipeline = "gst:videotestsrc is-live=true pattern=red ! 'video/x-raw, width=203, height=101'"
    source = own(open_source(Settings(source=pipeline)))
    image = first_image(source)
    assert image.shape[:2] == pytest.approx((101, 203), abs=8)
    assert np.abs(image.astype(int) - (0, 0, 255)).max() < 10
    source.close()
    eventually(lambda: "gst-launch-1.0" not in [c.name() for c in psutil.Process().children()])


def test_a_broken_gstreamer_pipeline_is_quoted(own):
    program("gst-launch-1.0")
    assert 'no element "nosuchsrc"' in problem_of(own, "gst:nosuchsrc")


@pytest.mark.parametrize(
    "source",
    [
        "rtspsrc location=rtsp://a:hunter2@127.0.0.1/",
        "rtspsrc user-pw=hunter2",
        "a password = hunter2",
    ],
)
def test_a_gstreamer_pipeline_with_a_login_is_refused(source):
    with pytest.raises(BadInput, match="process list") as refusal:
        open_source(Settings(source=f"gst:{source}"))
    assert "hunter2" not in str(refusal.value)


def test_the_pi_camera_is_read_at_full_range_and_restarted_when_it_hangs(
    own, tmp_path, monkeypatch
):
    stand_in = f"""
import sys, time
option = dict(zip(sys.argv, sys.argv[1:]))
assert (option["--codec"], option["-o"], option["--camera"]) == ("yuv420", "-", "1")
pixels = int(option["--width"]) * int(option["--height"])
open({str(tmp_path / "starts")!r}, "a").write("x")
print("a line of status" * 10_000, file=sys.stderr)
sys.stdout.buffer.write(bytes([76] * pixels + [85] * (pixels // 4) + [255] * (pixels // 4)))
sys.stdout.flush()
time.sleep(60)
"""
    install(tmp_path, monkeypatch, "rpicam-vid", stand_in)
    image = first_image(own(open_source(Settings(source="csi:1", capture={"timeout": 2}))))
    assert image.shape == (480, 640, 3)
    assert np.abs(image.astype(int) - (0, 0, 255)).max() <= 2
    eventually(lambda: len((tmp_path / "starts").read_text()) > 1)
    with pytest.raises(BadInput, match="divide by 128"):
        open_source(Settings(source="csi", capture={"width": 800}))


def test_the_jetson_camera_goes_through_gstreamer(own, tmp_path, monkeypatch):
    stand_in = f"""
import os, sys
print("GST_ARGUS: status on standard output", flush=True)
line = " ".join(sys.argv[1:]).replace("nvarguscamerasrc sensor-id=0", "videotestsrc")
line = line.replace("(memory:NVMM)", "").replace("nvvidconv", "videoconvert")
os.execv({program("gst-launch-1.0")!r}, ["gst-launch-1.0", *line.split()])
"""
    install(tmp_path, monkeypatch, "gst-launch-1.0", stand_in)
    monkeypatch.setattr(sources, "JETSON_RELEASE", tmp_path)
    assert first_image(own(open_source(Settings(source="csi")))).shape == (480, 640, 3)
