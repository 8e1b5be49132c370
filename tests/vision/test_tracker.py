"""The tracker's own rules, with a verifier that knows where everybody is."""

import math

import numpy as np
import pytest

from edge.options import VisionOptions
from edge.vision.box import Box
from edge.vision.kalman import BoxFilter
from edge.vision.masking import MotionMasker
from edge.vision.tracker import Tracker
from edge.vision.verifier import Sighting

RED, BLUE = (0, 0, 220), (220, 0, 0)


class Oracle:
    boxes = ()

    def look(self, scene, guess, taken):
        near = [box for box in self.boxes if math.dist(box[:2], guess[:2]) < 0.4 * box.size]
        near = [box for box in near if all(box.iou(other) < 0.6 for other in taken)]
        if not near:
            return Sighting(guess, -8)
        return Sighting(min(near, key=lambda box: math.dist(box[:2], guess[:2])), 8)


def track(people_at, seconds, fps=10):
    """`people_at` gives columns and colours, back to front. Returns each frame's id to column."""
    oracle, masker, frames = Oracle(), MotionMasker(VisionOptions()), []
    tracker = Tracker(oracle)
    for number in range(int(seconds * fps)):
        t, frame, oracle.boxes = number / fps, np.full((120, 400, 3), 160, np.uint8), []
        for x, colour in people_at(t):
            box = Box(x, 60, 24, 60)
            frame[box.region()] = colour
            oracle.boxes = [other for other in oracle.boxes if other.iou(box) < 0.4] + [box]
        scene = masker.update(frame, t)
        sightings = tracker.follow(scene, t, lambda: True)
        known = tracker.explained(sightings)
        new = [box for box in oracle.boxes if all(box.iou(other) < 0.4 for other in known)]
        tracker.update(sightings + [Sighting(box, 8) for box in new], scene, t)
        frames.append({one.id: one.box.x for one in tracker.confirmed})
    return frames


@pytest.mark.parametrize("fps", [5, 10, 30, 60])
def test_two_who_cross_keep_their_ids(fps):
    frames = track(lambda t: [(50 + 50 * t, RED), (350 - 50 * t, BLUE)], 6, fps)
    early, late = frames[fps], frames[-1]
    assert {number for frame in frames for number in frame} == {1, 2}
    assert min(early, key=early.get) == max(late, key=late.get)


def test_someone_who_vanishes_is_deleted_and_comes_back_as_another():
    frames = track(lambda t: [] if 3 < t < 6 else [(50 + 30 * t, RED)], 8)
    assert [list(frames[n]) for n in (25, 50, 75)] == [[1], [], [2]]


@pytest.mark.parametrize(("colour", "ids"), [(RED, {1}), (BLUE, {1, 2})])
def test_someone_who_turns_back_behind_a_pillar_is_known_by_their_clothes(colour, ids):
    def people_at(t):
        return [(50 + 40 * t, RED)] if t < 3 else [] if t < 3.6 else [(300 - 40 * t, colour)]

    assert {number for frame in track(people_at, 6) for number in frame} == ids


@pytest.mark.parametrize("fps", [5, 10, 30])
def test_a_passer_by_in_the_same_clothes_does_not_carry_off_someone_who_keeps_still(fps):
    frames = track(lambda t: [(min(120 + 50 * t, 200), RED), (380 - 40 * t, RED)], 8, fps)
    before, after = frames[3 * fps], frames[-1]
    assert after.keys() == before.keys() == {1, 2}
    assert after[min(before, key=before.get)] == pytest.approx(200, abs=2)


def test_a_look_is_told_of_the_neighbour_and_never_of_the_person_sought(monkeypatch):
    looks, look = [], Oracle.look

    def noted(self, scene, guess, taken):
        looks.append((round(guess.x), [round(box.x) for box in taken]))
        return look(self, scene, guess, taken)

    monkeypatch.setattr(Oracle, "look", noted)
    places = (100, RED), (118, BLUE), (300, RED)
    track(lambda t: [(min(x - 30 + 30 * t, x), colour) for x, colour in places], 8)
    assert dict(looks[-9:]) == {100: [118], 118: [100], 300: []}


def test_one_glimpse_makes_no_person():
    assert not any(track(lambda t: [(100, RED)] if t == 1 else [], 3))


def test_a_poster_is_dropped_but_someone_who_walks_in_may_stand_for_minutes():
    last = track(lambda t: [(330, BLUE), (min(30 + 50 * t, 150), RED)], 300, fps=5)[-1]
    assert list(last.values()) == [pytest.approx(150, abs=2)]


@pytest.mark.parametrize("fps", [5, 30])
def test_the_filter_finds_the_speed_in_body_heights_through_noise(fps):
    rng, kalman = np.random.default_rng(0), BoxFilter(Box(0, 0, 40, 100), 0, 0.001)
    for t in np.arange(1, 3 * fps) / fps:
        kalman.predict(t)
        kalman.correct(Box(80 * t + rng.normal(0, 2), rng.normal(0, 2), 40, 100), 0.001, 1)
    assert kalman.speed == pytest.approx(0.8, abs=0.1)
