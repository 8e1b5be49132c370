"""Skinning and a z-buffer, compiled by numba."""

import numba
import numpy as np


@numba.njit(cache=True, fastmath=True)
def skin(
    vertices: np.ndarray, joints: np.ndarray, weights: np.ndarray, transforms: np.ndarray
) -> np.ndarray:
    posed = np.zeros_like(vertices)
    for v in range(len(vertices)):
        x, y, z = vertices[v, 0], vertices[v, 1], vertices[v, 2]
        for k in range(joints.shape[1]):
            j, weight = joints[v, k], weights[v, k]
            for axis in range(3):
                m = transforms[j, axis]
                posed[v, axis] += weight * (m[0] * x + m[1] * y + m[2] * z + m[3])
    return posed


@numba.njit(cache=True, fastmath=True)
def project(points: np.ndarray, camera: np.ndarray) -> np.ndarray:
    """Column, row and depth of each point."""
    screen = np.empty_like(points)
    for v in range(len(points)):
        for axis in range(3):
            m = camera[axis]
            screen[v, axis] = m[0] * points[v, 0] + m[1] * points[v, 1] + m[2] * points[v, 2] + m[3]
        depth = max(screen[v, 2], 20.0)
        screen[v, 0] /= depth
        screen[v, 1] /= depth
    return screen


@numba.njit(cache=True, fastmath=True)
def _brightness(world: np.ndarray, a: int, b: int, c: int, light: np.ndarray) -> float:
    ux, uy, uz = world[b, 0] - world[a, 0], world[b, 1] - world[a, 1], world[b, 2] - world[a, 2]
    vx, vy, vz = world[c, 0] - world[a, 0], world[c, 1] - world[a, 1], world[c, 2] - world[a, 2]
    nx, ny, nz = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
    facing = (nx * light[0] + ny * light[1] + nz * light[2]) / (nx**2 + ny**2 + nz**2 + 1e-9) ** 0.5
    return light[3] + max(facing, 0.25 * facing)


@numba.njit(cache=True, fastmath=True)
def draw(
    screen: np.ndarray,
    world: np.ndarray,
    faces: np.ndarray,
    uv: np.ndarray,
    tints: np.ndarray,
    outfit: np.ndarray,
    light: np.ndarray,
    image: np.ndarray,
    depths: np.ndarray,
    owners: np.ndarray,
    owner: int,
) -> None:
    """Draw lit, textured triangles. `light` is the sun's direction and the ambient share."""
    rows, columns, channels = image.shape
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        ax, ay, bx, by = screen[a, 0], screen[a, 1], screen[b, 0], screen[b, 1]
        cx, cy = screen[c, 0], screen[c, 1]
        left, right = max(int(min(ax, bx, cx) + 0.5), 0), min(int(max(ax, bx, cx) + 0.5), columns)
        top, bottom = max(int(min(ay, by, cy) + 0.5), 0), min(int(max(ay, by, cy) + 0.5), rows)
        area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay)
        if left >= right or top >= bottom or area > -1e-6:  # between pixels, or facing away
            continue
        lit = _brightness(world, a, b, c, light)
        for row in range(top, bottom):
            for column in range(left, right):
                x, y = column + 0.5 - ax, row + 0.5 - ay
                q = (x * (cy - ay) - y * (cx - ax)) / area
                r = (y * (bx - ax) - x * (by - ay)) / area
                p = 1 - q - r
                if p < 0 or q < 0 or r < 0:
                    continue
                depth = p * screen[a, 2] + q * screen[b, 2] + r * screen[c, 2]
                if depth >= depths[row, column]:
                    continue
                depths[row, column], owners[row, column] = depth, owner
                u = int(p * uv[a, 0] + q * uv[b, 0] + r * uv[c, 0])
                v = int(p * uv[a, 1] + q * uv[b, 1] + r * uv[c, 1])
                if p * uv[a, 2] + q * uv[b, 2] + r * uv[c, 2] > 0.5:
                    u += len(outfit)
                for k in range(channels):
                    tint = p * tints[a, k] + q * tints[b, k] + r * tints[c, k]
                    image[row, column, k] = 255 * lit * tint * outfit[v, u, k]
