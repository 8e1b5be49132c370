"""Examples for finding people: guesses, good and bad, such as the box will make."""

import math
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from convert.data.corpus import Mix
from convert.data.still import Still, Subject
from edge.vision.box import Box

NEAR, FAR = 1.0, 1.5
"""A guess nearer to a person than the first finds them; one past the second from all is empty."""
MISTAKES_SHARE = 0.15
NEIGHBOUR_TAKEN, NEAREST_TAKEN, STRAY_MARK = 0.65, 0.12, 0.12


class Marks(NamedTuple):
    taken: list[Box]
    """Where other tracks say that their people are."""
    free: list[Subject]
    """Those who have no mark, and so are still to be found."""


class Guess(NamedTuple):
    still: Still
    box: Box
    person: Subject | None
    """Whom it should move to."""
    found: bool | None
    """None between near and far, where either answer will do."""
    marks: Marks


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
    size = 20 * (max(rows, 24) / 20) ** min(rng.uniform(0, 1.15), 1)
    return Box(x, min(max(y, size / 2), rows - size / 2), size / 2, size)


def _place(still: Still, rng: random.Random) -> Box | None:
    people, kind = [subject.box for subject in still.subjects if subject.clear], rng.random()
    if people and kind < 0.72:
        whole = rng.choice(people)
        if kind < 0.58:
            spread = rng.choice((0.35, 0.7, 1.3))
            return jittered(whole, 0.11 * spread, 0.18 * spread, rng)
        if kind < 0.65:
            return jittered(whole, 0.35, 0.5, rng)
        size = max(whole.size * rng.uniform(0.22, 0.55), 14)  # a part of someone is nobody
        left, top, right, bottom = whole.edges
        return Box(rng.uniform(left, right), rng.uniform(top, bottom), size / 2, size)
    if still.decoys and rng.random() < 0.7:
        return jittered(rng.choice(still.decoys), 0.08, 0.15, rng)
    return _anywhere(still, rng) if still.complete else None


def _marked(still: Still, guess: Box, rng: random.Random) -> Marks:
    """Mostly the neighbours are tracked, and now and then the very person, or nobody at all."""
    ranked = sorted(still.subjects, key=lambda subject: distance(guess, subject.box))
    marks = Marks([], [])
    for rank, subject in enumerate(ranked):
        if rng.random() < (NEIGHBOUR_TAKEN if rank else NEAREST_TAKEN):
            marks.taken.append(jittered(subject.box, rng.uniform(0.01, 0.055), 0.07, rng))
        else:
            marks.free.append(subject)
    if rng.random() < STRAY_MARK:
        stray = jittered(guess._replace(width=0.4 * guess.size), 0.3, 0.2, rng)
        if all(distance(stray, subject.box) > 0.7 for subject in marks.free):
            marks.taken.append(stray)
    return marks


def judged(still: Still, box: Box, marks: Marks) -> Guess | None:
    """The right answer to a guess, or None where there is no telling."""
    ranked = sorted(((distance(box, s.box), s) for s in marks.free), key=lambda pair: pair[0])
    if not ranked or ranked[0][0] > FAR:
        unsure = any(not s.clear and s.box.shared(box) > 0.4 * box.area for s in marks.free)
        inside = any(s.clear and s.box.shared(box) > 0.7 * box.area for s in still.subjects)
        empty = inside or (still.complete and not unsure)
        return Guess(still, box, None, False, marks) if empty else None
    nearest, person = ranked[0]
    rivals = [other for far, other in ranked[1:2] if other.clear and far < nearest + 0.15]
    if rivals or not person.clear:
        return None
    return Guess(still, box, person, True if nearest < NEAR else None, marks)


def guesses(
    mix: Mix, rng: random.Random, mistakes: Sequence[Guess] = (), marking: bool = False
) -> Iterator[Guess]:
    """Some are near `mistakes`, which the caller may add to as it goes."""
    shares, groups = zip(*(pair for pair in mix if pair[1]), strict=True)
    cumulative = np.cumsum(shares).tolist()
    while True:
        box: Box | None
        if rng.random() < MISTAKES_SHARE * min(len(mistakes) / 2000, 1):
            still, box, _, _, marks = rng.choice(mistakes)
            box = jittered(box, 0.07, 0.12, rng)
        else:
            still = rng.choice(rng.choices(groups, cum_weights=cumulative)[0])
            box = _place(still, rng)
            marks = _marked(still, box, rng) if box and marking else Marks([], still.subjects)
        if box and box.size > 12 and (guess := judged(still, box, marks)):
            yield guess
