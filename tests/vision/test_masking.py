import numpy as np
import pytest

from edge.options import VisionOptions
from edge.vision.box import Box
from edge.vision.masking import MotionMasker
from edge.vision.motion_map import moving_regions

BLOCK = Box.between(40, 20, 60, 80)
INSIDE = (50, 50)


def picture(box=None, level=120):
    image = np.full((120, 160), level, np.uint8)
    if box:
        image[box.region()] = 40
    return image


def play(frame_at, seconds, fps=10, keep=(), **options):
    masker = MotionMasker(VisionOptions(**options))
    return [masker.update(frame_at(n / fps), n / fps, keep) for n in range(int(seconds * fps) + 1)]


@pytest.mark.parametrize("background", ["sigma-delta", "gmm"])
def test_a_newcomer_is_foreground_and_fades_unless_tracked(background):
    def frame_at(t):
        return picture(BLOCK if t >= 4 else None)

    free = play(frame_at, 90, background=background)
    assert free[41].bdi.dtype == free[41].mhi.dtype == np.uint8
    assert free[41].bdi[INSIDE] == 255
    assert free[41].bdi[100, 100] == 0
    assert free[-1].bdi[INSIDE] < 32
    assert play(frame_at, 90, keep=[BLOCK], background=background)[-1].bdi[INSIDE] == 255


@pytest.mark.parametrize("fps", [5, 7, 15, 25, 30, 60])
def test_the_history_lasts_half_a_second_at_any_frame_rate(fps):
    scenes = play(lambda t: picture(BLOCK if t >= 1 else None), 2, fps)
    lasted = sum(scene.mhi[INSIDE] > 0 for scene in scenes) / fps
    assert 0.5 <= lasted <= 0.62


def test_a_light_switch_is_neither_foreground_nor_motion():
    scenes = play(lambda t: picture(level=120 if t < 4 else 200), 5)
    assert not any(scene.bdi.any() or scene.mhi.any() for scene in scenes)


def test_the_motion_map_gives_what_moves_unless_a_track_explains_it():
    scene = play(lambda t: picture(BLOCK if t >= 4 else None), 4)[-1]
    (region,) = moving_regions(scene, [])
    assert region.iou(BLOCK) > 0.8
    assert moving_regions(scene, [BLOCK]) == []


@pytest.mark.parametrize(("width", "analysed"), [(320, 320), (768, 384), (1280, 640), (3841, 480)])
def test_frames_are_halved_until_they_are_no_wider_than_the_setting(width, analysed):
    scene = MotionMasker(VisionOptions()).update(np.zeros((241, width, 3), np.uint8), 0)
    assert scene.width == analysed
