"""Triangle meshes that follow a skeleton, and the simple solids that props are made of."""

from dataclasses import dataclass

import numpy as np

from convert.render.skeleton import X, Y, Z, unit

CUBE = np.array([[x, y, z] for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
CUBE_SIDES = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))
CUBE_FACES = np.array([face for a, b, c, d in CUBE_SIDES for face in ((a, b, c), (a, c, d))])
INFLUENCES = 3


@dataclass
class Mesh:
    vertices: np.ndarray
    faces: np.ndarray
    joints: np.ndarray
    """For each vertex, the joints that move it."""
    weights: np.ndarray
    uv: np.ndarray
    """Column, row and side (0 front, 1 back) in the outfit, whose first pixel is white."""
    tints: np.ndarray
    """For each vertex, BGR factors on the outfit's colour."""

    @staticmethod
    def joined(meshes: list["Mesh"]) -> "Mesh":
        starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes])

        def gather(name: str, dtype: type) -> np.ndarray:
            return np.concatenate([getattr(mesh, name) for mesh in meshes]).astype(dtype)

        faces = [mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)]
        return Mesh(
            gather("vertices", np.float32),
            np.concatenate(faces).astype(np.int32),
            gather("joints", np.int32),
            *(gather(name, np.float32) for name in ("weights", "uv", "tints")),
        )


def _cubes(corners: np.ndarray, joint: int, colour: np.ndarray) -> Mesh:
    count = corners.size // 3
    faces = CUBE_FACES + np.arange(0, count, 8)[:, None, None]
    return Mesh(
        corners.reshape(-1, 3),
        faces.reshape(-1, 3),
        np.full((count, INFLUENCES), joint),
        np.full((count, INFLUENCES), 1 / INFLUENCES),
        np.zeros((count, 3)),
        np.full((count, 3), colour),
    )


def block(centre: np.ndarray, size: tuple[float, ...], joint: int, colour: np.ndarray) -> Mesh:
    return _cubes(centre + CUBE * size, joint, colour)


def tubes(path: np.ndarray, width: float, joint: int, colour: np.ndarray) -> Mesh:
    """A square tube from each point of the path to the next."""
    along = np.diff(path, axis=0)
    across = unit(np.cross(along, X + 0.013 * Y + 0.007 * Z))
    axes = np.stack([across * width, np.cross(unit(along), across) * width, along], axis=1)
    return _cubes((path[:-1] + along / 2)[:, None] + CUBE @ axes, joint, colour)
