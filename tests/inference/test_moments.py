import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.inference.manifest import BUNDLED, Manifest
from edge.inference.moments import MomentReader, changes, invariants
from edge.options import VisionOptions
from edge.vision.box import Box
from edge.vision.masking import MotionMasker

VIEW = Manifest.load(BUNDLED).levels["activity"].view
PERSON = Box(100, 70, 40, 96)
ANGLES = np.arange(7) * 2 * np.pi / 7
outlines = st.lists(st.floats(10, 60), min_size=7, max_size=7).map(
    lambda radii: np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]) * np.array(radii)[:, None]
)


def of_outline(points):
    return np.array(invariants(cv2.moments(points.astype(np.float32))))


@given(outlines, st.floats(0, 360), st.floats(0.3, 4), st.floats(-200, 200))
def test_invariants_survive_turning_scaling_and_moving(outline, degrees, scale, shift):
    moved = outline @ cv2.getRotationMatrix2D((0, 0), degrees, scale)[:, :2] + (shift, 30)
    assert of_outline(moved) == pytest.approx(of_outline(outline), rel=1e-3, abs=1e-7)


@given(outlines)
def test_a_mirror_changes_the_sign_of_the_last_two_invariants_only(outline):
    expected = of_outline(outline) * [1, 1, 1, 1, 1, 1, -1, -1]
    assert of_outline(outline * (-1, 1)) == pytest.approx(expected, rel=1e-3, abs=1e-9)


def test_flussers_invariant_is_that_of_the_complex_moments():
    image = np.random.default_rng(0).random((9, 14)).astype(np.float32) ** 8
    y, x = np.indices(image.shape)
    z = x + 1j * y
    z -= np.average(z, weights=image)

    def complex_moment(p, q):
        return (z**p * z.conj() ** q * image).sum() / image.sum() ** (1 + (p + q) / 2)

    expected = (complex_moment(2, 0) * complex_moment(1, 2) ** 2).imag / 2
    assert invariants(cv2.moments(image))[-1] == pytest.approx(expected, rel=1e-3)


def test_the_opening_drops_specks_and_leaves_a_patch_in_place():
    before, after = np.full((2, 30, 30), 100, np.uint8)
    after[5, 5] = 160
    after[12:20, 12:20] = 118
    assert changes([before, after])[:, 0].any(axis=0).nonzero()[0].tolist() == list(range(12, 20))


def waving(fps=25, scale=1, shadow=None, mirror=False):
    """The features of a figure that swings one arm."""
    masker = MotionMasker(VisionOptions(), recall=VIEW.seconds)
    for t in np.arange(-2 * fps, 1) / fps:
        frame = np.full((140 * scale, 200 * scale), 180, np.uint8)
        hand = np.array([108 + 16 * np.cos(t * 2), 40 + 22 * np.sin(t * 2)])
        limbs = [((100, 30), (100, 115), 60), ((100, 45), hand, 60)]
        if shadow is not None:
            limbs.append((np.add((100, 45), shadow), hand + shadow, 130))
        for start, end, grey in limbs:
            ends = (np.array([start, end]) * scale).astype(int).tolist()
            cv2.line(frame, *ends, grey, 7 * scale)
        scene = masker.update(cv2.flip(frame, 1) if mirror else frame, t)
    return MomentReader(VIEW).read(scene, Box(*np.multiply(PERSON, scale))).astype(int)


@pytest.mark.parametrize("change", [{"fps": 12.5}, {"fps": 50}, {"scale": 3}])
def test_features_hold_at_any_frame_rate_and_size(change):
    plain = waving()
    assert np.abs(plain - 128).mean() > 20
    assert np.abs(waving(**change) - plain).mean() < 7


@pytest.mark.parametrize("offset", [(-75, 0), (5, 98)], ids=["on a wall", "on the floor"])
def test_a_shadow_stays_out_of_the_moments(offset):
    assert np.array_equal(waving(shadow=offset), waving())


def test_mirrored_features_are_those_of_the_mirrored_video():
    mirrored = MomentReader(VIEW).mirrored(waving().astype(np.uint8))
    assert np.abs(waving(mirror=True) - mirrored).max() <= 2
