"""The 20-joint skeleton, in cm with Y up. At rest it is a T that faces +Z, its left at +X."""

from dataclasses import dataclass

import numpy as np

HIPS, SPINE, BELLY, CHEST, NECK, HEAD = range(6)
PARENTS = (-1, 0, 1, 2, 3, 4, 3, 6, 7, 8, 3, 10, 11, 12, 0, 14, 15, 0, 17, 18)
FLOOR = len(PARENTS)
"""One more joint, upright on the ground, for what a person sits on or rides."""

LEFT, RIGHT = 1, -1
ARM = {LEFT: 7, RIGHT: 11}
LEG = {LEFT: 14, RIGHT: 17}
HAND = {side: shoulder + 2 for side, shoulder in ARM.items()}
X, Y, Z = np.eye(3)


def turn(axis: int, degrees: float | np.ndarray) -> np.ndarray:
    """Rotation matrices about X (0), Y (1) or Z (2)."""
    angle = np.radians(degrees)
    a, b = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.zeros((*np.shape(angle), 3, 3))
    matrix[..., axis, axis] = 1
    matrix[..., a, a] = matrix[..., b, b] = np.cos(angle)
    matrix[..., b, a], matrix[..., a, b] = np.sin(angle), -np.sin(angle)
    return matrix


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.sqrt((vectors * vectors).sum(-1, keepdims=True)) + 1e-9)


def swing(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The least rotations that take one direction to another, as two reflections."""
    start, half = unit(start), unit(unit(start) + unit(end))
    first, second = (np.eye(3) - 2 * v[..., :, None] * v[..., None, :] for v in (start, half))
    return second @ first


@dataclass
class Pose:
    """A body at several moments."""

    rest: np.ndarray
    """Joints by 3: where each joint is in the T."""
    rotations: np.ndarray
    """Moments by joints by 3 by 3, in the world."""
    root: np.ndarray
    """Moments by 3: where the hips are."""

    def positions(self) -> np.ndarray:
        parents = list(PARENTS[1:])
        offsets = self.rest[1:] - self.rest[parents]
        bones = np.einsum("fjab,jb->fja", self.rotations[:, parents], offsets)
        positions = np.repeat(self.root[:, None], len(PARENTS), axis=1)
        for joint, parent in enumerate(parents, 1):
            positions[:, joint] = positions[:, parent] + bones[:, joint - 1]
        return positions

    def beside(self, joint: int, offset: np.ndarray) -> np.ndarray:
        """A point that moves with a joint."""
        moved = self.rotations[:, joint] @ offset[..., None]
        return self.positions()[:, joint] + moved[..., 0]

    def reach(
        self, limb: int, target: np.ndarray, bend: np.ndarray, point: np.ndarray | None = None
    ) -> None:
        """Put a wrist or an ankle on the target, with the elbow or knee towards `bend`."""
        base = self.positions()[:, limb]
        bones = np.diff(self.rest[limb : limb + 3], axis=0)
        upper, lower = np.linalg.norm(bones, axis=1)
        along = unit(target - base)
        distance = np.linalg.norm(target - base, axis=1, keepdims=True)
        distance = distance.clip(abs(upper - lower) + 1, upper + lower - 0.1)
        ahead = (upper**2 - lower**2 + distance**2) / (2 * distance)
        aside = unit(bend - along * (bend * along).sum(-1, keepdims=True))
        middle = along * ahead + aside * np.sqrt(np.maximum(upper**2 - ahead**2, 0))
        end = along * distance - middle
        aims = (middle, end, end if point is None else point)
        for joint, bone, aim in zip(range(limb, limb + 3), bones[[0, 1, 1]], aims, strict=True):
            inherited = self.rotations[:, PARENTS[joint]]
            self.rotations[:, joint] = swing(inherited @ bone, aim) @ inherited
