import numpy as np

from edge.vision.box import Box
from edge.vision.hog import PERSON, SHIFTS, describe
from edge.vision.scene import Scene


def test_each_place_has_the_features_of_a_probe_centred_there():
    scene = Scene.merged(np.random.default_rng(0).integers(0, 255, (200, 200, 3), np.uint8))
    middle = len(SHIFTS) // 2
    features = describe(scene, Box(100, 100, 20, PERSON))
    for place, (dx, dy) in enumerate(SHIFTS * PERSON):
        x, y = np.array([100 + dx, 100 + dy]) - SHIFTS[middle] * PERSON
        centred = describe(scene, Box(x, y, 20, PERSON))[middle]
        assert np.linalg.norm(features - centred, axis=1).argmin() == place
