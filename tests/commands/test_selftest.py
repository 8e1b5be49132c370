import pytest

from edge.commands.selftest import _advise
from tests.support.cameras import MjpegCamera
from tests.support.process import free_port
from tests.support.scene import FPS, FRAMES


def test_json_has_the_figures_of_the_contract(start, clip):
    run = start("selftest", "--video", clip, "--json", budget=10)
    assert run.wait() == 0
    [result] = run.lines
    assert (result["frames"], result["fps"], result["mean_people"]) == (FRAMES, FPS, 0.8)
    assert (result["budget_ms"], result["within_budget"]) == (10_000, True)
    assert 0 < result["stages"]["find"] <= result["mean_ms"] <= result["p99_ms"]
    assert min(result["rss_mb"], result["decode_ms"]) > 0


def test_over_budget_fails_with_a_table_and_advice(start, clip):
    run = start("selftest", "--video", clip, budget=1e-7)
    assert run.wait() == 1
    assert "over the budget" in run.err
    rows = dict(line.split(maxsplit=1) for line in run.out.splitlines() if line)
    assert len(rows["find"].split()) == 3
    assert rows["verdict"].startswith("FAIL")
    assert {"decoding", "board", "memory", "throttling", "room", "advice"} <= rows.keys()


def test_a_timed_test_plays_the_clip_again(start, clip):
    run = start("selftest", "--video", clip, "--json", "--seconds", 2, budget=10)
    assert run.wait() == 0
    assert run.lines[0]["frames"] > FRAMES
    assert run.lines[0]["fps"] == pytest.approx(FPS, abs=0.2)


def test_the_sites_own_camera(start, own):
    run = start(
        "selftest", "--site", "--json", "--seconds", 1, source=own(MjpegCamera()).url, budget=10
    )
    assert run.wait() == 0
    assert run.lines[0]["size"] == [192, 128]


def test_an_absent_camera_fails(start):
    run = start("selftest", "--video", f"rtsp://127.0.0.1:{free_port()}/a", capture__timeout=1)
    assert run.wait() == 1
    assert "refused the connection" in run.err.splitlines()[-1]


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ({"size": (1920, 1080), "decode_ms": 30}, "sub-stream"),
        ({"keeps_up": False, "load": 2}, "capture.max_fps, to 10"),
        ({"throttling": ["under-voltage"]}, "power supply"),
        ({"last_quarter_ms": 30}, "add cooling"),
    ],
)
def test_advice_fits_the_trouble(change, advice):
    well = {
        "within_budget": True,
        "keeps_up": True,
        "throttling": [],
        "size": (640, 360),
        "fps": 25,
    }
    well |= dict.fromkeys(("mean_ms", "decode_ms", "first_quarter_ms", "last_quarter_ms"), 10)
    assert _advise(well, timed=True) == []
    [given] = _advise(well | change, timed=True)
    assert advice in given
