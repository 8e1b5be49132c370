import os
import random

import cv2
import numpy as np
import pytest
from huggingface_hub import try_to_load_from_cache

from convert.data.still import Still, Subject
from convert.training import fit, networks, teacher
from convert.training.hints import FEATURES, PARTS, PATCHES, UNLABELLED, HintedExamples
from convert.training.variations import Variations
from edge.capture.sources import DEMO_CLIP
from edge.inference.manifest import BUNDLED, Manifest
from edge.vision.box import Box
from tests.support.needs import missing

GESTURE = Manifest.load(BUNDLED).levels["gesture"]
COLUMNS, ROWS = (side // networks.HINT_CELL for side in GESTURE.view.size)
LABELS = len(GESTURE.labels)


def spotted(number, rendered):
    """Somebody of whom nothing shows but a bright hand."""
    rng, planes = random.Random(number), np.full((260, 240, 3), 20, np.uint8)
    hand = rng.randint(100, 140), rng.randint(70, 110)
    cv2.circle(planes, hand, 7, (255, 0, 0), cv2.FILLED)
    labels = {"gesture": GESTURE.labels[number % LABELS], "locomotion": "stationary"}
    landmarks = {"lead hand": hand} if rendered else {}
    return Still(
        planes, [Subject(Box(120, 130, 70, 180), labels, landmarks=landmarks, rendered=rendered)]
    )


def brightness(pictures):
    """A teacher who sees only how bright each patch is."""
    seen = np.float32([cv2.resize(one, PATCHES, interpolation=cv2.INTER_AREA) for one in pictures])
    return seen[..., None] + np.random.default_rng(0).normal(0, 0.01, (*seen.shape, 64))


@pytest.fixture
def hinted():
    mix = [(0.5, [spotted(number, rendered) for number in range(60)]) for rendered in (True, False)]
    return HintedExamples(mix, "gesture", GESTURE, random.Random(0), brightness)


def peak(picture):
    return np.array(cv2.minMaxLoc(cv2.GaussianBlur(np.float32(picture), (0, 0), 3))[3])


@pytest.mark.parametrize("rendered", [True, False])
def test_the_maps_follow_the_window_through_every_tilt_and_mirror(hinted, rendered, monkeypatch):
    monkeypatch.setattr(Variations, "_disguised", lambda _, window: window)  # adds other hands
    windows, targets = hinted.batch(200)
    maps = targets[:, LABELS:].reshape(200, ROWS, COLUMNS, -1)
    chosen = np.isfinite(maps[:, 0, 0, 0]) == rendered
    windows, maps = windows[chosen], maps[chosen]
    known = np.isfinite(maps).all(axis=(0, 1, 2))
    assert known.tolist() == [rendered] * (len(known) - FEATURES) + [not rendered] * FEATURES
    hands = np.abs(maps[..., PARTS.index("hand") if rendered else -FEATURES])
    misses = [
        np.linalg.norm(peak(window[..., 0]) - peak(cv2.resize(hand, GESTURE.view.size)))
        for window, hand in zip(windows, hands, strict=True)
    ]
    assert np.percentile(misses, 90) < networks.HINT_CELL * 0.75


def test_real_people_seldom_teach_against_an_alarm_and_renderings_always_do(hinted):
    _, targets = hinted.batch(1000)
    right, rendered = targets[:, :LABELS] > 0, np.isfinite(targets[:, LABELS])
    alarms = np.isin(GESTURE.labels, GESTURE.alarm.labels)
    calm = right[:, ~alarms].any(axis=1)
    assert set(right[rendered | ~calm].sum(axis=1)) == {1}
    real_and_calm = right[~rendered & calm]
    assert set(real_and_calm[:, ~alarms].sum(axis=1)) == {1}
    assert real_and_calm[:, alarms].mean() == pytest.approx(UNLABELLED, abs=0.07)


def test_hints_train_the_net_that_ships(hinted, tmp_path):
    net = networks.build(GESTURE.view, LABELS)
    learner = networks.with_hints(net, len(hinted.weights))
    before = net.get_weights()
    loss = networks.hinted_loss(LABELS, hinted.weights)
    fit.fit(learner, loss, hinted, 3, 1e-3, tmp_path / "progress", batch=8)
    assert net.output_shape == (None, LABELS)
    for old, new in zip(before, net.get_weights(), strict=True):
        assert np.isfinite(new).all()
        assert not np.array_equal(old, new)


def test_a_large_window_gets_maps_of_its_own_size():
    net = networks.build(GESTURE.view.model_copy(update={"size": (72, 96)}), LABELS)
    assert networks.with_hints(net, 3).output_shape == (None, LABELS + 9 * 12 * 3)


def test_the_teacher_knows_each_patch_again_when_the_view_shifts():
    held = try_to_load_from_cache(teacher.MODEL, "model.safetensors", revision=teacher.REVISION)
    if not held and os.environ.get("CI") != "true":
        missing(f"the weights of {teacher.MODEL}")
    video = cv2.VideoCapture(str(DEMO_CLIP))
    video.set(cv2.CAP_PROP_POS_FRAMES, 75)
    grey, side = cv2.cvtColor(video.read()[1], cv2.COLOR_BGR2GRAY), 16 * teacher.PATCH
    first, second = teacher.Teacher().describe(
        [grey[-side:, left : left + side] for left in (200, 200 + 3 * teacher.PATCH)]
    )
    distances = np.linalg.norm(second[:, :13, None, None] - first, axis=-1)
    rows, columns = np.unravel_index(distances.reshape(16, 13, -1).argmin(axis=-1), (16, 16))
    assert np.median(columns - np.arange(13)) == 3
    assert np.median(rows - np.arange(16)[:, None]) == 0
