import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.vision.box import Box

places, sides = st.integers(-30, 90), st.integers(1, 50)
boxes = st.builds(lambda x, y, w, h: Box.between(x, y, x + w, y + h), places, places, sides, sides)


def painted(box):
    left, top, right, bottom = (int(edge) + 30 for edge in box.edges)
    picture = np.zeros((200, 200), bool)
    picture[top:bottom, left:right] = True
    return picture


@given(boxes, boxes)
def test_overlap_is_what_counting_pixels_gives(a, b):
    both, either = painted(a) & painted(b), painted(a) | painted(b)
    assert a.shared(b) == both.sum()
    assert a.iou(b) == pytest.approx(both.sum() / either.sum())


@given(boxes)
def test_clipping_keeps_just_the_part_in_the_picture(box):
    inside = box.shared(Box.between(0, 0, 64, 48))
    x, y, width, height = box.shares(64, 48)
    assert box.clipped(64, 48).area == inside
    assert width * height * 64 * 48 == pytest.approx(inside)
    assert 0 <= x <= x + width <= 1 + 1e-9
    assert 0 <= y <= y + height <= 1 + 1e-9


def test_a_region_off_the_top_left_is_empty_rather_than_wrapped_around():
    assert np.ones((50, 50))[Box(-20, -20, 10, 10).region()].size == 0
