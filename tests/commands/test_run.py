import fcntl
import json
import os
import pty
import subprocess
import sys
import termios
from datetime import datetime

import cv2
import pytest

from tests.support.cameras import MjpegCamera
from tests.support.needs import ROOT
from tests.support.process import eventually
from tests.support.scene import FPS, FRAMES, picture
from tests.support.truth import CLIP_STORY, assert_whole, story


def seconds(event):
    return datetime.fromisoformat(event["ts"].replace("Z", "+00:00")).timestamp()


def test_a_file_gives_its_events_and_its_frames(start, clip, tmp_path):
    run = start("run", clip, "--camera", "gate", "--frames", tmp_path / "frames.jsonl")
    assert (run.wait(), run.err) == (0, "")
    assert story(run.lines) == CLIP_STORY
    assert_whole(run.lines)
    assert seconds(run.lines[3]) - seconds(run.lines[0]) == pytest.approx(1.5, abs=0.002)
    frames = [json.loads(line) for line in (tmp_path / "frames.jsonl").read_text().splitlines()]
    assert [(f["frame"], f["t"]) for f in frames] == [(i, i / FPS) for i in range(FRAMES)]
    assert frames[2]["people"] == []
    [person] = frames[3]["people"]
    assert list(person) == ["id", "box", "posture", "locomotion", "gesture", "confidence"]
    assert person.items() <= run.lines[0].items()


def test_a_rate_cap_keeps_a_line_for_every_frame(start, clip, tmp_path):
    run = start("run", clip, "--frames", tmp_path / "frames", capture__max_fps=5)
    assert run.wait() == 0
    people = [json.loads(line)["people"] for line in (tmp_path / "frames").read_text().splitlines()]
    assert len(people) == FRAMES
    assert people[4] == people[5] != people[6]


@pytest.mark.parametrize("name", ["out.webm", "out.mp4"])
def test_the_annotated_video_has_every_frame(start, clip, tmp_path, name):
    run = start("run", clip, "--video-out", tmp_path / name)
    assert (run.wait(), run.err) == (0, "")
    video = cv2.VideoCapture(str(tmp_path / name))
    assert sum(1 for _ in iter(video.grab, False)) == FRAMES


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run", "no source"),
        ("run {clip} --frames {clip}", "must be different files"),
        ("run {clip} --frames {tmp}/no/frames", "cannot write"),
        ("run {clip} --video-out {tmp}/out.gif", "must end in .webm"),
        ("run {clip} --camera a/b", "bad setting camera"),
        ("run {clip} --levels mood", "unknown level mood"),
        ("run {clip} rtsp://admin:hunter2@127.0.0.1", "unrecognized arguments: rtsp://***@"),
        ("run ftp://127.0.0.1/a", "bad source: expected rtsp://"),
        ("run {tmp}/gone\x1b[2J.mp4", "gone\\x1b[2J.mp4"),
        ("selftest --seconds nan", "above 0"),
        ("watch", "no broker"),
        ("dance", "invalid choice"),
    ],
)
def test_bad_input_gets_one_line(start, clip, tmp_path, arguments, cause):
    before = clip.read_bytes()
    run = start(*arguments.format(clip=clip, tmp=tmp_path).split())
    assert run.wait() == 2
    [line] = run.err.splitlines()
    assert cause in line
    assert clip.read_bytes() == before


def test_a_missing_source_leaves_earlier_output_alone(start, tmp_path):
    (frames := tmp_path / "frames").write_text("precious")
    assert start("run", tmp_path / "gone.mp4", "--frames", frames).wait() == 2
    assert frames.read_text() == "precious"


def test_a_truncated_file_is_read_as_far_as_it_goes(start, clip, tmp_path):
    data = clip.read_bytes()
    (cut := tmp_path / "cut.avi").write_bytes(data[: len(data) * 3 // 4])
    run = start("run", cut)
    assert run.wait() == 2
    assert "is truncated" in run.err
    assert_whole(run.lines)


def test_sigterm_ends_the_open_tracks(start, own):
    camera = own(MjpegCamera(lambda i: picture(i, left=lambda _: 0.2)))
    run = start("run", camera.url)
    eventually(lambda: run.lines)
    assert run.terminate() == 0
    assert [event["type"] for event in run.lines] == ["new", "end"]


def test_a_closed_pipe_ends_the_run_quietly(start, clip):
    reading, writing = os.pipe()
    os.close(reading)
    run = start("run", clip, stdout=writing)
    os.close(writing)
    assert (run.wait(), run.err) == (0, "")


def test_a_terminal_gets_a_progress_bar(clip):
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, bytes([24, 0, 80, 0, 0, 0, 0, 0]))
    command = [sys.executable, "-m", "tests.support.scripted", "run", clip]
    subprocess.run(command, stderr=terminal, stdout=subprocess.DEVNULL, cwd=ROOT, check=True)
    os.close(terminal)
    assert f"/{FRAMES} ".encode() in os.read(screen, 4096)
    os.close(screen)


def test_a_plain_run_loads_nothing_it_does_not_need(start, clip):
    run = start("run", clip, env={"PYTHONPROFILEIMPORTTIME": 1})
    assert run.wait() == 0
    loaded = {line.rpartition("|")[2].strip() for line in run.err.splitlines()}
    assert "cv2" in loaded
    assert not loaded & {"paho", "psutil", "sqlite3", "tensorflow", "scipy", "convert"}
