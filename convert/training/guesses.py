"""Examples for finding people: guesses, good and bad, such as the box will make."""

import math
import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from convert.data.corpus import Mix
from convert.data.still import Still, Subject
from edge.vision.box import Box

NEAR, FAR = 1.0, 1.5
"""A guess nearer to a person than the first finds them; one past the second from all is empty."""


class Guess(NamedTuple):
    still: Still
    box: Box
    person: Subject | None
    """Whom it should move to."""
    found: bool | None
    """None between near and far, where either answer will do."""


def distance(guess: Box, person: Box) -> float:
    size = guess.size
    shift = (person.x - guess.x) / size / 0.26, (person.y - guess.y) / size / 0.3
    return math.hypot(*shift, math.log(person.size / size) / 0.45)


def jittered(box: Box, shift: float, scale: float, rng: random.Random) -> Box:
    size, factor = box.size, math.exp(rng.gauss(0, scale))
    x, y = rng.gauss(box.x, shift * size), rng.gauss(box.y, shift * size)
    return Box(x, y, box.width * factor, box.height * factor)


def _anywhere(still: Still, rng: random.Random) -> Box:
    """A box on the liveliest of a few pixels, since the box probes where things move."""
    rows, columns, _ = still.planes.shape
    spots = [(rng.randrange(rows), rng.randrange(columns)) for _ in range(rng.choice((1, 6, 12)))]
    y, x = max(spots, key=lambda spot: still.planes.item(*spot, 1) + still.planes.item(*spot, 2))
    size = 20 * (max(rows, 24) / 20) ** rng.random()
    return Box(x, y, size / 2, size)


def _guess(still: Still, rng: random.Random) -> Guess | None:
    people, kind = [subject for subject in still.subjects if subject.clear], rng.random()
    if people and kind < 0.72:
        whole = rng.choice(people).box
        if kind < 0.56:
            spread = rng.choice((0.35, 0.7, 1.3))
            box = jittered(whole, 0.11 * spread, 0.18 * spread, rng)
        elif kind < 0.65:  # a part of someone is nobody
            size = max(whole.size * rng.uniform(0.22, 0.55), 14)
            left, top, right, bottom = whole.edges
            box = Box(rng.uniform(left, right), rng.uniform(top, bottom), size / 2, size)
        else:
            box = jittered(whole, 0.35, 0.5, rng)
    elif still.complete:
        box = _anywhere(still, rng)
    else:
        return None

    ranked = sorted(((distance(box, s.box), s) for s in still.subjects), key=lambda pair: pair[0])
    if not ranked or ranked[0][0] > FAR:
        unsure = any(not s.clear and s.box.shared(box) > 0.4 * box.area for s in still.subjects)
        inside = any(s.box.shared(box) > 0.7 * box.area for s in people)
        return Guess(still, box, None, False) if inside or (still.complete and not unsure) else None
    nearest, person = ranked[0]
    if not person.clear or (
        len(ranked) > 1 and ranked[1][1].clear and ranked[1][0] < nearest + 0.15
    ):
        return None
    return Guess(still, box, person, True if nearest < NEAR else None)


def guesses(mix: Mix, rng: random.Random) -> Iterator[Guess]:
    shares, groups = zip(*(pair for pair in mix if pair[1]), strict=True)
    cumulative = np.cumsum(shares).tolist()
    while True:
        still = rng.choice(rng.choices(groups, cum_weights=cumulative)[0])
        if guess := _guess(still, rng):
            yield guess
