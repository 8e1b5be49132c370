"""The whole of Stanford 40 Actions: nine thousand real people, with model-labelled joints."""

import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import cv2
import numpy as np
from tqdm import tqdm

from convert.data.photos import PASTS, close_up, gesture_rows, onto_close_up
from convert.data.still import CALM, Still
from edge.errors import BadInput
from edge.vision.box import Box

ALARMS = {"phoning": "phoning", "smoking": "smoking", "texting_message": "texting"}
FACE, SHOULDERS, ELBOWS, WRISTS = slice(0, 5), slice(5, 7), slice(7, 9), slice(9, 11)
"""Among COCO's 17 joints. Of a pair, the person's left comes first."""
HAND = 0.35
"""A hand's middle lies so many forearms past its wrist."""
BACK = 0.3
"""Shoulders that are swapped by this share of a box show a back, whose hands are guesses."""
ALIKE = 0.9
"""Thumbnails that correlate so well are one photo: the set lists some under several names."""


class _ArraysOnly(pickle.Unpickler):
    """A stranger's pickle could otherwise run any code."""

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("numpy") and name in ("_reconstruct", "ndarray", "dtype"):
            return super().find_class(module.replace(".core", "._core"), name)
        raise BadInput(f"a pose file asks for {module}.{name}, and may hold arrays only")


def stanford_photos(folder: Path, material: Path, rng: np.random.Generator) -> Iterator[Still]:
    """Close-ups of all but the photos that `gestures.zip` keeps for checking."""
    photos = {path.name: path for path in sorted(folder.glob("JPEGImages/*.jpg"))}
    if not photos:
        raise BadInput(f"{folder} is not Stanford 40 Actions: it has no photos in JPEGImages/")
    names = {row["source"].split()[-1] for row in gesture_rows(material, "check")}
    withheld = [_thumbnail(_grey(photos[name])) for name in names & photos.keys()]
    for path in tqdm(photos.values(), "photos", mininterval=2):
        grey = _grey(path)
        thumbnail = _thumbnail(grey)
        with (folder / "Pose_anno" / f"{path.stem}.pkl").open("rb") as file:
            joints = _ArraysOnly(file).load()
        if not len(joints) or any(thumbnail @ other > ALIKE for other in withheld):
            continue
        label = ALARMS.get(path.stem.rpartition("_")[0], CALM)
        box = _box(folder / "XMLAnnotations" / f"{path.stem}.xml")
        left, right = joints[SHOULDERS, 0]
        back = label == CALM and right - left > BACK * box.width
        for _ in range(PASTS if back or label != CALM else 1):
            yield _still(grey, box, {} if back else _landmarks(joints), label, rng)


def _grey(path: Path) -> np.ndarray:
    return np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE))


def _thumbnail(grey: np.ndarray) -> np.ndarray:
    small = cv2.resize(grey, (16, 16), interpolation=cv2.INTER_AREA).ravel().astype(float)
    return (small - small.mean()) / (16 * small.std())


def _box(annotation: Path) -> Box:
    tree, edges = ElementTree.parse(annotation), ("xmin", "ymin", "xmax", "ymax")
    return Box.between(*(float(tree.findtext(f".//{edge}", "")) for edge in edges))


def _landmarks(joints: np.ndarray) -> dict[str, np.ndarray]:
    """The hand that is nearer to the head leads."""
    head, elbows = joints[FACE].mean(axis=0), joints[ELBOWS]
    hands = joints[WRISTS] + HAND * (joints[WRISTS] - elbows)
    landmarks = {"head": head}
    nearest_first = np.argsort(np.linalg.norm(hands - head, axis=1))
    for name, side in zip(("lead", "free"), nearest_first, strict=True):
        landmarks |= {f"{name} elbow": elbows[side], f"{name} hand": hands[side]}
    return landmarks


def _still(
    grey: np.ndarray,
    box: Box,
    landmarks: dict[str, np.ndarray],
    label: str,
    rng: np.random.Generator,
) -> Still:
    """Half are cut close, like the other photos, so that no framing gives a label away."""
    rows, columns = box.region(margin=0.02 if rng.random() < 0.5 else 1)
    corner = np.array([columns.start, rows.start])
    x, y = box[:2] - corner
    inside = Box(x, y, box.width * rng.uniform(1, 1.4), box.height)
    picture, warp = onto_close_up(grey[rows, columns], inside)
    spots = {name: tuple(warp @ (*(spot - corner), 1)) for name, spot in landmarks.items()}
    return close_up(picture, label, rng, spots)
