"""Backdrops, and things that move or stand in the way but are no person."""

import zipfile
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from convert.data.photos import read_grey, read_scenes


def noise(shape: tuple[int, int], grain: float, rng: np.random.Generator) -> np.ndarray:
    """Smooth unit noise with blotches about `grain` pixels across."""
    coarse = rng.standard_normal((int(shape[0] / grain) + 2, int(shape[1] / grain) + 2), np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)


def scribble(shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """A procedural picture: walls, floors, poles, boxes and stains."""
    rows, columns = shape
    base, contrast = rng.uniform(50, 210), rng.uniform(8, 60)
    picture = np.full(shape, base, np.float32)
    picture[rng.integers(rows) :] += rng.normal(0, contrast)
    for _ in range(rng.integers(0, 22)):
        x, y = int(rng.integers(columns)), int(rng.integers(rows))
        dx, dy = (rng.normal(0, 0.25, 2) * rng.uniform(0.1, 1, 2) * rows).astype(int).tolist()
        shade, kind = (rng.normal(base, contrast),), rng.random()
        if kind < 0.45:
            cv2.rectangle(
                picture, (x, y), (x + dx, y + 2 * dy), shade, int(rng.choice([-1, -1, 2]))
            )
        elif kind < 0.85:
            cv2.line(
                picture,
                (x - 5 * dx, y - 3 * dy),
                (x + 5 * dx, y + 3 * dy),
                shade,
                int(rng.integers(1, 5)),
            )
        else:
            cv2.ellipse(picture, (x, y), (abs(dx) // 2, abs(dy)), 0, 0, 360, shade, -1)
    for grain in (2, 6, 40):
        picture += noise(shape, grain, rng) * rng.exponential(4)
    return cv2.GaussianBlur(picture.clip(0, 255), (0, 0), rng.uniform(0.4, 1))


@dataclass
class Cutout:
    picture: np.ndarray
    alpha: np.ndarray

    def paste(self, image: np.ndarray, x: float, y: float, height: float) -> np.ndarray:
        """Draw it with its centre at (x, y). Gives how much of each pixel it covers."""
        rows, columns = self.alpha.shape
        scale = height / rows
        place = np.array([[scale, 0, x - columns * scale / 2], [0, scale, y - height / 2]])
        picture, alpha = (
            cv2.warpAffine(plane, place, image.shape[::-1]) for plane in (self.picture, self.alpha)
        )
        image += (picture - image) * alpha
        return alpha

    def reduced(self, height: float) -> "Cutout":
        size = max(round(self.alpha.shape[1] * height / len(self.alpha)), 1), max(round(height), 1)
        planes = self.picture, self.alpha
        return Cutout(*(cv2.resize(plane, size, interpolation=cv2.INTER_AREA) for plane in planes))


@dataclass
class Scenery:
    """With no photos, all of it is procedural."""

    photos: list[np.ndarray] = field(default_factory=list)
    tiles: list[np.ndarray] = field(default_factory=list)
    things: list[Cutout] = field(default_factory=list)

    @classmethod
    def load(cls, material: Path) -> "Scenery":
        scenery = cls()
        for photo in read_scenes(material):
            if not photo.people:
                scenery.photos.append(photo.grey)
            for outline in photo.things:
                x, y, width, height = cv2.boundingRect(outline)
                if min(width, height) > 28:
                    alpha = cv2.fillPoly(
                        np.zeros((height, width), np.float32), [outline - (x, y)], (1,)
                    )
                    picture = photo.grey[y : y + height, x : x + width].astype(np.float32)
                    scenery.things.append(
                        Cutout(picture, alpha[: len(picture), : picture.shape[1]])
                    )
        with zipfile.ZipFile(material / "people.zip") as files:
            names = sorted(n for n in files.namelist() if n.startswith("other/") and "." in n)
            scenery.tiles = [read_grey(files, name) for name in names]
        return scenery

    def backdrop(self, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
        kind = rng.random()
        if not self.photos or kind < 0.3:
            return scribble(shape, rng)
        if kind < 0.5:
            chosen = rng.integers(len(self.tiles), size=(2, 6))
            photo = np.block([[self.tiles[number] for number in row] for row in chosen])
        else:
            photo = self.photos[rng.integers(len(self.photos))]
        zoom = min(len(photo) / shape[0], photo.shape[1] / shape[1]) * rng.uniform(0.25, 1)
        rows, columns = int(shape[0] * zoom), int(shape[1] * zoom)
        top, left = rng.integers(len(photo) - rows + 1), rng.integers(photo.shape[1] - columns + 1)
        part = photo[top : top + rows, left : left + columns][:, :: rng.choice([-1, 1])]
        picture = cv2.resize(part, shape[::-1], interpolation=cv2.INTER_AREA).astype(np.float32)
        mean = picture.mean()
        return ((picture - mean) * rng.uniform(0.4, 1.25) + mean + rng.normal(10, 25)).clip(0, 255)

    def thing(self, rng: np.random.Generator) -> Cutout:
        if self.things and rng.random() < 0.7:
            return self.things[rng.integers(len(self.things))]
        shape = 48, int(rng.choice([4, 10, 18, 24, 48, 90, 130]))
        alpha = np.ones(shape, np.float32)
        if rng.random() < 0.4:
            hump = np.outer(np.hanning(shape[0]), np.hanning(shape[1]))
            alpha[hump + noise(shape, 8, rng) * 0.1 < 0.2] = 0
        return Cutout(scribble(shape, rng) * rng.uniform(0.2, 1.1), alpha)
