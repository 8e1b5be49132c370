"""What people carry, sit on and ride."""

import numpy as np

from convert.render.figures import colour
from convert.render.mesh import Mesh, block, tubes
from convert.render.skeleton import ARM, CHEST, FLOOR, HAND, HEAD, HIPS, LEG, Pose, X, Y, Z, turn

HELD = {
    "phone": (14, 1.5, 7),
    "cigarette": (1, 1, 9),
    "cup": (8, 8, 13),
    "bottle": (6, 6, 24),
    "book": (24, 2, 32),
    "bag": (36, 12, 34),
}
"""Sizes along the fingers, out of the palm and along the thumb."""


def held(thing: str, side: int, rest: np.ndarray, rng: np.random.Generator) -> Mesh:
    size = np.array(HELD[thing]) * rng.uniform(0.8, 1.15, 3)
    offset = np.array([side * (26 if thing == "bag" else 11), -2.5, 2])
    paint = colour(rng) * (0.4 if thing == "phone" else 1)
    if thing == "cigarette" or (thing in ("book", "cup") and rng.random() < 0.6):
        paint = np.full(3, rng.uniform(0.7, 1))
    return block(rest[HAND[side]] + offset, tuple(size), HAND[side], paint)


def accessories(rest: np.ndarray, rng: np.random.Generator) -> list[Mesh]:
    worn = [
        (0.15, CHEST, (0, 4, -12), (28, 38, 20), colour(rng)),  # a rucksack
        (0.08, HIPS, (rng.choice([-22, 22]), 0, 0), (11, 26, 32), colour(rng)),  # a shoulder bag
        (0.18, HEAD, (0, -2, -9), (18, 28, 8), np.full(3, rng.uniform(0.03, 0.35))),  # long hair
    ]
    return [
        block(rest[joint] + offset, tuple(size * rng.uniform(0.7, 1.15, 3)), joint, paint)
        for chance, joint, offset, size, paint in worn
        if rng.random() < chance
    ]


def seat(hip_height: float, rng: np.random.Generator) -> Mesh:
    """A stool, chair, bench or sofa."""
    top, paint = max(hip_height - 11, 4), colour(rng)
    width = rng.uniform(40, 55) if rng.random() < 0.6 else rng.uniform(80, 190)
    centre = X * rng.uniform(-0.5, 0.5) * (width - 40) + Z * 3
    thickness = top if rng.random() < 0.3 else rng.uniform(3, 9)
    parts = [block(centre + Y * (top - thickness / 2), (width, thickness, 44), FLOOR, paint)]
    for x in (-width / 2 + 2, width / 2 - 2):
        for z in (-19, 19):
            parts.append(block(centre + np.array([x, top / 2, z]), (3, top, 3), FLOOR, paint))
    if rng.random() < 0.65:
        rise = rng.uniform(20, 50)
        parts.append(block(centre + np.array([0, top + 28, -26]), (width, rise, 5), FLOOR, paint))
    return Mesh.joined(parts)


def ride(rest: np.ndarray, times: np.ndarray, rng: np.random.Generator) -> tuple[Pose, Mesh]:
    """A cyclist who pedals or coasts along +Z, and the bicycle."""
    radius, lean = rng.uniform(28, 35), rng.uniform(8, 50)
    saddle = np.array([0, rng.uniform(86, 98), 0])
    crank, bar = np.array([0, 28, 20]), np.array([0, 114 - lean * 0.45, 46 + lean * 0.3])
    rear, front = np.array([0, radius, -24]), np.array([0, radius, 82])
    circle = turn(0, np.linspace(0, 360, 15)) @ Y * radius
    frame = np.array([saddle, rear, crank, saddle, bar - Y * 14, crank, bar - Y * 14, front, bar])
    paint = colour(rng)
    bicycle = [
        tubes(hub + circle, rng.uniform(3, 5.5), FLOOR, np.full(3, 0.08)) for hub in (rear, front)
    ]
    bicycle += [tubes(path, 3.6, FLOOR, paint) for path in (frame, bar + np.outer([-27, 27], X))]

    travel = np.outer(times * rng.uniform(220, 650), Z)
    rotations = np.tile(np.eye(3), (len(times), len(rest), 1, 1))
    rotations[:, HIPS], rotations[:, HIPS + 1 : LEG[1]] = turn(0, lean / 2), turn(0, lean)
    rotations[:, HEAD] = turn(0, lean / 4)
    pose = Pose(rest, rotations, saddle + Y * 9 + travel)
    pedal = rng.uniform(0, 360) + times * rng.choice([0, 1, 1, 1]) * rng.uniform(280, 520)
    for side in (1, -1):
        ankle = crank + np.array([side * 12, 8, -6]) + turn(0, pedal) @ Y * 17 * side
        pose.reach(LEG[side], ankle + travel, Z + Y / 2)
        pose.rotations[:, LEG[side] + 2] = np.eye(3)
        pose.reach(ARM[side], bar + X * side * 23 - Z * 7 + travel, X * side - Y - Z)
    return pose, Mesh.joined(bicycle)
