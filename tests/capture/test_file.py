from contextlib import closing

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.capture.file import VideoFile
from edge.capture.frame import RateCap
from edge.errors import BadInput
from edge.options import PipelineOptions
from edge.settings import CaptureSettings
from tests.support.cameras import ffmpeg
from tests.support.scene import FPS, FRAMES, ScriptedPipeline, figure_left

H264 = "-c:v libx264 -preset veryfast -pix_fmt yuv420p"
H265 = "-c:v libx265 -preset ultrafast -x265-params log-level=none:pools=none -pix_fmt yuv420p"


def read(path, **settings):
    with closing(VideoFile(path, CaptureSettings(**settings))) as source:
        return list(source)


def assert_same_people(frames, indices=range(FRAMES)):
    pipeline = ScriptedPipeline(PipelineOptions())
    assert [frame.t for frame in frames] == [index / FPS for index in indices]
    for frame, index in zip(frames, indices, strict=True):
        boxes = [person.box for person in pipeline.step(frame.image, frame.t)]
        left = figure_left(index)
        assert boxes == ([pytest.approx((left, 0.25, 0.125, 0.5), abs=0.02)] if left else [])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((f"h264.{container}", H264) for container in ("mp4", "mkv", "avi", "ts")),
        *((f"h265.{container}", H265) for container in ("mp4", "mkv", "ts")),
        ("mjpeg.mkv", "-c copy"),
        ("fragments.mp4", f"{H264} -g 5 -movflags frag_keyframe+empty_moov"),
        ("portrait.mp4", f"{H264} -s 128x228"),
        ("odd.mkv", "-c:v libx264 -pix_fmt yuv444p -s 191x127"),
        ("grey.mkv", "-c:v ffv1 -pix_fmt gray"),
        ("ten-bit.mp4", "-c:v libx264 -pix_fmt yuv420p10le"),
        ("late-start.ts", f"{H264} -output_ts_offset 5000"),
        ("longer-audio.mkv", f"-f lavfi -i sine=d=20 {H264}"),
        ("wrong-rate.mp4", f"{H264} -bsf:v h264_metadata=tick_rate=180000"),
    ],
)
def test_every_format_gives_the_same_people(clip, tmp_path, name, options):
    assert_same_people(read(ffmpeg(clip, options, tmp_path / name)))


def test_phone_video_is_turned_upright(clip, tmp_path):
    sideways = ffmpeg(clip, f"{H264} -vf transpose=clock", tmp_path / "phone.mp4")
    data = bytearray(sideways.read_bytes())
    matrix = data.index(b"tkhd") + 44  # written by hand, as ffmpeg's option differs by version
    data[matrix : matrix + 20] = np.array([0, -(2**16), 0, 2**16, 0], ">i4").tobytes()
    sideways.write_bytes(data)
    assert_same_people(read(sideways))


def test_a_variable_rate_keeps_its_times(clip, tmp_path):
    options = f"{H264} -vf select=lt(n\\,10)+not(mod(n\\,3)) -vsync vfr"
    kept = [index for index in range(FRAMES) if index < 10 or index % 3 == 0]
    assert_same_people(read(ffmpeg(clip, options, tmp_path / "variable.mkv")), kept)


def test_a_setting_overrides_false_timestamps(clip, tmp_path):
    fast = ffmpeg(clip, "-c copy", tmp_path / "fast.mkv", before="-itsscale 0.1")
    assert_same_people(read(fast, file_fps=FPS))


def test_a_change_of_size_midway_keeps_shares_and_times(clip, tmp_path):
    parts = [ffmpeg(clip, f"{H264} -s {s}", tmp_path / f"{s}.h264") for s in ("192x128", "384x256")]
    (both := tmp_path / "both.h264").write_bytes(b"".join(part.read_bytes() for part in parts))
    assert_same_people(read(both, file_fps=FPS), range(2 * FRAMES))


def test_damaged_frames_do_not_end_the_file(clip, tmp_path):
    frames = read(ffmpeg(clip, f"{H264} -g 5 -bsf:v noise=300", tmp_path / "noisy.ts"))
    assert frames[-1].t >= 2.5


@pytest.mark.parametrize(
    "name", ["a b.avi", "100%d %s.avi", "ворота 门.avi", "12:30.avi", "\udce9"]
)
def test_any_name_will_do(clip, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(clip.read_bytes())
    assert_same_people(read((tmp_path / name).relative_to(tmp_path)))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.mp4", b"", "is empty"),
        ("noise.mp4", bytes(range(256)) * 20, "is not a video"),
        ("notes.txt", b"A line of text.\n" * 500, "is not a video"),
        ("gone.mp4", None, "no such file"),
        ("", None, "is a folder"),
    ],
)
def test_what_is_no_video_is_refused(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(BadInput, match=cause):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.mp4", ""), ("b.mp4", "-movflags faststart"), ("c.mkv", ""), ("d.avi", "")],
)
def test_a_truncated_file_is_named_as_such(clip, tmp_path, name, options):
    path = ffmpeg(clip, f"-c copy {options}", tmp_path / name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(BadInput, match="is truncated"):
        read(path)


def test_data_after_the_video_is_no_truncation(clip, tmp_path):
    path = ffmpeg(clip, H264, tmp_path / "phone.mp4")
    path.write_bytes(path.read_bytes() + b"\x7f\xff\xff\xffa maker's trailer")
    assert len(read(path)) == FRAMES


def test_an_absurd_size_is_refused(tmp_path):
    cv2.imwrite(str(tmp_path / "wide.jpg"), np.zeros((16, 9000, 3), np.uint8))
    with pytest.raises(BadInput, match="9000x16"):
        read(tmp_path / "wide.jpg")


@given(source=st.floats(5, 120), cap=st.floats(1, 60))
def test_the_rate_cap_gives_the_lower_rate(source, cap):
    rate = RateCap(cap)
    admitted = sum(rate.admits(index / source) for index in range(round(20 * source)))
    assert admitted == pytest.approx(20 * min(source, cap), abs=2)
