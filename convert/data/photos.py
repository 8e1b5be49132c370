"""Stills from photos of real people. A photo has no past, so one is made up for it."""

import csv
import io
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from convert.data.still import CALM, Landmarks, Still, Subject, watch
from edge.vision.box import Box

GESTURES = {
    "phoning": "phoning",
    "texting": "texting",
    "smoking": "smoking",
    "other": CALM,
    "cycling": CALM,
}
PASTS = 3
"""Each photo to train on gets so many."""
CLOSE_UP = Box(64, 104, 93, 160)


@dataclass
class ScenePhoto:
    grey: np.ndarray
    people: list[Box]
    silhouettes: list[np.ndarray]
    things: list[np.ndarray]
    """Outlines, in pixels."""


def read_grey(files: zipfile.ZipFile, name: str) -> np.ndarray:
    return np.asarray(cv2.imdecode(np.frombuffer(files.read(name), np.uint8), cv2.IMREAD_GRAYSCALE))


def read_scenes(material: Path) -> Iterator[ScenePhoto]:
    with zipfile.ZipFile(material / "scenes.zip") as files:
        names = set(files.namelist())

        def rows(name: str) -> list[list[str]]:
            lines = files.read(name).decode().splitlines() if name in names else []
            return [line.split() for line in lines]

        for name in sorted(name for name in names if name.endswith(".jpg")):
            photo, stem = ScenePhoto(read_grey(files, name), [], [], []), Path(name).stem
            size = photo.grey.shape[::-1]
            for kind, *box in rows(f"labels/{stem}.txt"):
                if kind == "0":
                    photo.people.append(Box(*(np.array(box, float) * (size * 2)).tolist()))
            for kind, *points in rows(f"polygons/{stem}.txt"):
                outline = (np.array(points, float).reshape(-1, 2) * size).astype(np.int32)
                # Outlines count their classes from 1, and boxes from 0.
                (photo.silhouettes if kind == "1" else photo.things).append(outline)
            yield photo


def animated(
    grey: np.ndarray, mask: np.ndarray, size: float, rng: np.random.Generator
) -> np.ndarray:
    """The planes of a photo in which the masked part has moved, or only stirred."""
    soft = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 0.8)

    def blurred(image: np.ndarray) -> np.ndarray:
        return cv2.blur(image, (int(size * 0.6) + 1, int(size * 0.15) + 1))

    behind = blurred(grey * (1 - soft)) / (blurred(1 - soft) + 1e-3)
    empty = grey + (behind - grey) * soft
    arrived = rng.random() < 0.55
    step = rng.normal(0, (0.08, 0.015) if arrived and rng.random() < 0.7 else 0.003, 2) * size

    def moved(steps: float) -> np.ndarray:
        shift = np.column_stack([np.eye(2), step * steps])
        picture, alpha = (
            cv2.warpAffine(plane, shift, grey.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
            for plane in (grey, soft)
        )
        return (
            flawed(picture * alpha + (empty if arrived else grey) * (1 - alpha))
            if steps
            else flawed(grey)
        )

    def flawed(image: np.ndarray) -> np.ndarray:
        grain = rng.standard_normal(grey.shape, np.float32) * 1.2
        return (image + grain).clip(0, 255).astype(np.uint8)

    background = flawed(empty) if arrived else moved(rng.uniform(0, 6))
    scene = watch(background, map(moved, (4, 3, 2, 1, 0)), np.arange(5) * 0.125)
    return cv2.merge(scene.planes)


def _figure_mask(shape: tuple[int, ...], box: Box) -> np.ndarray:
    mask = np.zeros(shape, np.uint8)
    for rise, width, height in ((0.41, 0.4, 0.19), (0.13, 1, 0.5), (-0.22, 0.8, 0.58)):
        centre = box.x, box.y - rise * box.height
        cv2.ellipse(mask, (centre, (width * box.width, height * box.height), 0), (1,), -1)
    return mask


def pedestrians(material: Path, rng: np.random.Generator) -> Iterator[Still]:
    """Upright people, and crops without one that get the same made-up past."""
    with zipfile.ZipFile(material / "people.zip") as files:
        for name in sorted(name for name in files.namelist() if name.endswith(".jpg")):
            grey, person = read_grey(files, name), name.startswith("person/")
            box = Box(grey.shape[1] / 2, len(grey) / 2, 33, 96)
            subjects = [Subject(box, {"posture": "standing", "gesture": CALM})] if person else []
            for _ in range(PASTS if person else 1):
                planes = animated(grey, _figure_mask(grey.shape, box), box.size, rng)
                yield Still(planes, subjects, complete=not person)


def snapshots(material: Path, rng: np.random.Generator) -> Iterator[Still]:
    """Everyday scenes, with and without people."""
    for photo in read_scenes(material):
        people = photo.people
        subjects = [Subject(box, clear=box.height > max(40, 1.15 * box.width)) for box in people]
        mask = np.zeros_like(photo.grey)
        for outline in photo.silhouettes + photo.things[::2]:
            cv2.fillPoly(mask, [outline], (1,))
        size = max((box.size for box in people), default=120)
        for _ in range(PASTS):
            yield Still(animated(photo.grey, mask, size, rng), subjects, complete=len(people) < 6)


def gesture_rows(material: Path, part: str) -> list[dict[str, str]]:
    with zipfile.ZipFile(material / "gestures.zip") as files:
        rows = csv.DictReader(io.TextIOWrapper(files.open("index.csv")))
        return [row for row in rows if row["file"].startswith(part)]


def gesture_photos(material: Path, rng: np.random.Generator, source: str) -> Iterator[Still]:
    """One source's photos to train on."""
    rows = [row for row in gesture_rows(material, "train") if row["source"].startswith(source)]
    return _close_ups(material, rows, PASTS, rng)


def check_photos(material: Path, rng: np.random.Generator) -> Iterator[Still]:
    rows = [row for row in gesture_rows(material, "check") if row["label"] != "cycling"]
    return _close_ups(material, rows, 1, rng)


def _close_ups(
    material: Path, rows: list[dict[str, str]], pasts: int, rng: np.random.Generator
) -> Iterator[Still]:
    with zipfile.ZipFile(material / "gestures.zip") as files:
        for row in rows:
            if row["label"] in GESTURES:
                grey = read_grey(files, row["file"])
                picture, _ = onto_close_up(grey, Box.between(0, 0, *grey.shape[::-1]))
                for _ in range(pasts):
                    yield close_up(picture, GESTURES[row["label"]], rng, {})


def onto_close_up(grey: np.ndarray, person: Box) -> tuple[np.ndarray, np.ndarray]:
    """The photo with its person at the top of `CLOSE_UP`, and the warp that puts them there.

    Its edges are smeared, since a frame would mark it.
    """
    x, _, columns, rows = person
    scale = CLOSE_UP.height / max(rows, min(2.1 * columns, 1.6 * rows))
    small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    corner = round(CLOSE_UP.x - x * scale), round(CLOSE_UP.edges[1] - person.edges[1] * scale)
    canvas = int(2 * CLOSE_UP.x), int(CLOSE_UP.height)
    shift = np.column_stack([np.eye(2), corner])
    picture = cv2.warpAffine(small, shift, canvas, borderMode=cv2.BORDER_REPLICATE)
    return picture, shift * (scale, scale, 1)


def close_up(
    picture: np.ndarray, gesture: str, rng: np.random.Generator, landmarks: Landmarks
) -> Still:
    """Boxed so that the gesture's window, the top of a body, holds the photo."""
    planes = animated(picture, _figure_mask(picture.shape, CLOSE_UP), CLOSE_UP.size, rng)
    return Still(planes, [Subject(CLOSE_UP, {"gesture": gesture}, landmarks=landmarks)], False)
