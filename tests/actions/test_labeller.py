from collections import Counter

import numpy as np

from edge.actions.labeller import Labeller
from edge.inference.manifest import BUNDLED, Manifest
from edge.vision.box import Box
from edge.vision.scene import Scene
from edge.vision.track import Track
from edge.vision.verifier import Sighting

LEVELS = Manifest.load(BUNDLED).chosen(None)
SCENE = Scene.merged(np.zeros((100, 100, 3), np.uint8))


class Recorder:
    def __init__(self, name, log, says):
        self.name, self.log, self.says = name, log, says

    def read(self, scene, box, speed):
        self.log.append((box.x, self.name))
        return [5.0 * (label in self.says) for label in LEVELS[self.name].labels]


def label(boxes, frames, in_time, says=("sitting", "stationary", "nothing"), speed=0):
    log = []
    labeller = Labeller(LEVELS, {name: Recorder(name, log, says) for name in LEVELS})
    tracks = [Track(Sighting(box, 8), np.zeros(3), 0) for box in boxes]
    for number, track in enumerate(tracks, 1):
        track.id, track.filter.vx = number, speed * track.box.size
    for number in range(frames):
        labeller.refresh(tracks, SCENE, number / 25, lambda: in_time)
    return labeller, Counter(log)


def test_labels_are_refreshed_a_few_times_a_second_not_in_every_frame():
    _, readings = label([Box(1, 50, 60, 180)], frames=250, in_time=True)
    assert len(readings) == 3
    assert all(6 <= count <= 50 for count in readings.values())


def test_the_posture_of_a_steady_walker_is_not_read_again():
    walker = [Box(1, 50, 20, 60)]
    says = "standing", "walking", "nothing"
    (_, soon), (labeller, later) = (label(walker, frames, True, says) for frames in (25, 250))
    assert later[1, "posture"] == soon[1, "posture"]
    assert later[1, "locomotion"] > soon[1, "locomotion"]
    assert labeller.beliefs[1]["posture"].label == "standing"


def test_gestures_are_read_on_all_but_those_who_are_both_small_and_passing():
    small, large = Box(1, 50, 20, 60), Box(2, 50, 60, 180)
    says = "standing", "walking", "others"
    for speed, gestures in {0: ["others", "others"], 0.7: ["nothing", "others"]}.items():
        labeller, readings = label([small, large], 50, True, says, speed)
        assert [beliefs["gesture"].label for beliefs in labeller.beliefs.values()] == gestures
        assert bool(readings[1, "gesture"]) == (not speed)


def test_with_no_time_at_all_nobody_in_a_crowd_starves():
    _, readings = label([Box(x, 50, 20, 60) for x in range(50)], frames=450, in_time=False)
    assert readings.total() == 450
    assert len(readings) == 150
    assert min(readings.values()) >= 2


def test_someone_lying_down_has_no_posture():
    labeller, _ = label([Box(50, 50, 80, 25)], frames=5, in_time=True)
    assert labeller.beliefs[1]["posture"].label == "unknown"
    assert labeller.beliefs[1]["locomotion"].label == "stationary"
