import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.options import VisionOptions
from edge.vision.box import Box
from edge.vision.masking import MotionMasker


def scene_of(frame):
    return MotionMasker(VisionOptions()).update(frame, 0)


@given(st.floats(100, 150), st.floats(0.2, 9))
def test_a_window_is_centred_where_it_was_asked_for_at_any_scale(x, step):
    ramp = np.tile(np.arange(256, dtype=np.uint8), (256, 1))
    window = scene_of(ramp).window(x, 128, step, (16, 16))[0]
    assert window.mean() == pytest.approx(x - 0.5, abs=1.1 + step * 0.7)
    assert int(window[8, -1]) - int(window[8, 0]) == pytest.approx(15 * step, abs=1.6 + step * 0.7)


def test_a_close_window_shows_detail_that_only_the_full_frame_has():
    frame = np.zeros((720, 2560), np.uint8)
    frame[:, ::2] = 200
    scene = scene_of(frame)
    assert np.ptp(scene.grey) == 0
    assert np.ptp(scene.window(100, 100, 0.25, (16, 16))[0]) == 200


def test_colours_come_from_the_box_in_a_frame_that_was_halved():
    frame = np.zeros((720, 1280, 3), np.uint8)
    frame[200:300, 400:480], frame[300:400, 400:480] = (255, 0, 0), (0, 0, 255)
    colours = scene_of(frame).colours(Box.between(200, 100, 240, 200))
    assert colours[:, 0].tolist() == [[255, 0, 0]] * 2 + [[0, 0, 255]] * 2
