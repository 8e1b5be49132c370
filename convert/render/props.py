"""What people carry, sit on and ride."""

import numpy as np

from convert.render.figures import colour
from convert.render.mesh import Mesh, block, tubes
from convert.render.skeleton import ARM, CHEST, FLOOR, HAND, HEAD, HIPS, LEG, Pose, X, Y, Z, turn

HELD = {
    "phone": (14, 1.5, 7),
    "cigarette": (1, 9, 1),
    "cup": (8, 8, 13),
    "bottle": (6, 6, 24),
    "book": (24, 2, 32),
    "bag": (36, 12, 34),
}
"""Sizes along the fingers, out of the palm and along the thumb."""
GRIPS = {"bag": (26, -2.5, 2), "cigarette": (12, 2.5, 1.5)}
"""From the wrist, for what does not lie in the palm. A cigarette sticks out between the fingers."""
LOCKS = 15


def held(thing: str, side: int, rest: np.ndarray, rng: np.random.Generator) -> Mesh:
    size = np.array(HELD[thing]) * rng.uniform(0.8, 1.15, 3)
    offset = np.multiply(GRIPS.get(thing, (11, -2.5, 2)), (side, 1, 1))
    paint = colour(rng) * (0.4 if thing == "phone" else 1)
    if thing == "cigarette" or (thing in ("book", "cup") and rng.random() < 0.6):
        paint = np.full(3, rng.uniform(0.7, 1))
    return block(rest[HAND[side]] + offset, tuple(size), HAND[side], paint)


def open_book(rest: np.ndarray, rng: np.random.Generator) -> list[Mesh]:
    """One half on each palm: pale pages over a cover."""
    length, thickness, width = rng.uniform((18, 1.5, 15), (27, 5, 24))
    pages, cover = np.full(3, rng.uniform(0.75, 1)), colour(rng) * rng.uniform(0.3, 1)
    return [
        block(rest[hand] + (side * 11, -lift, 0), (length, depth, width), hand, paint)
        for side, hand in HAND.items()
        for lift, depth, paint in ((2, 0.6, cover), (2.3 + thickness / 2, thickness, pages))
    ]


def _long_hair(head: np.ndarray, rng: np.random.Generator) -> list[Mesh]:
    """Streaky locks around the back of the head, down to the shoulders or past them."""
    length, shade = rng.uniform(8, 40), rng.uniform(0.03, rng.choice([0.2, 0.7]))
    tips = rng.choice([shade, rng.uniform(shade, 0.8)])
    locks = []
    for outwards in turn(1, np.linspace(-105, 105, LOCKS)) @ -Z:
        fall = length * rng.uniform(0.75, 1.1) * (0.8 - 0.2 * outwards[2])
        path = np.outer((2, 8, 10, 11, 10), outwards) + np.outer((18, 14, 5, -fall / 2, -fall), Y)
        path[3:] += rng.normal(0, 0.8, (2, 3)) - Z * min(fall / 4, 6)
        streak = rng.uniform(0.55, 1.3)
        for part, paint in ((path[:3], shade), (path[2:], tips)):
            locks.append(tubes(head + part, 3.2, HEAD, np.full(3, paint * streak)))
    return locks


def accessories(rest: np.ndarray, rng: np.random.Generator) -> list[Mesh]:
    worn = [
        (0.15, CHEST, (0, 4, -12), (28, 38, 20), colour(rng)),  # a rucksack
        (0.08, HIPS, (rng.choice([-22, 22]), 0, 0), (11, 26, 32), colour(rng)),  # a shoulder bag
    ]
    hair = _long_hair(rest[HEAD], rng) if rng.random() < 0.3 else []
    return hair + [
        block(rest[joint] + offset, tuple(size * rng.uniform(0.7, 1.15, 3)), joint, paint)
        for chance, joint, offset, size, paint in worn
        if rng.random() < chance
    ]


def _slab(
    centre: np.ndarray, size: tuple[float, float, float], paint: np.ndarray, pedestal: bool
) -> list[Mesh]:
    """A top of that width, thickness and depth, whose surface lies at `centre`, with its legs."""
    width, thickness, depth = size
    corners = [(x * (width / 2 - 2), z * (depth / 2 - 2)) for x in (-1, 1) for z in (-1, 1)]
    legs = [
        block(centre * (1, 0.5, 1) + (x, 0, z), (4, centre[1], 4), FLOOR, paint)
        for x, z in ([(0, 0)] if pedestal else corners)
    ]
    foot = [block(centre * (1, 0, 1), (45, 5, 45), FLOOR, paint)] if pedestal else []
    return [block(centre - Y * thickness / 2, size, FLOOR, paint), *legs, *foot]


def _seat(place: np.ndarray, rng: np.random.Generator) -> list[Mesh]:
    """A stool, chair, bench, sofa or bed, for somebody who sits at `place`."""
    paint, top, wide = colour(rng), place[1], rng.random() < 0.5
    width = rng.uniform(80, 190) if wide else rng.uniform(40, 55)
    depth = rng.uniform(44, 110) if wide and rng.random() < 0.5 else 44
    centre = place + X * rng.uniform(-0.5, 0.5) * (width - 40) + Z * (25 - depth / 2)
    thickness = rng.uniform(0.4, 1) * top if rng.random() < 0.2 + 0.4 * wide else rng.uniform(3, 9)
    parts = _slab(centre, (width, thickness, depth), paint, not wide and rng.random() < 0.2)
    if rng.random() < 0.65:
        back = (width, rng.uniform(20, 56), min(thickness, 18))
        parts.append(block(centre + Y * 28 - Z * (depth / 2 + 6), back, FLOOR, paint))
    if rng.random() < 0.3:
        arm = (min(thickness, 14), min(thickness, 22), depth)
        for side in (-1, 1):
            parts.append(block(centre + X * side * (width / 2 + 6) + Y * 14, arm, FLOOR, paint))
    return parts


def furniture(hip_height: float | None, rng: np.random.Generator) -> Mesh | None:
    """For someone seated at that height, or upright. Both get some, lest it tell the posture."""
    parts = []
    if hip_height is not None:
        parts += _seat(Y * max(hip_height - 11, 4), rng)
    elif rng.random() < 0.3:
        parts += _seat(rng.normal((0, 44, -55), (30, 5, 10)), rng)
    if rng.random() < 0.22:
        size = rng.uniform(45, 130), rng.uniform(3, 10), rng.uniform(40, 70)
        top = rng.uniform(40, 110 if hip_height is None else 76)
        centre = np.array([rng.normal(0, 25), top, rng.uniform(25, 50) + size[2] / 2])
        parts += _slab(centre, size, colour(rng), pedestal=rng.random() < 0.4)
    return Mesh.joined(parts) if parts else None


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
