import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from convert.render.actors import Cast
from convert.render.episode import Episode
from convert.render.framing import ACTIVE, CLOSE, FAR
from convert.render.gestures import ALARMS
from convert.render.scenery import Scenery
from convert.render.skeleton import ARM, HAND, HEAD, LEFT, Pose, swing, unit
from convert.render.stage import Stage, camera
from edge.inference.manifest import BUNDLED, Manifest
from edge.vision.box import Box


@pytest.fixture(scope="module")
def cast(shared):
    return Cast(shared / "data/material", held_out=True)


def stills(cast, framing, count):
    rng = np.random.default_rng(0)
    return [Episode(cast, Scenery(), framing, rng).still() for _ in range(count)]


vectors = st.tuples(*[st.floats(0.1, 1)] * 3).map(np.array)


@given(vectors, vectors)
def test_a_swing_is_a_rotation_from_one_direction_to_the_other(start, end):
    rotation = swing(start, end)
    assert rotation @ unit(start) == pytest.approx(unit(end), abs=1e-6)
    assert np.linalg.det(rotation) == pytest.approx(1, abs=1e-6)


def test_a_hand_reaches_its_target(cast):
    rest = cast.bodies[0].rest
    pose = Pose(rest, np.tile(np.eye(3), (1, len(rest), 1, 1)), rest[:1].copy())
    ear = pose.beside(HEAD, np.array([10, -9, 5]))
    pose.reach(ARM[LEFT], ear, np.array([0.4, -1, 0.5]))
    assert pose.positions()[:, HAND[LEFT]] == pytest.approx(ear, abs=0.1)


def test_folded_arms_lie_on_the_trunk_not_in_it(cast):
    stage = Stage(camera((200, 260), 1.2, 500, 0), np.ones(3), 1, 0)
    showing = []
    for seed in range(40):
        actor = cast.actor("stand", "fold", np.zeros(1), np.random.default_rng(seed))
        shot, marks = stage.shoot(np.zeros((260, 200, 1)), [actor], -1), actor.landmarks()
        x, y, depth = stage.camera @ np.append((marks["lead elbow"] + marks["lead hand"]) / 2, 1)
        showing.append(depth - shot.depths[int(y / depth), int(x / depth)] < 7)
    assert np.mean(showing) >= 0.8


@pytest.mark.parametrize("seed", range(4))
def test_a_hidden_phone_teaches_no_alarm(cast, seed):
    depths = {}
    for heading in (-80, 80):
        actor = cast.actor("stand", "phone", np.zeros(1), np.random.default_rng(seed))
        actor.place(0, 0, heading)
        towards_camera = actor.transforms[0, HEAD, 2, 0] * actor.lead
        depths[actor.visible_gesture(heading)] = towards_camera
    assert depths[""] < 0 < depths["phoning"]
    assert actor.visible_gesture(180) == "nothing|others"


def test_an_alarm_is_taught_only_where_its_hand_shows(cast):
    people = [subject for still in stills(cast, CLOSE, 30) for subject in still.subjects]
    hands = [(s.box, s.landmarks["lead hand"]) for s in people if s.labels.get("gesture") in ALARMS]
    assert len(hands) > 5
    assert all(box.shared(Box(*hand, 4, 4)) for box, hand in hands)
    assert any("lead hand" not in subject.landmarks for subject in people)


def test_the_same_seed_renders_the_same_stills(cast):
    for first, second in zip(stills(cast, FAR, 3), stills(cast, FAR, 3), strict=True):
        assert np.array_equal(first.planes, second.planes)
        assert first.subjects == second.subjects


def test_every_label_is_rendered_at_a_fitting_speed(cast):
    rendered = stills(cast, FAR, 70) + stills(cast, CLOSE, 40) + stills(cast, ACTIVE, 60)
    people = [subject for still in rendered for subject in still.subjects]
    for name, level in Manifest.load(BUNDLED).levels.items():
        assert {person.labels.get(name) for person in people} >= set(level.labels)
    speeds = [
        np.median([person.speed for person in people if person.labels.get("locomotion") == label])
        for label in ("stationary", "walking", "running")
    ]
    assert speeds[0] < 0.1 < speeds[1] < 0.9 < speeds[2]


def test_held_out_bodies_and_motions_are_not_trained_on(cast, shared):
    training = Cast(shared / "data/material")
    assert cast.motions.motions.keys().isdisjoint(training.motions.motions)
    assert not any(
        np.array_equal(a.vertices, b.vertices) for a in cast.bodies for b in training.bodies
    )
