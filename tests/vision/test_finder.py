"""Where the finder spends its probes, with an SVM and a verifier that only count them."""

import numpy as np
import pytest

from edge.vision.box import Box
from edge.vision.finder import IDLE_PROBES, PROBES_PER_FRAME, Finder
from edge.vision.scene import Scene

BUSH = Box(60, 60, 20, 50)
OTHERS = [Box(250, 60, 20, 50), Box(290, 60, 20, 50)]


class Sceptic:
    probes = 0

    def propose(self, scene, guess):
        self.probes += 1


def probes(moving, known, fps=25, seconds=10, in_time=True):
    planes, svm = np.zeros((120, 320, 3), np.uint8), Sceptic()
    for box in moving:
        planes[box.region()] = 255
    finder = Finder(svm, verifier=None, width=320)
    for number in range(fps * seconds):
        assert finder.find(Scene.merged(planes), known, number / fps, lambda: in_time) == []
    return svm.probes


def test_nothing_is_probed_in_a_still_scene_on_known_people_or_without_time():
    assert probes([], []) == probes(OTHERS, OTHERS) == probes([BUSH], [], in_time=False) == 0


@pytest.mark.parametrize("fps", [25, 60])
def test_probes_are_rationed_by_the_second_not_by_the_frame(fps):
    assert probes([BUSH], [], fps) == pytest.approx(10 * IDLE_PROBES, abs=PROBES_PER_FRAME)


def test_a_spot_that_yields_nobody_is_probed_seldom_in_a_busy_scene_but_never_given_up():
    soon, later = (probes([BUSH], OTHERS, seconds=seconds) for seconds in (10, 20))
    assert 10 <= later - soon <= 20
