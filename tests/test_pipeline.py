"""The real models on the demo clip, and on what cameras do to it."""

from itertools import count

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.budget import Budget
from edge.capture.file import VideoFile
from edge.capture.sources import DEMO_CLIP
from edge.options import PipelineOptions, VisionOptions
from edge.pipeline import Pipeline
from edge.settings import CaptureSettings

FPS, PEOPLE = 15, 8


@pytest.fixture(scope="module")
def demo():
    return [frame.image for frame in VideoFile(DEMO_CLIP, CaptureSettings())]


@pytest.fixture(scope="module")
def plain(demo):
    return play(demo)


def play(frames, pipeline=None):
    pipeline = pipeline or Pipeline()
    return [pipeline.step(frame, number / FPS) for number, frame in enumerate(frames)]


def ids(run):
    return {person.id for people in run for person in people}


def labels(run):
    return {label for people in run for person in people for label in person.labels.values()}


def test_the_demo_shows_its_people_and_what_they_do(plain):
    assert PEOPLE <= len(ids(plain)) <= PEOPLE + 2
    assert labels(plain) >= {"sitting", "standing", "stationary", "walking", "running", "bicycling"}
    assert "phoning" in labels(plain)
    assert "smoking" not in labels(plain)


def test_the_same_frames_give_the_same_people(demo, plain):
    assert play(demo) == plain


def test_an_id_that_has_left_never_returns(plain):
    for number in ids(plain):
        frames = [n for n, people in enumerate(plain) if number in ids([people])]
        assert frames == list(range(frames[0], frames[-1] + 1))


def test_the_mixture_background_finds_them_too(demo):
    options = PipelineOptions(vision=VisionOptions(background="gmm"))
    assert PEOPLE <= len(ids(play(demo, Pipeline(options)))) <= PEOPLE + 3


def night(frame):
    return cv2.cvtColor(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) // 2, cv2.COLOR_GRAY2BGR)


def shifted(frame, x, y):
    shift = np.array([[1.0, 0, x], [0, 1, y]])
    return cv2.warpAffine(frame, shift, frame.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


UPSETS = {
    "light on": lambda frame: cv2.convertScaleAbs(frame, alpha=1.1, beta=30),
    "light off": lambda frame: frame // 3,
    "night mode": night,
    "nudged": lambda frame: shifted(frame, 6, 4),
    "bumped": lambda frame: shifted(frame, -25, 14),
}


@pytest.mark.parametrize("upset", UPSETS)
def test_an_upset_causes_no_burst_and_tracking_is_back_in_two_seconds(demo, plain, upset):
    at, end = 5 * FPS, 7 * FPS
    run = play(demo[:at] + [UPSETS[upset](frame) for frame in demo[at:end]])
    assert len(run[-1]) == len(plain[end - 1]) >= 4
    assert len(ids(run)) <= len(ids(plain[:end])) + 1


def test_an_empty_scene_under_a_flickering_light_has_nobody(demo):
    empty, rng = demo[0][:150], np.random.default_rng(0)
    frames = (cv2.convertScaleAbs(empty, alpha=gain) for gain in rng.uniform(0.5, 1.2, 150))
    assert not ids(play(frames))


def test_someone_who_freezes_for_two_minutes_is_kept(demo, plain):
    at = 5 * FPS
    run = play(demo[:at] + [demo[at]] * 120 * FPS)
    walkers = {person.id for person in plain[at] if person.labels["locomotion"] == "walking"}
    assert walkers
    assert walkers <= {p.id for p in run[-1] if p.labels["locomotion"] == "stationary"}


def test_a_slow_box_sheds_work_but_keeps_its_budget_and_its_people(demo):
    ticks = count()
    budget = Budget(lambda: next(ticks) * 0.004, seconds=0.04)  # a look at the clock takes 4 ms
    pipeline, shed, run = Pipeline(budget=budget), 0, []
    for number, frame in enumerate(demo):
        run.append(pipeline.step(frame, number / FPS))
        shed += budget.shed
        assert sum(budget.stages.values()) < 0.06
    assert shed
    assert len(ids(run)) >= PEOPLE - 1
    assert {"sitting", "walking", "bicycling"} <= labels(run)


def test_another_size_or_a_jump_in_time_ends_every_track(demo):
    for frame, t in ((demo[75][:300], 5), (demo[75], 500), (demo[75], 0)):
        pipeline = Pipeline()
        assert play(demo[:75], pipeline)[-1]
        assert pipeline.step(frame, t) == []


@settings(max_examples=25)
@given(st.integers(1, 70), st.sampled_from([1, 2, 3, 17, 64, 330, 1400]), st.integers(0, 99))
def test_no_shape_of_noise_crashes_it_or_puts_a_box_outside(rows, columns, seed):
    rng = np.random.default_rng(seed)
    frames = np.full((8, rows, columns, 3), 90, np.uint8)
    frames[:, :, : columns // 3 + 1] = rng.integers(0, 255, (8, rows, columns // 3 + 1, 3))
    run = play(frames)
    assert len(run) == 8
    assert all(0 <= side <= 1 for people in run for person in people for side in person.box)
