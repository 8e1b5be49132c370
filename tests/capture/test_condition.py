import cv2
import numpy as np
import pytest

from edge.capture.condition import Condition, is_featureless
from edge.capture.frame import Frame
from tests.support.scene import ground, picture

SIZE = (640, 480)


def noisy(level, sigma):
    return np.random.default_rng(1).normal(level, sigma, (480, 640, 3)).clip(0, 255).astype("u1")


def with_clock(image):
    return cv2.putText(image, "2027-01-05 07:42:04", (10, 30), 0, 0.8, (255, 255, 255), 2)


def states(images, occupied=False, **limits):
    condition = Condition(**{"frozen_after": 8, "blind_after": 5} | limits)
    return [condition.update(Frame(t, 0, t, image), occupied) for t, image in enumerate(images)]


@pytest.mark.parametrize(
    "image",
    [
        noisy(0, 0),
        noisy(12, 6),
        noisy(250, 2),
        with_clock(noisy(5, 3)),
        np.zeros((1, 1, 3), "u1"),
        cv2.GaussianBlur(ground(SIZE), (0, 0), 12),
    ],
    ids=["black", "dark", "glare", "covered with a clock", "one pixel", "out of focus"],
)
def test_a_blind_picture_is_featureless(image):
    assert is_featureless(image)


def test_real_scenes_are_not_featureless(shared):
    clips = [p for p in (shared / "data/check").glob("*.mp4") if p.stem.startswith(("e", "r", "p"))]
    assert clips
    assert [c.name for c in clips if is_featureless(cv2.VideoCapture(str(c)).read()[1])] == []


def test_a_still_scene_is_not_frozen():
    assert set(states(picture(i, left=lambda _: None) for i in range(30))) == {"ok"}


def test_a_repeated_frame_is_frozen_until_it_changes():
    assert states([picture(0)] * 10 + [picture(1)]) == ["ok"] * 8 + ["frozen"] * 2 + ["ok"]


def test_a_covered_camera_is_blind_rather_than_frozen():
    assert states([noisy(0, 0)] * 12 + [picture(0)]) == ["ok"] * 5 + ["blind"] * 7 + ["ok"]


def test_a_camera_that_finds_people_is_not_blind():
    assert set(states([noisy(0, 0)] * 7, occupied=True)) == {"ok"}


def faults(images):
    condition, found = Condition(frozen_after=8, blind_after=5), []
    for t, image in enumerate(images):
        condition.update(Frame(t, 0, t, image, down=image is None), occupied=False)
        found.append(condition.fault)
    return found


@pytest.mark.parametrize(
    ("fault", "draw"),
    [
        ("down", lambda _: None),
        ("blind", lambda i: picture(i) // 32),
        ("frozen", lambda _: picture(2)),
        ("turned", lambda i: np.roll(picture(i, SIZE), (35, 147), (0, 1))),
    ],
)
def test_ten_seconds_of_no_use_are_a_fault(fault, draw):
    images = [*map(picture, range(3)), *map(draw, range(12)), picture(3)]
    assert faults(images) == [None] * 12 + [fault] * 3 + [None]


def test_a_change_of_light_is_no_fault():
    assert set(faults([picture(0)] + [picture(i) // 2 + 20 for i in range(20)])) == {None}


def test_a_new_view_is_accepted_in_the_end():
    found = faults([picture(0)] + [np.roll(picture(i), (12, 44), (0, 1)) for i in range(310)])
    assert (found[20], found[-1]) == ("turned", None)


def test_zero_turns_a_check_off():
    assert set(states([noisy(0, 0)] * 20, frozen_after=0, blind_after=0)) == {"ok"}
