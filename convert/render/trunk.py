"""Keeps arms out of the trunk. Captures and reaching know nothing of a figure's girth."""

import numpy as np

from convert.render.mesh import Mesh
from convert.render.skeleton import ARM, BELLY, CHEST, HAND, HIPS, NECK, SPINE, Pose, unit

ARM_RADIUS, SHOULDER_RADIUS = 3.0, 14.0
"""In cm. The trunk is rounded off by the second, towards the neck and the hips."""
ROUNDS = 4
TOLERANCE = 0.7
"""An arm may sink in by so many cm."""


class Trunk:
    """An upright capsule of oval section, which moves with the chest."""

    def __init__(self, mesh: Mesh, rest: np.ndarray) -> None:
        self._heights = rest[HIPS, 1], rest[NECK, 1] - SHOULDER_RADIUS
        own = np.isin(mesh.joints[:, 0], (SPINE, BELLY, CHEST))
        flesh = mesh.vertices[own & (mesh.vertices[:, 1] < self._heights[1])]
        least, most = np.percentile(flesh, (3, 97), axis=0)
        self._centre, self._radii = (least + most) / 2, (most - least) / 2 + ARM_RADIUS
        self._radii[1] = SHOULDER_RADIUS

    def push_out_arms(self, pose: Pose) -> None:
        """Hands keep their direction, and their place unless that is inside."""
        for side, shoulder in ARM.items():
            hand = pose.rotations[:, HAND[side]].copy()
            for _ in range(ROUNDS):
                joints = pose.positions()
                base, elbow, wrist = joints[:, shoulder : shoulder + 3].transpose(1, 0, 2)
                along = np.stack([elbow, (elbow + wrist) / 2, wrist])
                pushes = self._way_out(along - joints[:, CHEST], pose)
                if np.abs(pushes).max() < TOLERANCE:
                    break
                pose.reach(shoulder, wrist + pushes[2], elbow + pushes[0] + 2 * pushes[1] - base)
            pose.rotations[:, HAND[side]] = hand

    def _way_out(self, offsets: np.ndarray, pose: Pose) -> np.ndarray:
        """For points by moments by 3, measured from the chest. Zero for those outside."""
        chest = pose.rotations[:, CHEST]
        points = np.einsum("fab,pfa->pfb", chest, offsets) + pose.rest[CHEST]
        from_axis = points - self._centre
        from_axis[..., 1] = points[..., 1] - points[..., 1].clip(*self._heights)
        scaled = from_axis / self._radii
        depth = np.maximum(1 - np.linalg.norm(scaled, axis=-1, keepdims=True), 0)
        return np.einsum("fab,pfb->pfa", chest, unit(scaled) * depth * self._radii)
