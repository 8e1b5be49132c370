"""The library of bodies. Each is dressed anew, so that no net can learn a wardrobe."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from convert.render.mesh import INFLUENCES, Mesh
from convert.render.skeleton import ARM, HAND, HEAD, LEG, NECK

OUTFIT = 96
"""The outfit is a picture of the T pose: this many pixels to a body's height, front then back."""
KNUCKLES = 9.0
"""Centimetres from the wrist."""


@dataclass
class Figure:
    mesh: Mesh
    rest: np.ndarray
    outfit: np.ndarray


def colour(rng: np.random.Generator) -> np.ndarray:
    """BGR in 0..1, mostly dark and dull, as clothes and bags are."""
    brightness = rng.uniform(0.04, 0.3) if rng.random() < 0.45 else rng.uniform(0.15, 0.95)
    return (brightness * (1 + rng.normal(0, rng.uniform(0, 0.5), 3))).clip(0.02, 1)


def _plain(paint: np.ndarray) -> np.ndarray:
    return cv2.repeat(paint.astype(np.float32).reshape(1, 1, 3), OUTFIT, 2 * OUTFIT)


def _cloth(rng: np.random.Generator) -> np.ndarray:
    first, second, kind = colour(rng), colour(rng), rng.random()
    if kind < 0.68:
        return first
    grid = rng.integers(8, 48), (2 if kind < 0.8 else rng.integers(16, 96))
    pattern = rng.random((grid[0], 1)) * rng.uniform(0, 1) + rng.random(grid)
    mix = cv2.resize(pattern, (2 * OUTFIT, OUTFIT))[..., None] > np.median(pattern)
    return cv2.copyTo(
        _plain(first + (second - first) * rng.uniform(0.3, 1)), mix.astype(np.uint8), _plain(first)
    )


def _outfit(skin: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    up = np.linspace(1, 0, OUTFIT)[:, None]
    out = np.abs(np.tile(np.linspace(-0.55, 0.55, OUTFIT), 2))
    front = np.arange(2 * OUTFIT) < OUTFIT
    hem = rng.uniform(0.46, 0.58) if rng.random() < 0.8 else rng.uniform(0.28, 0.46)
    sleeve = rng.choice([0.11, 0.19, 0.3, 0.39, 0.39, 0.4])
    cuff = rng.choice([0.05, 0.05, 0.05, 0.05, 0.2, 0.3, 0.38])
    opening = rng.choice([0, 0, rng.uniform(0.01, 0.05)])
    chest = rng.uniform(0.5, 0.78) if rng.random() < 0.6 else hem
    layers = [
        ((up > cuff) & (up <= hem), _cloth(rng) if rng.random() < 0.3 else colour(rng)),
        ((up > hem) & (out < sleeve), skin if rng.random() < 0.08 else _cloth(rng)),
        ((up > max(chest, hem)) & (out < opening) & front, colour(rng)),
        ((up > 0.79 + out * rng.uniform(1, 3)) & front, skin),
        (up < 0.05, colour(rng)),
        (up > 0.86, skin),
    ]
    outfit = _plain(skin)
    for where, paint in layers:
        mask = np.broadcast_to(where, outfit.shape[:2]).astype(np.uint8)
        cv2.copyTo(paint if paint.ndim == 3 else _plain(paint), mask, outfit)
    folds = cv2.resize(rng.normal(1, rng.uniform(0.03, 0.2), (24, 48)), (2 * OUTFIT, OUTFIT))
    outfit[OUTFIT // 7 :] *= folds[OUTFIT // 7 :, :, None]
    outfit[0, 0] = 1
    return outfit


class Body:
    """One undressed figure."""

    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        self.vertices, self.faces, self.rest = arrays["vertices"], arrays["faces"], arrays["joints"]
        weights = arrays["weights"].astype(np.float32)
        self.joints = np.argsort(-weights, axis=1)[:, :INFLUENCES]
        self.weights = np.take_along_axis(weights, self.joints, axis=1)
        self.weights /= self.weights.sum(axis=1, keepdims=True)
        self.on_bone = weights @ self.rest
        self.height = self.vertices[:, 1].max()
        self.head = (weights[:, [NECK, HEAD]].sum(axis=1) > 0.6) | (
            self.vertices[:, 1] > 0.87 * self.height
        )
        self.legs = weights[:, LEG[1] :].sum(axis=1) > 0.5
        self.arms = weights[:, [ARM[side] + n for side in ARM for n in range(3)]].sum(axis=1)
        self.face = None
        if "texture" in arrays:
            texture = arrays["texture"][..., ::-1] / 255
            columns, rows = (arrays["uv"] % 1 * len(texture)).astype(int).T
            self.face = texture[rows, columns]

    def dressed(self, rng: np.random.Generator) -> Figure:
        skin = np.array([0.62, 0.74, 0.95]) * rng.uniform(0.3, 1.0)
        x, y, z = (self.vertices / self.height).T
        back = z < self.on_bone[:, 2] / self.height - 0.01
        column, row = (x / 1.1 + 0.5).clip(0, 1) * (OUTFIT - 1), (1 - y) * (OUTFIT - 1)
        uv = np.stack([column, row, back], axis=1)
        uv[self.head, 1] = np.minimum(uv[self.head, 1], OUTFIT * 0.12)
        tints = np.ones_like(self.vertices)
        if self.face is not None:
            face = self.face[self.head]
            tints[self.head] = face / np.percentile(face, 70, axis=0)
        behind = (self.rest[HEAD, 2] + 3) / self.height - z
        hair = self.head & (y + behind.clip(-0.03, 0.03) * rng.uniform(0.7, 2.5) > 0.935)
        hair_colour = np.array([0.7, 0.85, 1]) * rng.uniform(0.03, rng.choice([0.2, 0.2, 0.8]))
        if rng.random() < 0.12:  # bald on top
            hair &= y < 0.96
        if rng.random() < 0.15:  # a beard
            hair |= self.head & (y > 0.865) & (y < 0.9) & (behind < 0)
        tints[hair] = hair_colour / skin
        return Figure(
            Mesh(self._built(rng), self.faces, self.joints, self.weights, uv, tints),
            self.rest,
            _outfit(skin, rng),
        )

    def _built(self, rng: np.random.Generator) -> np.ndarray:
        """Slimmer or stouter, and sometimes in a coat or a skirt."""
        up = self.vertices[:, 1] / self.height
        trunk = ~self.head & (up > 0.06)
        girth = trunk * (1 - self.arms) * rng.uniform(-0.08, 0.3)
        if rng.random() < 0.2:
            girth += rng.uniform(0.2, 0.7) * (trunk & self.legs & (up > rng.uniform(0.2, 0.4)))
        vertices = self.vertices + (self.vertices - self.on_bone) * girth[:, None] * (1, 0, 1)
        skull = self.head & (up > 0.89)
        vertices[skull] += (vertices[skull] - self.rest[HEAD]) * rng.uniform(-0.03, 0.2)
        for side, hand in HAND.items():
            _curl(vertices, self.rest[hand] + (side * KNUCKLES, 0, 0), side, rng.uniform(0.01, 0.3))
        return vertices


def _curl(vertices: np.ndarray, knuckles: np.ndarray, side: int, bend: float) -> None:
    """Roll the fingers towards the palm, by so many radians a cm. The skeleton has none."""
    fingers = (vertices[:, 0] - knuckles[0]) * side > 0
    along, up, _ = (vertices[fingers] - knuckles).T
    radius, angle = up + 1 / bend, along * bend
    vertices[fingers, 0] = knuckles[0] + radius * np.sin(angle)
    vertices[fingers, 1] = knuckles[1] + radius * np.cos(angle) - 1 / bend


def load_bodies(archive: Path, held_out: bool) -> list[Body]:
    """Every seventh body is held out of training, to test on."""
    with zipfile.ZipFile(archive) as files:
        names = sorted(name for name in files.namelist() if name.endswith(".npz"))
        chosen = [name for number, name in enumerate(names) if (number % 7 == 3) == held_out]
        return [Body(dict(np.load(files.open(name)))) for name in chosen]
