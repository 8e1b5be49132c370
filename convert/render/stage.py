"""A camera that looks at actors on a flat floor."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from convert.render import raster
from convert.render.actors import Actor
from convert.render.mesh import Mesh
from convert.render.skeleton import turn
from edge.vision.box import Box

SAMPLES = 2
"""Drawn at twice the size and halved, against jagged edges."""
NOBODY, FURNITURE = 0, 255
FLESH = 13.0
"""A joint lies at most so many cm under the skin."""
CREASE_CM, CREASE_DEPTH = 3.0, 14.0
"""A surface is dimmed this near to something in front of it: fully, when so many cm in front."""


def camera(
    size: tuple[int, int], pixels_per_cm: float, distance: float, pitch: float, roll: float = 0.0
) -> np.ndarray:
    """The 3 by 4 matrix of a camera that looks down by `pitch` at waist height over the origin."""
    rotation = np.diag([1, -1, -1]) @ turn(2, roll) @ turn(0, pitch)
    focal = pixels_per_cm * distance
    lens = np.array([[focal, 0, size[0] / 2], [0, focal, size[1] / 2], [0, 0, 1]])
    return lens @ np.column_stack([rotation, np.array([0, 0, distance]) - rotation @ (0, 85, 0)])


@dataclass
class Shot:
    image: np.ndarray
    """Float, rows by columns by channels."""
    owners: np.ndarray
    """Who shows at each pixel: an actor's number counted from 1, `NOBODY` or `FURNITURE`."""
    boxes: dict[int, Box]
    """Each actor's whole extent, in the picture or not."""
    depths: np.ndarray
    """From the camera to what shows at each pixel, in cm."""


@dataclass
class Stage:
    camera: np.ndarray
    sun: np.ndarray
    """Towards the sun, as long as it is strong."""
    ambient: float
    shadow: float
    """How much light a shadow takes away."""
    softness: float = 0.7
    polished: bool = False
    """Whether the floor shows dark reflections in place of shadows."""
    creases: float = 0.0
    """How much light a crease loses. Without that, an arm vanishes before its own coat."""

    def shoot(
        self, backdrop: np.ndarray, actors: Sequence[Actor], moment: int, absent: Sequence[int] = ()
    ) -> Shot:
        """Draw the actors over a backdrop, in its own channels: grey or BGR."""
        rows, columns, channels = backdrop.shape
        lens = (self.camera * [[SAMPLES], [SAMPLES], [1]]).astype(np.float32)
        canvas = _Canvas(
            rows * SAMPLES, columns * SAMPLES, channels, np.append(self.sun, self.ambient)
        )
        shade = _Canvas(rows, columns, 0, canvas.light)
        onto_floor = np.eye(4)
        onto_floor[:3, 1] -= (0, 2, 0) if self.polished else self.sun / self.sun[1]
        floor_lens = (self.camera @ onto_floor).astype(np.float32)
        boxes = {}
        for number, actor in enumerate(actors, 1):
            transforms = actor.transforms[moment].astype(np.float32)
            for mesh, owner in ((actor.furniture, FURNITURE), (actor.mesh, number)):
                if mesh is None or owner in absent:
                    continue
                world = raster.skin(mesh.vertices, mesh.joints, mesh.weights, transforms)
                screen = canvas.draw(mesh, actor.outfit, world, lens, owner)
                if self.shadow:
                    shade.draw(mesh, actor.outfit, world, floor_lens, 1)
                x, y = screen[:, 0] / SAMPLES, screen[:, 1] / SAMPLES
                if owner == number:
                    boxes[number] = Box.between(*map(float, (x.min(), y.min(), x.max(), y.max())))

        def reduced(image: np.ndarray) -> np.ndarray:
            small = cv2.resize(image, (columns, rows), interpolation=cv2.INTER_AREA)
            return small.reshape(rows, columns, -1)

        clear = reduced((canvas.owners == NOBODY).astype(np.float32))
        if self.shadow:
            dark = cv2.GaussianBlur(shade.owners.astype(np.float32), (0, 0), self.softness)
            clear *= 1 - self.shadow * dark[..., None]
        depths, figures = canvas.depths[::SAMPLES, ::SAMPLES].copy(), reduced(canvas.image)
        if self.creases:
            figures *= 1 - self.creases * self._enclosure(depths)[..., None]
        return Shot(figures + backdrop * clear, canvas.owners[::SAMPLES, ::SAMPLES], boxes, depths)

    def spot(self, point: np.ndarray, shot: Shot) -> tuple[float, float] | None:
        """The column and row of a point in somebody's flesh, unless it is hidden."""
        x, y, depth = (self.camera @ np.append(point, 1)).tolist()
        (rows, columns), x, y = shot.depths.shape, x / depth, y / depth
        if not (0 <= y < rows and 0 <= x < columns and shot.owners[int(y), int(x)]):
            return None
        return (x, y) if depth < shot.depths[int(y), int(x)] + FLESH else None

    def _enclosure(self, depths: np.ndarray) -> np.ndarray:
        """From 0 to 1, how far each pixel lies behind its neighbours."""
        pixels_per_cm = np.linalg.norm(np.cross(*self.camera[::2, :3])) / self.camera[2, 3]
        side = 2 * max(round(CREASE_CM * pixels_per_cm), 1) + 1
        behind = depths - cv2.erode(depths, np.ones((side, side), np.uint8))
        return cv2.blur(np.minimum(behind / CREASE_DEPTH, 1) * (behind < 1e8), (side - 1,) * 2)


class _Canvas:
    def __init__(self, rows: int, columns: int, channels: int, light: np.ndarray) -> None:
        self.image = np.zeros((rows, columns, channels), np.float32)
        self.depths = np.full((rows, columns), np.float32(1e9))
        self.owners = np.zeros((rows, columns), np.uint8)
        self.light = light.astype(np.float32)

    def draw(
        self, mesh: Mesh, outfit: np.ndarray, world: np.ndarray, lens: np.ndarray, owner: int
    ) -> np.ndarray:
        screen = raster.project(world, lens)
        surface = mesh.faces, mesh.uv, mesh.tints, outfit
        raster.draw(
            screen, world, *surface, self.light, self.image, self.depths, self.owners, owner
        )
        return screen
